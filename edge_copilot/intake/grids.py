"""The rows of a grid that are not records: totals, footnotes, damaged lines and further tables."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest

from edge_copilot.intake import limits
from edge_copilot.intake.dates import read_moment
from edge_copilot.intake.numbers import read_amount
from edge_copilot.intake.sheets import RawSheet, SetAside, Value
from edge_copilot.intake.words import as_text, one_line, words

GridRow = tuple[int, list[Value]]
SAMPLE_ROWS = 60
_YEAR = re.compile(r"(19|20)\d\d")


def filled(cells: Sequence[Value]) -> int:
    return sum(cell not in (None, "") for cell in cells)


def shape(text: str) -> str:
    return "" if not text else "number" if read_amount(text) else "date" if read_moment(text) else "text"


def is_names(cells: list[str]) -> bool:
    return all(shape(cell) in ("", "text") or _YEAR.fullmatch(cell) for cell in cells)


def without_second_table(sheet: RawSheet, body: list[GridRow]) -> list[GridRow]:
    """Up to another header after a gap. What follows has other columns, and must not pass for more records."""
    gaps = (index for index in range(2, len(body) - 1) if body[index][0] > body[index - 1][0] + 1)
    for index in islice(gaps, SAMPLE_ROWS):
        titled = filled(body[index][1]) == 1 and index + 2 < len(body)
        names, below = ([one_line(cell) for cell in cells] for _, cells in body[index + titled : index + titled + 2])
        if filled(names) < 2 or not is_names(names) or is_names(below):
            continue
        above = list(zip_longest(*(map(one_line, cells) for _, cells in body[:index][-SAMPLE_ROWS:]), fillvalue=""))
        pairs = [(name, column) for name, column in zip_longest(names, above, fillvalue="") if any(column)]
        typed = [name for name, column in pairs if "text" not in map(shape, column)]
        words_over_values = [name for name in typed if shape(name) == "text" and name.lower() not in words("missing")]
        other_width = filled(names) != len(pairs) and filled(names) == filled(below)
        if len(words_over_values) + other_width > 1 and not any(name and name in column for name, column in pairs):
            cause = "it belongs to a second table, which needs a file or a worksheet of its own"
            sheet.set_aside += [SetAside(line, cause, " | ".join(map(as_text, cells))) for line, cells in body[index:]]
            return body[:index]
    return body


def without_footnotes(sheet: RawSheet, body: list[GridRow], width: int) -> list[GridRow]:
    """Without the rows of one cell that follow the table after a gap."""
    end = len(body)
    while width > 1 and end and filled(body[end - 1][1]) == 1:
        end -= 1
    start = next((index for index in range(max(end, 1), len(body)) if body[index][0] > body[index - 1][0] + 1), 0)
    if not start or not any(" " in one_line(cell) for cell in body[start][1]):
        return body
    sheet.notes.append(f"{sheet.label}: the text below the table, from line {body[start][0]}, was left out.")
    return body[:start]


def of_width(sheet: RawSheet, body: list[GridRow], named: int, width: int) -> list[GridRow]:
    """Without rows whose cells may have slipped into the wrong columns."""
    widths = Counter(len(cells) for _, cells in body)
    # Some programs leave off the empty cells at the end of each row. A few short rows among full ones are damaged.
    ragged = 5 * sum(count for length, count in widths.items() if length < named) > len(body) or len(body) < 3
    kept = []
    for line, cells in body:
        if (len(cells) < named and not ragged) or any(as_text(cell) for cell in cells[width:]):
            cause = f"it has {len(cells)} cells, and the header has {width}"
            sheet.set_aside.append(SetAside(line, cause, " | ".join(map(as_text, cells))))
        else:
            kept.append((line, cells))
    return kept


def without_totals(sheet: RawSheet, body: list[GridRow]) -> list[GridRow]:
    kept: list[GridRow] = []
    totals: list[str] = []
    since = 0
    for line, cells in body:
        opening = next((cell for cell in cells if cell not in (None, "")), "")
        named = isinstance(opening, str) and opening.strip(" :").lower() in words("totals")
        if named and kept and len(totals) < limits.TOTALS and _is_total(cells, kept, since):
            totals.append(str(line))
            since = len(kept)
        else:
            kept.append((line, cells))
    if totals:
        sheet.notes.append(f"{sheet.label}: totals are not records, so line {', '.join(totals[:10])} was left out.")
    return kept


def _is_total(cells: list[Value], above: list[GridRow], since: int) -> bool:
    """Whether a row that starts with "Total" is one, and not a record of something so named."""
    texts = [as_text(cell) for cell in cells]
    if sum(shape(text) in ("text", "date") and text.lower() not in words("missing") for text in texts) > 1:
        return False
    recent = [cells for _, cells in above[-SAMPLE_ROWS:]]
    for index, text in enumerate(texts + [""] * (len(recent[-1]) - len(texts))):
        if not text and all(filled(row[index : index + 1]) for row in recent):
            return True
    parts = [rows for rows in (above[since:], above) if 1 < len(rows) <= limits.ROWS // 100]
    return any(_adds_up(text, index, rows) for index, text in enumerate(texts) for rows in parts)


def _adds_up(text: str, index: int, rows: list[GridRow]) -> bool:
    total = read_amount(text)
    amounts = [read_amount(as_text(cells[index])) for _, cells in rows if total and index < len(cells)]
    return total is not None and any(
        math.isclose(stated, sum(amount.by_mark.get(mark, 0) for amount in amounts if amount), rel_tol=1e-3)
        for mark, stated in total.by_mark.items()
    )
