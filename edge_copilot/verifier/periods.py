"""The ways to name a period without its dates."""

import re
from collections.abc import Iterator
from datetime import date

from edge_copilot.query.periods import Period
from edge_copilot.verifier import english

_SAID = english.PERIOD_WORDS


def wordings(asked: list[Period], today: date) -> Iterator[tuple[str, str]]:
    """Each phrase with the date that it means. One that only repeats the question's period means nothing more."""
    for phrase, text in _SAID["calendar"].items():
        start, _ = Period(text).days(today)
        assert start
        spelling = _SAID["spellings"][text.partition("-")[2] or "day"]
        yield phrase, spelling.format(day=start, quarter=(start.month + 2) // 3)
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
