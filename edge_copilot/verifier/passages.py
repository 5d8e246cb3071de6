"""One sentence of a result's prose."""

from dataclasses import dataclass
from functools import cached_property

from edge_copilot.verifier import english
from edge_copilot.verifier.frames import Frame, frames
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.phrases import Phrase, verbless_runs
from edge_copilot.verifier.syntax import Clause, tells
from edge_copilot.verifier.terms import matches


@dataclass(eq=False)
class Passage:
    clauses: list[Clause]
    terms: list[Term]
    # The record or document that it is from, and what is true of all of that: its citation, its row's ids and dates.
    document: str
    tags: list[Term]
    # Whether it stands under a heading such as "Root cause".
    is_cause: bool

    @cached_property
    def frames(self) -> list[Frame]:
        return frames(self.clauses)

    @cached_property
    def phrases(self) -> list[Phrase]:
        return [phrase for clause in self.clauses for run in verbless_runs(clause) for phrase in run]

    def has(self, term: Term) -> bool:
        return any(matches(term, mine) for mine in self.terms)

    def implies(self, term: Term) -> bool:
        """An order or a manual's present tense implies "must", and a number of degrees a "temperature"."""
        if term.kind != "word" or term.negated:
            return False
        if term.key in english.OBLIGING:
            main = max(self.clauses, key=lambda clause: len(clause.terms))
            is_laid_down = any(tag.kind == "section" for tag in self.tags) and not tells(main)
            is_firm = not any(mine.tentative or mine.key in english.PERMITTING for mine in self.terms)
            return (is_laid_down and is_firm) or any(clause.is_order for clause in self.clauses)
        if entailing := english.ENTAILED.get(term.key):
            return any(mine.key in entailing and not (mine.negated or mine.tentative) for mine in self.terms)
        return any(mine.quantity and english.IMPLIED.get(mine.quantity.unit or "") == term.key for mine in self.terms)

    def leaves_out_who(self, verb: Term) -> bool:
        """Whether it tells of this deed with no subject or with "we", as a log does: "Cleaned the filter"."""
        deeds = (frame.verb for frame in self.frames if frame.by_workers)
        named = any(term.key in english.WORKERS for term in self.terms)
        is_ours = any(term.text.casefold() in english.PEOPLE for term in self.clauses[0].terms[:1])
        return not named and any(matches(verb, deed) for deed in (self.terms if is_ours else deeds))

    def tagged_with(self, term: Term) -> bool:
        return any(matches(term, tag) for tag in self.tags)
