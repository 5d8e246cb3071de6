"""Periods keep their written form, so that a relative one stays relative."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from edge_copilot.errors import PlanError
from edge_copilot.times import add_months

_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}
_UNIT = "day|week|month|quarter|half|year"
_DAY = timedelta(days=1)
FORMS = "2026, 2026-Q3, 2026-H1, 2026-09, 2026-09-14, today, this-month, previous-year, last-90-days, or A..B"


@dataclass(frozen=True)
class Period:
    """One of `FORMS`. In a range either end may be left out, and an end after "<" or ">" is itself left out."""

    text: str

    def __post_init__(self) -> None:
        self.days(date(2000, 1, 1))

    def days(self, today: date) -> tuple[date | None, date | None]:
        """The first and last day, both included."""
        try:
            if ".." not in self.text:
                return _stretch(self.text, today)
            first, last = self.text.split("..")
            if not first and not last:
                raise ValueError
            start = (
                None
                if not first
                else _stretch(first[1:], today)[1] + _DAY
                if first[0] == ">"
                else _stretch(first, today)[0]
            )
            end = (
                None
                if not last
                else _stretch(last[1:], today)[0] - _DAY
                if last[0] == "<"
                else _stretch(last, today)[1]
            )
        except (ValueError, OverflowError):
            raise PlanError(f"{self.text!r} is not a period. Write {FORMS}.") from None
        return start, end

    @property
    def relative(self) -> bool:
        return self.days(date(2000, 1, 1)) != self.days(date(2010, 6, 16))


def _stretch(text: str, today: date) -> tuple[date, date]:
    if text == "today":
        return today, today
    if match := re.fullmatch(rf"(last|next)-(\d{{1,4}})-({_UNIT})s", text):
        other = _shift(today, match[3], int(match[2]) * (1 if match[1] == "next" else -1))
        return min(other, today), max(other, today)
    if match := re.fullmatch(rf"(this|previous|next)-({_UNIT})", text):
        return _calendar(_shift(today, match[2], {"this": 0, "previous": -1, "next": 1}[match[1]]), match[2])
    if match := re.fullmatch(r"(\d{4})(?:-(?:([QH])(\d)|(\d\d)(?:-(\d\d))?))?", text):
        year, part, index, month, day = match.groups()
        if not 1000 < int(year) < 9000:
            raise ValueError
        unit = {"Q": "quarter", "H": "half"}[part] if part else "day" if day else "month" if month else "year"
        first_month = (int(index) - 1) * _MONTHS_IN[unit] + 1 if part else int(month or 1)
        return _calendar(date(int(year), first_month, int(day or 1)), unit)
    raise ValueError


def _shift(day: date, unit: str, count: int) -> date:
    return day + _DAY * _DAYS_IN[unit] * count if unit in _DAYS_IN else add_months(day, _MONTHS_IN[unit] * count)


def _calendar(day: date, unit: str) -> tuple[date, date]:
    """The calendar day, week (from Monday), month, quarter, half or year that holds a day."""
    if unit in _DAYS_IN:
        start = day - _DAY * (day.weekday() if unit == "week" else 0)
    else:
        start = date(day.year, (day.month - 1) // _MONTHS_IN[unit] * _MONTHS_IN[unit] + 1, 1)
    return start, _shift(start, unit, 1) - _DAY
