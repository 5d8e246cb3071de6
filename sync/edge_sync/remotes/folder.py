"""A folder as a remote: a USB stick, a network share, or the store behind a base."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from edge_copilot import portable
from edge_copilot.store.blobs import flush_folder
from edge_sync import files, objects
from edge_sync.errors import SyncError, Unreachable
from edge_sync.remotes.remote import PlainRemote

SCRATCH = ".partial"
ABANDONED_SECONDS = 24 * 3600
# What an operating system puts on a drive that its owner would call empty.
_SYSTEM_NAMES = {"system volume information", "$recycle.bin", "lost+found", "lost.dir", "desktop.ini", "thumbs.db"}


class FolderRemote(PlainRemote):
    def __init__(self, root: Path) -> None:
        super().__init__(str(root))
        self.root = root

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            lasting = files.is_full(error) or error.errno in (errno.EACCES, errno.EROFS, errno.EPERM)
            message = f"{files.trouble(self.root, error)} What was not sent is still waiting."
            raise (SyncError if lasting else Unreachable)(message) from error

    def open(self, may_create: bool) -> None:
        with self._explained():
            if not self.root.is_dir():
                raise Unreachable(f"There is no folder {self.root}. Connect the drive, or make an empty folder there.")
        if self.exists(objects.MARKER):
            self._prepare_scratch()
        super().open(may_create)

    def start(self) -> None:
        with self._explained():
            names = {path.name for path in self.root.iterdir()}
        ours = {objects.MARKER, objects.JOURNAL, objects.SEGMENTS, objects.BLOBS} if SCRATCH in names else set()
        others = [name for name in names - ours if not name.startswith(".") and name.lower() not in _SYSTEM_NAMES]
        if others:
            raise SyncError(
                f"{self.root} is not a remote, and not empty: it holds {min(others)}. Name an empty folder to make one."
            )
        with self._explained():
            (self.root / SCRATCH).mkdir(exist_ok=True)
        self.write(objects.MARKER, self.marker())

    def _prepare_scratch(self) -> None:
        # Made only on opening: if the drive is pulled, writes then fail, and do not land in its empty mount point.
        # A write-protected stick can still be read.
        with suppress(OSError):
            (self.root / SCRATCH).mkdir(exist_ok=True)
            for path in (self.root / SCRATCH).iterdir():
                if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()

    def names(self, folder: str, after: str = "") -> list[str]:
        with self._explained():
            keys = list(self._walk(folder, after))
        self.count(received=sum(map(len, keys)))
        return keys

    def _walk(self, folder: str, after: str) -> Iterator[str]:
        try:
            with os.scandir(self.root / folder) as listing:
                found = [(f"{folder}/{item.name}", item.is_dir(follow_symlinks=False)) for item in listing]
        except (FileNotFoundError, NotADirectoryError):
            return
        for key, is_folder in sorted(found):
            if is_folder and key >= after[: len(key)]:
                yield from self._walk(key, after)
            elif not is_folder and key > after:
                yield key

    def read(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
        for key in keys:
            with self._explained():
                data = self._read(key)
            self.count(received=len(data or b""))
            yield key, data

    def _read(self, key: str) -> bytes | None:
        try:
            with (self.root / key).open("rb") as file:
                return file.read() if os.fstat(file.fileno()).st_size <= objects.MAX_OBJECT_BYTES else b""
        except OSError as error:
            # A bad sector is damage like any other, provided that the drive itself is still there.
            gone = isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError)
            if key == objects.MARKER and gone:
                return None
            if (gone or error.errno == errno.EIO) and (self.root / objects.MARKER).is_file():
                return None
            raise

    def exists(self, key: str) -> bool:
        self.count()
        with self._explained():
            return (self.root / key).is_file()

    def write(self, key: str, data: bytes) -> None:
        self.count(sent=len(data))
        with self._explained():
            files.write_whole(self.root / key, [data], scratch=self.root / SCRATCH)

    def create(self, key: str, data: bytes) -> bool:
        # A note has a folder to itself. Renaming a folder onto a full one fails everywhere, even on FAT and SMB,
        # which have no hard links.
        self.count(sent=len(data))
        target, temporary = self.root / key, self.root / SCRATCH / secrets.token_hex(8)
        with self._explained():
            try:
                temporary.mkdir()
                files.write_flushed(temporary / target.name, [data])
                flush_folder(temporary)
                files.make_folder(target.parent.parent)
                try:
                    portable.rename(temporary, target.parent, replace=False)
                except OSError:
                    if target.parent.exists():
                        return False
                    raise
                flush_folder(target.parent.parent)
                return True
            finally:
                shutil.rmtree(temporary, ignore_errors=True)
