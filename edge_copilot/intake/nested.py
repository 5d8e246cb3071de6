"""JSON, JSON Lines and GeoJSON. Objects are flattened, and each array of objects becomes a sheet of its own."""

import json
import re
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from edge_copilot.errors import InputError
from edge_copilot.intake import limits
from edge_copilot.intake.geometry import feature_record
from edge_copilot.intake.layout import lay_out
from edge_copilot.intake.sheets import Options, RawColumn, RawSheet, SetAside, Value
from edge_copilot.intake.text import read_text, unfenced
from edge_copilot.intake.words import as_text, names_an_id, one_line, words
from edge_copilot.store import reading
from edge_copilot.store.rows import BadRecord

_NEXT_RECORD = re.compile(r"\}(?=\s*,\s*\{)")
Record = dict[str, Any]
# A record with its line, or with its position in a JSON array, and the key of the record that holds it.
_Item = tuple[int, Record, Value]


def read_json(path: Path, options: Options) -> list[RawSheet]:
    notes: list[str] = []
    text = unfenced(read_text(path, options.encoding, notes)).rstrip(" \t\r\n\x1a")
    limits.check(str(path), text.count(","), limits.CELLS, "cells")
    limits.check(str(path), text.count("{") + text.count("["), limits.JSON_CONTAINERS, "objects and arrays")
    if text.count("{") > limits.ROWS:
        limits.check(str(path), len(_NEXT_RECORD.findall(text)), limits.ROWS, "rows")
    sheets = _Sheets(path)
    if text:
        by_line = path.suffix.lower() in (".jsonl", ".ndjson")
        whole = None if by_line else reading.parse(text.strip(), reading.LENIENT)
        if by_line or (isinstance(whole, BadRecord) and _opens_with_a_record(text)):
            limits.check(str(path), text.count("\n"), limits.ROWS, "rows")
            sheets.add_lines(path.stem, list(reading.json_lines(text, reading.LENIENT)))
        elif isinstance(whole, BadRecord):
            raise InputError(f"{path}: {whole}.")
        else:
            sheets.add_value(path.stem, whole)
    found = sheets.found or [sheets.new(path.stem)]
    found[0].notes[:0] = notes
    return found


def _opens_with_a_record(text: str) -> bool:
    first, _, rest = text.lstrip()[: limits.CELL_CHARACTERS].replace("\r", "\n").partition("\n")
    return bool(rest) and isinstance(reading.parse(first.strip(), reading.LENIENT), dict)


def _is_records(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


class _Sheets:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.found: list[RawSheet] = []
        self.cells = 0

    def new(self, name: str) -> RawSheet:
        limits.check(str(self.path), len(self.found) + 1, limits.SHEETS, "tables")
        label = str(self.path) if name == self.path.stem else f'{self.path}, "{name}"'
        self.found.append(RawSheet(name, str(self.path), label, usual_decimal="."))
        return self.found[-1]

    def add_value(self, name: str, value: Any) -> None:
        if isinstance(value, list):
            if value and all(isinstance(row, list) for row in value):
                limits.check_table(str(self.path), len(value), max(map(len, value)))
                lay_out(self.new(name), [(line, list(map(_cell, row))) for line, row in enumerate(value, 1)])
            else:
                self.add_lines(name, [(position, "", item) for position, item in enumerate(value, 1)])
        elif not isinstance(value, dict):
            raise InputError(f"{self.path} holds a single value, and no records.")
        elif wrapper := next((key for key in value if key.lower() in words("wrappers") and _wraps(value, key)), None):
            _check_coordinates(self.path, value)
            self.add_value(name, _with_header(value, value[wrapper]))
        elif not any(map(names_an_id, value)) and (lists := [key for key in value if _is_records(value[key])]):
            for key in lists:
                self.add_value(one_line(key), value[key])
            if rest := [key for key in value if key not in lists]:
                self.found[0].notes.append(f"{self.path}: beside its records, {', '.join(rest[:10])} was left out.")
        elif len(value) > 1 and _keyed_alike(list(value.values())):
            self.add_value(name, [{"key": key} | record for key, record in value.items()])
        else:
            self.add_value(name, [value])

    def add_lines(self, name: str, lines: list[reading.Line]) -> None:
        sheet = self.new(name)
        items: list[_Item] = []
        for line, text, record in lines:
            if isinstance(record, dict):
                own = feature_record(record)
                items += [(line, own, None)] if any(value not in (None, "") for value in own.values()) else []
            else:
                cause = str(record) if isinstance(record, BadRecord) else "it is not a JSON object"
                sheet.set_aside.append(SetAside(line, cause, text or json.dumps(record)))
        if sheet.set_aside and not items:
            line, cause, _ = sheet.set_aside[0]
            raise InputError(f"{self.path} holds no records. On line {line}, {cause}.")
        self._fill(sheet, items, "")

    def _fill(self, sheet: RawSheet, items: list[_Item], parent_header: str) -> None:
        columns: dict[str, RawColumn] = {}
        children: dict[str, list[tuple[int, Record]]] = defaultdict(list)
        for index, (_, record, _) in enumerate(items):
            for header, value in _flat(record):
                if _is_records(value):
                    children[header] += [(index, _as_record(item)) for item in value if item is not None]
                    continue
                # Keys that differ in case are one column, unless a record has both.
                column = columns.get(slot := header.strip().casefold())
                if column and column.cells[index] is not None:
                    column = columns.get(slot := f"{slot} {header}")
                if column is None:
                    self.cells += len(items)
                    limits.check_table(sheet.label, len(items), len(columns) + 1)
                    limits.check(str(self.path), self.cells, limits.CELLS, "cells")
                    column = columns[slot] = RawColumn(header, [None] * len(items))
                column.cells[index] = _cell(value)
        sheet.lines = [line for line, _, _ in items]
        # An empty array is no column of its own.
        sheet.columns = [c for c in columns.values() if c.header not in children or any(map(as_text, c.cells))]
        if parent_header:
            link = RawColumn(parent_header, [parent for _, _, parent in items], role="parent", kind="text")
            own = [c for c in sheet.columns if (c.header, c.cells) != (link.header, link.cells)]
            sheet.columns = [link, *own]
        if children:
            key = _key(sheet, items)
            for header, held in children.items():
                held_items = [(items[index][0], record, key.cells[index]) for index, record in held]
                self._fill(self.new(one_line(header)), held_items, key.header)


def _wraps(value: Record, key: str) -> bool:
    """Whether an object is only an envelope for what is under this key."""
    held = value[key]
    if isinstance(held, dict):
        return any(inner.lower() in words("wrappers") and _wraps(held, inner) for inner in held)
    named = key == "features" or not any(name.lower() == "id" for name in value)
    return named and isinstance(held, list) and all(isinstance(item, dict | list) for item in held[:1])


def _with_header(envelope: Record, rows: Any) -> Any:
    """Rows that are plain lists, as records under the names that their envelope gives."""
    if not (isinstance(rows, list) and rows and all(isinstance(row, list) for row in rows)):
        return rows
    for key, names in _flat(envelope):
        listed = key.rpartition(" ")[2].lower() in words("header_keys") and isinstance(names, list)
        if listed and all(len(row) == len(names) for row in rows):
            headers = [str(name.get("name") or name.get("id") if isinstance(name, dict) else name) for name in names]
            return [dict(zip(headers, row, strict=True)) for row in rows] if len(set(headers)) == len(names) else rows
    return rows


def _keyed_alike(values: list[Any]) -> bool:
    return all(isinstance(value, dict) and value.keys() & values[0].keys() for value in values)


def _check_coordinates(path: Path, collection: Record) -> None:
    system = json.dumps(collection.get("crs") or "CRS84")
    if not any(name in system for name in ("CRS84", "4326", "4269", "4258", "4283")):
        raise InputError(f"{path} does not give places as longitude and latitude. Export it in WGS 84 (EPSG:4326).")


def _as_record(item: Any) -> Record:
    return item if isinstance(item, dict) else {"value": item}


def _flat(record: Record, prefix: str = "") -> list[tuple[str, Any]]:
    pairs = []
    for key, value in record.items():
        if isinstance(value, dict):
            pairs += _flat(feature_record(value), f"{prefix}{key} ")
        else:
            pairs.append((prefix + key, value))
    return pairs


def _cell(value: Any) -> Value:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "; ".join(filter(None, map(as_text, value))) or None
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _key(sheet: RawSheet, items: list[_Item]) -> RawColumn:
    """The column that names each record for those that it holds. Without one, its content names it."""
    own = (column for column in sheet.columns if column.role != "parent" and names_an_id(column.header))
    key = next((c for c in own if len(set(map(as_text, c.cells)) - {""}) == len(items)), None)
    if key is None:
        seen: Counter[str] = Counter()
        key = RawColumn("id", [])
        for _, record, parent in items:
            digest = sha256(json.dumps([parent, record], sort_keys=True).encode()).hexdigest()[:12]
            seen[digest] += 1
            key.cells.append(f"{digest}-{seen[digest]}")
        sheet.columns.insert(0, key)
    if key.header.lower() in words("id_words"):
        key.header = f"{sheet.name} {key.header}"
    key.role, key.kind = "key", "text"
    return key
