"""What this device holds, as the objects that travel. It is kept beside the log, so a backup has both or neither."""

import json
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from edge_copilot.store.database import transaction
from edge_copilot.store.log import FORMAT, KNOWN_KINDS, Entry
from edge_copilot.store.shared import Store
from edge_sync import objects, segments
from edge_sync.errors import SyncError

SCHEMA_VERSION = 1
_SCHEMA = """
-- A segment's recipe lists the last number, last hash and length of each run. A blob's part has none.
CREATE TABLE sync_held (key TEXT PRIMARY KEY, entries INTEGER NOT NULL, recipe TEXT NOT NULL) WITHOUT ROWID;
-- Blobs that an entry lists, and that are not in sync_held yet.
CREATE TABLE sync_blobs (blob TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE sync_remotes (
    id INTEGER PRIMARY KEY, address TEXT UNIQUE NOT NULL, cursor INTEGER NOT NULL, anchor TEXT NOT NULL);
CREATE TABLE sync_known (remote INTEGER, key TEXT, state TEXT NOT NULL, PRIMARY KEY (remote, key)) WITHOUT ROWID;
"""
# Imports are sealed apart from field work, and without what another device has already imported.
_UNSEALED = {
    "recorded": "meta <> ''",
    "imported": """meta = '' AND NOT EXISTS (
        SELECT 1 FROM entries twin INDEXED BY entries_by_key
        WHERE (twin.collection, twin.key, twin.version, twin.kind) = (e.collection, e.key, e.version, e.kind)
        AND twin.meta = '' AND twin.writer <> e.writer)""",
}


class Unsealed(NamedTuple):
    entries: int
    blobs: set[str]


class Holdings:
    def __init__(self, store: Store) -> None:
        self.store, self.db, self.log = store, store.db, store.log
        # How many of the entries received came from a newer release.
        self.not_understood = 0

    @property
    def exists(self) -> bool:
        found = self.log.setting("sync schema") or 0
        if found > SCHEMA_VERSION:
            raise SyncError(f"{self.store.home} was synced by a newer release. Upgrade Edge Copilot.")
        return bool(found)

    def create(self) -> None:
        if not self.exists:
            with transaction(self.db):
                self.db.execute(_SCHEMA)
                self.log.set_setting("sync schema", SCHEMA_VERSION)

    def _unsealed(self, stream: str, columns: str) -> tuple[str, tuple[str, int]]:
        writer = self.log.setting("writer") or ""
        sql = f"SELECT {columns} FROM entries e WHERE writer = ? AND seq > ? AND {_UNSEALED[stream]} ORDER BY seq"
        return sql, (writer, self.log.setting(f"sealed {stream} {writer}") or 0)

    def unsealed(self) -> Unsealed:
        """What this device has written since its last sync."""
        recorded = list(map(Entry._make, self.db.execute(*self._unsealed("recorded", "*"))))
        return Unsealed(len(recorded) + self._unsealed_imports(), segments.blobs_in(recorded))

    def _unsealed_imports(self) -> int:
        sql, (writer, sealed) = self._unsealed("imported", "count(*)")
        if list(last := self.log.last_numbers()) != [writer]:
            return int(self.db.execute(sql, (writer, sealed)).get)
        # With no other writer there are no twins, and all that was not recorded here was imported.
        sql = "SELECT count(*) FROM entries WHERE writer = ? AND seq > ? AND meta <> ''"
        return int(last[writer] - sealed - self.db.execute(sql, (writer, sealed)).get)

    def seal(self, *streams: str) -> None:
        """Cut this device's new entries into segments."""
        with transaction(self.db):
            for stream in streams or _UNSEALED:
                sql, (writer, sealed) = self._unsealed(stream, "*")
                last = self.db.execute("SELECT max(seq) FROM entries WHERE writer = ?", (writer,)).get or 0
                if last > sealed:
                    for entries in segments.cut(map(Entry._make, self.db.execute(sql, (writer, sealed)))):
                        self._hold(segments.encode(entries)[0], entries)
                    self.log.set_setting(f"sealed {stream} {writer}", last)

    def change_writer(self) -> None:
        """Leave a writer id that another copy of this home also uses."""
        with transaction(self.db):
            self.seal()
            self.log.new_writer()

    def _hold(self, key: str, entries: list[Entry]) -> None:
        recipe = json.dumps([[run[-1].seq, run[-1].hash, len(run)] for run in segments.runs(entries)])
        self.db.execute("INSERT OR IGNORE INTO sync_held VALUES (?, ?, ?)", (key, len(entries), recipe))
        self.db.executemany("INSERT OR IGNORE INTO sync_blobs VALUES (?)", [(b,) for b in segments.blobs_in(entries)])

    def receive(self, arrivals: Iterable[tuple[str, list[Entry]]]) -> int:
        """Add segments in one transaction, so that no answer sees half an import. Returns the new entries' number."""
        received = 0

        def new_entries() -> Iterable[list[Entry]]:
            nonlocal received
            for key, entries in arrivals:
                numbers = [entry.seq for entry in entries]
                here = self._between("hash", entries[0].writer, min(numbers), max(numbers))
                new = {entry.hash: entry for entry in entries}
                for (link,) in here:
                    new.pop(link, None)
                self._hold(key, entries)
                received += len(new)
                self.not_understood += sum(e.format > FORMAT or e.kind not in KNOWN_KINDS for e in new.values())
                yield list(new.values())

        self.store.receive_batches(new_entries())
        return received

    def adopt(self, entries: Iterable[Entry]) -> int:
        """Add entries that came by another way than sync, so that they are passed on like any others."""
        by_writer = groupby(sorted(entries, key=lambda entry: entry[:2]), lambda entry: entry.writer)
        cuts = (cut for _, written in by_writer for cut in segments.cut(written))
        return self.receive((segments.encode(cut)[0], cut) for cut in cuts)

    def _between(self, columns: str, writer: str, first: int, last: int) -> list[tuple[str, ...]]:
        sql = f"SELECT {columns} FROM entries WHERE writer = ? AND seq BETWEEN ? AND ?"
        return list(self.db.execute(sql, (writer, first, last)))

    def segment(self, key: str) -> bytes | None:
        """A held segment, made again from the log. None if the log no longer gives the same bytes."""
        entries: list[Entry] = []
        for last, link, length in json.loads(self.db.execute("SELECT recipe FROM sync_held WHERE key = ?", (key,)).get):
            rows = self._between("*", objects.writer_of(key), last - length + 1, last)
            by_hash = {entry.hash: entry for entry in map(Entry._make, rows)}
            run: list[Entry] = []
            while link in by_hash and len(run) < length:
                run.append(by_hash[link])
                link = run[-1].previous
            entries += reversed(run)
        again, payload = segments.encode(entries) if entries else ("", b"")
        return objects.pack(payload) if again == key else None

    def blobs_not_held(self) -> list[str]:
        return [blob for (blob,) in self.db.execute("SELECT blob FROM sync_blobs")]

    def hold_blob(self, parts: list[objects.Part]) -> None:
        with transaction(self.db):
            self.db.executemany("INSERT OR IGNORE INTO sync_held VALUES (?, 0, '')", [(part.key,) for part in parts])
            self.db.execute("DELETE FROM sync_blobs WHERE blob = ?", (parts[0].blob,))

    def lose_blob(self, blob: str) -> None:
        with transaction(self.db):
            self.db.execute("DELETE FROM sync_held WHERE key BETWEEN ? AND ?", under(objects.blob_folder(blob)))
            self.db.execute("INSERT OR IGNORE INTO sync_blobs VALUES (?)", (blob,))


def under(folder: str) -> tuple[str, str]:
    """Bounds that every key in a folder lies between."""
    return f"{folder}/", f"{folder}0"
