"""Telling what each entry in the log did, and who wrote it."""

from collections.abc import Iterator
from typing import Any

from edge_copilot.answer import Answer
from edge_copilot.field.desk import Desk, say
from edge_copilot.field.forms import Record, Sheet, sheet_of
from edge_copilot.field.lookup import corrections_of, find_thing
from edge_copilot.field.rule_changes import describe_rule_change
from edge_copilot.field.values import shown, when
from edge_copilot.packs import Pack
from edge_copilot.query.result import Cell, Column, Result
from edge_copilot.rules.changes import read_rule_change
from edge_copilot.store.journal import Thing, as_object, thing, things
from edge_copilot.store.log import CLAIM, CORRECTION, PROPOSAL, RECORD, RULE_CHANGE, Entry
from edge_copilot.store.versions import ancestors

MOST_RECENT = 50
_COLUMNS = ("id", "version", "at", "author", "action", "change", "reason")


def flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def differing(one: Record, other: Record) -> dict[str, tuple[Any, Any]]:
    first, second = dict(flattened(one)), dict(flattened(other))
    return {c: (first.get(c), second.get(c)) for c in {**first, **second} if first.get(c) != second.get(c)}


def _cell(pack: Pack, sheet: Sheet, column: str, value: Any) -> str:
    if column in sheet.slots:
        return shown(pack, sheet.slots[column], value)
    return say("empty") if value is None else say("items", count=len(value)) if isinstance(value, list) else str(value)


def value_change(pack: Pack, source: str, column: str, old: Any, new: Any) -> dict[str, str]:
    """The field, and its old and new values, as people read them."""
    if source not in pack.sources:
        return {"field": column, "old": str(old), "new": str(new)}
    sheet = sheet_of(pack, source)
    title = sheet.slots[column].title if column in sheet.slots else column
    return {"field": title, "old": _cell(pack, sheet, column, old), "new": _cell(pack, sheet, column, new)}


def describe_value_change(pack: Pack, source: str, column: str, old: Any, new: Any) -> str:
    return say("from_to", **value_change(pack, source, column, old, new))


def describe_version(pack: Pack, entry: Entry, against: Entry | None = None) -> str:
    """What a version says. For a record, only where it differs from another version."""
    said = as_object(entry.content)
    if entry.content is None:
        return say("withdrawn")
    if entry.kind == CORRECTION:
        source, column = str(said.get("source")), str(said.get("field"))
        changed = describe_value_change(pack, source, column, said.get("old"), said.get("new"))
        return f"{said.get('record')}: {changed}"
    if entry.kind in (RULE_CHANGE, PROPOSAL):
        change = read_rule_change(pack, said)
        return describe_rule_change(pack, change) if change else entry.content
    if entry.kind == CLAIM:
        return f"{said.get('about')}: “{said.get('text')}”"
    if entry.kind != RECORD or entry.collection not in pack.sources:
        return say("other_version")
    sheet = sheet_of(pack, entry.collection)
    if against and against.content is not None:
        changes = differing(as_object(against.content), said).items()
        return "; ".join(describe_value_change(pack, entry.collection, c, *pair) for c, pair in changes)
    filled = [(column, value) for column, value in flattened(said) if column in sheet.slots and value not in (None, "")]
    return ", ".join(f"{sheet.slots[column].title} {_cell(pack, sheet, column, value)}" for column, value in filled)


def signature(desk: Desk, entry: Entry) -> str:
    meta = as_object(entry.meta)
    if not entry.meta:
        return say("imported")
    who = say("signed", author=desk.person(str(meta.get("author", ""))), at=when(desk.pack, str(meta.get("at", ""))))
    return who + (f": “{meta['reason']}”" if meta.get("reason") else "")


def listing(desk: Desk, title: str, names: tuple[str, ...], told: list[tuple[list[Cell], str]]) -> Answer:
    """An answer with a row and a line of text for each item. The first column is an id."""
    columns = [Column(names[0], names[0], "id", "key"), *(Column(name, name, "text") for name in names[1:])]
    ids = list(dict.fromkeys(str(row[0]) for row, _ in told))
    result = Result(columns, [row for row, _ in told], sources=ids, headline=title, timezone=desk.pack.timezone)
    return Answer("answered", "\n".join([title, *(line for _, line in told)]), title, result, citations=ids)


def _told(desk: Desk, item: Thing, entry: Entry) -> tuple[list[Cell], str]:
    meta, earlier = as_object(entry.meta), ancestors(entry, item.versions)
    action = str(meta.get("action", "import" if not entry.meta else "change"))
    change = describe_version(desk.pack, entry, earlier[0] if earlier else None)
    row: list[Cell] = [entry.key, entry.version, meta.get("at"), meta.get("author"), action, change, meta.get("reason")]
    marked = say("rival") if any(entry.version == rival.version for rival in item.standing.rivals) else ""
    return row, f"- {entry.key} {action}{marked}: {change} ({signature(desk, entry)})"


def _lineage(item: Thing) -> list[Entry]:
    """Oldest first, by what supersedes what and never by a clock."""
    return sorted(item.versions.values(), key=lambda entry: (len(ancestors(entry, item.versions)), entry.version))


def history(desk: Desk, key: str = "") -> Answer:
    log = desk.store.log
    if not key:
        sql = "SELECT collection, key, version FROM entries WHERE meta <> '' ORDER BY +rowid DESC LIMIT ?"
        recent = [(thing(log, name, key), version) for name, key, version in log.db.execute(sql, (MOST_RECENT,))]
        told = [_told(desk, item, item.versions[v]) for item, v in reversed(recent) if item and v in item.versions]
        return listing(desk, say("recent" if told else "nothing_recent"), _COLUMNS, told)
    item = find_thing(desk.store, key)
    about = corrections_of(desk.store, item, withdrawn=True)
    about += [claim for claim in things(log, CLAIM, withdrawn=True) if claim.last_content.get("about") == item.id]
    told = [_told(desk, each, entry) for each in (item, *about) for entry in _lineage(each)]
    sql = "SELECT id, field, old ->> '$', new ->> '$' FROM overlays WHERE source = ? AND key = ? AND origin <> ?"
    for by, column, old, new in log.db.execute(sql, (item.current.collection, item.id, CORRECTION)):
        change = describe_value_change(desk.pack, item.current.collection, column, old, new)
        told.append(([by, None, None, None, "correct", change, None], f"- {by} correct: {change} ({say('imported')})"))
    return listing(desk, say("history", id=item.id), _COLUMNS, told)


def proposals(desk: Desk) -> Answer:
    told = [_told(desk, item, item.in_effect or item.current) for item in things(desk.store.log, PROPOSAL)]
    return listing(desk, say("proposals" if told else "no_proposals"), _COLUMNS, told)
