"""The values that one sentence gives to a setting, with the dates that it attaches to them."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from edge_copilot.documents.quantities import Mention, convert, english, mentions_in, pattern
from edge_copilot.packs.schema import Setting

_CLAUSE_BREAK = re.compile(r"[,;] | and |[()]")


class Said(NamedTuple):
    value: float | str
    # The quantity as it is written, and the stretch of the sentence that belongs to it alone.
    words: str = ""
    own_words: str = ""
    start: str = ""
    until: str = ""
    in_brackets: bool = False


def next_day(day: str) -> str:
    return (min(date.fromisoformat(day), date(9000, 1, 1)) + timedelta(days=1)).isoformat()


def in_unit(mention: Mention, unit: str) -> float | str | None:
    if isinstance(mention.value, str):
        return mention.value if mention.unit == unit else None
    return convert(mention.value, mention.unit, unit)


def read_sentence(setting: Setting, text: str, units: dict[str, str], subject: str = "") -> Iterator[Said]:
    """`subject` is what a memo says it is about, which need not be said again beside the quantity."""
    mentions = mentions_in(text, units)
    alike = [
        (mention, value)
        for mention in mentions
        if (value := in_unit(mention, setting.unit)) is not None
        and not english("former_value").search(text[: mention.start])
    ]
    near, previous_end = pattern(setting.near), 0
    for index, (mention, value) in enumerate(alike):
        before, after = text[: mention.start], text[mention.end :]
        rest = _CLAUSE_BREAK.split(after)[0]
        clause = f"{_CLAUSE_BREAK.split(before)[-1]} {rest}"
        own_words = text[previous_end : mention.end + len(rest)] if len(alike) > 1 else text
        previous_end = mention.end + len(rest)
        if (
            subject
            and len(alike) == 1
            and not any(pattern(p).search(text) for p in (setting.near, setting.unless) if p)
        ):
            clause = f"{clause} {subject}"
        if (
            (setting.unless and pattern(setting.unless).search(clause))
            or not near.search(own_words.partition("(")[0] if subject and not near.search(clause) else clause)
            or not (pattern(setting.before).search(before) and pattern(setting.after).match(after))
        ):
            continue
        following = alike[index + 1][0].start if index + 1 < len(alike) else len(text)
        start, until = dates_between(text, mentions, mention.end, following)
        opening, closing = dates_between(text, mentions, 0, alike[0][0].start)
        if len(alike) == 1 or not (start or until):
            start, until = start or opening, until or closing
        bracketed = before.count("(") > before.count(")")
        yield Said(value, text[mention.start : mention.end], own_words, start, until, bracketed)


def dates_between(text: str, mentions: list[Mention], begin: int, end: int) -> tuple[str, str]:
    """The first day that a stretch of text names, and the first day after it."""
    start = until = ""
    for mention in mentions:
        if mention.unit == "date" and begin <= mention.start < end:
            day, before = str(mention.value), text[: mention.start]
            if english("ends_on").search(before) or (start and english("range_end").search(before)):
                until = next_day(day)
            elif english("ends_before").search(before):
                until = day
            elif english("starts_on").search(before):
                start = day
            elif english("starts_after").search(before):
                start = next_day(day)
    return start, until
