"""xlsx: a sheet for each worksheet, with cells as the spreadsheet shows them."""

import re
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from edge_copilot.errors import InputError
from edge_copilot.intake import limits
from edge_copilot.intake.grids import GridRow
from edge_copilot.intake.layout import lay_out
from edge_copilot.intake.office import chunks, measure, parsing
from edge_copilot.intake.sheets import Options, RawSheet, Value

_UNNAMED = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|planilha|blad|лист) ?\d*", re.IGNORECASE)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_FAR_ROW = re.compile(rb'row r="(\d{7,12})')
_NOT_WORKED_OUT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_TEXT = re.compile(rb't="str"[^>]*><f[^<]*</f><v(?: ?/>|></v>)')
_CURRENCY = re.compile(r"[€£¥₹]|(?<!\[)\$")
# Spreadsheets write a control character in text as _x000D_.
_ESCAPED = re.compile(r"_x(00[01][\dA-F]|005F)_")


def read_workbook(path: Path, options: Options) -> list[RawSheet]:
    import openpyxl

    sheets: list[RawSheet] = []
    with parsing(path, "an xlsx workbook"):
        measure(path, limits.UNZIPPED_BYTES, limits.WORKBOOK_TAGS)
        with path.open("rb") as file, zipfile.ZipFile(path) as archive:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            limits.check(str(path), len(book.worksheets), limits.SHEETS, "worksheets")
            shown = [page for page in book.worksheets if page.sheet_state == "visible"]
            for page in shown:
                name = path.stem if _UNNAMED.fullmatch(page.title) and not sheets else page.title
                sheet = RawSheet(name, str(path), f'{path}, sheet "{page.title}"' if shown[1:] else str(path))
                _check_rows(sheet.label, archive, page)
                grid = _grid(sheet.label, page)
                _read_markup(sheet, grid, archive, page)
                if lay_out(sheet, grid).columns:
                    sheets.append(sheet)
                cells = sum(len(each.lines) * len(each.columns) for each in sheets)
                limits.check(str(path), cells, limits.CELLS, "cells")
            hidden = [page.title for page in book.worksheets if page not in shown]
    sheets = sheets or [RawSheet(path.stem, str(path), str(path))]
    if hidden:
        sheets[0].notes.append(f"{path}: hidden sheets were left out: {', '.join(hidden)}.")
    return sheets


def _check_rows(label: str, archive: zipfile.ZipFile, page: Any) -> None:
    """openpyxl would walk every empty row up to a far one."""
    for chunk in chunks(archive, page._worksheet_path):
        for line in _FAR_ROW.findall(chunk):
            limits.check(label, int(line) - limits.SPARE_ROWS, limits.ROWS, "rows")


def _grid(label: str, page: Any) -> list[GridRow]:
    # The size that a worksheet states is often wrong, and would cut it short or pad it.
    page.reset_dimensions()
    grid: list[GridRow] = []
    walked = 0
    for line, row in enumerate(page.iter_rows(), 1):
        walked += len(row)
        if line > limits.ROWS or walked > limits.CELLS:
            # Formatting alone may reach a spreadsheet's last row.
            limits.check(label, line - limits.SPARE_ROWS, limits.ROWS, "rows")
            limits.check(label, walked, limits.CELLS, "cells")
        cells = [None if cell.value is None else _value(cell) for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            limits.check(label, len(cells), limits.COLUMNS, "columns")
            grid.append((line, cells))
    return grid


def _value(cell: Any) -> Value:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if "_x00" in value else value
    if isinstance(value, bool):
        return value
    if isinstance(value, datetime):
        # A time is stored as a fraction of a day, and may fall just short of its second.
        return (value + timedelta(microseconds=500_000)).isoformat(timespec="seconds")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.total_seconds() / 3600:.6e} hours"
    return _number(value, cell.number_format or "")


def _number(value: float, style: str) -> Value:
    """A number with what its format adds: leading zeros, a per cent sign or a currency."""
    if len(style) > 1 and not style.strip("0") and isinstance(value, int) and value >= 0:
        return str(value).zfill(len(style))
    # Written with an exponent, 1.234 cannot be taken for a thousand.
    if style.endswith("%"):
        return f"{value * 100:.14e}%"
    if style != "General" and (currency := _CURRENCY.search(style)):
        return f"{value:.14e} {currency[0]}"
    return value


def _read_markup(sheet: RawSheet, grid: list[GridRow], archive: zipfile.ZipFile, page: Any) -> None:
    """What openpyxl's quick reader does not tell: cells merged down a column, and formulas with no result."""
    from openpyxl.utils import column_index_from_string

    rows, filled = dict(grid), 0
    for chunk in chunks(archive, page._worksheet_path):
        if len(_NOT_WORKED_OUT.findall(chunk)) > len(_EMPTY_TEXT.findall(chunk)):
            note = f"{sheet.label} has formulas with no saved result. Open it in a spreadsheet and save it."
            if not any(len(cells) > 1 for cells in rows.values()):
                raise InputError(note)
            sheet.notes[:] = [f"{note} Until then they count as missing."]
        for letters, top, bottom in _MERGED.findall(chunk):
            index = column_index_from_string(letters.decode()) - 1
            filled += max(0, int(bottom) - int(top))
            limits.check(sheet.label, filled, limits.CELLS, "merged cells")
            value = rows.get(int(top), [])[index : index + 1]
            for line in range(int(top) + 1, int(bottom) + 1) if value else ():
                if cells := rows.get(line):
                    cells += [None] * (index + 1 - len(cells))
                    cells[index] = value[0]
