"""The keyword index. It is kept up to date inside the transaction that changes the records."""

import json
import re
from collections.abc import Iterable
from typing import Any

import apsw

from edge_copilot.packs import Source
from edge_copilot.search.passages import parts
from edge_copilot.store.log import DOCUMENT
from edge_copilot.store.rows import dig

LAYOUT = 2
# A piece of text has the number `searched.id * MAX_PARTS + its position`. Pieces past this many are not searched.
MAX_PARTS = 2**16


def create(db: apsw.Connection) -> None:
    # Words are kept unstemmed, for mending typos, and without positions, which halves the cost of an import.
    db.execute("""
        DROP TABLE IF EXISTS searched;
        DROP TABLE IF EXISTS searched_vocabulary;
        DROP TABLE IF EXISTS searched_words;
        CREATE TABLE searched (
            id INTEGER PRIMARY KEY, collection TEXT, key TEXT, shelf TEXT, folder TEXT, parts INTEGER,
            UNIQUE (collection, key));
        CREATE VIRTUAL TABLE searched_words USING fts5 (
            text, content = '', contentless_delete = 1, detail = none, tokenize = 'unicode61 remove_diacritics 0');
        CREATE VIRTUAL TABLE searched_vocabulary USING fts5vocab (searched_words, row);
    """)


def remove(db: apsw.Connection, collection: str, keys: list[str]) -> None:
    gone = db.execute(
        "DELETE FROM searched WHERE collection = ? AND key IN (SELECT value FROM json_each(?)) RETURNING id, parts",
        (collection, json.dumps(keys)),
    )
    numbers = [(int(item) * MAX_PARTS + part,) for item, count in list[Any](gone) for part in range(count)]
    db.executemany("DELETE FROM searched_words WHERE rowid = ?", numbers)


def add_records(db: apsw.Connection, source: Source, records: Iterable[tuple[str, Any]]) -> None:
    if not source.searched:
        return
    folders = re.findall(r"{(\w+)}", source.path)
    items = []
    for key, record in records:
        if text := "\n".join([str(said) for path in source.searched if (said := dig(record, path))]):
            items.append((key, source.name, "/".join(str(record.get(name)) for name in folders), [text]))
    _add(db, source.name, items)


def add_documents(db: apsw.Connection, documents: list[tuple[str, str, str]]) -> None:
    """Each document is its path, its shelf and its text."""
    items = [
        (path, shelf, path.rpartition("/")[0], [f"{heading}\n{piece}" for heading, piece in parts(text)][:MAX_PARTS])
        for path, shelf, text in documents
    ]
    _add(db, DOCUMENT, items)


def _add(db: apsw.Connection, collection: str, items: list[tuple[str, str, str, list[str]]]) -> None:
    numbered = list(enumerate(items, db.execute("SELECT coalesce(max(id), 0) + 1 FROM searched").get))
    db.executemany(
        "INSERT INTO searched VALUES (?, ?, ?, ?, ?, ?)",
        [(item, collection, key, shelf, folder, len(texts)) for item, (key, shelf, folder, texts) in numbered],
    )
    db.executemany(
        "INSERT INTO searched_words (rowid, text) VALUES (?, ?)",
        [(item * MAX_PARTS + part, text) for item, (*_, texts) in numbered for part, text in enumerate(texts)],
    )
