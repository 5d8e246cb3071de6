"""Finding the table in a grid of cells: its header, and the titles, totals and footnotes around it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeVar

from edge_copilot.intake import limits
from edge_copilot.intake.dates import read_moment
from edge_copilot.intake.numbers import read_amount
from edge_copilot.intake.sheets import RawColumn, RawSheet, SetAside, Value
from edge_copilot.intake.words import as_text, one_line, words

GridRow = tuple[int, list[Value]]
Cell = TypeVar("Cell", bound=Value)
_SAMPLE_ROWS = 60
_YEAR = re.compile(r"(19|20)\d\d")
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
    sample = [[one_line(cell) for cell in cells] for _, cells in rows[:_SAMPLE_ROWS]]
    width = max(map(len, sample))
    sample = [cells + [""] * (width - len(cells)) for cells in sample]
    top = _header_row(sample, [line for line, _ in rows[:_SAMPLE_ROWS]])
    headers, units, first = _header(sample, top)
    if top:
        sheet.notes.append(f"{sheet.label}: the table starts on line {rows[top][0]}, and what is above was left out.")
    if first == top:
        sheet.notes.append(f"{sheet.label} has no header row, so its columns are numbered. Add one to name them.")
    heading = rows[first - 1][1] if first > top else None
    body = _without_footnotes(sheet, [row for row in rows[first:] if row[1] != heading], _filled(headers))
    if counted:
        body = _of_width(sheet, body, max(len(cells) for _, cells in rows[top : max(first, top + 1)]))
    body = _without_totals(sheet, body)
    limits.check_table(sheet.label, len(body), max((len(cells) for _, cells in body), default=0))
    sheet.lines = [line for line, _ in body]
    columns = zip_longest(*(cells for _, cells in body))
    for number, (header, unit, cells) in enumerate(zip_longest(headers, units, columns), 1):
        if header or any(as_text(cell) for cell in cells or ()):
            sheet.columns.append(RawColumn(header or f"column {number}", list(cells or [None] * len(body)), unit or ""))
    return sheet


def _filled(cells: Sequence[Value]) -> int:
    return sum(cell not in (None, "") for cell in cells)


def _shape(text: str) -> str:
    return "" if not text else "number" if read_amount(text) else "date" if read_moment(text) else "text"


def _is_names(cells: list[str]) -> bool:
    return all(_shape(cell) in ("", "text") or _YEAR.fullmatch(cell) for cell in cells)


def _header_row(sample: list[list[str]], lines: list[int]) -> int:
    counts = [_filled(cells) for cells in sample]
    # The widest rows, but for a stray one.
    width = sorted(counts)[-1 - len(counts) // 10]
    for index, cells in enumerate(sample[:-1]):
        count, opening = counts[index], next(filter(None, cells), "")
        wider = [later for later in range(index + 1, len(sample)) if counts[later] > count]
        # Export details come as labels with values, often with an empty row before the table.
        apart = bool(wider) and lines[wider[0]] > lines[wider[0] - 1] + 1 and _is_names(sample[wider[0]])
        labelled = opening.endswith(":") and count <= 2 and not _is_labels(cells)
        if not ((wider and 2 * count <= width) or (apart and count < width) or labelled):
            return index
    return len(sample) - 1 if _is_names(sample[-1]) else 0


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
    elif top and _filled(sample[top - 1]) > 1 and (_repeats(names) or _completes(names, sample[top - 1], [], False)):
        names = _joined(sample[top - 1], names)
    units: list[str] = []
    below = sample[first] if first < len(sample) else []
    if _filled(below) > 1 and all(re.match(r"#[a-z]{2}", cell) for cell in below if cell):
        first += 1  # HXL tags, as KoboToolbox writes them
    elif _is_units(below, sample[first + 1 :]):
        units = [(_BRACKETED.sub(r"\1", cell) if cell.lower() not in words("missing") else "") for cell in below]
        first += 1
    return names, units, first


def _shapes(rows: list[list[str]], index: int) -> set[str]:
    return {_shape(cells[index]) for cells in rows if cells[index].lower() not in words("missing")}


def _is_data(cells: list[str], rest: list[list[str]]) -> bool:
    """Whether the first row is like the others in every column, numbers or dates among them."""
    if _is_names(cells) or not rest or all(cell.isdigit() and len(cell) < 3 for cell in cells[1:] or ["?"]):
        return False
    return all(not cell or _shapes(rest, index) <= {_shape(cell)} for index, cell in enumerate(cells))


def _completes(names: list[str], other: list[str], rest: list[list[str]], proven: bool = True) -> bool:
    """Whether another row of names fills the gaps in this one. It is `proven` by standing over numbers."""
    if not (other and _is_names(other) and any(cell and not name for name, cell in zip(names, other, strict=True))):
        return False
    return not proven or any(
        _shape(cell) == "text"
        and cell.lower() not in words("missing")
        and _shapes(rest, index) in ({"number"}, {"date"})
        for index, cell in enumerate(other)
    )


def _repeats(names: list[str]) -> bool:
    return len(set(filter(None, names))) < _filled(names)


def _joined(groups: list[str], names: list[str]) -> list[str]:
    """A header of two rows. A group's name is put before names that would not do alone."""
    needed = _repeats(names) or any(group and not name for group, name in zip(groups, names, strict=True))
    joined, group = [], ""
    for above, name in zip(groups, names, strict=True):
        group = above or (group if name else "")
        joined.append(f"{group} {name}".strip() if needed and name != group else name)
        group = group if name else ""
    return joined


def _is_units(cells: list[str], rest: list[list[str]]) -> bool:
    said = {index: cell for index, cell in enumerate(cells) if cell.lower() not in words("missing")}
    known = words("units") | words("currencies")
    return all(_BRACKETED.fullmatch(cell) or cell.lower() in known for cell in said.values()) and any(
        _shape(cell) == "text" and "number" in _shapes(rest, index) for index, cell in said.items()
    )


def _without_footnotes(sheet: RawSheet, body: list[GridRow], width: int) -> list[GridRow]:
    """Without the rows of one cell that follow the table after a gap."""
    end = len(body)
    while width > 1 and end and _filled(body[end - 1][1]) == 1:
        end -= 1
    start = next((index for index in range(max(end, 1), len(body)) if body[index][0] > body[index - 1][0] + 1), 0)
    if not start or not any(" " in one_line(cell) for cell in body[start][1]):
        return body
    sheet.notes.append(f"{sheet.label}: the text below the table, from line {body[start][0]}, was left out.")
    return body[:start]


def _of_width(sheet: RawSheet, body: list[GridRow], width: int) -> list[GridRow]:
    """Without rows whose cells may have slipped into the wrong columns."""
    widths = Counter(len(cells) for _, cells in body)
    # Some programs leave off the empty cells at the end of each row. A few short rows among full ones are damaged.
    ragged = 5 * sum(count for length, count in widths.items() if length < width) > len(body) or len(body) < 3
    kept = []
    for line, cells in body:
        if (len(cells) < width and not ragged) or any(as_text(cell) for cell in cells[width:]):
            cause = f"it has {len(cells)} cells, and the header has {width}"
            sheet.set_aside.append(SetAside(line, cause, " | ".join(map(as_text, cells))))
        else:
            kept.append((line, cells))
    return kept


def _without_totals(sheet: RawSheet, body: list[GridRow]) -> list[GridRow]:
    kept: list[GridRow] = []
    totals, since = [], 0
    for line, cells in body:
        opening = next((cell for cell in cells if cell not in (None, "")), "")
        named = isinstance(opening, str) and opening.strip(" :").lower() in words("totals")
        if named and kept and len(totals) < limits.TOTALS and _is_total(cells, kept, since):
            totals.append(str(line))
            since = len(kept)
        else:
            kept.append((line, cells))
    if totals:
        sheet.notes.append(f"{sheet.label}: totals are not records, so line {', '.join(totals[:10])} was left out.")
    return kept


def _is_total(cells: list[Value], above: list[GridRow], since: int) -> bool:
    """Whether a row that starts with "Total" is one, and not a record of something so named."""
    texts = [as_text(cell) for cell in cells]
    if sum(_shape(text) in ("text", "date") and text.lower() not in words("missing") for text in texts) > 1:
        return False
    recent = [cells for _, cells in above[-_SAMPLE_ROWS:]]
    for index, text in enumerate(texts + [""] * (len(recent[-1]) - len(texts))):
        if not text and all(_filled(row[index : index + 1]) for row in recent):
            return True
    parts = [rows for rows in (above[since:], above) if 1 < len(rows) <= limits.ROWS // 100]
    return any(_adds_up(text, index, rows) for index, text in enumerate(texts) for rows in parts)


def _adds_up(text: str, index: int, rows: list[GridRow]) -> bool:
    total = read_amount(text)
    amounts = [read_amount(as_text(cells[index])) for _, cells in rows if total and index < len(cells)]
    return total is not None and any(
        math.isclose(stated, sum(amount.by_mark.get(mark, 0) for amount in amounts if amount), rel_tol=1e-3)
        for mark, stated in total.by_mark.items()
    )
