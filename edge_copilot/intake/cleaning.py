"""From raw cells to clean values. What a column leaves open is settled by the rest of its file, or by the user."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import time
from typing import Any

from edge_copilot.intake import dates
from edge_copilot.intake.kinds import Survey, misfit, survey
from edge_copilot.intake.sheets import Ambiguous, Column, Kind, Options, RawSheet, Row, Sheet, Value
from edge_copilot.intake.words import one_line, words

_EXAMPLES = 3
_WANTED = {"number": "a number", "date": "a date", "yes_no": "yes or no"}
# Ids that a program made may differ in nothing but the case of a letter.
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w+/=-]{10,}")
# Some programs put text between apostrophes.
_QUOTED = re.compile(r"'.*'", re.DOTALL)


@dataclass(frozen=True)
class _Convention:
    option: str
    field: str
    meanings: dict[str, str]


_CONVENTIONS = {
    "date": _Convention("--dates", "date_order", {"dmy": "the day first", "mdy": "the month first"}),
    "number": _Convention("--decimal", "decimal", {".": "a decimal point", ",": "a decimal comma"}),
}


def clean(raws: list[RawSheet], options: Options, kinds: Mapping[str, Kind]) -> list[Sheet]:
    fixed = {one_line(header).casefold(): kind for header, kind in kinds.items()}
    for raw in raws:
        _name_apart(raw)
        for column in raw.columns:
            column.kind = fixed.get(column.header.casefold(), column.kind)
    surveys = [[survey(column) for column in raw.columns] for raw in raws]
    proven: dict[str, set[str]] = defaultdict(set)
    for surveyed in (column for columns in surveys for column in columns):
        proven[surveyed.family] |= _proofs(surveyed).keys()
    return [_Cleaner(raw, options, proven).sheet(columns) for raw, columns in zip(raws, surveys, strict=True)]


def _name_apart(raw: RawSheet) -> None:
    taken: set[str] = set()
    for number, column in enumerate(raw.columns, 1):
        name = column.header = one_line(column.header) or f"column {number}"
        copy = 1
        while column.header.casefold() in taken:
            copy += 1
            column.header = f"{name} {copy}"
        taken.add(column.header.casefold())


def _proofs(column: Survey) -> dict[str, str]:
    """For each convention, a text in the column that can be read under no other."""
    return {next(iter(ways)): text for text, ways in reversed(column.readings.items()) if len(ways) == 1}


class _Cleaner:
    def __init__(self, raw: RawSheet, options: Options, proven: dict[str, set[str]]) -> None:
        self.raw, self.proven = raw, proven
        self.chosen: dict[str, str] = {"date": options.date_order, "number": options.decimal}
        self.odd: dict[int, list[tuple[str, str]]] = defaultdict(list)

    def sheet(self, surveys: list[Survey]) -> Sheet:
        raw, columns, cells = self.raw, [], []
        for column in surveys:
            kind, values = self._values(column)
            unit = next((amount.unit for amount in column.amounts.values() if amount.unit), column.raw.unit)
            columns.append(Column(column.raw.header, kind, unit, column.raw.role, column.raw.group))
            cells.append(list(map(values.get, column.texts)))
            if kind != "text":
                self._report_odd(column, values)
        rows = [
            Row(line, values, tuple(self.odd.get(index, ())))
            for index, (line, values) in enumerate(zip(raw.lines, zip(*cells, strict=True), strict=bool(cells)))
        ]
        return Sheet(raw.name, raw.file, columns, rows, sorted(raw.set_aside), raw.notes)

    def _note(self, column: Survey, text: str) -> None:
        self.raw.notes.append(f'{self.raw.label}, column "{column.raw.header}": {text}')

    def _at(self, column: Survey, text: str) -> str:
        return f"{text[:40]!r} on line {self.raw.lines[column.texts.index(text)]}"

    def _values(self, column: Survey) -> tuple[Kind, Mapping[str, Value]]:
        if column.family == "text":
            if found := misfit(column):
                self._note(column, f"kept as text, since {self._at(column, found[1])} is not {_WANTED[found[0]]}.")
            return "text", self._texts(column)
        way = self._convention(column) if column.family in _CONVENTIONS else ""
        values = {text: ways[way] for text, ways in column.readings.items() if way in ways}
        if column.family == "date":
            return self._dates(column, values)
        if column.family == "yes_no":
            return "yes_no", values
        if column.raw.kind != "number" and all(value == int(value) and abs(value) < 1e15 for value in values.values()):
            return "integer", {text: int(value) for text, value in values.items()}
        return "number", {text: float(value) for text, value in values.items()}

    def _convention(self, column: Survey) -> str:
        """The order of day and month, or the decimal mark."""
        convention, chosen = _CONVENTIONS[column.family], self.chosen[column.family]
        proofs, usual = _proofs(column), self.raw.usual_decimal if column.family == "number" else ""
        open_text = next((text for text, ways in column.readings.items() if len(set(ways.values())) > 1), None)
        if len(proofs) == 1:
            way, proof = proofs.popitem()
            if (chosen or usual or way) != way:
                self._note(column, f"read with {convention.meanings[way]}, because of {self._at(column, proof)}.")
            return way
        if proofs and open_text is None:
            # Both are used, and no value is in doubt.
            for text, ways in column.readings.items():
                column.readings[text] = {"": next(iter(ways.values()))}
            return ""
        if chosen or open_text is None:
            return chosen or next(iter(convention.meanings))
        elsewhere = self.proven[column.family]
        usual = usual if elsewhere <= {usual} else ""
        choices = " or ".join(
            f"{convention.option} {way} for {meaning}" for way, meaning in convention.meanings.items()
        )
        if not proofs and (len(elsewhere) == 1 or usual):
            way = usual or next(iter(elsewhere))
            reason = "as is usual in such a file" if usual else "like the rest of the file"
            # Where the format and the file's other numbers agree, there is no doubt to tell of.
            if not (usual and elsewhere):
                self._note(column, f"{open_text!r} was read with {convention.meanings[way]}, {reason}. Use {choices}.")
            return way
        both = " and ".join(self._at(column, text) for text in proofs.values())
        doubt = f'{self.raw.label}, column "{column.raw.header}": {self._at(column, open_text)} can be read in two ways'
        doubt += f", since the column has both {both}." if both else "."
        raise Ambiguous(doubt, f"Import with {choices}.", convention.field, convention.meanings)

    def _dates(self, column: Survey, moments: dict[str, Any]) -> tuple[Kind, Mapping[str, Value]]:
        # Midnight throughout is how many programs write a plain date.
        timed = column.raw.kind == "time" or any(moment.time() != time.min for moment in moments.values())
        values = {text: dates.written(moment, timed) for text, moment in moments.items()}
        if text := next((text for text in values if column.moments[text].counted), None):
            self._note(column, f"numbers were read as dates, such as {text} as {values[text]}.")
        if text := next((text for text in values if column.moments[text].monthly), None):
            self._note(column, f"a month was read as its first day, such as {text} as {values[text]}.")
        if text := next((text for text in values if column.moments[text].short_year), None):
            self._note(column, f"years of two digits were read as from {dates.CENTURY_FROM}: {text} is {values[text]}.")
        return "time" if timed else "date", values

    def _texts(self, column: Survey) -> Mapping[str, Value]:
        """Each text in its commonest spelling, among those that differ only in letter case or spacing."""
        counts = Counter(column.texts)
        absent = {text for text in counts if text.lower() in words("missing")}
        # Among codes of two letters, NA is one of them.
        if not all(len(text) == 2 and text.isupper() for text in column.counts) or not column.counts:
            absent |= {"NA", "NaN"}
        usual: dict[str, str] = {}
        values = {
            text: usual.setdefault(text if _TOKEN.fullmatch(text) else " ".join(text.lower().split()), text)
            for text, _ in counts.most_common()
            if text not in absent
        }
        if len(values) > 1 and all(map(_QUOTED.fullmatch, values)):
            return {text: value[1:-1].strip() or None for text, value in values.items()}
        if text := next((text for text, value in values.items() if text.split() != value.split()), None):
            self._note(column, f"letter case was made the same, such as {text[:40]!r} as {values[text][:40]!r}.")
        return values

    def _report_odd(self, column: Survey, values: Mapping[str, Value]) -> None:
        odd = dict.fromkeys(text for text in column.counts if text not in values)
        if not odd:
            return
        for index, text in enumerate(column.texts):
            if text in odd:
                self.odd[index].append((column.raw.header, text))
        count = sum(column.counts[text] for text in odd)
        examples = ", ".join(self._at(column, text) for text in list(odd)[:_EXAMPLES])
        self._note(
            column,
            f"{count:,} of {column.counts.total():,} cells cannot be read as {_WANTED[column.family]}, "
            f"and count as missing: {examples}{' and others' if len(odd) > _EXAMPLES else ''}.",
        )
