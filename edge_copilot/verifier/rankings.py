"""Claims that set rows against each other: "the most", "second", "more than", "rose"."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import fmean

from edge_copilot.verifier import english
from edge_copilot.verifier.conditions import Beyond, Condition, columns_meant
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.statements import Statement
from edge_copilot.verifier.syntax import COMPARATIVES, SUPERLATIVES, Clause, content
from edge_copilot.verifier.table import Table

_SIGNS = {"highest": 1, "newest": 1, "more": 1, "later": 1, "rose": 1, "same": 0, "differs": 0}
_TEMPORAL = ("newest", "oldest", "later", "earlier")


def _sign(term: Term) -> int:
    return _SIGNS.get(term.kind, -1)


def rows_of(subjects: Iterable[Term]) -> set[int]:
    return set.intersection(*(rows for term in subjects for rows in term.rows.values()))


def _operators(statement: Statement, *kinds: str) -> list[tuple[Clause, int]]:
    return [(c, place) for c in statement.clauses for place, term in enumerate(c.terms) if term.kind in kinds]


def _column(clause: Clause, position: int, table: Table, statement: Statement | None = None) -> int:
    term = clause.terms[position]
    candidates = table.of_kind("date", "time", "bucket") if term.kind in _TEMPORAL else table.of_kind("number")
    if units := english.OPERATOR_UNITS.get(term.text):
        candidates = [column for column in candidates if table.units[column] in units]
    columns = columns_meant(clause.terms, position, candidates, table)
    if len(columns) > 1 and statement:
        # In "it scored 71, the lowest", an earlier clause names the column.
        terms = [other for part in statement.clauses for other in part.terms]
        columns = columns_meant([*terms, term], len(terms), columns, table)
    if len(columns) != 1:
        raise Beyond(f'The result has no one column that shows "{term.text}".')
    return columns[0]


def _score(rows: set[int], column: int, table: Table) -> float | None:
    """One row's value, or the total of several."""
    if table.columns[column].kind != "number":
        moments = [moment for row in rows if (moment := table.moment(row, column))]
        # Each part has its own decimal places, so that later is greater.
        times = [
            sum((part or 0) * scale for part, scale in zip(m.parts, (1e8, 0, 1e6, 1e4, 1), strict=True))
            for m in moments
        ]
        return max(times, default=None)
    values = [value for row in rows if (value := table.number(row, column)) is not None]
    return sum(values) if len(values) == 1 or (values and table.columns[column].additive) else None


def _guard_cut(term: Term, table: Table) -> None:
    """The last of a top five is not the lowest of all, and one row alone is no ranking."""
    words = (*table.context, *content(table.result.headline)) if len(table.everything) < 2 else table.context
    asked = any(other.kind == term.kind for other in words)
    if len(table.everything) < 2 and not asked:
        raise Beyond(f'The result has no other rows, so it does not show "{term.text}".')
    if table.is_cut and not asked:
        raise Beyond(f'The result holds only part of the ranking, so it does not show "{term.text}".')


def _places(statement: Statement, clause: Clause, position: int, count: int) -> range:
    """The places in the ranking that are claimed, from 0."""
    ordinal = next((int(term.key) for term in clause.terms[:position][-1:] if term.kind == "ordinal"), 1)
    sizes = [int(term.quantity.value) for term in statement.of("size") if term.quantity]
    return range(ordinal - 1, ordinal - 1 + (sizes[0] if sizes else count))


def leaders(statement: Statement, rows: set[int], table: Table) -> set[int]:
    """The rows that "the highest" stands for, where none is named."""
    clause, position = _operators(statement, *SUPERLATIVES)[0]
    term = clause.terms[position]
    _guard_cut(term, table)
    if term.negated:
        raise Beyond(f'It is not clear what is not the "{term.text}".')
    if len(table.everything) < 2:
        return rows
    column = _column(clause, position, table)
    scores = {row: score for row in rows if (score := _score({row}, column, table)) is not None}
    ranked = sorted(scores, key=lambda row: -_sign(term) * scores[row])
    places = _places(statement, clause, position, 1)
    return set(ranked[max(places.start, 0) : places.stop])


def ranks(
    statement: Statement, subjects: list[tuple[Term, ...]], stated: list[Condition], table: Table
) -> Iterator[str]:
    # "Followed by B" continues the ranking of the statement before.
    source, passed = statement, 0
    while not source.of(*SUPERLATIVES):
        if source.previous is None:
            raise Beyond('It is not clear what "next" is a ranking of.')
        source = source.previous
        passed += max(map(len, source.subjects.values()), default=0)
    if statement.of("next") and source is statement and statement.previous:
        passed = max(map(len, statement.previous.subjects.values()), default=0)
    for clause, position in _operators(source, *SUPERLATIVES):
        term = clause.terms[position]
        _guard_cut(term, table)
        if len(table.everything) < 2 and not term.negated:
            continue
        column = _column(clause, position, table, source)
        places = _places(statement, clause, position, len(subjects))
        places = range(places.start + passed, places.stop + passed)
        # "The dearest of the idle pumps" ranks only those. A detail in another clause does not narrow it.
        narrowing = [c for c in stated if c.term.kind != "number" and any(c.term is other for other in clause.terms)]
        field = {row for row in table.everything if all(condition.holds(row) for condition in narrowing)}
        for terms in subjects:
            spans = list(_standings(terms, _ranked(terms, statement, table), field, column, _sign(term), table))
            if any(span.start < places.stop and places.start < span.stop for span in spans) == term.negated:
                name, label = ", ".join(t.text for t in terms), table.columns[column].label.lower()
                place = f"is in place {spans[0].start + 1}" if spans else "has no value"
                yield f'"{term.text}" is wrong for {name}: by {label}, it {place}.'


def _ranked(terms: tuple[Term, ...], statement: Statement, table: Table) -> list[Term]:
    """Which of two groups is being ranked. "In May, North led" ranks places, and "North's best month" months."""
    nouns = {table.nouns.get(word.key) for word in statement.of("word")}
    neighbours = [pair for clause in statement.clauses for pair in pairwise(clause.terms)]
    owners = [term for term, after in neighbours if after.text == "s"]
    settings = [term for before, term in neighbours if before.kind == "preposition"]
    free = [term for term in terms if term not in owners]
    by_noun = [term for term in free if nouns & term.rows.keys()]
    return by_noun or [term for term in free if term not in settings] or free or list(terms)


def _standings(
    terms: tuple[Term, ...], candidates: list[Term], field: set[int], column: int, sign: int, table: Table
) -> Iterator[range]:
    """The places that a subject shares, in each ranking that could be meant: by one group, within the other."""
    for ranked in candidates:
        by = next(iter(ranked.rows))
        within = field.intersection(*(rows_of([other]) for other in terms if other is not ranked))
        groups: dict[object, set[int]] = {}
        for row in within - rows_of([ranked]):
            groups.setdefault(table.cell(row, by), set()).add(row)
        own = _score(rows_of([ranked]) & within, column, table)
        others = [score for rows in groups.values() if (score := _score(rows, column, table)) is not None]
        if own is not None and (others or len(terms) == 1):
            ahead = sum(sign * score > sign * own for score in others)
            yield range(ahead, ahead + others.count(own) + 1)


def gap(statement: Statement) -> Term | None:
    """The "$5" of "$5 more than B"."""
    for clause, position in _operators(statement, "more", "less") if statement.rival else []:
        if position and clause.terms[position - 1].kind == "number":
            return clause.terms[position - 1]
    return None


def comparisons(statement: Statement, table: Table) -> Iterator[str]:
    if statement.of("ordinal") and not statement.of(*SUPERLATIVES):
        raise Beyond(f'It is not clear what "{statement.of("ordinal")[0].text}" is a ranking of.')
    for clause, position in _operators(statement, *COMPARATIVES, "rose", "fell"):
        term = clause.terms[position]
        sets_sign = term.kind in ("more", "less") and position and clause.terms[position - 1].kind == "number"
        if sets_sign and not statement.rival and not clause.of("than") and clause.terms[position + 1 :]:
            continue
        for mine, theirs in _sides(statement, clause, position, table):
            if mine is None or theirs is None:
                yield f'The result lacks a value for "{clause.text}".'
            elif ((mine > theirs) - (mine < theirs) == _sign(term)) == (term.negated != (term.kind == "differs")):
                yield f'"{term.text}" is the wrong comparison in "{clause.text}".'
            elif (amount := gap(statement)) and amount.quantity:
                unit = table.units[_column(clause, position, table)]
                if not (amount.quantity.fits_unit(unit) and amount.quantity.covers(abs(mine - theirs))):
                    yield f'The difference is not "{amount.text}".'


def _each(statement: Statement, table: Table) -> list[set[int]]:
    selections = [table.everything]
    for terms in statement.subjects.values():
        selections = [rows & rows_of([term]) for rows in selections for term in terms]
    return selections


def _sides(
    statement: Statement, clause: Clause, position: int, table: Table
) -> list[tuple[float | None, float | None]]:
    """The pairs of values that a comparison sets side by side."""
    term, own = clause.terms[position], _each(statement, table)
    after = clause.terms[position + 1 :]
    cut = position + 1 + next((place for place, other in enumerate(after) if other.kind == "than"), 0)
    unclear = Beyond(f'It is not clear what "{term.text}" compares in "{clause.text}".')
    if not statement.subjects and len(table.everything) != 1:
        raise unclear
    column = _column(Clause(clause.terms[:cut]) if not statement.rival else clause, position, table)
    scores = [_score(rows, column, table) for rows in own]
    if statement.rival:
        return [(score, _score(rows, column, table)) for score in scores for rows in _each(statement.rival, table)]
    if term.kind in ("rose", "fell") and len(own) == 2 and (times := table.of_kind("bucket", "date", "time")):
        earlier, later = sorted(own, key=lambda rows: _score(rows, times[0], table) or 0)
        return [(_score(later, column, table), _score(earlier, column, table))]
    if term.kind in ("same", "differs") and len(own) > 1:
        return [(scores[0], score) for score in scores[1:]]
    rest = Clause(clause.terms[cut:])
    others = [score for row in table.everything.difference(*own) if (score := _score({row}, column, table)) is not None]
    if rest.of("other") and others and term.kind in COMPARATIVES:
        return [(score, other) for score in scores for other in others]
    if rest.of("mean") and others and term.kind in COMPARATIVES:
        return [(score, fmean([*others, *(s for s in scores if s is not None)])) for score in scores]
    like = [other for other in table.of_kind("number") if other != column and table.units[other] == table.units[column]]
    named = [
        other for other in like if any(word.key in table.labels[other] - table.labels[column] for word in rest.terms)
    ]
    if len(named) == 1 and term.kind in COMPARATIVES:
        return [(score, _score(rows, named[0], table)) for score, rows in zip(scores, own, strict=True)]
    raise unclear
