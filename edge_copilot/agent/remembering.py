"""Messages about a person's own memory: notes to keep, preferences, and what to forget."""

import re
from datetime import date

from edge_copilot.agent.linker import Linked, Linker
from edge_copilot.agent.phrasebook import Phrasebook
from edge_copilot.agent.pointers import NAMES
from edge_copilot.agent.tokens import ENGLISH, SAY
from edge_copilot.answer import Answer
from edge_copilot.memory import Memory, Note, Turn
from edge_copilot.query.units import SCALES
from edge_copilot.search.passages import pieces
from edge_copilot.words import stems

MARKS = Phrasebook.of(ENGLISH["memory"])
_EMPTY = (
    "filler",
    "only",
    "join",
    "which",
    "list",
    "who",
    "when",
    "place",
    "how",
    "why",
    "me",
    "my",
    "much",
    "count",
    "by",
    "now",
)
MOST_NOTES_SHOWN = 3


def marks_in(linked: Linked) -> set[str]:
    return {mark.sense.kind for mark in MARKS.marks(linked.tokens)}


def _marked(linked: Linked, *kinds: str) -> set[int]:
    return {i for mark in MARKS.marks(linked.tokens) if mark.sense.kind in kinds for i in range(mark.start, mark.end)}


class Remembering:
    def __init__(self, memory: Memory, linker: Linker, today: date) -> None:
        self.memory, self.linker, self.today = memory, linker, today

    def respond(self, linked: Linked, last: Turn) -> Answer | None:
        """The answer to a message about memory, or None for any other. `last` is the turn before it."""
        if note := self._pointed_at(linked, last):
            return self._forgotten(note)
        kind, end = self._opening(linked)
        rest = linked.text[linked.tokens[end - 1].end :].lstrip(" :,;-–—").strip() if end else ""
        if kind != "forget" and (preferred := self._preference(linked, end)):
            self.memory.prefer(*preferred)
            return Answer(
                "recorded",
                SAY["preferred"].format(value=preferred[1].replace("_", " ") + "s" * (preferred[0] == "visual")),
            )
        asks = rest.endswith("?") and not any(sense.kind == "courtesy" for _, sense in MARKS.at(linked.tokens, 0))
        if kind == "remember" and rest and not asks:
            note = self.memory.add_note(rest.rstrip("?"), self.today)
            return Answer("recorded", SAY["remembered"].format(text=note.text, id=note.id), citations=[note.id])
        if kind == "forget" and rest:
            return self._forget(rest, linked)
        return self._listing() if kind == "listing" and not rest.strip("?. ") else None

    def _opening(self, linked: Linked) -> tuple[str, int]:
        start = 0
        while start < len(linked.tokens):
            found = sorted(((end, sense.kind) for end, sense in MARKS.at(linked.tokens, start)), reverse=True)
            for end, kind in found:
                if kind in ("remember", "forget", "listing"):
                    return kind, end
            polite = [end for end, kind in found if kind == "courtesy"]
            if not polite and linked.tokens[start].kind != "mark":
                break
            start = polite[0] if polite else start + 1
        return "", 0

    def _preference(self, linked: Linked, start: int) -> tuple[str, str] | None:
        marked = _marked(linked, "always")
        # What stands in an earlier sentence only gives the reason.
        stops = [
            index for index, token in enumerate(linked.tokens) if token.word in ".!" and index < min(marked, default=0)
        ]
        path = [s for s in linked.likeliest() if s.start >= max(start, *stops, 0) and s.start not in marked]
        # In "always tables, I don't like charts", the second part only gives the reason.
        pause = next((s.start for s in path if s.sense.role == "pause" and marked and s.start > max(marked)), None)
        reason = [span for span in path if pause and span.start > pause]
        if all(span.sense.kind not in ("topic", "filter", "period", *NAMES) for span in reason):
            told = [span for span in path if span not in reason]
            path = told if any(span.sense.kind in ("visual", "unit") for span in told) else path
        visuals = [span.sense.role for span in path if span.sense.kind == "visual" and span.sense.role]
        units = [span.sense.unit for span in path if span.sense.unit in SCALES and span.sense.kind == "unit"]
        others = [
            span
            for span in path
            if span.sense.kind in ("topic", "filter", "period", *NAMES)
            or (span.sense.kind == "not" and span.sense.role == "no")
        ]
        # A bare "use a table" is about the last answer.
        lasting = any(linked.tokens[index].word not in ("use", "switch", "back", "to") for index in marked)
        if marked and not others and units:
            return "unit", units[0]
        return ("visual", visuals[0]) if lasting and not others and visuals else None

    def _forget(self, rest: str, linked: Linked) -> Answer | None:
        if "preferences" in marks_in(linked):
            for name in self.memory.preferences():
                self.memory.prefer(name, None)
            return Answer("recorded", SAY["forgotten"].format(what="your preferences."))
        named = [note for note in self.memory.notes() if note.id == rest.strip(". ").upper()]
        notes = named or [note for note, _ in self.fitting(self.linker.link(rest, self.today), 1)]
        if len(notes) == 1:
            return self._forgotten(notes[0])
        # "Forget the period, show all" is about the question.
        return (
            None
            if any(s.sense.kind in ("list", "which", "count") for s in linked.likeliest())
            else Answer("clarify", SAY["nothing_to_forget"])
        )

    def _pointed_at(self, linked: Linked, last: Turn) -> Note | None:
        """In "delete that note", the one private note that the last answer made or showed."""
        marks = marks_in(linked)
        told = _marked(linked, "deleting", "that_note", "courtesy")
        whole = all(index in told or token.kind == "mark" for index, token in enumerate(linked.tokens))
        notes = self.memory.notes() if whole and {"deleting", "that_note"} <= marks else []
        shown = [note for note in notes if re.search(rf"\b{note.id}\b", last.text)]
        return shown[0] if len(shown) == 1 else None

    def _forgotten(self, note: Note) -> Answer:
        self.memory.forget(note.id)
        return Answer("recorded", SAY["forgotten"].format(what=f"“{note.title or note.text}”"))

    def _listing(self) -> Answer:
        lines = [f"{note.id} ({note.day}): {note.title or note.text}" for note in self.memory.notes()]
        lines += [f"Preferred {name}: {value}" for name, value in self.memory.preferences().items()]
        return Answer("answered", "\n".join(lines) or SAY["nothing_remembered"])

    def fitting(self, linked: Linked, share: float) -> list[tuple[Note, str]]:
        """The passages of notes that hold this share of a question's words and name the same things, best first."""
        path = linked.likeliest()
        recalling = _marked(linked, "recalling", "remember")
        named = {key for span in path if span.sense.kind in NAMES for key in span.sense.ids}
        words = {
            linked.tokens[index].key
            for span in path
            if span.sense.kind not in (*_EMPTY, *NAMES)
            for index in range(span.start, span.end)
            if index not in recalling
        }
        found = []
        for note in reversed(self.memory.notes()) if words or (named and recalling) else ():
            for piece in pieces(note.text):
                held = len(words & set(stems(f"{note.title} {piece}"))) / len(words) if words else 1
                if held >= share and (not named or self._names(piece, named, needed=not words)):
                    found.append((held, note, piece.strip()))
        found.sort(key=lambda each: -each[0])
        return [(note, piece) for held, note, piece in found[:MOST_NOTES_SHOWN] if held == found[0][0]]

    def _names(self, text: str, wanted: set[str], *, needed: bool) -> bool:
        """A note about one site must not answer for another."""
        named = {
            key
            for span in self.linker.link(text, self.today).likeliest()
            if span.sense.kind in NAMES
            for key in span.sense.ids
        }
        return bool(named & wanted) or not (named or needed)
