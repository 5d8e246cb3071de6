"""Vectors of the searched sentences, in a file of their own that can be deleted and filled again."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import apsw
import numpy as np
from edge_models.embedding import Embedder, Vectors
from edge_models.mpnet import MPNet
from numpy.typing import NDArray

from edge_copilot.search.index import MAX_PARTS
from edge_copilot.search.ranking import Texts
from edge_copilot.search.stored import Stored
from edge_copilot.store.database import explained, open_database, room_to_write, transaction

MIGRATIONS = [
    """
    -- A digest is of the model's name and the text. A vector is of signed bytes.
    CREATE TABLE vectors (digest INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    -- The pieces, by their numbers in the keyword index, that hold a sentence. A piece is read again before it is
    -- ranked, so a row that has gone stale can only waste a look.
    CREATE TABLE places (digest INTEGER, piece INTEGER, PRIMARY KEY (digest, piece)) WITHOUT ROWID;
    CREATE TABLE done (item INTEGER PRIMARY KEY, version TEXT NOT NULL);
    """
]
# Raise this when texts are cut into sentences differently: they are then placed again.
_READING = 2
_ITEMS_PER_STEP, _TEXTS_PER_STEP = 100, 64
_MOST_REMEMBERED = 20_000
_AMONG = " AND piece IN (SELECT value FROM json_each(?2))"
_BY_DIGEST = "SELECT digest, vector FROM vectors WHERE digest IN (SELECT value FROM json_each(?))"


class _Placed(NamedTuple):
    """The vectors of the records' sentences, and how full the file was when they were read."""

    filled: int
    digests: list[int]
    matrix: NDArray[np.int8]
    lengths: Vectors


class VectorStore:
    """Only `fill` writes. Whatever else is embedded stays in memory, so no private text reaches the file."""

    def __init__(self, path: Path, embedder: Embedder | MPNet) -> None:
        self.path, self.embedder = path, embedder
        self._remembered: dict[str, Vectors] = {}
        self._placed = _Placed(0, [], *_packed([]))

    def similarities(self, query: Texts, texts: Sequence[Texts], budget: float = float("inf")) -> list[float | None]:
        """Texts with no vector are embedded in order until `budget` characters are spent. The rest get None."""
        known = self._vectors(dict.fromkeys(text for group in texts for text in group), budget)
        wanted = _summed([self.vector(text) for text in query])
        return [
            float(wanted @ _summed([known[text] for text in group])) if all(text in known for text in group) else None
            for group in texts
        ]

    def nearest(self, query: str, count: int, among: list[int] | None = None) -> list[list[int]]:
        """For each of the sentences nearest in meaning, the pieces that hold it: all of them, or those `among` some."""
        if self._placed.filled != (filled := self._filled()):
            rows = self._read("SELECT * FROM vectors v WHERE EXISTS (SELECT 1 FROM places p WHERE p.digest = v.digest)")
            self._placed = _Placed(filled, [digest for digest, _ in rows], *_packed(rows))
        _, digests, matrix, lengths = self._placed
        if not digests:
            return []
        # Unlike `@`, einsum widens the bytes a few at a time.
        cosines = np.einsum("ij,j->i", matrix, self.vector(query), dtype=np.float32) / lengths
        closest = [digests[row] for row in np.argsort(-cosines)[:count]]
        narrow, lists = ("", [closest]) if among is None else (_AMONG, [closest, among])
        sql = f"SELECT (SELECT json_group_array(piece) FROM places WHERE digest = j.value{narrow}) FROM json_each(?1) j"
        return [json.loads(pieces) for (pieces,) in self._read(sql, *map(json.dumps, lists))]

    def vector(self, text: str) -> Vectors:
        if text not in self._remembered:
            self._remembered[text] = self.embedder.embed([text])[0]
        return self._remembered[text]

    def _vectors(self, texts: Collection[str], budget: float) -> dict[str, Vectors]:
        """At least those of the texts that have a vector, or are given one within the budget."""
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        known = self._remembered
        unknown = {self._digest(text): text for text in texts if text not in known}
        if unknown and (rows := self._read(_BY_DIGEST, json.dumps(list(unknown)))):
            matrix, lengths = _packed(rows)
            known |= zip((unknown[digest] for digest, _ in rows), matrix / lengths[:, None], strict=True)
        missing = []
        for text in unknown.values():
            if text not in known and budget > 0:
                missing.append(text)
                budget -= len(text)
        known |= zip(missing, self.embedder.embed(missing), strict=True)
        return known

    def _filled(self) -> int:
        rows = self._read("SELECT (SELECT count(*) FROM vectors) + (SELECT count(*) FROM done)")
        return int(rows[0][0]) if rows else 0

    def fill(self, rules: Sequence[str], stored: Stored, progress: Callable[[int, int], None] | None) -> int:
        """Embed what has no vector yet, saving as it goes, and return how many texts that was."""
        versions = {item: f"{_READING} {self.embedder.name} {version}" for item, version in stored.versions().items()}
        with closing(open_database(self.path, MIGRATIONS)) as db, explained(self.path), room_to_write(db):
            db.pragma("synchronous", "normal")
            count = self._add(db, rules)
            # Notes come before reports: they are short, so most of the good is done soonest.
            waiting = sorted(versions.keys() - _still_done(db, versions), key=lambda item: stored.items[item].parts)
            for start in range(0, len(waiting), _ITEMS_PER_STEP):
                step = waiting[start : start + _ITEMS_PER_STEP]
                read = stored.read(n * MAX_PARTS + part for n in step for part in range(stored.items[n].parts))
                said = [(s.meaning, number) for number, found in read.items() for s in found.sentences if s.meaning]
                count += self._add(db, [text for text, _ in said])
                with transaction(db):
                    db.executemany(
                        "INSERT OR IGNORE INTO places VALUES (?, ?)", [(self._digest(t), n) for t, n in said]
                    )
                    db.executemany(
                        "INSERT OR REPLACE INTO done VALUES (?, ?)", [(item, versions[item]) for item in step]
                    )
                if progress:
                    progress(start + len(step), len(waiting))
            placed = "SELECT 1 FROM places WHERE places.digest = vectors.digest"
            sql = f"DELETE FROM vectors WHERE NOT EXISTS ({placed}) AND digest NOT IN (SELECT value FROM json_each(?))"
            db.execute(sql, (json.dumps([self._digest(text) for text in rules]),))
        return count

    def _add(self, db: apsw.Connection, texts: Collection[str]) -> int:
        wanted = {self._digest(text): text for text in set(texts)}
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT digest FROM vectors)"
        missing = [digest for (digest,) in list[Any](db.execute(sql, (json.dumps(list(wanted)),)))]
        for start in range(0, len(missing), _TEXTS_PER_STEP):
            step = missing[start : start + _TEXTS_PER_STEP]
            vectors = self.embedder.embed([wanted[digest] for digest in step])
            packed = (vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).round().astype(np.int8)
            with transaction(db):
                db.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)", zip(step, map(bytes, packed), strict=True)
                )
        return len(missing)

    def _read(self, sql: str, *bindings: str) -> list[Any]:
        """No rows if the file is absent, busy, damaged or of another format: search then does without it."""
        try:
            with closing(apsw.Connection(str(self.path), flags=apsw.SQLITE_OPEN_READWRITE)) as db:
                return list(db.execute(sql, bindings)) if db.pragma("user_version") == len(MIGRATIONS) else []
        except apsw.Error:
            return []

    def _digest(self, text: str) -> int:
        said = f"{self.embedder.name}\n{text}".encode(errors="replace")
        return int.from_bytes(hashlib.blake2b(said, digest_size=8).digest(), signed=True)


def _still_done(db: apsw.Connection, versions: dict[int, str]) -> set[int]:
    """The items that were placed and have not changed. The others are forgotten."""
    done = dict(list[Any](db.execute("SELECT item, version FROM done")))
    if stale := [item for item, version in done.items() if versions.get(item) != version]:
        with transaction(db):
            for table, item in (("done", "item"), ("places", f"piece / {MAX_PARTS}")):
                db.execute(
                    f"DELETE FROM {table} WHERE {item} IN (SELECT value FROM json_each(?))", (json.dumps(stale),)
                )
    return done.keys() - stale


def _packed(rows: list[Any]) -> tuple[NDArray[np.int8], Vectors]:
    """Stored vectors as they are, with their lengths."""
    matrix = np.frombuffer(b"".join(vector for _, vector in rows), np.int8).reshape(len(rows), -1 if rows else 0)
    return matrix, np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float32))


def _summed(vectors: list[Vectors]) -> Vectors:
    if len(vectors) == 1:
        return vectors[0]
    total: Vectors = np.sum(vectors, axis=0)
    total /= np.linalg.norm(total) or 1
    return total
