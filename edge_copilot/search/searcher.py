"""One search over manuals, reports and notes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property
from itertools import groupby

from edge_copilot.query.session import Session
from edge_copilot.search.handbook import Handbook, passage_of, rarity
from edge_copilot.search.index import MAX_PARTS
from edge_copilot.search.passages import Hit, Passage, gist, pieces
from edge_copilot.search.quoting import Quoted, Quoter
from edge_copilot.search.scope import read_scope
from edge_copilot.search.stored import Candidate, Stored
from edge_copilot.search.terms import Lexicon, Term, words_of
from edge_copilot.words import stems

__all__ = ["Hit", "Passage", "Quoted", "Searcher"]

MAX_QUERY = 2000
_FLOOR = 0.5


class Searcher:
    """Good for as long as its session is. It only reads."""

    def __init__(self, session: Session) -> None:
        self.session = session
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
        """The passages that fit best, or none. `extra` passages are ranked with the stored ones.

        `within` holds names of shelves, sources or documents, any of which will do, and ids of assets.
        """
        handbook, clock = self._handbook(today), self.session.clock(today)
        own = [Passage(p.citation, piece.strip(), p.title) for p in extra for piece in pieces(p.text)]
        known = {word for passage in own for word in words_of(f"{passage.title} {passage.text}")}
        text, mended = self._lexicon.mend(query[:MAX_QUERY], lambda word: False, known)
        scope = read_scope(text, handbook, self.session, clock.now)
        terms = self._lexicon.terms(scope.rest, mended)
        if not terms:
            return []
        assets = [name for name in within if name in self._stored.assets]
        names = {name.lower() for name in within if name not in assets}
        holding = [self._stored.holding(term, self._lexicon) for term in terms]
        weights = [
            0.25 + max(handbook.rarity(term), rarity(len(holders), self._stored.size)) / 1
            for term, holders in zip(terms, holding, strict=True)
        ]
        allowed, totals = self._stored.allowed(names, names, assets), defaultdict[int, float](float)
        for holders, weight in zip(holding, weights, strict=True):
            for number, credit in holders.items():
                totals[number] += weight * credit
        ranked = sorted((n for n in totals if n // MAX_PARTS in allowed), key=lambda n: (-totals[n], -n))
        found = list(self._stored.read(ranked[:300], clock.horizon).values())
        found += [Candidate(p, f"{p.title} {p.text}", gist(p.text)) for p in own]

        def coverage(credits: list[float]) -> float:
            return sum(w * credit for w, credit in zip(weights, credits, strict=True)) / sum(weights)

        hits = [
            Hit(**vars(c.passage), score=coverage(_credits(terms, c.words)), source=c.source)
            for c in sorted(found, key=lambda c: c.at, reverse=True)
        ]
        units = [
            u
            for u in handbook.units
            if scope.admits(u) and (not within or u.edition.shelf.name in names or u.name.lower() in names)
        ]
        for _, group in groupby(units, lambda unit: unit.statement.citation):
            members = list(group)
            score = max(coverage([unit.credit(term) for term in terms]) for unit in members)
            hits.insert(0, Hit(**vars(passage_of(members)), score=score, source=members[0].edition.shelf.name))
        return sorted((hit for hit in hits if hit.score >= _FLOOR), key=lambda hit: -hit.score)[:limit]

    def quote(self, question: str, *, today: date | None = None) -> Quoted | None:
        """The words of the binding documents that answer a question, or None if they don't.

        Show the passages as the answer when `confidence` is 0.6 or more.
        """
        handbook = self._handbook(today)
        text, mended = self._lexicon.mend(question[:MAX_QUERY], lambda word: False)
        scope = read_scope(text, handbook, self.session, self.session.clock(today).now)
        topic = self.session.pack.topics[self.session.pack.assets.topic]
        quoter = Quoter(handbook, text, scope, self._lexicon.terms(scope.rest, mended), (topic.noun, topic.nouns))
        return quoter.quote(lambda texts: None)

    def similar(self, text: str, candidates: Sequence[str]) -> list[float] | None:
        """The cosine similarity of each candidate to the text, or None when there is no embedding model."""
        return None

    def _handbook(self, today: date | None) -> Handbook:
        key = self.session.clock(today).today, today is not None
        if key not in self._handbooks:
            self._handbooks = {key: Handbook(self.session.book.editions, key[0].isoformat(), key[1])}
        return self._handbooks[key]

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.session.pack, self._stored.words())


def _credits(terms: list[Term], text: str) -> list[float]:
    held = set(stems(text))
    return [term.credit(held) for term in terms]
