"""What a result cannot show, though it holds every word of the claim: a total from a top five, or from averages."""

from collections.abc import Iterator
from itertools import pairwise

from edge_copilot.verifier import english
from edge_copilot.verifier.conditions import Condition, is_of_the_rest
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.senses import counted
from edge_copilot.verifier.statements import Statement
from edge_copilot.verifier.syntax import QUANTIFIERS, SUPERLATIVES
from edge_copilot.verifier.table import Table, label_words
from edge_copilot.verifier.terms import matches, spelt_out

_GAPS = {english.root("minus"), *english.SPOKEN_OF[english.root("minus")]}
_UNTESTED = ("context", "ordinal", "population", "size", "count", "gap", "total", "mean", "median")
_SWEEPING = ("count", "all", "none", "majority", "share", "only")


def objections(statement: Statement, stated: list[Condition], table: Table) -> list[str]:
    amounts = [condition for condition in stated if condition.term.kind == "number"]
    return [
        *_unchecked_denials(statement, table),
        *_wider_than_asked(statement, amounts, table),
        *_of_another_aggregate(statement, amounts, table),
        *_of_one_record(statement, table),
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
    is_sum = table.is_total or statement.of("total", "mean", "median")
    totals = bool(amounts and is_sum) and not statement.subjects and not statement.of(*SUPERLATIVES)
    if not (statement.of(*_SWEEPING) or totals):
        return
    is_within = statement.is_partitive and bool(table.everything) and not table.is_single
    if table.is_cut and not is_within and not (statement.of("size") or statement.of("pronoun")):
        named = statement.previous and statement.previous.subjects and totals and not statement.of("total")
        if not (named or (statement.subjects and not statement.of("only", "all", "share", "majority"))):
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
            if (is_sweeping or term.kind in SUPERLATIVES) and _names_one(phrase, table, is_sweeping):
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
