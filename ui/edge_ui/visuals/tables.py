"""Cards, and tables that sort and page."""

from functools import partial

import flet as ft

from edge_copilot.formatting import format_cell
from edge_copilot.query.plan import Compare
from edge_copilot.query.result import Column, Result
from edge_copilot.query.text import parse_plan
from edge_copilot.visuals.cells import heading, shown, table_columns
from edge_ui import widgets as w
from edge_ui.theme import TOUCH
from edge_ui.visuals.marks import OnRow, Pages, Row
from edge_ui.words import Words

say = Words("answers")
_ROWS, _WIDEST_COLUMN, _LETTER = 8, 280, 8.2


def card(result: Result, row: Row | None = None) -> ft.Control:
    if result.value is not None and row is None:
        measure = next((c for c in result.columns if c.role == "measure"), Column("", "", "number"))
        return w.text(format_cell(result.value, measure, result), w.Style.DISPLAY_SMALL, color=ft.Colors.PRIMARY)
    row = row or (result.rows[0] if result.rows else [])
    filled = [
        (c, cell)
        for c, cell in zip(result.columns, row, strict=False)
        if cell is not None and c.kind not in ("lat", "lon")
    ]
    items = [ft.Container(w.labelled(heading(c), shown(cell, c, result)), col={"xs": 6, "md": 4}) for c, cell in filled]
    return ft.ResponsiveRow(list[ft.Control](items), run_spacing=12)


class Table:
    def __init__(self, result: Result, room: float, on_row: OnRow) -> None:
        self.result, self.room, self.on_row, self.rows = result, room, on_row, list(result.rows)
        self.columns = [(result.columns.index(column), column) for column in table_columns(result)]
        # A column with nothing in it, or with what the reading already says, only pushes others off a small screen.
        plan = parse_plan(result.plan)
        fixed = {c.field for c in plan.where if isinstance(c, Compare) and c.op == "="}
        self.columns = [(i, c) for i, c in self.columns if c.role != "detail" or c.kind != "id" or c.name not in fixed]
        self.columns = [
            (i, c) for i, c in self.columns if c.role != "detail" or any(r[i] is not None for r in self.rows)
        ]
        # What was asked for comes first, where it shows without scrolling.
        asked = {name: place for place, name in enumerate(plan.show)}
        self.columns[1:] = sorted(self.columns[1:], key=lambda pair: asked.get(pair[1].name, len(asked)))
        self.sorted_by, self.descending = -1, False
        self._pages = Pages(len(self.rows), _ROWS, self._draw)
        self.control = self._pages.control

    async def _sort(self, index: int) -> None:
        def order(row: Row) -> tuple[float, str]:
            cell = row[index]
            if isinstance(cell, int | float):
                return cell, ""
            return 0, shown(cell, self.result.columns[index], self.result).casefold()

        self.sorted_by, self.descending = index, self.sorted_by == index and not self.descending
        known = sorted((row for row in self.rows if row[index] is not None), key=order, reverse=self.descending)
        self.rows = known + [row for row in self.rows if row[index] is None]
        self._pages.start = 0
        self._pages.redraw()

    def _draw(self, places: range) -> list[ft.Control]:
        rows = [self.rows[place] for place in places]
        texts = [[shown(row[index], column, self.result) for index, column in self.columns] for row in rows]
        letter: float = _LETTER * ft.context.page.session.store.get("text_scale")

        def width_of(place: int, tight: bool) -> float:
            """Where room is short, a time goes below its date."""
            column, values = self.columns[place][1], [words[place] for words in texts]
            values = " ".join(values).split() if tight and column.kind == "time" else values
            title = max(2 + max(map(len, heading(column).split() or [""])), len(heading(column)) // 2 + 3)
            return min(_WIDEST_COLUMN, 20 + letter * max([title, *map(len, values)]))

        widths = [width_of(place, False) for place in range(len(self.columns))]
        if sum(widths) > self.room:
            widths = [width_of(place, True) for place in range(len(self.columns))]
        widths = [width * max(1, self.room / sum(widths)) for width in widths]

        def cell(words: str, place: int, **options: object) -> ft.Control:
            number = self.columns[place][1].kind == "number"
            label = w.small(
                words,
                text_align=ft.TextAlign.RIGHT if number else None,
                max_lines=3,
                overflow=ft.TextOverflow.ELLIPSIS,
                **options,
            )
            return ft.Row([ft.Container(height=TOUCH), ft.Container(label, width=widths[place], padding=6)], spacing=0)

        head: list[ft.Control] = []
        for place, (index, column) in enumerate(self.columns):
            arrow = (" ↓" if self.descending else " ↑") if index == self.sorted_by else ""
            face = cell(heading(column) + arrow, place, weight=ft.FontWeight.W_700)
            head.append(w.tappable(face, say("sort_by", label=column.label), partial(self._sort, index)))
        lines: list[ft.Control] = [ft.Row(head, spacing=0)]
        rule = ft.Border.only(top=ft.BorderSide(1, ft.Colors.OUTLINE_VARIANT))
        for row, words in zip(rows, texts, strict=True):
            face = ft.Row(
                [cell(each, place, color=ft.Colors.ON_SURFACE) for place, each in enumerate(words)], spacing=0
            )
            lines.append(w.tappable(ft.Container(face, border=rule), ", ".join(words), partial(self.on_row, row)))
        wide = sum(widths) > self.room + 1
        grid = ft.Column(lines, spacing=0, margin=ft.Margin.only(bottom=12 if wide else 0))
        return [ft.Row([grid], scroll=ft.ScrollMode.ALWAYS if wide else ft.ScrollMode.AUTO)]
