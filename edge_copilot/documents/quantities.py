"""Numbers with units, and dates, as prose writes them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache

from edge_copilot.datafiles import wording

ENGLISH = wording(__package__, "english.toml")
MONTHS: list[str] = ENGLISH["months"].split()
NUMBER_WORDS: dict[str, int] = ENGLISH["numbers"]
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|sept"
_DATE = re.compile(
    rf"\b(?:(?P<iso>\d{{4}}-\d\d-\d\d)|(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})"
    rf"|(?P<month2>{_MONTH})\.? (?P<day2>\d\d?)(?:st|nd|rd|th)?)\b(?:,? (?P<year>\d{{4}}))?)",
    re.IGNORECASE,
)
_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
NUMBER = rf"[-−]?\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?|(?:{_WORD})(?:-(?:{_WORD}))?\b"


@cache
def english(name: str) -> re.Pattern[str]:
    return pattern(ENGLISH[name])


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    """A quantity, a date (unit "date"), a day of every year (unit "day") or quoted words (unit "quote")."""

    start: int
    end: int
    value: float | str
    unit: str


def number(text: str) -> float:
    if text[0].isalpha():
        return sum(NUMBER_WORDS[word] for word in text.lower().split("-"))
    value = float(text.replace(",", "").replace("−", "-"))
    return int(value) if value.is_integer() else value


def convert(value: float, unit: str, wanted: str) -> float | None:
    """The same amount in another unit, if the two measure the same thing."""
    if unit == wanted:
        return value
    for family in ENGLISH["families"]:
        if unit in family and wanted in family:
            converted = round(float(value * family[unit] / family[wanted]), 6)
            return int(converted) if converted.is_integer() else converted
    return None


def month_number(word: str) -> int:
    return [month[:3] for month in MONTHS].index(word[:3].lower()) + 1


def dates_in(text: str) -> Iterator[Mention]:
    for match in _DATE.finditer(text):
        try:
            if match["iso"]:
                day = date.fromisoformat(match["iso"])
            else:
                month = month_number(match["month"] or match["month2"])
                day = date(int(match["year"] or 2000), month, int(match["day"] or match["day2"]))
        except ValueError:
            continue
        whole = match["iso"] or match["year"]
        if 1000 < day.year < 8000:
            yield Mention(*match.span(), day.isoformat() if whole else day.isoformat()[5:], "date" if whole else "day")


def spellings(own_units: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """Every way to write a unit, in lower case, with the unit that it names."""
    units = {**ENGLISH["units"], **own_units}
    return {spelling.lower(): unit for unit, names in units.items() for spelling in (unit, *names)}


@cache
def _quantity(spelt: tuple[str, ...]) -> re.Pattern[str]:
    unit = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True)))
    return pattern(rf"(?<![\w.§/-])({NUMBER})(?:[ -]?({unit})(?!\w)|(?![\w/]|-\w|\.\d))")


def mentions_in(text: str, units: dict[str, str]) -> list[Mention]:
    found = list(dates_in(text))
    for match in _quantity(tuple(units)).finditer(text):
        if not any(day.start <= match.start() < day.end for day in found):
            found.append(Mention(*match.span(), number(match[1]), units.get((match[2] or "").lower(), "")))
    found += [Mention(*match.span(), match[1], "quote") for match in re.finditer('["“]([^"”]+)["”]', text)]
    return sorted(found, key=lambda mention: mention.start)
