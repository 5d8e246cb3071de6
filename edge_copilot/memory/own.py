"""One person's memory. Every statement here names its owner."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

import apsw
from edge_models.requests import Usage

from edge_copilot.errors import InputError
from edge_copilot.memory.turns import Turn
from edge_copilot.search.passages import Passage
from edge_copilot.store.database import transaction
from edge_copilot.store.private import PrivateStore
from edge_copilot.times import stamp
from edge_copilot.words import stems

AT_HAND = timedelta(hours=24)
MAX_NOTE_CHARACTERS, MAX_NOTES = 1_000_000, 10_000
# How far back recall looks, and how much of an answer a turn keeps.
MOST_RECALLED, MOST_TEXT = 5000, 2000
MOST_SEARCHED = 10


@dataclass(frozen=True)
class Note:
    """A private note, or with a `title` a whole document."""

    id: str
    day: str
    title: str
    text: str


@dataclass(frozen=True)
class Thread:
    name: str
    turns: int
    last_at: str
    last_message: str


# Not the drafts, which are field work that has yet to be saved.
_TABLES = (
    "notes", "turns", "preferences", "results", "usage", "pinned", "lessons", "rounds", "unfinished_runs", "traces",
)  # fmt: skip


class Memory:
    def __init__(self, private: PrivateStore, owner: str) -> None:
        self._db, self.owner = private.db, owner

    def _rows(self, sql: str, *values: str | int | float) -> list[Any]:
        """The owner is bound first."""
        return list(self._db.execute(sql, (self.owner, *values)))

    def add_turn(self, turn: Turn) -> None:
        kept = asdict(turn) | {"text": turn.text[:MOST_TEXT]}
        body = json.dumps({name: value for name, value in kept.items() if name not in ("id", "chat", "day")})
        with transaction(self._db):
            sql = "INSERT INTO turns (owner, chat, at, day, turn) VALUES (?, ?, ?, ?, ?)"
            self._rows(sql, turn.chat, stamp(datetime.now(UTC)), turn.day, body)

    def turns(self, chat: str | None = None, most: int = MOST_RECALLED) -> list[Turn]:
        """The latest turns of one chat or of all, newest first."""
        within, names = ("AND chat = ?", [chat]) if chat is not None else ("", [])
        sql = f"SELECT id, chat, day, turn FROM turns WHERE owner = ? {within} ORDER BY id DESC LIMIT ?"
        return [
            Turn(**json.loads(body), id=key, chat=name, day=day)
            for key, name, day, body in self._rows(sql, *names, most)
        ]

    def threads(self, *, at_hand: bool = False) -> list[Thread]:
        """Newest first. Those `at_hand` were used in the last 24 hours."""
        since = stamp(datetime.now(UTC) - AT_HAND) if at_hand else ""
        sql = """SELECT chat, count(*), at, turn ->> 'message', max(id) FROM turns WHERE owner = ?
            GROUP BY chat HAVING at >= ? ORDER BY max(id) DESC"""
        return [Thread(*row[:4]) for row in self._rows(sql, since)]

    def add_note(self, text: str, day: date, title: str = "") -> Note:
        if not text.strip():
            raise InputError("There is nothing to remember.")
        if len(text) > MAX_NOTE_CHARACTERS:
            raise InputError(f"That is over the limit of {MAX_NOTE_CHARACTERS:,} characters for one note or document.")
        with self._durably():
            if self._rows("SELECT count(*) FROM notes WHERE owner = ?")[0][0] >= MAX_NOTES:
                raise InputError(f"You have reached the limit of {MAX_NOTES:,} notes. Delete some first.")
            sql = "INSERT INTO notes (owner, day, title, text) VALUES (?, ?, ?, ?) RETURNING id"
            ((key,),) = self._rows(sql, str(day), title, text)
        return Note(f"N{key}", str(day), title, text)

    def notes(self) -> list[Note]:
        rows = self._rows("SELECT id, day, title, text FROM notes WHERE owner = ? ORDER BY id")
        return [Note(f"N{key}", *rest) for key, *rest in rows]

    def passages(self, query: str) -> list[Passage]:
        """What a search should rank: every note, and the latest turns that share most words with the query."""
        wanted = set(stems(query))
        turns = [
            (len(wanted.intersection(stems(turn.message))), turn) for turn in self.turns() if turn.status == "answered"
        ]
        nearest = [turn for shared, turn in sorted(turns, key=lambda each: -each[0])[:MOST_SEARCHED] if shared]
        found = [Passage(note.id, note.text, note.title or f"Your note of {note.day}") for note in self.notes()]
        return found + [
            Passage(f"Chat {turn.chat}", f"{turn.message}\n{turn.text[:300]}", f"You asked on {turn.day}")
            for turn in nearest
        ]

    def preferences(self) -> dict[str, str]:
        return dict(self._rows("SELECT name, value FROM preferences WHERE owner = ? ORDER BY name"))

    def prefer(self, name: str, value: str | None) -> None:
        """Set a preference, or with None drop it."""
        with self._durably():
            self._rows("DELETE FROM preferences WHERE owner = ? AND name = ?", name)
            if value is not None:
                self._rows("INSERT INTO preferences VALUES (?, ?, ?)", name, value)

    def forget(self, name: str) -> bool:
        """Delete a note by its id, or else a chat or a preference by its name. False if there is none."""
        deletions = [
            "DELETE FROM notes WHERE owner = ? AND 'N' || id = upper(?) RETURNING NULL",
            "DELETE FROM turns WHERE owner = ? AND chat = ? RETURNING turn ->> 'result_id'",
            "DELETE FROM preferences WHERE owner = ? AND name = ? RETURNING NULL",
        ]
        with self._durably():
            gone = next((rows for sql in deletions if (rows := self._rows(sql, name))), [])
            self._rows(
                "DELETE FROM results WHERE owner = ? AND id IN (SELECT value ->> 0 FROM json_each(?))", json.dumps(gone)
            )
        return bool(gone)

    def forget_everything(self) -> None:
        with self._durably():
            for table in _TABLES:
                self._rows(f"DELETE FROM {table} WHERE owner = ?")

    def count(self, day: date, tokens: Usage, seconds: float) -> None:
        """Add one answer to the day's usage."""
        sql = """INSERT INTO usage VALUES (?, ?, 1, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET answers = answers + 1,
            prompt = prompt + excluded.prompt, cached = cached + excluded.cached,
            generated = generated + excluded.generated, seconds = seconds + excluded.seconds"""
        with transaction(self._db):
            self._rows(sql, str(day), tokens.prompt, tokens.cached, tokens.generated, seconds)

    def usage(self) -> list[dict[str, Any]]:
        """Answers, tokens and seconds for each day."""
        names = "day", "answers", "prompt", "cached", "generated", "seconds"
        rows = self._rows(f"SELECT {', '.join(names)} FROM usage WHERE owner = ? ORDER BY day")
        return [dict(zip(names, row, strict=True)) for row in rows]

    @contextmanager
    def _durably(self) -> Iterator[None]:
        """The checkpoint puts a note safely on disk, and takes what was deleted out of the journal too."""
        with transaction(self._db):
            yield
        self._db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
