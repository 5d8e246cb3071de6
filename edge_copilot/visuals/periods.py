"""Time buckets as consecutive whole numbers, so that a period with no row keeps its place on an axis."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from edge_copilot.query.result import Cell

# The width of a chart, in characters.
_LABEL_ROOM = 84


@dataclass(frozen=True)
class Periods:
    index: Callable[[str], int]
    label: Callable[[int], str]
    # The distances between labelled ticks that keep them on round dates.
    steps: tuple[int, ...]

    def ticks(self, first: int, last: int) -> list[int]:
        """Evenly spaced periods, as many as have room for their labels across a chart."""
        room = _LABEL_ROOM // (len(self.label(last)) + 2)
        needed = -(-(last - first + 1) // room)
        step = next((step for step in self.steps if step >= needed), -(-needed // self.steps[-1]) * self.steps[-1])
        return list(range(first + -first % step, last + 1, step))


def _day(text: str) -> int:
    return date.fromisoformat(text).toordinal() - 1


def _day_label(index: int) -> str:
    day = date.fromordinal(index + 1)
    return f"{day.day} {day:%b} {day.year}"


_YEARS = Periods(int, str, (1, 2, 5))
_QUARTERS = Periods(lambda text: int(text[:4]) * 4 + int(text[6]) - 1, lambda i: f"Q{i % 4 + 1} {i // 4}", (1, 2, 4))
_MONTHS = Periods(
    lambda text: int(text[:4]) * 12 + int(text[5:]) - 1,
    lambda index: f"{date(2000, index % 12 + 1, 1):%b} {index // 12}",
    (1, 2, 3, 6, 12),
)
_DAYS = Periods(_day, _day_label, (1, 2, 7))
# Day 0 of the calendar is a Monday.
_WEEKS = Periods(lambda text: _day(text) // 7, lambda index: _day_label(index * 7), (1,))
_SHAPES = {r"\d{4}": _YEARS, r"\d{4}-Q[1-4]": _QUARTERS, r"\d{4}-(0[1-9]|1[0-2])": _MONTHS, r"\d{4}-\d\d-\d\d": _DAYS}


def periods_of(values: list[Cell]) -> Periods | None:
    """The calendar that all the values belong to, if there is one."""
    texts = {str(value) for value in values if value is not None}
    for shape, periods in _SHAPES.items():
        if texts and all(re.fullmatch(shape, text) for text in texts):
            try:
                indexes = [periods.index(text) for text in texts]
            except ValueError:
                return None
            return _WEEKS if periods is _DAYS and all(index % 7 == 0 for index in indexes) else periods
    return None
