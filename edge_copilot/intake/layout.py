"""Finding the table in a grid of cells: its header, and the titles above it."""

import re
from itertools import zip_longest
from typing import TypeVar

from edge_copilot.intake import limits
from edge_copilot.intake.grids import (
    SAMPLE_ROWS,
    GridRow,
    filled,
    is_names,
    of_width,
    shape,
    without_footnotes,
    without_second_table,
    without_totals,
)
from edge_copilot.intake.sheets import RawColumn, RawSheet, Value
from edge_copilot.intake.words import as_text, one_line, words

Cell = TypeVar("Cell", bound=Value)
_YEAR = re.compile(r"(?:19|20)\d\d")
_BRACKETED = re.compile(r"[(\[](.{1,12})[)\]]")


def within_columns(label: str, cells: list[Cell]) -> list[Cell]:
    """A very wide row without its empty end, which a spreadsheet leaves where whole rows were formatted."""
    if not set(cells[limits.COLUMNS :]) <= {None, ""}:
        limits.check(label, len(cells), limits.COLUMNS, "columns")
    return cells[: limits.COLUMNS]


def lay_out(sheet: RawSheet, grid: list[GridRow], *, counted: bool = False) -> RawSheet:
    """Fill the sheet from the grid. Where cells are `counted` by separators, a row of another width is suspect."""
    rows = [row for row in grid if any(cell is not None and str(cell).strip(" \t\x1a\xa0") for cell in row[1])]
    if not rows:
        return sheet
    sample = [[one_line(cell) for cell in cells] for _, cells in rows[:SAMPLE_ROWS]]
    width = max(map(len, sample))
    sample = [cells + [""] * (width - len(cells)) for cells in sample]
    top = _header_row(sample, [line for line, _ in rows[:SAMPLE_ROWS]])
    headers, units, first = _header(sample, top)
    if top:
        sheet.notes.append(f"{sheet.label}: the table starts on line {rows[top][0]}, and what is above was left out.")
    if first == top:
        sheet.notes.append(f"{sheet.label} has no header row, so its columns are numbered. Add one to name them.")
    heading = rows[first - 1][1] if first > top else None
    body = without_footnotes(sheet, [row for row in rows[first:] if row[1] != heading], filled(headers))
    body = without_second_table(sheet, body)
    if counted:
        named = max((index for index, header in enumerate(headers, 1) if header), default=0)
        body = of_width(sheet, body, named, max(len(cells) for _, cells in rows[top : max(first, top + 1)]))
    body = without_totals(sheet, body)
    limits.check_table(sheet.label, len(body), max((len(cells) for _, cells in body), default=0))
    sheet.lines = [line for line, _ in body]
    columns = zip_longest(*(cells for _, cells in body))
    for number, (header, unit, cells) in enumerate(zip_longest(headers, units, columns), 1):
        if header or any(as_text(cell) for cell in cells or ()):
            sheet.columns.append(RawColumn(header or f"column {number}", list(cells or [None] * len(body)), unit or ""))
    return sheet


def _header_row(sample: list[list[str]], lines: list[int]) -> int:
    counts = [filled(cells) for cells in sample]
    # The widest rows, but for a stray one.
    width = sorted(counts)[-1 - len(counts) // 10]
    for index, cells in enumerate(sample[:-1]):
        count, opening = counts[index], next(filter(None, cells), "")
        wider = [later for later in range(index + 1, len(sample)) if counts[later] > count]
        # Export details come as labels with values, often with an empty row before the table.
        apart = bool(wider) and lines[wider[0]] > lines[wider[0] - 1] + 1 and is_names(sample[wider[0]])
        labelled = opening.endswith(":") and count <= 2 and not _is_labels(cells)
        if not ((wider and 2 * count <= width) or (apart and count < width) or labelled):
            return index
    return len(sample) - 1 if is_names(sample[-1]) else 0


def _is_labels(cells: list[str]) -> bool:
    return all(cell.endswith(":") for cell in cells if cell)


def _header(sample: list[list[str]], top: int) -> tuple[list[str], list[str], int]:
    """The columns' names and units, and the index of the first row of data."""
    names, first = sample[top], top + 1
    if _is_data(names, sample[first:]):
        return [""] * len(names), [], top
    below = sample[first] if first < len(sample) else []
    if _completes(names, below, sample[first + 1 :]):
        names, first = _joined(names, below), first + 1
    elif top and filled(sample[top - 1]) > 1 and (_repeats(names) or _completes(names, sample[top - 1], [], False)):
        names = _joined(sample[top - 1], names)
    elif top:
        names = _with_named_years(sample[top - 1], names)
    units: list[str] = []
    below = sample[first] if first < len(sample) else []
    if filled(below) > 1 and all(re.match(r"#[a-z]{2}", cell) for cell in below if cell):
        first += 1  # HXL tags, as KoboToolbox writes them
    elif _is_units(below, sample[first + 1 :]):
        units = [(_BRACKETED.sub(r"\1", cell) if cell.lower() not in words("missing") else "") for cell in below]
        first += 1
    return names, units, first


def _shapes(rows: list[list[str]], index: int) -> set[str]:
    return {shape(cells[index]) for cells in rows if cells[index].lower() not in words("missing")}


def _is_data(cells: list[str], rest: list[list[str]]) -> bool:
    """Whether the first row is like the others in every column, numbers or dates among them."""
    if is_names(cells) or not rest or all(cell.isdigit() and len(cell) < 3 for cell in cells[1:] or ["?"]):
        return False
    return all(not cell or _shapes(rest, index) <= {shape(cell)} for index, cell in enumerate(cells))


def _completes(names: list[str], other: list[str], rest: list[list[str]], proven: bool = True) -> bool:
    """Whether another row of names fills the gaps in this one. It is `proven` by standing over numbers."""
    if not (other and is_names(other) and any(cell and not name for name, cell in zip(names, other, strict=True))):
        return False
    return not proven or any(
        shape(cell) == "text"
        and cell.lower() not in words("missing")
        and _shapes(rest, index) in ({"number"}, {"date"})
        for index, cell in enumerate(other)
    )


def _repeats(names: list[str]) -> bool:
    return len(set(filter(None, names))) < filled(names)


def _joined(groups: list[str], names: list[str]) -> list[str]:
    """A header of two rows. A group's name is put before names that would not do alone."""
    needed = _repeats(names) or any(group and not name for group, name in zip(groups, names, strict=True))
    joined, group = [], ""
    for above, name in zip(groups, names, strict=True):
        group = above or (group if name else "")
        joined.append(f"{group} {name}".strip() if needed and name != group else name)
        group = group if name else ""
    return joined


def _with_named_years(above: list[str], names: list[str]) -> list[str]:
    """What stands over a run of years says what they hold."""
    years = [index for index, name in enumerate(names) if _YEAR.fullmatch(name)]
    groups = [cell for cell in above[max(years[0] - 1, 1) : years[-1] + 1] if cell] if len(years) > 1 else []
    if len(groups) != 1 or re.search(r"\d{4}", groups[0]):
        return names
    return [f"{groups[0]} {name}" if index in years else name for index, name in enumerate(names)]


def _is_units(cells: list[str], rest: list[list[str]]) -> bool:
    said = {index: cell for index, cell in enumerate(cells) if cell.lower() not in words("missing")}
    if any(cells) and set(cells) <= {"", "-"}:  # numbers that have no unit
        return True
    known = words("units") | words("currencies")
    return all(_BRACKETED.fullmatch(cell) or cell.lower() in known for cell in said.values()) and any(
        shape(cell) == "text" and "number" in _shapes(rest, index) for index, cell in said.items()
    )
