"""What the protocol needs from a remote: a store of named objects, one kind of which can be created only once."""

import json
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

from edge_sync import objects
from edge_sync.errors import Damaged, SyncError, Unreachable

T = TypeVar("T")
MAX_APPEND_TRIES, TRIES_A_NUMBER = 200, 3
READ_TRIES = 2


class Remote(ABC):
    def __init__(self, address: str) -> None:
        self.address = address
        self.requests = self.bytes_sent = self.bytes_received = 0
        # How far the remote's clock is ahead of this device's, where it has one.
        self.clock_ahead: timedelta | None = None

    @abstractmethod
    def open(self, may_create: bool) -> None:
        """Check that this is a remote that this release can use, or make an empty place one."""

    @abstractmethod
    def names(self, folder: str, after: str = "") -> list[str]:
        """The keys in a folder and those below it that sort after `after`."""

    @abstractmethod
    def read(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each key with its object, or with None if there is none."""

    @abstractmethod
    def exists(self, key: str) -> bool: ...

    @abstractmethod
    def write(self, key: str, data: bytes) -> None:
        """Store an object whole and durably, or not at all."""

    @abstractmethod
    def append(self, note: bytes, top: int) -> int:
        """Store a note under the first free number, which is after `top`, and return that number."""

    def notes_from(self, first: int) -> list[int]:
        keys = self.names(objects.JOURNAL, objects.note_key(first - 1) if first else "")
        return [number for key in keys if (number := objects.note_number(key))]

    def finish(self, about_device: Callable[[], dict[str, str]]) -> None:  # noqa: B027 (only a base wants to know)
        """Say that a sync has ended."""

    def close(self) -> None:  # noqa: B027
        pass

    def count(self, sent: int = 0, received: int = 0) -> None:
        self.requests += 1
        self.bytes_sent += sent
        self.bytes_received += received


class PlainRemote(Remote):
    """A remote with no program of ours behind it, where devices settle the order of notes among themselves."""

    @abstractmethod
    def create(self, key: str, data: bytes) -> bool:
        """Like `write`, but False if the key is taken."""

    @abstractmethod
    def start(self) -> None:
        """Make this place a remote if it is empty, and refuse otherwise."""

    def open(self, may_create: bool) -> None:
        marker = dict(self.read([objects.MARKER]))[objects.MARKER]
        if marker is None:
            if not may_create:
                raise Unreachable(
                    f"{self.address} holds no remote now. If it is a drive or a share, connect it. "
                    "To start a new remote there, name it: sync followed by its address."
                )
            self.start()
            return
        try:
            newer = json.loads(marker)["format"] > objects.FORMAT
        except (ValueError, TypeError, KeyError, RecursionError):
            # It holds nothing that the notes and segments do not also say.
            self.write(objects.MARKER, self.marker())
            return
        if newer:
            raise SyncError(f"{self.address} was made by a newer release. Upgrade Edge Copilot.")

    @staticmethod
    def marker() -> bytes:
        return json.dumps({"format": objects.FORMAT}).encode()

    def append(self, note: bytes, top: int) -> int:
        for tries in range(MAX_APPEND_TRIES):
            if tries > 1:
                time.sleep(random.uniform(0, min(0.01 * tries, 0.5)))
            if tries:
                # S3 may refuse both of two writers, with a 409. A folder whose note is gone refuses for good.
                top = max(self.notes_from(top + 1), default=top + (tries > TRIES_A_NUMBER))
            if self.create(objects.note_key(top + 1), note):
                return top + 1
        raise Unreachable(f"{self.address} is too busy. Try again later.")


def fetch(remote: Remote, keys: Sequence[str], parse: Callable[[str, bytes], T]) -> Iterator[tuple[str, T | None]]:
    """Each object parsed, or None if it is missing or damaged on a second reading too."""
    for _ in range(READ_TRIES):
        failed = []
        for key, data in remote.read(keys) if keys else ():
            try:
                if data is None:
                    raise Damaged("it is missing")
                parsed = parse(key, data)
            except Damaged:
                failed.append(key)
            else:
                yield key, parsed
        keys = failed
    yield from ((key, None) for key in keys)
