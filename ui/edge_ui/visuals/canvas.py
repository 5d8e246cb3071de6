"""What lines and maps are drawn on. It scales with its card, and a tap goes to the nearest point."""

import math
from collections.abc import Callable

import flet as ft
import flet.canvas as cv

from edge_copilot.query.result import Result
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.visuals.marks import OnRow, Row
from edge_ui.words import Words

say = Words("answers")
Point = tuple[float, float, str, Row]
Painter = Callable[[float], tuple[list[cv.Shape], list[Point]]]
MOST_POINTS = 3000
_REACH, _MOST_OFFERED = 28, 12


class Canvas:
    """`on_crowd` is given a tap that has too many points near it to list, and says whether it dealt with it."""

    def __init__(
        self,
        paint: Painter,
        size: tuple[float, float],
        label: str,
        on_row: OnRow,
        on_crowd: Callable[[float, float], bool] = lambda x, y: False,
    ) -> None:
        self._paint, self.width, self._on_row, self._on_crowd = paint, size[0], on_row, on_crowd
        shapes, self._points = paint(self.width)
        taps = ft.GestureDetector(on_tap_up=self._tapped, exclude_from_semantics=True)
        self._canvas = cv.Canvas(shapes, height=size[1], on_resize=self._resized, content=taps)
        told = say("same_as_table", label=label)
        self.control = ft.Semantics(content=self._canvas, label=told, image=True, container=True)

    def repaint(self) -> None:
        self._canvas.shapes, self._points = self._paint(self.width)

    def _resized(self, event: cv.CanvasResizeEvent) -> None:
        if abs(event.width - self.width) > 2 and event.width > 0:
            self.width = event.width
            self.repaint()

    async def _tapped(self, event: "ft.TapEvent[ft.GestureDetector]") -> None:
        at = event.local_position or ft.Offset(-99, -99)
        away = sorted(((math.dist((at.x, at.y), p[:2]), p) for p in self._points), key=lambda pair: pair[0])
        near = [(name, row) for distance, (_, _, name, row) in away if distance <= _REACH]

        async def open_one() -> None:
            if len(near) > _MOST_OFFERED and self._on_crowd(at.x, at.y):
                return
            if row := near[0][1] if len(near) == 1 else await dialogs.choose(ft.context.page, say("which_one"), near):
                await self._on_row(row)

        if near:
            await w.handler(open_one)(event)


def words(x: float, y: float, value: str, anchor: ft.Alignment) -> cv.Shape:
    return cv.Text(x, y, value, ft.TextStyle(13, color=w.MUTED), alignment=anchor)


def stroke(paint: str, width: float = 1) -> ft.Paint:
    return ft.Paint(color=paint, stroke_width=width, style=ft.PaintingStyle.STROKE)


def round_step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span)


def too_many(result: Result) -> ft.Control:
    return w.note(say("too_many_points", count=len(result.rows)))
