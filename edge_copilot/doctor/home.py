"""Checks of the clock and of what a home holds."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apsw
from edge_models.download import digest

from edge_copilot.datafiles import wording
from edge_copilot.doctor.findings import Finding, finding
from edge_copilot.errors import CopilotError, StoreError
from edge_copilot.query.session import Session
from edge_copilot.store.blobs import blob_path, blobs_in
from edge_copilot.store.database import BUSY_MILLISECONDS
from edge_copilot.store.log import FORMAT, Entry, entry_hash, version_id
from edge_copilot.store.private import PrivateStore
from edge_copilot.store.shared import Store
from edge_copilot.times import stamp

CLOCK_TOLERANCE = timedelta(minutes=5)
_MOMENTS = {
    "sync": ("shared.db", "SELECT value FROM device WHERE name = 'last sync'"),
    "answer": ("private.db", "SELECT created FROM results ORDER BY rowid DESC LIMIT 1"),
}


def opened_as_it_is(path: Path) -> closing[apsw.Connection]:
    """Neither created nor migrated."""
    db = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)
    db.set_busy_timeout(BUSY_MILLISECONDS)
    return closing(db)


def damage_in(path: Path) -> str:
    """The first thing that SQLite finds wrong with a file. Empty if it is sound."""
    try:
        with opened_as_it_is(path) as db:
            found = str(db.execute("PRAGMA integrity_check(1)").get)
    except (apsw.Error, UnicodeDecodeError) as error:
        return str(error)
    return "" if found == "ok" else " ".join(found.split())


def is_intact(entry: Entry) -> bool:
    """A newer format may hash differently, so it is taken on trust."""
    link = entry_hash(entry.writer, entry.seq, entry.format, entry.previous, entry.kind, entry.version, entry.meta)
    return entry.format > FORMAT or (
        entry.hash == link and entry.version == version_id(entry.collection, entry.key, entry.parents, entry.content)
    )


def clock(home: Path) -> Iterator[Finding]:
    """With no network, all that can be told is that time has run backwards."""
    now, moments = datetime.now(UTC), {"install": stamp(datetime.fromtimestamp(Path(__file__).stat().st_mtime, UTC))}
    for event, (name, sql) in _MOMENTS.items():
        with suppress(apsw.Error), opened_as_it_is(home / name) as db:
            moments[event] = str(db.execute(sql).get or "")
    event = max(moments, key=moments.__getitem__)
    if moments[event] > stamp(now + CLOCK_TOLERANCE):
        said = wording(__package__, "english.toml")["clock"]["events"][event]
        yield finding("clock.behind", now=stamp(now), event=said, then=moments[event])
    else:
        yield finding("clock.ok", now=stamp(now))


def store(home: Path) -> list[Finding]:
    files = {"shared.db": "damaged", "private.db": "damaged", "vectors.db": "cache", "cache.db": "cache"}
    present = [name for name in files if os.path.isfile(home / name)]  # noqa: PTH113 - never raises
    faults = [
        finding(f"store.{files[name]}", path=home / name, error=error)
        for name in present
        if (error := damage_in(home / name))
    ]
    if faults or "shared.db" not in present:
        return faults or [finding("store.empty", folder=home)]
    try:
        PrivateStore(home).close()
        with closing(Store(home)) as shared:
            entries = shared.db.execute("SELECT count(*) FROM entries").get
            faults = [*_log(shared), *_tables(shared)]
    except (StoreError, OSError) as error:
        return [finding("store.unusable", error=error)]
    except (apsw.Error, UnicodeDecodeError) as error:
        return [finding("store.damaged", path=home / "shared.db", error=error)]
    return faults or [finding("store.ok" if entries else "store.empty", entries=entries, folder=home)]


def _log(shared: Store) -> Iterator[Finding]:
    altered, photos = [], set[Path]()
    for entry in map(Entry._make, shared.db.execute("SELECT * FROM entries")):
        if not is_intact(entry):
            altered.append(entry.key)
        elif entry.format <= FORMAT:
            photos.update(blob_path(shared.home, blob) for blob in blobs_in(entry.meta))
    if altered:
        yield finding("store.altered", count=len(altered), key=altered[0])
    if newer := shared.log.not_understood():
        yield finding("store.newer", count=newer)
    present = sorted(path for path in photos if path.is_file())
    if damaged := [path for path in present if digest(path) != path.name]:
        yield finding("store.photos_damaged", count=len(damaged), path=damaged[0])
    if len(present) < len(photos):
        yield finding("store.photos_absent", count=len(photos) - len(present))


def _tables(shared: Store) -> Iterator[Finding]:
    try:
        if shared.has_pack:
            Session(shared).try_topics()
    except (CopilotError, apsw.SQLError) as error:
        yield finding("store.tables", error=error)
