"""Colours, fonts and scales that all the visuals share."""

from functools import cache
from typing import Any

from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, MaxNLocator

from edge_copilot.formatting import format_number
from edge_copilot.query.result import Column
from edge_copilot.visuals.cells import plain

INK = "#1f2933"
MUTED = "#5f6b7a"
RULE = "#dfe3e8"
WASH = "#f5f7f9"
OTHER = "#b4bcc6"
# Okabe and Ito's palette, which holds up under the common kinds of colour blindness. Markers repeat the distinction.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
MARKERS = ("o", "s", "^", "D", "v", "P")
RAMP = LinearSegmentedColormap.from_list("ramp", ["#d6e8f5", "#6fb1dc", "#0072b2", "#08304f"])
DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#8a4a00", "#e69f00", "#eeeeea", "#56a0d3", "#08304f"])

# Behind a value, so that a grid line does not strike it through.
BACKING = {"fc": "white", "lw": 0, "pad": 0.5}

# DejaVu Sans ships with matplotlib. The others cover scripts that it lacks, where the system has them.
_FALLBACK_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Arial Unicode MS")


@cache
def settings() -> dict[str, Any]:
    installed = {font.name for font in fontManager.ttflist}
    return {
        # Without this, two dollar signs in a user's text would start a formula.
        "text.parse_math": False,
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "font.size": 9,
        "text.color": INK,
        "text.hinting": "no_hinting",
        "axes.edgecolor": OTHER,
        "axes.labelcolor": MUTED,
        "axes.labelpad": 8,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.spines.left": False,
        "grid.color": RULE,
        "grid.linewidth": 0.7,
        "xtick.color": OTHER,
        "xtick.labelcolor": MUTED,
        "ytick.labelcolor": MUTED,
        "ytick.major.size": 0,
        "ytick.major.pad": 6,
        "svg.hashsalt": "edge-copilot",
    }


def amount(value: float, column: Column) -> str:
    """A value beside its mark. Units longer than a sign are left to the axis title."""
    return plain(format_number(value, column.unit if column.unit in ("USD", "%") else None))


def brief(value: float, column: Column) -> str:
    """A value where there is little room: $12.5k."""
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size * 0.9995 and column.unit != "%":
            sign = ("-" if value < 0 else "") + ("$" if column.unit == "USD" else "")
            return sign + format_number(float(f"{abs(value) / size:.3g}")) + suffix
    return amount(float(f"{value:.3g}"), column)


def number_axis(axis: Axis, column: Column, values: list[float]) -> None:
    whole = all(value == int(value) for value in values)
    axis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))

    def label(tick: float, _: int) -> str:
        ticks = [float(f"{other:.12g}") for other in axis.get_majorticklocs()]
        # Short labels only while they are exact, or neighbouring ticks could read the same.
        if all(float(f"{other:.3g}") == other for other in ticks) and max(map(abs, ticks)) >= 1e4:
            return brief(tick, column)
        return amount(tick, column) if all(round(other, 2) == other for other in ticks) else f"{tick:,.10g}"

    axis.set_major_formatter(FuncFormatter(label))
