"""Answers as a PDF report, each with its chart, its rows and its citations."""

import io
import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec

from fpdf import FPDF, FontFace
from fpdf.enums import XPos, YPos

from edge_copilot.answer import Answer
from edge_copilot.query.result import Result
from edge_copilot.reports import fonts
from edge_copilot.reports.files import SAY, Exported
from edge_copilot.visuals import render
from edge_copilot.visuals.cells import heading, plain, shown, table_columns
from edge_copilot.visuals.drawing.style import INK, MUTED, RULE, WASH

MOST_ROWS, MOST_COLUMNS, MOST_CITATIONS = 200, 9, 200
# A row must fit on a page.
_MOST_CELL_CHARACTERS = 300
_TABLE_SIZES = (8, 7, 6)
# In millimetres.
_WIDEST_WORD, _PADDING = 35, 1.5
_FAMILY = "sans"
_MARGIN = 18


@dataclass(frozen=True)
class Entry:
    question: str
    answer: Answer
    day: str = ""


@dataclass(frozen=True)
class _Text:
    text: str
    size: float = 10
    bold: bool = False
    colour: str = INK
    space: float = 2


@dataclass(frozen=True)
class _Table:
    rows: list[list[str]]
    aligns: list[str]


_Block = _Text | _Table | bytes


def as_pdf(title: str, entries: Sequence[Entry]) -> Exported:
    blocks: list[_Block] = [_Text(plain(title), 16, bold=True, space=0)]
    for entry in entries:
        blocks += [_Text(line, 12, bold=True, space=8) for line in _lines(entry.question)]
        blocks += [_Text(SAY["asked_on"].format(day=entry.day), 8, colour=MUTED, space=0)] if entry.day else []
        for part in entry.answer.parts or [entry.answer]:
            blocks += _answer(part)
    report = _Report("".join(map(_words, blocks)))
    report.set_title(plain(title))
    for block in blocks:
        report.put(block)
    return Exported(bytes(report.output()), report.warnings)


def _lines(text: str) -> list[str]:
    """Every word, without control characters. `plain` cuts long text short, so it is given a word at a time."""
    return [" ".join(map(plain, line.split())) for line in text.splitlines() if line.strip()]


def _words(block: _Block) -> str:
    if isinstance(block, _Table):
        return "".join(cell for row in block.rows for cell in row)
    return block.text if isinstance(block, _Text) else ""


def _answer(answer: Answer) -> list[_Block]:
    result = answer.result
    blocks: list[_Block] = [_Text(line) for line in _lines(answer.text)]
    if answer.reading:
        blocks.append(_Text(SAY["reading"].format(reading=plain(answer.reading)), 8, colour=MUTED))
    if result and result.rows and result.plan:
        if answer.visual and answer.visual.type not in ("table", "card"):
            blocks.append(render(result, answer.visual))
        blocks += _rows(result)
    unsaid = [quotation for quotation in result.quotations if quotation.text not in answer.text] if result else []
    blocks += [_Text(plain(f"“{each.text}” ({each.citation})"), 9) for each in unsaid[:MOST_ROWS]]
    # Sections of documents come first, so that a long list of records does not crowd them out.
    cited = list(dict.fromkeys([*result.sections, *answer.citations, *result.sources] if result else answer.citations))
    if cited:
        more = [SAY["more_sources"].format(count=len(cited) - MOST_CITATIONS)] if cited[MOST_CITATIONS:] else []
        listed = ", ".join(map(plain, cited[:MOST_CITATIONS] + more))
        blocks += [_Text(SAY["sources"], 9, bold=True, space=3), _Text(listed, 8, space=0)]
    if result and result.id:
        facts = [
            SAY["result"].format(id=result.id),
            result.plan,
            result.today and SAY["as_of"].format(day=result.today),
        ]
        blocks.append(_Text(plain(" · ".join(filter(None, facts))), 7, colour=MUTED))
    return blocks


def _rows(result: Result) -> list[_Block]:
    every = table_columns(result)
    columns, first = every[:MOST_COLUMNS], replace(result, rows=result.rows[:MOST_ROWS])
    places = [result.columns.index(column) for column in columns]
    rows = [[_clipped(shown(row[index], result.columns[index], first)) for index in places] for row in first.rows]
    aligns = ["RIGHT" if column.kind == "number" else "LEFT" for column in columns]
    blocks: list[_Block] = [_Table([[_clipped(heading(column)) for column in columns], *rows], aligns)]
    if len(result.rows) > MOST_ROWS:
        blocks.append(_Text(SAY["more_rows"].format(shown=MOST_ROWS, count=len(result.rows)), 8, colour=MUTED))
    if left := every[MOST_COLUMNS:]:
        blocks.append(_Text(SAY["more_columns"].format(columns=", ".join(map(heading, left))), 8, colour=MUTED))
    return blocks


def _clipped(text: str) -> str:
    return text if len(text) <= _MOST_CELL_CHARACTERS else f"{text[:_MOST_CELL_CHARACTERS]}…"


def _needs_shaping(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL") or unicodedata.category(character) in ("Mn", "Mc")


class _Report(FPDF):
    """A4 pages, with fonts for all of `text`."""

    def __init__(self, text: str) -> None:
        super().__init__(format="A4")
        for library in ("fontTools", "fpdf"):
            logging.getLogger(library).setLevel(logging.ERROR)
        self.warnings: list[str] = []
        self.add_font(_FAMILY, fname=fonts.REGULAR)
        self.add_font(_FAMILY, "B", fonts.BOLD)
        further, missing = fonts.fallbacks(text)
        for number, font in enumerate(further):
            self.add_font(f"further{number}", fname=font)
        self.set_fallback_fonts([_FAMILY, *(f"further{number}" for number in range(len(further)))], exact_match=False)
        self._spelled = {ord(character): f"[U+{ord(character):04X}]" for character in missing}
        if missing:
            self.warnings.append(SAY["warnings"]["no_font"].format(count=len(missing), example=min(missing)))
        if any(map(_needs_shaping, set(text) - missing)):
            if find_spec("uharfbuzz"):
                self.set_text_shaping(True)
            else:
                self.warnings.append(SAY["warnings"]["no_shaping"])
        # Otherwise "{nb}" in a record would become the number of pages.
        self.alias_nb_pages(None)  # type: ignore[arg-type]
        self.set_creator("Edge Copilot")
        self.set_margin(_MARGIN)
        self.add_page()

    def footer(self) -> None:
        self.set_y(-_MARGIN + 4)
        self.set_font(_FAMILY, size=7)
        self.set_text_color(MUTED)
        self.cell(0, 4, SAY["footer"].format(page=self.page_no()), align="C")

    def put(self, block: _Block) -> None:
        if isinstance(block, bytes):
            self.ln(2)
            self.image(io.BytesIO(block), w=self.epw)
        elif isinstance(block, _Table):
            self._table(block)
        else:
            # A heading is kept with what follows it.
            if block.bold and self.will_page_break(30):
                self.add_page()
            self.ln(block.space)
            self.set_font(_FAMILY, "B" if block.bold else "", block.size)
            self.set_text_color(block.colour)
            text = block.text.translate(self._spelled)
            self.multi_cell(0, block.size * 0.5, text, align="L", new_x=XPos.LMARGIN, new_y=YPos.NEXT)

    def _table(self, table: _Table) -> None:
        rows = [[cell.translate(self._spelled)[: 2 * _MOST_CELL_CHARACTERS] for cell in row] for row in table.rows]
        for size in _TABLE_SIZES:
            self.set_font(_FAMILY, "B", size)
            least, most = zip(*map(self._room, zip(*rows, strict=True)), strict=True)
            if sum(least) <= self.epw:
                break
        # No word is broken if that can be helped, and the room that is left goes to the longer texts.
        spare = min(1, max(0, self.epw - sum(least)) / max(1, sum(most) - sum(least)))
        widths = [low + spare * (high - low) for low, high in zip(least, most, strict=True)]
        self.ln(2)
        self.set_font(_FAMILY, size=size)
        self.set_text_color(INK)
        self.set_draw_color(RULE)
        with self.table(
            rows,
            col_widths=widths,
            width=min(self.epw, sum(widths)),
            align="LEFT",
            text_align=table.aligns,
            v_align="TOP",
            line_height=size * 0.45,
            padding=(1, _PADDING),
            borders_layout="HORIZONTAL_LINES",
            headings_style=FontFace(emphasis="BOLD", fill_color=WASH),
        ):
            pass

    def _room(self, cells: tuple[str, ...]) -> tuple[float, float]:
        """The width of a column's longest word, and of its longest cell."""
        word = max((word for cell in cells for word in cell.split()), key=len, default="")
        least, most = self.get_string_width(word), self.get_string_width(max(cells, key=len))
        least = min(least, _WIDEST_WORD) if len(max(cells, key=len)) < 100 else _WIDEST_WORD
        return least + 2 * _PADDING + 1, max(least, most) + 2 * _PADDING + 4
