"""Vectors of the searched sentences, in a file of their own that can be deleted and filled again."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import apsw
import numpy as np
from edge_models.embedding import Embedder, Vectors
from edge_models.mpnet import MPNet

from edge_copilot.search.index import MAX_PARTS
from edge_copilot.search.stored import Stored
from edge_copilot.store.database import explained, open_database, transaction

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
_BY_DIGEST = "SELECT digest, vector FROM vectors WHERE digest IN (SELECT value FROM json_each(?))"
_NO_VECTORS: Vectors = np.zeros((0, 0), np.float32)


class VectorStore:
    """Only `fill` writes. Whatever else is embedded stays in memory, so no private text reaches the file."""

    def __init__(self, path: Path, embedder: Embedder | MPNet) -> None:
        self.path, self.embedder = path, embedder
        self._remembered: dict[int, Vectors] = {}
        # How full the file was when it was last read, then the placed vectors.
        self._placed: tuple[int, list[int], Vectors] = 0, [], _NO_VECTORS

    def similarities(self, query: str, texts: Sequence[str], budget: float = float("inf")) -> list[float | None]:
        """Texts with no vector are embedded in order until `budget` characters are spent. The rest get None."""
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.clear()
        known, digests = self._remembered, [self._digest(text) for text in texts]
        if unknown := [digest for digest in digests if digest not in known]:
            known |= zip(*_unpacked(self._read(_BY_DIGEST, json.dumps(unknown))), strict=True)
        missing = {}
        for digest, text in zip(digests, texts, strict=True):
            if digest not in known and digest not in missing and budget > 0:
                missing[digest] = text
                budget -= len(text)
        known |= zip(missing, self.embedder.embed(list(missing.values())), strict=True)
        wanted = self.vector(query)
        return [float(wanted @ known[digest]) if digest in known else None for digest in digests]

    def nearest(self, query: str, count: int) -> list[list[int]]:
        """For each of the sentences nearest in meaning, the pieces that hold it."""
        if self._placed[0] != (filled := self._filled()):
            sql = "SELECT * FROM vectors v WHERE EXISTS (SELECT 1 FROM places p WHERE p.digest = v.digest)"
            self._placed = filled, *_unpacked(self._read(sql))
        _, digests, matrix = self._placed
        if not digests:
            return []
        closest = [digests[row] for row in np.argsort(-(matrix @ self.vector(query)))[:count]]
        sql = "SELECT (SELECT json_group_array(piece) FROM places WHERE digest = j.value) FROM json_each(?) j"
        return [json.loads(pieces) for (pieces,) in self._read(sql, json.dumps(closest))]

    def _filled(self) -> int:
        return int(
            next(iter(self._read("SELECT (SELECT count(*) FROM vectors) + (SELECT count(*) FROM done)")), (0,))[0]
        )

    def fill(self, rules: Sequence[str], stored: Stored, progress: Callable[[int, int], None] | None) -> int:
        """Embed what has no vector yet, saving as it goes, and return how many texts that was."""
        versions = {item: f"{_READING} {self.embedder.name} {version}" for item, version in stored.versions().items()}
        with closing(open_database(self.path, MIGRATIONS)) as db, explained(self.path):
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

    def vector(self, text: str) -> Vectors:
        digest = self._digest(text)
        if digest not in self._remembered:
            self._remembered[digest] = self.embedder.embed([text])[0]
        return self._remembered[digest]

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


def _unpacked(rows: list[Any]) -> tuple[list[int], Vectors]:
    if not rows:
        return [], _NO_VECTORS
    vectors = np.frombuffer(b"".join(vector for _, vector in rows), np.int8).reshape(len(rows), -1).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return [digest for digest, _ in rows], vectors
