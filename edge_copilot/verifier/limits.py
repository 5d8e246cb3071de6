"""What a result cannot show, though it holds every word of the claim: a total from a top five, or from one year."""

from collections.abc import Iterator
from itertools import pairwise

from edge_copilot.verifier import english, totals
from edge_copilot.verifier.conditions import Condition, is_of_the_rest, is_the_limit
from edge_copilot.verifier.statements import Statement
from edge_copilot.verifier.syntax import QUANTIFIERS, SUPERLATIVES
from edge_copilot.verifier.table import Table
from edge_copilot.verifier.terms import matches, spelt_out

_UNTESTED = ("context", "ordinal", "population", "size", "count", "gap", "total", "mean", "median")
_SWEEPING = ("count", "all", "none", "majority", "share", "only")


def objections(statement: Statement, stated: list[Condition], table: Table) -> list[str]:
    amounts = [condition for condition in stated if condition.term.kind == "number"]
    return [
        *_unchecked_denials(statement, table),
        *_wider_than_asked(statement, amounts, table),
        *totals.objections(statement, amounts, table),
        *_of_the_rule(statement, table),
    ]


def _unchecked_denials(statement: Statement, table: Table) -> Iterator[str]:
    """A "not" must fall on something that the rows can test. In "were not logged in 2026" it falls on the question."""
    for clause, position in statement.places("not"):
        denied = next((term for term in clause.terms[position:] if term.negated), None)
        is_of_several = denied and denied.kind == "number" and not statement.subjects and len(table.everything) > 1
        is_counted = any(term.kind in QUANTIFIERS for term in clause.terms[:position])
        if denied is None or denied.kind in _UNTESTED or (is_of_several and not is_counted):
            yield f'The result cannot confirm what is denied in "{clause.text}".'


def _wider_than_asked(statement: Statement, amounts: list[Condition], table: Table) -> Iterator[str]:
    """Rows that were filtered or cut say nothing of the records that were left out."""
    if table.background.periods and (always := [t for t in statement.terms if t.text.casefold() in english.TIMELESS]):
        yield f'The result covers only part of the time, so it does not show "{always[0].text}".'
    words = {term.text.casefold() for term in statement.of("word")}
    others = words.intersection(table.background.named) - {table.result.noun}
    if table.background.named or (statement.of(*SUPERLATIVES) and not statement.of("context")):
        others |= words.intersection(table.background.everywhere)
    if others:
        yield f'The result does not cover all of "{min(others)}".'
    years = [term.moment for term in statement.sentence if term.kind == "context" and term.moment]
    told = [any(moment.is_exactly(days) for moment in years) for days in table.background.periods]
    if table.is_total and amounts and any(told) and not all(told) and not table.of_kind("bucket"):
        yield "The result's totals are for several periods together."
    is_sum = table.is_total or statement.of("total", "mean", "median")
    is_of_all = bool(amounts and is_sum) and not statement.subjects and not statement.of(*SUPERLATIVES)
    if not (statement.of(*_SWEEPING) or is_of_all):
        return
    is_within = statement.is_partitive and bool(table.everything) and not table.is_single
    if table.is_cut and not is_within and not (statement.of("size") or statement.of("pronoun")):
        named = statement.previous and statement.previous.subjects and is_of_all and not statement.of("total")
        is_of_named = statement.subjects and not statement.of("only", "all", "share", "majority")
        if not (named or is_of_named or _follows_from_the_cut(statement, amounts, table)):
            yield f'The result holds only part of the ranking, so it does not show "{statement.text}".'
    names_records = any(map(table.names_records, statement.terms))
    is_general = (names_records or statement.of("none")) and not statement.subjects
    if is_general and not is_within and not is_of_the_rest(statement.terms, table):
        # A cell such as "reportable" may be spelt with a word that is otherwise idle.
        cells = (term for term in statement.sentence if len(term.parts) == 1)
        said = [*spelt_out(statement.sentence), *cells]
        for condition, terms in table.filters.items():
            found = [any(matches(mine, term) or matches(term, mine) for mine in said) for term in terms]
            if not (any(found) if " or " in condition else all(found)):
                yield f'That leaves out the result\'s condition "{condition}".'


def _follows_from_the_cut(statement: Statement, amounts: list[Condition], table: Table) -> bool:
    """What the last of a top five does not exceed, no row that was cut exceeds."""
    if len(amounts) != 1 or not table.everything or statement.of("total", "mean", "median", "share", "majority"):
        return False
    (amount,), background = amounts, table.background
    quantity = amount.term.quantity
    is_ranked = [table.columns[column].name for column in amount.columns] == [background.ranked_by]
    # The dearest job says nothing of what a pump's jobs cost together.
    is_of_rows = all(table.nouns.get(word.key) in (None, *table.identity) for word in statement.of("word"))
    is_of_rows = is_of_rows and any(word.key in table.nouns for word in statement.of("word"))
    if not (quantity and quantity.is_limit and is_ranked and (is_of_rows or statement.subjects)):
        return False
    if any(term.negated for term in statement.terms) or statement.of("cell", "date"):
        return False
    is_outward = quantity.bound.startswith(">") == background.is_from_the_top
    holds = amount.holds(len(table.everything) - 1)
    return holds and not is_outward if statement.of("all") else is_outward and not holds


def _of_the_rule(statement: Statement, table: Table) -> Iterator[str]:
    """In "the limit: 17 ppm", the number is a clause of its own."""
    for before, clause in pairwise(statement.clauses):
        terms = [*before.terms, *clause.terms]
        quantity = clause.terms[0].quantity if len(clause.terms) == 1 and not before.of("number") else None
        held = {table.number(row, column) for column in table.limits for row in table.everything}
        if (
            quantity
            and quantity.value not in held
            and clause.of("number")
            and is_the_limit(terms, len(terms) - 1, table)
        ):
            yield f'The result does not give "{clause.text}" as that limit.'
