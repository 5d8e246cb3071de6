"""Scoring passages against a query, by its words and by its meaning."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from edge_copilot.documents.outline import SENTENCE_END
from edge_copilot.search.passages import Hit, Passage, gist, readable
from edge_copilot.search.terms import Term
from edge_copilot.words import stems

# What a word is worth when it stands in the passage but not in the sentence.
NEARBY = 0.75
# A cosine this high counts as the same meaning, and one this low as none.
_SAME, _UNRELATED = 0.75, 0.1
# A table's row or a labelled field has little meaning, and its vector lies near that of any short query.
_FORM_LINE = re.compile(r"\||\*\*[^*]+:\*\*")
# Given texts, the likeliest first, each one's similarity to the query where it is known.
Similarity = Callable[[Sequence[str]], Sequence[float | None]]


@dataclass(frozen=True, eq=False)
class Sentence:
    """`meaning` is what the embedding model reads, if anything. `layers` holds stems, with their worth."""

    meaning: str
    layers: tuple[tuple[frozenset[str], float], ...]

    def credit(self, term: Term) -> float:
        return max(term.credit(held) * worth for held, worth in self.layers)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A passage to rank. It is as good as its best sentence."""

    passage: Passage
    sentences: Sequence[Sentence]
    source: str = ""
    at: str = ""


@dataclass(frozen=True)
class Blend:
    """How much of a score comes from meaning rather than words, and the least score that is a hit."""

    meaning: float
    floor: float


@dataclass(frozen=True)
class Query:
    terms: list[Term]
    weights: list[float]

    def coverage(self, sentence: Sentence) -> float:
        """The share of the query's weight that the sentence expresses."""
        matched = sum(weight * sentence.credit(term) for term, weight in zip(self.terms, self.weights, strict=True))
        return matched / sum(self.weights)


def sentences_of(heading: str, text: str) -> list[Sentence]:
    around = frozenset(stems(f"{heading} {text}")), NEARBY
    return [Sentence(meaning, ((held, 1.0), around)) for line in text.split("\n") for meaning, held in _read_line(line)]


@lru_cache(maxsize=10_000)
def _read_line(line: str) -> list[tuple[str, frozenset[str]]]:
    sentences = filter(None, map(readable, SENTENCE_END.split(line)))
    return [("" if _FORM_LINE.match(line) else gist(said), frozenset(stems(said))) for said in sentences]


def closeness(cosine: float) -> float:
    return min(1.0, max(0.0, (cosine - _UNRELATED) / (_SAME - _UNRELATED)))


def blended(words: dict[Sentence, float], share: float, similarity: Similarity | None) -> dict[Sentence, float]:
    """Scores by words, with meaning worked in. A sentence that has no vector yet is judged by its words, warily."""
    if similarity is None:
        return words
    likeliest = sorted((sentence for sentence in words if sentence.meaning), key=words.__getitem__, reverse=True)
    cosines = zip(likeliest, similarity([sentence.meaning for sentence in likeliest]), strict=True)
    meanings = {sentence: closeness(cosine) for sentence, cosine in cosines if cosine is not None}
    return {s: (1 - share) * score + share * meanings.get(s, 0.6 * score**2) for s, score in words.items()}


def best_hits(candidates: list[Candidate], scores: dict[Candidate, float], floor: float, limit: int) -> list[Hit]:
    """Hundreds of records may say the same thing, so each takes a place only after all that differ have theirs."""
    newest = sorted(candidates, key=lambda candidate: candidate.at or "~", reverse=True)
    ranked = sorted((c for c in newest if scores[c] >= floor), key=lambda candidate: -round(scores[candidate], 2))
    seen: Counter[object] = Counter()
    repeats = {}
    for candidate in ranked:
        alike = (candidate.source, round(scores[candidate], 4)) if candidate.at else candidate
        repeats[candidate] = seen[alike]
        seen[alike] += 1
    kept = set(sorted(ranked, key=repeats.__getitem__)[:limit])
    return [Hit(**vars(c.passage), score=round(scores[c], 3), source=c.source) for c in ranked if c in kept]
