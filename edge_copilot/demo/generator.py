"""Simulate a field one well at a time, write it, and gather what is true of it."""

import shutil
from datetime import date
from pathlib import Path

from edge_copilot.demo import documents, records, truth
from edge_copilot.demo.facts import Facts
from edge_copilot.demo.rules import rules_for
from edge_copilot.demo.simulation import simulate
from edge_copilot.errors import InputError

MAX_WELLS = 9999  # ids have four digits
MAX_YEARS = 30


def generate(
    folder: Path, *, wells: int = 24, years: float = 2, seed: int = 1, today: date = date(2026, 6, 30)
) -> Facts:
    """Write a fictional field into `folder`, replacing an earlier demo field but nothing else.

    The same arguments give the same bytes. Every awkward case is present from 24 wells and 2 years up,
    except that a frost check can only be open when `today` is in the frost season.
    """
    if not 1 <= wells <= MAX_WELLS:
        raise InputError(f"A demo field has 1 to {MAX_WELLS} wells, not {wells}.")
    if not 0 < years <= MAX_YEARS:
        raise InputError(f"A demo field covers more than 0 and at most {MAX_YEARS} years, not {years}.")
    if not 1970 <= today.year <= 2200:
        raise InputError(f"A demo field's today must lie between 1970 and 2200, not on {today}.")
    facts = Facts(today, rules_for(today))
    try:
        _clear(folder)
        documents.write_readme(folder, today)
        field = []
        for number in range(1, wells + 1):
            well = simulate(number, seed, years, today, facts.rules)
            records.write_well(folder, well)
            documents.write_reports(folder, well)
            truth.add_well(facts, well)
            field.append(records.Listing(well.id, well.area.id, well.memo))
        records.write_fleet(folder, field)
        documents.write_rule_books(folder, facts.rules, field)
    except OSError as error:
        raise InputError(f"Cannot write the demo field to {folder}: {error}") from error
    return facts


def _clear(folder: Path) -> None:
    taken = [folder / name for name in ("assets", "fleet", "README.md") if (folder / name).exists()]
    if taken and not documents.is_demo(folder):
        raise InputError(f"{taken[0]} exists and is not part of a demo field. Choose another folder.")
    for path in taken:
        if path.is_dir():
            shutil.rmtree(path)
