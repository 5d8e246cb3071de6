"""A result's prose (its quotations, text cells, headline and remarks), and whether it holds a clause's words."""

from dataclasses import replace
from itertools import pairwise

from edge_copilot.verifier import english
from edge_copilot.verifier.amounts import belongs
from edge_copilot.verifier.lexer import Term, lex, sentences
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.syntax import Clause, clauses, content, tagged
from edge_copilot.verifier.table import Table, label_words
from edge_copilot.verifier.terms import matches, reports_trouble, spelt_out

_MAX_CELL_PASSAGES = 2000


class Prose:
    def __init__(self, table: Table) -> None:
        result = table.result
        self.passages: list[Passage] = []
        quoted = {quotation.text for quotation in result.quotations}
        # The 7 of "Block 7" is no amount.
        names = set(result.names.values())
        cells = [(text, rows) for text, rows in table.prose.items() if text not in names][:_MAX_CELL_PASSAGES]
        # A headline that runs sentences and cells together would let a claim join them, and it holds nothing new.
        runs_on = any(_is_prose(text) and text.rstrip(".") in result.headline for text in (*quoted, *dict(cells)))
        # So does one that code wrote from a plan's rows.
        for text in result.remarks if runs_on or result.plan else (result.headline, *result.remarks):
            self._add(text, "", [])
        reasons = [at for at in table.of_kind("text") if Clause(tagged(lex(table.columns[at].label))).of("reason")]
        causes = {row[at] for row in result.rows for at in reasons}
        for quotation in result.quotations:
            rows = table.prose.get(quotation.text, set())
            rows = {row for row in rows if table.cell(row, 0) == quotation.citation} or rows
            tags = [*tagged(lex(quotation.citation)), *self._row_tags(table, rows)]
            self._add(quotation.text, quotation.citation.partition("§")[0].strip(), tags, quotation.text in causes)
        for text, rows in cells:
            if text not in quoted:
                self._add(
                    text,
                    str(table.cell(min(rows), 0)) if table.identity == [0] else f"row {min(rows)}",
                    self._row_tags(table, rows),
                    text in causes,
                )
        # What the whole result is about can be named anywhere.
        asked = [term for term in content(f"{result.reading}. {result.title}") if term.kind == "id" or term.moment]
        asked += self._row_tags(table, table.everything) if len(result.rows) == 1 else []
        asked += table.filter_names
        own = {tag.key for passage in self.passages for tag in passage.tags}
        cited = [term for text in (*result.sources[:_MAX_CELL_PASSAGES], *result.sections) for term in content(text)]
        keys = {term.key for row in result.rows[:_MAX_CELL_PASSAGES] for cell in row for term in _ids(cell)}
        self._rows = keys
        # The question's "the last failure" may be repeated.
        asked += [Term("word", t.text, t.key) for t in content(result.reading) if t.kind == "newest"]
        self._topic = asked + [term for term in cited if term.key not in own | keys]
        kinds = {english.root(term.key.split()[0]) for term in asked if term.kind == "id"}
        self._topic += [Term("word", word, word) for word in kinds | label_words(result.noun) | english.RECORD_WORDS]

    @staticmethod
    def _row_tags(table: Table, rows: set[int]) -> list[Term]:
        places = table.of_kind("id", "date", "time")
        cells = {str(table.cell(row, place)) for row in sorted(rows)[:50] for place in places} - {"None"}
        names = {table.result.names.get(cell, "") for cell in cells}
        return [term for text in sorted(cells | names) for term in content(text)]

    def _add(self, text: str, document: str, tags: list[Term], is_cause: bool = False) -> None:
        under_cause = is_cause or any(tag.kind == "reason" for tag in tags)
        for sentence in sentences(text):
            parts = clauses(lex(sentence))
            terms = [term for clause in parts for term in clause.content]
            names_cause = any(clause.of("reason") for clause in parts)
            if terms:
                self.passages.append(Passage(parts, terms, document, tags, under_cause or names_cause))
            under_cause = names_cause and not terms

    @property
    def records(self) -> list[list[Term]]:
        """The id of each record that has prose, as an anchor."""
        ids = {tag.key: tag for passage in self.passages for tag in passage.tags if tag.kind == "id"}
        return [[tag] for tag in self.anchors(list(ids.values()))]

    def is_topic(self, term: Term) -> bool:
        return any(matches(term, topic) for topic in self._topic)

    def anchors(self, terms: list[Term]) -> list[Term]:
        """The ids and sections that say which passage is meant."""
        named = (term for term in terms if term.kind in ("id", "section") and not self.is_topic(term))
        return [t for t in named if t.key in self._rows or any(passage.tagged_with(t) for passage in self.passages)]

    def documents(self, anchors: list[list[Term]]) -> list[list[Passage]]:
        """The passages that a clause may draw on, by document. Any one of the sets of anchors must fit."""
        found: dict[str, list[Passage]] = {}
        for passage in self.passages:
            if not anchors or any(all(passage.tagged_with(a) or passage.has(a) for a in group) for group in anchors):
                found.setdefault(passage.document, []).append(passage)
        return list(found.values())

    def claimed(self, terms: list[Term], passages: list[Passage]) -> list[Term]:
        """The terms that say something, beyond naming the subject or the source."""
        return [term for term in terms if not (self.is_topic(term) or any(p.tagged_with(term) for p in passages))]

    def _said(self, terms: list[Term], passages: list[Passage]) -> list[Term]:
        said = self.claimed(terms, passages)
        doer = said[1:] and said[0].key in english.WORKERS and any(p.leaves_out_who(said[1]) for p in passages)
        return said[1:] if doer else said

    def homes(self, terms: list[Term], passages: list[Passage]) -> list[Passage]:
        """The sentences that hold all of a clause's words."""
        said = self._said(terms, passages)
        return [passage for passage in passages if all(_holds(passage, term, passages) for term in said)]

    def objection(self, terms: list[Term], passages: list[Passage]) -> str | None:
        """A clause's words must share a sentence of one document, so words from all over it make no new claim."""
        said = self._said(terms, passages)
        homes = [[passage for passage in passages if _holds(passage, term, passages)] for term in said]
        for term, found in zip(said, homes, strict=True):
            if not found:
                return self._absence(term, passages)
        shared = passages
        for term, found in zip(said, homes, strict=True):
            if not (shared := [passage for passage in shared if passage in found]):
                return f'The result does not connect "{said[0].text}" with "{term.text}".'
        for position, term in enumerate(terms):
            is_amount = (term.quantity or term.moment) and any(term is other for other in said)
            if is_amount and not any(belongs(terms, position, said, home) for home in shared if home.has(term)):
                return f'The result gives "{term.text}" for something else.'
        return None

    def other_occasion(self, sentence: list[Clause]) -> Term | None:
        """The X of a "during X", where X's own words put the same thing during something else."""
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


def _is_prose(text: str) -> bool:
    return len(text.split()) > 2 and not text.istitle()


def _occasions(sentence: list[Clause]) -> list[Term]:
    pairs = (pair for clause in sentence for pair in pairwise(clause.terms))
    ids = (part for word, term in pairs if word.text.casefold() == "during" for part in spelt_out([term]))
    return [term for term in ids if term.kind == "id"]


def _ids(cell: object) -> list[Term]:
    return [term for term in lex(cell) if term.kind == "id"] if isinstance(cell, str) and len(cell) < 40 else []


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
