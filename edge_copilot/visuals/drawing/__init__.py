"""The drawing itself, by matplotlib, with no window and no pyplot."""

import warnings
from collections.abc import Callable
from threading import Lock

import matplotlib.style

from edge_copilot.query.result import Result
from edge_copilot.visuals.cells import cells, is_number
from edge_copilot.visuals.drawing.bars import draw_bars
from edge_copilot.visuals.drawing.card import draw_card
from edge_copilot.visuals.drawing.heatmap import draw_heatmap
from edge_copilot.visuals.drawing.line import draw_line
from edge_copilot.visuals.drawing.map import draw_map
from edge_copilot.visuals.drawing.page import Page
from edge_copilot.visuals.drawing.style import settings
from edge_copilot.visuals.drawing.table import draw_table
from edge_copilot.visuals.spec import Visual

_DRAWERS: dict[str, Callable[[Page, Result, Visual], None]] = {
    "card": draw_card,
    "table": draw_table,
    "line": draw_line,
    "bar": draw_bars,
    "stacked_bar": draw_bars,
    "map": draw_map,
    "heatmap": draw_heatmap,
}
# matplotlib's settings and font objects are shared by the whole process.
_LOCK = Lock()


def draw(result: Result, visual: Visual, reason: str | None, format: str) -> bytes:
    with _LOCK, matplotlib.style.context(["default", settings()]), warnings.catch_warnings():
        # A character that no installed font has is drawn as a box, which says as much as the warning.
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
        page = Page(result, narrow=visual.type == "card")
        page.note(reason)
        measure = visual.value or visual.y
        if not (result.rows and result.columns) and (visual.type != "card" or result.value is None):
            # The noun of a total is that of its groups, which are not what is lacking.
            totalled = any(column.role == "group" for column in result.columns)
            page.message("Nothing matches" if totalled else f"No {result.noun} to show")
        elif result.rows == [[None]]:
            page.message("There is no value")
        elif measure and visual.type != "card" and not any(is_number(cell) for cell in cells(result, measure)):
            page.message("No values are recorded")
        else:
            _DRAWERS[visual.type](page, result, visual)
        return page.finish(format)
