"""From what a person typed to the value that a column stores, or a refusal that says why."""

import math
import re
from datetime import date, datetime, time, timedelta
from typing import Any

from edge_copilot.documents.quantities import convert, dates_in, spellings
from edge_copilot.errors import InputError
from edge_copilot.field.desk import Desk, checked_text, say
from edge_copilot.field.forms import Slot, general_words, spelling
from edge_copilot.formatting import format_number, local_time
from edge_copilot.packs import Pack
from edge_copilot.query.units import SCALES, rescaled
from edge_copilot.store.database import quoted
from edge_copilot.times import local_day, stamp

YEARS = range(1900, 2201)
_QUANTITY = re.compile(r"(\$)?\s*([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|[-+]?\.\d+)\s*([^\d\s.,].*)?")
_TIME_OF_DAY = re.compile(r"(?:^|\s+)(?:at )?(\d\d?):(\d\d)\s*([ap]m)?$")
_LARGEST = 1e12
# Unlike the marks between words, these tell values apart: "A+" and "A-", or "<5" and ">5".
_SIGNS = re.compile(r"[+<>=≤≥*]|^-|-$")


class NoSuchId(InputError):
    """An id that the store doesn't have."""


def read_value(desk: Desk, slot: Slot, given: object) -> Any:
    """Nothing, or empty text, clears the column."""
    if isinstance(given, float) and math.isfinite(given):
        given = f"{given:.10f}".rstrip("0").rstrip(".")
    if not isinstance(given, str | int | float | date | None):
        raise InputError(f"{slot.column} must be one value, not a {type(given).__name__}.")
    text = checked_text("" if given is None else str(given), slot.column)
    if not text:
        return None
    if slot.type == "number":
        return _in_range(slot, read_quantity(desk.pack, text, slot.field.unit, slot.column))
    if slot.type == "bool":
        return _read_truth(text, slot.column)
    if slot.type in ("date", "time"):
        moment = read_moment(desk.now, text, slot.column)
        return moment if slot.type == "time" else local_day(moment, desk.pack.zone).isoformat()
    if slot.field.link:
        return find_id(desk, slot.field.link, text)
    return _read_choice(desk, slot, text) if slot.input.choices or slot.field.type == "category" else text


def shown(pack: Pack, slot: Slot, value: Any) -> str:
    """A stored value in full: rounding could make two different values read alike."""
    if value is None or value == "":
        return say("empty")
    if isinstance(value, bool):
        return general_words("yes" if value else "no")[0]
    if isinstance(value, int | float):
        exact = round(value, 2) == value
        return format_number(value, slot.field.unit) if exact else f"{value} {slot.field.unit}".strip()
    if slot.type == "time":
        return when(pack, str(value))
    return f"“{value}”" if slot.type == slot.field.type == "text" and " " in str(value) else str(value)


def when(pack: Pack, moment: str) -> str:
    local = local_time(moment, pack.timezone)
    return f"{local:%Y-%m-%d %H:%M %Z}" if local else moment


def read_quantity(pack: Pack, text: str, unit: str, name: str, shifting: bool = True) -> int | float:
    """A number in `unit`, converted if it was written with another. `shifting` allows scales with another zero."""
    match = _QUANTITY.fullmatch(text.replace("−", "-"))
    if not match or abs(value := float(match[2].replace(",", ""))) > _LARGEST:
        raise InputError(f"{name} must be a number{f' in {unit}' if unit else ''}, such as 2.5, not {text[:40]!r}.")
    written = (match[3] or ("USD" if match[1] else unit)).strip()
    converted = in_unit(pack, value, written, unit, shifting)
    if converted is None:
        measured = f"is in {unit}" if unit else "has no unit"
        raise InputError(f"{name} {measured}, and {written[:40]!r} cannot be converted to that.")
    return int(converted) if converted == int(converted) else converted


def in_unit(pack: Pack, value: float, written: str, unit: str, shifting: bool = True) -> float | None:
    known = spellings(pack.units).get(written.lower().replace("º", "°").replace("° ", "°"), written)
    if known.lower() == unit.lower():
        return value
    if known in SCALES and unit in SCALES:
        degrees = rescaled(value, known, unit) if shifting else None
        return None if degrees is None else round(degrees, 2)
    for names, each in pack.conversions.get(unit, {}).items():
        if each and written.lower() in (name.strip().lower() for name in names.split(",")):
            return round(value / each, 4)
    return convert(value, known, unit)


def _in_range(slot: Slot, value: int | float) -> int | float:
    low, high, unit = slot.input.min, slot.input.max, slot.field.unit
    if low is not None and value < low:
        raise InputError(
            f"{slot.column} must be at least {format_number(low, unit)}, not {format_number(value, unit)}."
        )
    if high is not None and value > high:
        raise InputError(
            f"{slot.column} must be at most {format_number(high, unit)}, not {format_number(value, unit)}."
        )
    return value


def _read_truth(text: str, name: str) -> bool:
    if text.lower() not in general_words("yes") + general_words("no"):
        raise InputError(f"{name} must be yes or no, not {text[:40]!r}.")
    return text.lower() in general_words("yes")


def read_moment(now: datetime, text: str, name: str) -> str:
    """An ISO time, or a day and a time of day of which either may be left out, as a stamp. `now` gives the zone."""
    try:
        moment = _moment(now, text)
        if moment.year in YEARS:
            return stamp(moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo))
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a date or a time, such as 2026-09-14T14:30 or 14:30, not {text[:40]!r}.")


def _moment(now: datetime, text: str) -> datetime:
    if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?", text):
        return datetime.fromisoformat(text)
    text = text.lower()
    if text in general_words("now"):
        return now
    clock = time()
    if match := _TIME_OF_DAY.search(text):
        hour = int(match[1])
        if match[3] and hour <= 12:
            hour = hour % 12 + 12 * (match[3] == "pm")
        elif match[3] == "am":
            raise ValueError(text)
        clock, text = time(hour, int(match[2])), text[: match.start()]
    if not text or text in general_words("today") + general_words("yesterday"):
        return datetime.combine(now.date() - timedelta(days=text in general_words("yesterday")), clock)
    days = [day for day in dates_in(text) if day.unit == "date" and day.end - day.start == len(text)]
    return datetime.combine(date.fromisoformat(str(days[0].value) if days else ""), clock)


def _read_choice(desk: Desk, slot: Slot, text: str) -> str:
    """A declared value or one already on record, by any of its words. Only a list of choices rules out new ones."""
    choices = list(slot.input.choices)
    if text in choices:
        return text
    column = f"t.{quoted(slot.field.name)}"
    stored = desk.rows(slot.topic, f"{column} IS NOT NULL", [f"DISTINCT {column}"])
    known = [*choices, *(str(value) for (value,) in stored)]
    for form in (str, str.casefold, _signed_spelling):
        for value in known:
            if form(text) in map(form, (value, *slot.field.values.get(value, ()))):
                return value
    if choices:
        raise InputError(f"{slot.column} must be one of {', '.join(choices)}, not {text[:40]!r}.")
    return text


def _signed_spelling(text: str) -> object:
    return spelling(text) or text, _SIGNS.findall(text)


def find_id(desk: Desk, topic_name: str, text: str) -> str:
    """A row's id. An entity also goes by its name, or by its number when no other has that number."""
    topic = desk.pack.topics[topic_name]
    if not topic.entity:
        found = [key for (key,) in desk.rows(topic_name, "t.id IN (:id, upper(:id))", ["t.id"], id=text)]
    else:
        names = desk.session.names[topic_name]
        found = (
            [text] if text in names else [k for k, name in names.items() if text.lower() in (k.lower(), name.lower())]
        )
        found = found or [key for key in names if _is_short_for(text, key, topic.noun)]
    if len(found) > 1:
        raise InputError(f"{text[:60]!r} could be {' or '.join(found[:5])}. Give the id.")
    if not found:
        raise NoSuchId(f"There is no {topic.noun} {text[:60]!r}.")
    return str(found[0])


def _is_short_for(text: str, key: str, noun: str) -> bool:
    short, whole = (re.fullmatch(r"([a-z]*)[ #-]*0*(\d+)", name.lower()) for name in (text, key))
    return bool(short and whole and short[2] == whole[2] and short[1] in ("", whole[1], noun))
