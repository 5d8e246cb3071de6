"""Totals by two groups, as coloured cells."""

from matplotlib.collections import PatchCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle

from edge_copilot.query.result import Result
from edge_copilot.visuals.cells import column
from edge_copilot.visuals.drawing.page import Page
from edge_copilot.visuals.drawing.scale import colour_scale
from edge_copilot.visuals.drawing.style import INK, RULE, brief
from edge_copilot.visuals.drawing.text import clip, width, wrap
from edge_copilot.visuals.grid import axis, totals
from edge_copilot.visuals.spec import Visual

_LUMA = (0.299, 0.587, 0.114)


def draw_heatmap(page: Page, result: Result, visual: Visual) -> None:
    measure = column(result, visual.value)
    across = axis(result, visual.x, visual.value, 16, periods=60)
    down = axis(result, visual.y, visual.value, 24)
    values = totals(result, visual.value, (visual.y, down), (visual.x, across))
    page.note(down.note, across.note)
    if not values:
        page.message("No values are recorded")
        return
    if len(values) < len(down.labels) * len(across.labels):
        page.note("White cells have no value.")
    shade = colour_scale(page, measure, list(values.values()))
    names = [clip(label, 1.9, 9) for label in down.labels]
    left = max(width(name, 9) for name in names) + 0.12
    cell = min((page.room - left - 0.2) / len(across.labels), 1.6)
    headings, slanted = _headings([across.labels[tick] for tick in across.ticks], cell, across.is_time)
    depth = max(width(text, 9) for text in headings) if slanted else 0.16 * max(h.count("\n") + 1 for h in headings)
    height = len(names) * (0.42 if len(names) <= 8 else 0.27)
    axes = page.axes(height, left, page.room - left - cell * len(across.labels), below=depth + 0.14)
    tiles = [Rectangle((col - 0.5, row - 0.5), 1, 1) for row, col in values]
    axes.add_collection(PatchCollection(tiles, fc=[shade(value) for value in values.values()], ec="white", lw=1))
    axes.set(xlim=(-0.5, len(across.labels) - 0.5), ylim=(len(names) - 0.5, -0.5))
    axes.set_xticks(across.ticks, headings, color=INK, rotation=90 if slanted else 0)
    axes.set_yticks(range(len(names)), names, color=INK)
    axes.spines[:].set(visible=True, color=RULE)
    texts = {place: brief(value, measure) for place, value in values.items()}
    if max(width(text, 8) for text in texts.values()) < cell - 0.09:
        for (row, col), text in texts.items():
            dark = (
                sum(part * weight for part, weight in zip(to_rgb(shade(values[row, col])), _LUMA, strict=True)) < 0.52
            )
            axes.text(col, row, text, size=8, ha="center", va="center", color="white" if dark else INK)


def _headings(labels: list[str], cell: float, is_time: bool) -> tuple[list[str], bool]:
    """Column labels, and whether they must be turned on end to fit."""
    if is_time:
        return labels, False
    if all(width(word, 9) <= cell - 0.06 for label in labels for word in label.split()):
        return ["\n".join(wrap(label, cell - 0.16, 9, max_lines=4)) for label in labels], False
    return [clip(label, 1.8, 9) for label in labels], True
