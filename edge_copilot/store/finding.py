"""Which files an import covers, and what the pack says each one holds."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.intake import DOCUMENT_SUFFIXES, is_sheet_suffix, looks_like_table
from edge_copilot.packs import Pack, Source, builtin_files, builtin_names, load_pack
from edge_copilot.store.log import DOCUMENT
from edge_copilot.store.reading import (
    MAX_FILE_BYTES,
    MAX_RECORD_CHARACTERS,
    decode,
    json_lines,
    json_records,
    read_bytes,
)
from edge_copilot.store.rows import BadRecord, dig
from edge_copilot.store.shelves import place_in

MAX_FILES = 1_000_000
MOST_TRIED = 20
# An export lists the changes made in the field for people to read.
NOT_READ = "/field-changes.jsonl"


@dataclass(frozen=True)
class Found:
    path: str
    # Its path within the pack's layout. A loose file of records has none.
    place: str | None
    collections: tuple[str, ...]


def list_files(paths: Iterable[Path]) -> list[str]:
    files: list[str] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        whole = os.path.abspath(path)  # noqa: PTH100 (resolving links would lose the layout)
        if path.is_file():
            files.append(whole)
        for folder, subfolders, names in os.walk(whole, onerror=_unreadable) if path.is_dir() else ():
            subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
            files += [f"{folder}/{name}" for name in sorted(names) if not name.startswith((".", "~$"))]
            if len(files) > MAX_FILES:
                raise InputError(f"{path} holds more than the limit of {MAX_FILES:,} files.")
    try:
        "".join(files).encode()
    except UnicodeEncodeError as error:
        near = error.object[max(0, error.start - 40) : error.end + 10]
        raise InputError(f"A file's name is not valid text, near {near!a}. Rename it.") from error
    return list(dict.fromkeys(file.replace(os.sep, "/") for file in files))


def _unreadable(error: OSError) -> None:
    raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}.") from error


def identify(pack: Pack, path: str, documents: dict[str, str] | None = None) -> Found | None:
    """What a file holds. Loose documents are taken only given `documents`, the known paths by file name."""
    name = path.rpartition("/")[2]
    suffix = name.rpartition(".")[2].lower()
    shelved = path
    if suffix in ("json", "jsonl"):
        named = [s for s in pack.sources.values() if s.records_path.rpartition("/")[2].lower() == name.lower()]
        if named:
            return Found(path, place_in(named[0].records_path, path), tuple(source.name for source in named))
    elif suffix != "md" and f".{suffix}" in DOCUMENT_SUFFIXES and not is_table(path):
        # Every document is kept as Markdown.
        shelved, name, suffix = f"{path.rpartition('.')[0]}.md", f"{name.rpartition('.')[0]}.md", "md"
    shelves = [shelf for shelf in pack.shelves.values() if shelf.path.endswith(f".{suffix}")]
    for shelf in shelves:
        if place := place_in(shelf.path, shelved):
            return Found(path, place, (DOCUMENT,))
    if documents is not None and (folder := next((s.default for s in shelves if s.default), None)):
        return Found(path, documents.get(name) or f"{folder}/{name}", (DOCUMENT,))
    loose = suffix in ("jsonl", "ndjson") and not pack.inferred
    if loose and Path(path).is_file() and (source := _source_by_content(pack, path)):
        return Found(path, None, (source,))
    return None


def _source_by_content(pack: Pack, path: str) -> str | None:
    try:
        with Path(path).open("rb") as file:
            text, _ = decode(file.read(MAX_RECORD_CHARACTERS))
        for _, _, record in json_lines(text):
            for source in pack.sources.values():
                needed = [source.key, source.time] if isinstance(record, dict) and source.time else []
                if needed and all(dig(record, column) is not None for column in needed):
                    return source.name
    except (OSError, BadRecord):
        pass
    return None


def matching_builtin(files: list[str]) -> str | None:
    """The first shipped pack whose files these are. A file's name alone proves nothing."""
    tables = [path for path in files if is_table(path)]
    for name in builtin_names():
        pack = load_pack(builtin_files(name))
        found = (file for path in tables or files if (file := identify(pack, path)))
        fitting = [file for file in islice(found, MOST_TRIED) if _holds_its_records(pack, file)]
        if any(file.place for file in fitting) or len(fitting) > min(len(tables), MOST_TRIED) / 2:
            return name
    return None


def is_table(path: str) -> bool:
    if path.lower().endswith(".txt"):
        return looks_like_table(path)
    return is_sheet_suffix(f".{path.rpartition('.')[2].lower()}") and not path.endswith(NOT_READ)


def _holds_its_records(pack: Pack, file: Found) -> bool:
    if file.collections == (DOCUMENT,):
        return True
    try:
        text, _ = decode(read_bytes(file.path, MAX_FILE_BYTES))
    except BadRecord:
        return False
    for source in (pack.sources[name] for name in file.collections):
        lines = json_records(text, source.array) if file.path.lower().endswith(".json") else json_lines(text)
        for _, _, record in islice(lines, MOST_TRIED):
            if isinstance(record, dict) and is_mostly_declared(source, list(record)):
                return True
    return False


def is_mostly_declared(source: Source, names: list[str]) -> bool:
    declared = {name for column in source.columns for name in (column, column.partition(".")[0])}
    known = sum(name in declared for name in names)
    return source.key in names and known > 0.7 * len(names) and (not source.time or source.time in names)
