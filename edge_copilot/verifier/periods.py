"""The ways to name a period without its dates, and the periods that a series runs through."""

import re
from collections.abc import Iterator
from datetime import date

from edge_copilot.query import plan as p
from edge_copilot.query.periods import Period
from edge_copilot.query.result import Result
from edge_copilot.verifier import english

_SAID = english.PERIOD_WORDS
_MOST_YEARS = 100


def wordings(asked: list[Period], today: date) -> Iterator[tuple[str, str]]:
    """Each phrase with the date that it means. One that only repeats the question's period means nothing more."""
    for phrase, text in _SAID["calendar"].items():
        start, _ = Period(text).days(today)
        assert start
        yield phrase, _spelt(start, text.partition("-")[2] or "day")
    for period in asked:
        if recent := re.fullmatch(r"last-(\d+)-(\w+)s", period.text):
            length = f"{recent[1]} {recent[2]}"
            for name in (length, *_SAID["lengths"].get(length, ())):
                yield from ((pattern.format(length=name), "") for pattern in _SAID["recent"])
        if half := re.fullmatch(r"(\d{4})-H(\d)", period.text):
            slots = {"year": half[1], "number": half[2], "nth": english.QUARTERS[int(half[2]) - 1]}
            yield from ((pattern.format(**slots), "") for pattern in _SAID["halves"])
        if period.days(today)[0] == date(today.year, 1, 1) or re.fullmatch(r"\d{4}|previous-year", period.text):
            yield from ((phrase, "") for phrase in _SAID["the_year"])


def _spelt(day: date, bucket: str) -> str:
    return str(_SAID["spellings"][bucket].format(day=day, quarter=(day.month + 2) // 3))


def series(plan: p.Plan, result: Result, today: date) -> list[str]:
    """Every month, quarter or year that a total by period covers. Empty unless one with no row had no records."""
    if len(plan.groups) != 1 or plan.top or plan.having or plan.overall or plan.latest_per or not result.rows:
        return []
    (group,) = plan.groups
    shown = sorted(str(row[0]) for row in result.rows if row[0] is not None)
    if group.bucket not in ("month", "quarter", "year") or not shown:
        return []
    dating = [c for c in plan.where if group.field in p.fields_in((c,))]
    asked = [condition.period.days(today) for condition in dating if isinstance(condition, p.During)]
    if len(dating) > 1 or len(asked) != len(dating):
        return []
    start, end = asked[0] if asked else (None, None)
    first = _spelt(start, group.bucket) if start else shown[0]
    last = _spelt(min(end, plan.as_of or today), group.bucket) if end else shown[-1]
    years = range(int(first[:4]), int(last[:4]) + 1)
    if not 0 < years.start < years.stop <= years.start + _MOST_YEARS:
        return []
    every = {_spelt(date(year, month, 1), group.bucket) for year in years for month in range(1, 13)}
    return sorted(period for period in every if first <= period <= last)
