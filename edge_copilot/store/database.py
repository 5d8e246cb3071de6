"""Opening SQLite files. apsw alone opens them: a second copy of SQLite in the process would drop its locks."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from edge_copilot.errors import StoreError

BUSY_MILLISECONDS = 120_000
# Reading is no faster with more, since the system caches the file too, and a process would grow with its data.
READING_CACHE_KB, WRITING_CACHE_KB = 2_000, 32_000


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the failures that a user can act on into a `StoreError`."""
    try:
        yield
    except apsw.FullError as error:
        raise StoreError(f"The disk that holds {path} is full. Nothing was changed; free some space.") from error
    except apsw.BusyError as error:
        raise StoreError(f"Another program is writing to {path}. Try again when it has finished.") from error
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise StoreError(f"{path} is damaged ({error}). Restore it from a backup.") from error
    except (apsw.CantOpenError, apsw.ReadOnlyError, apsw.IOError) as error:
        raise StoreError(f"{path} cannot be used: {error}. Check the disk and the folder's permissions.") from error


@contextmanager
def transaction(db: apsw.Connection) -> Iterator[None]:
    """All or nothing, with the write lock taken at the start so that what is read stays true."""
    with explained(Path(db.filename)):
        nested = db.in_transaction
        db.execute("SAVEPOINT nested" if nested else "BEGIN IMMEDIATE")
        try:
            yield
            db.execute("RELEASE nested" if nested else "COMMIT")
        except BaseException:
            # After some failures, such as a full disk, SQLite has already rolled everything back.
            if db.in_transaction:
                db.execute("ROLLBACK TO nested; RELEASE nested" if nested else "ROLLBACK")
            raise


@contextmanager
def room_to_write(db: apsw.Connection) -> Iterator[None]:
    """A cache that holds the pages which a long write changes again and again."""
    before = db.pragma("cache_size")
    db.pragma("cache_size", -WRITING_CACHE_KB)
    try:
        yield
    finally:
        db.pragma("cache_size", before)


def open_database(path: Path, migrations: Sequence[str]) -> apsw.Connection:
    """Open or create a file whose format version is the number of migrations applied to it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"The home folder {path.parent} cannot be made: {error.strerror}.") from error
    with explained(path):
        db = apsw.Connection(str(path))
        db.set_busy_timeout(BUSY_MILLISECONDS)
        found = db.pragma("user_version")
        if found > len(migrations):
            db.close()
            raise StoreError(
                f"{path} has format {found}, from a newer release; this one knows {len(migrations)}. "
                "Upgrade Edge Copilot. Nothing was changed."
            )
        db.pragma("synchronous", "full")
        # Without it, macOS leaves a commit in the drive's cache.
        db.pragma("fullfsync", True)
        db.pragma("cache_size", -READING_CACHE_KB)
        db.pragma("journal_size_limit", 16_000_000)
        if found < len(migrations):
            _use_wal(db)
            with transaction(db):
                for script in migrations[db.pragma("user_version") :]:
                    db.execute(script)
                db.execute(f"PRAGMA user_version = {len(migrations)}")
    return db


def _use_wal(db: apsw.Connection) -> None:
    """SQLite does not wait for this lock as it does for others, and two programs may be making one home."""
    for _ in range(BUSY_MILLISECONDS // 50):
        with suppress(apsw.BusyError):
            db.pragma("journal_mode", "wal")
            return
        time.sleep(0.05)
    db.pragma("journal_mode", "wal")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
