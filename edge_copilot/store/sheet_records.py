"""From a sheet's rows to the records of its source, and of the sources that are split off it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from edge_copilot.intake import Sheet
from edge_copilot.packs import Source
from edge_copilot.store.database import quoted
from edge_copilot.store.identities import Frame, made_ids, with_stored_ids
from edge_copilot.store.ingest import Ingest
from edge_copilot.store.log import BATCH, Entry
from edge_copilot.store.reading import parse
from edge_copilot.store.report import ImportReport
from edge_copilot.store.rows import BadRecord, column_name, table_name
from edge_copilot.store.sheets import column_names, year_column
from edge_copilot.store.versions import standing
from edge_copilot.times import read_instant

# The key under which a record keeps the cells that did not fit their column.
UNREAD = "unread_cells"
Record = dict[str, Any]


def _as_text(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(_as_number(value))


def _as_number(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_json(value: Any) -> Any:
    parsed = parse(value) if isinstance(value, str) and value[:1] in "[{" else value
    return value if isinstance(parsed, BadRecord) else parsed


_CONVERTERS: dict[str, Callable[[Any], Any]] = {"text": _as_text, "number": _as_number, "json": _as_json}


def _converted(values: list[Any], kind: str) -> list[Any]:
    if kind not in _CONVERTERS:
        return values
    known = {value: None if value is None else _CONVERTERS[kind](value) for value in set(values)}
    return list(map(known.__getitem__, values))


class SheetRecords:
    def __init__(self, run: Ingest) -> None:
        self.run, self.store, self.pack = run, run.store, run.pack
        self.present: dict[str, set[str]] = defaultdict(set)
        self.newest: dict[str, str] = defaultdict(str)
        # Sources whose absent records say nothing: a line was set aside, or nothing of theirs was known before.
        self.faulty: set[str] = set()
        self.overlapping: set[str] = set()

    def load(self, sheet: Sheet, source: Source) -> None:
        run, rejected = self.run, self.run.report.rejected
        run.db.execute("DELETE FROM set_aside WHERE file = ?", (sheet.file,))
        for line, cause, text in sheet.set_aside:
            run.set_aside(sheet.file, line, cause, text)
        columns = zip(column_names(sheet, source), zip(*(row.values for row in sheet.rows), strict=True), strict=False)
        frame = {name: _converted(list(values), source.columns.get(name, "number")) for name, values in columns}
        parts = [other for other in self.pack.sources.values() if other.split_from == source.name]
        for each in (source, *parts):
            self._respell(each, frame)
        for part in parts:
            if not part.by_year:
                self._load_repeated(sheet, source, part, frame)
        frame[source.key] = self._keys(sheet, source, frame)
        if any(row.odd for row in sheet.rows):
            frame[UNREAD] = [dict(row.odd) or None for row in sheet.rows]
        self._write(sheet, source, frame, [row.line for row in sheet.rows])
        for part in parts:
            if part.by_year:
                self._load_years(sheet, source, part, frame)
        if run.report.rejected > rejected:
            self.faulty |= {source.name, *(part.name for part in parts)}

    def finish(self) -> None:
        for name, present in self.present.items():
            source = self.pack.sources[name]
            self.run.newest = max(self.run.newest, self.newest[name])
            telling = self.run.replace or (name in self.overlapping and not source.split_from)
            if telling and name not in self.faulty and "{" not in source.path:
                self.run.note_absent(name, source.records_path, present, self.newest[name])

    def _respell(self, source: Source, frame: Frame) -> None:
        """A category or a link that differs from a stored one only in letter case takes its spelling."""
        for topic in (topic for topic in self.pack.topics.values() if topic.source == source.name):
            wanted = {source.key: [(source, source.key)]} if topic.entity else {}
            for field in topic.fields.values():
                name, linked = field.column or field.name, self.pack.topics.get(field.link)
                if (linked or field.type == "category") and not (field.sql or field.through or field.match):
                    parent = self.pack.sources.get(linked.source) if linked else None
                    wanted[name] = [(source, name), *([(parent, parent.key)] if parent else [])]
            for name in wanted.keys() & frame.keys():
                stored = [text for holder, column in wanted[name] for text in self._stored(holder, column)]
                usual = {text.casefold(): text for text in stored} | {
                    text: text for text in stored[::-1] if name == source.key
                }
                spelt = {
                    v: usual.get(v if v in usual else str(v).casefold(), v) for v in set(frame[name]) if v is not None
                }
                frame[name] = list(map(spelt.get, frame[name]))

    def _stored(self, source: Source, column: str) -> list[str]:
        sql = f"SELECT DISTINCT {quoted(column_name(column))} FROM {table_name(source.name)} ORDER BY 1"
        return [text for (text,) in self.run.db.execute(sql) if isinstance(text, str)]

    def _keys(self, sheet: Sheet, source: Source, frame: Frame) -> list[Any]:
        keys = list(frame.get(source.key) or [None] * len(sheet.rows))
        if source.identity and (rows := [row for row, key in enumerate(keys) if key is None]):
            lacking = frame if len(rows) == len(keys) else {n: [v[row] for row in rows] for n, v in frame.items()}
            made = made_ids(source, lacking, len(rows))
            for row, key in zip(
                rows, with_stored_ids(self.store, source, lacking, made, self.present[source.name]), strict=True
            ):
                keys[row] = key
        if len(set(keys)) < len(keys) and source.files:
            self._number_rivals(sheet, keys, frame)
        return keys

    def _number_rivals(self, sheet: Sheet, keys: list[Any], frame: Frame) -> None:
        """An id that was only inferred may be used twice, and both rows are kept."""
        rows: dict[str, list[int]] = defaultdict(list)
        rivals = []
        for row, key in enumerate(keys):
            earlier = rows[key]
            same = (n for n, other in enumerate(earlier) if sheet.rows[other].values == sheet.rows[row].values)
            place = next(same, len(earlier)) if len(earlier) < 100 else len(earlier)
            if place == len(earlier):
                earlier.append(row)
            if place and key is not None:
                keys[row] = f"{key} ({place + 1})"
                rivals.append(row)
        if rivals:
            self.run.report.warnings.append(
                f"{sheet.file}: {len(rivals):,} rows have the id of an earlier row with other values. They are kept "
                f"apart, as {keys[rivals[0]]!r} is on line {sheet.rows[rivals[0]].line}."
            )

    def _load_repeated(self, sheet: Sheet, source: Source, part: Source, frame: Frame) -> None:
        size = len(sheet.rows)
        if part.identity and part.key not in frame and part.identity[0] in frame:
            made = zip(made_ids(part, frame, size, numbered=False), frame[part.identity[0]], strict=True)
            frame[part.key] = [None if first is None else key for key, first in made]
        keys, times = frame.get(part.key, [None] * size), frame.get(source.time, [None] * size)
        rows = sorted((row for row in range(size) if keys[row] is not None), key=lambda row: times[row] or "")
        last = {keys[row]: row for row in rows}
        if source.time and part.key in source.columns and not self.run.force:
            # An older file has the details as they used to be.
            sql = f"SELECT {quoted(part.key)}, max(_from) FROM {table_name(source.name)} GROUP BY 1"
            for key, moment in self.run.db.execute(sql).fetchall():
                if key in last and read_instant(times[last[key]] or "1000-01-01", self.pack.zone) < str(moment):
                    self.present[part.name].add(str(key))
                    del last[key]
        details = {}
        for name in (name for name in part.columns if name in frame):
            values = frame[name]
            known = {keys[row]: values[row] for row in rows if values[row] is not None}
            details[name] = [known.get(key) for key in last]
        self._write_uncounted(sheet, part, details, [sheet.rows[row].line for row in last.values()])

    def _load_years(self, sheet: Sheet, source: Source, part: Source, frame: Frame) -> None:
        years: dict[str, Frame] = defaultdict(dict)
        for name, values in frame.items():
            if (found := year_column(name)) and found[0] in part.columns:
                years[found[1]][found[0]] = _converted(values, part.columns[found[0]])
        for year, measures in sorted(years.items()):
            rows = [row for row, values in enumerate(zip(*measures.values(), strict=True)) if set(values) != {None}]
            yearly = {name: [values[row] for row in rows] for name, values in measures.items()}
            yearly[source.key] = things = [frame[source.key][row] for row in rows]
            yearly[part.key] = [f"{key}/{year}" for key in things]
            yearly[part.time] = [f"{year}-01-01"[:10]] * len(rows)
            self._write_uncounted(sheet, part, yearly, [sheet.rows[row].line for row in rows])

    def _write_uncounted(self, sheet: Sheet, part: Source, frame: Frame, lines: list[int]) -> None:
        """Counts are of the file's rows. What is split off one follows it, even back to an earlier value."""
        run, report, force = self.run, self.run.report, self.run.force
        run.report, run.force = replace(ImportReport(), set_aside=report.set_aside), True
        run.uncounted.add(part.name)
        try:
            self._write(sheet, part, frame, lines, force)
        finally:
            run.report, run.force = report, force

    def _write(self, sheet: Sheet, source: Source, frame: Frame, lines: list[int], force: bool = True) -> None:
        covered = {name.partition(".")[0] for name in frame} | {UNREAD}
        first_lines: dict[str, int] = {}
        for start in range(0, len(lines), BATCH):
            records = list(_records(frame, start))
            histories = self.store.log.histories(source.name, {r[source.key] for r in records if source.key in r})
            for record in records if histories else ():
                if entries := histories.get(record.get(source.key, "")):
                    record |= {name: value for name, value in _imported(entries).items() if name not in covered}
            texts = (json.dumps(record, ensure_ascii=False, sort_keys=True) for record in records)
            good = self.run.valid(sheet.file, source.name, zip(lines[start:], texts, records, strict=False))
            self.present[source.name].update(good)
            for key in list(good):
                entries = histories.get(key, [])
                if first_lines.setdefault(key, good[key][0]) != good[key][0] and _imported(entries) != good[key][2]:
                    cause = f"{key} is also on line {first_lines[key]}, with other values"
                    self.run.set_aside(sheet.file, good[key][0], cause, good.pop(key)[1])
                elif not force and any(entry.meta for entry in entries):
                    # What was edited in the field stands.
                    del good[key]
            self.run.take(source.name, good, histories)
            self.newest[source.name] = max([self.newest[source.name], *(item[3][-1] for item in good.values())])
            self.overlapping |= {source.name} if histories else set()


def _imported(entries: list[Entry]) -> Record:
    imported = [entry for entry in entries if not entry.meta]
    return dict(json.loads((standing(imported).current.content if imported else None) or "{}"))


def _records(frame: Frame, start: int) -> Iterator[Record]:
    nested = [name for name in frame if "." in name]
    for values in zip(*(column[start : start + BATCH] for column in frame.values()), strict=True):
        record = {name: value for name, value in zip(frame, values, strict=True) if value is not None}
        for name in (name for name in nested if name in record):
            *parents, last = name.split(".")
            holder = record
            for parent in parents:
                if not isinstance(holder.get(parent), dict):
                    holder[parent] = {}
                holder = holder[parent]
            holder[last] = record.pop(name)
        yield record
