"""What an answer must say about changes made in the field."""

import copy
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apsw

from edge_copilot.field.desk import say
from edge_copilot.field.history import describe_version, differing
from edge_copilot.field.values import when
from edge_copilot.query.result import Result
from edge_copilot.query.session import Session
from edge_copilot.query.views import Binding
from edge_copilot.store.database import quoted
from edge_copilot.store.journal import Thing, as_object, thing, things
from edge_copilot.store.log import CLAIM, CORRECTION, RULE_CHANGE
from edge_copilot.store.overlays import with_values
from edge_copilot.store.rows import BadRecord, column_name
from edge_copilot.store.series import unhinted_columns

MOST_TOLD = 5
MOST_SECONDS = 1.0


@dataclass(frozen=True)
class _Otherwise:
    """Values that a record would have without its correction, or under a rival."""

    source: str
    key: str
    values: dict[str, Any]


def cite_hidden_changes(session: Session, result: Result, sql: str, bindings: dict[str, Binding]) -> None:
    """Cite the corrected or disputed records that decide a result from outside it.

    A correction can take its record out of a count. So the query runs again with the other values, by halves.
    """
    cited, deadline = set(result.sources), time.monotonic() + MOST_SECONDS
    waiting = [
        group
        for found in (_originals(session), _rivals(session))
        if (group := [o for o in found if o.key not in cited and quoted(f"source_{o.source}") in result.sql])
    ]
    deciding: list[str] = []
    try:
        while waiting and len(deciding) < MOST_TOLD:
            group = waiting.pop()
            if _same(result, _rows_otherwise(session, sql, bindings, group, deadline)):
                continue
            if len(group) == 1:
                deciding.append(group[0].key)
            else:
                # The halves of a pair that matters only together are named by neither, and both are cited.
                halves = [group[: len(group) // 2], group[len(group) // 2 :]]
                differ = [h for h in halves if not _same(result, _rows_otherwise(session, sql, bindings, h, deadline))]
                waiting += [half for half in differ if len(half) > 1]
                deciding += [half[0].key for half in differ if len(half) == 1]
                deciding += [] if differ else [other.key for other in group[:MOST_TOLD]]
    except apsw.InterruptError:
        waiting.append([])
    result.sources += list(dict.fromkeys(deciding))
    if waiting:
        result.remarks.append(say("more_corrections"))


def _same(result: Result, rows: list[tuple[Any, ...]]) -> bool:
    return len(rows) == len(result.rows) and all(
        tuple(ours[: len(other)]) == other for ours, other in zip(result.rows, rows, strict=True)
    )


def _originals(session: Session) -> Iterator[_Otherwise]:
    sql = "SELECT source, key, field, old FROM overlays WHERE origin = ? AND state = 'applied' ORDER BY source, key"
    for source, key, column, old in session.store.db.execute(sql, (CORRECTION,)):
        yield _Otherwise(source, key, {column: json.loads(old)})


def _rivals(session: Session) -> Iterator[_Otherwise]:
    for item in _disputed(session, *session.pack.sources, CORRECTION):
        said, rival = item.content, as_object(item.standing.rivals[0].content)
        if item.current.kind == CORRECTION:
            other = {str(said.get("field")): rival.get("new", said.get("old"))}
            yield _Otherwise(str(said.get("source")), str(said.get("record")), other)
        elif rival:
            yield _Otherwise(
                item.current.collection, item.id, {c: pair[1] for c, pair in differing(said, rival).items()}
            )
    sql = "SELECT source, key, field, new FROM overlays WHERE origin = ? AND state = 'conflict' ORDER BY source, key"
    for source, key, column, new in session.store.db.execute(sql, (CORRECTION,)):
        yield _Otherwise(source, key, {column: json.loads(new)})


def _disputed(session: Session, *collections: str) -> list[Thing]:
    rows = session.store.db.execute("SELECT collection, key FROM conflicts ORDER BY 1, 2")
    return [item for name, key in rows if name in collections and (item := thing(session.store.log, name, key))]


def _rows_otherwise(
    session: Session, sql: str, bindings: dict[str, Binding], group: list[_Otherwise], deadline: float
) -> list[tuple[Any, ...]]:
    views = copy.copy(session.views)
    views.definitions = dict(views.definitions)
    cells: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for other in group:
        for column, value in _typed(session, other).items():
            cells[other.source][column][other.key] = value
    swaps: dict[str, Binding] = {}
    for name, columns in cells.items():
        source = session.pack.sources[name]
        key, chosen = quoted(column_name(source.key)), []
        for column in source.columns:
            value = plain = quoted(column_name(column))
            if column in columns:
                swaps[slot := f"swap{len(swaps)}"] = json.dumps(columns[column])
                other_value = f"(SELECT s.value FROM json_each(:{slot}) s WHERE s.key = r.{key})"
                value = f"iif(r.{key} IN (SELECT key FROM json_each(:{slot})), {other_value}, r.{plain})"
            chosen.append(f"{value} AS {plain}")
        rows, hints = views.definitions[f"source_{name}"], unhinted_columns(source)
        views.definitions[f"source_{name}"] = (
            f"SELECT {', '.join(chosen)}, _from, _until, _version{hints} FROM ({rows}) r"
        )
    db = session.store.db
    if time.monotonic() > deadline:
        raise apsw.InterruptError
    db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    try:
        return list(db.execute(views.prelude(sql) + sql, {**views.bindings, **bindings, **swaps}))
    finally:
        db.set_progress_handler(None)


def _typed(session: Session, other: _Otherwise) -> dict[str, Any]:
    """The other values as the tables would hold them."""
    item = thing(session.store.log, other.source, other.key)
    maker = session.store.tables.makers.get(other.source)
    try:
        row = maker.row(with_values(item.content, other.values)) if item and maker else []
    except (BadRecord, TypeError):
        return {}
    return {c: cell for c, cell in zip(maker.source.columns if maker else (), row, strict=False) if c in other.values}


def remark_on_changes(session: Session, result: Result) -> None:
    """Name the rule changes that a result rests on, the corrections in dispute, and what people claim against it."""
    log, pack = session.store.log, session.pack
    cited = {*result.sources, *result.sections}

    def signed(item: Thing) -> dict[str, str]:
        author = str(item.meta.get("author") or "")
        name = session.name_of(pack.people, author) if author else say("nobody")
        return {"id": item.id, "author": name, "at": when(pack, str(item.meta.get("at", "")))[:10]}

    for item in things(log, RULE_CHANGE):
        if item.id in cited:
            result.remarks.append(say("uses_rule_change", change=describe_version(pack, item.current), **signed(item)))
    for item in [item for item in _disputed(session, CORRECTION, RULE_CHANGE) if item.id in cited][:MOST_TOLD]:
        result.remarks.append(say("disputed", id=item.id, other=describe_version(pack, item.standing.rivals[0])))
    claims = [item for item in things(log, CLAIM) if any(key in cited for key in _evidence(item))]
    for item in claims[:MOST_TOLD]:
        said = item.content
        result.remarks.append(say("unconfirmed", about=said.get("about"), text=said.get("text"), **signed(item)))
    result.sources += [item.id for item in claims]


def claimed_records(session: Session) -> list[str]:
    """The ids that somebody's unconfirmed claim is about."""
    return [key for item in things(session.store.log, CLAIM) for key in _evidence(item)]


def _evidence(claim: Thing) -> list[str]:
    listed = claim.content.get("evidence")
    return [str(key) for key in listed] if isinstance(listed, list) else []
