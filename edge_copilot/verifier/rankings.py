"""Claims of a place among the rows: "the most", "second", "followed by"."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from edge_copilot.verifier import english
from edge_copilot.verifier.conditions import Beyond, Condition, columns_meant
from edge_copilot.verifier.counts import asks_how_many, is_countable
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.senses import counted
from edge_copilot.verifier.statements import Statement, rows_of
from edge_copilot.verifier.syntax import QUANTIFIERS, SUPERLATIVES, Clause, content
from edge_copilot.verifier.table import Table

_SIGNS = {"highest": 1, "newest": 1, "more": 1, "later": 1, "rose": 1, "same": 0, "differs": 0}
_TEMPORAL = ("newest", "oldest", "later", "earlier")
_OPPOSITES = {"highest": "lowest", "lowest": "highest", "newest": "oldest", "oldest": "newest"}


def sign(term: Term) -> int:
    return _SIGNS.get(term.kind, -1)


def column_of(clause: Clause, position: int, table: Table, statement: Statement | None = None) -> int:
    """The column that a superlative or comparative is about."""
    term = clause.terms[position]
    candidates = table.of_kind("date", "time", "bucket") if term.kind in _TEMPORAL else table.of_kind("number")
    if units := english.OPERATOR_UNITS.get(term.text.casefold()):
        candidates = [column for column in candidates if table.units[column] in units]
    if term.kind not in _TEMPORAL and asks_how_many(clause.terms, position, table):
        things = [t for t in counted(clause.terms, position) if is_countable(t, table)]
        # "The busiest months" are what is ranked, and not what is counted.
        if term.text.casefold() in english.BY_NUMBER and table.is_total:
            things = [thing for thing in things if table.nouns.get(thing.key) not in table.identity]
        candidates = [c for c in candidates if c in table.tallies and all(map(table.is_tallied, things))]
    columns = columns_meant(clause.terms, position, candidates, table)
    if len(columns) > 1 and statement:
        # In "it scored 71, the lowest", an earlier clause names the column.
        columns = columns_meant([*statement.terms, term], len(statement.terms), columns, table)
        units = [t.quantity.unit for t in statement.of("number") if t.quantity and t.quantity.unit]
        columns = [column for column in columns if table.units[column] in units] or columns
    is_merit = len(columns) == 1 and bool(table.labels[columns[0]] & english.MERITS)
    if len(columns) != 1 or english.VERDICTS.get(term.text.casefold(), is_merit) != is_merit:
        raise Beyond(f'The result has no one column that shows "{term.text}".')
    return columns[0]


def score(rows: set[int], column: int, table: Table) -> float | None:
    """One row's value, or the total of several."""
    if table.columns[column].kind != "number":
        moments = [moment for row in rows if (moment := table.moment(row, column))]
        # Each part has its own decimal places, so that later is greater.
        times = [
            sum((part or 0) * scale for part, scale in zip(m.parts, (1e10, 1e8, 1e6, 1e4, 1), strict=True))
            for m in moments
        ]
        return max(times, default=None)
    values = [value for row in rows if (value := table.number(row, column)) is not None]
    return sum(values) if len(values) == 1 or (values and table.columns[column].additive) else None


def _was_asked(term: Term, table: Table) -> bool:
    words = (*table.context, *content(table.result.headline)) if len(table.everything) < 2 else table.context
    return any(other.kind == term.kind for other in words)


def _guard_cut(term: Term, statement: Statement, table: Table) -> None:
    """The last of a top five is not the lowest of all, and one row alone is no ranking."""
    if len(table.everything) < 2 and not _was_asked(term, table):
        raise Beyond(f'The result has no other rows, so it does not show "{term.text}".')
    is_other_end = any(other.kind == _OPPOSITES[term.kind] for other in table.context)
    if table.is_cut and is_other_end and not statement.is_partitive:
        raise Beyond(f'The result holds only part of the ranking, so it does not show "{term.text}".')


def _claimed(statement: Statement, table: Table) -> list[tuple[Clause, int]]:
    """The superlatives, without one that only names the result: "the dearest of the five latest"."""
    found = statement.places(*SUPERLATIVES)
    own = [(c, at) for c, at in found if not (table.is_cut and _names_the_result(c, at, statement, table))]
    return own or found[:1] * (not statement.subjects)


def _names_the_result(clause: Clause, position: int, statement: Statement, table: Table) -> bool:
    ahead = clause.terms[:position]
    sizes = [term.quantity.value for term in clause.of("size", "population") if term.quantity]
    is_whole = any(term.text.casefold() in english.PARTITIVES for term in ahead) and not statement.of("ordinal")
    is_plural = any(term.text.endswith("s") and term.key in table.nouns for term in counted(clause.terms, position))
    fits = len(table.everything) in sizes or (is_whole and is_plural and not sizes)
    return fits and _was_asked(clause.terms[position], table) and (is_whole or bool(clause.of("size")))


def _places(statement: Statement, clause: Clause, position: int, count: int) -> range:
    """The places in the ranking that are claimed, from 0."""
    ordinal = next((int(term.key) for term in clause.terms[:position][-1:] if term.kind == "ordinal"), 1)
    beside = clause.terms[max(position - 1, 0) : position + 2]
    sizes = [int(term.quantity.value) for term in beside if term.kind == "size" and term.quantity]
    return range(ordinal - 1, ordinal - 1 + (sizes[0] if sizes else count))


def _phrase_from(clause: Clause, position: int) -> list[Term]:
    return list(takewhile(lambda term: term.kind not in ("copula", "auxiliary"), clause.terms[position:]))


def leaders(statement: Statement, stated: list[Condition], scope: set[int], table: Table) -> list[set[int]]:
    """The rows that "the highest" stands for, where none is named. Rows that tie give several choices."""
    claimed = _claimed(statement, table)
    clause, position = claimed[0]
    term = clause.terms[position]
    _guard_cut(term, statement, table)
    if term.negated or len({c.terms[at].kind for c, at in claimed}) > 1:
        raise Beyond(f'It is not clear what "{term.text}" ranks.')
    if len(table.everything) < 2 or (table.is_cut and _names_the_result(clause, position, statement, table)):
        return [scope]
    # "The dearest job at A was B" ranks A's jobs, and "the dearest job was at A" ranks them all.
    phrase = _phrase_from(clause, position)
    phrase = phrase if len(phrase) < len(clause.terms[position:]) else []
    narrowing = [c for c in stated if c.term.kind != "number" and any(c.term is other for other in phrase)]
    column = column_of(clause, position, table, statement)
    field = (row for row in scope if all(condition.holds(row) for condition in narrowing))
    scores = {row: found for row in field if (found := score({row}, column, table)) is not None}
    ranked = sorted(scores, key=lambda row: -sign(term) * scores[row])
    is_quantified = bool(statement.of(*QUANTIFIERS))
    is_all = is_quantified and table.is_cut and _was_asked(term, table)
    places = _places(statement, clause, position, len(ranked) if is_all else 1)
    if len(places) == 1 and 0 <= places.start < len(ranked) and not is_quantified:
        return [{row} for row in ranked if scores[row] == scores[ranked[places.start]]]
    if places.stop > len(ranked) or (is_quantified and len(places) == 1):
        raise Beyond(f'It is not clear which rows "{term.text}" stands for.')
    return [set(ranked[max(places.start, 0) : places.stop])]


def ranks(
    statement: Statement, subjects: list[tuple[Term, ...]], stated: list[Condition], table: Table
) -> Iterator[str]:
    # "Followed by B" continues the ranking of the statement before.
    source, passed = statement, 0
    if statement.rival and statement.of("less") and not statement.of(*SUPERLATIVES) and table.is_descending:
        # "B was next, behind A" needs no other ranking.
        ahead = set().union(*statement.rival.selections)
        if not ahead or statement.selections != [{max(ahead) + 1}]:
            yield f'"{statement.of("next")[0].text}" is wrong in "{statement.text}".'
        return
    while not source.of(*SUPERLATIVES):
        if source.previous is None:
            raise Beyond('It is not clear what "next" is a ranking of.')
        source = source.previous
        passed += max(map(len, source.subjects.values()), default=0)
    if statement.of("next") and source is statement and statement.previous:
        passed = max(map(len, statement.previous.subjects.values()), default=0)
    for clause, position in _claimed(source, table):
        term = clause.terms[position]
        _guard_cut(term, source, table)
        if len(table.everything) < 2 and not term.negated and not asks_how_many(clause.terms, position, table):
            continue
        column = column_of(clause, position, table, source)
        places = _places(statement, clause, position, len(subjects))
        places = range(places.start + passed, places.stop + passed)
        # "The dearest of the idle pumps" ranks only those. A detail in another clause does not narrow it.
        following = _phrase_from(clause, position)
        narrowing = [c for c in stated if c.term.kind != "number" and any(c.term is other for other in following)]
        field = {row for row in table.everything if all(condition.holds(row) for condition in narrowing)}
        for terms in subjects:
            spans = list(_standings(terms, _ranked(terms, statement, table), field, column, sign(term), table))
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
    # In "North had the lowest scheduled cost", only the scheduled costs are ranked.
    described = [
        term for clause, position in statement.places(*SUPERLATIVES) for term in counted(clause.terms, position)
    ]
    free = [term for term in terms if term not in owners and term not in described]
    by_noun = [term for term in free if nouns & term.rows.keys()]
    return by_noun or [term for term in free if term not in settings] or free or list(terms)


def _standings(
    terms: tuple[Term, ...], candidates: list[Term], field: set[int], column: int, way: int, table: Table
) -> Iterator[range]:
    """The places that a subject shares, in each ranking that could be meant: by one group, within the other."""
    for ranked in candidates:
        by = next(iter(ranked.rows))
        within = field.intersection(*(rows_of([other]) for other in terms if other is not ranked))
        groups: dict[object, set[int]] = {}
        for row in within - rows_of([ranked]):
            groups.setdefault(table.cell(row, by), set()).add(row)
        # The records that have no value are no rival to those that have.
        groups.pop(None, None)
        own = score(rows_of([ranked]) & within, column, table)
        others = [found for rows in groups.values() if (found := score(rows, column, table)) is not None]
        if own is not None and (others or len(terms) == 1):
            ahead = sum(way * other > way * own for other in others)
            yield range(ahead, ahead + others.count(own) + 1)
