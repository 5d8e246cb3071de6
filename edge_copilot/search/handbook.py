"""The binding documents in force on a day, as short units that can be ranked and quoted."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from edge_copilot.documents.editions import Edition
from edge_copilot.documents.outline import Section, Statement, plain
from edge_copilot.documents.quantities import english
from edge_copilot.search.passages import Passage
from edge_copilot.search.ranking import NEARBY, Sentence
from edge_copilot.search.terms import ENGLISH, Term
from edge_copilot.words import stems

# What a word is worth when it stands near the unit rather than in it.
_IN_TITLE, _IN_OTHER_ROW = 0.7, 0.3
_UNIT = re.compile(r"\d ?°?([A-Za-z]+)")
_NUMBERING = re.compile(r"^[\d.]+\s+")


@dataclass(frozen=True, eq=False)
class Unit(Sentence):
    """A sentence, a list item or a table row of a binding document."""

    edition: Edition
    section: Section
    statement: Statement
    text: str
    heading: frozenset[str]

    @property
    def name(self) -> str:
        return self.edition.document.name

    @property
    def title(self) -> str:
        return " · ".join(dict.fromkeys([self.edition.document.title, self.section.heading]))


class Handbook:
    def __init__(self, editions: list[Edition]) -> None:
        self.editions = editions
        self.units = [unit for edition in editions for unit in _units(edition)]
        self._places = [
            frozenset[str]().union(*(unit.layers[0][0] for unit in units))
            for _, units in groupby(self.units, lambda unit: unit.statement.citation)
        ]

    @classmethod
    def in_force(cls, editions: list[Edition], day: str, hide_later: bool) -> Self:
        return cls([edition for edition in editions if _in_force(edition, editions, day, hide_later)])

    def rarity(self, term: Term) -> float:
        """From 0 for a term that every section has, to 1 for one that none has."""
        return rarity(sum(term.credit(held) ** 2 for held in self._places), len(self._places))

    def beside(self, unit: Unit) -> list[Unit]:
        """The units of the same section."""
        return [other for other in self.units if other.section is unit.section and other.edition is unit.edition]


def rarity(holders: float, among: int) -> float:
    return max(0.0, 1 - math.log1p(holders) / math.log(among + 2))


def passage_of(units: list[Unit]) -> Passage:
    """Units of one section, a line for each row or item."""
    text = "".join(f"{chr(10) if unit.statement.lead or _is_listed(unit) else ' '}{unit.text}" for unit in units)
    citations = {unit.statement.citation for unit in units}
    return Passage(citations.pop() if len(citations) == 1 else units[0].section.citation, text.strip(), units[0].title)


def _is_listed(unit: Unit) -> bool:
    return unit.section.text[:2] in ("- ", "* ", "1.")


def _in_force(edition: Edition, editions: list[Edition], day: str, hide_later: bool) -> bool:
    document = edition.document
    if edition.until and edition.until <= day:
        return False
    if hide_later and not document.code and document.dated > day:
        return False
    # A revision that has yet to take effect gives way to the one before it, where that is known.
    return document.effective <= day or not any(
        other.until == document.effective and (other.path == edition.path or other.document.code == document.code)
        for other in editions
    )


def _units(edition: Edition) -> Iterator[Unit]:
    document = edition.document
    title = frozenset(stems(f"{document.title} {document.name}"))
    headings: dict[str, str] = {}
    for section in document.sections:
        number = section.heading.partition(" ")[0].rstrip(".")
        headings[number] = section.heading
        above = headings.get(number.rpartition(".")[0], "") if "." in number else ""
        # The first heading is the title.
        caption = "" if section is document.sections[0] else _NUMBERING.sub("", section.heading)
        heading = frozenset(stems(caption))
        prose = frozenset(stems(" ".join([above, *(s.text for s in section.statements if not s.cells)])))
        rows = frozenset(stems(" ".join(s.text for s in section.statements if s.cells)))
        for statement in section.statements:
            if section is document.sections[0] and _is_front_matter(statement, section):
                continue
            measures = " ".join(ENGLISH["measures"].get(unit.lower(), "") for unit in _UNIT.findall(statement.text))
            own = frozenset(stems(f"{statement.lead} {statement.text} {measures}")) | heading
            layers = (own, 1.0), (own | prose, NEARBY), (own | title, _IN_TITLE), (rows, _IN_OTHER_ROW)
            text, lead = _written(statement), "" if statement.cells else statement.lead
            meaning = " ".join(f"{caption}: {lead} {text}".lstrip(": ").split())
            yield Unit(meaning, layers, edition, section, statement, text, heading)


def _is_front_matter(statement: Statement, section: Section) -> bool:
    """The line that identifies a document, or a note set off above it."""
    aside = plain(" ".join(line[1:] for line in section.text.split("\n") if line.startswith(">")))
    return bool(english("document_code").match(statement.text)) or statement.text in aside


def _written(statement: Statement) -> str:
    """The words as written. A row's cells are given with their headers, without which they could be misread."""
    cells, headers = statement.cells, statement.lead.split(" | ")
    if not cells or len(cells) != len(headers):
        return statement.text
    if statement.protocol and len(cells) > 1:
        return f"{cells[0]}: {cells[1]}"
    return "; ".join(f"{header}: {cell}" if header else cell for header, cell in zip(headers, cells, strict=True))
