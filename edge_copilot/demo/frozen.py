"""The field that the benchmark's frozen suite is about."""

from datetime import date
from pathlib import Path

from edge_copilot.demo.facts import Facts
from edge_copilot.demo.generator import generate

SUITE_VERSION = 1
SUITE_FILE = Path(__file__).parent / "data" / f"suite-{SUITE_VERSION}.jsonl"
FIELD_SEED, FIELD_YEARS = 1, 2


def write_field(folder: Path) -> Facts:
    return generate(folder, wells=24, years=FIELD_YEARS, seed=FIELD_SEED, today=date(2026, 6, 30))
