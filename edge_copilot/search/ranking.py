"""Scoring passages against a query, by its words and by its meaning."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from edge_copilot.documents.outline import SENTENCE_END
from edge_copilot.search.passages import Hit, Passage, gist, readable
from edge_copilot.search.terms import Term
from edge_copilot.words import stems

# What a word is worth when it stands in the passage but not in the sentence.
NEARBY = 0.75
# A cosine this high counts as the same meaning, and one this low as none.
_SAME, _UNRELATED = 0.75, 0.1
# Given texts, the likeliest first, each one's similarity to the query where it is known.
Similarity = Callable[[Sequence[str]], Sequence[float | None]]


@dataclass(frozen=True, eq=False)
class Sentence:
    """`meaning` is what the embedding model reads. `layers` holds stems, each set with what a match there is worth."""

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

    @cached_property
    def gist(self) -> tuple[str, ...]:
        return tuple(sentence.meaning for sentence in self.sentences)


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
    said = [readable(part) for line in text.split("\n") for part in SENTENCE_END.split(line)]
    around = frozenset(stems(f"{heading} {text}")), NEARBY
    return [Sentence(gist(part), ((frozenset(stems(part)), 1.0), around)) for part in said if part]


def closeness(cosine: float) -> float:
    return min(1.0, max(0.0, (cosine - _UNRELATED) / (_SAME - _UNRELATED)))


def blended(words: dict[Sentence, float], share: float, similarity: Similarity | None) -> dict[Sentence, float]:
    """Scores by words, with meaning worked in. A sentence that has no vector yet is judged by its words, warily."""
    if similarity is None:
        return words
    likeliest = sorted(words, key=words.__getitem__, reverse=True)
    cosines = similarity([sentence.meaning for sentence in likeliest])
    return {
        sentence: (1 - share) * words[sentence] + share * (0.6 * words[sentence] if cos is None else closeness(cos))
        for sentence, cos in zip(likeliest, cosines, strict=True)
    }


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
