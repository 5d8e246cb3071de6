"""What an export gives, and writing it without harming what is there."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import apsw

from edge_copilot.datafiles import wording
from edge_copilot.errors import InputError

SAY = wording(__package__, "english.toml")


@dataclass
class Exported:
    data: bytes
    # What the file could not hold, for the user.
    warnings: list[str] = field(default_factory=list)

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.data)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    draft = path.parent / f".{secrets.token_hex(6)}.part"
    try:
        draft.touch()
        yield draft
        draft.replace(path)
    except (OSError, ValueError, apsw.FullError, apsw.IOError) as error:
        raise InputError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from error
    finally:
        with suppress(OSError, ValueError):
            draft.unlink()
