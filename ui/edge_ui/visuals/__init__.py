"""Results drawn with the app's own controls, so that they follow the theme and each mark can be tapped."""

import flet as ft

from edge_copilot.query.result import Result
from edge_copilot.visuals import Visual
from edge_copilot.visuals.cells import cells, is_number
from edge_ui.visuals.bars import bars, heatmap
from edge_ui.visuals.maps import places
from edge_ui.visuals.marks import OnRow
from edge_ui.visuals.plots import line
from edge_ui.visuals.tables import Table, card


def draw(result: Result, visual: Visual, room: float, on_row: OnRow) -> ft.Control:
    measure = visual.value or visual.y
    if visual.type == "card":
        return card(result)
    if visual.type == "table" or (measure and not any(map(is_number, cells(result, measure)))):
        return Table(result, room, on_row).control
    drawer = {"bar": bars, "stacked_bar": bars, "heatmap": heatmap, "line": line, "map": places}[visual.type]
    return drawer(result, visual, room, on_row)
