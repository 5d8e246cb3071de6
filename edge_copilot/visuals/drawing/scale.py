"""A colour scale for numbers, and its key."""

from collections.abc import Callable

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_hex

from edge_copilot.query.result import Column
from edge_copilot.visuals.cells import titled
from edge_copilot.visuals.drawing.page import Page
from edge_copilot.visuals.drawing.style import DIVERGING, RAMP, number_axis


def colour_scale(page: Page, measure: Column, values: list[float]) -> Callable[[float], str]:
    """Draw the key, and return each value's colour. Negative values take a hue of their own."""
    low, high = min(values), max(values)
    if low < 0:
        reach = max(-low, high)
        scale = ScalarMappable(Normalize(-reach, reach), DIVERGING)
    else:
        scale = ScalarMappable(Normalize(0 if measure.additive or low == high else low, high or 1), RAMP)
    page.caption(titled(measure))
    page.y -= 0.06
    key = page.figure.colorbar(scale, cax=page.axes(0.1, 0.05, page.room - 3.2, below=0.42), orientation="horizontal")
    key.outline.set_visible(False)
    key.ax.tick_params(labelsize=8, length=2)
    number_axis(key.ax.xaxis, measure, values)
    return lambda value: to_hex(scale.to_rgba(np.array([value]))[0])
