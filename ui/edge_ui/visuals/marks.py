"""What the drawn visuals have in common."""

from collections.abc import Awaitable, Callable, Iterable

import flet as ft

from edge_copilot.formatting import format_cell
from edge_copilot.query.result import Cell, Result
from edge_copilot.visuals.cells import cells, column, labels
from edge_ui import widgets as w
from edge_ui.theme import SERIES
from edge_ui.words import Words

say = Words("answers")
Row = list[Cell]
OnRow = Callable[[Row], Awaitable[None]]


def named(result: Result, name: str | None) -> dict[Cell, str]:
    """A column's values, in the order in which they first appear, with their labels."""
    values = list(dict.fromkeys(cells(result, name)))
    return dict(zip(values, labels(values, column(result, name), result), strict=True)) if name else {None: ""}


def amount(result: Result, name: str | None, cell: Cell) -> str:
    return format_cell(cell, column(result, name), result)


def colour(place: int) -> str:
    """Grey once the colours run out, since a colour used twice would say that two things are one."""
    return SERIES[place] if place < len(SERIES) else "#8a96a1"


def legend(entries: Iterable[tuple[str, str]]) -> ft.Control:
    dots = [(ft.Container(width=14, height=14, bgcolor=paint, border_radius=7), label) for label, paint in entries]
    keys = [ft.Row([dot, w.small(label[:40])], tight=True, spacing=6) for dot, label in dots]
    return ft.Row(list[ft.Control](keys), wrap=True, spacing=16, run_spacing=4)


def series_legend(names: dict[Cell, str]) -> list[ft.Control]:
    entries = [(label, colour(place)) for place, label in enumerate(list(names.values())[: len(SERIES)])]
    entries += (
        [(say("others", count=len(names) - len(SERIES)), colour(len(SERIES)))] if len(names) > len(SERIES) else []
    )
    return [legend(entries)] if len(names) > 1 or any(names.values()) else []


class Pages:
    """Some of many things at a time."""

    def __init__(self, count: int, size: int, draw: Callable[[range], list[ft.Control]]) -> None:
        self.count, self.size, self.draw, self.start = count, size, draw, 0
        self.control = w.column(spacing=0)
        self.redraw()

    def redraw(self) -> None:
        end = min(self.start + self.size, self.count)
        self.control.controls = self.draw(range(self.start, end))
        if self.count > self.size:
            back = w.icon_button(
                say("previous_page"), ft.Icons.CHEVRON_LEFT, lambda: self._turn(-1), disabled=not self.start
            )
            on = w.icon_button(
                say("next_page"), ft.Icons.CHEVRON_RIGHT, lambda: self._turn(1), disabled=end == self.count
            )
            where = w.small(say("page", first=self.start + 1, last=end, all=self.count))
            self.control.controls.append(ft.Row([where, back, on], alignment=ft.MainAxisAlignment.END))

    async def _turn(self, way: int) -> None:
        if 0 <= self.start + way * self.size < self.count:
            self.start += way * self.size
            self.redraw()
