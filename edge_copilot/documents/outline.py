"""A Markdown document as sections and statements, each with a citation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from edge_copilot.documents.quantities import dates_in, english

_HEADING = re.compile(r"\n#{1,6}[ \t]+(\S.*)")
PROTOCOL = re.compile(r"\b[A-Z]{1,5}-\d{1,2}\b")
_LABEL = re.compile(rf"(\d+(?:\.\d+)*|{PROTOCOL.pattern})[.:)]?\s+(.*)")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
SENTENCE_END = re.compile(r'(?:(?<=[.!?])(?<!\be\.g\.)(?<!\bCo\.)|(?<=[.!?]["”])|(?<=[.!?]\*\*))\s+(?=[A-Z*("“])')


@dataclass(frozen=True)
class Statement:
    """A sentence, a list item or a table row."""

    text: str
    citation: str
    heading: str
    # The sentence that introduces its list, or its table's header.
    lead: str = ""
    emphasised: tuple[str, ...] = ()
    protocol: str = ""
    cells: tuple[str, ...] = ()

    @property
    def context(self) -> str:
        return f"{self.heading}. {'' if self.cells else self.lead} {self.text}"

    @property
    def labelled(self) -> str:
        """The text, with each cell of a table row after its column's title."""
        titled = zip(self.lead.split(" | "), self.cells, strict=False)
        return ", ".join(f"{title}: {cell}" for title, cell in titled) or self.text


@dataclass(frozen=True)
class Section:
    heading: str
    citation: str
    text: str
    statements: tuple[Statement, ...]
    # Whether it tells of rules without stating them, as a history does.
    narrative: bool = False


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    title: str
    code: str
    revision: int
    # ISO dates, or empty.
    effective: str
    dated: str
    sections: tuple[Section, ...]
    expires: str = ""
    # Whether it takes effect on a date that is written in a way that could be misread, such as 01/02/2027.
    unclear_date: bool = False

    @cached_property
    def statements(self) -> list[Statement]:
        """What the document lays down, without its history and background."""
        return [statement for section in self.sections if not section.narrative for statement in section.statements]

    @cached_property
    def about(self) -> str:
        """Its title, and the lines that say what it concerns."""
        return ". ".join([self.title, *(s.text for s in self.statements if english("subject").match(s.text))])


def plain(text: str) -> str:
    return " ".join(text.replace("**", "").replace("`", "").split())


def split_sections(text: str) -> list[tuple[str, str]]:
    """Each heading with the text under it. What precedes the first heading has an empty one."""
    first, *parts = _HEADING.split("\n" + text.replace("\r\n", "\n").replace("\r", "\n"))
    return [("", first[1:]), *zip([heading.rstrip(" \t#") for heading in parts[::2]], parts[1::2], strict=True)]


@lru_cache(maxsize=4096)
def table_cells(line: str) -> tuple[str, ...]:
    return tuple(plain(cell) for cell in line.strip().strip("|").split("|"))


@lru_cache(maxsize=512)
def read_document(name: str, text: str) -> Document:
    parts = [(plain(heading), body) for heading, body in split_sections(text) if heading or body.strip()]
    title = parts[0][0] if parts else ""
    # A PDF has nothing under its title: what it says of itself is on its first page.
    paged = len(parts) > 1 and parts[1][0] == "Page 1"
    front, whole = plain(parts[paged][1]) if parts else "", plain(text)
    code, revision = english("document_code").search(front), english("revision").search(f"{front} {title}")
    narrative = english("narrative_heading" if revision else "narrative_heading_of_memo")
    sections = []
    for index, (heading, body) in enumerate(parts):
        labelled = _LABEL.fullmatch(heading)
        citation = name if index == 0 else f"{name} §{labelled[1] if labelled else heading}"
        statements = tuple(_statements(body, heading, citation))
        sections.append(Section(heading, citation, body.strip(), statements, bool(index and narrative.search(heading))))
    if not (code and revision):
        # A numbered revision dates itself at its head. A memo may do so anywhere but in its history.
        front = plain(" ".join(f"{s.heading} {s.text}" for s in sections if not s.narrative))
    in_name = next((str(day.value) for day in dates_in(name.replace("_", " ")) if day.unit == "date"), "")
    return Document(
        name,
        title or name,
        code[1] if code else "",
        int(revision[1]) if revision else 0,
        _date_after("effective", front),
        _date_after("dated", front) or in_name,
        tuple(sections),
        _date_after("expires", front),
        bool(english("unclear_date").search(whole)),
    )


def _date_after(cue: str, text: str) -> str:
    days = (day for day in dates_in(text) if day.unit == "date")
    return next((str(day.value) for day in days if english(cue).search(text[max(0, day.start - 40) : day.start])), "")


def _blocks(body: str) -> Iterator[tuple[str, str]]:
    """Paragraphs, list items and table rows, with wrapped lines joined."""
    kind, text = "", ""
    for line in [*body.split("\n"), ""]:
        stripped = line.strip().removeprefix(">").strip()
        item = _ITEM.match(line)
        labelled = re.match(r"\*\*[^*]+:\*\*", stripped)
        if text and (not stripped or item or labelled or stripped.startswith("|") or kind == "row"):
            yield kind, text
            text = ""
        if not text:
            kind = "row" if stripped.startswith("|") else "item" if item else "paragraph"
        text = f"{text} {line[item.end() :] if item else stripped}".strip()


def _statements(body: str, heading: str, citation: str) -> Iterator[Statement]:
    lead = header = ""
    for kind, text in _blocks(body):
        if not text.strip("|-: "):
            continue
        if kind == "row" and not header:
            header = " | ".join(table_cells(text))
            continue
        cells = table_cells(text) if kind == "row" else ()
        header = header if cells else ""
        opening = PROTOCOL.match(plain(text).lstrip("| "))
        protocol = opening[0] if opening else ""
        cited = f"{citation} {protocol}" if protocol and protocol not in citation else citation
        pieces = SENTENCE_END.split(text) if kind == "paragraph" and not protocol else [text]
        for piece in pieces:
            bold = tuple(plain(part) for part in piece.split("**")[1::2])
            said = " | ".join(cells) if cells else plain(piece)
            yield Statement(said, cited, heading, header or (lead if kind == "item" else ""), bold, protocol, cells)
        if kind == "paragraph":
            lead = plain(pieces[-1])
