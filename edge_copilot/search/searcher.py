"""One search over manuals, reports and notes."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from edge_models import ModelError

from edge_copilot.datafiles import wording
from edge_copilot.query.session import Session
from edge_copilot.search.handbook import Handbook, Unit, passage_of, rarity
from edge_copilot.search.index import MAX_PARTS
from edge_copilot.search.passages import Hit, Passage, pieces
from edge_copilot.search.quoting import CONFIDENT, Quoted, Quoter
from edge_copilot.search.ranking import Blend, Candidate, Match, Query, best_hits, blended, sentences_of
from edge_copilot.search.scope import Scope, read_scope
from edge_copilot.search.stored import Item, Stored
from edge_copilot.search.terms import Lexicon, Term, words_of
from edge_copilot.times import END_OF_TIME

if TYPE_CHECKING:
    from edge_copilot.search.meaning import Meaning

__all__ = ["CONFIDENT", "Hit", "Method", "Passage", "Quoted", "Searcher"]

Method = Literal["keywords", "meaning", "both"]
_BLENDS: dict[Method, Blend] = {"keywords": Blend(0, 0.45, 1), "meaning": Blend(1, 0.42), "both": Blend(0.55, 0.35)}
MAX_QUERY = 2000
# Characters that one question may embed, of text that has no vector yet: about a fifth of a second's work.
_BUDGET = 2000
# How many of the best keyword scores and of the nearest sentences are looked into, and how many pieces for each.
_SCORES, _PER_SCORE, _NEAREST = 8, 15, 20
# What is left of a report's or a note's score when the query asks what the rule is.
_BESIDE_RULES = 0.8
# The characters of a section that stand for all of it.
_SECTION_OPENING = 500


class Searcher:
    """Good for as long as its session is. With no embedding model installed, it goes by keywords alone."""

    def __init__(self, session: Session, method: Method = "both") -> None:
        self.session, self.method = session, method
        self._stored = Stored(session)
        self._handbooks: dict[tuple[date, bool], Handbook] = {}

    def search(
        self,
        query: str,
        *,
        within: Collection[str] = (),
        today: date | None = None,
        limit: int = 5,
        extra: Sequence[Passage] = (),
    ) -> list[Hit]:
        """The passages that fit best, or none. `extra` passages are ranked with the stored ones, and never saved.

        `within` holds names of shelves, sources or documents, any of which will do, and ids of assets.
        """
        handbook, clock = self._handbook(today), self.session.clock(today)
        own = [Passage(p.citation, piece.strip(), p.title) for p in extra for piece in pieces(p.text)]
        known = {word for passage in own for word in words_of(f"{passage.title} {passage.text}")}
        lexicon = self._loose_lexicon
        text, scope, terms = self._read(query, today, lexicon, known)
        # The scope already stands for a document's name, which would only draw the models to its title page.
        subject, terms = (" ".join(scope.sentence.split()), terms) if terms else (text, lexicon.terms(text))
        if not terms or limit < 1:
            return []
        assets = [name for name in within if name in self._stored.assets]
        names = {name.lower() for name in within if name not in assets}
        holding = [self._stored.holding(term, lexicon) for term in terms]
        rarities = [rarity(len(holders), self._stored.size) for holders in holding]
        # The power keeps a query's common words from outvoting the one that says what it is about.
        weights = [(0.25 + (handbook.rarity(t) + rare) / 2) ** 1.5 for t, rare in zip(terms, rarities, strict=True)]
        glossed = lexicon.glossed(subject, terms)

        unchecked = [Candidate(passage, sentences_of(passage.title, passage.text)) for passage in own]
        candidates = list(unchecked)
        doubted = {candidate: self._trust(candidate.passage.text) for candidate in unchecked}
        if names or not assets:
            candidates += _sections((u for u in handbook.units if scope.admits(u) or scope.mentioned_in(u)), names)
        if not (scope.documents or scope.labels):
            allowed = self._stored.allowed(names, assets or scope.assets, clock.horizon)
            numbers = _newest(_by_score(holding, weights, allowed), allowed, max(limit, _PER_SCORE))
            for nearest in self._meaning.nearest(glossed, _NEAREST * (10 if within else 1)) if self._meaning else ():
                numbers += _newest(nearest, allowed, limit)
            records = self._stored.read(set(numbers), clock.horizon).values()
            candidates += records
            doubted |= dict.fromkeys(records, _BESIDE_RULES if not within and scope.seeks_a_rule(text) else 1)

        blend, wanted = _BLENDS[self.method if self._meaning else "keywords"], Query(terms, weights)
        words = {sentence: wanted.coverage(sentence) for candidate in candidates for sentence in candidate.sentences}
        contexts = {sentence: candidate.context for candidate in candidates for sentence in candidate.sentences}
        similarity = partial(self._meaning.similarities, glossed, budget=_BUDGET) if self._meaning else None
        scored = blended(words, blend.meaning, similarity, contexts)
        trust = self._trust(text, known)
        best = {c: max(c.sentences, key=scored.__getitem__) for c in candidates if c.sentences}
        return best_hits([Match(c, scored[s] * doubted.get(c, 1) * trust, s) for c, s in best.items()], blend, limit)

    def quote(self, question: str, *, today: date | None = None) -> Quoted | None:
        """The words of the binding documents that answer a question, or None if they don't.

        Show the passages as the answer when `confidence` is at least `CONFIDENT` (0.6). Below that they are only the
        nearest thing, and often miss the point.
        """
        text, scope, terms = self._read(question, today, self._lexicon)
        topic = self.session.pack.topics[self.session.pack.assets.topic]
        quoter = Quoter(self._handbook(today), text, scope, terms, (topic.noun, topic.nouns))
        small = self._meaning.small if self._meaning else None
        return quoter.quote(partial(small.similarities, scope.rest, budget=_BUDGET) if small else None)

    def similar(self, text: str, candidates: Sequence[str]) -> list[float] | None:
        """The cosine similarity of each candidate to the text, or None when there is no embedding model."""
        if not self._meaning:
            return None
        return [cosine or 0.0 for cosine in self._meaning.small.similarities(text[:MAX_QUERY], candidates)]

    def knows(self, name: str) -> bool:
        """Whether `within` can take this name."""
        pack, documents = self.session.pack, (edition.document.name for edition in self.session.book.editions)
        places = {*pack.shelves, *(source.name for source in pack.sources.values() if source.searched), *documents}
        if name in self._stored.assets or name.lower() in map(str.lower, places):
            return True
        return bool(self._stored.allowed([name.lower()], (), END_OF_TIME))

    def fill_vectors(self, progress: Callable[[int, int], None] | None = None, *, thorough: bool = False) -> int | None:
        """Embed the sentences that have no vector yet, and return their number, or None when there is no model.

        It may be stopped at any moment and run again. `progress` is told the items done and their number.
        `thorough` then does the same with the larger model, if it is installed, which takes several times as long.
        """
        editions = self.session.book.editions
        sections = [section for edition in editions for section in _sections(Handbook([edition]).units, ())]
        rules = [text for section in sections for text in (section.context, *(s.meaning for s in section.sentences))]
        return self._meaning.fill(rules, self._stored, progress, thorough) if self._meaning else None

    def _read(
        self, query: str, today: date | None, lexicon: Lexicon, known: Collection[str] = ()
    ) -> tuple[str, Scope, list[Term]]:
        is_word = self._meaning.knows if self._meaning else lambda word: False
        text, mended = lexicon.mend(query[:MAX_QUERY], is_word, known)
        scope = read_scope(text, self._handbook(today), self.session, self.session.clock(today).now)
        return text, scope, lexicon.terms(scope.rest, mended)

    def _trust(self, text: str, known: Collection[str] = ()) -> float:
        """The model reads fragments of words, so gibberish can seem nearer to a text than a paraphrase of it does."""
        if not (meaning := self._meaning):
            return 1.0
        return min(1.0, 0.25 + self._loose_lexicon.legibility(text, lambda w: w in known or meaning.knows(w)))

    def _handbook(self, today: date | None) -> Handbook:
        key = self.session.clock(today).today, today is not None
        if key not in self._handbooks:
            self._handbooks = {key: Handbook.in_force(self.session.book.editions, key[0].isoformat(), key[1])}
        return self._handbooks[key]

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.session.pack, self._stored.words())

    @cached_property
    def _loose_lexicon(self) -> Lexicon:
        return Lexicon(self.session.pack, self._stored.words(), wording(__package__, "thesaurus.toml")["alike"])

    @cached_property
    def _meaning(self) -> "Meaning | None":
        if self.method != "keywords":
            from edge_models.embedding import open_embedder  # numpy and llama.cpp are slow to import

            from edge_copilot.search.meaning import Meaning

            # A damaged embedding model must not cost the answer. The `index` command reports it.
            with suppress(ModelError):
                return Meaning(self.session.store.home, embedder) if (embedder := open_embedder()) else None
        return None


def _sections(admitted: Iterable[Unit], names: Collection[str]) -> Iterable[Candidate]:
    for _, group in groupby(admitted, lambda unit: unit.statement.citation):
        units = list(group)
        shelf = units[0].edition.shelf.name
        if not names or shelf.lower() in names or units[0].name.lower() in names:
            passage = passage_of(units)
            yield Candidate(passage, units, shelf, context=f"{passage.title}: {passage.text}"[:_SECTION_OPENING])


def _by_score(holding: list[dict[int, float]], weights: list[float], allowed: Collection[int]) -> list[list[int]]:
    """The pieces with each of the best keyword scores."""
    totals: dict[int, float] = defaultdict(float)
    for holders, weight in zip(holding, weights, strict=True):
        for number, credit in holders.items():
            totals[number] += weight * credit
    tied = defaultdict(list)
    for number, total in totals.items():
        if number // MAX_PARTS in allowed:
            tied[total].append(number)
    return [tied[total] for total in heapq.nlargest(_SCORES, tied)]


def _newest(groups: list[list[int]], allowed: dict[int, Item], count: int) -> list[int]:
    """The newest allowed pieces of each of the first groups that have any."""
    kept = filter(None, ([number for number in group if number // MAX_PARTS in allowed] for group in groups))
    chosen = [heapq.nlargest(count, group, key=lambda number: allowed[number // MAX_PARTS].at) for group in kept]
    return [number for group in chosen[:_NEAREST] for number in group]
