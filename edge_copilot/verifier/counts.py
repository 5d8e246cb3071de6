"""Claims of how many or what share: "three", "all", "none", "most", "a third", "only"."""

from collections.abc import Iterator
from dataclasses import replace

from edge_copilot.formatting import format_number
from edge_copilot.verifier import english
from edge_copilot.verifier.conditions import Beyond, Condition
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.senses import counted
from edge_copilot.verifier.statements import Statement
from edge_copilot.verifier.table import Table
from edge_copilot.verifier.values import Quantity

SHARES = {"majority": Quantity(50, unit="%", bound=">"), "all": Quantity(100, 1e-9, "%")}


def objections(statement: Statement, stated: list[Condition], scope: set[int], table: Table) -> Iterator[str]:
    """Of the rows in `scope`, the statement counts those that meet the `stated` conditions."""
    alike = {row for row in scope if all(condition.holds(row) for condition in stated)}
    for clause in statement.clauses:
        for position, term in enumerate(clause.terms):
            phrase = counted(clause.terms, position)
            nouns = [word for word in phrase if word.key in table.nouns and not table.is_tallied(word)]
            column = table.nouns[nouns[-1].key] if nouns else None
            # "All idle pumps" are fewer than all pumps.
            narrows = nouns and not (position and clause.terms[position - 1].kind == "copula")
            narrowing = [c for c in stated if c.term.kind == "cell" and narrows and any(c.term is t for t in phrase)]
            among = {row for row in scope if all(condition.holds(row) for condition in narrowing)}
            have, of = (_distinct(rows, column, table) for rows in (alike, among))
            if term.kind == "population":
                # Of a part, the whole may be meant: "two of the five largest".
                if not any(_covers(term, _distinct(rows, column, table)) for rows in (among, table.everything)):
                    yield f'"{term.text}" is wrong in "{clause.text}": the result has {of:,}.'
            elif _is_of_the_measure(term, phrase, bool(nouns), statement, table):
                yield from _share_of_measure(clause.terms, position, statement, alike, table)
            elif _is_true(term, have, of, statement, bool(nouns)) == term.negated:
                yield f'"{term.text}" is wrong in "{clause.text}": the result has {have:,} of {of:,}.'


def _distinct(rows: set[int], column: int | None, table: Table) -> int:
    return len(rows if column is None else {table.cell(row, column) for row in rows} - {None})


def _covers(term: Term, actual: float) -> bool:
    return term.quantity is not None and term.quantity.covers(actual)


def _is_true(term: Term, have: int, of: int, statement: Statement, has_noun: bool) -> bool:
    match term.kind:
        case "count":
            return _covers(term, have)
        case "pair":
            return have == of == 2
        case "all":
            return have == of > 0 or bool(statement.subjects and not has_noun)
        case "none" | "some":
            return bool(have) == (term.kind == "some")
        case "majority" | "share":
            return of > 0 and (term.quantity or SHARES["majority"]).covers(round(100 * have / of, 12))
    return not term.negated


def _is_of_the_measure(term: Term, phrase: list[Term], counts_rows: bool, statement: Statement, table: Table) -> bool:
    """ "Half of the cost" is, and "half of the pumps" is not. A table that counts pumps measures them."""
    names_measure = any(
        word.key in table.labels[column] and word.key not in table.nouns for word in phrase for column in table.sums
    )
    if term.kind == "all":
        return names_measure and bool(statement.subjects) and not (counts_rows or statement.of("number"))
    if term.kind not in ("majority", "share"):
        return False
    return names_measure or (
        not counts_rows and bool(statement.subjects or statement.of("total") or (table.is_total and phrase))
    )


def _share_of_measure(
    terms: list[Term], position: int, statement: Statement, alike: set[int], table: Table
) -> Iterator[str]:
    term, phrase = terms[position], counted(terms, position)
    named = [column for column in table.sums if any(word.key in table.labels[column] for word in phrase)]
    columns = named or [column for column in table.sums if column in table.measures]
    of_records = any(is_countable(word, table) and not table.is_tallied(word) for word in phrase)
    if len(columns) != 1 or of_records:
        raise Beyond(f'The result has no total that "{term.text}" could be a share of.')
    # In "a third of the North's cost", the whole is the North's.
    wholes = [word for word in phrase if word.kind == "subject"] if len(statement.subjects) > 1 else []
    whole = table.everything.intersection(*(rows for word in wholes for rows in word.rows.values()))
    parts = statement.selections if statement.subjects else [table.everything]
    parts = [set().union(*parts)] if statement.of("total") else parts
    total = sum(table.number(row, columns[0]) or 0 for row in whole)
    wanted = replace(term.quantity) if term.quantity else SHARES[term.kind]
    for part in parts:
        share = 100 * sum(table.number(row, columns[0]) or 0 for row in part & alike) / total if total > 0 else 0
        if wanted.covers(round(share, 12)) == term.negated or total <= 0:
            yield f'"{term.text}" is wrong: the share is {format_number(share, "%")}.'


def sole(statement: Statement, stated: list[Condition], table: Table) -> Iterator[str]:
    """ "Only A is idle": no other row meets the conditions. Where no row is named, a linked thing may be."""
    focus = [c for c in stated if c.term.kind == "cell" and table.columns[c.columns[0]].kind == "id"][:1]
    rest = stated if statement.subjects else [condition for condition in stated if condition not in focus]
    alike = {row for row in table.everything if all(condition.holds(row) for condition in rest)}
    if statement.subjects:
        others = alike - set().union(*statement.selections)
    else:
        others = {row for row in alike if not focus[0].holds(row)} if focus else set(sorted(alike)[1:])
    if others:
        yield f"That is also true of {table.name(min(others))}."


def commonest(statement: Statement, stated: list[Condition], table: Table) -> Iterator[str]:
    """ "A had the most jobs", where the result lists the jobs."""
    term = statement.of("highest", "lowest")[0]
    cells = [condition for condition in stated if condition.term.kind == "cell"]
    if len(cells) != 1 or len(stated) != 1 or term.kind == "lowest" or (table.is_cut and not statement.is_partitive):
        raise Beyond(f'The result has no counts that show "{term.text}".')
    column = cells[0].columns[0]
    values = [value for row in table.everything if (value := table.cell(row, column)) is not None]
    own = sum(map(cells[0].holds, table.everything))
    if (own == max(map(values.count, set(values)))) == term.negated:
        yield f'"{term.text}" is wrong for {cells[0].term.text}: it has {own:,} of {len(values):,}.'


def asks_how_many(terms: list[Term], position: int, table: Table) -> bool:
    """Whether a ranking or comparison is by number of records: "the most jobs", "a higher number of jobs"."""
    word = terms[position].text.casefold()
    following = [term for term in terms[position + 1 :] if term.kind not in ("cell", "subject")][:3]
    if [term.text for term in following[:2]] == ["number", "of"] or [t.text for t in following[:1]] == ["count"]:
        return True
    is_plural = any(is_countable(term, table) for term in following[:1])
    return word in english.BY_NUMBER or (word in english.BEFORE_A_PLURAL and is_plural)


def is_countable(term: Term, table: Table) -> bool:
    """True of "pumps", and not of the "hours" or "parts" that a column measures."""
    is_measured = any(table.units[column] and term.key in table.labels[column] for column in table.of_kind("number"))
    return term.kind == "word" and term.text.endswith("s") and (table.names_records(term) or not is_measured)
