"""The shared records as a plain SQLite file, with a table for each topic."""

from collections.abc import Iterator
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any

import apsw

from edge_copilot.errors import InputError
from edge_copilot.packs import Field, Topic
from edge_copilot.query.session import MAX_ROWS, Session
from edge_copilot.reports.files import replacing
from edge_copilot.store.database import quoted
from edge_copilot.store.journal import thing
from edge_copilot.store.log import DOCUMENT
from edge_copilot.times import Clock

FORMAT = 1
_TYPES = {"number": "NUMERIC", "bool": "INTEGER", "lat": "REAL", "lon": "REAL"}


def write_snapshot(session: Session, path: Path, today: date | None = None) -> dict[str, int]:
    """Write the file, and return the number of rows in each topic's table."""
    if path.resolve().parent == session.store.home.resolve():
        raise InputError(f"{path} is in the home folder, among the live databases. Save the snapshot elsewhere.")
    clock, pack = session.clock(today), session.pack
    # The store is read in one transaction, so that an import cannot land between two tables.
    with replacing(path) as draft, closing(apsw.Connection(str(draft))) as db, session.store.db:
        db.pragma("journal_mode", "off")
        db.pragma("user_version", FORMAT)
        with db:
            counts = {name: _copy(db, session, topic, clock) for name, topic in pack.topics.items()}
            db.execute(
                """CREATE TABLE _about (name TEXT PRIMARY KEY, value TEXT);
                CREATE TABLE _columns (topic TEXT, name TEXT, label TEXT, type TEXT, unit TEXT);
                CREATE TABLE _documents (path TEXT PRIMARY KEY, name TEXT, text TEXT)"""
            )
            about = {"pack": pack.title or pack.name, "today": str(clock.today), "time zone": pack.timezone}
            db.executemany("INSERT INTO _about VALUES (?, ?)", about.items())
            columns = [(t.name, f.name, f.title, f.type, f.unit) for t in pack.topics.values() for f in _fields(t)]
            db.executemany("INSERT INTO _columns VALUES (?, ?, ?, ?, ?)", columns)
            db.executemany("INSERT INTO _documents VALUES (?, ?, ?)", _documents(session))
    return counts


def _fields(topic: Topic) -> list[Field]:
    fields = [field for field in topic.fields.values() if field.name == "id" or not (field.hidden or field.long)]
    return sorted(fields, key=lambda field: field.name != "id")


def _copy(db: apsw.Connection, session: Session, topic: Topic, clock: Clock) -> int:
    table, fields = quoted(topic.name), _fields(topic)
    db.execute(f"CREATE TABLE {table} ({', '.join(map(_declared, fields))})")
    names = ", ".join(f"t.{quoted(field.name)}" for field in fields)
    moment = {"now": clock.now, "horizon": clock.horizon, "today": str(clock.today)}
    count = 0
    while True:
        rows = session.fetch(f"SELECT {names} FROM {table} t ORDER BY t.id LIMIT {MAX_ROWS} OFFSET {count}", {**moment})
        try:
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(fields))})", rows)
        except apsw.ConstraintError as error:
            raise InputError(f"The pack's topic {topic.name} gives two rows the same id.") from error
        count += len(rows)
        if len(rows) < MAX_ROWS:
            break
    for field in fields:
        if field.link and field.name != "id":
            db.execute(f"CREATE INDEX {quoted(f'{topic.name}.{field.name}')} ON {table} ({quoted(field.name)})")
    return count


def _declared(field: Field) -> str:
    link = f" REFERENCES {quoted(field.link)} (id)" if field.link else ""
    return f"{quoted(field.name)} {_TYPES.get(field.type, 'TEXT')}{' PRIMARY KEY' if field.name == 'id' else link}"


def _documents(session: Session) -> Iterator[tuple[Any, ...]]:
    for path, name in session.store.db.execute("SELECT path, name FROM documents ORDER BY path").fetchall():
        if item := thing(session.store.log, DOCUMENT, str(path)):
            yield path, name, item.current.content
