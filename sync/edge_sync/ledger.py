"""What this device knows one remote to hold."""

from collections.abc import Iterable

import apsw

from edge_copilot.store.database import transaction
from edge_sync.holdings import under
from edge_sync.notes import Note

# The journal says that an object is present or lost. One that is tried may have arrived, but no note says so.
PRESENT, LOST, TRIED = "present", "lost", "tried"


class Ledger:
    """`cursor` is the last note read, and `anchor` its hash. Only `open` and what follows it write."""

    def __init__(self, db: apsw.Connection, address: str) -> None:
        self.db, self.address = db, address
        found = db.execute("SELECT id, cursor, anchor FROM sync_remotes WHERE address = ?", (address,)).get
        known: tuple[int, int, str] = found or (0, 0, "")
        self.id, self.cursor, self.anchor = known

    def open(self) -> None:
        if not self.id:
            with transaction(self.db):
                sql = "INSERT INTO sync_remotes VALUES (NULL, ?, 0, '') RETURNING id"
                self.id = self.db.execute(sql, (self.address,)).get

    def forget(self) -> None:
        with transaction(self.db):
            self.db.execute("DELETE FROM sync_known WHERE remote = ?", (self.id,))
            self.advance([], 0, "")

    def advance(self, notes: Iterable[Note], cursor: int, anchor: str) -> None:
        with transaction(self.db):
            self.db.executemany(
                "INSERT OR REPLACE INTO sync_known VALUES (?, ?, ?)",
                (
                    (self.id, key, state)
                    for note in notes
                    for state, keys in ((PRESENT, note.added), (LOST, note.lost))
                    for key in keys
                ),
            )
            self.db.execute("UPDATE sync_remotes SET cursor = ?, anchor = ? WHERE id = ?", (cursor, anchor, self.id))
        self.cursor, self.anchor = cursor, anchor

    def mark_tried(self, keys: Iterable[str]) -> None:
        with transaction(self.db):
            sql = "INSERT OR IGNORE INTO sync_known VALUES (?, ?, ?)"
            self.db.executemany(sql, ((self.id, key, TRIED) for key in keys))

    def named(self, folder: str) -> dict[str, str]:
        """The state of each object in a folder that a note names."""
        sql = "SELECT key, state FROM sync_known WHERE remote = ? AND key BETWEEN ? AND ? AND state <> ?"
        return dict(self.db.execute(sql, (self.id, *under(folder), TRIED)))

    def to_fetch(self, folder: str) -> dict[str, str]:
        """The same, for those that this device lacks."""
        sql = """SELECT key, state FROM sync_known k WHERE remote = ? AND key BETWEEN ? AND ? AND state <> ?
            AND NOT EXISTS (SELECT 1 FROM sync_held h WHERE h.key = k.key)"""
        return dict(self.db.execute(sql, (self.id, *under(folder), TRIED)))

    def has_in_common(self, folder: str) -> bool:
        """Whether this device holds any of those that a note names."""
        sql = """SELECT 1 FROM sync_known JOIN sync_held USING (key)
            WHERE remote = ? AND key BETWEEN ? AND ? AND state <> ? LIMIT 1"""
        return bool(self.db.execute(sql, (self.id, *under(folder), TRIED)).get)

    def to_send(self, folder: str) -> dict[str, tuple[str | None, int]]:
        """The state and number of entries of each held object that the remote lacks."""
        sql = """SELECT h.key, state, entries FROM sync_held h LEFT JOIN sync_known k ON remote = ? AND k.key = h.key
            WHERE h.key BETWEEN ? AND ? AND state IS NOT ?"""
        return {key: (state, count) for key, state, count in self.db.execute(sql, (self.id, *under(folder), PRESENT))}
