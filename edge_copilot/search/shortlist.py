"""Choosing the few hits to show from the scored passages."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from edge_copilot.search.passages import Hit
from edge_copilot.search.ranking import Candidate, Sentence

# The share of a section's score that comes from the best section of its document.
_DOCUMENT = 0.3
# Records are so many that some come close by chance. Each one shown leaves the next this much of its score.
_NEXT_RECORD = 0.93
# Sentences that share this much of their words differ only in a name or a detail.
_ALIKE = 0.55


class Match(NamedTuple):
    """A candidate, its score, and the sentence that earned it."""

    candidate: Candidate
    score: float
    sentence: Sentence


def best_hits(matches: list[Match], least: float, limit: int) -> list[Hit]:
    """The best of the matches that score at least `least`, in order of score."""
    ranked = _with_documents([match for match in matches if match.score >= least and match.score > 0])
    ranked.sort(key=lambda match: match.candidate.at or "~", reverse=True)
    ranked.sort(key=lambda match: -round(match.score, 2))
    claims = list(_claims(ranked))
    kept = [ranked[place] for place in sorted(sorted(range(len(ranked)), key=claims.__getitem__)[:limit])]
    return [Hit(**vars(m.candidate.passage), score=round(m.score, 3), source=m.candidate.source) for m in kept]


def _with_documents(matches: list[Match]) -> list[Match]:
    """A query often names its document's subject, which only some of the sections repeat."""
    best = {match.candidate.document: match.score for match in sorted(matches, key=lambda match: match.score)}
    return [
        m._replace(score=m.score + _DOCUMENT * (best[m.candidate.document] - m.score)) if m.candidate.document else m
        for m in matches
    ]


def _claims(ranked: list[Match]) -> Iterator[tuple[int, float]]:
    """The lower, the better a match's claim to a place. A record that repeats a better one waits for all the others."""
    seen: Counter[frozenset[str]] = Counter()
    for match in ranked:
        if not match.candidate.at:
            yield 0, -round(match.score, 2)
            continue
        said = frozenset(filter(str.isalpha, match.sentence.layers[0][0]))
        if said not in seen:
            said = next((other for other in seen if len(said & other) >= _ALIKE * len(said | other)), said)
        yield seen[said], -round(match.score, 2) * (1 if seen[said] else _NEXT_RECORD ** len(seen))
        seen[said] += 1
