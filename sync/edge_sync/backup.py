"""Copying a home while it is in use."""

import shutil
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import apsw

from edge_copilot import portable
from edge_copilot.doctor.home import damage_in, opened_as_it_is
from edge_copilot.errors import InputError, StoreError
from edge_copilot.store.blobs import flush_folder
from edge_copilot.store.database import explained
from edge_copilot.times import stamp
from edge_sync import objects
from edge_sync.files import trouble
from edge_sync.manifest import write_manifest

MANIFEST = "backup.json"
# Drafts come before records: one that is saved meanwhile is then in both copies, and never in neither.
DATABASES = ("private.db", "shared.db", "vectors.db", "devices.db")
_PASSING = (".db-wal", ".db-shm", ".db-journal", ".lock", ".part", "cache.db")


def back_up(home: Path, target: Path) -> list[str]:
    """Returns the databases that were damaged already. They are copied as they are."""
    if not (home / "shared.db").is_file():
        raise InputError(f"{home} is not a home, so there is nothing to back up.")
    try:
        start_folder(target, home)
        # Whatever names a thing is copied before the thing, so the copy never names what it lacks.
        databases = [name for name in files_in(home) if name.name in DATABASES]
        for name in sorted(databases, key=lambda name: DATABASES.index(name.name)):
            copy_database(home / name, target / name)
        for journal in (True, False):
            for name in files_in(home):
                if name.name not in DATABASES and (objects.JOURNAL in name.parts) == journal:
                    with suppress(FileNotFoundError):  # a draft's photo goes when the draft is saved
                        copy_file(home / name, target / name)
        damaged = [name.as_posix() for name in databases if damage_in(target / name)]
        write_manifest(target / MANIFEST, made=stamp(datetime.now(UTC)))
    except OSError as error:
        raise StoreError(f"{trouble(error.filename or target, error)} The backup is not complete.") from error
    return damaged


def start_folder(target: Path, home: Path) -> None:
    if target.resolve().is_relative_to(home.resolve()):
        raise InputError(f"{target} is inside the home. Name a folder on another disk.")
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target} is not empty. Name a new folder.")
    target.mkdir(mode=0o700, parents=True, exist_ok=True)


def files_in(home: Path) -> list[Path]:
    """What is worth keeping, relative to the home."""
    names = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
    return [name for name in names if name.parts[0] not in ("incoming", MANIFEST) and not name.name.endswith(_PASSING)]


def copy_database(source: Path, target: Path) -> None:
    """Never as a file: that could tear it, and closing it would drop this process's locks on it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with explained(source), opened_as_it_is(source) as live:
        live.pragma("schema_version")
        with explained(target), closing(apsw.Connection(str(target))) as copy, copy.backup("main", live, "main") as job:
            job.step()


def copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    with target.open("r+b") as file:
        portable.flush(file.fileno())
    with suppress(OSError):  # keys are for their owner alone, on a disk that has permissions
        shutil.copymode(source, target)
    flush_folder(target.parent)
