"""Deciding what a column holds, from all of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from edge_copilot.intake.dates import Moment, compact_moment, counted_moment, month_moment, read_moment
from edge_copilot.intake.numbers import Amount, read_amount
from edge_copilot.intake.sheets import Kind, RawColumn
from edge_copilot.intake.words import as_text, names_a_date, names_a_name, names_an_id, words

Family = Literal["text", "number", "date", "yes_no"]
_FAMILIES: dict[Kind, Family] = {
    "text": "text",
    "integer": "number",
    "number": "number",
    "date": "date",
    "time": "date",
    "yes_no": "yes_no",
}
# A column keeps its kind with this share of odd cells. Any minority will do if they are a few marks, such as "ND".
_ODD_SHARE = 0.1
_FEW_MARKS = 3
_SAMPLE = 200
_ZERO_LED = re.compile(r"0\d+|\+\d{8,}")
_CODE = re.compile(r"(?=.*\d)[A-Za-z\d][A-Za-z\d/-]*")


@dataclass
class Survey:
    """A column's distinct texts, and how each of them can be read."""

    raw: RawColumn
    texts: list[str]
    counts: Counter[str]
    family: Family = "text"
    # For numbers, the value by decimal mark. For dates, the value by order. For yes and no, the value under "".
    readings: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    amounts: dict[str, Amount] = field(default_factory=dict)
    moments: dict[str, Moment] = field(default_factory=dict)


def survey(raw: RawColumn) -> Survey:
    known = {cell: as_text(cell) for cell in set(raw.cells) if isinstance(cell, str)}
    texts = [known[cell] if isinstance(cell, str) else as_text(cell) for cell in raw.cells]
    absent = words("missing") | words("missing_unless_text")
    counts = Counter({text: count for text, count in Counter(texts).items() if text.lower() not in absent})
    column = Survey(raw, texts, counts)
    fixed = _FAMILIES[raw.kind] if raw.kind else None
    for family, read in _READERS.items():
        if (family == fixed or (fixed is None and counts)) and read(column, fixed is not None):
            column.family = family
            break
    return column


def misfit(column: Survey) -> tuple[str, str] | None:
    """For text that is mostly dates or amounts: which of those, and a cell that kept it from being read so."""
    if column.raw.kind or names_an_id(column.raw.header) or any(map(_ZERO_LED.fullmatch, column.counts)):
        return None
    common = dict(column.counts.most_common(_SAMPLE))
    for family, read in (("date", read_moment), ("number", read_amount)):
        odd = [text for text in common if not read(text)]
        if odd and 2 * sum(map(common.__getitem__, odd)) <= sum(common.values()) and not _CODE.fullmatch(odd[0]):
            return family, odd[0]
    return None


def _read_all(column: Survey, read: Callable[[str], Any], fixed: bool) -> dict[str, Any] | None:
    """What each text is read as, or None if too many cannot be."""
    found, odd, marks, total = {}, 0, 0, column.counts.total()
    for text, count in column.counts.items():
        if (value := read(text)) is not None:
            found[text] = value
            continue
        odd, marks = odd + count, marks + 1
        if not fixed and odd > _ODD_SHARE * total and (marks > _FEW_MARKS or 2 * odd >= total):
            return None
    return found


def _yes_or_no(column: Survey, fixed: bool) -> bool:
    meanings = dict.fromkeys(words("yes"), True) | dict.fromkeys(words("no"), False)
    said = {text.lower() for text in column.counts}
    ticked = said == words("ticks") and 2 < column.counts.total() < len(column.raw.cells)
    if fixed or ticked or said == words("terse") or column.counts.keys() <= words("terse"):
        meanings |= dict.fromkeys(words("also_yes"), True) | dict.fromkeys(words("also_no"), False)
    elif not all(text.lower() in meanings for text in column.counts):
        return False
    column.readings = {text: {"": meanings[text.lower()]} for text in column.counts if text.lower() in meanings}
    return True


def _dates(column: Survey, fixed: bool) -> bool:
    header = column.raw.header
    named = fixed or names_a_date(header)
    # A spreadsheet leaves serial numbers among the dates that were typed as text.
    serials = named or any(read_moment(text) for text in list(column.counts)[:100])

    # Four digits are a time of day more often than they are a month and a year.
    packed = "date" in header.lower() and "time" not in header.lower()
    monthly = named or "month" in header.lower()

    def read(text: str) -> Moment | None:
        whole = read_moment(text) or compact_moment(text) or (counted_moment(text) if serials else None)
        return whole or (month_moment(text, packed) if monthly else None)

    if (found := _read_all(column, read, fixed)) is None:
        return False
    spelled = [text for text in found if not text.replace(".", "").isdigit() or re.search(r"\.\d{4}$", text)]
    # Bare numbers, and the likes of 1.2.10, are dates only if the header or all of them say so.
    if not named and not spelled and (names_an_id(header) or len(found) < len(column.counts)):
        return False
    if not named and names_an_id(header) and all(moment.short_year for moment in found.values()):
        return False
    column.moments, column.readings = found, {text: moment.by_order for text, moment in found.items()}
    return True


def _numbers(column: Survey, fixed: bool) -> bool:
    if not fixed and any(_ZERO_LED.fullmatch(text) for text in column.counts):
        return False
    # What the format holds as a number is one, whatever its digits would mean as text.
    exact = {as_text(cell): cell for cell in column.raw.cells if isinstance(cell, float) and abs(cell) < float("inf")}

    def read(text: str) -> Amount | None:
        return Amount({".": exact[text], ",": exact[text]}) if text in exact else read_amount(text)

    if (found := _read_all(column, read, fixed)) is None:
        return False
    odd = [text for text in column.counts if text not in found]
    units = {amount.unit.lower() for amount in found.values()} - {""}
    if not fixed:
        whole = all(text.isdigit() for text in found)
        coded = whole and any(_CODE.fullmatch(text) or names_a_name(column.raw.header) for text in odd)
        if coded or len(units) > 1 or (names_an_id(column.raw.header) and not _plain(column)):
            return False
    elif len(units) > 1:
        found = {text: amount for text, amount in found.items() if not amount.unit}
    column.amounts, column.readings = found, {text: amount.by_mark for text, amount in found.items()}
    return True


def _plain(column: Survey) -> bool:
    """Whether nothing would be lost by reading these ids as numbers, as it would from 4.10 or 12E3."""
    return all(re.fullmatch(r"-?(\d{1,15}(\.0)?|\d{1,3}(,\d{3}){1,4})", text) for text in column.counts)


_READERS: dict[Family, Callable[[Survey, bool], bool]] = {"yes_no": _yes_or_no, "date": _dates, "number": _numbers}
