"""A result as a plain-text table."""

import textwrap
import unicodedata
from itertools import zip_longest

from edge_copilot.query.result import Result
from edge_copilot.visuals.cells import heading, plain, shown

_CELL_WIDTH = 60


def text_table(result: Result, max_rows: int = 40) -> str:
    """Aligned columns under a rule. Long text wraps, and the last line counts any rows that were left out."""
    if not result.rows or not result.columns:
        return f"No {plain(result.noun)}."
    rows = result.rows[: max(max_rows, 0)]
    texts = [[heading(column) for column in result.columns]]
    texts += [[shown(cell, column, result) for cell, column in zip(row, result.columns, strict=True)] for row in rows]
    wrapped = [[textwrap.wrap(text, _CELL_WIDTH, break_on_hyphens=False) or [""] for text in row] for row in texts]
    widths = [max(_width(line) for cell in cells for line in cell) for cells in zip(*wrapped, strict=True)]
    wrapped.insert(1, [["-" * width] for width in widths])
    lines = [
        "  ".join(
            _pad(text, width, right=column.kind in ("number", "lat", "lon"))
            for text, width, column in zip(line, widths, result.columns, strict=True)
        ).rstrip()
        for row in wrapped
        for line in zip_longest(*row, fillvalue="")
    ]
    if left_out := len(result.rows) - len(rows):
        lines.append(f"... and {left_out:,} more ({len(result.rows):,} in all)")
    return "\n".join(lines)


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(char) in ("W", "F") else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Cf")
    )


def _pad(text: str, width: int, right: bool) -> str:
    gap = " " * (width - _width(text))
    return gap + text if right else text + gap
