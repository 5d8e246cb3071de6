"""What totals and averages of groups cannot show: one record, another kind of total, or a group with no row."""

from collections.abc import Iterator
from itertools import pairwise

from edge_copilot.verifier import english
from edge_copilot.verifier.conditions import Condition
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.senses import counted
from edge_copilot.verifier.statements import Statement
from edge_copilot.verifier.syntax import COMPARATIVES, QUANTIFIERS, SUPERLATIVES
from edge_copilot.verifier.table import Table, label_words

_GAPS = {english.root("minus"), *english.SPOKEN_OF[english.root("minus")]}


def objections(statement: Statement, amounts: list[Condition], table: Table) -> Iterator[str]:
    yield from _of_another_aggregate(statement, amounts, table)
    yield from _of_one_record(statement, table)
    yield from _of_one_value(statement, amounts, table)
    yield from _of_absent_groups(statement, amounts, table)
    yield from _of_a_span(statement, table)


def _of_absent_groups(statement: Statement, amounts: list[Condition], table: Table) -> Iterator[str]:
    """A group with no records has no row, so the rows do not show that every group has some."""
    if table.empty and not amounts and not statement.of(*SUPERLATIVES, *QUANTIFIERS):
        spanning = (term for term in statement.terms if term.text.casefold() in english.SPANNING)
        yield from (f'Some periods have no records, so the result does not show "{term.text}".' for term in spanning)
    if not table.background.omits_groups or table.background.series or statement.is_partitive:
        return
    sizes = [amount.term.quantity for amount in amounts if amount.term.quantity]
    allows_none = bool(sizes) and all(size.is_limit and size.covers(0) for size in sizes)
    is_denied = any(term.negated for term in statement.terms)
    for clause, position in statement.places("all", "none"):
        term = clause.terms[position]
        columns = {table.nouns.get(word.key) for word in counted(clause.terms, position)}
        is_open = columns & set(table.identity) & set(table.of_kind("id", "bucket"))
        is_of_totals = all(column in table.sums for amount in amounts for column in amount.columns)
        needs_some = not allows_none if term.kind == "all" else allows_none or is_denied
        if is_open and is_of_totals and needs_some and not statement.of("mean", "total", *COMPARATIVES, *SUPERLATIVES):
            yield f'The result leaves out groups with no records, so it does not show "{clause.text}".'


def _of_one_value(statement: Statement, amounts: list[Condition], table: Table) -> Iterator[str]:
    """A group's average or total is not the highest or lowest of its values."""
    held = {table.aggregates[column] for column in table.measures}
    if not table.is_total or any(term.kind in ("mean", "median") for term in statement.sentence):
        return
    label = table.columns[table.measures[0]].label.lower()
    is_average = bool(held & {"mean", "median"})
    if is_average and (single := [t for t in statement.terms if t.text.casefold() in english.SINGLE_VALUES]):
        yield f'The result holds the {label}, so it does not show "{single[0].text}".'
    ends = [a.term for a in amounts if a.term.quantity and a.term.quantity.bound in ("<=", ">=")]
    if statement.subjects and amounts:
        # "Every T500" and "a T500" are single records.
        ends += statement.of("all", "each", "none", "some")
        ends += [b for a, b in pairwise(statement.terms) if a.text.casefold() in ("a", "an") and b.kind == "subject"]
    if is_average and ends:
        yield f'The result holds the {label}, so it does not show "{ends[0].text}".'
    if not amounts or table.tallies or len(table.identity) != 1 or any(len(rows) > 1 for rows in statement.selections):
        return
    for clause, position in statement.places("highest", "lowest"):
        term = clause.terms[position]
        if term.kind not in held and _ranks_within(clause.terms, position, statement, is_average):
            yield f'The result holds the {label}, so it does not show the "{term.text}" single value.'


def _ranks_within(terms: list[Term], position: int, statement: Statement, is_average: bool) -> bool:
    """True of "A's highest" and "the highest at A was". "A was highest" and "the highest was A" rank the groups."""
    before = terms[position - 1].text if position else ""
    verb = next((place for place in range(position, len(terms)) if terms[place].kind == "copula"), position)
    named = [place for place, term in enumerate(terms) if term.kind == "subject"]
    if before in ("s", "a", *english.POSSESSIVES) or any(position < place < verb for place in named):
        return True
    # With no group to rank, "the highest temperature" is that of a reading.
    return is_average and not named and (verb > position or not statement.subjects)


def _of_another_aggregate(statement: Statement, amounts: list[Condition], table: Table) -> Iterator[str]:
    said = {term.kind for term in statement.of("mean", "median", "total") if term.text != "overall"}
    if table.background.whole:
        keys, label = {term.key for term in statement.sentence}, table.columns[table.measures[0]].label
        whole = label_words(table.background.whole)
        if keys & whole and not keys & (label_words(label) - whole - english.GENERIC_LABELS):
            yield f"The result holds only the {label}."
    peaks = any(term.text.casefold() in english.PEAKS for term in statement.of("highest"))
    if peaks and table.is_total and not table.of_kind("bucket"):
        yield "The result holds totals, so it does not show a peak."
    for amount in amounts:
        held = {table.aggregates[column] for column in amount.columns}
        if len(held) == 1 and held & {"mean", "median", "highest", "lowest"} and said - held:
            # An average of each group's highest is still an average.
            if table.is_single or held & {"mean", "median"} or statement.subjects:
                yield f'"{amount.term.text}" is the {table.columns[amount.columns[0]].label.lower()}.'
        elif table.is_single and said & {"mean", "median"} and not said & held:
            yield f'"{amount.term.text}" is not an average.'
        is_gap = statement.of("more", "less") or any(term.key in _GAPS for term in statement.terms)
        is_limit = amount.term.quantity and amount.term.quantity.is_limit
        if set(amount.columns) <= table.differences and not (is_gap or is_limit):
            yield f'"{amount.term.text}" is the {table.columns[amount.columns[0]].label.lower()}.'


def _of_one_record(statement: Statement, table: Table) -> Iterator[str]:
    """A total of records does not show the dearest one, nor what is true of every one."""
    if not table.is_total:
        return
    for clause in statement.clauses:
        for position, term in enumerate(clause.terms):
            phrase = [word for word in counted(clause.terms, position) if word.kind != "neutral"]
            is_sweeping = term.kind in ("all", "each") and term.text.casefold() != "all" and not statement.of("mean")
            # "The commonest event" is a kind of event.
            is_of_kinds = term.text.casefold() in english.BY_NUMBER and table.tallies and table.of_kind("category")
            if (
                (is_sweeping or term.kind in SUPERLATIVES)
                and not is_of_kinds
                and _names_one(phrase, table, is_sweeping)
            ):
                yield f'The result holds totals, so it does not show "{term.text} {phrase[-1].text}".'


def _names_one(phrase: list[Term], table: Table, is_sweeping: bool) -> bool:
    """True of "costliest job", and not of "highest job cost" or "most jobs"."""
    for word, following in pairwise([*phrase, None]):
        assert word
        is_part = any(word.key in table.labels[column] and word.key not in table.nouns for column in table.identity)
        if word.kind == "word" and (word.key in table.records or is_part) and not word.text.endswith("s"):
            heads = following is not None and (following.key in table.nouns or following.key in english.GROUPINGS)
            measured = any(following and following.key in table.labels[column] for column in table.measures)
            is_noun = english.stem(word.text.casefold()) in table.record_stems or is_part
            if is_noun and not heads and (is_sweeping or not measured) and not word.text.endswith("ed"):
                return True
    return False


def _of_a_span(statement: Statement, table: Table) -> Iterator[str]:
    """ "From March to July" takes in the months between, which are not checked with the two that are named."""
    if any(term.kind in ("rose", "fell", *COMPARATIVES) for term in statement.sentence):
        return
    for column in set(table.of_kind("bucket")) & statement.subjects.keys():
        ends = [(before, term) for before, term in pairwise(statement.sentence) if column in term.rows]
        named = {str(table.cell(row, column)) for _, term in ends for row in term.rows[column]}
        periods = {str(table.cell(row, column)) for row in table.everything}
        is_span = named and any(before.text.casefold() in english.SPAN_WORDS for before, _ in ends)
        if is_span and any(min(named) < period < max(named) for period in periods - named):
            yield f'The result cannot confirm "{statement.text}" for the periods in between.'
