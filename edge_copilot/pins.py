"""PINs keep the people who share a device out of each other's chats and names. They encrypt nothing."""

import hashlib
import hmac
import math
import re
import secrets
import time
from collections.abc import Callable

from edge_copilot.errors import InputError
from edge_copilot.store.database import transaction
from edge_copilot.store.private import PrivateStore

FREE_TRIES, FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 5, 30, 900
_ROUNDS = 200_000
_PERSON, _IT = "person", "it"


class Pins:
    """PINs are required exactly while IT has a passcode on the device."""

    def __init__(self, private: PrivateStore, clock: Callable[[], float] = time.time) -> None:
        self._db, self._clock = private.db, clock

    @property
    def required(self) -> bool:
        return self._exists(_IT, "")

    def has(self, user: str) -> bool:
        return self._exists(_PERSON, user)

    def check(self, user: str, pin: str) -> None:
        if not self.has(user):
            raise InputError(f"{user} has no PIN on this device. Set one in the app, or with `pin set {user}`.")
        self._check(_PERSON, user, pin, "PIN")

    def set(self, user: str, pin: str, current: str = "") -> None:
        if not user:
            raise InputError("A PIN belongs to a person. Say who.")
        if not re.fullmatch(r"[0-9]{4,12}", pin):
            raise InputError("A PIN is 4 to 12 digits.")
        if self.has(user):
            self.check(user, current)
        self._keep(_PERSON, user, pin)

    def remove(self, user: str, current: str) -> None:
        if self.required:
            raise InputError("IT requires PINs on this device, so yours can be changed but not removed.")
        self.check(user, current)
        self._drop(_PERSON, user)

    def reset(self, user: str, passcode: str = "") -> None:
        """Drop a forgotten PIN. The person's chats and drafts stay."""
        self._check_it(passcode)
        if not self.has(user):
            raise InputError(f"{user} has no PIN on this device.")
        self._drop(_PERSON, user)

    def require(self, passcode: str) -> None:
        if self.required:
            raise InputError("PINs are already required on this device.")
        if len(passcode) < 8:
            raise InputError("IT's passcode needs at least 8 characters.")
        self._keep(_IT, "", passcode)

    def make_optional(self, passcode: str) -> None:
        self._check_it(passcode)
        self._drop(_IT, "")

    def _check_it(self, passcode: str) -> None:
        if self.required:
            self._check(_IT, "", passcode, "passcode")

    def _exists(self, kind: str, owner: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM pins WHERE kind = ? AND owner = ?", (kind, owner)).get)

    def _keep(self, kind: str, owner: str, secret: str) -> None:
        salt = secrets.token_bytes(16)
        row = kind, owner, salt, _digest(secret, salt)
        with transaction(self._db):
            self._db.execute("INSERT OR REPLACE INTO pins VALUES (?, ?, ?, ?, 0, 0)", row)

    def _drop(self, kind: str, owner: str) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM pins WHERE kind = ? AND owner = ?", (kind, owner))

    def _check(self, kind: str, owner: str, secret: str, what: str) -> None:
        which, now = "WHERE kind = ? AND owner = ?", self._clock()
        with transaction(self._db):
            sql = f"SELECT salt, digest, failures, failed_at FROM pins {which}"
            salt, digest, failures, failed_at = self._db.execute(sql, (kind, owner)).get
            wait = min(FIRST_WAIT_SECONDS * 2 ** (failures - FREE_TRIES), LONGEST_WAIT_SECONDS)
            # A clock that was set back must not lock someone out for days.
            if failures >= FREE_TRIES and 0 <= now - failed_at < wait:
                raise InputError(f"Too many wrong tries. Try again in {math.ceil(failed_at + wait - now)} seconds.")
            right = hmac.compare_digest(digest, _digest(secret, salt))
            sql = f"UPDATE pins SET failures = ?, failed_at = ? {which}"
            self._db.execute(sql, (0 if right else failures + 1, now, kind, owner))
        if not right:
            raise InputError(f"That is not the right {what}.")


def _digest(secret: str, salt: bytes) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", secret.encode(errors="replace"), salt, _ROUNDS)
