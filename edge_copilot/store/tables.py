"""The tables that queries read. All of them can be rebuilt from the log."""

import json
import secrets
from collections.abc import Iterable
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

from edge_copilot.documents.facts import read_facts
from edge_copilot.packs import Pack, Source
from edge_copilot.search import index
from edge_copilot.store import series
from edge_copilot.store.database import quoted
from edge_copilot.store.log import BATCH, CORRECTION, DOCUMENT, Entry, Log
from edge_copilot.store.overlays import Overlay, State, lay_over
from edge_copilot.store.rows import BadRecord, RowMaker, column_name, dig, table_name
from edge_copilot.store.shelves import shelf_of
from edge_copilot.store.versions import standing
from edge_copilot.times import END_OF_TIME

# Raise this when the code below derives anything differently: every home then rebuilds its tables.
LAYOUT = 8
_FIXED = {
    "documents": "(id INTEGER PRIMARY KEY, path TEXT UNIQUE, name TEXT, shelf TEXT, version TEXT, text TEXT)",
    # By name first, since a rule reads one fact of every report.
    "facts": "(path TEXT, name TEXT, value, quote TEXT, PRIMARY KEY (name, path)) WITHOUT ROWID",
    "overlays": "(origin TEXT, id TEXT, source TEXT, key TEXT, field TEXT, old TEXT, new TEXT, since TEXT, state TEXT,"
    " PRIMARY KEY (origin, id))",
    "conflicts": "(collection TEXT, key TEXT, rivals TEXT, PRIMARY KEY (collection, key))",
}


class Tables:
    """A corrected record has a row for each stretch of time, from `_from` up to `_until`."""

    def __init__(self, log: Log, pack: Pack) -> None:
        self.log, self.db, self.pack = log, log.db, pack
        self.makers = {name: RowMaker(source, pack.zone) for name, source in pack.sources.items()}
        self.series = series.Series(self.db, pack)
        # A change to a pack's topics or words needs no rebuild.
        declared = pack.sources, pack.shelves, pack.facts, pack.timezone, pack.assets.source
        self._declared = sha256(repr(declared).encode()).hexdigest()

    @property
    def layout(self) -> str:
        return f"{LAYOUT} {index.LAYOUT} {self._declared}"

    def rebuild(self) -> None:
        old = self.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'rows_*'").fetchall()
        for name in [*_FIXED, *(name for (name,) in old)]:
            self.db.execute(f"DROP TABLE IF EXISTS {quoted(str(name))}")
        for name, columns in _FIXED.items():
            self.db.execute(f"CREATE TABLE {name} {columns}")
        self.db.execute("CREATE INDEX overlays_by_target ON overlays (source, key)")
        self.db.execute("CREATE INDEX documents_by_shelf ON documents (shelf, path)")
        for source in self.pack.sources.values():
            self._create(source)
        index.create(self.db)
        logged = [str(name) for (name,) in self.db.execute("SELECT DISTINCT collection FROM entries")]
        with self.series.in_bulk():
            for collection in dict.fromkeys((CORRECTION, *self.pack.sources, *logged)):
                for keys in self.log.key_batches(collection):
                    self.refresh(collection, keys)
        self.db.execute("DELETE FROM imported_files")
        self.log.set_setting("layout", self.layout)

    def _create(self, source: Source) -> None:
        table = table_name(source.name)
        types = {path: "" if kind in ("number", "bool") else "TEXT" for path, kind in source.columns.items()}
        types |= {source.key: "TEXT NOT NULL", "_from": "TEXT", "_until": "TEXT NOT NULL", "_version": "TEXT"}
        types |= dict.fromkeys(series.stored_columns(source), "")
        columns = ", ".join(f"{quoted(column_name(path))} {declared}" for path, declared in types.items())
        self.db.execute(f"CREATE TABLE {table} ({columns})")
        for number, paths in enumerate((source.key, *source.indexes)):
            indexed = ", ".join(quoted(column_name(path)) for path in paths.split())
            self.db.execute(f"CREATE INDEX {table}_{number} ON {table} ({indexed})")
        if source.series:
            indexed = ", ".join(map(quoted, series.indexed_columns(source)))
            self.db.execute(f"CREATE INDEX {table}_series ON {table} ({indexed})")
        if source.name == self.pack.assets.source:
            # Knowing that a record has one asset at most, SQLite skips the join where no column of it is used.
            # It trusts an index of two columns for that only if both are NOT NULL.
            key = quoted(column_name(source.key))
            self.db.execute(f"CREATE UNIQUE INDEX {table}_current ON {table} ({key}, _until)")

    def add(self, collection: str, rows: list[list[Any]], records: list[Any], versions: list[str]) -> None:
        """The quick way in for records that have no earlier version and are already parsed."""
        source, at = self.pack.sources[collection], self.makers[collection].key_index
        keys = [row[at] for row in rows]
        self._note_change(collection)
        self._insert(source, list(map(_lasting, rows, versions)))
        index.add_records(self.db, source, zip(keys, records, strict=True))
        corrected = self.db.execute(
            "SELECT DISTINCT key FROM overlays WHERE source = ? AND key IN (SELECT value FROM json_each(?))",
            (collection, json.dumps(keys)),
        )
        self.refresh(collection, [str(key) for (key,) in corrected])
        if source.corrects:
            self._replace_overlays(collection, [], self._overlays_in(source, zip(rows, records, strict=True)))

    def refresh(self, collection: str, keys: Iterable[str]) -> None:
        """Derive these keys again from their entries."""
        ordered = sorted(set(keys))
        with self.series.in_bulk():
            for start in range(0, len(ordered), BATCH):
                self._refresh_batch(collection, ordered[start : start + BATCH])

    def _refresh_batch(self, collection: str, keys: list[str]) -> None:
        current = self._settle(collection, keys)
        self._note_change(collection)
        if collection == DOCUMENT:
            self._refresh_documents(keys, current)
        elif collection == CORRECTION:
            self._replace_overlays(CORRECTION, keys, [row for e in current for row in _overlay_in(e)])
        elif collection in self.pack.sources:
            self._refresh_records(self.pack.sources[collection], keys, current)

    def stamp(self, collection: str) -> str:
        """Differs whenever a collection's rows do, even in a home that was restored or copied."""
        return str(self.log.setting(f"changed {collection}") or "")

    def _note_change(self, collection: str) -> None:
        self.log.set_setting(f"changed {collection}", secrets.token_hex(8))

    def _settle(self, collection: str, keys: list[str]) -> list[Entry]:
        """The current entry of each key that is not retracted. Rivals are marked on the way."""
        standings = [standing(entries) for entries in self.log.histories(collection, keys).values()]
        self._delete("conflicts", "key", keys, collection=collection)
        rivalries = [(collection, s.current.key, " ".join(e.version for e in s.rivals)) for s in standings if s.rivals]
        self.db.executemany("INSERT INTO conflicts VALUES (?, ?, ?)", rivalries)
        return [s.current for s in standings if s.current.content is not None]

    def _refresh_records(self, source: Source, keys: list[str], current: list[Entry]) -> None:
        asset = column_name(self._asset_column(source))
        left = self._delete(table_name(source.name), column_name(source.key), keys, returning=asset)
        index.remove(self.db, source.name, keys)
        laid: dict[str, list[Overlay]] = {}
        targeted = "source = ? AND key IN (SELECT value FROM json_each(?))", (source.name, json.dumps(keys))
        self.db.execute(f"UPDATE overlays SET state = NULL WHERE {targeted[0]}", targeted[1])
        for key, *overlay in self.db.execute(
            f"SELECT key, id, field, old, new, since FROM overlays WHERE {targeted[0]}", targeted[1]
        ):
            laid.setdefault(key, []).append(Overlay(*overlay))
        readable, stretches = [], []
        for entry in current:
            record = json.loads(entry.content or "")
            try:
                row = self.makers[source.name].row(record)
            except BadRecord:
                # Written under another pack. It stays in the log and in exports.
                continue
            # Logged under another key, an asset could be there twice, and every device's sync would stop at it.
            if source.name == self.pack.assets.source and row[self.makers[source.name].key_index] != entry.key:
                continue
            readable.append((entry.key, row, record))
            overlays = laid.get(entry.key)
            stretches += self._stretches(entry, row, record, overlays) if overlays else [_lasting(row, entry.version)]
        self._insert(source, stretches, left)
        index.add_records(self.db, source, [(key, record) for key, _, record in readable])
        if source.corrects:
            self._replace_overlays(source.name, keys, self._overlays_in(source, [item[1:] for item in readable]))

    def _stretches(self, entry: Entry, row: list[Any], record: Any, overlays: list[Overlay]) -> list[tuple[Any, ...]]:
        maker = self.makers[entry.collection]
        stretches = [row]
        steps, states = lay_over(record, overlays)
        for overlay, corrected in steps:
            try:
                changed = maker.row(corrected)
            except BadRecord:
                changed = None
            if changed is None or changed[maker.key_index] != entry.key:
                states[overlay.id] = "conflict"
                continue
            if not overlay.since and len(stretches) == 1:
                # It holds for all time, so the original leaves no stretch, even where its time was the mistake.
                stretches = [changed]
                continue
            changed[-1] = max(changed[-1], overlay.since, stretches[-1][-1])
            stretches.append(changed)
        self._mark(entry, states)
        ends = [later[-1] for later in stretches[1:]] + [END_OF_TIME]
        return [(*row, end, entry.version) for row, end in zip(stretches, ends, strict=True) if row[-1] < end]

    def _mark(self, entry: Entry, states: dict[str, State]) -> None:
        for overlay, state in states.items():
            sql = "UPDATE overlays SET state = ? WHERE source = ? AND key = ? AND id = ?"
            self.db.execute(sql, (state, entry.collection, entry.key, overlay))

    def _overlays_in(self, source: Source, records: Iterable[tuple[list[Any], Any]]) -> list[tuple[str, ...]]:
        how, at = source.corrects, self.makers[source.name].key_index
        assert how is not None
        return [
            (
                row[at],
                how.source,
                str(target),
                str(field),
                *(json.dumps(dig(r, p)) for p in (how.old, how.new)),
                row[-1],
            )
            for row, r in records
            if dig(r, how.when) == how.equals and (target := dig(r, how.record)) and (field := dig(r, how.field))
        ]

    def _replace_overlays(self, origin: str, ids: list[str], overlays: list[tuple[str, ...]]) -> None:
        old = self.db.execute(
            "DELETE FROM overlays WHERE origin = ? AND id IN (SELECT value FROM json_each(?)) RETURNING source, key",
            (origin, json.dumps(ids)),
        ).fetchall()
        self.db.executemany("INSERT INTO overlays VALUES (?,?,?,?,?,?,?,?,NULL)", [(origin, *o) for o in overlays])
        targets = {*old, *(overlay[1:3] for overlay in overlays)}
        for name in self.pack.sources.keys() - {origin}:
            self.refresh(name, [str(key) for source, key in targets if source == name])

    def _refresh_documents(self, paths: list[str], current: list[Entry]) -> None:
        index.remove(self.db, DOCUMENT, paths)
        self._delete("documents", "path", paths)
        for name in self.pack.facts:
            self._delete("facts", "path", paths, name=name)
        shelved = [(e, shelf.name) for e in current if (shelf := shelf_of(self.pack, e.key))]
        self.db.executemany(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)",
            [(e.key, PurePosixPath(e.key).stem, shelf, e.version, e.content) for e, shelf in shelved],
        )
        self.db.executemany(
            "INSERT INTO facts VALUES (?, ?, ?, ?)",
            [(e.key, *fact) for e, shelf in shelved for fact in read_facts(self.pack, shelf, e.content or "")],
        )
        index.add_documents(self.db, [(e.key, shelf, e.content or "") for e, shelf in shelved])

    def _insert(self, source: Source, rows: list[tuple[Any, ...]], left: Iterable[str] = ()) -> None:
        """`left` are the assets that have just lost rows."""
        slots = ["?"] * (len(source.columns) + 3) + ["NULL"] * len(series.stored_columns(source))
        self.db.executemany(f"INSERT INTO {table_name(source.name)} VALUES ({','.join(slots)})", rows)
        if column := self._asset_column(source):
            at = list(source.columns).index(column)
            self.series.touch(source, {*left, *(row[at] for row in rows)} - {None})

    def _asset_column(self, source: Source) -> str:
        """Empty unless a series depends on this source."""
        return source.key if source.name == self.pack.assets.source else source.series

    def _delete(self, table: str, column: str, keys: list[str], returning: str = "", **equal: str) -> list[Any]:
        also = "".join(f" AND {name} = ?" for name in equal)
        sql = f"DELETE FROM {table} WHERE {quoted(column)} IN (SELECT value FROM json_each(?)){also}"
        sql += f" RETURNING {quoted(returning)}" if returning else ""
        return [value for (value,) in self.db.execute(sql, (json.dumps(keys), *equal.values()))]


def _lasting(row: list[Any], version: str) -> tuple[Any, ...]:
    return *row, END_OF_TIME, version


def _overlay_in(entry: Entry) -> list[tuple[str, ...]]:
    said = json.loads(entry.content or "")
    if not isinstance(said, dict) or not all(isinstance(said.get(name), str) for name in ("source", "record", "field")):
        return []
    values = json.dumps(said.get("old")), json.dumps(said.get("new"))
    return [(entry.key, said["source"], said["record"], said["field"], *values, "")]
