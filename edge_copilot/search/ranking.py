"""Scoring sentences against a query, by its words and by its meaning."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from edge_copilot.documents.outline import SENTENCE_END
from edge_copilot.search.passages import Passage, gist, readable
from edge_copilot.search.terms import Phrase, Term
from edge_copilot.words import stems

# What a word is worth when it stands in the passage but not in the sentence.
NEARBY = 0.75
# A cosine this high counts as the same meaning, and one this low as none.
_SAME, _UNRELATED = 0.75, 0.1
# The share of a sentence's meaning that comes from its whole passage.
_CONTEXT = 0.5
# A table's row or a labelled field has little meaning, and its vector lies near that of any short query.
_FORM_LINE = re.compile(r"\||\*\*[^*]+:\*\*")
# A line break inside a sentence.
_WRAP = re.compile(r"(?<=[^\s.!?|])[ \t\r]*\n[ \t]*(?![\s|#>]|[-*+] |\d+[.)] |\*\*[^*]+:\*\*)")
_BULLET = re.compile(r"^\s*(?:[-*+>]|\d+[.)])\s+")
# One text, or several that stand for the sum of their vectors.
Texts = tuple[str, ...]
# Given texts, the likeliest first, each one's cosine to the query where it is known.
Similarity = Callable[[Sequence[Texts]], Sequence[float | None]]


@dataclass(frozen=True, eq=False)
class Sentence:
    """`meaning` is what the embedding model reads, if anything. `layers` holds stems, with their worth."""

    meaning: str
    layers: tuple[tuple[frozenset[str], float], ...]

    def credit(self, term: Term) -> float:
        return max(term.credit(held) * worth for held, worth in self.layers)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A passage to rank. It is as good as its best sentence, read in the light of the whole.

    A record has a time, `at`. A binding section has a `document`, and an `opening` that stands for all of it.
    """

    passage: Passage
    sentences: Sequence[Sentence]
    source: str = ""
    at: str = ""
    document: str = ""
    opening: str = ""

    @property
    def whole(self) -> Texts:
        return (self.opening,) if self.opening else tuple(s.meaning for s in self.sentences if s.meaning)


class Query:
    """Weighted terms. Sentences share their layers, so each layer is read once."""

    def __init__(self, terms: list[Term], weights: list[float]) -> None:
        self.terms, self.weights = terms, weights
        self._starting: dict[str, list[tuple[int, Phrase, float]]] = defaultdict(list)
        for place, term in enumerate(terms):
            for form, worth in term.forms.items():
                self._starting[form[0]].append((place, form, worth))
        self._found: dict[frozenset[str], list[tuple[int, float]]] = {}

    def coverage(self, sentence: Sentence) -> float:
        """The share of the query's weight that the sentence expresses."""
        credits: dict[int, float] = {}
        for held, nearness in sentence.layers:
            for place, worth in self._terms_in(held):
                credits[place] = max(credits.get(place, 0.0), worth * nearness)
        return sum(self.weights[place] * credit for place, credit in sorted(credits.items())) / sum(self.weights)

    def absent(self, sentences: Iterable[Sentence]) -> list[Term]:
        """The terms that none of the sentences expresses."""
        present = {place for sentence in sentences for held, _ in sentence.layers for place, _ in self._terms_in(held)}
        return [term for place, term in enumerate(self.terms) if place not in present]

    def _terms_in(self, held: frozenset[str]) -> list[tuple[int, float]]:
        if held not in self._found:
            forms = (form for first in self._starting.keys() & held for form in self._starting[first])
            self._found[held] = [(place, worth) for place, form, worth in forms if held.issuperset(form)]
        return self._found[held]


def sentences_of(heading: str, text: str) -> list[Sentence]:
    around = frozenset(stems(f"{heading} {text}")), NEARBY
    lines = _WRAP.sub(" ", text).split("\n")
    return [Sentence(meaning, ((held, 1.0), around)) for line in lines for meaning, held in _read_line(line)]


@lru_cache(maxsize=10_000)
def _read_line(line: str) -> list[tuple[str, frozenset[str]]]:
    sentences = filter(None, map(readable, SENTENCE_END.split(_BULLET.sub("", line))))
    return [("" if _FORM_LINE.match(line) else gist(said), frozenset(stems(said))) for said in sentences]


def blended(
    words: dict[Sentence, float],
    share: float,
    similarity: Similarity | None,
    contexts: Mapping[Sentence, Texts] | None = None,
) -> dict[Sentence, float]:
    """Scores by words, with meaning worked in. A sentence that has no vector yet is judged by its words, warily."""
    if similarity is None:
        return words
    around = contexts or {}
    likeliest = sorted((sentence for sentence in words if sentence.meaning), key=words.__getitem__, reverse=True)
    texts = list(dict.fromkeys([*((sentence.meaning,) for sentence in likeliest), *filter(None, around.values())]))
    cosines = {text: cosine for text, cosine in zip(texts, similarity(texts), strict=True) if cosine is not None}
    meanings = {
        sentence: _closeness((1 - _CONTEXT) * own + _CONTEXT * cosines.get(around.get(sentence, ()), own))
        for sentence in likeliest
        if (own := cosines.get((sentence.meaning,))) is not None
    }
    return {s: (1 - share) * score + share * meanings.get(s, 0.6 * score**2) for s, score in words.items()}


def _closeness(cosine: float) -> float:
    return min(1.0, max(0.0, (cosine - _UNRELATED) / (_SAME - _UNRELATED)))
