"""The model's state after each fixed prefix, kept on disk so that switching between prefixes is quick."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from edge_models.library import whole_file
from edge_models.llama import Engine, Tokens
from edge_models.requests import ModelError

DEFAULT_LIMIT = 3 * 2**30
_BLOCK = 2**20
_ABANDONED_AFTER = 3600  # seconds; no live process takes this long to write a state


class PrefixStore:
    """Files are named KEY.CHECKSUM.state. Trouble with the disk costs time, never an answer."""

    def __init__(self, folder: Path, engine: Engine, model: Path, limit: int = DEFAULT_LIMIT) -> None:
        self._folder, self._engine, self._limit = folder, engine, limit
        self._model = _fingerprint(model)
        self._checked: set[tuple[Path, int, int]] = set()

    def restore(self, tokens: Tokens) -> bool:
        for path in list(self._folder.glob(f"{self._key(tokens)}.*.state")):
            with suppress(OSError):
                if self._is_intact(path) and self._engine.restore(path, tokens):
                    _mark_used(path)
                    return True
                path.unlink()
        return False

    def save(self, tokens: Tokens) -> bool:
        """Save the engine's state, which must end exactly at the end of `tokens`. Says whether it was kept."""
        key = self._key(tokens)
        unnamed = self._folder / f"{key}.{os.getpid()}.new"
        with suppress(OSError, ModelError):
            with whole_file(unnamed) as part:
                if not self._engine.save(part, tokens):
                    raise OSError("llama.cpp could not write the state")
            path = unnamed.replace(self._folder / f"{key}.{_checksum(unnamed)}.state")
            self._checked.add(_stamp(path))
            _mark_used(path)
            with suppress(OSError):
                self._evict()
            return path.exists()
        return False

    def _key(self, tokens: Tokens) -> str:
        return hashlib.sha256(f"{self._model}{self._engine.settings}{tokens}".encode()).hexdigest()[:32]

    def _is_intact(self, path: Path) -> bool:
        """llama.cpp checks a state's structure but not its numbers, and wrong numbers would give wrong answers."""
        stamp = _stamp(path)
        if stamp not in self._checked and _checksum(path) == path.name.split(".")[1]:
            self._checked.add(stamp)
        return stamp in self._checked

    def _evict(self) -> None:
        for path in [*self._folder.glob("*.part"), *self._folder.glob("*.new")]:
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                path.unlink()
        room = self._limit
        for path in sorted(self._folder.glob("*.state"), key=lambda path: -path.stat().st_atime_ns):
            size = path.stat().st_size
            if size > room:
                path.unlink()
            else:
                room -= size


def _mark_used(path: Path) -> None:
    with suppress(OSError):  # eviction goes by access time, which many systems don't keep up
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))


def _stamp(path: Path) -> tuple[Path, int, int]:
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns


def _checksum(path: Path) -> str:
    """A hash of each page's sum. A state is hundreds of megabytes, and sha256 of it all would outlast the answer."""
    digest = hashlib.sha256()
    block = np.zeros(_BLOCK, np.uint8)
    with path.open("rb") as file:
        while size := file.readinto(block.data):
            block[size:] = 0
            digest.update(block.view(np.uint64).reshape(-1, 512).sum(axis=1).tobytes())
        digest.update(str(file.tell()).encode())
    return digest.hexdigest()[:16]


def _fingerprint(model: Path) -> str:
    """A hash of samples of the model, with its size and date: reading gigabytes at every start is too slow."""
    _, size, modified = _stamp(model)
    digest = hashlib.sha256(f"{size} {modified}".encode())
    with model.open("rb") as file:
        for sample in range(32):
            file.seek(size * sample // 32)
            digest.update(file.read(4096))
    return digest.hexdigest()
