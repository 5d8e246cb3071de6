"""Photos and other files, kept under their hash at `<home>/blobs/xx/<sha256>`.

An entry lists the ones that it needs in its meta, under "blobs". A file is only ever there whole.
"""

import json
import os
import re
import secrets
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from edge_copilot import portable
from edge_copilot.errors import InputError, StoreError

MAX_BLOB_BYTES = 100_000_000
_DIGEST = re.compile(r"[0-9a-f]{64}")


def blob_path(home: Path, digest: str) -> Path:
    if not _DIGEST.fullmatch(digest):
        raise StoreError(f"{digest[:80]!r} is not the hash of a file.")
    return home / "blobs" / digest[:2] / digest


def blobs_in(meta: str) -> list[str]:
    """The hashes that an entry's meta lists."""
    said = json.loads(meta) if '"blobs"' in meta else None
    listed = said.get("blobs") if isinstance(said, dict) else None
    return [d for d in listed if isinstance(d, str) and _DIGEST.fullmatch(d)] if isinstance(listed, list) else []


def read_attachment(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise InputError(f"There is no file {file}.")
        if file.stat().st_size > MAX_BLOB_BYTES:
            raise InputError(f"{file} is over the limit of {MAX_BLOB_BYTES // 1_000_000} MB.")
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error
    if not data:
        raise InputError(f"{file} is empty.")
    return data


def put_blob(home: Path, data: bytes) -> str:
    """Keep the bytes, and return their hash once they are on disk."""
    digest = sha256(data).hexdigest()
    path = blob_path(home, digest)
    partial = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if not path.is_file() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            portable.rename(partial, path)
        for folder in (path.parent, path.parent.parent, home):
            flush_folder(folder)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise StoreError(f"A file cannot be kept in {home / 'blobs'}: {error.strerror}. Nothing was saved.") from error
    return digest


def flush_folder(folder: Path) -> None:
    # Windows cannot open a folder, and some file systems cannot flush one.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
