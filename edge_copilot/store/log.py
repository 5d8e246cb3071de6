"""The log: immutable entries, chained by hash for each writer."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any, NamedTuple

import apsw

FORMAT = 1
# How many entries are in memory together.
BATCH = 2000
RECORD, DOCUMENT, PACK, CORRECTION = "record", "document", "pack", "correction"
# Each of these is its own collection too. No source can have a name with a hyphen.
RULE_CHANGE, PROPOSAL, CLAIM = "rule-change", "rule-proposal", "unconfirmed-claim"
BENCHMARK, LESSON = "benchmark-result", "shared-lesson"
KNOWN_KINDS = (RECORD, DOCUMENT, PACK, CORRECTION, RULE_CHANGE, PROPOSAL, CLAIM, BENCHMARK, LESSON)

# Two copies of one home write different entries under one writer and number, and both are kept.
SCHEMA = """
CREATE TABLE entries (
    writer TEXT NOT NULL, seq INTEGER NOT NULL, format INTEGER NOT NULL, previous TEXT NOT NULL, hash TEXT NOT NULL,
    kind TEXT NOT NULL, collection TEXT NOT NULL, key TEXT NOT NULL, version TEXT NOT NULL, parents TEXT NOT NULL,
    content TEXT, meta TEXT NOT NULL, UNIQUE (writer, seq, hash));
CREATE INDEX entries_by_key ON entries (collection, key);
CREATE INDEX entries_not_imported ON entries (writer, seq) WHERE meta <> '';
CREATE TABLE device (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
"""


class Change(NamedTuple):
    """A new version of one thing. No content retracts it. `meta` is JSON, and empty for an import."""

    kind: str
    collection: str
    key: str
    content: str | None
    parents: str = ""
    meta: str = ""


class Entry(NamedTuple):
    writer: str
    seq: int
    format: int
    previous: str
    hash: str
    kind: str
    collection: str
    key: str
    version: str
    # The versions that this one supersedes, sorted and joined by spaces.
    parents: str
    content: str | None
    meta: str


def version_id(collection: str, key: str, parents: str, content: str | None) -> str:
    """The same on every device, since it owes nothing to a writer, a time or a path."""
    body = "-" if content is None else "+" + content
    return sha256(f"{collection}\n{len(key)}:{key}\n{parents}\n{body}".encode()).hexdigest()[:32]


def entry_hash(writer: str, seq: int, format: int, previous: str, kind: str, version: str, meta: str) -> str:
    return sha256(f"{format}\n{writer}\n{seq}\n{previous}\n{kind}\n{version}\n{meta}".encode()).hexdigest()[:32]


class Log:
    """Writing methods must be called inside a transaction."""

    def __init__(self, db: apsw.Connection) -> None:
        self.db = db

    def setting(self, name: str) -> Any:
        """A value that belongs to this device, and is not in the log."""
        return self.db.execute("SELECT value FROM device WHERE name = ?", (name,)).get

    def set_setting(self, name: str, value: str | int) -> None:
        self.db.execute("INSERT OR REPLACE INTO device VALUES (?, ?)", (name, value))

    def writer(self) -> str:
        return self.setting("writer") or self.new_writer()

    def new_writer(self) -> str:
        writer = secrets.token_hex(8)
        self.set_setting("writer", writer)
        return writer

    def append(self, changes: Iterable[Change]) -> list[str]:
        """Write changes to this device's log, and return their version ids."""
        writer = self.writer()
        last = self.db.execute("SELECT seq, hash FROM entries WHERE writer = ? ORDER BY seq DESC LIMIT 1", (writer,))
        seq, previous = last.get or (0, "")
        rows = []
        for kind, collection, key, content, parents, meta in changes:
            seq += 1
            version = version_id(collection, key, parents, content)
            link = entry_hash(writer, seq, FORMAT, previous, kind, version, meta)
            rows.append((writer, seq, FORMAT, previous, link, kind, collection, key, version, parents, content, meta))
            previous = link
        self.insert(rows)
        return [row[8] for row in rows]

    def insert(self, entries: Iterable[tuple[Any, ...]]) -> None:
        self.db.executemany("INSERT INTO entries VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", entries)

    def histories(self, collection: str, keys: Iterable[str]) -> dict[str, list[Entry]]:
        """Every entry that this release understands, for each of the keys that has any."""
        found: dict[str, list[Entry]] = defaultdict(list)
        rows = self.db.execute(
            "SELECT * FROM entries WHERE collection = ? AND key IN (SELECT value FROM json_each(?)) AND format <= ?",
            (collection, json.dumps(list(keys)), FORMAT),
        )
        for entry in map(Entry._make, rows):
            if entry.kind in KNOWN_KINDS:
                found[entry.key].append(entry)
        return dict(found)

    def keys(self, collection: str) -> list[str]:
        return [key for batch in self.key_batches(collection) for key in batch]

    def key_batches(self, collection: str) -> Iterator[list[str]]:
        """In order. No statement stays open between two batches."""
        sql = "SELECT DISTINCT key FROM entries WHERE collection = ? AND key {} ? ORDER BY key LIMIT ?"
        rows = self.db.execute(sql.format(">="), (collection, "", BATCH))
        while batch := [key for (key,) in rows]:
            yield batch
            rows = self.db.execute(sql.format(">"), (collection, batch[-1], BATCH))

    def last_numbers(self) -> dict[str, int]:
        """Each writer, with the number of its last entry here. GROUP BY would read every entry."""
        sql = """WITH RECURSIVE writers (id) AS (
            SELECT min(writer) FROM entries
            UNION ALL SELECT (SELECT min(writer) FROM entries WHERE writer > id) FROM writers WHERE id NOT NULL)
            SELECT id, (SELECT max(seq) FROM entries WHERE writer = id) FROM writers WHERE id NOT NULL"""
        return dict(self.db.execute(sql))

    def not_understood(self) -> int:
        """How many entries come from a newer release. They are kept and passed on."""
        sql = "SELECT count(*) FROM entries WHERE format > ? OR kind NOT IN (SELECT value FROM json_each(?))"
        return int(self.db.execute(sql, (FORMAT, json.dumps(KNOWN_KINDS))).get)
