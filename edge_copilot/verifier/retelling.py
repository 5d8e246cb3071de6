"""One sentence of a text, set against the prose of the records that it cites."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, pairwise

from edge_copilot.verifier import causes, english, order, provisos
from edge_copilot.verifier.frames import frames
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.prose import Prose
from edge_copilot.verifier.roles import Roles
from edge_copilot.verifier.syntax import GLUE, Clause
from edge_copilot.verifier.terms import spelt_out

# The ids and sections that name one source together, such as a manual and its section.
Anchors = list[Term]


class Retelling:
    """`before` is the sentence before, which "it" may carry on from."""

    def __init__(self, clauses: list[Clause], prose: Prose, before: "Retelling | None") -> None:
        self._clauses, self._prose = clauses, prose
        self._frames = frames(clauses)
        self._anchors = [prose.anchors(spelt_out(clause.terms)) for clause in clauses]
        carries_on = before is not None and bool(clauses) and bool(clauses[0].of("pronoun"))
        self._cited: list[Anchors] = list(filter(None, self._anchors))
        self._cited = self._cited or (before._cited if before and carries_on else [])
        self._earlier = _words(before._clauses) if before else []

    @property
    def is_quotation(self) -> bool:
        """Whether it is a whole sentence of each record that it cites, or two joined by "and"."""
        clauses = self._clauses
        joins = (at for at, clause in enumerate(clauses) if at and clause.joints == {"and", "pause"})
        return self._is_quoted(clauses) or any(
            self._is_quoted(clauses[:at]) and self._is_quoted(clauses[at:]) for at in joins
        )

    @property
    def changes_its_subject(self) -> bool:
        """Whether a quoted "this is normal" now follows other words than it did in the record."""
        said, passages = _wording(self._clauses), self._prose.passages
        if not (self._earlier and said and said[0].text.casefold() in english.POINTING):
            return False
        ahead = [before for before, passage in pairwise(passages) if self._quotes(said, passage)]
        return bool(ahead) and not any(
            2 * sum(map(before.has, self._earlier)) >= len(self._earlier) for before in ahead
        )

    def _is_quoted(self, clauses: list[Clause]) -> bool:
        said = _wording(clauses)

        def objection(passages: list[Passage]) -> str | None:
            return None if any(self._quotes(said, passage) for passage in passages if passage.document) else ""

        return not self._of_each(self._cited, objection)

    def _quotes(self, said: list[Term], passage: Passage) -> bool:
        """Only words such as "the report says that" may come before the passage's own, and only citations after."""
        source = [term.text.casefold() for term in _wording(passage.clauses)]
        words = [term.text.casefold() for term in said]
        start = next((at for at in range(len(words)) if words[at : at + len(source)] == source), None)
        # Without its comma, "crew on site, shut the gate" has another subject.
        if start is None or _commas(self._clauses) < _commas(passage.clauses):
            return False
        ahead, behind = said[:start], said[start + len(source) :]
        introducing = {*GLUE, "pause", "and"} - {"not"} - (set() if passage.is_cause else {"reason"})
        return all(term.kind in introducing or passage.tagged_with(term) for term in ahead) and all(
            term.kind in ("pause", "and") or self._prose.anchors([term]) or passage.tagged_with(term) for term in behind
        )

    def against_clause(self, clause: Clause, subject: list[Term]) -> list[str]:
        """The reasons to refuse a clause, given the row that it is about. One is empty where no prose is in reach."""
        place = self._place(clause)
        terms = spelt_out(clause.terms)
        # A lone number leans on the clause before it: "it was stopped, for 420 hours".
        if place and all(term.quantity or term.moment for term in terms):
            terms = spelt_out(self._clauses[place - 1].terms) + terms
        terms = terms if self._anchors[place] else subject + terms
        return self._of_each(self._sources(place), lambda passages: self._objection(place, terms, passages), terms)

    def against_link(self, link: causes.Link, in_prose: list[Clause]) -> list[str]:
        """The reasons to refuse a cause. Only the clauses `in_prose` say more than the rows do."""
        effect = [clause for clause in link.effect if any(clause is other for other in in_prose)]
        of_all = any(clause.of("all") for clause in link.effect) and not self._cited
        return [
            reason or f'The result does not give "{cause.text}" as a cause.'
            for cause in link.causes
            if effect or any(cause is other for other in in_prose)
            for reason in self._of_each(
                self._prose.records if of_all else self._sources(self._place(cause)),
                partial(causes.objection, self._prose, cause, effect, causes.is_root(link)),
            )
        ]

    def _objection(self, place: int, terms: list[Term], passages: list[Passage]) -> str | None:
        if missing := self._prose.objection(terms, passages):
            return missing
        clause, homes = self._clauses[place], self._prose.homes(terms, passages)
        is_bound = place and clause.opener in english.BINDING and "because" not in clause.joints
        if is_bound and not self._continues(place, homes, passages):
            return f'The result does not join "{clause.text}" to what comes before it.'
        if self._prose.claimed(terms, passages):
            found = [provisos.objection(clause, self._clauses, home) or order.objection(clause, home) for home in homes]
            if found and None not in found:
                return found[0]
        roles = Roles(passages, self._prose.is_topic, self._earlier + _words(self._clauses[:place]))
        return next(filter(None, (roles.objection(frame) for frame in self._frames if frame.clause == place)), None)

    def _continues(self, place: int, homes: list[Passage], passages: list[Passage]) -> bool:
        last = self._prose.claimed(spelt_out(self._clauses[place - 1].terms), passages)[-1:]
        return any(home.has(term) for home in homes for term in last) or not last

    def _place(self, clause: Clause) -> int:
        return next(place for place, other in enumerate(self._clauses) if other is clause)

    def _sources(self, place: int) -> list[Anchors]:
        """What a clause is cited to: the citations that lead it or, where the sentence ends with some, follow it."""
        if self._anchors[place]:
            return [self._anchors[place]]
        numbered = groupby(enumerate(self._anchors), key=lambda pair: bool(pair[1]))
        runs = [list(run) for is_cited, run in numbered if is_cited]
        ahead, behind = [run for run in runs if run[0][0] < place], [run for run in runs if run[0][0] > place]
        nearest = ahead[-1:] + behind[:1] if self._anchors[0] else behind[:1] + ahead[-1:]
        return [anchors for _, anchors in nearest[0]] if nearest else self._cited

    def _of_each(
        self, cited: list[Anchors], objection: Callable[[list[Passage]], str | None], terms: Sequence[Term] = ()
    ) -> list[str]:
        """Records of one kind that are cited together must each bear the claim out. Of other sources, one must."""
        kinds = {(term.kind, term.key.split()[0]) for anchors in cited for term in anchors}
        alike = len(kinds) == 1 and min(kinds)[0] == "id"
        for choice in [[anchors] for anchors in cited] if alike else [cited]:
            documents = self._prose.documents(choice)
            # The document that comes nearest to supporting it gives the most useful reason.
            documents.sort(key=lambda passages: -sum(any(p.has(term) for p in passages) for term in terms))
            if all(objection(passages) is not None for passages in documents):
                return [objection(documents[0]) or "" if documents else ""]
        return []


def _words(clauses: list[Clause]) -> list[Term]:
    return spelt_out(term for clause in clauses for term in clause.terms)


def _commas(clauses: list[Clause]) -> int:
    return sum(clause.opener == "," for clause in clauses)


def _wording(clauses: list[Clause]) -> list[Term]:
    """Every term and joint, apart from articles and punctuation."""
    found = []
    for clause in clauses:
        kind = next(iter(clause.joints - {"pause"}), "pause")
        found += [Term(kind, clause.opener, clause.opener)] if clause.opener[:1].isalpha() else []
        found += [
            term for term in clause.terms if term.kind != "filler" or term.text.casefold() not in english.ARTICLES
        ]
    return found
