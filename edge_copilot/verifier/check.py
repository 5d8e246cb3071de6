"""A text is supported when each of its clauses is borne out by the result's rows or by its prose."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from edge_copilot.packs import Pack
from edge_copilot.query.result import Result
from edge_copilot.verifier import causes, rows
from edge_copilot.verifier.background import background
from edge_copilot.verifier.cells import Cells, with_short_ids
from edge_copilot.verifier.citations import Citations
from edge_copilot.verifier.conditions import Beyond, conditions
from edge_copilot.verifier.lexer import Term, lex, sentences
from edge_copilot.verifier.plain import Plain
from edge_copilot.verifier.prose import Prose
from edge_copilot.verifier.retelling import Retelling
from edge_copilot.verifier.senses import resolve
from edge_copilot.verifier.statements import Statement, statements
from edge_copilot.verifier.syntax import Clause, clauses
from edge_copilot.verifier.table import Table
from edge_copilot.verifier.terms import spelt_out

MAX_TEXT = 4000
_MAX_REASONS = 8


@dataclass(frozen=True)
class Verdict:
    supported: bool
    reasons: list[str] = field(default_factory=list)


def verify(text: str, result: Result, pack: Pack | None = None) -> Verdict:
    """Check a text against a result. What cannot be confirmed is refused, so "unsupported" need not mean false.

    The `pack` that gave the result adds its trade's words, and the conditions that a count may not leave out.
    """
    if not text.strip():
        return Verdict(False, ["There is no text to check."])
    rest = _without_own_words(text, result)
    if len(rest) > MAX_TEXT:
        return Verdict(False, [f"The text is too long to check: the limit is {MAX_TEXT:,} characters."])
    own = {_wording(sentence) for said in (result.headline, *result.remarks) for sentence in sentences(said)}
    claims = [sentence for sentence in sentences(rest) if _wording(sentence) not in own]
    if not claims:
        return Verdict(True)
    checker = _Checker(Table(result, background(result, pack)))
    reasons = [reason for sentence in claims for reason in checker.objections(sentence)]
    if not checker.saw_a_claim and not reasons and rest == text.strip():
        reasons = ["The text says nothing that the result can confirm."]
    return Verdict(not reasons, list(dict.fromkeys(reasons))[:_MAX_REASONS])


def _wording(sentence: str) -> str:
    return sentence.casefold().rstrip(". ")


def _without_own_words(text: str, result: Result) -> str:
    """An answer opens with the headline and remarks, which code wrote from the rows."""
    text = text.strip()
    own = sorted({said.strip() for said in (result.headline, *result.remarks)} - {""}, key=len, reverse=True)
    while opening := next(
        (said for said in own if text.startswith(said) and _ends(said, text[len(said) :], own)), None
    ):
        text = text[len(opening) :].strip()
    return text


def _ends(said: str, rest: str, own: list[str]) -> bool:
    return not rest or (
        rest[0].isspace() and (said[-1] in ".!?" or rest[0] == "\n" or rest.strip().startswith(tuple(own)))
    )


class _Checker:
    def __init__(self, table: Table) -> None:
        self._table, self._cells = table, Cells(table)
        self._plain = Plain(table, self._cells)
        self._prose = Prose(self._table)
        self._citations = Citations(self._table, self._prose)
        self._last: Statement | None = None
        self._told: Retelling | None = None
        self._has_prose = bool(table.result.quotations) or any(len(text.split()) > 4 for text in table.prose)
        self._is_contradicted = self.saw_a_claim = False

    def objections(self, sentence: str) -> list[str]:
        before, self._told = self._told, Retelling(clauses(lex(sentence)), self._prose, self._told)
        if self._told.changes_its_subject:
            return [f'In the result, "{sentence}" is said of something else.']
        if self._told.is_quotation:
            self.saw_a_claim, self._last = True, None
            return []
        written, plain, last = lex(sentence), self._plain.terms(sentence), self._last
        self._is_contradicted = False
        reasons = self._against(plain, before)
        # Prose is matched by its own words, which the plain form may have changed.
        if reasons and plain != written and self._has_prose and not self._is_contradicted:
            self._last = last
            as_written = self._against(written, before)
            return as_written if not as_written or self._table.is_search else reasons
        return reasons

    def _against(self, words: list[Term], before: Retelling | None) -> list[str]:
        terms = self._cells.link(with_short_ids(self._cells.link(words), self._citations.ids))
        # A cell is known to exist, but its section may still be cited to another document.
        plain = [part for term in terms for part in (term.parts if "§" in term.key else []) or [term]]
        if uncited := list(self._citations.objections(plain)):
            return uncited
        parts = causes.split_at_reason([part for clause in clauses(terms) for part in self._split_at_after(clause)])
        if occasion := self._prose.other_occasion(parts):
            return [f"The result does not say that this was during {occasion.text}."]
        self.saw_a_claim |= any(clause.content for clause in parts)
        told = self._told = Retelling(parts, self._prose, before)
        resolved = [resolve(clause, ahead, self._table) for ahead, clause in pairwise([None, *parts]) if clause]
        wording = {id(term): clause for clause, mine in zip(parts, resolved, strict=True) for term in mine.terms}
        reasons: list[str] = []
        in_prose: list[Clause] = []
        for statement in statements(resolved, self._last):
            self._last = statement
            found, beyond = self._by_rows(statement)
            reasons += found
            self._is_contradicted |= bool(found) and not beyond
            for clause, why in beyond:
                in_prose.append(original := wording[id(clause.terms[0])])
                reasons += self._by_prose(original, told, statement, why)
        return reasons or [reason for link in causes.links(parts) for reason in self._against_link(link, in_prose)]

    def _against_link(self, link: causes.Link, in_prose: list[Clause]) -> list[str]:
        """A reading or a text may explain a row. Its other cells merely hold."""
        assert self._told
        texts = set(self._table.of_kind("text"))
        for cause in link.causes:
            explains = cause.of("number") or any(texts & term.rows.keys() for term in cause.terms)
            if cause.of("cell") and not explains and not any(cause is other for other in in_prose):
                return [f'The result does not give "{cause.text}" as a cause.']
        return self._told.against_link(link, in_prose)

    def _split_at_after(self, clause: Clause) -> list[Clause]:
        """Read "it failed after X" as giving a cause, unless the prose itself puts things in that order."""
        for place, term in enumerate(clause.terms):
            rest = Clause(clause.terms[place + 1 :], {"because"})
            if term.kind == "later" and rest.content and not rest.of("cell"):
                ordered = (p for p in self._prose.passages if any(t.kind in ("later", "earlier") for t in p.terms))
                if not any(passage.has(rest.content[0]) for passage in ordered):
                    return [replace(clause, terms=clause.terms[:place]), rest] if place else [rest]
        return [clause]

    def _by_rows(self, statement: Statement) -> tuple[list[str], list[tuple[Clause, str]]]:
        """The rows' objections, and the clauses that they cannot judge. Prose never overrules a row."""
        within, beyond = [], []
        for clause in statement.clauses:
            try:
                conditions(clause, self._table)
                within.append(clause)
            except Beyond as why:
                beyond.append((clause, str(why)))
        judged = replace(statement, clauses=within)
        try:
            reasons = rows.objections(judged, self._table)
            statement.rows = judged.rows
            return reasons, beyond
        except Beyond as why:
            return [], beyond + [(clause, str(why)) for clause in within if clause.terms]

    def _by_prose(self, clause: Clause, told: Retelling, statement: Statement, why: str) -> list[str]:
        """`why` is the reason that the rows gave, which stands where there is no prose to give a better one."""
        subjects = [term for named in statement.subjects.values() for term in named]
        about_one = len(subjects) == 1 and not self._table.is_search and not clause.of("cell")
        reasons = told.against_clause(clause, spelt_out(subjects) if about_one else [])
        return [reason if reason and self._has_prose and not self._table.is_total else why for reason in reasons]
