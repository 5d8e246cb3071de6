"""A base station as a remote."""

import json
import os
import socket
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from http import HTTPStatus
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from edge_sync import objects, wire
from edge_sync.errors import Damaged, SyncError, Unreachable
from edge_sync.pairing import Code, Keyring, pin_of
from edge_sync.remotes.remote import Remote

CONNECT_SECONDS = 10
SILENCE_SECONDS = 60
_PAIR = "Get a code from `base pair` on the base, then run: sync {address} --code CODE"


def pair(home: str | os.PathLike[str], address: str, code: str | None = None) -> str:
    """Pair with a base and return its address. The code may instead follow a `#`, as it does in the QR code."""
    if not address.lower().startswith("https://"):
        raise SyncError("A pairing code goes with the base's address: sync https://BASE:PORT --code CODE")
    address, _, attached = address.partition("#")
    with closing(BaseRemote(address, Path(home))) as remote:
        remote.pair(Code.read(code or attached))
        return remote.address


class BaseRemote(Remote):
    def __init__(self, address: str, home: Path) -> None:
        try:
            url = urlsplit(address)
            self.host, self.port = url.hostname or "", url.port or wire.DEFAULT_PORT
            if not self.host.encode("idna") or url.path.strip("/") or url.query or url.username or " " in self.host:
                raise ValueError(address)
        except ValueError as error:
            raise SyncError(f"{address!r} is not a base's address. Write it as https://HOST:PORT.") from error
        super().__init__(f"https://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}")
        self.keyring = Keyring(home)
        self._connection: HTTPSConnection | None = None
        # The certificate that every connection must show, once it is known.
        self._pin: str | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connect(self) -> HTTPSConnection:
        # No authority signs a base's certificate, and no date is checked, as a device's clock may be wrong.
        # The pin is checked in their place, before anything is sent.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        connection = HTTPSConnection(self.host, self.port, timeout=CONNECT_SECONDS, context=context)
        connection.auto_open = False
        try:
            connection.connect()
            connection.sock.settimeout(SILENCE_SECONDS)
            connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._require_known(pin_of(connection.sock.getpeercert(binary_form=True) or b""))
        except BaseException:
            connection.close()
            raise
        return connection

    def _require_known(self, shown: str) -> None:
        if self._pin is None and self.keyring.token(shown):
            self._pin = shown
        if shown != self._pin:
            raise SyncError(
                f"The certificate of {self.address} is not the one that this device's pairing code named, "
                "so nothing was sent. Check the address and the code. "
                f"If the base is new: {_PAIR.format(address=self.address)}"
            )

    def _request(self, method: str, path: str, body: bytes = b"") -> bytes:
        reused = self._connection is not None
        try:
            connection = self._connection = self._connection or self._connect()
            token = None if path == "pair" else self.keyring.token(self._pin or "")
            connection.request(method, wire.PREFIX + path, body, {"Authorization": f"Bearer {token}"} if token else {})
            response = connection.getresponse()
            reply = response.read()
        except (OSError, HTTPException) as error:
            self.close()
            # The base hangs up on a connection that is idle while a device stores what it fetched.
            if reused and not isinstance(error, TimeoutError):
                return self._request(method, path, body)
            reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise Unreachable(
                f"{self.address} cannot be reached ({reason}). What was not sent is still waiting."
            ) from error
        self.count(len(body), len(reply))
        if response.will_close:
            self.close()
        if response.status != HTTPStatus.OK:
            passing = response.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
            said = "".join(filter(str.isprintable, reply[:500].decode(errors="replace")))
            raise (Unreachable if passing else SyncError)(f"{self.address} refused: {said}")
        return reply

    def _ask(self, path: str, question: object) -> Any:
        try:
            return json.loads(objects.unpack(self._request("POST", path, _packed(question))))
        except (Damaged, ValueError) as error:
            raise Unreachable(f"The reply from {self.address} cannot be read.") from error

    def pair(self, code: Code) -> None:
        self._pin = code.pin
        asked = {"secret": code.secret, "nonce": self.keyring.nonce(code), "name": socket.gethostname()}
        self.keyring.keep(code.pin, self._ask("pair", asked)["token"])

    def open(self, may_create: bool) -> None:
        if self.keyring.is_empty:
            raise SyncError(f"This device is not paired with {self.address}. {_PAIR.format(address=self.address)}")
        hello = self._ask("hello", {})
        if hello["format"] > objects.FORMAT:
            raise SyncError(f"{self.address} runs a newer release. Upgrade Edge Copilot.")
        self.clock_ahead = datetime.fromisoformat(hello["now"]) - datetime.now(UTC)

    def names(self, folder: str, after: str = "") -> list[str]:
        return list(self._ask("names", {"folder": folder, "after": after}))

    def read(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
        done, most = 0, wire.KEYS_A_READ
        while asked := list(keys[done : done + most]):
            found = list(wire.frames(self._request("POST", "read", _packed({"keys": asked}))))
            if not found:
                raise Unreachable(f"The reply from {self.address} cannot be read.")
            yield from zip(asked, found, strict=False)
            # Where few objects fill a reply, naming a thousand each time would cost more than they do.
            done, most = done + len(found), min(2 * len(found), wire.KEYS_A_READ)

    def exists(self, key: str) -> bool:
        return bool(self._ask("exists", {"key": key}))

    def write(self, key: str, data: bytes) -> None:
        self._request("PUT", f"objects/{key}", data)

    def append(self, note: bytes, top: int) -> int:
        return int(json.loads(objects.unpack(self._request("POST", "append", note))))

    def finish(self, about_device: Callable[[], dict[str, str]]) -> None:
        self._ask("finish", about_device())


def _packed(value: object) -> bytes:
    return objects.pack(json.dumps(value).encode())
