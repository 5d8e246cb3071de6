"""A date or time as people and spreadsheets write it, under either order of day and month."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

from edge_copilot.datafiles import wording

# Years of two digits are read as 1950 to 2049.
CENTURY_FROM = 1950
_SERIAL_ZERO = datetime(1899, 12, 30)
# From 1954 to 2064 as a spreadsheet counts days, and from 1973 to 2100 as a program counts seconds.
_SERIALS = (20_000, 60_000)
_EPOCH_SECONDS = (1e8, 4.1e9)
_LONGEST = 60

_CLOCK = re.compile(
    r"(?:[T:]|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:(Z|UTC|GMT|[ECMP][SD]T|BST|CES?T|AE[SD]T)?([-+]\d\d(?::?\d\d)?)?)$",
    re.IGNORECASE,
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling, re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})(?P<gap>[-/.]| (?=[a-z]))(?P<month>\d{1,2}|[a-z]{3,9})(?P=gap)(?P<day>\d{1,2})",
        r"(?P<first>\d{1,2})(?P<gap>[-/]|\. ?)(?P<second>\d{1,2})(?P=gap)(?P<year>\d{4}|\d\d)",
        _DAY + r"(?:[-/ ]|\. | of )?(?P<month>[a-z]{3,9})\.?,?[-/ ]?(?P<year>\d{4}|\d\d)",
        rf"(?P<month>[a-z]{{3,9}})\.?[-/ ]{_DAY}(?:, ?|[-/ ])(?P<year>\d{{4}}|\d\d)",
        r"(?P<year>\d{4})[年년] ?(?P<month>\d{1,2})[月월] ?(?P<day>\d{1,2})[日일]",
    )
]
_MONTH_SPELLINGS = [
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d)"),
    re.compile(r"(?P<month>\d\d?|[A-Za-z]{3,9})[-/ ](?P<year>\d{4})"),
]
_PACKED_MONTH = re.compile(r"(?P<month>\d\d?)(?P<year>\d\d)")
_COMPACT = re.compile(r"((?:18|19|20)\d\d)(\d\d)(\d\d)")


class Moment(NamedTuple):
    # Its value under each order, "dmy" and "mdy", that it can be read in.
    by_order: dict[str, datetime]
    short_year: bool = False
    # Whether it was a bare number, which only its column can show to be a date.
    counted: bool = False
    # Whether it named a month and no day.
    monthly: bool = False


@cache
def _months() -> dict[str, int]:
    names = wording(__package__, "words.toml")["months"]
    return {name[:length]: number for number, name in enumerate(names, 1) for length in (3, 4, len(name))}


def read_moment(text: str) -> Moment | None:
    if not 6 <= len(text) <= _LONGEST:
        return None
    clock = _CLOCK.search(text) if ":" in text else None
    day = text[: clock.start()] if clock else text
    if not (found := next(filter(None, (spelling.fullmatch(day) for spelling in _SPELLINGS)), None)):
        return None
    parts = found.groupdict()
    year, short_year = _whole_year(parts["year"]), len(parts["year"]) == 2
    if "first" in parts:
        readings = {"dmy": (parts["second"], parts["first"]), "mdy": (parts["first"], parts["second"])}
    else:
        readings = dict.fromkeys(("dmy", "mdy"), (parts["month"], parts["day"]))
    by_order = {order: moment for order, pair in readings.items() if (moment := _moment(year, *pair, clock))}
    return Moment(by_order, short_year) if by_order else None


def _moment(year: int, month: str, day: str, clock: re.Match[str] | None = None) -> datetime | None:
    number = int(month) if month.isdigit() else _months().get(month.lower(), 0)
    written = f"{year:04}-{number:02}-{int(day):02}"
    if clock:
        hour, minute, second, half, zone, offset = clock.groups()
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        # A local zone's letters are shared between continents, so such a time stays as the clock showed it.
        universal = (zone or "").upper() in ("Z", "UTC", "GMT")
        written += f"T{hours:02}:{minute}:{second or '00'}{offset or 'Z' * universal}"
    try:
        return datetime.fromisoformat(written) if year >= 1000 else None
    except ValueError:
        return None


def compact_moment(text: str) -> Moment | None:
    """A date such as 20240131."""
    found = _COMPACT.fullmatch(text)
    moment = _moment(int(found[1]), found[2], found[3]) if found else None
    return Moment({"dmy": moment, "mdy": moment}) if moment else None


def month_moment(text: str, packed: bool) -> Moment | None:
    """The first day of "2024-03" or "March 2024", or if it may be `packed`, of "0324"."""
    spellings = [*_MONTH_SPELLINGS, *[_PACKED_MONTH] * packed]
    if not (found := next(filter(None, (spelling.fullmatch(text) for spelling in spellings)), None)):
        return None
    moment = _moment(_whole_year(found["year"]), found["month"], "1")
    return Moment({"dmy": moment, "mdy": moment}, monthly=True) if moment else None


def _whole_year(digits: str) -> int:
    return CENTURY_FROM + (int(digits) - CENTURY_FROM) % 100 if len(digits) == 2 else int(digits)


def counted_moment(text: str) -> Moment | None:
    """A spreadsheet's serial date, or the seconds or milliseconds since 1970."""
    if not re.fullmatch(r"\d{5,13}([.,]\d+)?", text, re.ASCII):
        return None
    count = float(text.replace(",", "."))
    seconds = count / 1000 if count > _EPOCH_SECONDS[1] else count
    if _SERIALS[0] <= count <= _SERIALS[1]:
        moment = _SERIAL_ZERO + timedelta(seconds=round(count * 86_400))
    elif _EPOCH_SECONDS[0] <= seconds <= _EPOCH_SECONDS[1]:
        moment = datetime.fromtimestamp(int(seconds), UTC)
    else:
        return None
    return Moment({"dmy": moment, "mdy": moment}, counted=True)


def written(moment: datetime, with_time: bool) -> str:
    return moment.isoformat().replace("+00:00", "Z") if with_time else moment.date().isoformat()
