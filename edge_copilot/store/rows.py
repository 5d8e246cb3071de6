"""From a record to its typed row. The record itself is kept whole in the log."""

import json
import math
import re
from collections.abc import Callable
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from edge_copilot.packs import Source
from edge_copilot.times import day_start, local_day, read_instant

MAX_ID_LENGTH = 200
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPECTED = {
    "text": "text",
    "number": "a number",
    "bool": "true or false",
    "date": "an ISO date",
    "time": "an ISO time",
}
_UNSAFE_IN_PATH = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.|[. ]$')


class BadRecord(ValueError):
    """The cause of a line being set aside."""


def column_name(path: str) -> str:
    return path.replace(".", "_")


def dig(record: Any, path: str) -> Any:
    for name in path.split("."):
        if record is None:
            return None
        if not isinstance(record, dict):
            raise BadRecord(f"{path.partition('.')[0]} must be an object, not {record!r:.40}")
        record = record.get(name)
    return record


def _text(value: Any) -> str:
    if isinstance(value, dict | list | bool):
        raise ValueError
    return str(value)


def _number(value: Any) -> float:
    number: float = float(value) if isinstance(value, str) else value
    if isinstance(number, bool) or not math.isfinite(number) or abs(number) > 1e15:
        raise ValueError
    return number


class RowMaker:
    """Rows hold the source's columns in order, then the moment from which the record counts."""

    def __init__(self, source: Source, zone: ZoneInfo) -> None:
        self.source, self.zone = source, zone
        readers: dict[str, Callable[[Any], Any]] = {
            "text": _text,
            "number": _number,
            "bool": lambda value: value if isinstance(value, bool) else _TRUTH[str(value).strip().lower()],
            "date": self._date,
            "time": lambda value: read_instant(value, zone),
            "json": lambda value: json.dumps(value) if value != [] else None,
        }
        # A value that already has its column's own type needs no reading, and most do.
        ready = {"text": str, "bool": bool}
        self._columns = [(path, "." in path, ready.get(kind), readers[kind]) for path, kind in source.columns.items()]
        position = {path: index for index, path in enumerate(source.columns)}
        self._in_path = {name: position[name] for name in re.findall(r"{(\w+)}", source.path)}
        needed = dict.fromkeys([source.key, *self._in_path, source.time, *source.required])
        self._required = [(path, position[path]) for path in needed if path]
        self.key_index = position[source.key]
        self._time_index = position.get(source.time)
        self._by_day = source.columns.get(source.time) == "date"
        self._safe_names: set[str] = set()

    def _date(self, value: str) -> str:
        if len(value.strip()) > 10:
            return local_day(read_instant(value, self.zone), self.zone).isoformat()
        return date.fromisoformat(value.strip()).isoformat()

    def row(self, record: Any) -> list[Any]:
        if not isinstance(record, dict):
            raise BadRecord("it is not a JSON object")
        row: list[Any] = []
        for path, nested, ready, read in self._columns:
            value = dig(record, path) if nested else record.get(path)
            if value is not None and type(value) is not ready:
                try:
                    value = None if value == "" else read(value)
                except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
                    expected = _EXPECTED[self.source.columns[path]]
                    raise BadRecord(f"{path} must be {expected}, not {value!r:.40}") from None
            row.append(None if value == "" else value)
        for path, index in self._required:
            if row[index] is None:
                raise BadRecord(f"{path} is missing")
        if len(row[self.key_index]) > MAX_ID_LENGTH:
            raise BadRecord(f"{self.source.key} is over the limit of {MAX_ID_LENGTH} characters")
        for path, index in self._in_path.items():
            if row[index] not in self._safe_names:
                if _UNSAFE_IN_PATH.search(row[index]) or len(row[index]) > MAX_ID_LENGTH:
                    raise BadRecord(f"{path} {row[index]!r:.40} cannot name a folder")
                self._safe_names.add(row[index])
        moment = "" if self._time_index is None else row[self._time_index]
        row.append(day_start(date.fromisoformat(moment), self.zone) if self._by_day else moment)
        return row

    def file(self, row: list[Any]) -> str:
        """Where a row's record belongs in an export."""
        return self.source.path.format_map({name: row[index] for name, index in self._in_path.items()})
