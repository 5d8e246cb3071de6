"""From a record to its typed row. The record itself is kept whole in the log."""

import json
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


def table_name(source: str) -> str:
    return f"rows_{source}"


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


def _in_range(number: float) -> float:
    if not -1e15 <= number <= 1e15:
        raise ValueError
    return number


def _number(value: Any) -> float:
    if not isinstance(value, str) or "_" in value:
        raise ValueError
    return _in_range(float(value))


def _trimmed(text: str) -> str | None:
    return text.strip() or None


_QUICK: dict[tuple[str, type], Callable[[Any], Any]] = {
    ("text", str): _trimmed,
    ("number", int): _in_range,
    ("number", float): _in_range,
}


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
        self._columns = [(path, kind, readers[kind]) for path, kind in source.columns.items()]
        self._paths = list(source.columns)
        self._nested = [(index, path) for index, path in enumerate(self._paths) if "." in path]
        self._steps: dict[tuple[type, ...], list[tuple[int, Callable[[Any], Any]]]] = {}
        position = {path: index for index, path in enumerate(source.columns)}
        self._in_path = {name: position[name] for name in re.findall(r"{(\w+)}", source.path)}
        needed = dict.fromkeys([source.key, *self._in_path, "" if source.undated else source.time, *source.required])
        self._required = [(path, position[path]) for path in needed if path]
        self.key_index = position[source.key]
        self._time_index = position.get(source.time)
        self._by_day = source.columns.get(source.time) == "date"
        self._safe_names: set[str] = set()

    def _date(self, value: str) -> str:
        if len(value.strip()) > 10:
            return local_day(read_instant(value, self.zone), self.zone).isoformat()
        day = date.fromisoformat(value.strip())
        # The calendar's first and last days have no start in some time zones.
        return min(max(day, date(1, 1, 2)), date(9999, 12, 30)).isoformat()

    def _plan(self, types: tuple[type, ...]) -> list[tuple[int, Callable[[Any], Any]]]:
        """How to read each column of a record whose values have these types. Few sets of types occur."""
        steps = [
            (index, _QUICK.get((kind, found), read))
            for index, ((_, kind, read), found) in enumerate(zip(self._columns, types, strict=True))
            if found is not type(None) and (kind, found) != ("bool", bool)
        ]
        if len(self._steps) < 10_000:
            self._steps[types] = steps
        return steps

    def row(self, record: Any) -> list[Any]:
        if not isinstance(record, dict):
            raise BadRecord("it is not a JSON object")
        row: list[Any] = list(map(record.get, self._paths))
        for index, path in self._nested:
            row[index] = dig(record, path)
        if "" in row:
            row = [None if value == "" else value for value in row]
        types = tuple(map(type, row))
        for index, read in self._steps.get(types) or self._plan(types):
            try:
                row[index] = read(row[index])
            except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
                path, kind, _ = self._columns[index]
                raise BadRecord(f"{path} must be {_EXPECTED[kind]}, not {row[index]!r:.40}") from None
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
        moment = "" if self._time_index is None else row[self._time_index] or ""
        row.append(day_start(date.fromisoformat(moment), self.zone) if self._by_day and moment else moment)
        return row

    def file(self, row: list[Any]) -> str:
        """Where a row's record belongs in an export."""
        return self.source.records_path.format_map({name: row[index] for name, index in self._in_path.items()})
