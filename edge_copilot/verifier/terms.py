"""When a claim's term is borne out by a source's."""

from collections.abc import Iterable
from dataclasses import replace

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.syntax import GLUE, clauses

_BY_ROLE = ("highest", "lowest", "more", "less", "later", "earlier", "rose", "fell", "all", "total", "mean", "newest")


def matches(claim: Term, source: Term) -> bool:
    if claim.moment and source.moment and claim.moment.follows_from(source.moment):
        return True
    if claim.quantity and source.quantity:
        stated = (
            replace(source.quantity, bound="=") if source.named and not claim.quantity.is_limit else source.quantity
        )
        return claim.quantity.follows_from(stated) and claim.negated == source.negated
    if claim.quantity or claim.moment or source.quantity:
        return False
    same = claim.key == source.key or (claim.kind == source.kind and claim.kind in _BY_ROLE)
    if claim.kind in ("id", "section"):
        return same and (source.negated or not claim.negated)
    return same and (claim.in_object or claim.negated == source.negated) and (claim.tentative or not source.tentative)


def holds(terms: Iterable[Term], wanted: Term) -> bool:
    """Whether the word is among them in some form, denied or not."""
    return any(term.key == wanted.key for term in terms)


def spelt_out(terms: Iterable[Term]) -> list[Term]:
    """A clause's content, with each cell as the words that spell it. A cell's part may itself be a cell."""
    found: list[Term] = []
    for term in terms:
        parts = spelt_out(part for clause in clauses(term.parts) for part in clause.content) if term.parts else [term]
        found += [replace(part, negated=part.negated != term.negated) if term.parts else part for part in parts]
    return [term for term in found if term.kind not in GLUE]


def reports_trouble(terms: Iterable[Term]) -> bool:
    return any(term.kind == "word" and (term.key in english.TROUBLE) != term.negated for term in terms)
