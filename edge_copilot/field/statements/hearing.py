"""Finding what the words of a message can mean, and which of its sentences ask something."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from edge_copilot.agent.linker import Linked, Linker
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import Token, tokenise
from edge_copilot.field.statements.clauses import Clause, sort_clauses
from edge_copilot.field.statements.pieces import Piece, Statement
from edge_copilot.field.statements.vocabulary import cues, found_in, listed, mentions, respelt, trade_words
from edge_copilot.query.plan import Compare

MOST_READINGS = 4
_FROM_LINKER = ("record", "entity", "absent", "quantity", "period", "topic", "filter")
_MARKS, _SENTENCE_ENDS = {*",.;:!?—–-\n"}, {*".!?\n"}
_IS = ("'s", "’s")
_LITERALS = {
    "quoted": re.compile(r'"[^"]+"|“[^”]+”'),
    "clock": re.compile(r"(?:\d{4}-\d\d-\d\d[T ]|\b)\d\d?:\d\d(?::\d\dZ?| ?[ap]m\b)?", re.IGNORECASE),
    "change": re.compile(r"\b(?:COR|RULE|PROP|CLAIM)-\w+", re.IGNORECASE),
}


def _split(tokens: list[Token], marks: set[str], whole: set[int]) -> Iterator[range]:
    """The stretches between marks, except for marks that are inside something."""
    start = 0
    for index in [*(i for i, token in enumerate(tokens) if token.word in marks and i not in whole), len(tokens)]:
        if index > start:
            yield range(start, index)
        start = index + 1


class Hearing:
    """A message's cues. Only `cuts` and `statements` need the data: most messages are questions, and stop before."""

    def __init__(self, text: str) -> None:
        self.message = text
        self.text = text = text.replace("→", ">")
        self.tokens = tokens = [respelt(token) for token in tokenise(text)]
        self.literals: list[Span] = []
        for kind, pattern in _LITERALS.items():
            for match in pattern.finditer(text):
                inside = [i for i, token in enumerate(tokens) if match.start() <= token.start < match.end()]
                if inside and not any(span.start <= inside[0] < span.end for span in self.literals):
                    self.literals.append(Span(inside[0], inside[-1] + 1, Sense(kind, role=match[0].strip('"“”'))))
        self.whole = {index for span in self.literals for index in range(span.start, span.end)}
        self.cues = [span for span in found_in(cues(), tokens) if span.start not in self.whole]
        # "On second thought" calls off what comes before it, and nothing that follows.
        opening = [s for s in self.cues if not s.start and s.sense.kind == "reconsidering"]
        self.cues = [s for s in self.cues if not (opening and s.end <= opening[-1].end)]
        self.cues += [Span(0, span.end, Sense("courtesy")) for span in opening[-1:]]
        # The tokens leave out the ending of "it's".
        shortened = [s for s in self.cues if s.sense.kind == "pointer" and text[: tokens[s.end - 1].end][-2:] in _IS]
        being = [*shortened, *(span for span in self.cues if span.sense.kind == "being")]
        self.cues += [Span(s.start, s.end, Sense(kind)) for s in being for kind in ("being", "copula")]
        self.asked = {
            index for part in _split(tokens, _SENTENCE_ENDS, self.whole) if self._asks(part) for index in part
        }

    def may_change_something(self) -> bool:
        kinds = {span.sense.kind for span in self.cues if span.start not in self.asked}
        return not kinds.isdisjoint(listed("signs"))

    def supposes(self) -> bool:
        return any(span.sense.kind == "otherwise" for span in self.cues)

    def request_and_question(self) -> tuple[str, str] | None:
        """The message in two, if it ends in a question that takes what comes before it as settled."""
        words = [token.word for token in self.tokens]
        for index in range(1, len(words)):
            start = self._skip(index, "courtesy")
            joined = words[index] in ("and", "then", "so") and start < len(words) and words[start] in listed("asks")
            begins = words[index - 1] in _SENTENCE_ENDS and index - 1 not in self.whole
            if index not in self.asked or start >= len(words) or not (begins or joined):
                continue
            request = self.text[: self.tokens[index].start].rstrip(" ,;")
            if Hearing(request).asked:
                return None
            question = self.text[self.tokens[start].start :]
            if not Hearing(question).asked or (not joined and self._asks_later(index)):
                continue
            plain = "?" in words[start:] or words[start] in listed("asks") - {"when", "where", "any"}
            settled = plain and len(words) - start > 3 and not mentions(question, "doubting")
            return (request, question) if settled and Hearing(question).only_asks() else None
        return None

    def _asks_later(self, start: int) -> bool:
        """Whether the sentence that begins here has a request before its question."""
        words = [token.word for token in self.tokens[self._skip(start, "courtesy") :]]
        return words[0] not in listed("asks") | listed("auxiliaries")

    def only_asks(self) -> bool:
        """Whether nothing but thanks follows the questions."""
        told = [part for part in _split(self.tokens, _MARKS, self.whole) if part.start not in self.asked]
        return all(self._skip(part.start, "courtesy") == part.stop for part in told)

    def _skip(self, start: int, *kinds: str) -> int:
        while ends := [span.end for span in self.cues if span.start == start and span.sense.kind in kinds]:
            start = max(ends)
        return start

    def _asks(self, sentence: range) -> bool:
        words = [*(token.word for token in self.tokens), "", ""]
        clauses = [c for c in _split(self.tokens, _MARKS, self.whole) if c.start in sentence]
        requested = False
        # "Give them 5 days from now on" asks to be shown nothing.
        lasting = any(span.sense.kind == "announces" and span.start in sentence for span in self.cues)
        asks = listed("asks") - listed("may_decree") if lasting else listed("asks")
        for clause in clauses:
            start, after = self._skip(clause.start, "courtesy"), self._skip(clause.start, "courtesy", "polite")
            if after > start and self._skip(after, "verb", "undo", "approve", "reject") > after:
                requested = True
                continue
            following = self.tokens[start + 2].attached if start + 2 < clause.stop else False
            names_subject = words[start + 1] in listed("subjects") or (following and words[start + 1].isalpha())
            inverted = words[start] in listed("auxiliaries") and (
                names_subject or (start == sentence.start and self._skip(start, "insisted", "doubt") == start)
            )
            if after < clause.stop and (inverted or words[after] in asks):
                return True
        tag = len(clauses) > 1 and " ".join(words[clauses[-1].start : clauses[-1].stop]) in listed("tags")
        return tag or (words[sentence.stop] == "?" and not requested)

    def statements(self, linker: Linker, today: date) -> Iterator[Statement]:
        """The likeliest readings, best first."""
        for clauses in self.cuts(linker, today):
            for statement in sort_clauses(clauses, linker.pack):
                statement.unsure |= bool(self.asked)
                yield statement

    def cuts(self, linker: Linker, today: date) -> Iterator[list[Clause]]:
        """The likeliest ways to cut it into pieces."""
        linked, pack = linker.link(self.text, today), linker.pack
        spans = [*self.cues, *found_in(trade_words(pack), self.tokens), *filter(_usable, linked.spans)]
        # An id, or what is in quotes, is never read as its parts.
        codes = [span for span in spans if span.sense.kind == "record" and span.start not in self.whole]
        fixed = [*self.literals, *codes]
        spans = [s for s in spans if not any(s.start < f.end and f.start < s.end for f in fixed)] + fixed
        spans += _past_records(spans)
        units = [span for span in spans if span.sense.kind == "unit"]
        spans += [
            Span(number.start, unit.end, Sense("quantity", number=number.sense.number, unit=linked.said(unit)))
            for unit in units
            for number in spans
            if number.sense.kind == "quantity" and number.end == unit.start and not number.sense.unit
        ]
        measured = {i for s in spans if s.sense.kind == "quantity" and s.sense.unit for i in range(s.start + 1, s.end)}
        spans = [span for span in spans if span.sense.kind != "slot" or span.start not in measured]
        senses: dict[tuple[int, int], list[Sense]] = defaultdict(list)
        for span in spans:
            senses[span.start, span.end].append(span.sense)
        for index, token in enumerate(self.tokens):
            if (index, index + 1) not in senses or token.word in _MARKS:
                senses[index, index + 1].append(Sense("mark" if token.word in _MARKS else "unknown"))
        merged = [Span(*at, Sense("", cost=3 * (found[0].kind == "unknown"))) for at, found in senses.items()]
        paths = Linked(self.text, self.tokens, merged, []).paths(MOST_READINGS)
        for cost, path in paths:
            if cost <= paths[0][0] + 0.5:
                yield self._clauses([(s, Piece(linked.said(s), tuple(senses[s.start, s.end]))) for s in path])

    def _clauses(self, path: list[tuple[Span, Piece]]) -> list[Clause]:
        clauses = [Clause()]
        for span, piece in path:
            if piece.has("mark"):
                clauses[-1].mark = piece.text
                clauses += [Clause()] if clauses[-1].pieces else []
                continue
            # The tokens leave out the full stop of "Jul.", which may end a sentence too.
            stopped = self.tokens[span.start].gap == ". " and piece.text.istitle() and not piece.has("period")
            if (piece.has("because") or stopped) and clauses[-1].pieces:
                clauses.append(Clause())
            if span.start not in self.asked:
                clauses[-1].pieces.append(piece)
        return [clause for clause in clauses if clause.pieces]


def _past_records(spans: list[Span]) -> list[Span]:
    """The phrases that mean the records so far: "past readings", "readings on file"."""
    nouns = [span for span in spans if span.sense.kind in ("records", "topic")]
    pairs = [(word, noun) for word in spans if word.sense.kind == "earlier" for noun in nouns]
    pairs += [(noun, word) for word in spans if word.sense.kind == "on_file" for noun in nouns]
    return [Span(one.start, other.end, Sense("retroactive")) for one, other in pairs if one.end == other.start]


def _usable(span: Span) -> bool:
    sense = span.sense
    if sense.kind == "period":
        return not sense.role and sense.period is not None and ".." not in sense.period.text
    # A misspelt word is never taken for a value.
    named = sense.kind in _FROM_LINKER and (not span.spelt or sense.kind == "topic")
    return named and (sense.kind != "filter" or isinstance(sense.condition, Compare))
