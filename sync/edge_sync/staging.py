"""Downloads that are checked but not yet stored. They outlive a dropped link, so the next sync goes on from there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edge_copilot.errors import StoreError
from edge_sync import objects
from edge_sync.errors import Damaged
from edge_sync.files import trouble


@contextmanager
def home_disk(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{trouble(home, error)} Nothing was lost.") from error


class Staging:
    """Nothing here is flushed to disk: each file is checked again before it is used."""

    def __init__(self, home: Path) -> None:
        self.home = home

    def _path(self, key: str) -> Path:
        return self.home / "incoming" / objects.digest(key.encode())

    def put(self, key: str, data: bytes) -> None:
        with home_disk(self.home):
            self._path(key).parent.mkdir(exist_ok=True)
            self._path(key).write_bytes(data)

    def get(self, key: str) -> bytes:
        with home_disk(self.home):
            return self._path(key).read_bytes()

    def has(self, key: str, check: Callable[[str, bytes], object]) -> bool:
        try:
            check(key, self._path(key).read_bytes())
        except (OSError, Damaged):
            return False
        return True

    def drop(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def clear(self) -> None:
        """Remove what a kill between storing and dropping left behind."""
        with suppress(OSError):
            for path in (self.home / "incoming").iterdir():
                path.unlink()
