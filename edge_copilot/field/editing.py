"""Editing, moving and voiding a record. Each writes a new version, and the old ones stay in its history."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.field.checks import check, read_changes
from edge_copilot.field.corrections import assets_of, correction_id, describe_changes, describe_record
from edge_copilot.field.desk import Desk, content_of, say
from edge_copilot.field.findings import survey_assets
from edge_copilot.field.forms import Record, Slot, sheet_of
from edge_copilot.field.lookup import Stored, find_record
from edge_copilot.field.photos import keep_photos, photo_meta, photos_in
from edge_copilot.field.replies import Reply
from edge_copilot.store.database import quoted
from edge_copilot.store.journal import thing
from edge_copilot.store.log import CORRECTION, RECORD, Change
from edge_copilot.store.overlays import with_values
from edge_copilot.store.rows import column_name, dig, table_name


def _needed(reason: str) -> None:
    if not reason.strip():
        raise InputError("Give a reason. It is kept in the record's history.")


def edit(desk: Desk, key: str, given: Mapping[str, object], reason: str, photos: Sequence[Path] = ()) -> Answer:
    _needed(reason)
    record = find_record(desk.store, key)
    sheet, now = record.sheet, record.values()
    new = read_changes(desk, sheet, now, given) if given or not photos else {}
    check(desk, sheet, with_values(now, new), new)
    told = [describe_changes(desk, sheet, {column: dig(now, column) for column in new}, new)] if new else []
    added: Record = {}
    if paths := keep_photos(desk.store.home, photos):
        had = now.get(sheet.form.photos)
        added[sheet.form.photos] = [*(had if isinstance(had, list) else filter(None, [had])), *paths]
        told.append(say("added_photos", count=len(paths)))
    changes = list(_new_version(record, new | added))
    moved, left = [], []
    if sheet.asset in new:
        # What exists only to say something about this record goes where it goes.
        for other, link in _linking(desk, record):
            if link.input.required:
                changes += _new_version(other, {other.sheet.asset: new[sheet.asset]})
                moved.append(other.id)
            else:
                left.append(other.id)
    reply, assets = Reply(desk, record.id, *moved), assets_of(desk, sheet, now, new)
    with reply.effects(lambda: survey_assets(desk, *assets)):
        desk.write("move" if list(new) == [sheet.asset] else "edit", changes, reason)
        reply.add(say("edited", noun=sheet.topic.noun, id=record.id, changes="; ".join(told)))
        reply.add(say("moved_too", ids=", ".join(moved)) if moved else "")
        reply.add(say("not_moved", ids=", ".join(left), asset=assets[0]) if left else "")
        reply.add(say("still_in_conflict", id=record.id) if record.thing.standing.rivals else "")
    reply.add(say("how_to_undo_command", id=record.id))
    return reply.answer()


def move(desk: Desk, key: str, asset: str, reason: str) -> Answer:
    sheet = find_record(desk.store, key).sheet
    if not sheet.asset:
        raise InputError(f"{key} belongs to no {desk.pack.topics[desk.pack.assets.topic].noun}, so it cannot move.")
    return edit(desk, key, {sheet.asset: asset}, reason)


def void(desk: Desk, key: str, reason: str) -> Answer:
    _needed(reason)
    record = find_record(desk.store, key)
    if not record.sheet.form.prefix:
        raise InputError(f"Only what can be recorded can be voided, and {record.sheet.source.name} cannot be.")
    reply, assets = Reply(desk, record.id), assets_of(desk, record.sheet, record.values())
    described = describe_record(desk, record)
    with reply.effects(lambda: survey_assets(desk, *assets)):
        change = Change(RECORD, record.sheet.source.name, record.id, None, record.thing.standing.parents)
        desk.write("void", [change], reason)
        reply.add(say("voided", record=described))
    reply.add(say("how_to_undo_command", id=record.id))
    return reply.answer()


def _new_version(record: Stored, values: Record) -> Iterator[Change]:
    now, content = record.thing.standing, with_values(record.thing.content, values)
    # A rival that the editor hasn't seen stays a rival.
    parents = " ".join(sorted(head.version for head in now.heads if head not in now.rivals))
    meta = photo_meta(photos_in(record.sheet, content))
    yield Change(RECORD, record.sheet.source.name, record.id, content_of(content), parents, meta)
    for column in values:
        correction = thing(record.store.log, CORRECTION, correction_id(record, column))
        if correction and correction.current.content is not None:
            yield Change(CORRECTION, CORRECTION, correction.id, None, correction.standing.parents)


def _linking(desk: Desk, record: Stored) -> Iterator[tuple[Stored, Slot]]:
    """The records of other sources that link to this one."""
    pack = desk.pack
    for sheet in (sheet_of(pack, name) for name in pack.forms):
        for slot in sheet.slots.values() if sheet.asset else ():
            if slot.field.link and record.sheet.topic.name in pack.lineage(slot.field.link):
                key, link = (quoted(column_name(column)) for column in (sheet.source.key, slot.column))
                sql = f"SELECT DISTINCT {key} FROM {table_name(sheet.source.name)} WHERE {link} = ? ORDER BY 1"
                for (other,) in desk.store.db.execute(sql, (record.id,)).fetchall():
                    yield find_record(desk.store, f"{sheet.source.name}:{other!s}"), slot
