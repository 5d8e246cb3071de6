"""Claims that set rows against each other: "more than", "twice as much as", "rose by"."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from edge_copilot.verifier import english
from edge_copilot.verifier.conditions import Beyond
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.rankings import column_of, score, sign
from edge_copilot.verifier.senses import counted
from edge_copilot.verifier.statements import Statement
from edge_copilot.verifier.syntax import COMPARATIVES, SUPERLATIVES, Clause
from edge_copilot.verifier.table import Table

_Pair = tuple[float | None, float | None]
_TRENDS = ("rose", "fell")


def objections(statement: Statement, table: Table) -> Iterator[str]:
    if statement.of("ordinal") and not statement.of(*SUPERLATIVES):
        raise Beyond(f'It is not clear what "{statement.of("ordinal")[0].text}" is a ranking of.')
    operators = statement.places(*COMPARATIVES, *_TRENDS)
    gaps = statement.of("gap") + (statement.rival.of("gap") if statement.rival else [])
    if statement.of("gap") and not (operators or statement.is_rival):
        raise Beyond(f'It is not clear what "{gaps[0].text}" compares.')
    for clause, position in operators:
        term = clause.terms[position]
        # "4 °C above ambient" only gives the sign of a difference that the result holds.
        follows_amount = term.kind in ("more", "less") and position and clause.terms[position - 1].kind == "number"
        if follows_amount and not statement.rival and clause.terms[position + 1 :]:
            continue
        # "Tied for the most" is checked as a ranking.
        if (
            term.kind == "same"
            and statement.of(*SUPERLATIVES)
            and len(statement.selections) == 1
            and not statement.rival
        ):
            raise Beyond(f'It is not clear what "{term.text}" compares in "{clause.text}".')
        column, pairs = _sides(statement, clause, position, table)
        for mine, theirs in pairs:
            if mine is None or theirs is None:
                yield f'The result lacks a value for "{clause.text}".'
            elif ((mine > theirs) - (mine < theirs) == sign(term)) == (term.negated != (term.kind == "differs")):
                yield f'"{term.text}" is the wrong comparison in "{clause.text}".'
            else:
                wrong = (gap for gap in gaps if not _is_the_gap(gap, mine, theirs, table.units[column]))
                yield from (f'The difference is not "{gap.text}".' for gap in wrong)


def _is_the_gap(gap: Term, mine: float, theirs: float, unit: str | None) -> bool:
    quantity = gap.quantity
    assert quantity
    if quantity.unit == "times":
        return theirs > 0 and mine > 0 and quantity.covers(mine / theirs)
    if quantity.unit == "%" != unit:
        return theirs > 0 and quantity.covers(100 * abs(mine - theirs) / theirs)
    return quantity.fits_unit(unit) and quantity.covers(abs(mine - theirs))


def _sides(statement: Statement, clause: Clause, position: int, table: Table) -> tuple[int, list[_Pair]]:
    """The column that a comparison is about, and the pairs of its values that are set side by side."""
    term, own = clause.terms[position], statement.selections if statement.subjects else [table.everything]
    after = clause.terms[position + 1 :]
    cut = position + 1 + next((place for place, other in enumerate(after) if other.kind == "than"), 0)
    unclear = Beyond(f'It is not clear what "{term.text}" compares in "{clause.text}".')
    if not statement.subjects and (len(table.everything) != 1 or table.is_single):
        raise unclear
    column = column_of(
        clause if statement.rival or cut == position + 1 else Clause(clause.terms[:cut]), position, table
    )
    if statement.rival:
        return column, [
            (score(mine & part, column, table), score(theirs & part, column, table))
            for part in _each_of_all(statement, table)
            for mine in own
            for theirs in statement.rival.selections
        ]
    scores = [score(rows, column, table) for rows in own]
    if term.kind in _TRENDS and (steps := _steps(statement, own, table)):
        return column, [(score(later, column, table), score(earlier, column, table)) for earlier, later in steps]
    if term.kind in ("same", "differs") and len(own) > 1:
        return column, [(scores[0], other) for other in scores[1:]]
    rest = Clause(clause.terms[cut:])
    others = [found for row in table.everything.difference(*own) if (found := score({row}, column, table)) is not None]
    if rest.of("other") and others and term.kind in COMPARATIVES:
        rivals = [sum(others)] if rest.of("total") and table.columns[column].additive else others
        return column, [(mine, other) for mine in scores for other in rivals]
    # Of two rows, "A was cheaper" can only be set against the other.
    is_of_two = len(table.everything) == 2 and len(others) == len(own) == 1 and not table.is_cut
    is_bare = not any(other.kind in ("than", "preposition") or other.quantity for other in after)
    # "A found more" does not say more of what.
    is_bare = is_bare and (bool(after) or term.text not in english.BEFORE_A_PLURAL)
    if is_of_two and is_bare and term.kind in ("more", "less") and not statement.of("mean", "median"):
        return column, [(scores[0], others[0])]
    # "Cheaper on average" compares averages, and "cheaper than average" compares with one.
    is_with_the_mean = any(t.kind == "mean" and before.text != "on" for before, t in pairwise(clause.terms[position:]))
    if (
        is_with_the_mean
        and rest.of("mean")
        and others
        and term.kind in COMPARATIVES
        and table.aggregates[column] in ("total", None)
    ):
        return column, [(mine, fmean([*others, *(s for s in scores if s is not None)])) for mine in scores]
    like = [other for other in table.of_kind("number") if other != column and table.units[other] == table.units[column]]
    named = [
        other for other in like if any(word.key in table.labels[other] - table.labels[column] for word in rest.terms)
    ]
    if len(named) == 1 and term.kind in COMPARATIVES:
        return column, [(mine, score(rows, named[0], table)) for mine, rows in zip(scores, own, strict=True)]
    raise unclear


def _each_of_all(statement: Statement, table: Table) -> list[set[int]]:
    """ "Every team spent more on A than on B" must hold for each team."""
    for clause, position in statement.places("all", "each"):
        for word in counted(clause.terms, position):
            if (column := table.nouns.get(word.key)) is not None and column not in statement.subjects:
                values = {table.cell(row, column) for row in table.everything}
                return [{row for row in table.everything if table.cell(row, column) == value} for value in values]
    return [table.everything]


def _steps(statement: Statement, own: list[set[int]], table: Table) -> list[tuple[set[int], set[int]]]:
    """The periods that a rise or fall runs between. With one named, the other is the one before it."""
    times = [column for column in table.of_kind("bucket", "date", "time") if column in statement.subjects]
    if not times:
        return []

    def when(rows: set[int]) -> float:
        return score(rows, times[0], table) or 0

    if len(own) == 1 and len(own[0]) == len(table.identity) == 1:
        earlier = [{row} for row in table.everything if when({row}) < when(own[0])]
        is_start = any(term.text.casefold() in ("from", "after") for term in statement.terms)
        return [(max(earlier, key=when), own[0])] if earlier and not is_start else []
    ordered = sorted(own, key=when)
    return list(pairwise(ordered)) if len(statement.subjects[times[0]]) == len(own) else []
