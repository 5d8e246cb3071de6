"""Writing files so that a kill, a pulled stick or a power cut leaves them whole or absent."""

import errno
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from edge_copilot import portable
from edge_copilot.store.blobs import flush_folder


def write_flushed(path: Path, chunks: Iterable[bytes], mode: int = 0o666) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.writelines(chunks)
        file.flush()
        portable.flush(file.fileno())


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush_folder(folder.parent)


def write_whole(path: Path, chunks: Iterable[bytes], scratch: Path | None = None, mode: int = 0o666) -> None:
    """`scratch` is a folder on the same disk, and must exist."""
    temporary = (scratch or path.parent) / f".{secrets.token_hex(8)}.part"
    try:
        write_flushed(temporary, chunks, mode)
        make_folder(path.parent)
        portable.rename(temporary, path)
        flush_folder(path.parent)
    finally:
        with suppress(OSError):
            temporary.unlink()


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC))


def trouble(place: object, error: OSError) -> str:
    if is_full(error):
        return f"The disk that holds {place} is full. Free some space."
    return f"{place} cannot be used: {error.strerror or error}."
