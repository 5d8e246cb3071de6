"""A message as pieces that each mean something. Clauses in unknown words are set aside, never skipped over."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from edge_copilot.agent.lexicon import Phrasebook
from edge_copilot.agent.linker import Linked, Linker
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import Token, phrases, tokenise
from edge_copilot.datafiles import wording
from edge_copilot.field.forms import sheet_of
from edge_copilot.field.lookup import CHANGES
from edge_copilot.field.rule_changes import changeable
from edge_copilot.packs import Pack
from edge_copilot.query.plan import Compare

ENGLISH = wording(__package__, "english.toml")
MOST_READINGS = 4
_FROM_LINKER = ("record", "entity", "absent", "quantity", "period", "topic", "filter")
_MARKS, _SENTENCE_ENDS = {*",.;:!?—–-\n"}, {*".!?\n"}
_TRADE_WORDS: dict[str, Phrasebook] = {}
_IS = ("'s", "’s")
_LITERALS = {
    "quoted": re.compile(r'"[^"]+"|“[^”]+”'),
    "clock": re.compile(r"(?:\d{4}-\d\d-\d\d[T ]|\b)\d\d?:\d\d(?::\d\dZ?| ?[ap]m\b)?", re.IGNORECASE),
    "change": re.compile(r"\b(?:COR|RULE|PROP|CLAIM)-\w+", re.IGNORECASE),
}


def say(name: str, /, **values: object) -> str:
    return str(ENGLISH["say"][name].format(**values))


@dataclass(frozen=True)
class Piece:
    text: str
    senses: tuple[Sense, ...]
    # Whether nothing but courtesies comes before it in its clause, and whether nothing comes after it.
    opens: bool = False
    closes: bool = False

    def has(self, *kinds: str) -> bool:
        return any(sense.kind in kinds for sense in self.senses)

    def of(self, kind: str) -> list[Sense]:
        return [sense for sense in self.senses if sense.kind == kind]

    @property
    def commands(self) -> bool:
        return self.has("verb") and self.opens and not self.closes


@dataclass
class Statement:
    """One way to read a message."""

    pieces: list[Piece] = field(default_factory=list)
    # The known pieces of the clauses that were set aside.
    aside: list[Piece] = field(default_factory=list)
    # Whether it hedges, negates, defers or asks, or has a clause that is neither understood nor plainly a reason.
    unsure: bool = False

    def has(self, *kinds: str) -> bool:
        return any(piece.has(*kinds) for piece in self.pieces)


@cache
def _cues() -> Phrasebook:
    book = Phrasebook()
    for kind, listing in ENGLISH["cues"].items():
        book.add(phrases(listing), Sense(kind), exact=True)
    for kind, listing in ENGLISH["changes"].items():
        book.add(phrases(listing), Sense("change_name", role=kind if kind in CHANGES else ""), exact=True)
    return book


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(phrases(ENGLISH[name]))


def _found(book: Phrasebook, tokens: list[Token]) -> list[Span]:
    return [Span(start, end, sense) for start in range(len(tokens)) for end, sense in book.at(tokens, start)]


def _trade_words(pack: Pack) -> Phrasebook:
    """The names of what can be corrected, of the units that convert, and of the rules' values."""
    if pack.fingerprint in _TRADE_WORDS:
        return _TRADE_WORDS[pack.fingerprint]
    book = Phrasebook()
    for sheet in (sheet_of(pack, name) for name in pack.sources):
        for column, slot in sheet.slots.items():
            names = [column.replace(".", " "), slot.field.name, slot.title, *slot.field.words, *slot.input.words]
            book.add([name for name in names if name != "at"], Sense("slot", sheet.source.name, column))
            for choice in slot.input.choices:
                book.add([choice], Sense("filter", slot.topic, condition=Compare(slot.field.name, "=", choice)))
    for spellings in (spellings for units in pack.conversions.values() for spellings in units):
        book.add(phrases(spellings), Sense("unit"), exact=True)
    for setting in changeable(pack):
        words = pack.rule_words.get(setting.name)
        book.add([setting.label, setting.name, *(words.names if words else ())], Sense("setting", field=setting.name))
        book.add([*setting.label.split(), *(words.about if words else ())], Sense("about", field=setting.name))
        for group, cues in enumerate(words.cues if words else ()):
            book.add(cues.split("|"), Sense("cue", field=setting.name, number=group))
    return _TRADE_WORDS.setdefault(pack.fingerprint, book)


def _split(tokens: list[Token], marks: set[str], whole: set[int]) -> Iterator[range]:
    """The stretches between marks, except for marks that are inside something."""
    start = 0
    for index in [*(i for i, token in enumerate(tokens) if token.word in marks and i not in whole), len(tokens)]:
        if index > start:
            yield range(start, index)
        start = index + 1


class Hearing:
    """The quick part needs no data: most messages are questions, and go no further."""

    def __init__(self, text: str) -> None:
        self.text = text = text.replace("→", ">")
        self.tokens = tokens = tokenise(text)
        self.literals: list[Span] = []
        for kind, pattern in _LITERALS.items():
            for match in pattern.finditer(text):
                inside = [i for i, token in enumerate(tokens) if match.start() <= token.start < match.end()]
                if inside and not any(span.start <= inside[0] < span.end for span in self.literals):
                    self.literals.append(Span(inside[0], inside[-1] + 1, Sense(kind, role=match[0].strip('"“”'))))
        self.whole = {index for span in self.literals for index in range(span.start, span.end)}
        self.cues = [span for span in _found(_cues(), tokens) if span.start not in self.whole]
        # The tokens leave out the ending of "it's".
        shortened = [s for s in self.cues if s.sense.kind == "pointer" and text[: tokens[s.end - 1].end][-2:] in _IS]
        being = [*shortened, *(span for span in self.cues if span.sense.kind == "being")]
        self.cues += [Span(s.start, s.end, Sense(kind)) for s in being for kind in ("being", "copula")]
        self.asked = {
            index for part in _split(tokens, _SENTENCE_ENDS, self.whole) if self._asks(part) for index in part
        }

    def may_change_something(self) -> bool:
        kinds = {span.sense.kind for span in self.cues if span.start not in self.asked}
        return not kinds.isdisjoint(_listed("signs")) and not any(span.sense.kind == "otherwise" for span in self.cues)

    def _skip(self, start: int, *kinds: str) -> int:
        while ends := [span.end for span in self.cues if span.start == start and span.sense.kind in kinds]:
            start = max(ends)
        return start

    def _asks(self, sentence: range) -> bool:
        words = [*(token.word for token in self.tokens), "", ""]
        clauses = [c for c in _split(self.tokens, _MARKS, self.whole) if c.start in sentence]
        requested = False
        for clause in clauses:
            start, after = self._skip(clause.start, "courtesy"), self._skip(clause.start, "courtesy", "polite")
            if after > start and self._skip(after, "verb", "undo", "approve", "reject") > after:
                requested = True
                continue
            following = self.tokens[start + 2].attached if start + 2 < clause.stop else False
            names_subject = words[start + 1] in _listed("subjects") or (following and words[start + 1].isalpha())
            inverted = words[start] in _listed("auxiliaries") and (
                names_subject or (start == sentence.start and self._skip(start, "insisted", "doubt") == start)
            )
            if after < clause.stop and (inverted or words[after] in _listed("asks")):
                return True
        tag = len(clauses) > 1 and " ".join(words[clauses[-1].start : clauses[-1].stop]) in _listed("tags")
        return tag or (words[sentence.stop] == "?" and not requested)

    def statements(self, linker: Linker, today: date) -> Iterator[Statement]:
        """The likeliest readings, best first."""
        linked, pack = linker.link(self.text, today), linker.pack
        spans = [*self.cues, *_found(_trade_words(pack), self.tokens), *filter(_usable, linked.spans)]
        # An id, or what is in quotes, is never read as its parts.
        codes = [span for span in spans if span.sense.kind == "record" and span.start not in self.whole]
        fixed = [*self.literals, *codes]
        spans = [s for s in spans if not any(s.start < f.end and f.start < s.end for f in fixed)] + fixed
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
                yield self._statement([(s, Piece(linked.said(s), tuple(senses[s.start, s.end]))) for s in path], pack)

    def _statement(self, path: list[tuple[Span, Piece]], pack: Pack) -> Statement:
        clauses: list[list[Piece]] = [[]]
        statement = Statement(unsure=bool(self.asked))
        for span, piece in path:
            if piece.has("mark", "because"):
                clauses.append([])
            # Hedges count wherever they stand, unless they are part of something longer.
            if piece.has("doubt") and not piece.has("rule_glue", "setting", "period"):
                statement.unsure = True
            elif span.start not in self.asked and not piece.has("mark"):
                clauses[-1].append(piece)
        for clause in (part for whole in clauses for part in _at_conjunctions(whole)):
            first = next((i for i, piece in enumerate(clause) if not piece.has("courtesy", "polite")), len(clause))
            placed = [Piece(p.text, p.senses, i == first, i == len(clause) - 1) for i, p in enumerate(clause)][first:]
            reason, evidence = clause[0].has("because"), any(piece.has("evidence") for piece in clause)
            subject = any(
                piece.has("record", "absent", "quantity", "filter") or names_asset(piece, pack) for piece in clause
            )
            if (
                reason
                or any(piece.has("unknown") for piece in clause)
                or (evidence and not subject and _only_explains(clause))
            ):
                statement.aside += [piece for piece in placed if not piece.has("unknown")]
                hearsay = any(piece.text.lower() in _listed("hearsay") for piece in clause)
                statement.unsure |= not (reason or (evidence and not hearsay))
            else:
                statement.pieces += placed
        return statement


def _at_conjunctions(clause: list[Piece]) -> Iterator[list[Piece]]:
    """Unknown words before "and" need not cost what follows it."""
    unknown = [index for index, piece in enumerate(clause) if piece.has("unknown")]
    joins = [index for index, piece in enumerate(clause) if piece.has("and") and unknown and index > unknown[-1]]
    if joins and not clause[0].has("because"):
        yield from filter(None, (clause[: joins[0]], clause[joins[0] + 1 :]))
    elif clause:
        yield clause


def _only_explains(clause: list[Piece]) -> bool:
    """A clause such as "I checked it" gives a reason, where "that volume is wrong" is part of the request."""
    return not any(piece.has("wrong", "slot", "topic") for piece in clause) or not all(
        piece.has("wrong", "slot", "topic", "glue", "copula", "pointer", "courtesy") for piece in clause
    )


def _usable(span: Span) -> bool:
    sense = span.sense
    if sense.kind == "period":
        return not sense.role and sense.period is not None and ".." not in sense.period.text
    # A misspelt word is never taken for a value.
    named = sense.kind in _FROM_LINKER and (not span.spelt or sense.kind == "topic")
    return named and (sense.kind != "filter" or isinstance(sense.condition, Compare))


def names_asset(piece: Piece, pack: Pack) -> bool:
    return any(sense.topic == pack.assets.topic for sense in piece.of("entity"))
