"""Numbers and dates as a sentence states them, and what each statement fairly covers."""

import operator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
# "About" forgives this much, and no rounding may move a number by more than the second.
_ABOUT = 0.05
_ROUNDING = 0.12
# The first and last day of a period. Either end may be open.
Days = tuple[date | None, date | None]


@dataclass(frozen=True)
class Quantity:
    value: float
    # The place of the last digit written: 0.1 for 4.4, and 100 for 12.5k.
    step: float = 1
    unit: str | None = None
    # "=", a comparison, or "~" for about, which "~<" and "~>" give a side.
    bound: str = "="

    @property
    def is_limit(self) -> bool:
        return self.bound in _COMPARE

    def fits_unit(self, unit: str | None) -> bool:
        return self.unit in (None, unit) or (self.unit == "°" and unit in ("°C", "°F"))

    def covers(self, actual: float) -> bool:
        if self.is_limit:
            return bool(_COMPARE[self.bound](actual, self.value))
        error = abs(actual - self.value)
        if error <= 1e-9 * abs(actual):
            return True
        if self.bound == "=":
            # Unhedged zeros are a rounding only in a long amount: $115,000, but not 120 jobs or $100,000.
            rounded = self.unit is not None and abs(self.value) >= max(1000, 10 * self._round_step)
            return error <= min((self._round_step if rounded else self.step) / 2 + 1e-9, _ROUNDING * abs(actual))
        if self.bound != "~" and not _COMPARE[self.bound[1]](actual, self.value):
            return False
        return error <= max(_ABOUT * abs(actual), min(self._round_step / 2, _ROUNDING * abs(actual)))

    def follows_from(self, source: "Quantity") -> bool:
        """A stated limit must be repeated, not loosened: a rule for over 5 is not a rule for over 3."""
        if not self.fits_unit(source.unit):
            return False
        if source.is_limit or self.is_limit:
            return self.bound == source.bound and self.value == source.value
        return self.covers(source.value) or (self.bound, self.value) == (source.bound, source.value)

    @property
    def _round_step(self) -> float:
        step = self.step
        while self.value and step >= 1 and self.value % (step * 10) == 0:
            step *= 10
        return step


@dataclass(frozen=True)
class Moment:
    """A date or time with only the parts that were written."""

    year: int | None = None
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    minute: int | None = None
    bound: str = "="

    @classmethod
    def of(cls, time: datetime) -> "Moment":
        return cls(time.year, (time.month + 2) // 3, time.month, time.day, time.hour * 60 + time.minute)

    @property
    def parts(self) -> tuple[int | None, ...]:
        return self.year, self.quarter, self.month, self.day, self.minute

    def covers(self, actual: "Moment") -> bool:
        pairs = [(mine, theirs) for mine, theirs in zip(self.parts, actual.parts, strict=True) if mine is not None]
        stated, found = [mine for mine, _ in pairs], [theirs for _, theirs in pairs if theirs is not None]
        return len(found) == len(stated) and bool(_COMPARE.get(self.bound, operator.eq)(found, stated))

    def is_exactly(self, days: Days) -> bool:
        """Whether it names that period and no more: "May" for 1 to 31 May."""
        start, end = days
        if not (start and end) or self.bound != "=" or self.minute is not None or (end - start).days > 366:
            return False
        outside = (start - timedelta(1), end + timedelta(1))
        return all(map(self._has, (start, end))) and not any(map(self._has, outside)) and start.year == end.year

    def is_within(self, days: Days) -> bool:
        """Whether it stops short of the days on either side of a period."""
        start, end = days
        return not ((start and self._has(start - timedelta(1))) or (end and self._has(end + timedelta(1))))

    def _has(self, day: date) -> bool:
        return self.covers(Moment(day.year, (day.month + 2) // 3, day.month, day.day))

    def follows_from(self, source: "Moment") -> bool:
        """The same date, with no limit put on it that the source does not allow."""
        sides = {self.bound[0], source.bound[0]}
        strict = {self.bound, source.bound} & {"<", ">"}
        return replace(self, bound="=").covers(source) and (len(sides) == 1 or ("=" in sides and not strict))
