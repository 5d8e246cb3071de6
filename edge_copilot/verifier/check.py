"""A text is supported when each of its clauses is borne out by the result's rows or by its prose."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from edge_copilot.query.result import Result
from edge_copilot.verifier import causes, roles, rows
from edge_copilot.verifier.citations import Citations
from edge_copilot.verifier.conditions import Beyond, conditions
from edge_copilot.verifier.lexer import Term, lex, sentences
from edge_copilot.verifier.passages import Prose, spelt_out
from edge_copilot.verifier.statements import Statement, resolve, statements
from edge_copilot.verifier.syntax import Clause, clauses
from edge_copilot.verifier.table import Table, with_short_ids

MAX_TEXT = 4000
_MAX_REASONS = 8


@dataclass(frozen=True)
class Verdict:
    supported: bool
    reasons: list[str] = field(default_factory=list)


def verify(text: str, result: Result) -> Verdict:
    """Check a text against a result. What cannot be confirmed is refused, so "unsupported" need not mean false."""
    if not text.strip():
        return Verdict(False, ["There is no text to check."])
    rest = _without_own_words(text, result)
    if len(rest) > MAX_TEXT:
        return Verdict(False, [f"The text is too long to check: the limit is {MAX_TEXT:,} characters."])
    own = {_wording(sentence) for said in (result.headline, *result.remarks) for sentence in sentences(said)}
    claims = [sentence for sentence in sentences(rest) if _wording(sentence) not in own]
    if not claims:
        return Verdict(True)
    checker = _Checker(result)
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
    def __init__(self, result: Result) -> None:
        self._table = Table(result)
        self._prose = Prose(self._table)
        self._citations = Citations(self._table, self._prose)
        self._quoted = {_wording(part) for quotation in result.quotations for part in sentences(quotation.text)}
        self._last: Statement | None = None
        self._anchors: list[list[Term]] = []
        self.saw_a_claim = False

    def objections(self, sentence: str) -> list[str]:
        if _wording(sentence) in self._quoted and not self._anchors:
            self.saw_a_claim = True
            return []
        terms = self._table.link(with_short_ids(self._table.link(lex(sentence)), self._citations.ids))
        # A cell is known to exist, but its section may still be cited to another document.
        plain = [part for term in terms for part in (term.parts if "§" in term.key else []) or [term]]
        if uncited := list(self._citations.objections(plain)):
            return uncited
        parts = causes.split_at_reason([part for clause in clauses(terms) for part in self._split_at_after(clause)])
        if occasion := self._prose.other_occasion(parts):
            return [f"The result does not say that this was during {occasion.text}."]
        self.saw_a_claim |= any(clause.content for clause in parts)
        # "It" carries on about the record that the sentence before cited.
        cited = [anchors for clause in parts if (anchors := self._prose.anchors(spelt_out(clause.terms)))]
        self._anchors = cited or (self._anchors if parts and parts[0].of("pronoun") else [])
        resolved = [resolve(clause, before, self._table) for before, clause in pairwise([None, *parts]) if clause]
        wording = {id(term): clause for clause, mine in zip(parts, resolved, strict=True) for term in mine.terms}
        reasons: list[str] = []
        in_prose: list[Clause] = []
        for statement in statements(resolved, self._last):
            self._last = statement
            found, beyond = self._by_rows(statement)
            reasons += found
            for clause, why in beyond:
                in_prose.append(original := wording[id(clause.terms[0])])
                reasons += self._by_prose(original, parts, statement, why)
        return reasons or [reason for link in causes.links(parts) for reason in self._by_cause(link, in_prose)]

    def _split_at_after(self, clause: Clause) -> list[Clause]:
        """ "It failed after X" offers X as the cause, unless the prose itself puts things in that order."""
        for place, term in enumerate(clause.terms):
            rest = Clause(clause.terms[place + 1 :], {"because"})
            if term.kind == "later" and rest.content and not rest.of("cell"):
                ordered = (p for p in self._prose.passages if any(t.kind in ("later", "earlier") for t in p.terms))
                if not any(passage.has(rest.content[0]) for passage in ordered):
                    return [Clause(clause.terms[:place], clause.joints), rest]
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
        try:
            return rows.objections(replace(statement, clauses=within), self._table), beyond
        except Beyond as why:
            return [], beyond + [(clause, str(why)) for clause in within if clause.terms]

    def _by_prose(self, clause: Clause, sentence: list[Clause], statement: Statement, why: str) -> list[str]:
        terms = spelt_out(clause.terms)
        place = next(place for place, other in enumerate(sentence) if other is clause)
        # A lone number or word leans on the clause before it: "it was stopped, for 420 hours".
        if place and all(term.quantity or term.moment for term in terms):
            terms = spelt_out(sentence[place - 1].terms) + terms
        own = self._prose.anchors(terms)
        subjects = [term for named in statement.subjects.values() for term in named]
        if len(subjects) == 1 and not own and not self._table.is_search and not clause.of("cell"):
            terms = spelt_out(subjects) + terms
        documents = self._prose.documents([own] if own else self._anchors)
        found = [self._prose.objection(terms, part) or roles.objection(clause, part) for part in documents]
        if None in found:
            return []
        # The document that comes nearest to supporting it gives the most useful reason.
        nearest = max(documents, key=lambda part: sum(any(p.has(term) for p in part) for term in terms), default=[])
        return [
            found[documents.index(nearest)] or why
            if nearest and (self._table.result.quotations or self._table.prose)
            else why
        ]

    def _by_cause(self, link: causes.Link, in_prose: list[Clause]) -> list[str]:
        reasons = []
        effect = [clause for clause in link.effect if any(clause is other for other in in_prose)]
        for cause in link.causes:
            if not any(cause is other for other in in_prose) and not effect:
                continue
            found = [
                causes.objection(self._prose, cause, effect, part) for part in self._prose.documents(self._anchors)
            ]
            if None not in found:
                reasons.append(next(filter(None, found), f'The result does not give "{cause.text}" as a cause.'))
        return reasons
