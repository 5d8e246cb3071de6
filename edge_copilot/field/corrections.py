"""Correcting a value. The record stays as it was, and the correction lies over it until it is undone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.field.checks import check, read_changes
from edge_copilot.field.desk import Desk, content_of, id_for, say
from edge_copilot.field.findings import survey_assets
from edge_copilot.field.forms import Record, Sheet
from edge_copilot.field.lookup import Stored, find_record
from edge_copilot.field.replies import Reply
from edge_copilot.field.values import shown
from edge_copilot.store.database import quoted
from edge_copilot.store.journal import thing
from edge_copilot.store.log import CORRECTION, Change
from edge_copilot.store.overlays import with_values
from edge_copilot.store.rows import dig


@dataclass(frozen=True)
class Correction:
    """Checked, and not yet written. Both dictionaries are by column."""

    source: str
    record: str
    old: Record
    new: Record


def correction_id(record: Stored, column: str) -> str:
    return id_for("COR", record.sheet.source.name, record.id, column)


def prepare_correction(desk: Desk, record: Stored, given: Mapping[str, object]) -> Correction:
    now = record.values()
    new = read_changes(desk, record.sheet, now, given)
    check(desk, record.sheet, with_values(now, new), new)
    return Correction(record.sheet.source.name, record.id, {column: dig(now, column) for column in new}, new)


def describe_changes(desk: Desk, sheet: Sheet, old: Record, new: Record) -> str:
    return "; ".join(
        say("from_to", field=slot.title, old=shown(desk.pack, slot, old[column]), new=shown(desk.pack, slot, value))
        for column, value in new.items()
        for slot in [sheet.slots[column]]
    )


def overlay_change(record: Stored, column: str, value: Any) -> Change:
    """The next version of a column's one correction. Going back to the source's value withdraws it."""
    key = correction_id(record, column)
    original = dig(record.values(without=key), column)
    said = {"source": record.sheet.source.name, "record": record.id, "field": column, "old": original, "new": value}
    earlier = thing(record.store.log, CORRECTION, key)
    content = None if value == original else content_of(said)
    return Change(CORRECTION, CORRECTION, key, content, earlier.standing.parents if earlier else "")


def assets_of(desk: Desk, sheet: Sheet, *records: Record) -> list[str]:
    column = sheet.source.key if sheet.source.name == desk.pack.assets.source else sheet.asset
    return [str(asset) for record in records if column and (asset := dig(record, column))]


def apply_corrections(desk: Desk, corrections: Sequence[Correction], reason: str = "") -> Answer:
    """Each of another record. They are one act, which one undo takes back."""
    records = [find_record(desk.store, f"{each.source}:{each.record}") for each in corrections]
    found = [(record, record.values(), each) for record, each in zip(records, corrections, strict=True)]
    changes, assets = [], []
    for record, now, correction in found:
        if any(dig(now, column) != old for column, old in correction.old.items()):
            raise InputError(f"{record.id} has changed since that was read. Look at it again.")
        changes += [overlay_change(record, column, value) for column, value in correction.new.items()]
        assets += assets_of(desk, record.sheet, now, correction.new)
    reply = Reply(desk, *(record.id for record in records), *(change.key for change in changes))
    with reply.effects(lambda: survey_assets(desk, *assets)):
        desk.write("correct", changes, reason)
        for record, now, correction in found:
            told = describe_changes(desk, record.sheet, correction.old, correction.new)
            reply.add(say("corrected", record=describe_record(desk, record), changes=told))
            reply.add(*_left_alone(desk, record, now, correction))
            with reply.afterwards():
                reply.add(*_carried(desk, record, correction))
    reply.add(say("how_to_undo", id=changes[0].key), say("original_kept"))
    return reply.answer()


def describe_record(desk: Desk, record: Stored) -> str:
    """Its id, with its asset and time, so that a slip in the id shows."""
    sheet, values = record.sheet, record.values()
    columns = [column for column in (sheet.asset, sheet.source.time) if column in sheet.slots]
    place = ", ".join(shown(desk.pack, sheet.slots[column], dig(values, column)) for column in columns)
    return f"{sheet.topic.noun} {record.id}" + (f" ({place})" if place else "")


def _carried(desk: Desk, record: Stored, correction: Correction) -> Iterator[str]:
    """What an asset's records carry is worked out by the pack, which may prefer another column."""
    for column, value in correction.new.items() if correction.source == desk.pack.assets.source else ():
        slot = record.sheet.slots[column]
        if slot.field.name in desk.pack.assets.carried:
            for (used,) in desk.rows(slot.topic, "t.id = :id", [f"t.{quoted(slot.field.name)}"], id=record.id):
                yield say("carried" if used == value else "overruled", field=slot.title, value=used)


def _left_alone(desk: Desk, record: Stored, values: Record, correction: Correction) -> Iterator[str]:
    """A total doesn't follow its parts, nor they it."""
    changed = [record.sheet.slots[column].field for column in correction.new]
    for column, slot in record.sheet.slots.items():
        tied = any(slot.field.name == field.part_of or slot.field.part_of == field.name for field in changed)
        if tied and column not in correction.new and (value := dig(values, column)) is not None:
            yield say("left_alone", field=slot.title, value=shown(desk.pack, slot, value))
