"""CSV and TSV, with whichever separator the file uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from edge_copilot.intake import limits
from edge_copilot.intake.grids import GridRow
from edge_copilot.intake.layout import lay_out, within_columns
from edge_copilot.intake.sheets import Options, RawSheet, SetAside
from edge_copilot.intake.text import read_text, unfenced
from edge_copilot.intake.words import FORMULA_START
from edge_copilot.store.reading import decode
from edge_copilot.store.rows import BadRecord

# Where two fit equally well, the first is the less likely to be there by chance.
_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 200


def read_delimited(path: Path, options: Options) -> list[RawSheet]:
    sheet = RawSheet(path.stem, str(path), str(path))
    text = unfenced(read_text(path, options.encoding, sheet.notes))
    limits.check(sheet.label, max(text.count("\n"), text.count("\r")) - 1, limits.ROWS, "rows")
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:_SAMPLE_CHARACTERS], "\t" if path.suffix.lower() in (".tsv", ".tab") else ",")
    limits.check(sheet.label, text.count(separator), limits.CELLS, "cells")
    # Spreadsheets separate with commas only where the decimal mark is a point.
    sheet.usual_decimal = "." if separator == "," else ""
    # Unlike str.splitlines(), this leaves U+2028 and form feeds inside their cells.
    lines = [line.decode() for line in text.encode().splitlines(keepends=True)]
    quote = _quote(text[:_SAMPLE_CHARACTERS], separator)
    del text
    return [lay_out(sheet, list(_rows(sheet, lines, separator, quote)), counted=True)]


def is_delimited(path: Path) -> bool:
    """Whether a text starts with rows of one width, as prose never does."""
    try:
        with path.open("rb") as file:
            # An even number of bytes, in case it is UTF-16.
            sample, _ = decode(file.read(_SAMPLE_CHARACTERS // 2))
    except (OSError, BadRecord):
        return False
    separator = _separator(sample, ",")
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, quotechar=_quote(sample, separator))
    found = [row for row in islice(rows, _SAMPLE_ROWS) if row]
    width, count = next(iter(Counter(map(len, found)).most_common(1)), (0, 0))
    # A sentence has a space after its comma, and a table in Markdown starts with a bar.
    prose = any(len(row) == width and (not row[0] or (row[1:] and row[1].startswith(" "))) for row in found[:1])
    return width > 1 and count >= max(2, 0.8 * len(found)) and not prose


def _separator(sample: str, usual: str) -> str:
    """The separator that gives the most rows of one width."""

    def agreeing(separator: str) -> int:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in islice(reader, _SAMPLE_ROWS) if row]
        most = max(Counter(width for width in widths if width > 1).values(), default=0)
        return most if most > 1 or (most and widths[0] > 1) else 0

    best = max(_SEPARATORS, key=agreeing)
    return best if agreeing(best) else usual


def _quote(sample: str, separator: str) -> str:
    """Some databases put text between apostrophes, on every row."""
    edge = re.escape(separator)
    between = re.findall(rf"(?:^|(?<={edge}))'[^'\n]*'(?={edge}|\r?$)", sample, re.MULTILINE)
    return "'" if len(between) > sample.count("\n") / 2 and f'{separator}"' not in sample else '"'


class _Cells(dict[str, str]):
    """One string for all the cells that are alike, without the apostrophe that kept it from being a formula."""

    def __missing__(self, cell: str) -> str:
        self[cell] = cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell
        return self[cell]


def _rows(sheet: RawSheet, lines: list[str], separator: str, quote: str) -> Iterator[GridRow]:
    """Each row with the line that it starts on. A broken quotation costs its own line, and not the rest of the file."""
    shared = _Cells()
    start = faults = 0
    while start < len(lines):
        first = start
        rest = (lines[index] for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if len(cells) > limits.COLUMNS:
                    cells = within_columns(sheet.label, cells)
                yield start + 1, list(map(shared.__getitem__, cells))
                start = first + reader.line_num
        except csv.Error:
            line = lines[start]
            start, faults = start + 1, faults + reader.line_num - (start - first)
            limits.check(f"Line {start} of {sheet.label}", len(line), limits.CELL_CHARACTERS, "characters")
            limits.check(sheet.label, faults, 2 * limits.ROWS, "lines inside broken quotations")
            if quote == '"' and line.count(quote) % 2:
                sheet.set_aside.append(SetAside(start, "a quotation mark is not closed", line.rstrip()))
            else:
                yield start, list(next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True)))
