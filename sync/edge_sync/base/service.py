"""What a base answers, and to whom. Nothing here knows about sockets."""

import json
import threading
import time
from collections import defaultdict, deque
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from edge_sync import objects, segments, wire
from edge_sync.base.station import Station
from edge_sync.errors import Damaged
from edge_sync.notes import Note

MAX_WRONG_CODES, WRONG_CODE_SECONDS = 5, 60
MAX_PAIRING_BYTES = 2000
MAX_QUESTION_BYTES = 1_000_000


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def _bad(message: str) -> Refusal:
    return Refusal(HTTPStatus.BAD_REQUEST, message)


def _question(body: bytes, **shape: type) -> list[Any]:
    try:
        said = json.loads(objects.unpack(body, MAX_QUESTION_BYTES))
        if all(isinstance(said[name], kind) for name, kind in shape.items()):
            return [said[name] for name in shape]
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise _bad("The request cannot be read.")


def _reply(value: object) -> bytes:
    return objects.pack(json.dumps(value).encode())


def _stored_key(key: object) -> str:
    """Every key that reaches the disk has matched a pattern of hex digits, so none can lead out of the store."""
    if isinstance(key, str) and (objects.is_object(key) or objects.note_number(key)):
        return key
    raise _bad("That is not the name of anything in the store.")


class Service:
    def __init__(self, station: Station) -> None:
        self.station, self.registry, self.store = station, station.registry, station.objects
        self._appending, self._pairing = threading.Lock(), threading.Lock()
        self._top = max(self.store.notes_from(0), default=0)
        self._wrong_codes: dict[str, deque[float]] = defaultdict(deque)

    def admit(self, path: str, authorization: str) -> tuple[str, int]:
        """Called before a body is read. Returns the device's id, and the most bytes that it may send."""
        if path == f"{wire.PREFIX}pair":
            return "", MAX_PAIRING_BYTES
        device = self.station.identity.device_with(authorization.removeprefix("Bearer "))
        if device is None:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "This device is not paired. Get a code from `base pair`.")
        if not self.registry.admit(device):
            raise Refusal(HTTPStatus.FORBIDDEN, "This device has been revoked. Its records are still on it.")
        return device, objects.MAX_OBJECT_BYTES

    def answer(self, method: str, path: str, body: bytes, device: str, peer: str) -> bytes:
        name = path.removeprefix(wire.PREFIX)
        if method == "PUT" and name.startswith("objects/"):
            return self._write(name.removeprefix("objects/"), body)
        match method, name:
            case "POST", "pair":
                return self._pair(peer, *_question(body, secret=str, nonce=str, name=str))
            case "POST", "hello":
                return _reply({"format": objects.FORMAT, "now": datetime.now(UTC).isoformat()})
            case "POST", "names":
                folder, after = _question(body, folder=str, after=str)
                if folder not in (objects.JOURNAL, objects.SEGMENTS, objects.BLOBS):
                    raise _bad("That is not the name of a folder in the store.")
                return _reply(self.store.names(folder, after))
            case "POST", "exists":
                return _reply(self.store.exists(_stored_key(*_question(body, key=str))))
            case "POST", "read":
                return self._read(*_question(body, keys=list))
            case "POST", "append":
                return self._append(body)
            case "POST", "finish":
                self.registry.note_sync(device, *_question(body, app=str, model=str, pack=str))
                return _reply(True)
        raise Refusal(HTTPStatus.NOT_FOUND, "This base does not know that request. It may need upgrading.")

    def _pair(self, peer: str, secret: str, nonce: str, name: str) -> bytes:
        with self._pairing:
            now = time.monotonic()
            for address, times in list(self._wrong_codes.items()):
                while times and now - times[0] > WRONG_CODE_SECONDS:
                    times.popleft()
                if not times:
                    del self._wrong_codes[address]
            if len(self._wrong_codes[peer]) >= MAX_WRONG_CODES:
                raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "Too many wrong codes. Wait a minute, then try again.")
            if (device := self.registry.redeem(secret, nonce, name)) is None:
                self._wrong_codes[peer].append(now)
                raise Refusal(HTTPStatus.FORBIDDEN, "The pairing code is wrong, used or out of date.")
        return _reply({"token": self.station.identity.token(device)})

    def _read(self, keys: list[object]) -> bytes:
        reply = bytearray()
        for _, data in self.store.read([_stored_key(key) for key in keys[: wire.KEYS_A_READ]]):
            reply += wire.frame(data)
            if len(reply) >= wire.BYTES_A_READ:
                break
        return bytes(reply)

    def _write(self, key: str, data: bytes) -> bytes:
        """The bytes must be the ones that the name promises, so a write can repair an object but never change it."""
        if not objects.is_object(key):
            raise _bad("That is not the name of anything in the store.")
        try:
            if objects.is_segment(key):
                segments.check(key, data)
            else:
                objects.part_of(key).check(data)
        except Damaged as error:
            raise _bad(f"{key} was not stored, because {error}.") from error
        self.store.write(key, data)
        return b""

    def _append(self, note: bytes) -> bytes:
        try:
            Note.decode(note)
        except Damaged as error:
            raise _bad(f"The note was not stored, because {error}.") from error
        with self._appending:
            self._top = number = self.store.append(note, self._top)
        return _reply(number)
