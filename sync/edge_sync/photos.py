"""Photos and other files, which travel in parts."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from edge_copilot.store.blobs import blob_path
from edge_sync import objects
from edge_sync.errors import Damaged
from edge_sync.files import write_whole
from edge_sync.objects import PART_BYTES, Part
from edge_sync.staging import Staging, home_disk


def parts_in(home: Path, blob: str) -> list[Part]:
    """A blob's parts, or none if this device lacks it. Raises `Damaged` if its copy has changed."""
    whole, digests = sha256(), []
    try:
        with blob_path(home, blob).open("rb") as file:
            while data := file.read(PART_BYTES):
                whole.update(data)
                digests.append(objects.digest(data))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise Damaged(str(error)) from error
    if whole.hexdigest() != blob:
        raise Damaged("its hash is wrong")
    digests = digests or [objects.digest(b"")]
    return [Part(blob, number, len(digests), digest) for number, digest in enumerate(digests)]


def read_part(home: Path, part: Part) -> bytes | None:
    try:
        with blob_path(home, part.blob).open("rb") as file:
            file.seek(part.number * PART_BYTES)
            return part.check(file.read(PART_BYTES))
    except (OSError, Damaged):
        return None


def complete_set(keys: list[str]) -> list[Part]:
    """A blob's parts in order, once all of them are among the keys."""
    parts = {part.number: part for part in map(objects.part_of, keys)}
    total = parts[0].total if 0 in parts else 0
    return [parts[number] for number in range(total)] if all(number in parts for number in range(total)) else []


def assemble(staging: Staging, parts: list[Part]) -> None:
    blob = parts[0].blob

    def checked() -> Iterator[bytes]:
        whole = sha256()
        for part in parts:
            whole.update(data := staging.get(part.key))
            yield data
        if whole.hexdigest() != blob:
            raise Damaged("its parts do not make the file")

    with home_disk(staging.home):
        write_whole(blob_path(staging.home, blob), checked(), scratch=staging.home / "incoming")
