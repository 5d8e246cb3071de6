"""A base's pairing codes, its devices, and what it has taken from its inbox."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import apsw

from edge_copilot.errors import InputError
from edge_copilot.store.database import explained, open_database, transaction
from edge_copilot.times import stamp
from edge_sync.pairing import SECRET_BYTES

MAX_TEXT = 100
MIGRATIONS = [
    """
    CREATE TABLE codes (digest TEXT PRIMARY KEY, name TEXT NOT NULL, expires TEXT NOT NULL, device TEXT) WITHOUT ROWID;
    CREATE TABLE devices (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, paired TEXT, revoked TEXT, last_sync TEXT,
        app TEXT, model TEXT, pack TEXT) WITHOUT ROWID;
    CREATE TABLE inbox (name BLOB PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    """
]


class Device(NamedTuple):
    id: str
    name: str
    paired: str | None
    revoked: str | None
    last_sync: str | None
    app: str | None
    model: str | None
    pack: str | None


def _now(later: timedelta = timedelta()) -> str:
    return stamp(datetime.now(UTC) + later)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def _tidy(text: str) -> str:
    return "".join(filter(str.isprintable, text))[:MAX_TEXT]


class Registry:
    """Any thread may use it, and so may another process while the base runs."""

    def __init__(self, path: Path) -> None:
        self.path, self._db = path, open_database(path, MIGRATIONS)
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _reading(self) -> Iterator[apsw.Connection]:
        with self._lock, explained(self.path):
            yield self._db

    @contextmanager
    def _writing(self) -> Iterator[apsw.Connection]:
        with self._lock, transaction(self._db):
            yield self._db

    @property
    def address(self) -> str | None:
        """Where the base listened last."""
        with self._reading() as db:
            found: str | None = db.execute("SELECT value FROM settings WHERE name = 'address'").get
        return found

    def set_address(self, address: str) -> None:
        with self._writing() as db:
            db.execute("INSERT OR REPLACE INTO settings VALUES ('address', ?)", (address,))

    def taken_from_inbox(self) -> dict[bytes, str]:
        with self._reading() as db:
            return dict(db.execute("SELECT name, digest FROM inbox"))

    def note_taken(self, name: bytes, digest: str) -> None:
        with self._writing() as db:
            db.execute("INSERT OR REPLACE INTO inbox VALUES (?, ?)", (name, digest))

    def issue(self, names: list[str], valid: timedelta) -> list[str]:
        """A secret for each name. An empty name leaves the device to give its own."""
        issued = [secrets.token_hex(SECRET_BYTES) for _ in names]
        with self._writing() as db:
            rows = [(_digest(secret), _tidy(name), _now(valid)) for secret, name in zip(issued, names, strict=True)]
            db.executemany("INSERT INTO codes VALUES (?, ?, ?, NULL)", rows)
        return issued

    def redeem(self, secret: str, nonce: str, own_name: str) -> str | None:
        """The new device's id. The same device may ask again, in case the reply was lost; no other may."""
        device = _digest(nonce)[:12]
        with self._writing() as db:
            name = db.execute(
                """UPDATE codes SET device = ?1 WHERE digest = ?2 AND (device = ?1 OR device IS NULL AND expires > ?3)
                RETURNING name""",
                (device, _digest(secret), _now()),
            ).get
            if name is None:
                return None
            sql = "INSERT OR IGNORE INTO devices (id, name, paired) VALUES (?, ?, ?)"
            db.execute(sql, (device, name or _tidy(own_name), _now()))
        return device

    def cancel_codes(self) -> int:
        with self._writing() as db:
            db.execute("DELETE FROM codes WHERE device IS NULL")
            return db.changes()

    def admit(self, device: str) -> bool:
        """Whether a device with a valid token may sync. One that paired after this base's backup is listed again."""
        with self._reading() as db:
            allowed = db.execute("SELECT revoked IS NULL FROM devices WHERE id = ?", (device,)).get
        if allowed is None:
            with self._writing() as db:
                db.execute("INSERT OR IGNORE INTO devices (id, name) VALUES (?, '')", (device,))
        return bool(allowed != 0)

    def note_sync(self, device: str, app: str, model: str, pack: str) -> None:
        with self._writing() as db:
            sql = "UPDATE devices SET last_sync = ?, app = ?, model = ?, pack = ? WHERE id = ?"
            db.execute(sql, (_now(), *map(_tidy, (app, model, pack)), device))

    def devices(self) -> list[Device]:
        with self._reading() as db:
            return list(map(Device._make, db.execute("SELECT * FROM devices ORDER BY name, id")))

    def revoke(self, wanted: str) -> Device:
        """`wanted` is a device's id, or its name if no other has the same."""
        devices = self.devices()
        named = [device for device in devices if wanted and device.name == wanted]
        found = [d for d in devices if d.id == wanted] or [d for d in named if not d.revoked] or named[:1]
        if not found:
            raise InputError(f"There is no device {wanted!r}. `base devices` lists them.")
        if len(found) > 1:
            raise InputError(f"Several devices are called {wanted!r}. Give an id: {', '.join(d.id for d in found)}.")
        with self._writing() as db:
            db.execute("UPDATE devices SET revoked = coalesce(revoked, ?) WHERE id = ?", (_now(), found[0].id))
        return found[0]
