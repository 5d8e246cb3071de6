"""The copy of the pack that a home keeps as files, for its owner to edit."""

import json
from hashlib import sha256
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.packs import read_pack_folder
from edge_copilot.store.shared import Store

PACK_FOLDER = "pack"
# Holds the digest of the stored pack that the files began as.
_MARK = ".saved"


def _digest(files: dict[str, str]) -> str:
    return sha256(
        json.dumps({name: text.splitlines() for name, text in files.items()}, sort_keys=True).encode()
    ).hexdigest()


def write_pack(files: dict[str, str], folder: Path) -> None:
    try:
        for name, text in files.items():
            path = folder / name
            # A pack may come from another device, whose names must not lead out of the folder.
            if path.parent in (folder, folder / "sql") and path.suffix in (".toml", ".sql") and not {*"\\:"} & {*name}:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"{error.filename or folder} cannot be written: {error.strerror}.") from error


class PackFolder:
    def __init__(self, store: Store) -> None:
        self.store, self.path = store, store.home / PACK_FOLDER

    def _began_as(self) -> str:
        mark = self.path / _MARK
        return mark.read_text(encoding="ascii", errors="replace") if mark.is_file() else ""

    def edits(self) -> dict[str, str] | None:
        """The files, if the owner has changed them and they are not yet in use."""
        if not (self.path / "pack.toml").is_file():
            return None
        files = read_pack_folder(self.path)
        used = _digest(self.store.pack_files) if self.store.has_pack else ""
        return None if _digest(files) in (self._began_as(), used) else files

    @property
    def overtaken(self) -> bool:
        """Whether another pack has come into use since the files were saved, as by a sync."""
        return self.store.has_pack and _digest(self.store.pack_files) != self._began_as()

    def save(self) -> None:
        """Make the files those of the pack in use."""
        files = self.store.pack_files
        if (self.path / "pack.toml").is_file():
            held = read_pack_folder(self.path)
            for name in held.keys() - files.keys():
                (self.path / name).unlink()
            write_pack({name: text for name, text in files.items() if held.get(name) != text}, self.path)
        else:
            write_pack(files, self.path)
        (self.path / _MARK).write_text(_digest(files), encoding="ascii")
