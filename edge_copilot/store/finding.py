"""Which files an import covers, and what the pack says each one holds."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.packs import Pack, builtin_files, builtin_names, load_pack
from edge_copilot.store.log import DOCUMENT
from edge_copilot.store.reading import MAX_RECORD_CHARACTERS, decode, json_lines
from edge_copilot.store.rows import BadRecord, dig
from edge_copilot.store.shelves import place_in

MAX_FILES = 1_000_000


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
            files += [f"{folder}/{name}" for name in sorted(names) if not name.startswith(".")]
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
    sources = [source for source in pack.sources.values() if source.path.endswith(f".{suffix}")]
    named = [source for source in sources if source.path.rpartition("/")[2].lower() == name.lower()]
    if named:
        return Found(path, place_in(named[0].path, path), tuple(source.name for source in named))
    shelves = [shelf for shelf in pack.shelves.values() if shelf.path.endswith(f".{suffix}")]
    for shelf in shelves:
        if place := place_in(shelf.path, path):
            return Found(path, place, (DOCUMENT,))
    if documents is not None and (folder := next((s.default for s in shelves if s.default), None)):
        return Found(path, documents.get(name) or f"{folder}/{name}", (DOCUMENT,))
    if suffix in ("jsonl", "ndjson") and Path(path).is_file() and (source := _source_by_content(pack, path)):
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


def matching_builtin(files: list[str]) -> str:
    """The content of a pack entry for the first shipped pack that knows any of the files."""
    for name in builtin_names():
        pack = load_pack(builtin_files(name))
        if any(identify(pack, path) for path in files):
            return json.dumps({"builtin": name})
    raise InputError(
        f"None of the {len(files)} files fits a pack that ships with this release ({', '.join(builtin_names())}). "
        "Name your own with --pack FOLDER."
    )
