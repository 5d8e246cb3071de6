"""What is slow to work out from the shared tables, kept between commands in a file that may be deleted."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import apsw

from edge_copilot.errors import StoreError
from edge_copilot.store.database import open_database

T = TypeVar("T")
MIGRATIONS = ["CREATE TABLE cached (name TEXT PRIMARY KEY, basis TEXT NOT NULL, value TEXT NOT NULL)"]
_WAIT_MILLISECONDS = 100


class Cache:
    """A file that is busy, damaged, read-only or from a newer release costs time, and never an answer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db: apsw.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()

    def _opened(self) -> apsw.Connection:
        if self._db is None:
            self._db = open_database(self.path, MIGRATIONS)
            self._db.set_busy_timeout(_WAIT_MILLISECONDS)
            self._db.pragma("synchronous", "normal")
        return self._db

    def get(self, name: str, basis: str, work_out: Callable[[], T]) -> T:
        """A JSON value, which is worked out again unless it was kept for the same `basis`."""
        with suppress(StoreError, apsw.Error, ValueError):
            sql = "SELECT value FROM cached WHERE name = ? AND basis = ?"
            if kept := self._opened().execute(sql, (name, basis)).get:
                found: T = json.loads(kept)
                return found
        value = work_out()
        with suppress(StoreError, apsw.Error):
            self._opened().execute("REPLACE INTO cached VALUES (?, ?, ?)", (name, basis, json.dumps(value)))
        return value
