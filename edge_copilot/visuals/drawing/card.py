"""One number, or one record's fields."""

from edge_copilot.formatting import format_number
from edge_copilot.query.result import Result
from edge_copilot.visuals.cells import heading, plain, shown
from edge_copilot.visuals.drawing.page import Page, leading
from edge_copilot.visuals.drawing.style import COLOURS, MUTED
from edge_copilot.visuals.drawing.text import width, wrap
from edge_copilot.visuals.spec import Visual

_MAX_FIELDS = 24
_LABEL_ROOM = 2.1


def draw_card(page: Page, result: Result, visual: Visual) -> None:
    measure = next((column for column in result.columns if column.name == visual.value), None)
    fields = dict(zip(result.columns, result.rows[0], strict=True)) if len(result.rows) == 1 else {}
    if result.value is not None:
        _feature(page, format_number(result.value, measure.unit if measure else None), 36)
    elif measure:
        _feature(page, shown(fields[measure], measure, result), 36)
    elif label := next((column for column in fields if column.name == visual.label), None):
        # Where the title already names the record, the category that it asks for (a status) is the news.
        states = [column for column, cell in fields.items() if column.kind == "category" and cell is not None]
        states = [column for column in states if column.label.casefold() in result.title.casefold()]
        if states and label != states[0] and str(fields[label]) in result.title.split():
            del fields[label]
            label = states[0]
            page.paragraph(heading(label), 10, max_lines=1, color=MUTED)
        _feature(page, shown(fields.pop(label), label, result), 20)
    if measure:
        fields.pop(measure, None)
        if measure.label.casefold() != result.title.casefold():
            page.paragraph(heading(measure), 10, max_lines=2, color=MUTED)
    if fields:
        page.y += 0.12
    for column, cell in list(fields.items())[:_MAX_FIELDS]:
        page.rule()
        names = wrap(heading(column), _LABEL_ROOM - 0.15, 10, max_lines=2)
        values = wrap(shown(cell, column, result), page.room - _LABEL_ROOM, 10, max_lines=12)
        for place, line in enumerate(names):
            page.text(0, page.y + 0.08 + place * leading(10), line, 10, color=MUTED)
        for place, line in enumerate(values):
            page.text(_LABEL_ROOM, page.y + 0.08 + place * leading(10), line, 10)
        page.y += 0.15 + max(len(names), len(values), 1) * leading(10)
    if len(fields) > _MAX_FIELDS:
        page.note(f"Only the first {_MAX_FIELDS} of {len(fields)} fields are shown.")
    page.note(*result.remarks)


def _feature(page: Page, text: str, size: float) -> None:
    fitting = size * page.room / max(width(plain(text), size, bold=True), page.room)
    page.paragraph(text, max(fitting, 12), max_lines=2, bold=True, color=COLOURS[0])
