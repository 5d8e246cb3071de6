"""The first rows of a result, as a ruled table."""

from edge_copilot.query.result import Column, Result
from edge_copilot.visuals.cells import cells, heading, shown, table_columns
from edge_copilot.visuals.drawing.page import Page, leading
from edge_copilot.visuals.drawing.style import INK, MUTED, OTHER
from edge_copilot.visuals.drawing.text import width, wrap
from edge_copilot.visuals.spec import Visual

_MAX_ROWS = 25
_MAX_HEIGHT = 11.0
_MAX_ROOM = 14.0
_SIZE = 9
_GAP = 0.25
# Prose may be wrapped down to this width. Numbers, ids and dates are never broken to save room.
_PROSE = 1.9


def draw_table(page: Page, result: Result, visual: Visual) -> None:
    columns = table_columns(result)
    texts = [[shown(cell, column, result) for cell in cells(result, column.name)[:_MAX_ROWS]] for column in columns]
    widths = _widths(page, columns, texts)
    if len(widths) < len(columns):
        page.note(f"Not shown: {', '.join(column.label for column in columns[len(widths) :])}.")
    _row(page, columns, widths, [heading(column) for column in columns], max_lines=3, bold=True)
    page.rule(OTHER)
    drawn = 0
    for row in zip(*texts, strict=True):
        _row(page, columns, widths, list(row), max_lines=14 if len(result.rows) <= 6 else 4)
        page.rule()
        drawn += 1
        if page.y > _MAX_HEIGHT:
            break
    if drawn < len(result.rows):
        page.note(f"Only the first {drawn} of {len(result.rows):,} rows are shown.")


def _widths(page: Page, columns: list[Column], texts: list[list[str]]) -> list[float]:
    """The widths of the columns that fit, widening the page if they need it."""
    wanted: list[float] = []
    needed: list[float] = []
    for column, column_texts in zip(columns, texts, strict=True):
        body = max(width(text, _SIZE) for text in column_texts)
        head = width(heading(column), _SIZE, bold=True)
        words = [width(word, _SIZE, bold=True) for word in heading(column).split()]
        least = min(max(min(body, _PROSE) if column.kind == "text" else body, head / 2.2, *words, 0.2), 3.0)
        if sum(needed) + least + _GAP * len(needed) > _MAX_ROOM:
            break
        needed.append(least)
        wanted.append(max(body, head, least))
    gaps = _GAP * (len(needed) - 1)
    page.room = max(page.room, sum(needed) + gaps)
    spare = page.room - gaps - sum(needed)
    # Columns that want little get it first, so that only long prose is left to wrap.
    for done, place in enumerate(sorted(range(len(needed)), key=lambda place: wanted[place] - needed[place])):
        extra = min(wanted[place] - needed[place], spare / (len(needed) - done))
        needed[place] += extra
        spare -= extra
    return [least + spare / len(needed) for least in needed]


def _row(
    page: Page, columns: list[Column], widths: list[float], texts: list[str], max_lines: int, bold: bool = False
) -> None:
    x, height = 0.0, 1
    for column, room, text in zip(columns, widths, texts, strict=False):
        lines = wrap(text, room, _SIZE, max_lines, bold)
        right = column.kind in ("number", "lat", "lon") and len(widths) > 1
        style = {"ha": "right" if right else "left", "color": MUTED if bold else INK}
        for place, line in enumerate(lines):
            page.text(x + room * right, page.y + 0.06 + place * leading(_SIZE), line, _SIZE, bold, **style)
        x += room + _GAP
        height = max(height, len(lines))
    page.y += 0.11 + height * leading(_SIZE)
