"""Lines and maps, on a canvas that scales with its card. A tap goes to the nearest point."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import datetime
from itertools import pairwise

import flet as ft
import flet.canvas as cv

from edge_copilot.formatting import format_number
from edge_copilot.query.result import Cell, Result
from edge_copilot.visuals import Visual
from edge_copilot.visuals.cells import cells, column, is_number, titled
from edge_copilot.visuals.periods import periods_of
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.theme import SERIES
from edge_ui.visuals.marks import OnRow, Row, amount, colour, legend, named, series_legend
from edge_ui.words import Words

say = Words("answers")
Point = tuple[float, float, str, Row]
Painter = Callable[[float], tuple[list[cv.Shape], list[Point]]]
_REACH, _MOST_OFFERED, _MOST_POINTS = 28, 12, 3000
_RAMP = ("#a9d3f0", "#6fb1dc", "#2b8fd0", "#e69f00", "#d55e00")


def _canvas(paint: Painter, room: float, height: float, label: str, on_row: OnRow) -> ft.Control:
    shapes, points = paint(room)

    def resized(event: cv.CanvasResizeEvent) -> None:
        nonlocal points, room
        if abs(event.width - room) > 2 and event.width > 0:
            room = event.width
            canvas.shapes, points = paint(room)

    async def tapped(event: "ft.TapEvent[ft.GestureDetector]") -> None:
        at = event.local_position or ft.Offset(-99, -99)
        away = sorted(((math.dist((at.x, at.y), point[:2]), point) for point in points), key=lambda pair: pair[0])
        near = [(name, row) for distance, (_, _, name, row) in away[:_MOST_OFFERED] if distance <= _REACH]

        async def open_one() -> None:
            if row := near[0][1] if len(near) == 1 else await dialogs.choose(ft.context.page, say("which_one"), near):
                await on_row(row)

        if near:
            await w.handler(open_one)(event)

    canvas = cv.Canvas(
        shapes,
        height=height,
        on_resize=resized,
        content=ft.GestureDetector(on_tap_up=tapped, exclude_from_semantics=True),
    )
    return ft.Semantics(content=canvas, label=say("same_as_table", label=label), image=True, container=True)


def _words(x: float, y: float, value: str, anchor: ft.Alignment) -> cv.Shape:
    return cv.Text(x, y, value, ft.TextStyle(13, color=w.MUTED), alignment=anchor)


def _stroke(paint: str, width: float = 1) -> ft.Paint:
    return ft.Paint(color=paint, stroke_width=width, style=ft.PaintingStyle.STROKE)


def _round_step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span)


def _too_many(result: Result) -> ft.Control:
    return w.note(say("too_many_points", count=len(result.rows)))


def line(result: Result, visual: Visual, room: float, on_row: OnRow) -> ft.Control:
    if len(result.rows) > _MOST_POINTS:
        return _too_many(result)
    times, series, measure = cells(result, visual.x), named(result, visual.series), column(result, visual.y)
    periods = periods_of(times)
    lines: dict[Cell, list[Point]] = defaultdict(list)
    for time, part, value, row in zip(
        times, cells(result, visual.series), cells(result, visual.y), result.rows, strict=True
    ):
        if time is not None and is_number(value):
            x = periods.index(str(time)) if periods else datetime.fromisoformat(str(time)).timestamp()
            lines[part].append((x, value, periods.label(int(x)) if periods else amount(result, visual.x, time), row))
    every = sorted((point for points in lines.values() for point in points), key=lambda point: point[0])
    if not every:
        return w.small(say("nothing_dated"))
    values = [0, *(point[1] for point in every)]
    step = _round_step((max(values) - min(values) or 1) / 4)
    ticks = [n * step for n in range(math.floor(min(values) / step), max(1, math.ceil(max(values) / step)) + 1)]
    first, last, height = every[0], every[-1], 240
    left = 12 + 7.5 * max(len(format_number(tick)) for tick in ticks)

    def paint(width: float) -> tuple[list[cv.Shape], list[Point]]:
        def y_of(value: float) -> float:
            return 10 + (height - 38) * (ticks[-1] - value) / (ticks[-1] - ticks[0])

        def x_of(time: float) -> float:
            return left + 6 + (width - left - 14) * (time - first[0]) / (last[0] - first[0] or 1)

        shapes, points = list[cv.Shape](), list[Point]()
        for tick in ticks:
            shapes.append(cv.Line(left, y_of(tick), width, y_of(tick), _stroke(ft.Colors.OUTLINE_VARIANT)))
            shapes.append(_words(left - 6, y_of(tick), format_number(tick), ft.Alignment.CENTER_RIGHT))
        shapes.append(_words(left, height - 20, first[2], ft.Alignment.TOP_LEFT))
        shapes += [_words(width, height - 20, last[2], ft.Alignment.TOP_RIGHT)] if last[0] != first[0] else []
        free = left + 120
        for x, _, when, _ in every if len(first[2]) <= 12 else ():
            if free <= x_of(x) <= width - 130:
                shapes.append(_words(x_of(x), height - 20, when, ft.Alignment.TOP_CENTER))
                free = x_of(x) + 110
        for place, part in enumerate(series):
            own = sorted(lines[part], key=lambda point: point[0])
            for a, b in pairwise(own):
                # A total has no row for a period with no records, and a line across it would claim one.
                if not (periods and measure.additive and b[0] - a[0] > 1):
                    shapes.append(cv.Line(x_of(a[0]), y_of(a[1]), x_of(b[0]), y_of(b[1]), _stroke(colour(place), 2.5)))
            for x, y, when, row in own:
                shapes.append(cv.Circle(x_of(x), y_of(y), 4.5 if len(every) < 80 else 2, ft.Paint(color=colour(place))))
                points.append((x_of(x), y_of(y), f"{series[part]} {when}: {amount(result, visual.y, y)}".strip(), row))
        return shapes, points

    chart = _canvas(paint, room, height, say("line_of", title=result.title), on_row)
    return w.column([w.small(titled(measure)), *series_legend(series), chart], 6)


def _map_paints(result: Result, name: str | None) -> tuple[list[str], list[ft.Control]]:
    values = cells(result, name)
    numbers = [value for value in values if is_number(value)]
    if not (name and numbers and column(result, name).kind == "number"):
        labels = named(result, name)
        names = {value: labels[value] for value, _ in Counter(values).most_common()}
        order = {value: place for place, value in enumerate(names)}
        return [colour(order[value]) for value in values], series_legend(names)
    low, band = min(numbers), (max(numbers) - min(numbers)) / len(_RAMP)
    paints = [
        _RAMP[min(int((v - low) / (band or 1)), len(_RAMP) - 1)] if is_number(v) else colour(len(SERIES))
        for v in values
    ]
    keys = [
        (say("band_from", value=amount(result, name, low + n * band)), paint)
        for n, paint in enumerate(_RAMP if band else _RAMP[:1])
    ]
    return paints, [legend(keys)]


def places(result: Result, visual: Visual, room: float, on_row: OnRow) -> ft.Control:
    if len(result.rows) > _MOST_POINTS:
        return _too_many(result)
    paints, key = _map_paints(result, visual.color)
    roles = (cells(result, name) for name in (visual.lat, visual.lon, visual.label, visual.color))
    found = [
        (
            lat,
            lon,
            f"{name}: {amount(result, visual.color, value)}" if visual.color else str(name),
            str(name),
            paint,
            row,
        )
        for lat, lon, name, value, paint, row in zip(*roles, paints, result.rows, strict=True)
        if is_number(lat) and is_number(lon)
    ]
    if not found:
        return w.small(say("no_positions"))
    # The rare colours are drawn last, where the common one cannot hide them.
    counts = Counter(paints)
    found.sort(key=lambda place: -counts[place[4]])
    lats, lons = [place[0] for place in found], [place[1] for place in found]
    south, north, west, east = min(lats), max(lats), min(lons), max(lons)
    squeeze, height = math.cos(math.radians((south + north) / 2)), 320 if len(found) > 8 else 240

    def paint(width: float) -> tuple[list[cv.Shape], list[Point]]:
        scale = min((width - 90) / max((east - west) * squeeze, 0.005), (height - 80) / max(north - south, 0.005))
        kilometres = _round_step(40 * 111.2 / scale)
        shapes: list[cv.Shape] = [
            cv.Rect(0, 0, width, height, 12, ft.Paint(color=ft.Colors.SURFACE)),
            cv.Line(12, height - 10, 12 + kilometres * scale / 111.2, height - 10, _stroke(w.MUTED, 2)),
            _words(12, height - 14, say("scale", distance=format_number(kilometres, "km")), ft.Alignment.BOTTOM_LEFT),
        ]
        points: list[Point] = []
        for lat, lon, told, _, fill, row in found:
            x = width / 2 + (lon - (west + east) / 2) * squeeze * scale
            y = height / 2 - 6 - (lat - (south + north) / 2) * scale
            shapes.append(cv.Circle(x, y, 8 if len(found) < 100 else 4, ft.Paint(color=fill)))
            points.append((x, y, told, row))
        for own, place in zip(points, found, strict=True) if len(found) <= 30 else ():
            if not any(
                other is not own and abs(other[0] - own[0]) < 84 and abs(other[1] - own[1]) < 48 for other in points
            ):
                shapes.append(_words(own[0], own[1] - 10, place[3][:12], ft.Alignment.BOTTOM_CENTER))
        return shapes, points

    unplaced = len(result.rows) - len(found)
    foot = [w.small(say("unplaced", count=unplaced))] if unplaced else []
    return w.column([*key, _canvas(paint, room, height, say("map_of", title=result.title), on_row), *foot], 6)
