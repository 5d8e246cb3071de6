"""What a statement says of a row: each cell, number and date in it, as a test that a row passes or fails."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term, lex
from edge_copilot.verifier.senses import counted
from edge_copilot.verifier.syntax import COMPARATIVES, QUANTIFIERS, Clause, content, tells
from edge_copilot.verifier.table import Table
from edge_copilot.verifier.terms import matches

_YEAR = re.compile(r"\b(?:19|20)\d\d$")


class Beyond(Exception):
    """The clause speaks of something that the rows do not hold. Only the result's prose can support it."""


@dataclass(eq=False)
class Condition:
    term: Term
    # The columns that it may be about. It holds if any of them passes.
    columns: list[int]
    test: Callable[[int, int], bool]

    def holds(self, row: int) -> bool:
        return any(self.test(row, column) for column in self.columns)


def columns_meant(terms: list[Term], position: int, candidates: list[int], table: Table) -> list[int]:
    """Of the candidate columns, those whose labels the nearest words name."""
    following = counted(terms, position)
    nearest = sorted(
        (place for place, term in enumerate(terms) if term.kind in ("word", "total", "mean", "median")),
        key=lambda place: (not any(terms[place] is t for t in following), place > position, abs(place - position)),
    )
    # "Total" and "cost" may describe any amount, so a more telling word goes first.
    vague = english.GENERIC_LABELS.union(*english.UNIT_WORDS.values())
    for place in sorted(nearest, key=lambda place: terms[place].key in vague):
        candidates = [column for column in candidates if terms[place].key in table.labels[column]] or candidates
    measures = [column for column in candidates if table.columns[column].role == "measure"]
    return measures or candidates


def conditions(clause: Clause, table: Table) -> list[Condition]:
    found = []
    terms = clause.terms
    for position, term in enumerate(terms):
        if term.kind == "cell":
            found.append(_cell(term, table))
        elif term.kind == "number":
            found.append(_number(terms, position, table))
        elif term.kind == "date":
            found.append(_date(terms, position, table))
        elif term.kind == "id" and _is_about_a_source(terms, position, table):
            raise Beyond(f'The result does not say that "{clause.text}".')
        elif term.kind in ("word", "id", "section"):
            found += _word(term, clause, table)
    return found


def _is_about_a_source(terms: list[Term], position: int, table: Table) -> bool:
    """Something that is only cited has no row, so the rows cannot say what it is or has."""
    is_subject = any(term.kind in ("copula", "auxiliary") for term in terms[position + 1 : position + 2])
    return is_subject and not any(matches(terms[position], source) for source in table.context)


def _cell(term: Term, table: Table) -> Condition:
    denied = term.negated != term.inverted

    def test(row: int, column: int) -> bool:
        return table.cell(row, column) is not None and (row in term.rows[column]) != denied

    return Condition(term, list(term.rows), test)


def _number(terms: list[Term], position: int, table: Table) -> Condition:
    term = terms[position]
    quantity = term.quantity
    assert quantity is not None
    if is_the_limit(terms, position, table) and (of_the_rule := _limit(term, table)):
        return of_the_rule
    if quantity.is_limit and not quantity.unit and table.of_kind("bucket") and _YEAR.search(term.text):
        raise Beyond(f'It is not clear whether "{term.text}" speaks of a year.')
    places = [place for place, other in enumerate(terms) if other.kind == "number"]
    rules = (place for place, other in enumerate(terms) if other.kind == "neutral" and other.key in english.RULE_WORDS)
    if any(min(places, key=lambda place: (abs(place - rule), -place)) == position for rule in rules):
        stated = (other for text in table.result.remarks for other in content(text))
        if not quantity.is_limit or not any(o.quantity and o.quantity.value == quantity.value for o in stated):
            raise Beyond(f'The result does not give "{term.text}" as that limit.')
    numbers = table.of_kind("number", "lat", "lon")
    fitting = [column for column in numbers if quantity.fits_unit(table.units[column])]
    fitting = [column for column in fitting if column not in table.limits] or fitting
    phrase = counted(terms, position)
    nouns = [word for word in phrase if word.kind == "word"] if phrase and phrase[0] is terms[position + 1] else []
    # "9 faults" is a count, though a column of lost hours has a 9.
    if not quantity.unit and nouns and (nouns[-1].text.endswith("s") or quantity.value == 1):
        names_one = any(word.key not in english.ROW_VERBS for word in nouns)
        fitting = [
            c for c in fitting if not table.units[c] and (not names_one or any(w.key in table.labels[c] for w in nouns))
        ]
    # "A third of the cost" is not a share of the jobs.
    if quantity.unit == "%" and table.is_single and nouns and not any(w.key in table.labels[0] for w in nouns):
        fitting = []
    if not fitting:
        raise Beyond(f'"{term.text}" is not in the result{", in that unit" if quantity.unit else ""}.')
    columns = columns_meant(terms, position, fitting, table)
    # A column that the clause names, and that has no number of its own, is the one meant, whatever its unit.
    words = {other.key for other in terms if other.kind == "word"} - table.nouns.keys() - table.records
    named = [column for column in numbers if words & table.labels[column]]
    alone = sum(other.kind in ("number", "highest", "lowest") for other in terms) == 1
    if named and alone and not set(named) & set(columns):
        return Condition(term, named, lambda *_: False)
    # "3 °C below ambient" is -3.
    following = terms[position + 1].kind if position + 1 < len(terms) else None
    if following == "less" and set(columns) <= table.differences:
        quantity = replace(quantity, value=-quantity.value)

    def test(row: int, column: int) -> bool:
        actual = table.number(row, column)
        actual = 100 - actual if actual is not None and is_of_the_rest(terms, table) else actual
        stated = replace(quantity, unit=quantity.unit or table.units[column])
        return actual is not None and stated.covers(actual) != term.negated

    return Condition(term, columns, test)


def _limit(term: Term, table: Table) -> Condition | None:
    """None for "above the 10 ppm limit" where that is the limit: it is then a claim about the reading."""
    quantity = term.quantity
    assert quantity

    def test(row: int, column: int) -> bool:
        is_plain = (
            quantity.fits_unit(table.units[column]) and not term.negated and (term.named or not quantity.is_limit)
        )
        return is_plain and table.number(row, column) == quantity.value

    found = Condition(term, sorted(table.limits), test)
    return None if quantity.is_limit and any(map(found.holds, table.everything)) else found


def is_the_limit(terms: list[Term], position: int, table: Table) -> bool:
    """A rule's result holds its limit beside what was measured. The limit goes by the rule's name, or has no tense."""
    if not table.limits:
        return False
    name = [term.key for term in lex(table.result.title)]
    naming = [
        place
        for place, term in enumerate(terms)
        if term.key in english.RULE_WORDS or (place and [terms[place - 1].key, term.key] == name[-2:])
    ]
    if not tells(Clause(terms)) and not any(term.key in english.READINGS for term in terms):
        naming += [place for place, t in enumerate(terms) if t.kind == "word" and t.key in set(name) - table.records]
    numbers = [place for place, term in enumerate(terms) if term.kind == "number"]
    return any(min(numbers, key=lambda place: (abs(place - word), -place)) == position for word in naming)


def is_of_the_rest(terms: list[Term], table: Table) -> bool:
    """Of a result that is the share of idle pumps, whether the words are about those that are not."""
    if not (table.is_single and table.units[0] == "%" and len(table.filters) == 1):
        return False
    (own,) = table.filters.values()
    opposite = [replace(source, negated=not source.negated) for source in own if source.key in table.labels[0]]
    return len(own) == 1 and any(matches(replace(t, in_object=False), other) for t in terms for other in opposite)


def _date(terms: list[Term], position: int, table: Table) -> Condition:
    term = terms[position]
    if not (dated := table.of_kind("date", "time", "bucket")):
        raise Beyond(f'"{term.text}" is not in the result.')
    moment = term.moment
    assert moment
    # "Not since May" allows May. "Idle since May" claims a beginning, which the date of a record does not show.
    if term.text.casefold().startswith("since"):
        moment = replace(moment, bound=">") if term.negated else moment
        if not term.negated and not any(other.kind in QUANTIFIERS for other in terms):
            raise Beyond(f'The result does not show "{term.text}".')

    # In "no faults after May", the "no" falls on the count and not on the date.
    is_spent = any(other.negated and table.is_tallied(other) for other in terms[:position])
    if term.negated and table.is_total and not is_spent:
        raise Beyond(f'The result cannot confirm what is denied of "{term.text}".')

    def test(row: int, column: int) -> bool:
        actual = table.moment(row, column)
        return actual is not None and moment.covers(actual) != (term.negated and not (is_spent and table.is_total))

    return Condition(term, columns_meant(terms, position, dated, table), test)


def _word(term: Term, clause: Clause, table: Table) -> list[Condition]:
    labelled = [column for column, words in enumerate(table.labels) if term.key in words]
    flags = [column for column in labelled if table.columns[column].kind == "bool"]
    if flags and term.key not in table.nouns:
        return [Condition(term, flags, lambda row, column: table.cell(row, column) == (not term.negated))]
    takers = ("number", "cell", *COMPARATIVES, "highest", "lowest", *(() if table.is_total else ("date",)))
    passed_on = any(other.negated and other.kind in takers for other in clause.terms)
    plain = replace(term, negated=False) if passed_on else term
    amounts = [column for column in labelled if table.columns[column].kind == "number"]
    # Of "the number of idle pumps", only the noun is denied by "no".
    is_filter = any(matches(term, source) for terms in table.filters.values() for source in terms)
    if amounts and term.negated and not passed_on and not is_filter and table.units[amounts[0]] != "%":
        return [Condition(term, amounts, lambda row, column: table.number(row, column) == 0)]
    if amounts and term.text.endswith("s") and len(clause.content) - len(clause.of("subject")) == 1:
        return [Condition(term, amounts, lambda row, column: bool(table.number(row, column)))]
    if any(matches(plain, source) for source in table.context) or is_of_the_rest([term], table):
        return []
    opposed = any(matches(replace(term, negated=not term.negated), source) for source in table.context)
    if (
        (labelled or term.key in table.nouns or term.key in table.records)
        and not plain.negated
        and not (opposed and term.key not in table.nouns)
    ):
        return []
    # "It was completed in May" speaks of a field, where "it completed 9 jobs" does not.
    is_field = term.key in table.field_names and (term.key in table.idle_words or clause.of("date"))
    is_idle = (term.key in english.ROW_VERBS or term.key in table.idle_words) and not is_field
    if (term.key in table.citable or is_idle) and not plain.negated and not opposed:
        return []
    raise Beyond(
        f'The result says the opposite about "{term.text}".' if opposed else f'"{term.text}" is not in the result.'
    )
