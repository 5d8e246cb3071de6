"""The names of what a remote holds. Each name carries the hash of its content, so nothing can be overwritten."""

import gzip
import re
import zlib
from hashlib import sha256
from typing import NamedTuple

from edge_sync.errors import Damaged

FORMAT = 1
MARKER = "edge-copilot-remote.json"
JOURNAL, SEGMENTS, BLOBS = "journal", "segments", "blobs"
PART_BYTES = 512 * 1024
MAX_OBJECT_BYTES = 32_000_000
MAX_UNPACKED_BYTES = 128_000_000

_SEGMENT = re.compile(r"segments/([0-9a-f]{2})/(\1[0-9a-f]{30})-([0-9a-f]{16})")
_PART = re.compile(r"blobs/([0-9a-f]{2})/(\1[0-9a-f]{62})/([0-9]{5})-([0-9]{5})-([0-9a-f]{32})")
_NOTE = re.compile(r"journal/([0-9]{3})/([0-9]{3})/([0-9]{3})/note")


class Part(NamedTuple):
    """One of the `total` pieces that a photo or other file travels in."""

    blob: str
    number: int
    total: int
    digest: str

    @property
    def key(self) -> str:
        return f"{blob_folder(self.blob)}/{self.number:05}-{self.total:05}-{self.digest}"

    def check(self, data: bytes) -> bytes:
        if digest(data) != self.digest:
            raise Damaged("its hash is wrong")
        return data


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def blob_folder(blob: str) -> str:
    return f"{BLOBS}/{blob[:2]}/{blob}"


def part_of(key: str) -> Part:
    match = _PART.fullmatch(key)
    assert match, key
    return Part(match[2], int(match[3]), int(match[4]), match[5])


def segment_key(writer: str, payload: bytes) -> str:
    name = digest(payload)
    return f"{SEGMENTS}/{name[:2]}/{name}-{writer}"


def writer_of(key: str) -> str:
    return key.rpartition("-")[2]


def is_segment(key: str) -> bool:
    return bool(_SEGMENT.fullmatch(key))


def is_object(key: str) -> bool:
    return is_segment(key) or bool(_PART.fullmatch(key))


def note_key(number: int) -> str:
    # Folders of a thousand, because FAT32 holds few long names in one.
    return f"{JOURNAL}/{number // 1_000_000:03}/{number // 1000 % 1000:03}/{number % 1000:03}/note"


def note_number(key: str) -> int:
    """0 for anything that is not a note."""
    match = _NOTE.fullmatch(key)
    return int("".join(match.groups())) if match else 0


def pack(payload: bytes) -> bytes:
    return gzip.compress(payload, compresslevel=6, mtime=0)


def unpack(data: bytes, limit: int = MAX_UNPACKED_BYTES) -> bytes:
    reader = zlib.decompressobj(wbits=31)
    try:
        payload = reader.decompress(data, limit)
    except zlib.error as error:
        raise Damaged("it cannot be unpacked") from error
    if not reader.eof or reader.unused_data:
        raise Damaged("it has the wrong length")
    return payload
