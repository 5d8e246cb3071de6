"""Pairing codes, and the keys that a device holds for the bases that it has paired with."""

import base64
import binascii
import json
import re
import secrets
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from edge_sync import files
from edge_sync.errors import SyncError
from edge_sync.staging import home_disk

SECRET_BYTES, PIN_BYTES = 9, 16
KEYRING_FORMAT = 1
# Base 32 has no 0, 1 or 8, so these can only be misread letters.
_MISREAD = str.maketrans("018", "OIB")


def pin_of(certificate: bytes) -> str:
    return sha256(certificate).digest()[:PIN_BYTES].hex()


class Code(NamedTuple):
    """`secret` proves the device to the base, and `pin` proves the base to the device. Both are in hex."""

    secret: str
    pin: str

    def __str__(self) -> str:
        letters = base64.b32encode(bytes.fromhex(self.secret + self.pin)).decode()
        return "-".join(letters[start : start + 5] for start in range(0, len(letters), 5))

    @classmethod
    def read(cls, text: str) -> "Code":
        try:
            data = base64.b32decode(re.sub(r"[\s\-–—]", "", text).upper().translate(_MISREAD))
        except (binascii.Error, ValueError):
            data = b""
        if len(data) != SECRET_BYTES + PIN_BYTES:
            raise SyncError("That is not a pairing code. A code is eight groups of five letters and digits.")
        return cls(data[:SECRET_BYTES].hex(), data[SECRET_BYTES:].hex())


class Keyring:
    """Tokens are filed under the base's certificate, so a base that moves to another address is still known."""

    def __init__(self, home: Path) -> None:
        self.home, self.path = home, home / "pairings.json"
        self._said: dict[str, Any] = {"format": KEYRING_FORMAT, "tokens": {}, "nonces": {}}
        with home_disk(home):
            text = self.path.read_bytes() if self.path.exists() else None
        if text is None:
            return
        try:
            said = json.loads(text)
            if said["format"] > KEYRING_FORMAT:
                raise SyncError(f"{self.path} comes from a newer release. Upgrade Edge Copilot.")
            self._said |= {name: dict(said[name]) for name in ("tokens", "nonces")}
        except (ValueError, TypeError, KeyError) as error:
            raise SyncError(f"{self.path} is damaged. Delete it, and pair again with a new code.") from error

    def token(self, pin: str) -> str | None:
        token: str | None = self._said["tokens"].get(pin)
        return token

    @property
    def is_empty(self) -> bool:
        return not self._said["tokens"]

    def nonce(self, code: Code) -> str:
        """What this device goes by when it uses a code. It is saved first, so that a lost reply does not spend it."""
        name = sha256(str(code).encode()).hexdigest()[:16]
        if name not in self._said["nonces"]:
            self._said["nonces"][name] = secrets.token_hex(16)
            self._save()
        return str(self._said["nonces"][name])

    def keep(self, pin: str, token: str) -> None:
        self._said["tokens"][pin] = token
        self._save()

    def _save(self) -> None:
        with home_disk(self.home):
            files.make_folder(self.home)
            files.write_whole(self.path, [json.dumps(self._said).encode()], mode=0o600)
