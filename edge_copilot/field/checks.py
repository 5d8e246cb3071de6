"""Reading several values at once, and what must hold between the columns of a record, new or changed."""

from collections.abc import Collection, Mapping
from typing import Any

from edge_copilot.errors import InputError
from edge_copilot.field.desk import Desk
from edge_copilot.field.forms import Record, Sheet, Slot
from edge_copilot.field.values import read_value, shown, when
from edge_copilot.store.database import quoted
from edge_copilot.store.rows import BadRecord, dig
from edge_copilot.times import read_instant


def linked(desk: Desk, slot: Slot, key: object, field: str) -> str:
    """A field of the record that a link names, or nothing."""
    if not key or not slot.field.link or field not in desk.pack.topics[slot.field.link].fields:
        return ""
    rows = desk.rows(slot.field.link, "t.id = :id", [f"t.{quoted(field)}"], id=str(key))
    return str(rows[0][0] or "") if rows else ""


def read_values(desk: Desk, sheet: Sheet, given: Mapping[str, object]) -> Record:
    """What was given, by column, with the values that follow from it."""
    values: Record = {}
    for name, text in given.items():
        slot = sheet.slot(name)
        if slot.column in values:
            raise InputError(f"{slot.column} is given twice.")
        values[slot.column] = read_value(desk, slot, text)
    for name in [name for name, value in values.items() if value]:
        for column, text in sheet.slots[name].input.implies.items():
            needed = read_value(desk, sheet.slots[column], text)
            if values.setdefault(column, needed) != needed:
                raise InputError(f"{name} is given, so {column} must be {text}.")
    return values


def same_value(desk: Desk, slot: Slot, stored: Any, value: Any) -> bool:
    """Whether a value is the one on record, which a source file may have written another way."""
    if stored in (None, "") or value is None:
        return stored in (None, "") and value is None
    if slot.type == "time":
        return read_instant(stored, desk.pack.zone) == read_instant(value, desk.pack.zone)
    return bool(float(stored) == value if slot.type == "number" else stored == value)


def read_changes(desk: Desk, sheet: Sheet, record: Record, given: Mapping[str, object]) -> Record:
    """The given values that differ from a record's."""
    values = read_values(desk, sheet, given)
    new = {c: v for c, v in values.items() if not same_value(desk, sheet.slots[c], dig(record, c), v)}
    if not values:
        raise InputError(f"Give FIELD=VALUE for what to change: {', '.join(sheet.slots)}.")
    if not new:
        slot = sheet.slots[next(iter(values))]
        value = shown(desk.pack, slot, values[slot.column])
        raise InputError(f"The {slot.title} of {record[sheet.source.key]} is already {value}.")
    return new


def check(desk: Desk, sheet: Sheet, record: Record, changed: Collection[str]) -> None:
    """Only what involves a changed column is checked, so that an old flaw doesn't block a change."""
    for column, slot in sheet.slots.items():
        value = dig(record, column)
        if column in changed:
            _check_filled(sheet, record, slot)
        if value and {column, slot.input.after} & {*changed}:
            _check_order(desk, sheet, record, slot)
        if sheet.asset and {column, sheet.asset} & {*changed}:
            owner = linked(desk, slot, value, desk.pack.assets.field)
            if owner and owner != record[sheet.asset]:
                raise InputError(f"{value} belongs to {owner}, not to {record[sheet.asset]}.")
    try:
        desk.store.tables.makers[sheet.source.name].row(record)
    except BadRecord as error:
        raise InputError(f"That would not be a valid {sheet.topic.noun}: {error}.") from error


def _check_filled(sheet: Sheet, record: Record, slot: Slot) -> None:
    value = dig(record, slot.column)
    if value is None and (slot.input.required or slot.column in (sheet.asset, sheet.source.time)):
        raise InputError(f"Every {sheet.topic.noun} needs {slot.column}.")
    if missing := [name for name in slot.input.needs.get(str(value), ()) if dig(record, name) is None]:
        raise InputError(f"{slot.column}={value} needs {' and '.join(missing)} too.")


def _check_order(desk: Desk, sheet: Sheet, record: Record, slot: Slot) -> None:
    if not slot.input.after or not (other := dig(record, slot.input.after)):
        return
    first, value, zone = sheet.slots[slot.input.after], dig(record, slot.column), desk.pack.zone
    earliest = linked(desk, first, other, "at") if first.field.link else other
    if earliest and read_instant(value, zone) < read_instant(earliest, zone):
        name = other if first.field.link else first.column
        raise InputError(
            f"{slot.column} ({shown(desk.pack, slot, value)}) cannot be before {name} ({when(desk.pack, earliest)})."
        )
