"""Zip files: measured before they are opened, and expanded only into a temporary folder."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from edge_copilot.errors import InputError
from edge_copilot.intake import limits
from edge_copilot.intake.formats import DOCUMENT_SUFFIXES, is_sheet_suffix
from edge_copilot.intake.sheets import Ambiguous
from edge_copilot.portable import local_path

ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeError)
_ENCRYPTED = 0x1
# An export carries its pack.
_ALSO_READ = (".zip", ".toml", ".sql")


@dataclass
class Unpacked:
    """The paths that were given, with a folder in place of each zip file, and one more for each zip in a folder."""

    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _origins: dict[str, str] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Path]:
        return iter(self.paths)

    def shown(self, text: str | Path) -> str:
        """A path, or a message with paths in it, as the user knows them: export.zip/visits.csv."""
        text = str(text)
        for folder, origin in reversed(self._origins.items()):
            text = text.replace(folder, origin).replace(folder.replace(os.sep, "/"), origin)
        return text


@dataclass
class Allowance:
    """What is left to one file of the limits, which zips inside it share."""

    label: str
    packed: int
    size: int = 0
    files: int = 0

    def spend(self, members: list[zipfile.ZipInfo]) -> None:
        # zipfile never yields more of a member than its stated size, so the stated sizes can be trusted.
        self.size += sum(member.file_size for member in members)
        limits.check_size(self.label, self.size, limits.UNZIPPED_BYTES, "when unzipped")
        if self.size > limits.ZIP_RATIO_FROM:
            limits.check(self.label, self.size // self.packed, limits.ZIP_RATIO, "times its size when unzipped")
        for member in members:
            if member.flag_bits & _ENCRYPTED:
                raise InputError(f"{self.label} needs a password. Unzip it first.")
            # The other methods expand a block whole, whatever its size.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{self.label} is compressed in an unusual way. Unzip it first.")

    def open(self, path: Path) -> zipfile.ZipFile:
        with path.open("rb") as file:
            # Listing a million members takes seconds, so the size of the list is read first.
            end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        listed = max(end[4], end[5] // limits.ZIP_LISTING_BYTES) if end else 0
        limits.check(self.label, self.files + listed, limits.ZIP_FILES, "files")
        archive = zipfile.ZipFile(path)
        self.files += len(archive.infolist())
        return archive


@contextmanager
def unpacked(paths: Iterable[Path]) -> Iterator[Unpacked]:
    """Expand the zip files among these paths and inside these folders. An InputError from within names them."""
    result = Unpacked()
    with tempfile.TemporaryDirectory(prefix="edge-copilot-") as scratch:
        try:
            for path in paths:
                zipped = _is_zip(path.name) and path.is_file()
                if not zipped:
                    result.paths.append(path)
                for file in [path] if zipped else _zips_under(path):
                    folder = Path(scratch, str(len(result.paths)), file.stem.strip(". ") or "zip")
                    _expand(file, folder, Allowance(str(file), max(1, file.stat().st_size)), result, 1)
                    result.paths.append(folder)
            yield result
        except InputError as error:
            error.args = (result.shown(str(error)),)
            if isinstance(error, Ambiguous):
                error.doubt = result.shown(error.doubt)
            raise


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "~$"))


def _zips_under(path: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
        files = (Path(folder, name) for name in sorted(names) if _is_zip(name) and not _is_hidden(name))
        yield from filter(Path.is_file, files)


def _expand(file: Path, folder: Path, allowance: Allowance, result: Unpacked, depth: int) -> None:
    limits.check(allowance.label, depth, limits.ZIP_DEPTH, "zip files inside each other")
    result._origins[str(folder)] = str(file)
    inner = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with allowance.open(file) as archive:
            members = _wanted(file, archive, result)
            allowance.spend([member for member, _ in members])
            for member, name in members:
                most = limits.UNZIPPED_BYTES if _is_zip(name.name) else limits.FILE_BYTES
                limits.check_size(f"{file}/{name}", member.file_size, most, "when unzipped")
                target = local_path(folder, str(name))
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("xb") as copy:
                    shutil.copyfileobj(source, copy)
                if _is_zip(target.name):
                    inner.append(target)
    except FileExistsError as error:
        raise InputError(f"{file} holds two files named {Path(error.filename).name}.") from error
    except ZIP_FAULTS as error:
        raise InputError(f"{file} cannot be unzipped: {error}.") from error
    for target in inner:
        _expand(target, target.with_name(f"{target.stem} (unzipped)"), allowance, result, depth + 1)
        target.unlink()


def _wanted(file: Path, archive: zipfile.ZipFile, result: Unpacked) -> list[tuple[zipfile.ZipInfo, PurePosixPath]]:
    """The members that an import can read. Photos, which may be most of a survey's export, stay packed."""
    wanted, others = [], []
    for member in archive.infolist():
        name = PurePosixPath(member.filename.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts or any(part[1:2] == ":" for part in name.parts):
            raise InputError(f"{file} holds a file with a path that leads out of it: {member.filename[:80]!r}.")
        limits.check(f"A path in {file}", len(name.parts), limits.ZIP_FOLDER_DEPTH, "folders inside each other")
        if member.is_dir() or any(map(_is_hidden, name.parts)):
            continue
        if name.suffix.lower() in (*DOCUMENT_SUFFIXES, *_ALSO_READ) or is_sheet_suffix(name.suffix):
            wanted.append((member, name))
        else:
            others.append(name.name)
    if others:
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        result.notes.append(result.shown(f"{file}: not a table or a document, so not read: {others[0]}{more}."))
    return wanted
