"""A result's cells as values and labels that are safe to show."""

import math
import unicodedata
from typing import TypeGuard

from edge_copilot.formatting import format_cell
from edge_copilot.query.result import Cell, Column, Result

# No table cell, label or title shows more than this, so nothing longer is ever measured.
MAX_TEXT = 2000
_JOINERS = "\u200c\u200d"


def column(result: Result, name: str | None) -> Column:
    return next(column for column in result.columns if column.name == name)


def cells(result: Result, name: str | None) -> list[Cell]:
    """One column's cells. A role that no column plays gives None for every row."""
    if name is None:
        return [None] * len(result.rows)
    index = result.columns.index(column(result, name))
    return [row[index] for row in result.rows]


def is_number(cell: Cell) -> TypeGuard[float]:
    return isinstance(cell, int | float) and math.isfinite(cell)


def plain(text: str) -> str:
    """One line, without the control characters that would drive a terminal, reorder text or break an SVG."""
    clipped = text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "…"
    unsafe = ("Cc", "Cf", "Cs", "Cn")
    line = " ".join(clipped.split())
    return "".join("�" if unicodedata.category(char) in unsafe and char not in _JOINERS else char for char in line)


def shown(cell: Cell, column: Column, result: Result) -> str:
    """A cell for a table. A linked id goes by its name; a row's own id stays, since people look it up."""
    if cell is None and column.role == "group":
        return _lacking(column)
    name = result.names.get(cell) if isinstance(cell, str) and column.kind == "id" else None
    if name is None or name == cell:
        return plain(format_cell(cell, column, result))
    if column.role == "detail":
        return plain(name)
    named_beside = any(other.kind == "text" and name in cells(result, other.name) for other in result.columns)
    return plain(str(cell) if named_beside else f"{cell} ({name})")


def _lacking(column: Column) -> str:
    """The rows with no value, as a headline calls them."""
    return plain(f"no {column.label}")


def labels(values: list[Cell], column: Column, result: Result) -> list[str]:
    """Labels for an axis or legend: names where they tell the values apart, else the values themselves."""
    own = [_lacking(column) if cell is None else format_cell(cell, column, result) for cell in values]
    # A score of 3 is not the asset whose id is 3.
    names = result.names if column.kind == "id" else {}
    named = [names.get(str(cell), text) for cell, text in zip(values, own, strict=True)]
    return [plain(text) or "(blank)" for text in (named if len(set(named)) == len(set(values)) else own)]


def heading(column: Column) -> str:
    return plain(column.label[:1].upper() + column.label[1:])


def titled(column: Column) -> str:
    """An axis title with its unit."""
    label = heading(column)
    return f"{label} ({plain(column.unit)})" if column.unit and column.unit not in label else label


def table_columns(result: Result) -> list[Column]:
    """Coordinates are there for the map, so a table leaves them out unless they are all that it has to say."""
    others = [column for column in result.columns if column.kind not in ("lat", "lon")]
    return others if any(column.role != "key" and column.kind != "text" for column in others) else result.columns
