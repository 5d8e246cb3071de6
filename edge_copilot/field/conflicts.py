"""Rival versions, and corrections whose record has moved on: listing them, and choosing."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.field.corrections import overlay_change
from edge_copilot.field.desk import Desk, content_of, say
from edge_copilot.field.history import describe_value_change, describe_version, listing, signature
from edge_copilot.field.lookup import stored
from edge_copilot.field.replies import Reply
from edge_copilot.field.rule_changes import require_role
from edge_copilot.field.undoing import surveyor
from edge_copilot.query.result import Cell
from edge_copilot.store.blobs import blobs_in
from edge_copilot.store.journal import Thing, as_object, thing
from edge_copilot.store.log import CORRECTION, DOCUMENT, PACK, PROPOSAL, RULE_CHANGE, Change
from edge_copilot.store.rows import BadRecord, dig


@dataclass(frozen=True)
class Choice:
    text: str
    changes: list[Change]


@dataclass(frozen=True)
class Conflict:
    """The first choice is the one that answers use until then."""

    item: Thing
    title: str
    choices: list[Choice]


def _rival_versions(desk: Desk) -> Iterator[Conflict]:
    for collection, key in desk.store.db.execute("SELECT collection, key FROM conflicts ORDER BY 1, 2").fetchall():
        if not (item := thing(desk.store.log, str(collection), str(key))):
            continue
        choices = []
        for entry in (item.current, *item.standing.rivals):
            shared = item.before(entry)
            kept = {name: value for name, value in as_object(entry.meta).items() if name == "day"}
            meta = content_of(kept | ({"blobs": blobs} if (blobs := blobs_in(entry.meta)) else {}))
            change = Change(entry.kind, entry.collection, entry.key, entry.content, item.standing.parents, meta)
            other = item.standing.rivals[0] if entry == item.current else item.current
            told = describe_version(desk.pack, entry, shared or other)
            choices.append(Choice(f"{told} ({signature(desk, entry)})", [change]))
        yield Conflict(item, say("rivals", id=item.id), choices)


def _overtaken_corrections(desk: Desk) -> Iterator[Conflict]:
    store = desk.store
    sql = "SELECT origin, id, source, key, field, old, new FROM overlays WHERE state = 'conflict' ORDER BY id"
    for origin, by, source, key, column, old, new in (map(str, row) for row in store.db.execute(sql).fetchall()):
        item, target = thing(store.log, origin, by), thing(store.log, source, key)
        if not item or not target or item.standing.rivals:
            continue
        record = stored(store, target)
        withdrawal = Change(item.current.kind, origin, by, None, item.standing.parents)
        try:
            now = dig(record.values(), column)
        except BadRecord:
            now = None
        choices = [Choice(say("keep_record", id=by), [withdrawal])]
        if column in record.sheet.slots and now != json.loads(old):
            again = overlay_change(record, column, json.loads(new))
            # A note that corrects is absorbed once the value is its own. An entry in the log would only repeat it.
            also = [withdrawal] if origin == CORRECTION and again.key != by else []
            choices.append(
                Choice(describe_value_change(desk.pack, source, column, now, json.loads(new)), [again, *also])
            )
        expected = describe_value_change(desk.pack, source, column, json.loads(old), json.loads(new))
        yield Conflict(item, say("overtaken", id=by, record=key, change=expected, now=now), choices)


def _all(desk: Desk) -> list[Conflict]:
    return [*_rival_versions(desk), *_overtaken_corrections(desk)]


def conflicts(desk: Desk) -> Answer:
    told: list[tuple[list[Cell], str]] = []
    for conflict in _all(desk):
        for number, choice in enumerate(conflict.choices, 1):
            line = f"  {number}. {choice.text}{say('in_use') if number == 1 else ''}"
            told.append(([conflict.item.id, number, choice.text], f"{conflict.title}\n{line}" if number == 1 else line))
    return listing(desk, say("conflicts" if told else "no_conflicts"), ("id", "choice", "says"), told)


def resolve(desk: Desk, key: str, number: int, reason: str = "") -> Answer:
    conflict = next((c for c in _all(desk) if key in (c.item.id, c.item.id.lower())), None)
    if conflict is None:
        raise InputError(f"{key[:60]!r} is in no conflict. `conflicts` lists those that there are.")
    if not 1 <= number <= len(conflict.choices):
        raise InputError(f"{conflict.item.id} has choices 1 to {len(conflict.choices)}, not {number}.")
    if conflict.item.current.kind in (RULE_CHANGE, PROPOSAL, DOCUMENT, PACK):
        require_role(desk, "choose between rules")
    choice, reply = conflict.choices[number - 1], Reply(desk, conflict.item.id)
    with reply.effects(surveyor(desk, [conflict.item])):
        desk.write("resolve", choice.changes, reason)
        reply.add(say("resolved", id=conflict.item.id, choice=choice.text))
    return reply.answer()
