"""Phrases with their senses, found in a text whatever the tense or number of their words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH, Token, keys, phrases, tokenise

# What it costs to read a word in another form than the one declared.
OTHER_FORM = 0.2
_NOUN_ENDINGS = tuple(ENGLISH["noun_endings"].split())


@dataclass(frozen=True)
class _Entry:
    words: tuple[str, ...]
    sense: Sense
    # Operator words match only as written: "lasting" is not "last".
    exact: bool


def _bends(said: str, declared: str, sense: Sense) -> bool:
    """A word may change its tense or number, but "normal" is not "normally", nor "correct" "corrective"."""
    endings, kind = ("s", "ed", "ing"), sense.kind
    # Nor is the noun "establishments" a form of the verb "established".
    derived = said.removesuffix("s").endswith(_NOUN_ENDINGS) and not declared.removesuffix("s").endswith(_NOUN_ENDINGS)
    if derived and (kind == "filler" or sense.role == "verb"):
        return False
    # An operator is not an operation.
    if {said.removesuffix("s")[-2:], declared.removesuffix("s")[-2:]} == {"or", "on"}:
        return False
    if declared.endswith("s") and not declared.endswith("ss") and said.endswith(("ed", "ing")) and kind == "field":
        return False
    if kind == "field" and declared.endswith("ed") and said.endswith("s"):
        return False
    if said == declared or said.endswith(endings) or not said.isalpha():
        return True
    return kind != "filler" and (kind != "filter" or declared.endswith(endings) or said.startswith(declared))


class Phrasebook:
    def __init__(self) -> None:
        self._entries: dict[tuple[str, ...], list[_Entry]] = defaultdict(list)
        self._openings: set[tuple[str, ...]] = set()
        self.words: set[str] = set()

    @classmethod
    def of(cls, lists: Mapping[str, object]) -> "Phrasebook":
        """English word lists, each of which is a kind of sense."""
        book = Phrasebook()
        for kind, listing in lists.items():
            book.add(phrases(listing) if isinstance(listing, str) else (), Sense(kind), exact=True)
        return book

    def add(self, listing: Iterable[str], sense: Sense, *, exact: bool = False) -> None:
        for phrase in listing:
            if tokens := tokenise(f" {phrase} "):
                self._add(tuple(t.key for t in tokens), _Entry(tuple(t.word for t in tokens), sense, exact))
                self.words.update(token.word for token in tokens if token.kind == "word")

    def _add(self, key: tuple[str, ...], entry: _Entry) -> None:
        if entry not in self._entries[key]:
            self._entries[key].append(entry)
        self._openings.update(key[:length] for length in range(1, len(key) + 1))

    def add_numbered(self, openings: Iterable[list[Token]], number: str, sense: Sense) -> None:
        for tokens in openings:
            self._add((*(t.key for t in tokens), number), _Entry((*(t.word for t in tokens), number), sense, False))

    def senses_of(self, phrase: str) -> list[Sense]:
        return [entry.sense for entry in self._entries.get(keys(phrase), ())]

    def marks(self, tokens: list[Token]) -> list[Span]:
        """Every phrase that is found, in order."""
        return [Span(start, end, sense) for start in range(len(tokens)) for end, sense in self.at(tokens, start)]

    def entries(self) -> Iterator[tuple[str, Sense]]:
        return ((" ".join(entry.words), entry.sense) for entries in self._entries.values() for entry in entries)

    def knows(self, phrase: str) -> bool:
        return keys(phrase) in self._entries

    def begins(self, key: str) -> bool:
        return (key,) in self._openings

    def at(self, tokens: list[Token], start: int) -> Iterator[tuple[int, Sense]]:
        """The end and sense of each phrase that begins at a token."""
        key: tuple[str, ...] = ()
        for end in range(start + 1, len(tokens) + 1):
            key += (tokens[end - 1].key,)
            if key not in self._openings:
                return
            said = tuple(token.word for token in tokens[start:end])
            best: dict[Sense, float] = {}
            for entry in self._entries.get(key, ()):
                same = all(
                    a in (b, b + "s", b + "es") or a[0].isdigit() for a, b in zip(said, entry.words, strict=True)
                )
                bends = all(_bends(a, b, entry.sense) for a, b in zip(said, entry.words, strict=True))
                if said == entry.words or (bends and not entry.exact):
                    best[entry.sense] = min(best.get(entry.sense, OTHER_FORM), 0 if same else OTHER_FORM)
            for sense, cost in best.items():
                yield end, replace(sense, cost=sense.cost + cost, inflected=True) if cost else sense
