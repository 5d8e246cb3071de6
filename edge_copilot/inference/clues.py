"""What files say about their tables besides the cells: names, words among numbers, and a dictionary of columns."""

import re
from collections import defaultdict
from pathlib import Path

from edge_copilot.inference.tables import nouns_in
from edge_copilot.inference.vocabulary import thing_in
from edge_copilot.intake import Column, Sheet
from edge_copilot.packs import Pack
from edge_copilot.store.sheets import column_names, slug, source_for

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_WORDED = re.compile(r"\D{2,}")
YEAR, MARK = "year", "mark"


def add_years(sheets: list[Sheet], pack: Pack | None) -> None:
    """Where each year has a sheet of its own with no dates in it, its rows get that year."""
    series: dict[tuple[str, ...], list[tuple[Sheet, str]]] = defaultdict(list)
    for sheet in sheets:
        dated = any(column.kind in ("date", "time") for column in sheet.columns) or YEAR in column_names(sheet)
        if not dated and len(years := _YEAR.findall(sheet.name)) == 1:
            series[tuple(nouns_in(sheet.name))].append((sheet, years[0]))
    for members in series.values():
        several = len({year for _, year in members}) > 1
        for sheet, year in members:
            dated_sheet = Sheet(sheet.name, sheet.file, [*sheet.columns, Column(YEAR, "date")], sheet.rows)
            source = source_for(dated_sheet, pack) if pack else None
            if source.time == YEAR if source else several:
                sheet.columns = dated_sheet.columns
                sheet.rows = [row._replace(values=(*row.values, f"{year}-01-01")) for row in sheet.rows]


def nouns_around(sheets: list[Sheet]) -> list[str]:
    """Of the folders, and of workbooks. A folder that is only called "data" may lie in one that names the things."""
    found: list[str] = []
    for folder in dict.fromkeys(Path(sheet.file).parent for sheet in sheets):
        outer = nouns_in(folder.parent.name)
        found += nouns_in(folder.name) or (outer if thing_in(outer) not in ("", "home") else [])
    for sheet in sheets:
        named = nouns_in(Path(sheet.file).stem)
        found += named if named != nouns_in(sheet.name) else []
    return list(dict.fromkeys(found))


def add_marks(sheets: list[Sheet], pack: Pack | None) -> None:
    """Words that often stand in for a column's number, such as "Exempt", become a column beside it."""
    for sheet in sheets:
        source = source_for(sheet, pack) if pack else None
        odd = {header for row in sheet.rows for header, _ in row.odd}
        for header in [
            c.header for c in sheet.columns if c.kind in ("integer", "number") and (source or c.header in odd)
        ]:
            added = f"{header} {MARK}"
            if slug(added) in column_names(sheet) or (source and slug(added) not in source.columns):
                continue
            marks = [dict(row.odd).get(header) for row in sheet.rows]
            if source or sum(bool(_WORDED.fullmatch(mark)) for mark in marks if mark) >= max(3, len(marks) / 100):
                sheet.columns = [*sheet.columns, Column(added, "text")]
                sheet.rows = [r._replace(values=(*r.values, mark)) for r, mark in zip(sheet.rows, marks, strict=True)]


def take_dictionaries(sheets: list[Sheet]) -> dict[str, str]:
    """What each column means, by a sheet that lists the others' headers. Such a sheet is left with no rows."""
    meanings: dict[str, str] = {}
    for sheet in (sheet for sheet in sheets if 3 <= len(sheet.rows) <= 1000):
        headers = {name for other in sheets if other is not sheet for name in column_names(other)}
        texts = [index for index, column in enumerate(sheet.columns) if column.kind == "text"]
        for index in texts[:2] if headers else ():
            names = [slug(str(row.values[index])) for row in sheet.rows]
            if len(headers.intersection(names)) >= max(3, 0.6 * len(set(names))):
                said = [[str(row.values[other] or "") for row in sheet.rows] for other in texts if other != index]
                meanings |= dict(zip(names, max(said, key=lambda values: len(set(values)), default=[]), strict=False))
                sheet.rows = []
                break
    return meanings
