"""Cutting a message into clauses, at its pauses and wherever a request or an aside begins."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.phrasebook import Phrasebook
from edge_copilot.agent.senses import ASKING, Span
from edge_copilot.agent.tokens import ENGLISH, phrases
from edge_copilot.query.plan import Matches

NARROWING = ("filter", "entity", "period", "record", "absent", "set")
NAMING = ("topic", "field", "filter", "entity", "record", "absent", "unrecorded", "unit", "document", "set", "cue")
_MARKERS = Phrasebook.of(ENGLISH["clauses"])
_PLEAS = phrases(ENGLISH["clauses"]["pleas"])
_LONGEST_OCCASION = 8


@dataclass(eq=False)
class Clause:
    sentence: int
    # The opener that it follows, such as "could you".
    opener: str = ""
    aside: bool = False
    # Whether "and" joins it to the clause before.
    joined: bool = False
    spans: list[Span] = field(default_factory=list)
    # The kinds of its spans, hints and marks, and those of its first telling word.
    kinds: set[str] = field(default_factory=set)
    first: set[str] = field(default_factory=set)

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    @property
    def asks(self) -> bool:
        return not self.aside and bool(self.opener or self.first & {*ASKING, "list", "commands", "inverted"})


class ClauseReader:
    def __init__(self, linked: Linked) -> None:
        self.linked, self.tokens, self.path = linked, linked.tokens, linked.likeliest()
        # For each token, the marks that begin there and where each ends.
        self.marks = [{sense.kind: end for end, sense in _MARKERS.at(self.tokens, i)} for i in range(len(self.tokens))]
        for marks in (marks for marks in self.marks if "openers" in marks):
            # "I need to go" opens no request, and "I need to know" is no aside.
            longer = any(marks.get(kind, 0) > marks["openers"] for kind in ("asides", "statements"))
            for kind in ("openers",) if longer else ("asides", "statements"):
                marks.pop(kind, None)
        self.questioned: set[int] = set()

    def said(self, spans: list[Span]) -> str:
        return self.linked.text[self.tokens[spans[0].start].start : self.tokens[spans[-1].end - 1].end]

    def clauses(self) -> list[Clause]:
        return [
            clause for clause in self._cut() if any(span.sense.role not in ("pause", "and") for span in clause.spans)
        ]

    def _cut(self) -> Iterator[Clause]:
        clause, skip_to = Clause(0), 0
        for index, span in enumerate(self.path):
            if span.start < skip_to:
                continue
            word, marks, following = self.tokens[span.start].word, self.marks[span.start], None
            sentence, bare = clause.sentence, not clause.first
            if span.sense.role == "pause" or word == "\n":
                self.questioned |= {sentence} if word == "?" else set()
                following = Clause(sentence + (word in ".?!\n;"))
            elif "openers" in marks and span.sense.kind != "why" and self._opens(word, clause):
                # Unless the opener is a mere "please", what stands before it says who wants to know.
                clause.aside = clause.aside or not (word in _PLEAS or clause.has(*NARROWING, "topic", "visual"))
                following, skip_to = Clause(sentence, word, joined=bare and clause.joined), marks["openers"]
            elif end := self._occasion_end(span):
                yield clause
                opener, clause = clause.opener * bare, Clause(sentence, aside=True)
                for inside in (each for each in self.path[index:] if each.start < end):
                    self._add(clause, inside)
                following, skip_to = Clause(sentence, opener), end
            elif not clause.aside and (
                "asides" in marks
                or "widening" in marks
                or (not span.start and "interjections" in marks and self._pauses_at(index + 1))
                or (bare and "statements" in marks and span.sense.kind != "period")
            ):
                following = Clause(sentence, aside=True)
            elif span.sense.role == "and" and self._asks_at(index + 1):
                following = Clause(sentence, joined=True)
            elif word == "so" and self._asks_at(index + 1):
                following, skip_to = Clause(sentence), span.end
            elif bare and "commands" in marks and span.end == span.start + 1 and span.sense.kind in NAMING:
                clause.opener, skip_to = word, span.end
            if following:
                yield clause
                clause = following
            if span.start >= skip_to:
                self._add(clause, span)
        yield clause

    def _add(self, clause: Clause, span: Span) -> None:
        sense, marks = span.sense, set(self.marks[span.start])
        # A word that is only found in some record's text says as little of a clause as an unknown one.
        kinds = {"unknown" if isinstance(sense.condition, Matches) else sense.kind, f"{sense.kind}.{sense.role}"}
        # "The one who …" is as much a relative clause as "the one that …".
        kinds |= {"join.that"} if sense.kind in ("who", "which") and clause.has(*NAMING) else set()
        hints = {hint.sense.kind for hint in self.linked.hints if hint.start == span.start and not hint.sense.number}
        if hints & {"cue", "asks_documents", "outcome", "ruling"} or any(
            h.start <= span.start < h.end and h.sense.kind == "cue" for h in self.linked.hints
        ):
            kinds = kinds - {"unknown"} | hints & {"cue", "asks_documents"}
        if any(other.sense.role not in ("pause", "and", "but") for other in clause.spans):
            marks.discard("inverted")
        if clause.has("speakers"):
            marks.discard("commands")
        quiet = (
            sense.kind == "filler"
            or (sense.kind, sense.role) == ("only", "all")
            or (sense.kind == "join" and sense.role != "verb")
        )
        if not clause.first and (not quiet or marks & {"commands", "inverted"}):
            clause.first = kinds | marks
        clause.kinds |= kinds | marks - ({"speakers"} if sense.kind == "my" else set())
        clause.spans.append(span)

    @staticmethod
    def _opens(word: str, clause: Clause) -> bool:
        """A lone "need", or "can I" within a question, opens nothing."""
        if word == "need":
            return not clause.first
        return word in _PLEAS or not (clause.first & set(ASKING) and not clause.opener)

    def _pauses_at(self, index: int) -> bool:
        return index + 1 < len(self.path) and self.path[index].sense.role == "pause"

    def _asks_at(self, index: int) -> bool:
        for span, following in zip(self.path[index:], [*self.path[index + 1 :], None], strict=False):
            marks = self.marks[span.start]
            if "openers" in marks or span.sense.kind in ASKING:
                return True
            if "commands" in marks:
                return span.sense.kind in ("filler", "list")
            if "inverted" in marks and self.tokens[span.start].word in ("is", "was", "did", "has"):
                return following is not None and following.sense.kind in ("entity", "record")
            if span.sense.kind != "filler" and span.sense.role != "at":
                break
        return False

    def _occasion_end(self, span: Span) -> int:
        """Where "for the annual audit" ends, if it begins here."""
        if self.tokens[span.start].word != "for" or span.sense.kind != "join":
            return 0
        end = 0
        for later in (each for each in self.path if span.start < each.start < span.start + _LONGEST_OCCASION):
            if "occasions" in self.marks[later.start] and later.end == later.start + 1:
                end = later.end
            elif later.sense.kind in ("topic", "record", "each", *ASKING, "me") or (
                later.sense.kind == "join" and later.sense.role != "a"
            ):
                break
        return end
