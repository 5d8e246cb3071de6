"""A result as CSV, xlsx or GeoJSON. Numbers are not rounded, and text never becomes a formula."""

import csv
import io
import json
import math
import re
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from edge_copilot.formatting import local_time
from edge_copilot.intake.words import FORMULA_START
from edge_copilot.query.result import Cell, Column, Result
from edge_copilot.reports.files import SAY, Exported
from edge_copilot.visuals.cells import cells, is_number, titled

Plain = Cell | date | datetime
_PLACES = {"lat": "latitude", "lon": "longitude"}
_MOST_CHARACTERS = 32_767
_FIRST_YEAR = 1900
# What XML cannot hold, and text that a spreadsheet would take for the code of such a character.
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[\dA-Fa-f]{4}_)")
_NOT_A_CHARACTER = re.compile("[\ud800-\udfff\ufffe\uffff]")


def as_csv(result: Result) -> Exported:
    headers, _, rows = _table(result)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_in_csv, headers))
    writer.writerows(map(_in_csv, row) for row in rows)
    # Without the mark, Excel takes the file for the Windows code page.
    return Exported(text.getvalue().encode("utf-8-sig"))


def _in_csv(cell: Plain) -> Cell:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, str) and FORMULA_START.match(cell):
        return f"'{cell}"
    return _in_json(cell)


def _in_json(cell: Plain) -> Cell:
    return cell.isoformat().replace("+00:00", "Z") if isinstance(cell, date) else cell


def as_geojson(result: Result) -> Exported:
    headers, columns, rows = _table(result)
    kinds = [column.kind for column in columns]
    place = [kinds.index("lon"), kinds.index("lat")] if {"lon", "lat"} <= set(kinds) else []
    features = []
    for row in rows:
        point = [cell for index in place if is_number(cell := _in_json(row[index]))]
        located = len(point) == 2
        properties = {headers[i]: _in_json(cell) for i, cell in enumerate(row) if not (located and i in place)}
        geometry = {"type": "Point", "coordinates": point} if located else None
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    collection = {"type": "FeatureCollection", "name": result.title, "features": features}
    data = json.dumps(collection, ensure_ascii=False).encode(errors="replace")
    return Exported(data, [] if place else [SAY["warnings"]["no_places"]])


def as_xlsx(result: Result) -> Exported:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    headers, columns, rows = _table(result)
    # A spreadsheet's times have no zone, so the header says which.
    headers = [f"{h} ({result.timezone})" if c.kind == "time" else h for h, c in zip(headers, columns, strict=True)]
    book = Workbook(write_only=True)
    book.properties.creator = "Edge Copilot"
    book.properties.title = _coded(result.title)
    book.properties.description = _coded(" ".join([result.reading, result.headline, *result.remarks]))
    page = book.create_sheet(" ".join(re.findall(r"\w+", result.noun))[:31] or None)
    page.freeze_panes = "A2"
    for index, header in enumerate(headers):
        longest = max(len(str(cell or "")) for cell in [header, *(row[index] for row in rows[:200])])
        page.column_dimensions[get_column_letter(index + 1)].width = min(longest + 3, 60)
    heading = [_in_xlsx(page, header) for header in headers]
    for cell in heading:
        cell.font = Font(bold=True)
    page.append(heading)
    for row in rows:
        page.append([_in_xlsx(page, cell) for cell in row])
    data = io.BytesIO()
    book.save(data)
    cut = sum(isinstance(cell, str) and len(cell) > _MOST_CHARACTERS for row in rows for cell in row)
    return Exported(
        data.getvalue(), [SAY["warnings"]["cut_cells"].format(limit=_MOST_CHARACTERS, count=cut)] * bool(cut)
    )


def _coded(text: str) -> str:
    return _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _in_xlsx(page: Any, value: Plain) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, datetime):
        value = value.replace(tzinfo=None)
    if isinstance(value, date) and value.year <= _FIRST_YEAR:
        value = value.isoformat()
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(page, _coded(value))
    # openpyxl would take "=1+1" for a formula, and "#N/A" for an error. The prefix keeps it text when it is edited.
    cell.data_type = "s"
    if FORMULA_START.match(value):
        cell.quotePrefix = True
    return cell


def _table(result: Result) -> tuple[list[str], list[Column], list[list[Plain]]]:
    """Distinct headers, the columns and the rows. An id is followed by its name, unless the result has that."""
    columns: list[Column] = []
    values: list[list[Plain]] = []
    texts = [cells(result, column.name) for column in result.columns if column.kind == "text"]
    for index, column in enumerate(result.columns):
        own = [row[index] for row in result.rows]
        columns.append(column)
        values.append([_plain(cell, column, result) for cell in own])
        names = [result.names.get(str(cell)) for cell in own] if column.kind == "id" else []
        if any(name not in (None, cell) for name, cell in zip(names, own, strict=False)) and names not in texts:
            columns.append(replace(column, label=SAY["name_column"].format(label=column.label), kind="text"))
            values.append([_plain(name, columns[-1], result) for name in names])
    headers: list[str] = []
    for column in columns:
        header = _PLACES.get(column.kind) or titled(column)
        headers.append(f"{header} {len(headers) + 1}" if header in headers else header)
    return headers, columns, [list(row) for row in zip(*values, strict=True)]


def _plain(cell: Cell, column: Column, result: Result) -> Plain:
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    if column.kind == "bool" and cell in (0, 1):
        return bool(cell)
    if not isinstance(cell, str):
        return cell
    if column.kind in ("date", "time"):
        if moment := local_time(cell, result.timezone):
            return moment.date() if column.kind == "date" else moment
        try:
            return date.fromisoformat(cell)
        except ValueError:
            pass
    return _NOT_A_CHARACTER.sub("\ufffd", cell)
