import subprocess
import sys
from dataclasses import replace

import pytest
from visuals import shapes

from edge_copilot.visuals import choose_visual, fitting_visuals


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (shapes.NUMBER, {"type": "card", "value": "cost"}),
        (shapes.RECORD, {"type": "card", "label": "lift"}),
        (shapes.READINGS, {"type": "table"}),
        (shapes.PLACES, {"type": "map", "lat": "lat", "lon": "lon", "color": "status", "label": "lift"}),
        (shapes.BY_SITE, {"type": "bar", "x": "site", "y": "cost"}),
        (shapes.BY_MONTH, {"type": "line", "x": "month", "y": "cost"}),
        (shapes.BY_BOTH, {"type": "stacked_bar", "x": "month", "y": "cost", "series": "kind"}),
        (shapes.MEANS, {"type": "heatmap", "x": "site", "y": "kind", "value": "cost"}),
        (shapes.QUOTED, {"type": "table"}),
        (replace(shapes.BY_SITE, rows=[]), {"type": "table"}),
    ],
)
def test_the_shape_picks_the_visual(result, expected):
    visual, reason = choose_visual(result)
    assert (visual.to_json(), reason) == (expected, None)


@pytest.mark.parametrize(
    ("result", "asked", "why"),
    [
        (shapes.BY_SITE, "line", "dates"),
        (shapes.BY_SITE, "map", "latitude"),
        (shapes.BY_SITE, "heatmap", "two groups"),
        (shapes.BY_SITE, "card", "one row"),
        (shapes.BY_SITE, "pie", "no visual called 'pie'"),
        (shapes.PLACES, "bar", "numbers"),
        (shapes.MEANS, "stacked_bar", "added up"),
        (replace(shapes.BY_BOTH, rows=[["a", "2026-01", -1]]), "stacked_bar", "negative"),
    ],
)
def test_a_misfit_gives_the_table_and_a_reason(result, asked, why):
    visual, reason = choose_visual(result, asked)
    assert visual.type == "table"
    assert why in reason


def test_a_dated_list_can_be_a_line_or_bars():
    assert [visual.type for visual in fitting_visuals(shapes.READINGS)] == ["table", "line", "bar"]


def test_choosing_does_not_load_matplotlib():
    script = (
        "import sys; from edge_copilot.visuals import *; from edge_copilot.query.result import Result;"
        "r = Result([], []); choose_visual(r); text_table(r); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
