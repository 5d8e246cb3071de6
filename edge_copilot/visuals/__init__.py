"""Any result, drawn any way that fits its shape. Only drawing loads matplotlib."""

from edge_copilot.visuals.output import render, save_chart
from edge_copilot.visuals.spec import VISUAL_TYPES, Visual, choose_visual, fitting_visuals
from edge_copilot.visuals.terminal import text_table

__all__ = ["VISUAL_TYPES", "Visual", "choose_visual", "fitting_visuals", "render", "save_chart", "text_table"]
