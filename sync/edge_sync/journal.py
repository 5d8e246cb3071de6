"""A remote's journal: notes numbered 1, 2, 3 and so on. Reading from the last one seen is how little is asked for."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from edge_copilot.times import stamp
from edge_sync import objects
from edge_sync.errors import SyncError
from edge_sync.ledger import Ledger
from edge_sync.notes import MAX_KEYS, Note
from edge_sync.remotes.remote import Remote, fetch
from edge_sync.report import Report

NOTES_AT_ONCE = 1000
MAX_MISSING_NOTES = 100_000
MAX_REPAIRS = 5


class Journal:
    def __init__(
        self,
        remote: Remote,
        ledger: Ledger,
        report: Report,
        author: Callable[[], tuple[str, str, bool]],
        clock: Callable[[], datetime],
    ) -> None:
        """`author` gives this device's writer id, the name of its pack, and whether its records are fictional."""
        self.remote, self.ledger, self.report, self.author, self.clock = remote, ledger, report, author, clock
        self.top = 0
        # Of the notes read so far: the last pack named, and the one dated latest.
        self.pack = ""
        self.latest: Note | None = None
        # What the first of them that brought records says of those.
        self.fictional: bool | None = None

    def announce(self, added: Sequence[str] = (), lost: Sequence[str] = ()) -> None:
        """Write a note and read it back, which is the only way that anything comes to count as sent."""
        if added or lost:
            self._append(added, lost, [])
            self.catch_up()

    def _append(self, added: Sequence[str], lost: Sequence[str], replaces: list[int]) -> None:
        writer, pack, fictional = self.author()
        longest = max(len(added), len(lost), 1)
        for start in range(0, longest, MAX_KEYS):
            end = start + MAX_KEYS
            lists = list(added[start:end]), list(lost[start:end]), replaces if end >= longest else []
            note = Note(writer, stamp(self.clock()), pack[:200], secrets.token_hex(8), *lists, fictional)
            self.top = self.remote.append(note.encode(), self.top)

    def catch_up(self) -> None:
        for _ in range(MAX_REPAIRS):
            if self._read_on():
                return
        raise SyncError(f"{self.remote.address} keeps damaging what is written to it. Use another remote.")

    def _read_on(self) -> bool:
        """Read the new notes into the ledger. False if something had to be put right, and they must be read again."""
        ledger, start = self.ledger, self.ledger.cursor
        listed = self.remote.notes_from(start)
        self.top = max(listed, default=0)
        if self.top - start - len(listed) > MAX_MISSING_NOTES:
            raise SyncError(f"{self.remote.address} holds a stray file, {objects.note_key(self.top)}. Remove it.")
        damaged: set[int] = set()
        notes: dict[int, Note] = {}
        for number, anchor, note in self._notes(max(start, 1), max(self.top, start)):
            if number == start:
                if anchor != ledger.anchor:
                    self.report.warn(
                        f"{self.remote.address} was restored, replaced or damaged since the last sync. "
                        "Whatever it lacks is sent again."
                    )
                    ledger.forget()
                    return False
                if note:
                    # A sync may have stopped between reading it and checking whose remote this is.
                    self._notice_fleet(note)
            elif note is None:
                damaged.add(number)
            elif any(0 < replaced <= start for replaced in note.replaces):
                # Others cannot read a note that this device did, so it must not rely on what that one said.
                ledger.forget()
                return False
            else:
                damaged -= set(note.replaces)
                for replaced in note.replaces:
                    notes.pop(replaced, None)
                notes[number] = note
                self._notice_fleet(note)
                if self.latest is None or note.at > self.latest.at:
                    self.latest = note
                if not damaged and (number == self.top or len(notes) >= NOTES_AT_ONCE):
                    ledger.advance(notes.values(), number, anchor)
                    notes = {}
        if damaged:
            self._replace(sorted(damaged), list(notes.values()))
        return not damaged

    def _notes(self, first: int, last: int) -> Iterator[tuple[int, str, Note | None]]:
        def parse(_: str, data: bytes) -> tuple[str, Note]:
            return objects.digest(data), Note.decode(data)

        for start in range(first, last + 1, NOTES_AT_ONCE):
            numbers = range(start, min(start + NOTES_AT_ONCE, last + 1))
            found = dict(fetch(self.remote, [objects.note_key(number) for number in numbers], parse))
            for number in numbers:
                anchor, note = found[objects.note_key(number)] or ("", None)
                yield number, anchor, note

    def _notice_fleet(self, note: Note) -> None:
        self.pack = note.pack or self.pack
        if self.fictional is None and note.added and not note.replaces:
            self.fictional = note.fictional

    def _replace(self, damaged: list[int], later: list[Note]) -> None:
        """What a damaged note named is still there: list everything, and name what no other note does."""
        self.report.warn(f"Note {damaged[0]} in the journal of {self.remote.address} was damaged, and is replaced.")
        named = {key for note in later for key in note.added}
        unnamed = []
        for folder in (objects.SEGMENTS, objects.BLOBS):
            named |= self.ledger.named(folder).keys()
            unnamed += [key for key in self.remote.names(folder) if objects.is_object(key) and key not in named]
        self._append(unnamed, [], damaged)
