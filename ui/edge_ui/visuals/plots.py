"""Line charts."""

import math
from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise

import flet as ft
import flet.canvas as cv

from edge_copilot.formatting import format_number
from edge_copilot.query.result import Cell, Result
from edge_copilot.visuals import Visual
from edge_copilot.visuals.cells import cells, column, is_number, titled
from edge_copilot.visuals.periods import periods_of
from edge_ui import widgets as w
from edge_ui.visuals.canvas import MOST_POINTS, Canvas, Point, round_step, stroke, too_many, words
from edge_ui.visuals.marks import OnRow, amount, colour, named, series_legend
from edge_ui.words import Words

say = Words("answers")


def line(result: Result, visual: Visual, room: float, on_row: OnRow) -> ft.Control:
    if len(result.rows) > MOST_POINTS:
        return too_many(result)
    times, series, measure = cells(result, visual.x), named(result, visual.series), column(result, visual.y)
    periods = periods_of(times)
    lines: dict[Cell, list[Point]] = defaultdict(list)
    for time, part, value, row in zip(
        times, cells(result, visual.series), cells(result, visual.y), result.rows, strict=True
    ):
        if time is not None and is_number(value):
            x = periods.index(str(time)) if periods else _seconds(str(time))
            lines[part].append((x, value, periods.label(int(x)) if periods else amount(result, visual.x, time), row))
    every = sorted((point for points in lines.values() for point in points), key=lambda point: point[0])
    if not every:
        return w.small(say("nothing_dated"))
    values = [0, *(point[1] for point in every)]
    step = round_step((max(values) - min(values) or 1) / 4)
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
            shapes.append(cv.Line(left, y_of(tick), width, y_of(tick), stroke(ft.Colors.OUTLINE_VARIANT)))
            shapes.append(words(left - 6, y_of(tick), format_number(tick), ft.Alignment.CENTER_RIGHT))
        shapes.append(words(left, height - 20, first[2], ft.Alignment.TOP_LEFT))
        shapes += [words(width, height - 20, last[2], ft.Alignment.TOP_RIGHT)] if last[0] != first[0] else []
        free = left + 120
        for x, _, when, _ in every if len(first[2]) <= 12 else ():
            if free <= x_of(x) <= width - 130:
                shapes.append(words(x_of(x), height - 20, when, ft.Alignment.TOP_CENTER))
                free = x_of(x) + 110
        for place, part in enumerate(series):
            own = sorted(lines[part], key=lambda point: point[0])
            for a, b in pairwise(own):
                # A total has no row for a period with no records, and a line across it would claim one.
                if not (periods and measure.additive and b[0] - a[0] > 1):
                    shapes.append(cv.Line(x_of(a[0]), y_of(a[1]), x_of(b[0]), y_of(b[1]), stroke(colour(place), 2.5)))
            for x, y, when, row in own:
                shapes.append(cv.Circle(x_of(x), y_of(y), 4.5 if len(every) < 80 else 2, ft.Paint(color=colour(place))))
                points.append((x_of(x), y_of(y), f"{series[part]} {when}: {amount(result, visual.y, y)}".strip(), row))
        return shapes, points

    chart = Canvas(paint, (room, height), say("line_of", title=result.title), on_row).control
    undated = len(result.rows) - len(every)
    foot = [w.small(say("undated", count=undated))] if undated else []
    return w.column([w.small(titled(measure)), *series_legend(series), chart, *foot], 6)


def _seconds(moment: str) -> float:
    """A day is taken in UTC, since Windows has no local time before 1970."""
    parsed = datetime.fromisoformat(moment)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
