"""Ids and sections must be the result's own, and a section must be cited to the right document."""

from collections.abc import Iterator

from edge_copilot.verifier.lexer import Term, id_key, lex
from edge_copilot.verifier.prose import Prose
from edge_copilot.verifier.table import Table


class Citations:
    def __init__(self, table: Table, prose: Prose) -> None:
        result = table.result
        cited = [lex(text) for text in (*result.sections, *(quotation.citation for quotation in result.quotations))]
        written = [term for passage in prose.passages for term in (*passage.terms, *passage.tags)]
        cells = {str(table.cell(row, column)) for column in table.of_kind("id", "category") for row in table.everything}
        mentioned = (*written, *lex(f"{result.reading} {result.title}"), *(term for terms in cited for term in terms))
        self.ids = {term.key for term in mentioned if term.kind == "id"}
        self.ids |= {id_key(text) for text in (*cells, *result.sources, *result.names) if any(map(str.isdigit, text))}
        self.ids |= {key for words in table.labels for key in words if " " in key}
        # Each section, with the words that name its document.
        self._sections = [
            (term.key, {word.key for word in terms[:place]})
            for terms in cited
            for place, term in enumerate(terms)
            if term.kind == "section"
        ]
        self._documents = {word for _, words in self._sections for word in words}
        for passage in prose.passages:
            around = {term.key for term in (*passage.terms, *passage.tags)}
            own = {key for key, _ in self._sections}
            self._sections += [(t.key, around) for t in passage.terms if t.kind == "section" and t.key not in own]

    def objections(self, terms: list[Term]) -> Iterator[str]:
        for place, term in enumerate(terms):
            if term.kind == "id" and term.key not in self.ids:
                yield f"{term.text} is not in the result."
            if term.kind == "section":
                named = self._document(terms, place)
                if not any(key == term.key and {word.key for word in named} <= words for key, words in self._sections):
                    yield f"The result does not cite {' '.join(word.text for word in (*named, term))}."

    def _document(self, terms: list[Term], place: int) -> list[Term]:
        """The words that name a section's document: just before it, or after "of the"."""
        start = place
        while start and terms[start - 1].kind != "section" and terms[start - 1].key in self._documents:
            start -= 1
        if start == place and place and terms[place - 1].kind == "id":
            start -= 1
        following = terms[place + 1 : place + 6]
        if start == place and following and following[0].text == "of":
            return [term for term in following if term.key in self._documents]
        return terms[start:place]
