"""A segment: some of one writer's entries. Whoever holds the entries can make the same segment again."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from edge_copilot.store import blobs, reading
from edge_copilot.store.log import DOCUMENT, KNOWN_KINDS, Entry, entry_hash, version_id
from edge_sync import objects
from edge_sync.errors import Damaged, Unusable

# An import is cut at this size, which is about 200 KB on the wire, so that a dropped link loses little.
SEGMENT_CHARACTERS = 2_000_000
# The hashes of this format of entry are worked out again on arrival. Those of any other travel with it.
_HASHED_FORMAT = 1


def cut(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    segment: list[Entry] = []
    size = 0
    for entry in entries:
        segment.append(entry)
        size += len(entry.content or "") + len(entry.meta) + len(entry.key)
        if size >= SEGMENT_CHARACTERS:
            yield segment
            segment, size = [], 0
    if segment:
        yield segment


def runs(entries: list[Entry]) -> list[list[Entry]]:
    """The stretches in which each entry follows the one before."""
    found: list[list[Entry]] = []
    for entry in entries:
        if found and (found[-1][-1].hash, found[-1][-1].seq + 1) == (entry.previous, entry.seq):
            found[-1].append(entry)
        else:
            found.append([entry])
    return found


def encode(entries: list[Entry]) -> tuple[str, bytes]:
    """A segment's key, and its bytes before compression."""
    writer = entries[0].writer
    body = [[run[0].seq, run[0].previous, [_row(entry) for entry in run]] for run in runs(entries)]
    payload = json.dumps({"format": objects.FORMAT, "writer": writer, "runs": body}, separators=(",", ":")).encode()
    return objects.segment_key(writer, payload), payload


def _row(entry: Entry) -> list[Any]:
    row = [entry.format, entry.kind, entry.collection, entry.key, entry.parents, entry.content, entry.meta]
    return row if entry.format == _HASHED_FORMAT else [*row, entry.version, entry.hash]


def check(key: str, data: bytes) -> bytes:
    """The segment unpacked, if it is the one that the key names."""
    payload = objects.unpack(data)
    if objects.segment_key(objects.writer_of(key), payload) != key:
        raise Damaged("its hash is wrong")
    return payload


def decode(key: str, data: bytes) -> list[Entry]:
    payload = check(key, data)
    try:
        said = json.loads(payload)
        if said["format"] > objects.FORMAT:
            raise Unusable("it comes from a newer release; upgrade Edge Copilot")
        if said["writer"] != objects.writer_of(key):
            raise Unusable("it is filed under another writer")
        entries = [entry for run in said["runs"] for entry in _entries(said["writer"], *run)]
        if not entries:
            raise Unusable("it is empty")
    except Unusable:
        raise
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise Unusable("it is malformed") from error
    return entries


def _entries(writer: str, first: int, previous: str, rows: list[list[Any]]) -> Iterator[Entry]:
    if type(first) is not int or not 0 < first < 2**53:
        raise ValueError(first)
    for seq, (format, kind, collection, key, parents, content, meta, *hashes) in enumerate(rows, first):
        # Only text can be joined, and only whole characters encoded.
        "".join([previous, kind, collection, key, parents, meta, *hashes]).encode()
        if type(format) is not int or not 0 < format < 2**31 or not (content is None or isinstance(content, str)):
            raise ValueError(format)
        if format == _HASHED_FORMAT and not hashes:
            version = version_id(collection, key, parents, content)
            link = entry_hash(writer, seq, format, previous, kind, version, meta)
            _require_readable(kind, collection, key, content, meta)
        elif format > _HASHED_FORMAT:
            version, link = hashes
            (content or "").encode()
        else:
            raise ValueError(hashes)
        yield Entry(writer, seq, format, previous, link, kind, collection, key, version, parents, content, meta)
        previous = link


def _require_readable(kind: str, collection: str, key: str, content: str | None, meta: str) -> None:
    """One entry that the tables could not be derived from would stop every device that received it."""
    if kind not in KNOWN_KINDS:
        return
    is_json = content is not None and not kind == collection == DOCUMENT
    if (is_json and not _is_object(content or "")) or (meta and not _is_object(meta)):
        raise Unusable(f"its entry for {key[:80]!r} is not a JSON object")


def _is_object(text: str) -> bool:
    return isinstance(reading.parse(text.strip(" \t\r\n")), dict)


def blobs_in(entries: Iterable[Entry]) -> set[str]:
    """The hashes of the photos and other files that entries list."""
    found: set[str] = set()
    for entry in (entry for entry in entries if entry.meta):
        # The meta of an entry from a newer release may not be JSON.
        with suppress(ValueError, RecursionError):
            found.update(blobs.blobs_in(entry.meta))
    return found
