"""Resumable, verified downloads. A file gets its name only once it is whole."""

import hashlib
import os
import time
from http.client import HTTPException
from pathlib import Path
from typing import NoReturn
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tqdm import tqdm

from edge_models.requests import ModelError

_BLOCK = 2**20
_REFUSALS = {401, 403, 404, 410, 451}
# Seconds to wait after each attempt in a row that brought nothing new.
_PAUSES = (1.0, 3.0)


class Refused(ModelError):
    """The server will not give this file, so trying again is pointless."""


class Unreachable(ModelError):
    """The server did not answer, or kept breaking off."""


def download(url: str, target: Path, size: int, sha256: str, progress: bool = True) -> None:
    """Fetch `url` to `target`, continuing an earlier attempt if there is one."""
    if target.is_file() and digest(target) == sha256:
        return
    part = target.with_name(target.name + ".part")
    target.parent.mkdir(parents=True, exist_ok=True)
    resumed = _size(part) > 0
    hidden = not progress or size < 10 * _BLOCK
    with tqdm(desc=target.name, total=size, unit="B", unit_scale=True, mininterval=1, disable=hidden) as bar:
        _fill(url, part, size, bar)
    if digest(part) == sha256:
        part.replace(target)
        return
    part.unlink()
    if not resumed:
        raise ModelError(f"{target.name} does not match its sha256, so it was deleted. It came from {url}.")
    download(url, target, size, sha256, progress)  # the fault may have been in the part that was already here


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _fill(url: str, part: Path, size: int, bar: "tqdm[NoReturn]") -> None:
    pauses = iter(_PAUSES)
    while (before := _size(part)) < size:
        try:
            _continue(url, part, size, bar)
        except Unreachable:
            if _size(part) > before:
                pauses = iter(_PAUSES)
            elif (pause := next(pauses, None)) is not None:
                time.sleep(pause)
            else:
                raise


def _continue(url: str, part: Path, size: int, bar: "tqdm[NoReturn]") -> None:
    position = _size(part)
    headers = {"User-Agent": "edge-copilot"} | ({"Range": f"bytes={position}-"} if position else {})
    timeout = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    try:
        response = urlopen(Request(url, headers=headers), timeout=int(timeout) if timeout.isdecimal() else 30)
    except HTTPError as error:
        error.close()
        kind = Refused if error.code in _REFUSALS else Unreachable
        raise kind(f"{url} answered HTTP {error.code}.") from error
    except (OSError, HTTPException, ValueError) as error:
        raise Unreachable(f"Cannot reach {url}: {getattr(error, 'reason', error)}.") from error

    # Writing by position, not by appending, keeps the file right even if two downloads run at once.
    part.touch()
    with response, part.open("r+b") as file:
        if response.status != 206:  # the server ignored the range
            position = 0
        file.seek(position)
        bar.n = bar.last_print_n = bar.initial = position
        while position < size:
            try:
                block = response.read1(min(_BLOCK, size - position))
            except (OSError, HTTPException):
                block = b""
            if not block:
                raise Unreachable(f"{url} broke off at {position:,} of {size:,} bytes. Try again to resume.")
            file.write(block)
            position += len(block)
            bar.update(len(block))
        file.flush()
        os.fsync(file.fileno())
