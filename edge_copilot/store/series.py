"""What each record knows of its asset and of its neighbours in time, stored with it to spare queries a search.

What it knows of its neighbours is a hint: NULL wherever a question could see other neighbours than those it was made
from, and a pack's SQL then searches. All of it comes from the records alone, never from a document or the clock.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import apsw

from edge_copilot.packs import Pack, Source
from edge_copilot.store.database import quoted
from edge_copilot.store.rows import column_name, table_name
from edge_copilot.times import END_OF_TIME, local_day

_HINTS = ("known_next", "known_days", "known_fall")
# The earliest horizon, in Unix time, at which the hints hold, and then the hints.
Hints = tuple[int | None, str | None, int | None, float | None]
_NONE: Hints = (None, None, None, None)


class _Row(NamedTuple):
    rowid: int
    time: str
    start: str
    until: str
    value: float | None


def copied_name(path: str) -> str:
    return f"copied_{column_name(path)}"


def stored_columns(source: Source) -> list[str]:
    """What a source's table has after its own columns."""
    return [*map(copied_name, source.copies), "_settled", *(f"_{name}" for name in _HINTS)] if source.series else []


def indexed_columns(source: Source) -> list[str]:
    """Of an index that answers most searches and scans of a series without its table, whose rows are wider."""
    asset, time, key, *values = map(column_name, (source.series, source.time, source.key, *source.falling))
    return [asset, time, "_from", "_until", *values, *stored_columns(source), key]


def hint_columns(source: Source) -> str:
    """SQL that adds the hints to a list of a source's columns."""
    hints = (f", iif(_settled <= unixepoch(:horizon), _{name}, NULL) AS {name}" for name in _HINTS)
    return "".join(hints) if source.series else ""


def unhinted_columns(source: Source) -> str:
    """The same columns, for rows in which values were swapped, so that no hint holds."""
    added = [*(f"NULL AS {name}" for name in _HINTS), *(quoted(copied_name(path)) for path in source.copies)]
    return "".join(f", {column}" for column in added) if source.series else ""


class Series:
    def __init__(self, db: apsw.Connection, pack: Pack) -> None:
        self.db, self.pack = db, pack
        # During a large write, by source: each asset that it has touched, and whether its hints are out of date.
        self._touched: dict[str, dict[str, bool]] | None = None

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """An asset's hints are made at its first touch, while its rows are in memory, and at most once more."""
        if self._touched is not None:
            yield
            return
        self._touched = touched = defaultdict[str, dict[str, bool]](dict)
        try:
            yield
        finally:
            self._touched = None
        for name, assets in touched.items():
            self._update(self.pack.sources[name], [asset for asset, stale in assets.items() if stale])

    def touch(self, source: Source, assets: Set[str]) -> None:
        """Call this once these assets have gained or lost rows of a source."""
        owns = source.name == self.pack.assets.source
        for each in (s for s in self.pack.sources.values() if s.copies) if owns else [source]:
            seen = {} if self._touched is None else self._touched[each.name]
            seen.update(dict.fromkeys(assets & seen.keys(), True))
            seen.update(dict.fromkeys(self._update(each, sorted(assets - seen.keys())), False))

    def _update(self, source: Source, assets: list[str]) -> list[str]:
        """Returns those of the assets that have rows."""
        table, stored = table_name(source.name), [quoted(name) for name in stored_columns(source)]
        asset, time = (quoted(column_name(path)) for path in (source.series, source.time))
        value = " - ".join(quoted(column_name(path)) for path in source.falling) or "NULL"
        read = f"""SELECT rowid, {time}, _from, _until, {value}, {", ".join(stored)} FROM {table}
            WHERE {asset} = ? ORDER BY {time}"""
        write = f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in stored)} WHERE rowid = ?"
        filled = []
        for key in assets:
            if rows := list[Any](self.db.execute(read, (key,))):
                hints, copies = _hints([_Row._make(row[:5]) for row in rows], self.pack.zone), self._copies(source, key)
                wanted = ((copies + hints.get(row[0], _NONE), row) for row in rows)
                self.db.executemany(write, [(*values, row[0]) for values, row in wanted if values != row[5:]])
                filled.append(key)
        return filled

    def _copies(self, source: Source, key: str) -> tuple[Any, ...]:
        assets = self.pack.sources[self.pack.assets.source]
        columns = [quoted(column_name(path)) for path in (assets.key, *source.copies)]
        sql = f"SELECT {', '.join(columns)} FROM {table_name(assets.name)} WHERE {columns[0]} = ? AND _until = ?"
        found = self.db.execute(sql, (key, END_OF_TIME)).fetchall()
        return found[0][1:] if found else (None,) * len(source.copies)


def _hints(rows: list[_Row], zone: ZoneInfo) -> dict[int, Hints]:
    """By rowid, for one asset's rows in order of time. Those that a correction has ended get none."""
    # Until its last correction takes effect, a question sees other rows of this asset.
    corrected = max(
        row.until if row.until != END_OF_TIME else row.start if row.start != row.time else "" for row in rows
    )
    rows = [row for row in rows if row.until == END_OF_TIME]
    times = [row.time for row in rows]
    days = [local_day(time, zone).toordinal() for time in times]
    # Records of one moment have no order, so no fall.
    falls = _falls([row.value for row in rows]) if len(set(times)) == len(times) else [None] * len(rows)
    hints: dict[int, Hints] = {}
    for row, day, fall in zip(rows, days, falls, strict=True):
        after = bisect_right(times, row.time)
        later, gap = (times[after], days[after] - day) if after < len(rows) else (None, None)
        settled = datetime.fromisoformat(max(later or row.time, corrected))
        hints[row.rowid] = int(settled.timestamp()), later, gap, fall
    return hints


def _falls(values: list[float | None]) -> list[float | None]:
    """How far each value is below the start of the unbroken fall that leads to it."""
    falls: list[float | None] = []
    peak = last = None
    for value in values:
        if value is None or last is None or value >= last:
            peak = value
        falls.append(0 if peak is None or value is None else peak - value)
        last = value
    return falls
