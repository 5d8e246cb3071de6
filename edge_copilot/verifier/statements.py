"""A sentence's clauses, gathered into statements that are each about one set of rows."""

from dataclasses import dataclass, field, replace

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.syntax import COMPARATIVES, GLUE, SUPERLATIVES, Clause
from edge_copilot.verifier.table import Table
from edge_copilot.verifier.terms import matches

_QUANTIFIERS = ("count", "all", "some", "none", "majority")


@dataclass
class Statement:
    clauses: list[Clause] = field(default_factory=list)
    # For each key or group column that is named, the terms that name its values.
    subjects: dict[int, list[Term]] = field(default_factory=dict)
    # The statement that this one is compared with: the "B" of "A cost more than B".
    rival: "Statement | None" = None
    is_rival: bool = False
    previous: "Statement | None" = None

    @property
    def terms(self) -> list[Term]:
        return [term for clause in self.clauses for term in clause.terms]

    def of(self, *kinds: str) -> list[Term]:
        return [term for clause in self.clauses for term in clause.of(*kinds)]


def resolve(clause: Clause, before: Clause | None, table: Table) -> Clause:
    """Settle what each term means for this table: a subject, a count of rows, a column, or the question repeated."""
    terms = [replace(term) for term in clause.terms]
    # In "P-1 (Old Mill)" the name is a claim about P-1, not a second subject.
    follows_id = before and any(column in before.terms[-1].rows for column in table.identity)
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
        term.kind = _role(terms, position, table)
    # "It comes second" counts from the top, if that is how the rows are sorted.
    kinds = [term.kind for term in terms]
    if "ordinal" in kinds and not set(kinds) & set(SUPERLATIVES) and table.is_descending:
        terms.insert(kinds.index("ordinal") + 1, Term("highest", "highest", "highest"))
    # In "no pump is idle", the "no" counts pumps and denies nothing else.
    for position in (place for place, term in enumerate(terms) if term.kind == "none"):
        for term in terms[position:]:
            if term.kind == "not":
                break
            term.negated = False
    return Clause(terms, clause.joints)


def _periods(term: Term, table: Table) -> dict[int, set[int]]:
    if not term.moment or term.moment.bound != "=":
        return {}
    columns = (column for column in table.of_kind("bucket", "date") if column in table.identity)
    found = {
        column: {row for row in table.everything if (when := table.moment(row, column)) and term.moment.covers(when)}
        for column in columns
    }
    return {column: rows for column, rows in found.items() if rows}


def _is_row_name(term: Term, table: Table) -> bool:
    """A capitalised text cell that only one row has, such as a shop's name beside its id."""
    unique = any(table.columns[column].kind == "text" and len(rows) == 1 for column, rows in term.rows.items())
    titled = all(not part.text[0].islower() for part in term.parts if (part.text,) not in english.ROLES)
    return unique and titled and len(table.identity) == 1


def _subject_rows(term: Term, table: Table) -> dict[int, set[int]]:
    column = next((column for column in table.identity if column in term.rows), None)
    return {table.identity[0]: set().union(*term.rows.values())} if column is None else {column: term.rows[column]}


def _repeats_reading(terms: list[Term], position: int, table: Table) -> bool:
    """A number or date of the question's own filter, such as the 4 of "the last 4 months"."""
    term = terms[position]
    for place, source in enumerate(table.context):
        if term.moment and matches(term, source) and not term.rows:
            # The ends of the period are not the dates of its records.
            leader = terms[position - 1].text.casefold() if position else ""
            exact = term.moment.day and term.moment.bound == "=" and leader == "on"
            return not (
                table.of_kind("date", "time") and (exact or term.moment.parts != (source.moment or term.moment).parts)
            )
        if term.quantity and source.quantity and matches(term, source) and term.quantity.unit == source.quantity.unit:
            same_lead = position and place and terms[position - 1].key == table.context[place - 1].key
            if term.quantity.unit and (term.quantity.is_limit or same_lead):
                return True
    return False


def counted(terms: list[Term], position: int) -> list[Term]:
    """The words of the noun phrase after a number or quantifier: "of the idle pumps"."""
    found: list[Term] = []
    for term in terms[position + 1 :]:
        if term.kind in ("word", "cell", "neutral", *SUPERLATIVES) or (term.kind == "context" and term.parts):
            found.append(term)
            if term.kind != "cell" and term.text.endswith("s"):
                break
        elif found or not (term.text == "of" or term.kind in ("filler", "pronoun", "number", "size", "other")):
            break
    return found


def _role(terms: list[Term], position: int, table: Table) -> str:
    term = terms[position]
    before = next((other for other in reversed(terms[:position]) if other.kind != "filler"), None)
    after = terms[position + 1] if position + 1 < len(terms) else None
    phrase = counted(terms, position)
    noun = next((other.key for other in reversed(phrase) if other.key in table.nouns), None)
    measured = any(
        other.key in table.labels[c] for c in table.of_kind("number") if not table.units[c] for other in phrase
    )
    counts_rows = noun is not None and not measured
    opens = not any(other.kind in ("subject", "pronoun") for other in terms[:position])
    stands_alone = opens and after is not None and (after.kind in ("copula", "auxiliary") or after.text == "of")
    if term.kind == "number" and term.quantity and not term.quantity.unit and table.value is None:
        if (before and before.kind in SUPERLATIVES and before.text in ("top", "bottom")) or (
            after and after.kind in SUPERLATIVES
        ):
            return "size" if not measured or term.quantity.value <= len(table.everything) else "number"
        if before and before.text == "of" and any(other.kind in _QUANTIFIERS for other in terms[:position]):
            return "population"
        if before and before.text == "of" and terms[position - 1].text == "the" and not phrase:
            return "population"
        if counts_rows or (stands_alone and not measured) or (position == 0 and after and after.kind == "cell"):
            return "count"
    if (
        term.kind == "not"
        and term.text in ("no", "none")
        and opens
        and (counts_rows or term.text == "none" or (measured and table.value is not None))
    ):
        return "none"
    if term.text == "most" and position == 0 and (counts_rows or stands_alone):
        return "majority"
    if (
        term.kind == "highest"
        and after
        and after.key == english.root("cost")
        and before
        and before.kind in COMPARATIVES
    ):
        return "filler"
    labelled = [column for column, words in enumerate(table.labels) if term.key in words]
    if term.kind in ("newest", "oldest") and labelled and len(table.everything) == 1:
        return "word"
    if term.kind not in (*GLUE, "number", "subject", "cell", "context", "date") and labelled:
        # "Its highest reading was 5" names a column. "It had the highest reading" ranks it.
        ranks = term.kind in SUPERLATIVES and not any(other.quantity or other.moment for other in terms)
        return term.kind if ranks or term.kind in ("total", "mean", "median") else "word"
    return "word" if term.kind == "neutral" and labelled and term.key not in english.GENERIC_LABELS else term.kind


def statements(clauses: list[Clause], previous: Statement | None) -> list[Statement]:
    """A new statement starts with each new subject, once the last has had something said about it."""
    found = [Statement(previous=previous)]
    for whole in clauses:
        for clause, is_rival in _split_at_rival(whole, bool(found[-1].subjects or (previous and previous.subjects))):
            current = found[-1]
            if is_rival or _starts_anew(clause, current):
                found.append(Statement(is_rival=is_rival, previous=current))
                current.rival = found[-1] if is_rival else current.rival
            found[-1].clauses.append(clause)
            for term in clause.of("subject"):
                named = found[-1].subjects.setdefault(next(iter(term.rows)), [])
                # An id and its name are one subject.
                named += [] if any(term.rows == other.rows for other in named) else [term]
    for statement in found:
        _inherit(statement, first=statement is found[0])
    return found


def _starts_anew(clause: Clause, current: Statement) -> bool:
    named = {column for term in clause.of("subject") for column in term.rows}
    competes = (
        named & set(current.subjects),
        named and current.of("all", "none", "majority", "some"),
        clause.of(*_QUANTIFIERS, "other") and (current.of(*_QUANTIFIERS) or current.subjects),
        clause.of(*SUPERLATIVES, "next") and current.of(*SUPERLATIVES) and not current.subjects,
    )
    return any(competes) and _says([clause]) and (_says(current.clauses) or current.is_rival)


def _says(clauses: list[Clause]) -> bool:
    return any(term.kind != "subject" for clause in clauses for term in clause.content)


def _split_at_rival(clause: Clause, has_subject: bool) -> list[tuple[Clause, bool]]:
    kinds = [term.kind for term in clause.terms]
    start = next((place for place, kind in enumerate(kinds) if kind in COMPARATIVES), len(kinds))
    if "subject" not in kinds[start:] or not (has_subject or "subject" in kinds[:start]):
        return [(clause, False)]
    cut = kinds.index("than", start) if "than" in kinds[start:] else kinds.index("subject", start)
    if "subject" not in kinds[cut:]:
        return [(clause, False)]
    return [(Clause(clause.terms[:cut], clause.joints), False), (Clause(clause.terms[cut:]), True)]


def _inherit(statement: Statement, first: bool) -> None:
    """Read "it" as the last subject, and give "and $6 in May" the other group of the clause before."""
    before = statement.previous
    if before is None or statement.of(*_QUANTIFIERS, "other"):
        return
    if (not first and statement.subjects) or (
        first and not statement.subjects and statement.of("pronoun", *COMPARATIVES)
    ):
        statement.subjects = {**before.subjects, **statement.subjects}
