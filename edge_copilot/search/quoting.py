"""Choosing the words of the binding documents that answer a question."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby

from edge_copilot.documents.quantities import english, pattern
from edge_copilot.search.handbook import Handbook, Unit, passage_of
from edge_copilot.search.passages import Passage
from edge_copilot.search.ranking import Sentence, Similarity, blended
from edge_copilot.search.scope import Scope
from edge_copilot.search.terms import ENGLISH, Term, words_of

ASKS, STATES = ENGLISH["asks"], ENGLISH["states"]
# From the first confidence up a quotation may be shown as the answer. Under the second there is none.
CONFIDENT, FLOOR = 0.6, 0.35
# A section this short is quoted whole, so that no exception is left behind.
_SHORT_SECTION = 700
_MOST_PASSAGES = 6


@dataclass(frozen=True)
class Quoted:
    passages: list[Passage]
    confidence: float


class Quoter:
    """For one question."""

    def __init__(self, handbook: Handbook, question: str, scope: Scope, terms: list[Term], assets: Collection[str]):
        self.handbook, self.question, self.scope, self.terms = handbook, question, scope, terms
        self.assets = assets
        self.weights = [0.1 if term.said in assets else 0.25 + handbook.rarity(term) for term in terms]
        self.wants = next((kind for kind in STATES if pattern(ASKS[kind]).search(question)), "")
        self.scores: dict[Sentence, float] = {}

    def quote(self, similarity: Similarity | None) -> Quoted | None:
        admitted = [unit for unit in self.handbook.units if self.scope.admits(unit)]
        if not admitted or self._names_something_unknown():
            return None
        if self.scope.labels and not any(term.said not in self.assets for term in self.terms):
            return self._whole(admitted, 0.95)
        if not self.terms:
            return self._whole(admitted, 0.8) if self.scope.documents else None
        self._score(similarity)
        chosen = self._choose(admitted)
        if not chosen:
            return None
        confidence = min(1.0, max(self.scores[unit] for unit in chosen)) * self._about_documents()
        if confidence < FLOOR:
            return None
        return Quoted(self._passages(chosen), round(confidence, 3))

    def _names_something_unknown(self) -> bool:
        """An id or a model that no document has: the passage for another one would mislead."""
        coded = (t for t in self.terms if t.said[0].isalpha() and any(letter.isdigit() for letter in t.said[2:]))
        return any(not any(unit.credit(term) for unit in self.handbook.units) for term in coded)

    def _about_documents(self) -> float:
        if self.scope.names_document or pattern(ASKS["documents"]).search(self.question):
            return 1.0
        words = words_of(self.question)
        lists = any(
            word in ("which", "many") and set(words[i + 1 : i + 3]) & set(self.assets) for i, word in enumerate(words)
        )
        return 0.4 if lists or self.scope.assets or pattern(ASKS["records"]).search(self.question) else 1.0

    def _whole(self, units: list[Unit], confidence: float) -> Quoted | None:
        confidence *= 0.4 if pattern(ASKS["records"]).search(self.question) else 1
        passages = [passage_of(list(group)) for _, group in groupby(units, lambda unit: unit.statement.citation)]
        return Quoted(passages, confidence) if len(passages) <= _MOST_PASSAGES else None

    def _score(self, similarity: Similarity | None) -> None:
        scores = blended({unit: self._coverage(unit) for unit in self.handbook.units}, 0.3, similarity)
        self.scores = {unit: scores[unit] * self._fitness(unit) for unit in self.handbook.units}

    def _coverage(self, unit: Unit) -> float:
        matched = sum(weight * unit.credit(term) for term, weight in zip(self.terms, self.weights, strict=True))
        in_heading = sum(term.credit(unit.heading) > 0 for term in self.terms)
        return matched / sum(self.weights) + 0.02 * in_heading

    def _fitness(self, unit: Unit) -> float:
        fitness = 1.0
        if self.wants and not pattern(STATES[self.wants]).search(unit.text):
            fitness *= 0.5
        if unit.section.narrative and not pattern(ASKS["history"]).search(self.question):
            fitness *= 0.8
        return fitness

    def _best(self, units: list[Unit]) -> Unit | None:
        return max(units, key=self.scores.__getitem__, default=None)

    def _choose(self, admitted: list[Unit]) -> list[Unit]:
        """The best unit, and the best of each other document that answers nearly as well."""
        bests = [best for _, units in groupby(admitted, lambda unit: unit.name) if (best := self._best(list(units)))]
        for name in self.scope.types:
            bests += self._inherited(name, bests)
        top = max(self.scores[unit] for unit in bests)
        chosen = [u for u in bests if self.scores[u] >= top * (0.8 if u.edition.shelf.scope else 0.92) > 0]
        return sorted(chosen, key=lambda unit: -round(self.scores[unit], 1))[:_MOST_PASSAGES]

    def _inherited(self, name: str, bests: list[Unit]) -> list[Unit]:
        """Where a manual hands the matter to another: its sentence that says so, and the other's passage."""
        own = next((unit for unit in bests if unit.name == name), None)
        if own is None:
            return []
        general = [u for u in self.handbook.units if u.name == name and english("defers_in_general").search(u.text)]
        for unit in (own, *general):
            named = words_of(unit.text) if english("defers").search(unit.text) else []
            others = [
                u for u in self.handbook.units if u.edition.shelf.scope and name != u.name and u.name.lower() in named
            ]
            if (theirs := self._best(others)) and self.scores[theirs] > self.scores[own] + (0 if unit is own else 0.25):
                self.scores[unit] = self.scores[theirs]
                return [theirs] if unit is own else [unit, theirs]
        return []

    def _passages(self, chosen: list[Unit]) -> list[Passage]:
        passages = [passage_of(self._around(unit)) for unit in chosen]
        return list(dict.fromkeys(replace(passage) for passage in passages))

    def _around(self, best: Unit) -> list[Unit]:
        """The unit with what belongs to it: its equals among rows, or the rest of its prose."""
        section = self.handbook.beside(best)
        if best.statement.cells:
            return [u for u in section if u.statement.cells and self.scores[u] >= self.scores[best] * 0.93]
        prose = [unit for unit in section if not unit.statement.cells]
        if sum(len(unit.text) for unit in prose) <= _SHORT_SECTION:
            return prose
        kept = [unit for unit in prose if self.scores[unit] >= self.scores[best] * 0.9]
        leads = {unit.statement.lead for unit in kept} | {unit.text for unit in kept}
        return [u for u in prose if u in kept or u.text in leads or (u.statement.lead and u.statement.lead in leads)]
