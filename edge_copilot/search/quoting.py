"""Choosing the words of the binding documents that answer a question."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, pairwise

from edge_copilot.documents.outline import PROTOCOL
from edge_copilot.documents.quantities import english, pattern
from edge_copilot.search.handbook import Handbook, Unit, passage_of
from edge_copilot.search.passages import Passage
from edge_copilot.search.ranking import Query, Sentence, Similarity, blended
from edge_copilot.search.scope import Scope
from edge_copilot.search.terms import ENGLISH, Term, words_of
from edge_copilot.words import stem, stems

# From the first confidence up, a quotation may be shown as the answer. Under the second there is none.
CONFIDENT, FLOOR = 0.6, 0.35
_ASKS, _STATES, _AMOUNTS = ENGLISH["asks"], ENGLISH["states"], ENGLISH["amounts"]
_LIGHT = frozenset(stems(ENGLISH["light"]))
# Prose this short is quoted whole, so that no exception is left behind. So is a section asked for by its heading.
_SHORT_PROSE, _SHORT_SECTION = 700, 1500
_MOST_PASSAGES = 6
# How near to the best score another manual, another document and another part of the section must come.
_OTHER_MANUAL, _OTHER_DOCUMENT, _SAME_SECTION = 0.72, 0.92, 0.92
# The share of a score that comes from meaning, and what is left of the confidence with no model to second the words.
_MEANING, _UNSECONDED = 0.3, 0.85


@dataclass(frozen=True)
class Quoted:
    """The passages are word for word, except that a table's cells are given with their headers."""

    passages: list[Passage]
    confidence: float


def _band_of(unit: Unit) -> tuple[float, float] | None:
    band = pattern(_AMOUNTS["band"]).search(unit.text) if unit.statement.cells else None
    return (float(band[1]), float(band[3])) if band else None


class Quoter:
    """For one question. `assets` holds the nouns for the things inspected, which nearly every question has."""

    def __init__(
        self, handbook: Handbook, question: str, scope: Scope, terms: list[Term], assets: Collection[str]
    ) -> None:
        self.handbook, self.question, self.scope, self.assets = handbook, question, scope, assets
        self.essential = [
            term for term in terms if not (term.said in assets or term.said.isdigit() or stem(term.said) in _LIGHT)
        ]
        self.query = Query(terms, [0.25 + handbook.rarity(t) if t in self.essential else 0.15 for t in terms])
        self.wants = next((kind for kind in _STATES if self._asks(kind)), "")
        self.amounts = [float(number) for number in pattern(_AMOUNTS["given"]).findall(question)]
        self.scores: dict[Sentence, float] = {}

    def quote(self, similarity: Similarity | None) -> Quoted | None:
        admitted = [unit for unit in self.handbook.units if self.scope.admits(unit)]
        if not admitted or self._names_something_unknown():
            return None
        if not self.essential and (self.scope.labels or (self.scope.documents and not self.wants)):
            return self._whole(admitted)
        if not (self.essential or (self.query.terms and self.scope.documents)):
            return None
        words: dict[Sentence, float] = {unit: self._coverage(unit) for unit in self.handbook.units}
        scores = blended(words, _MEANING, similarity)
        self.scores = {unit: scores[unit] * self._fitness(unit) for unit in self.handbook.units}
        chosen = self._choose(admitted)
        confidence = max(map(self._confidence, chosen), default=0) * self._about_documents()
        confidence *= 1 if similarity else _UNSECONDED
        if confidence < FLOOR:
            return None
        passages = dict.fromkeys(passage_of(self._around(unit)) for unit in chosen)
        return Quoted(list(passages), round(confidence, 3))

    def _asks(self, kind: str) -> bool:
        return bool(pattern(_ASKS[kind]).search(self.question))

    def _names_something_unknown(self) -> bool:
        """An id or a model that no document has: the passage for another one would mislead."""
        coded = (t for t in self.essential if t.said[0].isalpha() and any(letter.isdigit() for letter in t.said[2:]))
        written = " ".join(f"{unit.title} {unit.text}" for unit in self.handbook.units).lower()
        return any(term.said not in written and len(term.forms) == 1 for term in coded)

    def _about_documents(self) -> float:
        """Low for a question about what happened, to which the rule on the matter is no answer."""
        if self._asks("documents") or (self.scope.names_document and not self._asks("records")):
            return 1.0
        words = words_of(self.question)
        openings = [words[:1], *(words[i + 1 : i + 3] for i, word in enumerate(words) if word in ("which", "many"))]
        lists = any(word in self.assets for opening in openings for word in opening)
        return 0.4 if lists or self._asks("records") or (self.scope.assets and not self.wants) else 1.0

    def _whole(self, units: list[Unit]) -> Quoted | None:
        passages = [passage_of(list(group)) for _, group in groupby(units, lambda unit: unit.statement.citation)]
        return Quoted(passages, 0.9 * self._about_documents()) if len(passages) <= 2 * _MOST_PASSAGES else None

    def _coverage(self, unit: Unit) -> float:
        return self.query.coverage(unit) + 0.02 * sum(term.credit(unit.heading) for term in self.essential)

    def _fitness(self, unit: Unit) -> float:
        """Less than 1 for each sign that a passage only touches on the matter."""
        document, statement = unit.edition.document, unit.statement
        titled = any(term.credit(stems(document.title)) for term in self.essential)
        signs = [
            (0.5, self.wants and not pattern(_STATES[self.wants]).search(unit.text)),
            (0.4, self._is_for_other_amounts(unit)),
            (0.7, unit.section.narrative and not self._asks("history")),
            (0.75, self.essential and not any(term.credit(unit.layers[0][0]) for term in self.essential)),
            # It points to the protocol that lays the rule down.
            (0.9, PROTOCOL.search(unit.text) and not statement.protocol and not PROTOCOL.search(statement.heading)),
            (0.9, self.scope.types and not self.scope.assets and not unit.edition.shelf.scope),
            # A memo or a letter is about its own subject.
            (0.85, document.dated and not (document.code or titled or self.scope.documents)),
        ]
        return math.prod(factor for factor, applies in signs if applies)

    def _is_for_other_amounts(self, unit: Unit) -> bool:
        """Whether a table's row is for a band of amounts that the question's lies outside."""
        band = _band_of(unit) if self.amounts else None
        return band is not None and not any(band[0] <= amount <= band[1] for amount in self.amounts)

    def _confidence(self, unit: Unit) -> float:
        """A word that the passage lacks, or has apart from its partner, may be the very thing asked about."""
        lacking = sum(unit.credit(term) < 0.35 for term in self.essential)
        own, said = unit.layers[0][0], " ".join(words_of(self.question))
        for first, second in pairwise(self.essential):
            parted = unit.credit(first) >= 0.35 and not first.credit(own) and second.credit(own)
            lacking += bool(parted and f"{first.said} {second.said}" in said)
        return min(1.0, self.scores[unit]) * (1 - 0.5 * lacking / max(1, len(self.essential)))

    def _best(self, units: list[Unit]) -> Unit | None:
        return max(units, key=self.scores.__getitem__, default=None)

    def _choose(self, admitted: list[Unit]) -> list[Unit]:
        """The best unit, with the best of each other document, and of one other section, that answer nearly as well."""
        bests = [best for _, units in groupby(admitted, lambda unit: unit.name) if (best := self._best(list(units)))]
        for name in self.scope.types:
            bests += self._inherited(name, bests)
        top = max(bests, key=self.scores.__getitem__)

        def is_near(unit: Unit) -> bool:
            alike = (unit.edition.shelf.scope and top.edition.shelf.scope) or unit.name in self.scope.documents
            return self.scores[unit] >= self.scores[top] * (_OTHER_MANUAL if alike else _OTHER_DOCUMENT) > 0

        def order(unit: Unit) -> tuple[float, str]:
            return round(self.scores[unit] / self.scores[top] * 4), unit.edition.document.dated

        rivals = [unit for unit in admitted if unit.name == top.name and unit.section is not top.section]
        if (rival := self._best(rivals)) and self.scores[rival] >= self.scores[top] * _OTHER_DOCUMENT:
            bests.append(rival)
        return sorted(filter(is_near, dict.fromkeys(bests)), key=order, reverse=True)[:_MOST_PASSAGES]

    def _inherited(self, name: str, bests: list[Unit]) -> list[Unit]:
        """Where a manual hands the matter to another: its sentence that says so, and the other's passage."""
        own = next((unit for unit in bests if unit.name == name), None)
        if own is None:
            return []
        manuals = [unit for unit in self.handbook.units if unit.edition.shelf.scope]
        general = [unit for unit in manuals if unit.name == name and english("defers_in_general").search(unit.text)]
        on_the_matter = self.query.coverage(own) >= 0.5
        for unit in [own, *general] if on_the_matter else general:
            named = words_of(unit.text) if english("defers").search(unit.text) else []
            theirs = self._best([other for other in manuals if name != other.name and other.name.lower() in named])
            # A manual that says anything like it itself is not silent, and the other's figure would be wrong.
            if theirs and self.scores[theirs] * (1.1 if unit is own else 0.6) > self.scores[own]:
                self.scores[unit] = max(self.scores[unit], self.scores[theirs])
                return [unit, theirs]
        return []

    def _around(self, best: Unit) -> list[Unit]:
        """The unit with what belongs to it: its equals among rows, or the rest of its prose."""
        section = self.handbook.beside(best)
        near = [unit for unit in section if self.scores[unit] >= self.scores[best] * _SAME_SECTION]
        by_heading = self.essential and all(term.credit(best.heading) for term in self.essential)
        if by_heading and sum(len(unit.text) for unit in section) <= _SHORT_SECTION:
            return section
        if best.statement.cells:
            # Words can't tell which band an amount falls in, so the reader gets them all.
            banded = self.amounts and any(map(_band_of, section))
            return [unit for unit in (section if banded else near) if unit.statement.cells]
        prose = [unit for unit in section if not unit.statement.cells]
        if sum(len(unit.text) for unit in prose) <= _SHORT_PROSE:
            return [unit for unit in section if unit in prose or unit in near]
        leads = {said for unit in near for said in (unit.statement.lead, unit.text) if said}
        return [unit for unit in prose if unit.text in leads or unit.statement.lead in leads]
