"""Undo: one more entry, which puts back what stood before an act."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.field.corrections import assets_of
from edge_copilot.field.desk import Desk, content_of, say
from edge_copilot.field.findings import Survey, survey_assets
from edge_copilot.field.forms import sheet_of
from edge_copilot.field.history import describe_version
from edge_copilot.field.lookup import corrections_of, find_thing
from edge_copilot.field.replies import Reply
from edge_copilot.field.rule_changes import require_role, survey_rule
from edge_copilot.rules.changes import read_rule_change
from edge_copilot.store.blobs import blobs_in
from edge_copilot.store.journal import Thing, as_object, thing
from edge_copilot.store.log import CORRECTION, PROPOSAL, RECORD, RULE_CHANGE, Change, Entry

# An act's entries are neighbours in their writer's log.
_LONGEST_ACT = 1000


@dataclass(frozen=True)
class Undo:
    """Checked, and not yet written: the act that wrote this version."""

    entry: Entry


def last_act(desk: Desk, kind: str = "") -> Entry | None:
    """The user's newest act on this device that has not been undone."""
    log = desk.store.log
    sql = """SELECT * FROM entries WHERE writer = ? AND meta <> '' AND iif(json_valid(meta), meta ->> 'author' = ?, 0)
        ORDER BY seq DESC"""
    undone = set()
    for entry in map(Entry._make, log.db.execute(sql, (log.setting("writer"), desk.user)).fetchall()):
        meta = as_object(entry.meta)
        if "undoes" in meta:
            undone.add(meta["undoes"])
        elif meta.get("act", entry.version) not in undone and kind in ("", entry.kind):
            return entry
    return None


def prepare_undo(desk: Desk, key: str = "", kind: str = "") -> Undo:
    """With a record's id, its one correction if it has one, or else its last edit."""
    if not key:
        if not (entry := last_act(desk, kind)):
            what = kind.replace("-", " ") or "change"
            raise InputError(f"{desk.person(desk.user)} has made no {what} on this device that can be undone.")
    else:
        item = find_thing(desk.store, key)
        laid = corrections_of(desk.store, item)
        if item.current.content is not None and len(laid) > 1:
            raise InputError(f"{item.id} has several corrections: {', '.join(c.id for c in laid)}. Name one.")
        item = laid[0] if laid and item.current.content is not None else item
        if not (entry := item.in_effect) or not entry.meta:
            raise InputError(f"{item.id} has no change left to undo.")
    _steps(desk, entry)
    return Undo(entry)


def _steps(desk: Desk, entry: Entry) -> list[tuple[Thing, Entry, Entry | None]]:
    """For each thing that the act changed: the version that it wrote, and the one to put back."""
    log, meta = desk.store.log, as_object(entry.meta)
    sql = "SELECT * FROM entries WHERE writer = ? AND seq BETWEEN ? AND ? AND meta <> '' ORDER BY seq"
    near = map(Entry._make, log.db.execute(sql, (entry.writer, entry.seq - _LONGEST_ACT, entry.seq + _LONGEST_ACT)))
    act = [other for other in near if as_object(other.meta).get("act") == meta["act"]] if "act" in meta else [entry]
    steps = []
    for written in act:
        item = thing(log, written.collection, written.key)
        if not item or not item.in_effect or item.in_effect.version != written.version:
            raise InputError(f"{written.key} has been changed since. `history {written.key}` shows how.")
        if item.standing.rivals:
            raise InputError(f"{written.key} has rival versions. Choose one with `conflicts` instead.")
        before = item.before(written)
        if written.kind == RECORD and before is None:
            raise InputError(f"{written.key} is a whole record. To withdraw it, use `void`, with a reason.")
        own_proposal = written.content is not None and meta.get("author") == desk.user
        if written.kind == RULE_CHANGE or (written.kind == PROPOSAL and not own_proposal):
            require_role(desk, "undo that")
        steps.append((item, written, before))
    return steps


def describe_undo(desk: Desk, undo: Undo) -> str:
    told = []
    for item, written, before in _steps(desk, undo.entry):
        if before is None or before.content is None:
            told.append(say("undo_withdraws", id=item.id, what=describe_version(desk.pack, written)))
        else:
            told.append(say("undo_restores", id=item.id, what=describe_version(desk.pack, before, written)))
    return " ".join(told)


def surveyor(desk: Desk, items: Sequence[Thing]) -> Callable[[], Survey]:
    """A way to look at all that depends on any version of these."""
    pack, assets = desk.pack, []
    for item in items:
        kind, source, said = item.current.kind, item.current.collection, item.last_content
        if kind == RULE_CHANGE and (change := read_rule_change(pack, said)):
            return lambda: survey_rule(desk, change)
        records = [as_object(entry.content) for entry in item.entries]
        if kind == CORRECTION:
            source = str(said.get("source"))
            target = thing(desk.store.log, source, str(said.get("record")))
            records = [*({str(r.get("field")): r.get("new")} for r in records), target.content if target else {}]
        if source in pack.sources:
            assets += assets_of(desk, sheet_of(pack, source), *records)
    return lambda: survey_assets(desk, *assets)


def apply_undo(desk: Desk, undo: Undo, reason: str = "") -> Answer:
    steps, told = _steps(desk, undo.entry), describe_undo(desk, undo)
    act = as_object(undo.entry.meta).get("act", undo.entry.version)
    changes = []
    for item, written, before in steps:
        meta = {"undoes": act, "restores": before.version if before else ""}
        meta |= {"blobs": blobs} if before and (blobs := blobs_in(before.meta)) else {}
        content = before.content if before else None
        changes.append(
            Change(written.kind, written.collection, item.id, content, item.standing.parents, content_of(meta))
        )
    items = [item for item, _, _ in steps]
    subjects = [str(i.last_content.get("record") or i.last_content.get("about") or i.id) for i in items]
    reply = Reply(desk, *subjects, *(item.id for item in items))
    with reply.effects(surveyor(desk, items)):
        desk.write("undo", changes, reason)
        reply.add(say("undone", what=told))
    return reply.answer()
