"""The keyword index. It is kept up to date inside the transaction that changes the records."""

import json
from collections.abc import Iterable
from typing import Any

import apsw

from edge_copilot.packs import Source
from edge_copilot.store.log import DOCUMENT
from edge_copilot.store.rows import dig

LAYOUT = 1


def create(db: apsw.Connection) -> None:
    db.execute("""
        DROP TABLE IF EXISTS searched;
        DROP TABLE IF EXISTS searched_words;
        CREATE TABLE searched (id INTEGER PRIMARY KEY, collection TEXT, key TEXT, UNIQUE (collection, key));
        CREATE VIRTUAL TABLE searched_words USING fts5 (text, content = '', contentless_delete = 1, tokenize = porter);
    """)


def remove(db: apsw.Connection, collection: str, keys: list[str]) -> None:
    gone = db.execute(
        "DELETE FROM searched WHERE collection = ? AND key IN (SELECT value FROM json_each(?)) RETURNING id",
        (collection, json.dumps(keys)),
    ).fetchall()
    db.executemany("DELETE FROM searched_words WHERE rowid = ?", gone)


def add_records(db: apsw.Connection, source: Source, records: Iterable[tuple[str, Any]]) -> None:
    if source.searched:
        texts = ((key, "\n".join(str(dig(record, path) or "") for path in source.searched)) for key, record in records)
        _add(db, source.name, texts)


def add_documents(db: apsw.Connection, documents: list[tuple[str, str, str]]) -> None:
    """Each document is its path, its shelf and its text."""
    _add(db, DOCUMENT, [(path, text) for path, _, text in documents])


def _add(db: apsw.Connection, collection: str, texts: Iterable[tuple[str, str]]) -> None:
    first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM searched").get
    numbered = list(enumerate(((key, text) for key, text in texts if text.strip()), first))
    db.executemany("INSERT INTO searched VALUES (?, ?, ?)", [(n, collection, key) for n, (key, _) in numbered])
    db.executemany("INSERT INTO searched_words (rowid, text) VALUES (?, ?)", [(n, text) for n, (_, text) in numbered])
