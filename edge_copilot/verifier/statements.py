"""A sentence's clauses, gathered into statements that are each about one set of rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise, product

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.syntax import COMPARATIVES, QUANTIFIERS, SUPERLATIVES, Clause


@dataclass
class Statement:
    clauses: list[Clause] = field(default_factory=list)
    # For each key or group column that is named, the terms that name its values.
    subjects: dict[int, list[Term]] = field(default_factory=dict)
    # The statement that this one is compared with: the "B" of "A cost more than B".
    rival: "Statement | None" = None
    is_rival: bool = False
    previous: "Statement | None" = None
    # Whether the previous one is of the same sentence, and all of that sentence's terms.
    continues: bool = False
    sentence: list[Term] = field(default_factory=list)
    # The rows that it turned out to be about, where it names none.
    rows: set[int] = field(default_factory=set)

    @property
    def terms(self) -> list[Term]:
        return [term for clause in self.clauses for term in clause.terms]

    def of(self, *kinds: str) -> list[Term]:
        return [term for clause in self.clauses for term in clause.of(*kinds)]

    def places(self, *kinds: str) -> list[tuple[Clause, int]]:
        return [(c, place) for c in self.clauses for place, term in enumerate(c.terms) if term.kind in kinds]

    def without(self, kind: str) -> "Statement":
        return replace(self, clauses=[Clause([t for t in c.terms if t.kind != kind], c.joints) for c in self.clauses])

    @property
    def text(self) -> str:
        return ", ".join(clause.text for clause in self.clauses)

    @property
    def selections(self) -> list[set[int]]:
        """The rows of each subject, or of each pair of subjects where two groups are named."""
        return [rows_of(terms) for terms in product(*self.subjects.values()) if terms]

    @property
    def is_partitive(self) -> bool:
        """Whether it keeps to the rows that are shown: "two of the five", "all of them"."""
        pairs = [(left.text.casefold(), right) for left, right in pairwise(self.sentence)]
        return any(
            term.kind in ("population", "size") or term.text.casefold() in english.LISTED for term in self.sentence
        ) or any(
            (word in english.DEFINITE and right.kind in ("count", "other"))
            or (word == "of" and right.text == "the" and not self.subjects)
            for word, right in pairs
        )


def rows_of(subjects: Iterable[Term]) -> set[int]:
    return set.intersection(*(rows for term in subjects for rows in term.rows.values()))


def statements(clauses: list[Clause], previous: Statement | None) -> list[Statement]:
    """A new statement starts with each new subject, once the last has had something said about it."""
    found = [Statement(previous=previous)]
    for whole in clauses:
        for clause, is_rival in _split_at_rival(whole, bool(found[-1].subjects or (previous and previous.subjects))):
            current = found[-1]
            if is_rival or _starts_anew(clause, current):
                found.append(Statement(is_rival=is_rival, previous=current, continues=True))
                current.rival = found[-1] if is_rival else current.rival
            found[-1].clauses.append(clause)
            for term in clause.of("subject"):
                named = found[-1].subjects.setdefault(next(iter(term.rows)), [])
                # An id and its name are one subject.
                named += [] if any(term.rows == other.rows for other in named) else [term]
    for statement in found:
        statement.sentence = [term for clause in clauses for term in clause.terms]
        _inherit(statement, first=statement is found[0])
    return found


def _starts_anew(clause: Clause, current: Statement) -> bool:
    is_trend = any(term.kind in ("rose", "fell") for term in clause.terms[:1])
    if is_trend and clause.joints == {"pause"} and len(current.selections) == 1:
        return False
    if clause.joints == {"and"} and {term.kind for term in clause.content} == {"subject", "total"}:
        return False
    named = {column for term in clause.of("subject") for column in term.rows}
    competes = (
        named & set(current.subjects),
        named and current.of("all", "none", "some"),
        named and current.subjects and current.of("majority"),
        _changes_cell(clause, current),
        clause.of("all", "none") and "and" in clause.joints and current.of("number"),
        clause.of(*QUANTIFIERS, "other") and current.of(*QUANTIFIERS),
        clause.of("count", "pair", "all", "some", "none", "other") and current.subjects,
        clause.of(*SUPERLATIVES, "next") and current.of(*SUPERLATIVES) and not current.subjects,
    )
    return any(competes) and _says([clause]) and (_says(current.clauses) or current.is_rival)


def _changes_cell(clause: Clause, current: Statement) -> bool:
    """True of "A had $1, and B had $2", where those are not the rows' keys."""
    if current.subjects or current.of(*QUANTIFIERS) or not clause.of("number", "date"):
        return False
    held = {column for term in current.of("cell") for column in term.rows}
    return bool(current.of("number", "date")) and any(held & term.rows.keys() for term in clause.of("cell"))


def _says(clauses: list[Clause]) -> bool:
    return any(term.kind != "subject" for clause in clauses for term in clause.content)


def _split_at_rival(clause: Clause, has_subject: bool) -> list[tuple[Clause, bool]]:
    kinds = [term.kind for term in clause.terms]
    start = next((place for place, kind in enumerate(kinds) if kind in COMPARATIVES), len(kinds))
    if "subject" not in kinds[start:]:
        return [(clause, False)]
    cut = kinds.index("than", start) if "than" in kinds[start:] else kinds.index("subject", start)
    if "subject" not in kinds[cut:] or not (has_subject or "subject" in kinds[:cut]):
        return [(clause, False)]
    return [(Clause(clause.terms[:cut], clause.joints), False), (Clause(clause.terms[cut:]), True)]


def _inherit(statement: Statement, first: bool) -> None:
    """Read "it" as the last subject, and give "and $6 in May" the other group of the clause before."""
    before = statement.previous
    if before is None or statement.of("count", "pair", "all", "some", "none", "other"):
        return
    if (not first and statement.subjects) or (
        first and not statement.subjects and statement.of("pronoun", *COMPARATIVES)
    ):
        statement.subjects = {**before.subjects, **statement.subjects}
