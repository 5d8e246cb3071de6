"""Whether a clause says what the result's prose says: its quotations, text cells, headline and remarks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term, lex, sentences
from edge_copilot.verifier.syntax import GLUE, Clause, clauses, content, tagged
from edge_copilot.verifier.table import Table, label_words

_MAX_CELL_PASSAGES = 2000


@dataclass(eq=False)
class Passage:
    """One sentence of the result's prose."""

    clauses: list[Clause]
    terms: list[Term]
    # The record or document that it is from, and what is true of all of that: its citation, its row's ids and dates.
    document: str
    tags: list[Term]
    # Whether it stands under a heading such as "Root cause".
    is_cause: bool

    def has(self, term: Term) -> bool:
        return any(matches(term, mine) for mine in self.terms)

    def implies(self, term: Term) -> bool:
        """An order implies "must", and a number of degrees a "temperature"."""
        if term.kind != "word" or term.negated:
            return False
        if term.key in english.OBLIGING:
            return any(clause.is_order for clause in self.clauses)
        if entailing := english.ENTAILED.get(term.key):
            return any(mine.key in entailing and not (mine.negated or mine.tentative) for mine in self.terms)
        return any(mine.quantity and english.IMPLIED.get(mine.quantity.unit or "") == term.key for mine in self.terms)

    def leaves_out_who(self, verb: Term) -> bool:
        """Whether it tells of this deed with no subject, as a log does: "Cleaned the filter"."""
        clause = next((clause for clause in self.clauses if clause.has_verb), None)
        named = any(term.key in english.WORKERS for term in self.terms)
        return bool(clause and not named and Clause(clause.terms[:1]).has_verb and matches(verb, clause.terms[0]))

    def tagged_with(self, term: Term) -> bool:
        return any(matches(term, tag) for tag in self.tags)


def matches(claim: Term, source: Term) -> bool:
    if claim.moment and source.moment and claim.moment.follows_from(source.moment):
        return True
    if claim.quantity and source.quantity:
        stated = (
            replace(source.quantity, bound="=") if source.named and not claim.quantity.is_limit else source.quantity
        )
        return claim.quantity.follows_from(stated) and claim.negated == source.negated
    if claim.quantity or claim.moment or source.quantity:
        return False
    same = claim.key == source.key or (claim.kind == source.kind and claim.kind in _BY_ROLE)
    if claim.kind in ("id", "section"):
        return same and (source.negated or not claim.negated)
    return same and (claim.in_object or claim.negated == source.negated) and (claim.tentative or not source.tentative)


_BY_ROLE = ("highest", "lowest", "more", "less", "later", "earlier", "rose", "fell", "all", "total", "mean", "newest")


def spelt_out(terms: Iterable[Term]) -> list[Term]:
    """A clause's content, with each cell as the words that spell it. A cell's part may itself be a cell."""
    found: list[Term] = []
    for term in terms:
        parts = spelt_out(part for clause in clauses(term.parts) for part in clause.content) if term.parts else [term]
        found += [replace(part, negated=part.negated != term.negated) if term.parts else part for part in parts]
    return [term for term in found if term.kind not in GLUE]


class Prose:
    def __init__(self, table: Table) -> None:
        result = table.result
        self.passages: list[Passage] = []
        for text in (result.headline, *result.remarks):
            self._add(text, "", [])
        quoted = {quotation.text for quotation in result.quotations}
        for quotation in result.quotations:
            tags = [*tagged(lex(quotation.citation)), *self._row_tags(table, table.prose.get(quotation.text, set()))]
            self._add(quotation.text, quotation.citation.partition("§")[0].strip(), tags)
        for text, rows in list(table.prose.items())[:_MAX_CELL_PASSAGES]:
            if text not in quoted:
                self._add(text, f"row {min(rows)}", self._row_tags(table, rows))
        # What the whole result is about can be named anywhere.
        asked = [term for term in content(f"{result.reading}. {result.title}") if term.kind == "id" or term.moment]
        asked += self._row_tags(table, table.everything) if len(result.rows) == 1 else []
        asked += table.filter_names
        own = {tag.key for passage in self.passages for tag in passage.tags}
        cited = [term for text in (*result.sources[:_MAX_CELL_PASSAGES], *result.sections) for term in content(text)]
        keys = {term.key for row in result.rows[:_MAX_CELL_PASSAGES] for cell in row for term in _ids(cell)}
        self._topic = asked + [term for term in cited if term.key not in own | keys]
        kinds = {english.root(term.key.split()[0]) for term in asked if term.kind == "id"}
        self._topic += [Term("word", word, word) for word in kinds | label_words(result.noun) | english.RECORD_WORDS]

    @staticmethod
    def _row_tags(table: Table, rows: set[int]) -> list[Term]:
        places = table.of_kind("id", "date", "time")
        cells = {str(table.cell(row, place)) for row in sorted(rows)[:50] for place in places} - {"None"}
        names = {table.result.names.get(cell, "") for cell in cells}
        return [term for text in sorted(cells | names) for term in content(text)]

    def _add(self, text: str, document: str, tags: list[Term]) -> None:
        under_cause = any(tag.kind == "reason" for tag in tags)
        for sentence in sentences(text):
            parts = clauses(lex(sentence))
            terms = [term for clause in parts for term in clause.content]
            names_cause = any(clause.of("reason") for clause in parts)
            if terms:
                self.passages.append(Passage(parts, terms, document, tags, under_cause or names_cause))
            under_cause = names_cause and not terms

    def is_topic(self, term: Term) -> bool:
        return any(matches(term, topic) for topic in self._topic)

    def anchors(self, terms: list[Term]) -> list[Term]:
        """The ids and sections that say which passage is meant."""
        named = (term for term in terms if term.kind in ("id", "section") and not self.is_topic(term))
        return [term for term in named if any(passage.tagged_with(term) for passage in self.passages)]

    def documents(self, anchors: list[list[Term]]) -> list[list[Passage]]:
        """The passages that a clause may draw on, by document, given the alternative sets of anchors."""
        found: dict[str, list[Passage]] = {}
        for passage in self.passages:
            if not anchors or any(all(passage.tagged_with(a) or passage.has(a) for a in group) for group in anchors):
                found.setdefault(passage.document, []).append(passage)
        return list(found.values())

    def claimed(self, terms: list[Term], passages: list[Passage]) -> list[Term]:
        """The terms that say something, beyond naming the subject or the source."""
        return [term for term in terms if not (self.is_topic(term) or any(p.tagged_with(term) for p in passages))]

    def objection(self, terms: list[Term], passages: list[Passage]) -> str | None:
        """Neighbouring words must share a sentence of one document, so words from all over it make no new claim."""
        said = self.claimed(terms, passages)
        if said[1:] and said[0].key in english.WORKERS and any(p.leaves_out_who(said[1]) for p in passages):
            said = said[1:]
        homes = [[passage for passage in passages if _holds(passage, term, passages)] for term in said]
        for term, found in zip(said, homes, strict=True):
            if not found:
                return self._absence(term, passages)
        for (left, here), (right, there) in pairwise(zip(said, homes, strict=True)):
            if not any(passage in there and not _is_anothers_object(passage, left, right) for passage in here):
                return f'The result does not connect "{left.text}" with "{right.text}".'
        for position, term in enumerate(terms):
            if (term.quantity or term.moment) and any(term is other for other in said):
                holders = (passage for passage in passages if passage.has(term))
                if not any(_belongs(terms, position, said, passage) for passage in holders):
                    return f'The result gives "{term.text}" for something else.'
        return None

    def other_occasion(self, sentence: list[Clause]) -> Term | None:
        """ "During X" is no mere citation of X, where X's own words put the same thing during something else."""
        claimed = [term for clause in sentence for term in clause.content if term.kind == "word"]
        for named in _occasions(sentence):
            for passage in (p for p in self.passages if p.tagged_with(named) and not p.has(named)):
                if _occasions(passage.clauses) and claimed and all(map(passage.has, claimed)):
                    return named
        return None

    def _absence(self, term: Term, passages: list[Passage]) -> str:
        if any(passage.has(replace(term, negated=not term.negated)) for passage in passages):
            return f'The result says the opposite about "{term.text}".'
        if any(passage.has(replace(term, tentative=True)) for passage in passages):
            return f'The result gives "{term.text}" only as expected or possible.'
        if any(passage.has(term) for passage in self.passages):
            return f'"{term.text}" comes from a different record or passage.'
        return f'"{term.text}" is not in the result.'


def _occasions(sentence: list[Clause]) -> list[Term]:
    pairs = (pair for clause in sentence for pair in pairwise(clause.terms))
    ids = (part for word, term in pairs if word.text.casefold() == "during" for part in spelt_out([term]))
    return [term for term in ids if term.kind == "id"]


def _ids(cell: object) -> list[Term]:
    return [term for term in lex(cell) if term.kind == "id"] if isinstance(cell, str) and len(cell) < 40 else []


def reports_trouble(terms: Iterable[Term]) -> bool:
    return any(term.kind == "word" and (term.key in english.TROUBLE) != term.negated for term in terms)


def _holds(passage: Passage, term: Term, document: list[Passage]) -> bool:
    if passage.has(term) or passage.implies(term):
        return True
    generic = term.key in english.GENERIC_TROUBLE and not term.negated
    if not generic:
        return False
    # "No fault in the valve" leaves room for a failure, and "it had not failed" does not.
    word = english.stem(term.text.casefold())
    denials = (other for part in document for other in part.terms if other.negated)
    denied = passage.has(replace(term, negated=True)) or any(english.stem(t.text.casefold()) == word for t in denials)
    return not denied and (passage.is_cause or reports_trouble(passage.terms))


def _is_anothers_object(passage: Passage, verb: Term, thing: Term) -> bool:
    """ "Spliced the belt and replaced two rollers" does not say "replaced the belt"."""

    def objects(clause: Clause) -> list[Term]:
        done = (place for place, term in enumerate(clause.terms) if term.kind == "word" and term.text.endswith("ed"))
        return [] if clause.of("copula") else Clause(clause.terms[next(done, len(clause.terms)) + 1 :]).content

    if not verb.text.endswith("ed"):
        return False
    own = [clause for clause in passage.clauses if any(matches(verb, term) for term in clause.terms)]
    others = [clause for clause in passage.clauses if any(matches(thing, term) for term in clause.terms)]
    return (
        bool(own and others)
        and all(objects(clause) and "and" in clause.joints and clause not in others for clause in own)
        and all(any(matches(thing, term) for term in objects(clause)) for clause in others)
    )


def _belongs(terms: list[Term], position: int, said: list[Term], passage: Passage) -> bool:
    """Where a sentence has several like numbers or dates, this one must be the one that goes with its neighbours."""
    value = terms[position]
    places = [place for place, term in enumerate(passage.terms) if matches(value, term)]
    clause_of = [number for number, clause in enumerate(passage.clauses) for _ in clause.content]
    counted = [
        _counted(passage.terms, place) or {term.key for term in passage.clauses[clause_of[place]].content}
        for place in places
    ]
    if (noun := _counted(terms, position)) and not any(noun & other for other in counted):
        return False
    unit = passage.terms[places[0]].quantity
    if unit and not value.moment and _is_stripped(said, places, passage):
        return False
    rivals = [
        place
        for place, term in enumerate(passage.terms)
        if (term.quantity and term.quantity.unit == unit.unit if unit else term.moment)
    ]
    if value.quantity and value.quantity.is_limit:
        rivals = [place for place in rivals if (other := passage.terms[place].quantity) and other.is_limit]
    words = [(place, term) for place, term in enumerate(terms) if not (term.quantity or term.moment)]
    words = [(place, term) for place, term in words if passage.has(term) and any(term is other for other in said)]
    before, after = [t for place, t in words if place < position], [t for place, t in words if place > position]
    if len(rivals) < 2 or not words:
        return True
    # A word that the source keeps in another number's clause cannot go with this one.
    if sum(bool(term.quantity or term.moment) for term in terms) == 1:
        numbered = [c.content for c in passage.clauses if any(passage.terms[r] is t for r in rivals for t in c.terms)]
        elsewhere = [term for part in numbered if not any(matches(value, t) for t in part) for term in part]
        rest = [term for term in passage.terms if not any(term is other for other in elsewhere)]
        if any(not any(matches(word, term) for term in rest) for _, word in words):
            return False
    for neighbour, leads in [*((term, True) for term in before[-1:]), *((term, False) for term in after[:1])]:
        for spot in (place for place, term in enumerate(passage.terms) if matches(neighbour, term)):
            # A word usually comes before its number, unless the claim has it after.
            beside = [place for place in rivals if clause_of[place] == clause_of[spot]] or rivals
            nearest = min(beside, key=lambda place: (leads and place < spot, abs(place - spot), place < spot))
            if nearest in places or (not leads and spot - 1 in places):
                return True
    return False


def _is_stripped(said: list[Term], places: list[int], passage: Passage) -> bool:
    """ "Lost 9 days" does not say "it took 9 days", nor "shut for 9 days longer" that it was "shut for 9 days"."""
    if len(said) == 1 and any(term.kind == "word" for term in passage.terms[: places[0]]):
        return True
    following = [passage.terms[place + 1 : place + 2] for place in places]
    return all(
        after and after[0].kind in ("more", "less") and not any(matches(term, after[0]) for term in said)
        for after in following
    )


def _counted(terms: list[Term], position: int) -> set[str]:
    """The plural noun that a bare number counts, with the words before it."""
    quantity = terms[position].quantity
    following = terms[position + 1 : position + 4]
    end = next((place for place, term in enumerate(following) if term.text.endswith("s")), None)
    if not quantity or quantity.unit or terms[position].moment or end is None:
        return set()
    return {term.key for term in following[: end + 1]}
