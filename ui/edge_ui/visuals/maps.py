"""Maps. A tap on a crowd of points zooms in on it."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import flet as ft
import flet.canvas as cv

from edge_copilot.formatting import format_number
from edge_copilot.query.result import Result
from edge_copilot.visuals import Visual
from edge_copilot.visuals.cells import cells, column, is_number
from edge_ui import widgets as w
from edge_ui.theme import SERIES
from edge_ui.visuals.canvas import MOST_POINTS, Canvas, Point, round_step, stroke, too_many, words
from edge_ui.visuals.marks import OnRow, Row, amount, colour, legend, named, series_legend
from edge_ui.words import Words

say = Words("answers")
_RAMP = ("#a9d3f0", "#6fb1dc", "#2b8fd0", "#e69f00", "#d55e00")
_ZOOM, _KM_IN_A_DEGREE, _MOST_NAMED = 4, 111.2, 30
# In points to a degree: about a metre a point. Things that are still crowded then share a place, and are listed.
_CLOSEST = 100_000


class _Place(NamedTuple):
    lat: float
    lon: float
    name: str
    told: str
    paint: str
    row: Row


def _map_paints(result: Result, name: str | None) -> tuple[list[str], list[ft.Control]]:
    values = cells(result, name)
    numbers = [value for value in values if is_number(value)]
    if not (name and numbers and column(result, name).kind == "number"):
        labels = named(result, name)
        # After the commonest, by name: a state then tends to keep its colour from one map to the next.
        common = [value for value, _ in Counter(values).most_common()]
        common[1 : len(SERIES)] = sorted(common[1 : len(SERIES)], key=str)
        names = {value: labels[value] for value in common}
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
    paints, key = _map_paints(result, visual.color)
    roles = (cells(result, name) for name in (visual.lat, visual.lon, visual.label, visual.color))
    found = []
    for lat, lon, label, value, paint, row in zip(*roles, paints, result.rows, strict=True):
        if is_number(lat) and is_number(lon):
            # A bare number says little on a map.
            name = result.names.get(str(label), str(label)) if str(label).isdigit() else str(label)
            told = f"{name}: {amount(result, visual.color, value)}" if visual.color else name
            found.append(_Place(lat, lon, name, told, paint, row))
    if not found:
        return w.small(say("no_positions"))
    if len(found) > MOST_POINTS:
        return too_many(result)
    # The rare colours are drawn last, where the common one cannot hide them.
    counts = Counter(paints)
    found.sort(key=lambda place: -counts[place.paint])
    drawn, unplaced = _Map(found, room, say("map_of", title=result.title), on_row), len(result.rows) - len(found)
    foot = [w.small(say("unplaced", count=unplaced))] if unplaced else []
    return w.column([*key, drawn.canvas.control, drawn.zoom_out, *foot], 6)


class _Map:
    def __init__(self, found: list[_Place], room: float, label: str, on_row: OnRow) -> None:
        lats, lons = [place.lat for place in found], [place.lon for place in found]
        self._found, self._height = found, 240 if len(found) <= 8 else 320 if room < 600 else 440
        self._middle = (min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2
        self._squeeze = max(math.cos(math.radians(self._middle[0])), 0.01)
        self._spans = max(max(lats) - min(lats), 0.005), max((max(lons) - min(lons)) * self._squeeze, 0.005)
        self._centre, self._zoom = self._middle, 1
        self.canvas = Canvas(self._paint, (room, self._height), label, on_row, self._zoom_in)
        self.zoom_out = w.flow([w.button(say("whole_map"), self._show_all, ft.Icons.ZOOM_OUT_MAP)])
        self.zoom_out.visible = False

    def _scale(self, width: float) -> float:
        return self._zoom * min((self._height - 80) / self._spans[0], max(width - 90, 1) / self._spans[1])

    def _zoom_in(self, x: float, y: float) -> bool:
        scale, (lat, lon) = self._scale(self.canvas.width), self._centre
        if scale > _CLOSEST:
            return False
        self._centre = lat - (y - self._height / 2) / scale, lon + (x - self.canvas.width / 2) / scale / self._squeeze
        self._zoom, self.zoom_out.visible = self._zoom * _ZOOM, True
        self.canvas.repaint()
        return True

    async def _show_all(self) -> None:
        self._centre, self._zoom, self.zoom_out.visible = self._middle, 1, False
        self.canvas.repaint()

    def _paint(self, width: float) -> tuple[list[cv.Shape], list[Point]]:
        scale, height, (lat, lon) = self._scale(width), self._height, self._centre
        placed = (
            (width / 2 + (place.lon - lon) * self._squeeze * scale, height / 2 - (place.lat - lat) * scale, place)
            for place in self._found
        )
        inside = [(x, y, place) for x, y, place in placed if 8 <= x <= width - 8 and 8 <= y <= height - 32]
        kilometres = round_step(40 * _KM_IN_A_DEGREE / scale)
        distance = format_number(kilometres, "km") if kilometres >= 1 else format_number(kilometres * 1000, "m")
        shapes: list[cv.Shape] = [
            cv.Rect(0, 0, width, height, 12, ft.Paint(color=ft.Colors.SURFACE)),
            cv.Line(12, height - 10, 12 + kilometres * scale / _KM_IN_A_DEGREE, height - 10, stroke(w.MUTED, 2)),
            words(12, height - 14, say("scale", distance=distance), ft.Alignment.BOTTOM_LEFT),
        ]
        # One shape for each colour, since each shape is a control to compare at every redraw.
        dots: dict[str, list[ft.OffsetValue]] = defaultdict(list)
        for x, y, place in inside:
            dots[place.paint].append((round(x, 1), round(y, 1)))
        for fill, centres in dots.items():
            pen = ft.Paint(color=fill, stroke_width=16 if len(inside) < 100 else 8, stroke_cap=ft.StrokeCap.ROUND)
            shapes.append(cv.Points(centres, cv.PointMode.POINTS, pen))
        for x, y, place in inside if len(inside) <= _MOST_NAMED else ():
            alone = not any(other is not place and abs(a - x) < 84 and abs(b - y) < 48 for a, b, other in inside)
            if alone and 44 <= x <= width - 44 and y >= 28:
                shapes.append(words(x, y - 10, place.name[:12], ft.Alignment.BOTTOM_CENTER))
        return shapes, [(x, y, place.told, place.row) for x, y, place in inside]
