"""A watched folder. What is dropped into it is imported once it has stopped changing, and again whenever it changes.

Nothing is moved or deleted, so a writer that only paused loses nothing, and a folder can be mirrored into it.
"""

import json
import os
import stat
import time
from collections.abc import Callable
from pathlib import Path

from edge_copilot import Copilot
from edge_copilot.errors import CopilotError, InputError, StoreError
from edge_copilot.packs import read_pack_folder
from edge_copilot.store.importer import ImportReport
from edge_sync import objects
from edge_sync.base.station import Station
from edge_sync.staging import home_disk

REPORTS = "_reports"
QUIET_SECONDS = 5
# A file that ends in the middle of a record probably has a stalled writer, so it is given longer.
UNFINISHED_SECONDS = 300
# The endings that copying programs give to files that they are still writing.
_TEMPORARY = (".part", ".partial", ".tmp", ".crdownload", ".filepart")
_IGNORED = {REPORTS, "thumbs.db", "desktop.ini", "readme.md", "readme.txt"}
_TAIL_BYTES = 4096


class Drop:
    """A file or folder directly in the inbox, as it is now."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = {file: file.lstat() for file in _files_in(path)}
        facts = sorted((file.relative_to(path).as_posix(), s.st_size, s.st_mtime_ns) for file, s in self.files.items())
        self.digest = objects.digest(json.dumps(facts).encode())

    @property
    def looks_whole(self) -> bool:
        return all(_looks_whole(file, s.st_size) for file, s in self.files.items() if stat.S_ISREG(s.st_mode))

    def require_plain_files(self) -> None:
        # A link could bring any file on the base to every device.
        if odd := [file for file, facts in self.files.items() if not stat.S_ISREG(facts.st_mode)]:
            raise InputError(f"{min(odd)} is a link or a special file. Drop plain files only.")


class Inbox:
    def __init__(
        self, folder: Path, station: Station, tell: Callable[[str], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.folder, self.station, self.tell, self.clock = folder.resolve(), station, tell, clock
        own = station.folder.resolve()
        if own.is_relative_to(self.folder) or self.folder.is_relative_to(own):
            raise InputError(f"{folder} holds the base's own files, so it cannot be the inbox. Name another folder.")
        with home_disk(folder):
            folder.mkdir(parents=True, exist_ok=True)
        self._unchanged_since: dict[tuple[Path, str], float] = {}

    def poll(self) -> None:
        """Import whatever is ready."""
        now, taken = self.clock(), self.station.registry.taken_from_inbox()
        new = [drop for drop in self._drops() if drop.files and taken.get(_name(drop)) != drop.digest]
        keys = [(drop.path, drop.digest) for drop in new]
        self._unchanged_since = {key: self._unchanged_since.get(key, now) for key in keys}
        ready = [
            drop
            for drop, since in zip(new, self._unchanged_since.values(), strict=True)
            if now - since >= UNFINISHED_SECONDS or (now - since >= QUIET_SECONDS and drop.looks_whole)
        ]
        # A pack goes first, as it says how to read the rest. Of two exports, the later has the last word.
        for drop in sorted(ready, key=lambda d: (not _is_pack(d.path), max(s.st_mtime_ns for s in d.files.values()))):
            self._take(drop)

    def _drops(self) -> list[Drop]:
        with home_disk(self.folder):
            paths = [path for path in self.folder.iterdir() if not _is_ignored(path.name)]
        drops = []
        for path in paths:
            try:
                drops.append(Drop(path))
            except OSError:
                # It is being renamed or removed.
                continue
        return drops

    def _take(self, drop: Drop) -> None:
        try:
            drop.require_plain_files()
            with Copilot(self.station.home, model="none") as copilot:
                if _is_pack(drop.path):
                    copilot.store.use_pack(json.dumps({"files": read_pack_folder(drop.path)}, sort_keys=True))
                    lines = ["This is now the pack."]
                else:
                    lines = _describe(copilot.import_files([drop.path]))
        except StoreError:
            # The fault is the base's, such as a full disk, so the drop waits for another try.
            raise
        except CopilotError as error:
            lines = [f"Not imported. {error}"]
        self.station.registry.note_taken(_name(drop), drop.digest)
        self.tell(f"Inbox, {drop.path.name}: {' '.join(lines[:3])}")
        self._report(drop, lines)

    def _report(self, drop: Drop, lines: list[str]) -> None:
        folder = self.folder / REPORTS
        with home_disk(folder):
            folder.mkdir(exist_ok=True)
            # Whoever can drop files could also plant a link here, for the base to write through.
            if not folder.is_symlink():
                report = folder / f"{drop.path.name}.txt"
                report.unlink(missing_ok=True)
                with report.open("x", encoding="utf-8", errors="replace") as file:
                    file.writelines(f"{line}\n" for line in lines)


def _name(drop: Drop) -> bytes:
    return os.fsencode(drop.path.name)


def _is_pack(path: Path) -> bool:
    return (path / "pack.toml").is_file()


def _is_ignored(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower().endswith((*_TEMPORARY, "~")) or name.lower() in _IGNORED


def _files_in(path: Path) -> list[Path]:
    if path.is_symlink() or not path.is_dir():
        return [path]
    return [file for child in path.iterdir() if not child.name.startswith(".") for file in _files_in(child)]


def _looks_whole(file: Path, size: int) -> bool:
    if file.name.lower().endswith(_TEMPORARY):
        return False
    try:
        # Windows refuses to open a file that is still being copied.
        with file.open("rb") as opened:
            opened.seek(max(size - _TAIL_BYTES, 0))
            tail = opened.read(_TAIL_BYTES).replace(b"\0", b"").rstrip(b" \t\x1a")
    except OSError:
        return False
    return file.suffix.lower() not in (".jsonl", ".ndjson", ".json") or tail[-1:] in (b"", b"\n", b"\r", b"}", b"]")


def _describe(report: ImportReport) -> list[str]:
    counts = ", ".join(f"{count:,} {name}" for name, count in report.counts().items())
    aside = [f"Set aside: {file}{f', line {line}' if line else ''}: {cause}." for file, line, cause in report.set_aside]
    return [f"{counts}.", *report.warnings, *aside]
