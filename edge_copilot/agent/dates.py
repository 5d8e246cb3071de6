"""Periods as people say them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH, Token, phrases, tokenise
from edge_copilot.documents.quantities import MONTHS, NUMBER_WORDS
from edge_copilot.errors import PlanError
from edge_copilot.query.periods import Period
from edge_copilot.times import add_months

_DATES = ENGLISH["dates"]
_WORDS = _DATES["words"]
_UNITS = ("day", "week", "month", "quarter", "year")
_MONTH_NUMBERS = {name: n for n, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_YEAR = "{year}"
_DAY = re.compile(r"-\d\d-\d\d$")


@dataclass(frozen=True)
class _Point:
    """A period that ends at token `end`. Its text holds `_YEAR` where the year was not said."""

    end: int
    text: str
    cost: float = 0

    @property
    def year(self) -> str:
        return self.text[:4] if self.text[:4].isdigit() else ""


def _spellings(listing: str) -> list[tuple[str, ...]]:
    return [tuple(token.word for token in tokenise(f" {phrase} ")) for phrase in phrases(listing)]


_SPELLINGS = {
    listing: _spellings(listing)
    for table in (_DATES["prepositions"], _DATES["postpositions"], _WORDS, _WORDS["to_date"])
    for listing in table.values()
    if isinstance(listing, str)
}


class PeriodReader:
    def __init__(self, tokens: list[Token], today: date) -> None:
        self.tokens, self.today = tokens, today
        years = {year for index in range(len(tokens)) if (year := self._year(index))}
        # "In 2025, from March to May" means that year's March.
        self.stated_year = years.pop() if len(years) == 1 else ""

    def spans(self, starts: range | None = None) -> Iterator[Span]:
        for start in starts or range(len(self.tokens)):
            for point, role in self._periods(start):
                try:
                    period = Period(point.text)
                except PlanError:
                    continue
                first, last = period.days(self.today)
                if not (first and last and first > last):
                    yield Span(start, point.end, Sense("period", role=role, period=period, cost=point.cost))

    def _periods(self, start: int) -> Iterator[tuple[_Point, str]]:
        opened = self._word(start) in ("from", "between")
        for first in self._edges(start + opened):
            yield from ((whole, "") for whole in self._ranges(first, self._word(start) == "between"))
        for point in self._points(start):
            yield self._dated(point), ""
            for form, listing in _DATES["postpositions"].items():
                for end in self._after(point.end, listing):
                    yield _Point(end, self._open(form, point), point.cost), ""
        for form, listing in _DATES["prepositions"].items():
            for point in (point for end in self._after(start, listing) for point in self._points(end)):
                # "Jobs from 2025" are that year's, where "from 1 June" runs on.
                if self._word(start) != "from" or _DAY.search(point.text):
                    yield _Point(point.end, self._open(form, point), point.cost + 0.1), ""
                for end in self._after(point.end, _DATES["postpositions"]["{}.."]) if form == "{}.." else ():
                    yield _Point(end, self._open(form, point), point.cost), ""
        # "Over 2026" is that year, where "over 2000" is an amount.
        for point in (point for end in self._after(start, _WORDS["throughout"]) for point in self._points(end)):
            yield from [(self._dated(point), "")] if point.year and not point.cost else []
        for listing in (_WORDS["as_of"], _WORDS["end_of"]):
            for point in (point for end in self._after(start, listing) for point in self._edges(end)):
                yield self._dated(point), "as_of"

    def _open(self, form: str, point: _Point) -> str:
        text = self._dated(point).text
        return form.format(text) if ".." not in text else ""

    def _edges(self, start: int) -> Iterator[_Point]:
        """A period, perhaps after "the start of" or "the end of", which a range implies anyway."""
        for end in [start, *self._after(start, _WORDS["start_of"]), *self._after(start, _WORDS["end_of"])]:
            yield from self._points(end)
        if day := self._day(start):
            yield _Point(day[1], f"day {day[0]}")

    def _ranges(self, first: _Point, between: bool) -> Iterator[_Point]:
        ends = [end for end in self._after(first.end, _WORDS["range"]) if between or self._word(end - 1) != "and"]
        if first.end < len(self.tokens) and self.tokens[first.end].gap in ("-", "–"):
            ends.append(first.end)
        for last in (point for end in ends for point in self._edges(end)):
            start, end = first.text, last.text
            if start.startswith("day ") and _DAY.search(end):
                start = f"{end[:-2]}{int(start[4:]):02}"
            elif end.startswith("day ") and _DAY.search(start):
                year = self._year_after(last.end)
                last, end = replace(last, end=year[1] if year else last.end), f"{start[:-2]}{int(end[4:]):02}"
                start, end = (text.replace(_YEAR, year[0] if year else _YEAR) for text in (start, end))
            if _YEAR in start and _YEAR not in end and not end[:4].isdigit():
                start = self._dated(first).text
            if _YEAR in end and first.year:
                end = end.replace(_YEAR, str(int(first.year) + (end[6:] < start[4:])))
            end = self._dated(_Point(0, end)).text
            if _YEAR in start:
                start = start.replace(
                    _YEAR, str(int(end[:4]) - (start[6:] > end[4:] != "")) if end[:4].isdigit() else ""
                )
            yield _Point(last.end, f"{start}..{end}")

    def _dated(self, point: _Point) -> _Point:
        """With no year, the latest one in which the period has begun."""
        if _YEAR not in point.text:
            return point
        year = int(self.stated_year or self.today.year)
        try:
            begins = Period(point.text.replace(_YEAR, str(year))).days(self.today)[0]
        except PlanError:
            return point
        year -= not self.stated_year and begins is not None and begins > self.today
        return replace(point, text=point.text.replace(_YEAR, str(year)))

    def _points(self, start: int) -> Iterator[_Point]:
        if start >= len(self.tokens):
            return
        yield from self._relative(start)
        start += self._word(start) == "the"
        named = start + 1 + (self._word(start + 1) == "of")
        if self._word(start - 1) not in ("each", "every", "per", "by", "which", "what"):
            year, month = (
                self._word(start) == "year" and self._year(named),
                self._word(start) == "month" and self._word(named) in _MONTH_NUMBERS,
            )
            start = named if year or month else start
        if start < len(self.tokens) and self.tokens[start].kind == "date":
            yield from self._written(start)
        if (year := self._year(start)).endswith("0") and self._is_plural(start):
            yield _Point(start + 2, f"{year}..{int(year) + 9}")
        elif year:
            yield _Point(start + 1, year, 0 if abs(int(year) - self.today.year) < 12 else 0.3)
            for part in self._parts(start + 1):
                yield replace(part, text=part.text.replace(_YEAR, year), cost=0)
        for part in self._parts(start):
            yield part
            if said := self._year_after(part.end):
                yield _Point(said[1], part.text.replace(_YEAR, said[0]))
        # "Last March" is the latest March that is over.
        for part in self._parts(start + 1) if self._word(start) in ("last", "this") else ():
            this_year = part.text.replace(_YEAR, str(self.today.year))
            over = self._word(start) == "this" or this_year < self.today.isoformat()[:7]
            if "Q" not in part.text and "H" not in part.text:
                yield _Point(part.end, this_year if over else part.text.replace(_YEAR, str(self.today.year - 1)))

    def _is_plural(self, index: int) -> bool:
        return self._word(index + 1) == "s" and self.tokens[index + 1].attached

    def _written(self, index: int) -> Iterator[_Point]:
        written = re.split(r"[-/.]", self.tokens[index].word)
        parts = [int(part) for part in written]
        if len(written[0]) == 4 and parts[0] <= 999:
            return
        # Where day and month can't be told apart there are two readings, and the question is asked back.
        orders = [parts] if parts[0] > 999 else [[parts[2], parts[1], parts[0]], [parts[2], parts[0], parts[1]]]
        # Another date in the question may show which comes first.
        others = [re.split(r"[-/.]", token.word) for token in self.tokens if token.kind == "date"]
        shown = {int(other[0]) <= 12 for other in others if len(other[0]) < 3 and max(map(int, other[:2])) > 12}
        for order in [orders[shown.pop()]] if len(orders) == 2 and len(shown) == 1 else orders:
            yield _Point(index + 1, "-".join(f"{part:02}" for part in order))

    def _parts(self, start: int) -> Iterator[_Point]:
        """A day, month, quarter or half, without its year."""
        word = self._word(start)
        coded = self._word(start + 2).isalpha() and not self.tokens[start + 2].gap
        if word in ("q", "h", "quarter") and self._word(start + 1) in tuple("1234") and not coded:
            yield _Point(start + 2, f"{_YEAR}-{word[0].upper()}{self._word(start + 1)}")
        numbered = self._day(start)
        place, end = numbered if numbered else (_DATES["ordinals"].get(word), start + 1)
        if place and (numbered is None or end == start + 2) and self._word(end) in ("quarter", "half"):
            yield _Point(end + 1, f"{_YEAR}-{self._word(end)[0].upper()}{place}")
        closing = _DATES["closing"].get(self._word(start + 1)) if word in _DATES["final"].split() else None
        if closing and self._word(start + 2) == "of":
            yield _Point(start + 2, f"{_YEAR}-{closing}", 2)
        if month := _MONTH_NUMBERS.get(word):
            yield _Point(start + 1, f"{_YEAR}-{month:02}", 0 if word != "may" or self._placed(start) else 2)
            if day := self._day(start + 1):
                yield _Point(day[1], f"{_YEAR}-{month:02}-{day[0]:02}")
        if numbered or place == 1:
            end += self._word(end) == "of"
            if month := _MONTH_NUMBERS.get(self._word(end)):
                yield _Point(end + 1, f"{_YEAR}-{month:02}-{place:02}")

    def _placed(self, index: int) -> bool:
        return self._word(index + 1) not in ("i", "we", "be", "have", "not")

    def _relative(self, start: int) -> Iterator[_Point]:
        for end in self._after(start, _WORDS["today"]):
            yield _Point(end, "today")
        for end in self._after(start, _WORDS["yesterday"]):
            yield _Point(end, "previous-day")
        for end in self._after(start, _WORDS["tomorrow"]):
            yield _Point(end, "next-day")
        yield from self._weekday(start)
        for unit, listing in _WORDS["to_date"].items():
            yield from (_Point(end, f"this-{unit}") for end in self._after(start, listing))
        for way in ("this", "previous", "next"):
            for end in self._after(start, _WORDS[way]):
                # "Last years jobs" lacks an apostrophe, and "the last years" does not.
                definite = "the" in (self._word(start - 1), self._word(start))
                owning = not definite and self._word(end + 1) not in ("", "of")
                if (unit := self._word(end).removesuffix("s" * owning)) in _UNITS:
                    yield _Point(end + 1, f"{way}-{unit}")
        for way, listing in (("last", _WORDS["rolling"]), ("next", _WORDS["next"])):
            for end in self._after(start, listing):
                if length := self._length(end):
                    yield _Point(end + 2, f"{way}-{length[0]}-{length[1]}s")
                elif self._word(end) in _UNITS and self._word(start) in ("the", "past", "trailing"):
                    yield _Point(end + 1, f"{way}-1-{self._word(end)}s", 0.05)
        if (length := self._length(start)) and self._word(start + 2) == "ago" and length[0] < 500:
            count, unit = length
            days = {"day": 1, "week": 7}.get(unit)
            if days:
                yield _Point(start + 3, str(self.today - timedelta(days=count * days)))
            elif unit != "quarter":
                day = add_months(self.today, -count * (12 if unit == "year" else 1))
                yield _Point(start + 3, day.isoformat()[: 4 if unit == "year" else 7])

    def _weekday(self, start: int) -> Iterator[_Point]:
        """A day's name alone is the latest such day."""
        weekdays = _DATES["weekdays"].split()
        ways = [(way, end) for way in ("previous", "next") for end in self._after(start, _WORDS[way])]
        for way, end in [("", start), *ways]:
            if self._word(end) in weekdays:
                back = (self.today.weekday() - weekdays.index(self._word(end))) % 7
                days = 7 - back if way == "next" else -(back or 7 * bool(way))
                yield _Point(end + 1, str(self.today + timedelta(days=days)))

    def _length(self, index: int) -> tuple[int, str] | None:
        word, unit = self._word(index), self._word(index + 1).removesuffix("s")
        count = int(word) if word.isdecimal() and len(word) < 5 else NUMBER_WORDS.get(word)
        unit = {"d": "day"}.get(unit, unit)
        return (count, unit) if count and unit in _UNITS else None

    def _day(self, index: int) -> tuple[int, int] | None:
        word = self._word(index)
        if not (word.isdecimal() and len(word) < 3 and 0 < int(word) < 32):
            return None
        return int(word), index + 1 + (self._word(index + 1) in _DATES["suffixes"].split())

    def _year(self, index: int) -> str:
        word = self._word(index)
        plausible = word.isdecimal() and len(word) == 4 and 1900 <= int(word) <= self.today.year + 20
        before = self._word(index - 1)
        return word if plausible and not ((before == "$" or before.isalpha()) and self._joined(index)) else ""

    def _joined(self, index: int) -> bool:
        """Whether a number is the tail of a code, rather than of "Sep-2026" or "pre-2015"."""
        before = self._word(index - 1)
        return self.tokens[index].attached and before not in (*_MONTH_NUMBERS, "pre", "post", "fy", "cy")

    def _year_after(self, index: int) -> tuple[str, int] | None:
        index += self._word(index) in (",", "of", "in")
        if year := self._year(index):
            return year, index + 1
        if index < len(self.tokens) and self.tokens[index].gap.endswith(("'", "’")) and self._word(index).isdecimal():
            return f"20{self._word(index)}", index + 1
        for way, back in (("this", 0), ("previous", 1)):
            for end in self._after(index, _WORDS[way]):
                if self._word(end) == "year":
                    return str(self.today.year - back), end + 1
        return None

    def _word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def _after(self, start: int, listing: str) -> list[int]:
        """Where each of the listed phrases that stands at `start` ends."""
        word = self._word(start)
        return [
            start + len(spelling)
            for spelling in _SPELLINGS[listing]
            if spelling[0] == word and all(self._word(start + i) == part for i, part in enumerate(spelling))
        ]
