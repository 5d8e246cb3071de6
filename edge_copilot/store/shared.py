"""The store that every user of a device shares, and that sync exchanges."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from edge_copilot.errors import PackError, StoreError
from edge_copilot.packs import Pack, builtin_files, load_pack
from edge_copilot.store import log
from edge_copilot.store.cache import Cache
from edge_copilot.store.database import open_database, room_to_write, transaction
from edge_copilot.store.heap import release_freed_memory
from edge_copilot.store.log import BATCH, PACK, Change, Entry, Log
from edge_copilot.store.tables import Tables
from edge_copilot.store.versions import same_content, standing

MIGRATIONS = [
    log.SCHEMA
    + """
    CREATE TABLE imported_files (place TEXT PRIMARY KEY, digest BLOB, records INTEGER, newest TEXT) WITHOUT ROWID;
    CREATE TABLE set_aside (file TEXT, line INTEGER, cause TEXT, text TEXT, PRIMARY KEY (file, line, cause));
    """
]


def files_in(content: str) -> dict[str, str]:
    """A pack entry names a pack that ships with the product, so that upgrades reach it, or holds one whole."""
    match json.loads(content):
        case {"builtin": str(name)}:
            return builtin_files(name)
        case {"files": dict(files)} if all(isinstance(text, str) for text in files.values()):
            return files
    raise PackError("The log's entry for the pack neither names one nor holds its files.")


def pack_from(content: str) -> Pack:
    return load_pack(files_in(content))


class Store:
    """One connection, for one thread at a time. Open another `Store` for another thread."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "shared.db"
        self.db = open_database(self.path, MIGRATIONS)
        self.log = Log(self.db)
        self.cache = Cache(home / "cache.db")
        self._loaded: tuple[str, Tables] | None = None

    def close(self) -> None:
        self.cache.close()
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with transaction(self.db), room_to_write(self.db):
            yield
            self.log.set_setting("generation", self.generation + 1)
        if not self.db.in_transaction:
            release_freed_memory()

    @property
    def generation(self) -> int:
        """Changes with every write, so that readers know when to drop what they cached."""
        return int(self.log.setting("generation") or 0)

    @property
    def has_pack(self) -> bool:
        return bool(self.log.histories(PACK, [PACK]))

    @property
    def pack(self) -> Pack:
        return self.tables.pack

    @property
    def pack_files(self) -> dict[str, str]:
        return files_in(self._pack_entry().content or "{}")

    def _pack_entry(self) -> Entry:
        entries = self.log.histories(PACK, [PACK]).get(PACK)
        if not entries:
            raise StoreError(f"Nothing has been imported into {self.home}. Run `import FOLDER`, or `demo`.")
        return standing(entries).current

    @property
    def tables(self) -> Tables:
        """The derived tables, rebuilt first if the pack or the release has changed."""
        current = self._pack_entry()
        if not self._loaded or self._loaded[0] != current.version:
            self._loaded = current.version, Tables(self.log, pack_from(current.content or "{}"))
        tables = self._loaded[1]
        if self.log.setting("layout") != tables.layout:
            with self.writing():
                tables.rebuild()
        return tables

    def use_pack(self, content: str) -> None:
        entries = self.log.histories(PACK, [PACK]).get(PACK)
        now = standing(entries) if entries else None
        if not now or not same_content(PACK, now.current.content, content):
            self.write([Change(PACK, PACK, PACK, content, now.parents if now else "")])

    def use_pack_files(self, files: dict[str, str]) -> None:
        self.use_pack(json.dumps({"files": files}, sort_keys=True))

    def write(self, changes: list[Change]) -> list[str]:
        """Add changes to this device's log, and return their version ids once they are on disk."""
        with self.writing():
            versions = self.log.append(changes)
            self._derive((change.collection, change.key) for change in changes)
        return versions

    def receive(self, entries: list[Entry]) -> None:
        self.receive_batches([entries])

    def receive_batches(self, batches: Iterable[list[Entry]]) -> None:
        """Add other writers' entries in one transaction. The caller has checked them, and that none is here already."""
        with self.writing():
            last = self.db.execute("SELECT coalesce(max(rowid), 0) FROM entries").get
            for entries in batches:
                self.log.insert(entries)
            layout = self.log.setting("layout")
            # A new pack rebuilds the tables, which takes in everything else.
            if self.has_pack and self.tables.layout == layout:
                sql = "SELECT rowid, collection, key FROM entries WHERE rowid > ? ORDER BY rowid LIMIT ?"
                with self.tables.series.in_bulk():
                    while rows := list[Any](self.db.execute(sql, (last, BATCH))):
                        self._derive((collection, key) for _, collection, key in rows)
                        last = rows[-1][0]

    def _derive(self, changed: Iterable[tuple[str, str]]) -> None:
        if not self.has_pack:
            return
        touched: dict[str, list[str]] = defaultdict(list)
        for collection, key in changed:
            touched[collection].append(key)
        tables = self.tables
        for collection, keys in touched.items():
            tables.refresh(collection, keys)
