"""The exports of ODK Central and KoboToolbox: plain headers, places, and repeat groups tied to their submissions."""

import re
from collections import Counter
from typing import Any

from edge_copilot.datafiles import wording
from edge_copilot.intake import limits
from edge_copilot.intake.sheets import RawColumn, RawSheet, Value
from edge_copilot.intake.words import as_text, words

SUBMISSION = "submission id"
# Kobo repeats a submission's bookkeeping on each row of its repeat groups.
_COPIED = ("_submission__", "_submission_meta")
_LAST_REPEAT = re.compile(r"([^/\[\]]+)\[\d+\]$")
_NUMBERED = re.compile(r"(?:.*/)?([^/\[\]]+)\[(\d+)\]/(.+)")
_PLACE_PART = re.compile(r"(.+)-(Latitude|Longitude|Altitude|Accuracy)|_(.+)_(latitude|longitude|altitude|precision)")
_GEOPOINT = re.compile(r"(-?\d{1,2}\.\d+) (-?\d{1,3}\.\d+)(?: -?[\d.]+){0,2}")


def untangle(sheets: list[RawSheet]) -> list[RawSheet]:
    """The same sheets, made plain where they are such an export, and any that were folded into their columns."""
    odk, kobo = (wording(__package__, "words.toml")[tool] for tool in ("odk", "kobo"))
    from_odk, from_kobo = ([sheet for sheet in sheets if _is_from(sheet, tool)] for tool in (odk, kobo))
    for sheet in from_odk:
        _link_odk(sheet)
        _make_plain(sheet, odk, "-")
    _link_kobo(from_kobo)
    unfolded = [child for sheet in from_kobo for child in _unfold(sheet)]
    for sheet in from_kobo + unfolded:
        _make_plain(sheet, kobo, "/")
    return sheets + unfolded


def _is_from(sheet: RawSheet, tool: dict[str, Any]) -> bool:
    return all(map(sheet.column, tool["marks"])) and any(map(sheet.column, tool["either"]))


def _key_header(column: RawColumn) -> str:
    """What an ODK key is the id of: uuid:1 is a submission's, and uuid:1/rooms/room[2] a room's."""
    repeat = _LAST_REPEAT.search(as_text(column.cells[0])) if column.cells else None
    return f"{repeat[1]} id" if repeat else SUBMISSION


def _link_odk(sheet: RawSheet) -> None:
    key, parent = sheet.column("KEY"), sheet.column("PARENT_KEY")
    assert key
    key.header, key.role, key.kind = _key_header(key), "key", "text"
    if parent:
        parent.header, parent.role, parent.kind = _key_header(parent), "parent", "text"
        # The file is named FORM-REPEAT.
        sheet.name = key.header.removesuffix(" id") if key.cells else sheet.name.rpartition("-")[2]
        key.header = f"{sheet.name} id"


def _link_kobo(sheets: list[RawSheet]) -> None:
    """Kobo ties rows by their position in one export. The submission's own id is the same in the next."""
    keys: dict[str, tuple[str, dict[str, Value]]] = {}
    for sheet in sheets:
        position = sheet.column("_parent_index")
        if position and any(as_text(cell) not in ("", "-1") for cell in position.cells):
            table = sheet.column("_parent_table_name")
            # A worksheet's name is cut short, so the first sheet is taken where none has the name.
            named = keys.get(as_text(table.cells[0])) if table else None
            header, parents = named or next(iter(keys.values()), (SUBMISSION, {}))
            stated = sheet.column("_submission__id") or position
            cells = [parents.get(as_text(at), own) for at, own in zip(position.cells, stated.cells, strict=True)]
            key = _add_keys(sheet, header, cells)
        elif found := sheet.column("_id") or sheet.column("_uuid") or sheet.column("_index"):
            key = found
        else:
            continue
        index = sheet.column("_index")
        if key.role != "key" or key.header.startswith("_"):
            key.header, key.role, key.kind = SUBMISSION, "key", "text"
        keys[sheet.name] = key.header, dict(zip(map(as_text, index.cells), key.cells, strict=True)) if index else {}


def _add_keys(sheet: RawSheet, parent_header: str, parents: list[Value]) -> RawColumn:
    seen: Counter[str] = Counter()
    key = RawColumn(f"{sheet.name} id", [], role="key", kind="text")
    for parent in map(as_text, parents):
        seen[parent] += 1
        key.cells.append(f"{parent}/{sheet.name}[{seen[parent]}]")
    sheet.columns[:0] = [key, RawColumn(parent_header, parents, role="parent", kind="text")]
    return key


def _unfold(sheet: RawSheet) -> list[RawSheet]:
    """Kobo's older CSV spreads a repeat group over columns, such as rooms[2]/size."""
    key = next((column for column in sheet.columns if column.role == "key"), None)
    groups: dict[str, dict[int, dict[str, RawColumn]]] = {}
    for column in list(sheet.columns) if key else ():
        if found := _NUMBERED.fullmatch(column.header):
            groups.setdefault(found[1], {}).setdefault(int(found[2]), {})[found[3]] = column
    children = []
    for name, repeats in groups.items():
        assert key
        held = [
            (row, repeat)
            for row in range(len(sheet.lines))
            for _, repeat in sorted(repeats.items())
            if any(as_text(column.cells[row]) not in ("", "n/a") for column in repeat.values())
        ]
        child = RawSheet(name, sheet.file, sheet.label, [sheet.lines[row] for row, _ in held])
        headers = dict.fromkeys(header for repeat in repeats.values() for header in repeat)
        limits.check_table(sheet.label, len(held), len(headers))
        for header in headers:
            cells = [repeat[header].cells[row] if header in repeat else None for row, repeat in held]
            child.columns.append(RawColumn(header, cells))
        _add_keys(child, key.header, [key.cells[row] for row, _ in held])
        children.append(child)
    if groups:
        sheet.columns = [column for column in sheet.columns if not _NUMBERED.fullmatch(column.header)]
    return children


def _make_plain(sheet: RawSheet, tool: dict[str, Any], joint: str) -> None:
    sheet.usual_decimal = "."
    headers = {column.header for column in sheet.columns}
    for column in sheet.columns:
        if column.header in tool["system"] or column.header.startswith(_COPIED):
            column.role, column.kind = "system", "text"
        question, _, choice = column.header.rpartition("/")
        # A question with several answers has a column of 0 and 1 for each.
        if question in headers and {as_text(c).lower() for c in column.cells} <= {"", "n/a", "0", "1", "true", "false"}:
            column.header, column.kind = f"{question} {choice}", "yes_no"
    _places(sheet)
    own = [column for column in sheet.columns if not column.role]
    paths = [_path(tool["renamed"].get(column.header, column.header), joint) for column in own]
    groups, leaves = Counter(path[0] for path in paths if path[1:]), Counter(path[-1].lower() for path in paths)
    for column, path in zip(own, paths, strict=True):
        # A label may hold the same mark, as "Pass/fail" does. A group's name comes again.
        grouped = joint == "-" or groups[path[0]] > 1 or path[0].startswith("group")
        # "Name" says little without its group.
        kept = path if leaves[path[-1].lower()] > 1 else path[-2:] if _needs_its_group(path) else path[-1:]
        column.header = " ".join(kept) if grouped else joint.join(path)
        column.group = " ".join(path[: -len(kept)]) if grouped else ""


def _needs_its_group(path: list[str]) -> bool:
    return path[-1].lower() in words("grouped_words") and len(path) > 1 and not path[-2].startswith(("group", "grp"))


def _path(header: str, joint: str) -> list[str]:
    """The names of the groups, which have no spaces, and then the question."""
    groups = re.match(rf"(?:[\w.]+{joint})*", header)
    return header.split(joint, groups[0].count(joint) if groups else 0)


def _places(sheet: RawSheet) -> None:
    """The first geopoint becomes the latitude and longitude. Later ones keep their question's name."""
    parts = [(column, found) for column in sheet.columns if (found := _PLACE_PART.fullmatch(column.header))]
    questions = list(dict.fromkeys(found[1] or found[3] for _, found in parts))
    for column, found in parts:
        question, part = found[1] or found[3], (found[2] or found[4]).lower()
        place = part in ("latitude", "longitude")
        column.header = part if place and question == questions[0] else f"{question} {part}"
        column.role, column.kind = "" if place else "system", "number"
    for column in [column for column in sheet.columns if not column.role]:
        texts = [as_text(cell) for cell in column.cells]
        if any(map(_GEOPOINT.fullmatch, texts[:100])):
            column.role, column.kind = "system", "text"
            if not parts and not sheet.column("latitude"):
                points = [_GEOPOINT.fullmatch(text) for text in texts]
                for group, name in enumerate(("latitude", "longitude"), 1):
                    cells: list[Value] = [float(point[group]) if point else None for point in points]
                    sheet.columns.append(RawColumn(name, cells, kind="number"))
