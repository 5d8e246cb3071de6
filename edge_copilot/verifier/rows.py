"""Whether the rows bear out a statement: its values, counts, totals, rankings and comparisons."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, product
from statistics import fmean, median

from edge_copilot.formatting import format_number
from edge_copilot.verifier import rankings
from edge_copilot.verifier.conditions import Beyond, Condition, conditions
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.statements import Statement, counted
from edge_copilot.verifier.syntax import SUPERLATIVES
from edge_copilot.verifier.table import Table

_AGGREGATES: dict[str, Callable[[list[float]], float]] = {"mean": fmean, "median": median, "total": sum}


def objections(statement: Statement, table: Table) -> list[str]:
    """Raises `Beyond` where the rows cannot say either way."""
    stated = [condition for clause in statement.clauses for condition in conditions(clause, table)]
    gap = rankings.gap(statement)
    stated = [condition for condition in stated if condition.term is not gap]
    found = list(_named(statement, stated, table) if statement.subjects else _unnamed(statement, stated, table))
    return found or list(rankings.comparisons(statement, table))


def _named(statement: Statement, stated: list[Condition], table: Table) -> Iterator[str]:
    if statement.of("range"):
        raise Beyond("A range cannot be checked against named rows.")
    subjects = list(product(*statement.subjects.values()))
    selections = [rankings.rows_of(terms) for terms in subjects]
    everyone = set().union(*selections)
    amounts = [condition for condition in stated if condition.term.kind == "number"]
    # "A and B cost $1 and $2" gives each its own.
    paired = len(subjects) == len(amounts) > 1 and len({tuple(amount.columns) for amount in amounts}) == 1
    for place, (terms, rows) in enumerate(zip(subjects, selections, strict=True)):
        name = ", ".join(term.text for term in terms)
        if not rows:
            yield f"The result has no row for {name}."
            continue
        own = [c for c in stated if not paired or c.term.kind != "number" or c is amounts[place]]
        if any(term.negated for term in terms):
            # "The dearest is not A", "neither A nor B": rare, and easy to misread.
            raise Beyond(f'The result cannot confirm what is denied of "{name}".')
        for condition in own:
            together = len(subjects) > 1 and not paired and statement.of(*_AGGREGATES)
            if not (
                _holds(condition, rows, statement, table)
                or (together and _holds(condition, everyone, statement, table))
            ):
                yield _mismatch(condition, rows, name, table)
    if statement.of(*SUPERLATIVES, "next"):
        yield from rankings.ranks(statement, subjects, stated, table)
    elif statement.of("count", "only", "all"):
        alike = {row for row in table.everything if all(condition.holds(row) for condition in stated)}
        bare_only = statement.of("only") and not statement.of("count") and not (amounts and len(alike) <= len(everyone))
        if bare_only and alike - everyone:
            yield f"That is also true of {table.name(min(alike - everyone))}."
        yield from _counts(statement, alike, table)


def _unnamed(statement: Statement, stated: list[Condition], table: Table) -> Iterator[str]:
    scope = set(table.everything)
    if statement.of("other") and statement.previous and statement.previous.subjects:
        scope -= {
            row
            for terms in statement.previous.subjects.values()
            for t in terms
            for rows in t.rows.values()
            for row in rows
        }
    amounts = [condition for condition in stated if condition.term.kind == "number"]
    chosen = {row for row in scope if all(condition.holds(row) for condition in stated if condition not in amounts)}
    if statement.of("range"):
        yield from _range(amounts, chosen, table)
        return
    if statement.of(*SUPERLATIVES):
        chosen = rankings.leaders(statement, chosen, table)
    elif table.value is not None and statement.of("none"):
        yield from [f"The result is {format_number(table.value)}, not none."] if table.value else []
        return
    elif table.value is not None and not amounts and (statement.of("all", "majority") or not table.value):
        raise Beyond(f"The result says only that the number is {format_number(table.value)}.")
    elif statement.of("count", "none", "majority", "some", "all") and table.value is None:
        # "The five pumps cost $9" is their total.
        as_one = statement.of(*_AGGREGATES) or any(
            a.text == "the" and b.kind == "count" for a, b in pairwise(statement.terms)
        )
        summed = [c for c in amounts if as_one and _holds(c, chosen, statement, table)]
        alike = {row for row in chosen if all(c.holds(row) for c in amounts if c not in summed)}
        yield from _counts(statement, alike, table, scope)
        return
    plural = any(term.key in table.nouns and term.text.endswith("s") for term in statement.of("word"))
    general = plural and not amounts and any(table.columns[c.columns[0]].kind in ("category", "bool") for c in stated)
    if not table.everything and table.value is None and any(clause.content for clause in statement.clauses):
        raise Beyond(f"The result has no {table.result.noun}.")
    if stated and (
        (not chosen and table.everything) or (general and chosen != scope and not statement.of(*SUPERLATIVES))
    ):
        yield f'"{statement.clauses[0].text}" is true of {len(chosen)} of the {len(scope)} {table.result.noun}.'
        return
    for condition in amounts:
        if not _holds(condition, chosen, statement, table):
            yield _mismatch(condition, chosen, "", table)


def _range(ends: list[Condition], rows: set[int], table: Table) -> Iterator[str]:
    values = {row: value for row in rows if ends and (value := table.number(row, ends[0].columns[0])) is not None}
    if len(ends) != 2 or not values:
        raise Beyond("A range needs its lowest and its highest number.")
    low, high = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    if not any(ends[0].holds(first) and ends[1].holds(last) for first, last in ((low, high), (high, low))):
        yield f"The range is from {format_number(values[low])} to {format_number(values[high])}."


def _holds(condition: Condition, rows: set[int], statement: Statement, table: Table) -> bool:
    """Of several rows, an amount must be true of each, or be their total or average."""
    quantity = condition.term.quantity
    if condition.term.kind != "number" or quantity is None:
        return all(map(condition.holds, rows))
    if table.value is not None and len(rows) != 1:
        return quantity.covers(table.value) != condition.term.negated
    clause = next(clause for clause in statement.clauses if any(term is condition.term for term in clause.terms))
    asked = clause.of(*_AGGREGATES) or statement.of(*_AGGREGATES)
    kind = next((kind for kind in _AGGREGATES if any(term.kind == kind for term in asked)), None)
    # One row's total is not its average, unless the column holds averages.
    misnamed = (
        kind in ("mean", "median") and len(rows) == 1 and all(table.columns[c].additive for c in condition.columns)
    )
    if rows and all(map(condition.holds, rows)) and not misnamed and (len(rows) == 1 or kind != "total"):
        return True
    if len(rows) < 2 or (statement.of("all") and not kind) or condition.term.negated:
        return False
    for column in condition.columns:
        values = [value for row in rows if (value := table.number(row, column)) is not None]
        # Averages of groups cannot be averaged or added.
        raw = not any(heading.role == "group" for heading in table.columns)
        usable = table.columns[column].additive or (raw and kind is not None)
        stated = replace(quantity, unit=quantity.unit or table.units[column])
        if values and usable and stated.covers(_AGGREGATES[kind or "total"](values)):
            return True
    return False


def _mismatch(condition: Condition, rows: set[int], name: str, table: Table) -> str:
    said = f'"{"not " * condition.term.negated}{condition.term.text}"'
    if len(rows) != 1:
        return f"{said} does not match {name or 'the result'}, row by row or in total."
    row = min(rows)
    facts = " and ".join(table.describe(row, column) for column in condition.columns)
    return f"{said} is wrong{f' for {name}' if (name := name or table.name(row)) else ''}: the {facts}."


def _counts(statement: Statement, alike: set[int], table: Table, scope: set[int] | None = None) -> Iterator[str]:
    """`alike` are the rows of which the rest of the statement is true."""
    scope = table.everything if scope is None else scope
    for clause in statement.clauses:
        for position, term in enumerate(clause.terms):
            nouns = [word.key for word in counted(clause.terms, position) if word.key in table.nouns]
            column = table.nouns[nouns[-1]] if nouns else None
            have, of = (
                len(rows if column is None else {table.cell(r, column) for r in rows} - {None})
                for rows in (alike, scope)
            )
            truths = {
                "all": have == of > 0 or bool(statement.subjects and not nouns),
                "none": not have,
                "some": have > 0,
                "majority": have > of / 2,
            }
            if term.kind in ("count", "population"):
                truths[term.kind] = _counts_right(term, of if term.kind == "population" else have)
            if truths.get(term.kind, not term.negated) == term.negated:
                yield f'"{term.text}" is wrong in "{clause.text}": the result has {have:,} of {of:,}.'


def _counts_right(term: Term, actual: int) -> bool:
    return term.quantity is not None and term.quantity.covers(actual)
