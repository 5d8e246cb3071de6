"""Scoring passages against a query, by its words and by its meaning."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from edge_copilot.documents.outline import SENTENCE_END
from edge_copilot.search.passages import Hit, Passage, gist, readable
from edge_copilot.search.terms import Term
from edge_copilot.words import stems

# What a word is worth when it stands in the passage but not in the sentence.
NEARBY = 0.75
# A cosine this high counts as the same meaning, and one this low as none.
_SAME, _UNRELATED = 0.75, 0.1
# The share of a sentence's meaning that comes from its whole section.
_CONTEXT = 0.35
# Sentences that share this much of their words differ only in a name or a detail.
_ALIKE = 0.55
# A table's row or a labelled field has little meaning, and its vector lies near that of any short query.
_FORM_LINE = re.compile(r"\||\*\*[^*]+:\*\*")
# A line break inside a sentence.
_WRAP = re.compile(r"(?<=[^\s.!?|])[ \t\r]*\n[ \t]*(?![\s|#>]|[-*+] |\d+[.)] |\*\*[^*]+:\*\*)")
_BULLET = re.compile(r"^\s*(?:[-*+>]|\d+[.)])\s+")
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
    """A passage to rank. It is as good as its best sentence, read in the light of any `context`."""

    passage: Passage
    sentences: Sequence[Sentence]
    source: str = ""
    at: str = ""
    context: str = ""


@dataclass(frozen=True)
class Blend:
    """How much of a score comes from meaning rather than words, and the least score that shows that something fits.

    Where nothing fits closely, the passage that was meant is often not the first. So those with the share `runner_up`
    of the best score are kept too, even below the floor.
    """

    meaning: float
    floor: float
    runner_up: float = 0.5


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
    lines = _WRAP.sub(" ", text).split("\n")
    return [Sentence(meaning, ((held, 1.0), around)) for line in lines for meaning, held in _read_line(line)]


@lru_cache(maxsize=10_000)
def _read_line(line: str) -> list[tuple[str, frozenset[str]]]:
    sentences = filter(None, map(readable, SENTENCE_END.split(_BULLET.sub("", line))))
    return [("" if _FORM_LINE.match(line) else gist(said), frozenset(stems(said))) for said in sentences]


def closeness(cosine: float) -> float:
    return min(1.0, max(0.0, (cosine - _UNRELATED) / (_SAME - _UNRELATED)))


def blended(
    words: dict[Sentence, float],
    share: float,
    similarity: Similarity | None,
    contexts: Mapping[Sentence, str] | None = None,
) -> dict[Sentence, float]:
    """Scores by words, with meaning worked in. A sentence that has no vector yet is judged by its words, warily."""
    if similarity is None:
        return words
    around = contexts or {}
    likeliest = sorted((sentence for sentence in words if sentence.meaning), key=words.__getitem__, reverse=True)
    texts = [*(sentence.meaning for sentence in likeliest), *dict.fromkeys(filter(None, around.values()))]
    cosines = {text: cosine for text, cosine in zip(texts, similarity(texts), strict=True) if cosine is not None}
    meanings = {
        sentence: closeness((1 - _CONTEXT) * own + _CONTEXT * cosines.get(around.get(sentence, ""), own))
        for sentence in likeliest
        if (own := cosines.get(sentence.meaning)) is not None
    }
    return {s: (1 - share) * score + share * meanings.get(s, 0.6 * score**2) for s, score in words.items()}


class Match(NamedTuple):
    """A candidate, its score, and the sentence that earned it."""

    candidate: Candidate
    score: float
    sentence: Sentence


def best_hits(matches: list[Match], blend: Blend, limit: int) -> list[Hit]:
    """Nothing, unless the best match reaches the floor."""
    best = max((match.score for match in matches), default=0.0)
    if best < blend.floor:
        return []
    least = min(blend.floor, blend.runner_up * best)
    ranked = sorted((m for m in matches if m.score >= least), key=lambda m: m.candidate.at or "~", reverse=True)
    ranked.sort(key=lambda match: -round(match.score, 2))
    repeats = list(_repeats(ranked))
    kept = [ranked[place] for place in sorted(sorted(range(len(ranked)), key=repeats.__getitem__)[:limit])]
    return [Hit(**vars(m.candidate.passage), score=round(m.score, 3), source=m.candidate.source) for m in kept]


def _repeats(ranked: list[Match]) -> Iterator[int]:
    """For each match, how many better records say much the same. Hundreds may, and they would fill every place."""
    seen: Counter[frozenset[str]] = Counter()
    for match in ranked:
        if not match.candidate.at:
            yield 0
            continue
        said = frozenset(filter(str.isalpha, match.sentence.layers[0][0]))
        if said not in seen:
            said = next((other for other in seen if len(said & other) >= _ALIKE * len(said | other)), said)
        yield seen[said]
        seen[said] += 1
