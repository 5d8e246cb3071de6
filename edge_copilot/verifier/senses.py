"""What each term of a clause means for one table: a subject, a count of rows, a column, or the question repeated."""

from dataclasses import replace

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.syntax import COMPARATIVES, GLUE, QUANTIFIERS, SUPERLATIVES, Clause
from edge_copilot.verifier.table import Table
from edge_copilot.verifier.terms import matches

_VERBS = ("copula", "auxiliary")
_BY_A_GAP = ("more", "less", "rose", "fell", "differs")
_LAST = english.root("last")
_OF_TWO = {"more": "highest", "less": "lowest", "later": "newest", "earlier": "oldest"}


def resolve(clause: Clause, before: Clause | None, table: Table) -> Clause:
    terms = [part for term in clause.terms for part in _with_its_noun(term, clause, table)]
    # In "P-1 (Old Mill)" the name is a claim about P-1, not a second subject.
    follows_id = before and any(column in term.rows for term in before.terms[-1:] for column in table.identity)
    apposed = follows_id and len(terms) == 1 and clause.joints == {"pause"}
    for position, term in enumerate(terms):
        term.rows = term.rows or _periods(term, table)
        if _repeats_reading(terms, position, table):
            term.kind = "context"
        elif any(column in term.rows for column in table.identity) or (_is_row_name(term, table) and not apposed):
            term.kind, term.rows = "subject", _subject_rows(term, table)
        elif term.moment and (not term.quantity or (position and terms[position - 1].kind == "preposition")):
            term.kind = "date" if not term.quantity or table.of_kind("date", "time", "bucket") else term.kind
    for position, term in enumerate(terms):
        term.kind = _sense(terms, position, table)
    _rank_from_the_top(terms, table)
    _narrow_denials(terms, table)
    return Clause(terms, clause.joints)


def _with_its_noun(term: Term, clause: Clause, table: Table) -> list[Term]:
    """In a table by month, "two months" counts rows. With nothing compared, "twice" counts records."""
    quantity = term.quantity
    if not quantity or not quantity.unit or quantity.unit in table.units:
        return [replace(term)]
    counts_records = quantity.unit == "times" and not clause.of(*COMPARATIVES, "rose", "fell")
    key = min(table.records, default="") if counts_records else english.root(quantity.unit)
    if key not in table.nouns and key not in table.records:
        return [replace(term)]
    number, _, noun = term.text.rpartition(" ")
    return [replace(term, text=number, quantity=replace(quantity, unit=None)), Term("word", noun, key)]


def _narrow_denials(terms: list[Term], table: Table) -> None:
    # In "no pump is idle", the "no" counts pumps and denies nothing else.
    for position in (place for place, term in enumerate(terms) if term.kind == "none"):
        denying = False
        for term in terms[position:]:
            denying = denying or term.kind == "not"
            term.negated = denying and term.kind not in GLUE
    # "Not running pumps include A" denies only the running.
    spent = False
    for term in terms:
        spent = spent and term.kind != "not"
        term.negated = term.negated and not (spent and (term.kind == "subject" or table.names_records(term)))
        is_filter = any(matches(term, source) for sources in table.filters.values() for source in sources)
        spent = spent or (term.negated and is_filter)


def counted(terms: list[Term], position: int) -> list[Term]:
    """The words of the noun phrase after a number or quantifier: "of the idle pumps"."""
    found: list[Term] = []
    for term in terms[position + 1 :]:
        if term.kind in ("word", "cell", "neutral", *SUPERLATIVES) or (
            term.kind in ("context", "subject") and term.parts
        ):
            found.append(term)
            if term.kind in ("word", "neutral") and term.text.endswith("s"):
                break
        elif found or not (
            term.text == "of"
            or term.kind in ("filler", "pronoun", "number", "size", "other", "all", "population", "context", "not")
        ):
            break
    return found


def _periods(term: Term, table: Table) -> dict[int, set[int]]:
    if not term.moment or term.moment.bound != "=":
        return {}
    columns = (column for column in table.of_kind("bucket", "date") if column in table.identity)
    found = {
        column: {row for row in table.everything if (when := table.moment(row, column)) and term.moment.covers(when)}
        for column in columns
    }
    # Six months of a year do not give its total.
    is_whole = all(term.moment.is_within(days) for days in table.background.periods)
    return {column: rows for column, rows in found.items() if len(rows) == 1 or (rows and is_whole)}


def _is_row_name(term: Term, table: Table) -> bool:
    """A capitalised text cell that only one row has, such as a shop's name beside its id."""
    unique = any(table.columns[column].kind == "text" and len(rows) == 1 for column, rows in term.rows.items())
    titled = all(not part.text[0].islower() for part in term.parts if (part.text,) not in english.ROLES)
    return unique and titled and len(table.identity) == 1 and table.is_name(term)


def _subject_rows(term: Term, table: Table) -> dict[int, set[int]]:
    column = next((column for column in table.identity if column in term.rows), None)
    return {table.identity[0]: set().union(*term.rows.values())} if column is None else {column: term.rows[column]}


def _repeats_reading(terms: list[Term], position: int, table: Table) -> bool:
    """A number or date of the question's own filter, such as the 4 of "the last 4 months"."""
    term = terms[position]
    picks_rows = any(rows != table.everything for rows in term.rows.values())
    if term.moment and not picks_rows and any(map(term.moment.is_exactly, table.background.periods)):
        return True
    for place, source in enumerate(table.context):
        if term.moment and matches(term, source) and not term.rows:
            # The ends of the period are not the dates of its records, and its total is not that of their year.
            leader = terms[position - 1].text.casefold() if position else ""
            exact = term.moment.day and term.moment.bound == "=" and leader == "on"
            wider = term.moment.parts[1:] != (source.moment or term.moment).parts[1:]
            if table.of_kind("date", "time"):
                return not (exact or wider)
            is_end = table.background.periods and not term.moment.day and term.moment.bound == "="
            return not ((exact or wider or is_end) and table.is_total)
        if term.quantity and source.quantity and matches(term, source) and term.quantity.unit == source.quantity.unit:
            same_lead = position and place and terms[position - 1].key == table.context[place - 1].key
            if term.quantity.unit and (term.quantity.is_limit or same_lead):
                return True
    return False


def _sense(terms: list[Term], position: int, table: Table) -> str:
    term = terms[position]
    if term.kind == "number" and term.quantity:
        return _number(terms, position, table)
    if quantifier := _quantifier(terms, position, table):
        return quantifier
    before, after = _neighbours(terms, position)
    if (
        term.kind == "highest"
        and after
        and after.key == english.root("cost")
        and before
        and before.kind in COMPARATIVES
    ):
        return "filler"
    # Of two rows, "the larger" is the largest.
    if term.kind in _OF_TWO and len(table.everything) == 2 and position and terms[position - 1].text.lower() == "the":
        return _OF_TWO[term.kind] if not any(other.kind == "than" for other in terms) else term.kind
    if term.kind in SUPERLATIVES and table.is_single and term.kind in table.aggregates:
        return "context"
    if term.kind == "neutral" and term.text.casefold() in table.values:
        return "word"
    labelled = [column for column, words in enumerate(table.labels) if term.key in words]
    if term.kind == "newest" and len(table.everything) == 1 and any(_LAST in words for words in table.labels):
        return "context"
    if term.kind in ("newest", "oldest") and labelled and len(table.everything) == 1:
        return "word"
    if term.kind not in (*GLUE, "number", "subject", "cell", "context", "date") and labelled:
        # "Its highest reading was 5" names a column. "It had the highest reading" ranks it.
        ranks = term.kind in SUPERLATIVES and not any(other.quantity or other.moment for other in terms)
        return term.kind if ranks or term.kind in ("total", "mean", "median") else "word"
    return "word" if term.kind == "neutral" and labelled and term.key not in english.GENERIC_LABELS else term.kind


def _neighbours(terms: list[Term], position: int) -> tuple[Term | None, Term | None]:
    before = next((other for other in reversed(terms[:position]) if other.kind != "filler"), None)
    return before, terms[position + 1] if position + 1 < len(terms) else None


def _counts_rows(terms: list[Term], position: int, table: Table) -> bool:
    """Whether the noun after it is one for the rows, and not for what a column has counted."""
    nouns = [term for term in counted(terms, position) if term.key in table.nouns or table.is_tallied(term)]
    return bool(nouns) and not table.is_tallied(nouns[-1])


def _number(terms: list[Term], position: int, table: Table) -> str:
    term, (before, after) = terms[position], _neighbours(terms, position)
    quantity = term.quantity
    assert quantity
    compares = [place for place, other in enumerate(terms) if other.kind in _BY_A_GAP]
    if quantity.unit == "times" or (before and before.text == "by" and compares[:1] and compares[0] < position):
        return "gap" if compares else "number"
    if after and after.kind in ("more", "less") and not table.differences:
        return "gap"
    # "Two jobs behind" is a gap too.
    if after and table.is_tallied(after) and any(t.text in english.AFTER_A_GAP for t in terms[position + 2 :][:1]):
        return "gap"
    if table.is_single:
        return "number"
    if quantity.unit == "%":
        return "share" if "%" not in table.units or _counts_rows(terms, position, table) else "number"
    follows_of = before is not None and before.text.casefold() in english.PARTITIVES
    is_definite = position > 0 and terms[position - 1].text.casefold() in english.DEFINITE
    is_whole = not quantity.is_limit and any(quantity.covers(total) for total in table.totals(quantity))
    if is_whole and (follows_of or (is_definite and not any(other.kind == "subject" for other in terms))):
        return "context" if quantity.unit or not _counts_rows(terms, position, table) else "population"
    if quantity.unit:
        return "number"
    is_tally = any(map(table.is_tallied, counted(terms, position)[-1:])) and not _counts_rows(terms, position, table)
    if (before and before.kind in SUPERLATIVES and before.text in ("top", "bottom")) or (
        after and after.kind in SUPERLATIVES
    ):
        return "size" if not is_tally or quantity.value <= len(table.everything) else "number"
    if before and before.kind == "other" and quantity.value == len(table.everything) - 1:
        return "context"
    counts_rows = _counts_rows(terms, position, table)
    if (follows_of and (counts_rows or not counted(terms, position)[:1] or is_definite)) and not is_tally:
        has_quantifier = any(other.kind in QUANTIFIERS for other in terms[:position])
        if has_quantifier or is_definite or position == 1:
            return "population"
    if (
        position
        and terms[position - 1].text.casefold() == "all"
        and quantity.value == len(table.everything)
        and not is_tally
    ):
        return "population"
    # "57 were late" gives the group's own number, where the table has counted its records.
    names_a_group = table.tallies and any(other.kind == "subject" for other in terms)
    opens = not any(other.kind in ("subject", "pronoun") for other in terms[:position])
    stands_alone = after is not None and (
        (opens and (after.kind in _VERBS or after.text == "of"))
        or (position == 0 and not table.is_total and after.kind in ("cell", "preposition", "word", "neutral"))
    )
    return "count" if counts_rows or (stands_alone and not (is_tally or names_a_group)) else "number"


def _quantifier(terms: list[Term], position: int, table: Table) -> str | None:
    term, (before, after) = terms[position], _neighbours(terms, position)
    word, phrase = term.text.casefold(), counted(terms, position)
    names_records = any(other.key in table.nouns or table.is_tallied(other) for other in phrase)
    has_subject = any(other.kind == "subject" for other in terms)
    if term.kind == "not" and word in ("no", "none", "neither"):
        opens = table.is_single or not any(other.kind in ("subject", "pronoun") for other in terms[:position])
        is_bare = word != "no" and not (after and after.kind == "subject")
        if opens and (is_bare or _counts_rows(terms, position, table) or (names_records and table.is_single)):
            return "none"
    is_bare = word == "most" and not (position and terms[position - 1].text.casefold() == "the")
    if is_bare and after and (after.text == "of" or (position == 0 and (names_records or after.kind in _VERBS))):
        return "majority"
    if word == "both" and not has_subject and sum(other.kind == "cell" for other in terms[position:][:2]) == 0:
        return "all" if len(table.everything) == 2 or not names_records else "pair"
    if term.kind == "all" and word == "each" and not (names_records or (after and after.text == "of")):
        return "each"
    # In "half of all jobs" and "across all six areas", it only names the whole.
    if word == "all" and before and before.text.casefold() in english.PARTITIVES:
        return "filler"
    if term.kind == "only" and after and after.kind == "number":
        return "filler"
    return None


def _rank_from_the_top(terms: list[Term], table: Table) -> None:
    """ "It comes second" counts from the top, unless the question asked for the bottom."""
    kinds = [term.kind for term in terms]
    if "ordinal" not in kinds or set(kinds) & set(SUPERLATIVES) or len(table.everything) < 2:
        return
    place = kinds.index("ordinal")
    is_rank = not counted(terms, place) and table.measures and not any(t.kind == "lowest" for t in table.context)
    if is_rank or table.is_descending:
        terms.insert(place + 1, Term("highest", "highest", "highest"))
