"""Bars and heat maps. Bars lie flat, so that each is a full line to tap."""

from collections import defaultdict
from functools import partial

import flet as ft

from edge_copilot.formatting import format_number
from edge_copilot.query.result import Cell, Result
from edge_copilot.visuals import Visual
from edge_copilot.visuals.cells import cells, column, is_number, titled
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.theme import SERIES, TOUCH
from edge_ui.visuals.marks import OnRow, Pages, Row, amount, colour, named, series_legend

_LINES, _STEPS = 10, 10_000


def bars(result: Result, visual: Visual, room: float, on_row: OnRow) -> ft.Control:
    across, series = named(result, visual.x), named(result, visual.series)
    paints = {key: colour(place) for place, key in enumerate(series)}
    stacks: dict[tuple[Cell, Cell], list[tuple[Cell, Cell, Row]]] = defaultdict(list)
    roles = (cells(result, name) for name in (visual.x, visual.series, visual.y))
    for x, part, value, row in zip(*roles, result.rows, strict=True):
        stacks[x, None if visual.type == "stacked_bar" else part].append((part, value, row))
    totals = {key: sum(v for _, v, _ in parts if is_number(v)) for key, parts in stacks.items()}
    lowest, keys = min(0, *totals.values()), list(stacks)
    span = max(0, *totals.values()) - lowest or 1

    def share(value: float) -> int:
        return round(abs(value) / span * _STEPS)

    async def tapped(name: str, parts: list[tuple[Cell, Cell, Row]]) -> None:
        # A thin part of a stack is too small for a finger.
        options = [(f"{series[part]}: {amount(result, visual.y, value)}", row) for part, value, row in parts]
        if row := parts[0][2] if len(parts) == 1 else await dialogs.choose(ft.context.page, name, options):
            await on_row(row)

    def bar(key: tuple[Cell, Cell]) -> ft.Control:
        parts, total = sorted(stacks[key], key=lambda part: list(series).index(part[0])), totals[key]
        name = across[key[0]] + (f", {series[key[1]]}" if visual.series and visual.type == "bar" else "")
        value = amount(result, visual.y, total if any(is_number(v) for _, v, _ in parts) else None)
        pieces: list[tuple[int, str | None]] = [(share(min(total, 0) - lowest), None)]
        pieces += [(share(v), paints[part]) for part, v, _ in parts if is_number(v)]
        pieces.append((_STEPS - sum(size for size, _ in pieces), None))
        strip = ft.Row([ft.Container(height=16, bgcolor=paint, expand=n) for n, paint in pieces if n > 0], spacing=0)
        words = ft.Row([w.text(name, expand=True), w.text(value, weight=ft.FontWeight.W_600)])
        face = ft.Container(w.column([words, strip], 2), padding=ft.Padding.symmetric(vertical=5))
        return w.tappable(face, f"{name}: {value}", partial(tapped, name, parts))

    pages = Pages(len(keys), _LINES, lambda shown: [bar(keys[place]) for place in shown])
    return w.column([w.small(titled(column(result, visual.y))), *series_legend(series), pages.control], 6)


def heatmap(result: Result, visual: Visual, room: float, on_row: OnRow) -> ft.Control:
    across, down = named(result, visual.x), named(result, visual.y)
    if column(result, visual.x).kind == "bucket":
        across = dict(sorted(across.items(), key=lambda item: str(item[0])))
    roles = (cells(result, name) for name in (visual.x, visual.y, visual.value))
    found = {(x, y): (value, row) for x, y, value, row in zip(*roles, result.rows, strict=True)}
    largest = max(abs(value) for value, _ in found.values() if is_number(value)) or 1
    xs, ys, side, wide = list(across), list(down), 104 if room < 600 else 160, 92

    def box(content: ft.Control | None, width: int = wide, paint: str | None = None) -> ft.Container:
        return ft.Container(content, width=width, height=TOUCH, bgcolor=paint, alignment=ft.Alignment.CENTER)

    def label(words: str, width: int = wide) -> ft.Control:
        return box(w.small(words, max_lines=2, overflow=ft.TextOverflow.ELLIPSIS), width)

    def cell(x: Cell, y: Cell) -> ft.Control:
        value, row = found.get((x, y), (None, []))
        if not is_number(value):
            return box(None)
        paint = ft.Colors.with_opacity(0.08 + 0.55 * abs(value) / largest, SERIES[value < 0])
        face = box(
            w.small(format_number(round(value) if abs(value) >= 100 else value), color=ft.Colors.ON_SURFACE),
            paint=paint,
        )
        return w.tappable(face, f"{down[y]}, {across[x]}: {amount(result, visual.value, value)}", partial(on_row, row))

    def grid(columns: range) -> list[ft.Control]:
        head = ft.Row([box(None, side), *(label(across[xs[i]]) for i in columns)], spacing=2)

        def lines(shown: range) -> list[ft.Control]:
            rows = ([label(down[ys[j]], side), *(cell(xs[i], ys[j]) for i in columns)] for j in shown)
            return [ft.Row(row, spacing=2, margin=ft.Margin.only(top=2)) for row in rows]

        return [head, Pages(len(ys), _LINES, lines).control]

    pages = Pages(len(xs), max(1, int((room - side) // (wide + 2))), grid)
    return w.column([w.small(titled(column(result, visual.value))), pages.control], 6)
