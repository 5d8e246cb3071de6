"""Scoring the candidates for one query, and deciding whether any of them fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from edge_copilot.search.passages import Hit
from edge_copilot.search.ranking import Candidate, Query, Sentence, blended
from edge_copilot.search.shortlist import Match, best_hits

if TYPE_CHECKING:
    from edge_copilot.search.meaning import Meaning

# Characters that one question may embed, of text that has no vector yet: about a fifth of a second's work.
BUDGET = 2000
# The share of a score that comes from meaning rather than words.
MEANING = 0.7
# The least score by words alone.
_KEYWORD_FLOOR = 0.45
# With a model, something fits if it has nearly all of the query's words, or if the support for it is this high.
_NEARLY_ALL, _SUPPORT = 0.8, 0.255
# In that support: the share of the nearest sentence, beside the best score, and the cost of a word that no text has.
_NEAREST, _FOREIGN = 0.65, 0.3
# A hit scores at least the first, or beside a weak best one, which is often not the one meant, this share of that.
_GOOD, _RUNNER_UP = 0.35, 0.5


@dataclass(frozen=True)
class Judge:
    """`text` is the query as typed but for its typos, and `glossed` is the same in the texts' own words.

    `trust`, from 0 to 1, is how far the query is made of words at all.
    """

    query: Query
    text: str
    glossed: str
    trust: float
    meaning: "Meaning | None"
    share: float = MEANING

    def hits(self, worth: Mapping[Candidate, float], limit: int) -> list[Hit]:
        """Each candidate's score is multiplied by its `worth`."""
        words = {sentence: self.query.coverage(sentence) for candidate in worth for sentence in candidate.sentences}
        wholes = {candidate: candidate.whole for candidate in worth}
        contexts = {sentence: whole for candidate, whole in wholes.items() for sentence in candidate.sentences}
        # A gloss may take a word in the wrong sense, so the query as typed counts too.
        asked = self.text, self.glossed
        similarity = partial(self.meaning.similarities, asked, budget=BUDGET) if self.meaning else None
        scores = blended(words, self.share, similarity, contexts)
        chosen = {c: max(c.sentences, key=scores.__getitem__) for c in worth if c.sentences}
        matches = [Match(c, scores[s] * worth[c] * self.trust, s) for c, s in chosen.items()]
        if not self.meaning:
            return best_hits(matches, _KEYWORD_FLOOR, limit)
        best = max((match.score for match in matches), default=0.0)
        spelt_out = self.share < 1 and max(words.values(), default=0.0) >= _NEARLY_ALL
        if spelt_out or self._support(self.meaning, best, words) >= _SUPPORT:
            return best_hits(matches, min(_GOOD, _RUNNER_UP * best), limit)
        return []

    def _support(self, meaning: "Meaning", best: float, words: Mapping[Sentence, float]) -> float:
        """A paraphrase scores low too. What sets apart a query on another matter is that it turns on a foreign word."""
        texts = list({(sentence.meaning,) for sentence in words if sentence.meaning})
        nearest = max(filter(None, meaning.similarities((self.glossed,), texts, 0)), default=best) * self.trust
        foreign = [(term.said,) for term in self.query.absent(words)]
        weight = max(filter(None, meaning.small.similarities((self.text,), foreign)), default=0.0)
        return (1 - _NEAREST) * best + _NEAREST * nearest - _FOREIGN * max(0.0, weight)
