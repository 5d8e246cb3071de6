"""What a person keeps in the app: pinned answers, and records that are not saved yet."""

import json
import secrets
from dataclasses import asdict, dataclass, field

from edge_copilot.errors import InputError
from edge_copilot.store.database import transaction
from edge_copilot.store.private import PrivateStore

MOST_PINNED = 50


@dataclass
class Draft:
    form: str
    # As typed, by column.
    values: dict[str, str] = field(default_factory=dict)
    # The names of files in the home's folder of draft photos.
    photos: list[str] = field(default_factory=list)
    position: str = ""
    # When the last reading was typed, so that a draft saved tomorrow is still today's visit.
    observed: str = ""
    # When each date or time was typed, by column, so that "08:30" keeps its day.
    typed_at: dict[str, str] = field(default_factory=dict)
    # Set just before saving. A draft that comes back with it may already be on record.
    saving: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class Kept:
    def __init__(self, private: PrivateStore, owner: str) -> None:
        self._db, self.owner = private.db, owner

    def pinned(self) -> list[tuple[str, str]]:
        """Each plan with its title. A plan keeps its period relative, so running it again keeps it current."""
        rows = self._db.execute("SELECT plan, title FROM pinned WHERE owner = ? ORDER BY rowid", (self.owner,))
        return [(str(plan), str(title)) for plan, title in rows]

    def pin(self, plan: str, title: str) -> None:
        with transaction(self._db):
            if len(self.pinned()) >= MOST_PINNED:
                raise InputError(f"You have reached the limit of {MOST_PINNED} pinned answers. Unpin one first.")
            self._db.execute("INSERT OR REPLACE INTO pinned VALUES (?, ?, ?)", (self.owner, plan, title))

    def unpin(self, plan: str) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM pinned WHERE owner = ? AND plan = ?", (self.owner, plan))

    def drafts(self) -> list[Draft]:
        """The last changed comes first."""
        rows = self._db.execute("SELECT draft FROM drafts WHERE owner = ? ORDER BY rowid DESC", (self.owner,))
        return [Draft(**json.loads(str(body))) for (body,) in rows]

    def keep_draft(self, draft: Draft) -> None:
        row = self.owner, draft.id, json.dumps(asdict(draft))
        self._durably("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", row)

    def drop_draft(self, draft: Draft) -> None:
        self._durably("DELETE FROM drafts WHERE owner = ? AND id = ?", (self.owner, draft.id))

    def _durably(self, sql: str, values: tuple[str, ...]) -> None:
        """A reading can't be asked for again, so a draft must outlast a power cut."""
        usual = self._db.pragma("synchronous")
        self._db.pragma("synchronous", "full")
        try:
            with transaction(self._db):
                self._db.execute(sql, values)
        finally:
            self._db.pragma("synchronous", usual)
