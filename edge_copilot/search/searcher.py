"""One search over manuals, reports and notes."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

from edge_models import ModelError

from edge_copilot.datafiles import wording
from edge_copilot.documents.quantities import pattern
from edge_copilot.query.session import Session
from edge_copilot.search.candidates import NEAREST, PER_SCORE, by_score, newest, sections
from edge_copilot.search.handbook import Handbook, rarity
from edge_copilot.search.judge import BUDGET, MEANING, Judge
from edge_copilot.search.passages import Hit, Passage, pieces
from edge_copilot.search.quoting import CONFIDENT, Quoted, Quoter
from edge_copilot.search.ranking import Candidate, Query, sentences_of
from edge_copilot.search.scope import Scope, read_scope
from edge_copilot.search.stored import Allowed, Stored
from edge_copilot.search.terms import ENGLISH, Lexicon, Term, words_of
from edge_copilot.times import END_OF_TIME

if TYPE_CHECKING:
    from edge_copilot.search.meaning import Meaning

__all__ = ["CONFIDENT", "Hit", "Method", "Passage", "Quoted", "Searcher"]

Method = Literal["keywords", "meaning", "both"]
MAX_QUERY = 2000
# What is left of a report's or a note's score, by what the query seeks.
_RECORD_WORTH = {"a rule": 0.7, "an answer": 0.85, "records": 1.0}
# And of a section that touches on many matters and settles none.
_BACKGROUND_WORTH = 0.85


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

        worth = {Candidate(p, sentences_of(p.title, p.text)): self._trust(p.text) for p in own}
        if names or not assets:
            admitted = (unit for unit in handbook.units if scope.admits(unit) or scope.mentioned_in(unit))
            worth |= {section: _section_worth(section) for section in sections(admitted, names)}
        if not (scope.documents or scope.labels):
            allowed = self._stored.allowed(names, assets or scope.assets, clock.horizon)
            among = self._stored.pieces_of(assets or scope.assets)
            if among is not None:
                holding = [{number: holders[number] for number in among if number in holders} for holders in holding]
            numbers = newest(by_score(holding, weights, allowed), allowed, max(limit, PER_SCORE))
            numbers += self._near(glossed, allowed, limit, among, narrowed=bool(within or scope.assets))
            records = self._stored.read(set(numbers), clock.horizon).values()
            worth |= dict.fromkeys(records, _RECORD_WORTH["records" if within else scope.seeks(text)])
        share = 1 if self.method == "meaning" else MEANING
        judge = Judge(Query(terms, weights), text, glossed, self._trust(text, known), self._meaning, share)
        return judge.hits(worth, limit)

    def quote(self, question: str, *, today: date | None = None) -> Quoted | None:
        """The words of the binding documents that answer a question, or None if they don't.

        Show the passages as the answer when `confidence` is at least `CONFIDENT` (0.6). Below that they are only the
        nearest thing, and often miss the point.
        """
        text, scope, terms = self._read(question, today, self._lexicon)
        topic = self.session.pack.topics[self.session.pack.assets.topic]
        quoter = Quoter(self._handbook(today), text, scope, terms, (topic.noun, topic.nouns))
        small = self._meaning.small if self._meaning else None
        return quoter.quote(partial(small.similarities, (scope.rest,), budget=BUDGET) if small else None)

    def similar(self, text: str, candidates: Sequence[str]) -> list[float] | None:
        """The cosine similarity of each candidate to the text, or None when there is no embedding model."""
        if not self._meaning:
            return None
        cosines = self._meaning.small.similarities((text[:MAX_QUERY],), [(candidate,) for candidate in candidates])
        return [cosine or 0.0 for cosine in cosines]

    def knows(self, name: str) -> bool:
        """Whether `within` can take this name."""
        pack, documents = self.session.pack, (edition.document.name for edition in self.session.book.editions)
        places = {*pack.shelves, *(source.name for source in pack.sources.values() if source.searched), *documents}
        if name in self._stored.assets or name.lower() in map(str.lower, places):
            return True
        return any(map(self._stored.allowed([name.lower()], (), END_OF_TIME), self._stored.items))

    def fill_vectors(self, progress: Callable[[int, int], None] | None = None, *, thorough: bool = False) -> int | None:
        """Embed the sentences that have no vector yet, and return their number, or None when there is no model.

        It may be stopped at any moment and run again. `progress` is told the items done and their number.
        `thorough` then does the same with the larger model, if it is installed, which takes several times as long.
        """
        binding = [section for edition in self.session.book.editions for section in sections(Handbook([edition]).units)]
        rules = [text for section in binding for text in (section.opening, *(s.meaning for s in section.sentences))]
        return self._meaning.fill(rules, self._stored, progress, thorough) if self._meaning else None

    def _read(
        self, query: str, today: date | None, lexicon: Lexicon, known: Collection[str] = ()
    ) -> tuple[str, Scope, list[Term]]:
        is_word = self._meaning.knows if self._meaning else lambda word: False
        text, mended = lexicon.mend(query[:MAX_QUERY], is_word, known)
        scope = read_scope(text, self._handbook(today), self.session, self.session.clock(today).now)
        return text, scope, lexicon.terms(scope.rest, mended)

    def _near(self, query: str, allowed: Allowed, limit: int, among: list[int] | None, narrowed: bool) -> list[int]:
        """The pieces that hold the sentences nearest in meaning."""
        found = self._meaning.nearest(query, NEAREST * (25 if narrowed else 1), among) if self._meaning else []
        return [number for groups in found for number in newest(groups, allowed, limit)]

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


def _section_worth(section: Candidate) -> float:
    return _BACKGROUND_WORTH if pattern(ENGLISH["background"]).search(section.passage.title) else 1.0
