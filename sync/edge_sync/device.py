"""Sync as a device's owner sees it: do one, and say what is waiting."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import apsw
import edge_models

from edge_copilot import freshness
from edge_copilot.store.blobs import blob_path
from edge_copilot.store.database import explained, transaction
from edge_copilot.store.log import PACK
from edge_copilot.store.shared import Store
from edge_copilot.store.versions import standing
from edge_sync import objects
from edge_sync.errors import SyncError, Unreachable
from edge_sync.exchange import Exchange, pack_name
from edge_sync.holdings import Holdings
from edge_sync.ledger import Ledger
from edge_sync.remotes import remote_at
from edge_sync.report import Progress, Report

Home = str | os.PathLike[str]
LOCK_WAIT_MILLISECONDS = 30_000


@dataclass(frozen=True)
class Status:
    """What is waiting is measured against the remembered remote, as it was at the last sync."""

    remote: str | None
    last_sync: str | None
    records_to_send: int
    photos_to_send: int
    segments_to_fetch: int
    photos_to_fetch: int


def sync(
    home: Home,
    remote: str | os.PathLike[str] | None = None,
    *,
    progress: Progress | None = None,
    photos: bool = True,
    check: bool = False,
    create: bool = True,
) -> Report:
    """Sync once with a remote, by default the one used last. It opens the home itself, so any thread may call it.

    `check` reads everything on the remote and repairs what it can. `create` lets an empty remote be started.
    """
    with closing(Store(Path(home))) as store, locked(store.home / "sync.lock", LOCK_WAIT_MILLISECONDS):
        address = store.log.setting("remote") if remote is None else os.fspath(remote)
        if address is None:
            raise SyncError("This home has not synced before. Name a folder, a base or a bucket to sync with.")
        with closing(remote_at(address, store.home)) as place:
            # An empty folder where the remembered stick used to be is its mount point, with nothing mounted.
            place.open(may_create=create and remote is not None)
            if store.log.setting("remote") is None:
                remember(store, place.address)
            report = Exchange(store, place, progress).run(with_photos=photos, verify=check)
            remember(store, place.address)
            place.finish(lambda: _about(store))
        report.requests, report.bytes_sent, report.bytes_received = (
            place.requests,
            place.bytes_sent,
            place.bytes_received,
        )
        return report


def remember(store: Store, address: str) -> None:
    if store.log.setting("remote") != address:
        with transaction(store.db):
            store.log.set_setting("remote", address)


@contextmanager
def locked(path: Path, wait_milliseconds: int, holder: str = "Another sync") -> Iterator[None]:
    """SQLite's lock works on every system, and ends with a process that is killed."""
    with explained(path):
        lock = apsw.Connection(str(path))
    with closing(lock):
        lock.set_busy_timeout(wait_milliseconds)
        with explained(path):
            try:
                lock.execute("PRAGMA journal_mode = off; BEGIN EXCLUSIVE").fetchall()
            except apsw.BusyError as error:
                raise Unreachable(f"{holder} is running in {path.parent}. Try again when it has finished.") from error
        yield


def _about(store: Store) -> dict[str, str]:
    packs = store.log.histories(PACK, [PACK]).get(PACK)
    try:
        model = edge_models.resolve().name
    except edge_models.ModelError:
        model = "none"
    return {
        "app": version("edge-copilot"),
        "model": model,
        "pack": f"{pack_name(store)} {standing(packs).current.version[:8]}" if packs else "none",
    }


def status(home: Home) -> Status:
    """This only reads, so it never waits for a sync or an import, and needs no remote."""
    with closing(Store(Path(home))) as store, explained(store.path), store.db:
        holdings, address = Holdings(store), store.log.setting("remote")
        last_sync = freshness.last_sync(store)
        entries, blobs = holdings.unsealed()
        segments_to_fetch, absent = 0, set[str]()
        if holdings.exists:
            ledger = Ledger(store.db, address or "")
            entries += sum(count for _, count in ledger.to_send(objects.SEGMENTS).values())
            segments_to_fetch = len(ledger.to_fetch(objects.SEGMENTS))
            blobs.update(holdings.blobs_not_held())
            absent = {blob for blob in blobs if not blob_path(store.home, blob).is_file()}
            blobs = {blob for blob in blobs - absent if not ledger.named(objects.blob_folder(blob))}
            blobs |= {objects.part_of(key).blob for key in ledger.to_send(objects.BLOBS)}
    return Status(address, last_sync, entries, len(blobs), segments_to_fetch, len(absent))
