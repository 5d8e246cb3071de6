"""Bars: upright over time, and otherwise flat, so that their labels read level."""

from matplotlib.axes import Axes

from edge_copilot.formatting import MISSING
from edge_copilot.query.result import Column, Result
from edge_copilot.visuals.cells import column, heading, titled
from edge_copilot.visuals.drawing.page import Page
from edge_copilot.visuals.drawing.style import BACKING, COLOURS, INK, MUTED, OTHER, RULE, amount, brief, number_axis
from edge_copilot.visuals.drawing.text import clip, width
from edge_copilot.visuals.grid import Axis, axis, totals
from edge_copilot.visuals.spec import MAX_SERIES, Visual

_MAX_BARS = 24
_MAX_PERIODS = 120


def draw_bars(page: Page, result: Result, visual: Visual) -> None:
    measure = column(result, visual.y)
    stacked = visual.type == "stacked_bar"
    series = axis(result, visual.series, visual.y, MAX_SERIES, pool=measure.additive)
    lanes = 1 if stacked else len(series.labels)
    limit = _MAX_BARS if lanes == 1 else 36 // lanes
    along = axis(result, visual.x, visual.y, limit, periods=_MAX_PERIODS // lanes)
    values = totals(result, visual.y, (visual.x, along), (visual.series, series))
    page.note(along.note, series.note)
    if not values:
        page.message("No values are recorded")
        return
    palette = [*COLOURS[: len(series.labels) - series.pooled], OTHER]
    if visual.series:
        entries = [(label, palette[place], "s") for place, label in enumerate(series.labels)]
        page.legend(heading(column(result, visual.series)), entries)
    page.caption(titled(measure))
    thickness = 0.72 / lanes
    # Each bar's middle, start, length and colour, and how far each lane reaches.
    bars: list[tuple[float, float, float, str]] = []
    ends: dict[float, float] = {}
    for (place, part), value in sorted(values.items()):
        middle = place if stacked else place + (part - (lanes - 1) / 2) * thickness
        bars.append((middle, ends.get(middle, 0), value, palette[part]))
        ends[middle] = ends.get(middle, 0) + value
    middles, starts, lengths, colours = zip(*bars, strict=True)
    style = {"color": colours, "edgecolor": "white", "linewidth": 0.5 if stacked else 0}
    if along.is_time:
        _upright(page, along, ends, measure, lanes).bar(middles, lengths, thickness, starts, **style)  # type: ignore[arg-type]
    else:
        _flat(page, along, ends, measure, lanes).barh(middles, lengths, thickness, starts, **style)  # type: ignore[arg-type]


def _reach(ends: dict[float, float]) -> tuple[float, float]:
    """Bars are compared by length, so their scale always includes zero."""
    low, high = min(0, *ends.values()), max(0, *ends.values())
    return (low, high) if low < high else (0, 1)


def _upright(page: Page, along: Axis, ends: dict[float, float], measure: Column, lanes: int) -> Axes:
    axes = page.axes(3.4, left=0.65, right=0.25)
    low, high = _reach(ends)
    count = len(along.labels)
    padding = 0.6 + max(5 - count, 0) / 2
    axes.set_xlim(-padding, count - 1 + padding)
    axes.set_ylim(low - (high - low) * 0.08 * (low < 0), high + (high - low) * 0.08)
    axes.set_xticks(along.ticks, [along.labels[tick] for tick in along.ticks])
    axes.grid(axis="y")
    axes.axhline(0, color=OTHER, lw=0.8)
    number_axis(axes.yaxis, measure, list(ends.values()))
    if count * lanes <= 16 - 4 * (lanes > 1):
        for middle, end in ends.items():
            offset, align = ((0, 3), "bottom") if end >= 0 else ((0, -3), "top")
            label = brief(end, measure)
            axes.annotate(
                label, (middle, end), offset, textcoords="offset points", ha="center", va=align, size=8, bbox=BACKING
            )
    if len({round(middle) for middle in ends}) < count:
        page.note("Periods with no value are left empty.")
    return axes


def _flat(page: Page, along: Axis, ends: dict[float, float], measure: Column, lanes: int) -> Axes:
    names = [clip(label, 2.6, 9) for label in along.labels]
    amounts = {middle: clip(amount(end, measure), 1.5, 9) for middle, end in ends.items()}
    left = max(width(name, 9) for name in names) + 0.12
    right = max(width(text, 9) for text in amounts.values()) + 0.1
    pitch = max(0.42 if len(names) <= 8 else 0.27, 0.23 * lanes)
    axes = page.axes(pitch * len(names), left, right, below=0)
    axes.set_xlim(*_reach(ends))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_yticks(along.ticks, names, color=INK)
    # Every bar carries its value, so a scale would only repeat them.
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    axes.axvline(0, color=OTHER, lw=0.8, clip_on=False)
    if lanes > 1:
        axes.hlines([place - 0.5 for place in along.ticks[1:]], *axes.get_xlim(), color=RULE, lw=0.7)
    empty = {float(place): MISSING for place in set(along.ticks) - {round(middle) for middle in ends}}
    for middle, text in {**amounts, **empty}.items():
        point = (max(ends.get(middle, 0), 0), middle)
        axes.annotate(text, point, (5, 0), textcoords="offset points", va="center", color=MUTED, annotation_clip=False)
    return axes
