"""Restoring a backup. The home that it replaces is kept, and what that gained since is carried over."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import apsw
from edge_models.download import digest

from edge_copilot import portable
from edge_copilot.doctor.home import damage_in, is_intact, opened_as_it_is
from edge_copilot.errors import InputError, StoreError
from edge_copilot.store.blobs import flush_folder
from edge_copilot.store.log import Entry
from edge_copilot.store.shared import Store
from edge_sync.backup import DATABASES, MANIFEST, copy_database, copy_file, files_in
from edge_sync.files import trouble
from edge_sync.holdings import Holdings
from edge_sync.manifest import read_manifest

# The home's own are newer than the backup's, and hold drafts, PINs, keys and revocations.
_NEWER_IS_BETTER = ("private.db", "devices.db", "pairings.json")
_MOST_UNREADABLE = 100_000


@dataclass
class Restored:
    # Where the home that was replaced is now.
    replaced: str | None = None
    entries_carried: int = 0
    files_carried: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def restore(backup: Path, home: Path, *, exact: bool = False) -> Restored:
    """With `exact`, nothing is carried over."""
    sums, home, report = read_manifest(backup / MANIFEST)["files"], home.resolve(), Restored()
    if backup.resolve().is_relative_to(home):
        raise InputError(f"{backup} is inside the home that it would replace. Move it out first.")
    name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    new, old = home.with_name(f"{home.name}.restoring-{name}"), home.with_name(f"{home.name}.replaced-{name}")
    try:
        occupied = home.exists() and any(home.iterdir())
        if occupied and not any((home / database).exists() for database in (*DATABASES, "blobs")):
            raise InputError(f"{home} is neither a home nor empty. Give another --home.")
        _require_closed(home)
        _unpack(backup, sums, new)
        with closing(Store(new)) as store:
            holdings = Holdings(store)
            holdings.create()
            # The log has forked: the home that was backed up may have gone on writing under the same id.
            holdings.change_writer()
            if occupied and not exact:
                _carry_over(home, holdings, report)
        _require_closed(home)
        _swap(home, new, old if occupied else None)
    except OSError as error:
        raise StoreError(f"{trouble(error.filename or home, error)} The home is as it was.") from error
    finally:
        shutil.rmtree(new, ignore_errors=True)
    report.replaced = str(old) if occupied else None
    return report


def _require_closed(home: Path) -> None:
    """A program that had it open would go on writing to the folder that is set aside."""
    for name in DATABASES:
        with suppress(apsw.Error), opened_as_it_is(home / name) as db:
            db.set_busy_timeout(0)
            try:
                db.execute("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE; ROLLBACK").fetchall()
            except apsw.BusyError as error:
                raise StoreError(f"{home} is in use. Close the app, the base and any sync, and try again.") from error


def _unpack(backup: Path, sums: dict[str, str], new: Path) -> None:
    new.mkdir(mode=0o700, parents=True)
    for name, expected in sums.items():
        copy_file(backup / name, new / name)
        if digest(new / name) != expected:
            raise InputError(f"{backup / name} has changed since the backup was made. The home is as it was.")
    if damage := damage_in(new / "shared.db"):
        raise InputError(f"The records in {backup} are damaged ({damage}). The home is as it was.")


def _carry_over(home: Path, holdings: Holdings, report: Restored) -> None:
    related, later = False, []
    for entry in _readable_entries(home, report):
        sql = "SELECT 1 FROM entries WHERE writer = ? AND seq = ? AND hash = ?"
        if holdings.db.execute(sql, (entry.writer, entry.seq, entry.hash)).get:
            related = True
        else:
            later.append(entry)
    if later and not related:
        report.warnings.append("The home and the backup have no record in common, so nothing was carried over.")
        return
    report.entries_carried = holdings.adopt(later)
    for name in files_in(home):
        source, target = home / name, holdings.store.home / name
        if target.exists() and not (related and name.name in _NEWER_IS_BETTER):
            continue
        if name.name not in DATABASES:
            copy_file(source, target)
        elif not damage_in(source):
            copy_database(source, target)
        else:
            report.warnings.append(f"The home's own {name.as_posix()} is damaged, so it was not carried over.")
            continue
        report.files_carried.append(name.as_posix())


def _readable_entries(home: Path, report: Restored) -> Iterator[Entry]:
    """A damaged page stops a scan, so it goes on from the next row that can be read."""
    last = failures = in_a_row = 0
    try:
        with opened_as_it_is(home / "shared.db") as db:
            db.execute("SELECT * FROM entries LIMIT 0").fetchall()
            while in_a_row < _MOST_UNREADABLE:
                try:
                    for number, *row in db.execute("SELECT rowid, * FROM entries WHERE rowid > ?", (last,)):
                        last, in_a_row = max(number, last + 1), 0
                        if is_intact(entry := Entry._make(row)):
                            yield entry
                        else:
                            failures += 1
                    break
                except (apsw.Error, UnicodeDecodeError, TypeError):
                    last, failures, in_a_row = last + 1, failures + 1, in_a_row + 1
    except apsw.Error:
        failures += 1
    if failures:
        report.warnings.append("Some or all of the home's own log could not be read. Sync brings back what was sent.")


def _swap(home: Path, new: Path, old: Path | None) -> None:
    if old:
        portable.rename(home, old)
    elif home.exists():
        home.rmdir()
    try:
        portable.rename(new, home)
    except OSError:
        if old:
            portable.rename(old, home)
        raise
    flush_folder(home.parent)
