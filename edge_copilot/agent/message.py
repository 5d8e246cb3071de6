"""Parting a message into the questions that it asks and the small talk around them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from edge_copilot.agent.lexicon import Phrasebook
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH, phrases
from edge_copilot.query.plan import Matches

_ASKING = ("which", "count", "who", "when", "much", "why", "how", "share", "place")
_NARROWING = ("filter", "entity", "period", "record", "absent")
_NAMING = ("topic", "field", "filter", "entity", "record", "absent", "unrecorded", "unit", "document")
_SHAPING = (
    "period",
    "visual",
    "sort",
    "by_date",
    "bucket",
    "every",
    "rank",
    "quantity",
    "each",
    "total",
    "split",
    "now",
    "ever",
    "trend",
)
_MARKERS = Phrasebook()
for _name in ("openers", "commands", "asides", "speakers", "occasions", "inverted", "statements"):
    _MARKERS.add(phrases(ENGLISH[_name]), Sense(_name), exact=True)


def _kind(span: Span) -> str:
    """A word that is only found in some record's text says as little of a clause as an unknown one."""
    return "unknown" if isinstance(span.sense.condition, Matches) else span.sense.kind


@dataclass(frozen=True)
class Message:
    questions: list[str]
    # What was set aside, a clause at a time.
    background: list[str]
    # For each question, whether it shares a sentence with the one before.
    run_on: list[bool]


@dataclass
class _Clause:
    spans: list[Span]
    sentence: int
    # Whether it follows "could you" or the like, and whether it is an aside whatever it holds.
    opened: bool = False
    aside: bool = False
    marks: dict[int, set[str]] = field(default_factory=dict)

    def has(self, *kinds: str) -> bool:
        return any(_kind(span) in kinds for span in self.spans)

    @property
    def words(self) -> list[Span]:
        """Its spans, after any "and", "so" or preposition."""
        skipped = ("and", "but", "at", "of", "pause", "with")
        first = next(
            (
                i
                for i, s in enumerate(self.spans)
                if not (s.sense.kind == "join" and s.sense.role in skipped)
                and not (s.sense.kind == "filler" and "commands" not in self.marks.get(s.start, ()))
            ),
            None,
        )
        return self.spans[first:] if first is not None else []

    @property
    def asks(self) -> bool:
        if not self.words or self.aside:
            return False
        first = self.words[0]
        inverted = "inverted" in self.marks.get(first.start, ()) and all(
            s.sense.role in ("pause", "and", "but") for s in self.spans[: self.spans.index(first)]
        )
        return (
            self.opened
            or inverted
            or first.sense.kind in (*_ASKING, "list")
            or "commands" in self.marks.get(first.start, ())
        )


class _Reader:
    def __init__(self, linked: Linked) -> None:
        self.linked, self.tokens = linked, linked.tokens
        self.marks: dict[int, set[str]] = {}
        self.ends: dict[tuple[int, str], int] = {}
        for start in range(len(self.tokens)):
            for end, sense in _MARKERS.at(self.tokens, start):
                self.marks.setdefault(start, set()).add(sense.kind)
                self.ends[start, sense.kind] = end
            # "I need to go" opens no request, and "I need to know" is no aside.
            if self.marks.get(start, set()) >= {"openers"}:
                longer = [
                    kind
                    for kind in ("asides", "statements")
                    if self.ends.get((start, kind), 0) > self.ends[start, "openers"]
                ]
                self.marks[start] -= {"openers"} if longer else {"asides", "statements"}
        self.hinted = {hint.start for hint in linked.hints if hint.sense.kind in ("cue", "asks_documents")}

    def clauses(self) -> Iterator[_Clause]:
        path, sentence = self.linked.likeliest(), 0
        clause, skip_to = _Clause([], 0, marks=self.marks), 0
        for index, span in enumerate(path):
            word, marks = self.tokens[span.start].word, self.marks.get(span.start, set())
            if span.start < skip_to:
                continue
            occasion = self._occasion_end(span)
            if span.sense.role == "pause" or word == "\n":
                yield clause
                sentence += word in ".?!\n;"
                clause = _Clause([span], sentence, marks=self.marks)
            elif "openers" in marks and self._opens(span, clause):
                # Unless the opener is a mere "please", what stands before it says who wants to know.
                polite = word in ENGLISH["pleas"].split()
                clause.aside = clause.aside or not (polite or clause.has(*_NARROWING, "topic", "visual"))
                yield clause
                clause, skip_to = _Clause([], sentence, True, marks=self.marks), self.ends[span.start, "openers"]
            elif occasion:
                yield clause
                yield _Clause([s for s in path[index:] if s.start < occasion], sentence, aside=True, marks=self.marks)
                clause, skip_to = _Clause([], sentence, clause.opened and not clause.words, marks=self.marks), occasion
            elif not clause.aside and (marks & {"asides", "statements"} if not clause.words else "asides" in marks):
                yield clause
                clause = _Clause([span], sentence, aside=True, marks=self.marks)
            elif span.sense.role == "and" and self._asks_at(path[index + 1 :]) and clause.has(*_NAMING):
                yield clause
                clause = _Clause([span], sentence, marks=self.marks)
            elif word == "so" and self._asks_at(path[index + 1 :]):
                yield clause
                clause = _Clause([], sentence, marks=self.marks)
            elif "commands" in marks and not clause.words and span.end == span.start + 1 and span.sense.kind in _NAMING:
                clause.opened = True
            else:
                clause.spans.append(span)
        yield clause

    def _opens(self, span: Span, clause: _Clause) -> bool:
        """A lone "need", or "can I" within a question, opens nothing."""
        if self.tokens[span.start].word == "need":
            return not clause.words
        return not (
            clause.has(*_ASKING)
            and clause.asks
            and not clause.opened
            and self.tokens[span.start].word not in ENGLISH["pleas"].split()
        )

    def _asks_at(self, path: list[Span]) -> bool:
        first = next(
            (
                s
                for s in path
                if s.sense.kind != "filler"
                and s.sense.role != "at"
                or self.marks.get(s.start, set()) & {"commands", "openers"}
            ),
            None,
        )
        if first is None:
            return False
        marked = self.marks.get(first.start, set()) & {"commands", "openers"} and first.sense.kind in (
            "filler",
            "list",
            "me",
        )
        inverted = (
            self.tokens[first.start].word in ("is", "was", "did", "has")
            and len(path) > 1
            and path[1].sense.kind in ("entity", "record")
        )
        return first.sense.kind in _ASKING or bool(marked) or inverted

    def _occasion_end(self, span: Span) -> int:
        """Where "for the annual audit" ends, if it begins here."""
        words = [token.word for token in self.tokens[span.start : span.start + 7]]
        if words[0] != "for" or len(words) < 2 or words[1] in ("each", "every", "which", "what", "all"):
            return 0
        end = 0
        for index in range(span.start + 1, span.start + len(words)):
            if self.tokens[index].kind == "mark" or self.tokens[index].word in (
                "in",
                "on",
                "at",
                "of",
                "with",
                "that",
                "by",
                "i",
                "we",
            ):
                break
            end = self.ends.get((index, "occasions"), end)
        inside = [s for s in self.linked.likeliest() if span.start < s.start < end]
        return 0 if any(s.sense.kind in ("topic", "record") or s.end > end for s in inside) else end

    def content(self, clause: _Clause) -> bool:
        return clause.has(*_NAMING, *_SHAPING) or any(span.start in self.hinted for span in clause.spans)

    def is_background(self, clause: _Clause, asking: list[_Clause], alone: bool) -> bool:
        if clause.aside:
            return not alone
        if clause in asking:
            return False
        words = clause.words
        restricts = any(s.sense.kind == "not" or self.tokens[s.start].word in ("only", "just") for s in clause.spans)
        if (
            words
            and words[0].sense.role == "except"
            or (restricts and clause.has(*_NARROWING) and not clause.has("unknown"))
        ):
            return False
        if not self.content(clause):
            return not (clause.has(*_ASKING, "not", "list") and not clause.has("unknown")) and bool(
                asking or not clause.has("unknown")
            )
        if not asking or (clause.has("visual") and not clause.has(*_NAMING)):
            return False
        before = clause.spans[0].start < asking[0].spans[0].start
        if (
            before
            and not clause.has(*_NAMING, "period", "bucket", "every")
            and not (clause.has("rank") and clause.has("quantity"))
        ):
            return True
        speaks = any("speakers" in self.marks.get(s.start, ()) and s.sense.kind != "my" for s in clause.spans)
        apart = all(other.sentence != clause.sentence for other in asking)
        finite = any(s.sense.role == "verb" and s.sense.kind == "join" for s in clause.spans) and not any(
            s.sense.role == "that" for s in clause.spans
        )
        return (
            speaks or (apart and (finite or clause.has("unknown"))) or (before and finite and not clause.has("which"))
        )

    def said(self, clause: _Clause) -> str:
        first, last = self.tokens[clause.spans[0].start], self.tokens[clause.spans[-1].end - 1]
        return self.linked.text[first.start : last.end]


def read_message(linked: Linked) -> Message:
    reader = _Reader(linked)
    clauses = [clause for clause in reader.clauses() if any(span.sense.role != "pause" for span in clause.spans)]
    asking = [c for c in clauses if c.asks and (reader.content(c) or (c.has("unknown") and c.has(*_ASKING)))]
    groups: list[list[_Clause]] = []
    background = []
    # "… and I'd like to reply today", in a sentence of its own, asks for nothing.
    asking = [c for c in asking if c.has(*_NAMING, *_ASKING, "visual") or c.sentence == asking[0].sentence]
    alone = not any(reader.content(clause) or clause.has("unknown") for clause in clauses if not clause.aside)
    for clause in clauses:
        if reader.is_background(clause, asking, alone):
            background.append(reader.said(clause).lstrip(",.?!;:-–— "))
        elif groups and not _begins_another(groups[-1], clause, reader):
            groups[-1].append(clause)
        else:
            groups.append([clause])
    questions = [" ".join(reader.said(clause) for clause in group).strip(",.?!;:-–— \n") for group in groups]
    run_on = [index > 0 and group[0].sentence == groups[index - 1][-1].sentence for index, group in enumerate(groups)]
    return Message(questions, background, run_on)


def _begins_another(group: list[_Clause], clause: _Clause, reader: _Reader) -> bool:
    if not any(other.has(*_NAMING) or (other.asks and reader.content(other)) for other in group):
        return False
    asked = any(other.asks and other.has(*_NAMING, *_ASKING) for other in group)
    if clause.sentence != group[-1].sentence:
        own = clause.has("topic", "field", "unrecorded") and not (
            clause.words and clause.words[0].sense.kind in ("not", "by", "each", "split", "sort")
        )
        restricts = any(reader.tokens[span.start].word in ("only", "just") for span in clause.spans)
        return (clause.asks and (asked or own) and clause.has(*_ASKING)) or (
            own and not restricts and (asked or not clause.asks)
        )
    joined = any(span.sense.role == "and" for span in clause.spans[:2]) or (group[-1].spans[-1].sense.role == "and")
    return clause.asks and joined and (asked or clause.has(*_NAMING))
