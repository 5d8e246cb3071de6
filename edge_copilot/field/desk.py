"""Who is changing things, and when. Every change made in the field is written through here."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from edge_copilot.datafiles import Phrases
from edge_copilot.errors import InputError
from edge_copilot.packs import Pack
from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted
from edge_copilot.store.log import Change
from edge_copilot.store.shared import Store
from edge_copilot.times import END_OF_TIME, stamp

if TYPE_CHECKING:
    from edge_copilot.field.work import FieldWork

MAX_TEXT = 20_000
# Crockford's alphabet, which has no letters that look like digits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
say = Phrases(__package__)


def _spelled(prefix: str, data: bytes) -> str:
    # A leading digit keeps an id from being taken for a word.
    return f"{prefix}-{data[0] % 10}{''.join(_ALPHABET[byte % 32] for byte in data[1:])}"


def new_id(prefix: str) -> str:
    """63 random bits. A counter would repeat on a home that was copied."""
    return _spelled(prefix, secrets.token_bytes(13))


def id_for(prefix: str, *parts: str) -> str:
    """The same on every device, so that two people who change one thing write rival versions of it."""
    return _spelled(prefix, sha256(json.dumps(parts).encode()).digest()[:10])


def checked_text(text: str, what: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(f"{what} is over the limit of {MAX_TEXT:,} characters.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} is not valid Unicode. Check the terminal's encoding.") from None
    return text.strip()


def content_of(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@dataclass
class Desk:
    copilot: "FieldWork"
    user: str = ""
    # A day to work on in place of the clock's.
    day: date | None = None
    saved_at: datetime = field(default_factory=lambda: datetime.now().astimezone().replace(microsecond=0))

    @property
    def store(self) -> Store:
        return self.copilot.store

    @property
    def session(self) -> Session:
        return self.copilot.session

    @property
    def pack(self) -> Pack:
        return self.store.pack

    @property
    def now(self) -> datetime:
        moment = self.saved_at.astimezone(self.pack.zone)
        return datetime.combine(self.day, moment.timetz()) if self.day else moment

    @property
    def today(self) -> date:
        return self.now.date()

    def rows(self, topic: str, where: str, columns: Sequence[str], **bindings: str) -> list[tuple[Any, ...]]:
        """Columns of a topic's rows `t`. No record is hidden for its date, since the clock may be wrong."""
        clock = {"now": stamp(self.now), "today": str(self.today), "horizon": END_OF_TIME}
        sql = f"SELECT {', '.join(columns)} FROM {quoted(topic)} t WHERE {where}"
        return self.session.fetch(sql, {**clock, **bindings})

    def person(self, user: str) -> str:
        return self.session.name_of(self.pack.people, user) if user else say("nobody")

    def write(self, action: str, changes: Sequence[Change], reason: str = "") -> None:
        """One act, all or nothing, which one undo takes back. What a change has in its `meta` is kept."""
        meta = {
            "author": checked_text(self.user, "The user's id"),
            "at": stamp(self.saved_at),
            "action": action,
            "act": secrets.token_hex(6),
        }
        if reason := checked_text(reason, "The reason"):
            meta["reason"] = reason
        self.store.write([c._replace(meta=content_of(json.loads(c.meta or "{}") | meta)) for c in changes])
