"""What a base and its devices agree on."""

import struct
from collections.abc import Iterator

DEFAULT_PORT = 8765
PREFIX = "/v1/"
KEYS_A_READ = 1000
# A reply to `read` stops at this size, and the device asks again for the rest.
BYTES_A_READ = 256 * 1024
_LENGTH = struct.Struct(">i")


def frame(data: bytes | None) -> bytes:
    return _LENGTH.pack(-1) if data is None else _LENGTH.pack(len(data)) + data


def frames(body: bytes) -> Iterator[bytes | None]:
    start = 0
    while start + _LENGTH.size <= len(body):
        (length,) = _LENGTH.unpack_from(body, start)
        start += _LENGTH.size + max(length, 0)
        yield None if length < 0 else body[start - length : start]
