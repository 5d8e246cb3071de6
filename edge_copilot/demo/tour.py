"""Loading a fictional field into a home, and the questions to show it off with."""

import tempfile
from collections.abc import Callable
from datetime import date
from pathlib import Path

from edge_copilot.copilot import Copilot
from edge_copilot.demo.generator import generate
from edge_copilot.errors import InputError
from edge_copilot.fiction import is_fictional, mark_fictional

QUESTIONS = [
    "Which wells are down?",
    "Stacked bar of maintenance cost by area and maintenance type in the last 12 months",
    "Barrels spilled per month",
    "Map of wells with spills over the last 12 months",
    "Which gas odor reports were answered late?",
    "What does the R100 manual say about the alarm temperature?",
    "Why did the last corrective job on well 1 happen?",
    "What is the casing pressure of well 3?",
]


def load(
    copilot: Copilot,
    *,
    size: int = 24,
    years: float = 2,
    seed: int = 1,
    today: date | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> bool:
    """Fill an empty home with a fictional field that ends today. False if it already holds one."""
    if copilot.store.has_pack:
        if not is_fictional(copilot.home):
            raise InputError(
                f"{copilot.home} holds real records, which fictional ones must not join. Give another --home."
            )
        return False
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder), wells=size, years=years, seed=seed, today=today or date.today())
        mark_fictional(copilot.home)
        copilot.import_files([Path(folder) / "fleet", Path(folder) / "assets"], progress=progress)
    return True
