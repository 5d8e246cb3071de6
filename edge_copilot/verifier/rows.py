"""Whether the rows bear out a statement: its values and totals here, and its counts, ranks and comparisons beside."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, pairwise, product
from statistics import fmean, median

from edge_copilot.formatting import format_number
from edge_copilot.verifier import comparisons, counts, english, limits, rankings
from edge_copilot.verifier.conditions import Beyond, Condition, conditions, is_of_the_rest
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.statements import Statement, rows_of
from edge_copilot.verifier.syntax import COMPARATIVES, QUANTIFIERS, SUPERLATIVES
from edge_copilot.verifier.table import Table, label_words

_AGGREGATES: dict[str, Callable[[list[float]], float]] = {"mean": fmean, "median": median, "total": sum}
_MOST_READINGS = 200


def objections(statement: Statement, table: Table) -> list[str]:
    """Raises `Beyond` where the rows cannot say either way."""
    stated = [condition for clause in statement.clauses for condition in conditions(clause, table)]
    if beyond_reach := limits.objections(statement, stated, table):
        return beyond_reach
    stated += _had_records(statement, stated, table)
    if statement.subjects:
        found = list(_named(statement, stated, table))
    elif table.is_single:
        found = list(_single(statement, stated, table))
    else:
        found = [reason for each in _one_by_one(stated, table) for reason in _unnamed(statement, each, table)]
    return found or list(comparisons.objections(statement, table))


def _had_records(statement: Statement, stated: list[Condition], table: Table) -> list[Condition]:
    """ "There were faults in May" gives no number, and still says that May's is not 0."""
    if not table.empty or statement.is_rival or statement.of("mean", "median", "range", "rose", "fell", *COMPARATIVES):
        return []
    is_denied = any(c.term.negated for c in stated)
    is_bare = any(c.of("all") and any(map(table.is_tallied, c.terms)) and not c.of("number") for c in statement.clauses)
    allows_none = any(amount.holds(min(table.empty)) for amount in _amounts(stated))
    if is_denied or (not is_bare and (allows_none or statement.of("highest", "lowest"))):
        return []
    # Of a quarter, one of its months is enough.
    filled = (table.everything - table.empty).union(*(rows for rows in statement.selections if rows - table.empty))
    filled = filled - table.empty if statement.of(*QUANTIFIERS, "each") else filled
    said = " ".join(term.text for term in statement.sentence)
    return [Condition(Term("word", said, ""), table.measures, lambda row, _: row in filled)]


def _amounts(stated: list[Condition]) -> list[Condition]:
    return [condition for condition in stated if condition.term.kind == "number"]


def _one_by_one(stated: list[Condition], table: Table) -> Iterator[list[Condition]]:
    """ "There were jobs at A and B" must be true of A, and of B."""
    alike: dict[object, list[Condition]] = {}
    for condition in stated:
        is_listed = condition.term.kind == "cell" and not condition.term.negated
        is_listed = is_listed and table.columns[condition.columns[0]].kind != "text"
        alike.setdefault(tuple(condition.columns) if is_listed else id(condition), []).append(condition)
    readings = list(islice(product(*alike.values()), _MOST_READINGS + 1))
    if len(readings) > _MOST_READINGS:
        raise Beyond("The sentence lists too many things to check.")
    return map(list, readings)


def _named(statement: Statement, stated: list[Condition], table: Table) -> Iterator[str]:
    if statement.of("range"):
        raise Beyond("A range cannot be checked against named rows.")
    subjects = list(product(*statement.subjects.values()))
    everyone, amounts = set().union(*statement.selections), _amounts(stated)
    # "A and B cost $1 and $2" gives each its own.
    # Where "two cost over $1:" leads the list, that amount is everyone's.
    start = (
        statement.terms.index(statement.of("subject")[0]) if statement.of("count") and statement.of("subject") else 0
    )
    own = [amount for amount in amounts if any(amount.term is term for term in statement.terms[start:])]
    paired = len(subjects) == len(own) > 1 and len({tuple(amount.columns) for amount in own}) == 1
    together = len(subjects) > 1 and not paired and statement.of(*_AGGREGATES) and not statement.of("each")
    for place, terms in enumerate(subjects):
        name, rows = ", ".join(term.text for term in terms), rows_of(terms)
        if not rows:
            yield f"The result has no row for {name}."
            continue
        if any(term.negated for term in terms):
            # "The dearest is not A", "neither A nor B": rare, and easy to misread.
            raise Beyond(f'The result cannot confirm what is denied of "{name}".')
        readings = [*_meant_by(terms, statement, table), *([everyone] if together else [])]
        for condition in (c for c in stated if not paired or c not in own or c is own[place]):
            if not any(_holds(condition, each, statement, table) for each in readings):
                yield _mismatch(condition, rows, name, table)
    if statement.of(*SUPERLATIVES, "next"):
        yield from rankings.ranks(statement, subjects, stated, table)
        yield from counts.objections(statement.without("count"), [], table.everything, table)
        miscounts = (t for t in statement.of("count") if t.quantity and not t.quantity.covers(len(subjects)))
        yield from (f'"{term.text}" is not the number of those that are named.' for term in miscounts)
    elif statement.of("only") and not statement.of("count"):
        yield from counts.sole(statement, stated, table)
    else:
        # An amount that is the subjects' own does not pick the rows that they are a share of.
        is_detail = paired or statement.of("share", "majority", "population")
        picking = [condition for condition in stated if not (is_detail and condition in own)]
        yield from counts.objections(statement, picking, table.everything, table)


def _meant_by(terms: tuple[Term, ...], statement: Statement, table: Table) -> list[set[int]]:
    """ "Idle" takes in "idle (for repair)". It need not where that is told apart, or is in doubt."""
    rows, column = rows_of(terms), next(iter(terms[0].rows))
    if len(terms) > 1 or table.columns[column].kind != "category" or statement.of("total", "only"):
        return [rows]
    subkinds = {row for row in rows if str(table.cell(row, column)).endswith(")")}
    others = [term.rows[column] for term in statement.sentence if column in term.rows and term.rows[column] < rows]
    doubted = {row for row in subkinds if label_words(str(table.cell(row, column))) & english.DOUBTS}
    # "Three are idle, of which one is for repair" does not tell them apart.
    words = {term.text.casefold() for term in statement.sentence}
    if not subkinds or subkinds == rows or words & english.INCLUDING or not subkinds <= doubted.union(*others):
        return [rows]
    return [rows - subkinds] if others and "besides" in words else [rows, rows - subkinds]


def _single(statement: Statement, stated: list[Condition], table: Table) -> Iterator[str]:
    """A result that is one number."""
    value, amounts = table.value or 0, _amounts(stated)
    shown = format_number(value, table.units[0] or "")
    for term in statement.of(*SUPERLATIVES, "only", "range", "majority", "pair", "other"):
        if term.kind != "majority" or table.units[0] != "%":
            raise Beyond(f'The result is only the number {shown}, so it does not show "{term.text}".')
    share = 100 - value if is_of_the_rest(statement.terms, table) else value
    for term in statement.of("majority", "all") if table.units[0] == "%" else ():
        is_whole = term.kind == "all" and (amounts or statement.of("majority"))
        if not is_whole and counts.SHARES[term.kind].covers(share) == term.negated:
            yield f'"{term.text}" is wrong: the result is {shown}.'
    is_each = statement.of("each") or any(term.text.casefold() != "all" for term in statement.of("all"))
    if is_each and amounts and not statement.of("mean"):
        raise Beyond(f"The result is one number, {shown}, so it does not show what is true of each.")
    denied = statement.of("none") or any(c.term.negated and c.term.kind == "word" for c in stated)
    if denied and (share or amounts):
        yield f"The result is {shown}, not none."
    elif not (denied or amounts) and (not share or (statement.of("all") and table.units[0] != "%")):
        raise Beyond(f"The result says only that the number is {shown}.")
    for condition in amounts:
        if not condition.holds(0):
            yield _mismatch(condition, {0}, "", table)


def _unnamed(statement: Statement, stated: list[Condition], table: Table) -> Iterator[str]:
    scope = set(table.everything)
    if statement.of("other") and statement.previous:
        scope -= statement.previous.rows or set().union(*statement.previous.selections)
    if statement.of("range"):
        yield from _range(_amounts(stated), _meeting(stated, scope), table)
    elif any(counts.asks_how_many(c.terms, at, table) for c, at in statement.places("highest", "lowest")) and not (
        table.tallies or table.is_total
    ):
        yield from counts.commonest(statement, stated, table)
    elif statement.of(*SUPERLATIVES):
        found = [
            list(_among(statement, stated, rows, table)) for rows in rankings.leaders(statement, stated, scope, table)
        ]
        yield from min(found, key=len)
    else:
        reasons = list(_among(statement, stated, scope, table))
        # "A had two jobs, one in May" counts among those two.
        earlier = statement
        while reasons and earlier.continues and earlier.previous and statement.of("count"):
            earlier = earlier.previous
            if earlier.rows and not list(_among(statement, stated, earlier.rows, table)):
                reasons = []
        yield from reasons


def _meeting(stated: list[Condition], scope: set[int]) -> set[int]:
    return {row for row in scope if all(c.holds(row) for c in stated if c.term.kind != "number")}


def _among(statement: Statement, stated: list[Condition], scope: set[int], table: Table) -> Iterator[str]:
    amounts, chosen = _amounts(stated), _meeting(stated, scope)
    statement.rows = chosen
    if statement.of(*QUANTIFIERS):
        # "The five pumps cost $9" is their total.
        as_one = statement.of(*_AGGREGATES) or any(
            a.text.casefold() == "the" and b.kind == "count" for a, b in pairwise(statement.terms)
        )
        as_one = (as_one and not statement.of("each")) or (statement.of("share", "majority") and table.is_total)
        # So is the 9 of "9 jobs at three sites".
        as_one = as_one or (table.is_total and [t.kind for t in statement.of("number", "count")] == ["number", "count"])
        summed = [c for c in amounts if as_one and _holds(c, chosen, statement, table) and len(chosen) > 1]
        picking = [condition for condition in stated if condition not in summed]
        statement.rows = {row for row in scope if all(condition.holds(row) for condition in picking)}
        yield from counts.objections(statement, picking, scope, table)
        return
    if not table.everything and any(clause.content for clause in statement.clauses):
        raise Beyond(f"The result has no {table.result.noun}.")
    nouns = [term for term in statement.of("word") if term.key in table.nouns]
    plural = any(term.text.endswith("s") for term in nouns)
    is_trait = any(table.columns[c.columns[0]].kind in ("category", "bool") for c in stated)
    general = bool(statement.of("size", "population")) or (plural and not amounts and is_trait)
    if stated and (not chosen or (general and chosen != scope)):
        yield f'"{statement.clauses[0].text}" is true of {len(chosen)} of the {len(scope)} {table.result.noun}.'
        return
    # "There were no faults before May" is not made true by one month without any.
    denials = [c for c in stated if c.term.kind == "word" and c.term.negated and table.is_total]
    if denials and (others := _meeting([c for c in stated if c not in denials], scope) - chosen):
        yield _mismatch(denials[0], {min(others)}, "", table)
    yield from counts.objections(statement, stated, scope, table)
    if statement.of("only"):
        yield from counts.sole(statement, stated, table)
    # "A job at A cost $9" needs only one such job.
    is_one = nouns and not (plural or table.is_total or statement.of(*_AGGREGATES, "size"))
    if is_one and (fitting := {row for row in chosen if all(amount.holds(row) for amount in amounts)}):
        statement.rows = fitting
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
    clause = next(clause for clause in statement.clauses if any(term is condition.term for term in clause.terms))
    asked = clause.of(*_AGGREGATES) or statement.of(*_AGGREGATES)
    kind = next((kind for kind in _AGGREGATES if any(term.kind == kind for term in asked)), None)
    # One row's total is not its average, unless the column holds averages.
    misnamed = (
        kind in ("mean", "median") and len(rows) == 1 and all(table.columns[c].additive for c in condition.columns)
    )
    # Of a table of totals, "there were 7 jobs" is about all of it, even if each row has 7.
    is_sum = kind == "total" or (table.is_total and not statement.subjects and not statement.of("each", "all", "size"))
    is_sum = is_sum and not all(table.aggregates[column] not in ("total", None) for column in condition.columns)
    if rows and all(map(condition.holds, rows)) and not misnamed and (len(rows) == 1 or not is_sum):
        return True
    distributes = statement.of("each") or any(term.text.casefold() != "all" for term in statement.of("all"))
    if len(rows) < 2 or ((distributes or statement.of("all")) and not kind and not is_sum) or condition.term.negated:
        return False
    for column in condition.columns:
        values = [value for row in rows if (value := table.number(row, column)) is not None]
        # Averages of groups cannot be averaged or added.
        usable = table.columns[column].additive or (not table.is_total and kind is not None)
        stated = replace(quantity, unit=quantity.unit or table.units[column])
        if values and usable and not distributes and stated.covers(_AGGREGATES[kind or "total"](values)):
            return True
    return False


def _mismatch(condition: Condition, rows: set[int], name: str, table: Table) -> str:
    said = f'"{"not " * condition.term.negated}{condition.term.text}"'
    if len(rows) != 1:
        return f"{said} does not match {name or 'the result'}, row by row or in total."
    row = min(rows)
    facts = " and ".join(table.describe(row, column) for column in condition.columns)
    return f"{said} is wrong{f' for {name}' if (name := name or table.name(row)) else ''}: the {facts}."
