"""Which source a sheet belongs to, and what its columns are called there."""

import re
import unicodedata
from collections import defaultdict
from hashlib import sha256

from edge_copilot.documents.quantities import MONTHS
from edge_copilot.intake import Kind, Sheet
from edge_copilot.packs import Pack, Source
from edge_copilot.words import stems

# The column of a source `by_year` that takes the columns headed by a year alone.
YEARLY_VALUE = "value"
LONGEST_NAME = 60
_SIGNS = str.maketrans({"%": " pct ", "#": " no ", "$": " usd ", "'": "", "’": ""})
_YEAR = re.compile(r"(?:^|_|(?<=[a-z]{3}))(?:n_|fy_?|cy_?|y|x)?((?:19|20)\d\d)(?:_|$)")
_MONTHS = {name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_MONTHLY = [
    re.compile(f"(?:^|_)(?:n_)?{spelling}(?:_|$)")
    for spelling in (
        rf"{_MONTH}_?(?P<year>(?:19|20)\d\d)",
        rf"(?P<year>(?:19|20)\d\d)_?{_MONTH}",
        # A spreadsheet turns a month's name into the date of its first day.
        r"(?P<year>(?:19|20)\d\d)_(?P<month>0[1-9]|1[0-2])(?:_01(?:[t_]00_00_00)?)?$",
    )
]
_KINDS: dict[str, Kind] = {
    "text": "text",
    "json": "text",
    "number": "number",
    "bool": "yes_no",
    "date": "date",
    "time": "time",
}


def slug(header: str) -> str:
    """A header as a name: lower-case letters, digits and underscores."""
    letters = unicodedata.normalize("NFKD", header.translate(_SIGNS).casefold())
    name = "_".join(re.findall(r"[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c))))
    if len(name) > LONGEST_NAME or any(c.isalpha() and ord(c) > 0x370 and c != "μ" for c in letters):
        name = f"{name[: LONGEST_NAME - 7].rstrip('_') or 'column'}_{sha256(letters.encode()).hexdigest()[:6]}"
    return f"n_{name}" if name[:1].isdigit() else name or "column"


def id_prefix(source: str) -> str:
    return source.replace("_", "")[:3].upper()


def year_column(name: str) -> tuple[str, str] | None:
    """For `score_2019` or `score_mar_2019`, the measure and the period: "2019" or "2019-03"."""
    for spelling in _MONTHLY:
        if found := spelling.search(name):
            month = _MONTHS.get(found["month"]) or int(found["month"])
            period = f"{found['year']}-{month:02}"
            return spelling.sub("_", name).strip("_") or YEARLY_VALUE, period
    years = _YEAR.findall(name)
    return (_YEAR.sub("_", name).strip("_") or YEARLY_VALUE, years[0]) if len(years) == 1 else None


def column_names(sheet: Sheet, source: Source | None = None) -> list[str]:
    """A name for each of a sheet's columns, which is the source's own where it has that column."""
    declared = {slug(name).replace("_", ""): name for name in source.columns} if source else {}
    exact = {header.casefold(): name for name, header in source.headers.items()} if source else {}
    names: dict[str, None] = {}
    for column in sheet.columns:
        plain = slug(column.header)
        base = name = exact.get(column.header.casefold()) or declared.get(plain.replace("_", ""), plain)
        copy = 1
        while name in names:
            copy += 1
            name = f"{base}_{copy}"
        names[name] = None
    return list(names)


def kinds_in(pack: Pack) -> dict[str, Kind]:
    """How each known header must be read, where the sources agree."""
    found: dict[str, set[Kind]] = defaultdict(set)
    for source in pack.sources.values():
        for name, kind in source.columns.items():
            for header in (name, re.sub(r"[_.]", " ", name), name.replace(".", " "), source.headers.get(name, name)):
                found[header.casefold()].add(_KINDS[kind])
    return {header: kinds.pop() for header, kinds in found.items() if len(kinds) == 1}


def title_words(title: str) -> set[str]:
    """The stems in a file's name, without the dates and numbers that tell one export from the next."""
    return {word for word in stems(re.sub(r"\d+", " ", title)) if len(word) > 1}


def source_for(sheet: Sheet, pack: Pack) -> Source | None:
    fits = {name: _fit(sheet, source, pack) for name, source in pack.sources.items() if not source.by_year}
    best = max(fits, key=fits.__getitem__)
    return pack.sources[best] if fits[best] else None


def _fit(sheet: Sheet, source: Source, pack: Pack) -> float:
    names, made = set(column_names(sheet, source)), {s.key for s in pack.sources.values() if s.identity}
    if source.key not in names and not source.identity:
        return 0
    yearly = any(other.by_year and other.split_from == source.name for other in pack.sources.values())
    theirs = {name for name in source.columns if not (yearly and year_column(name))} - (made - names)
    mine = {name for name in names if not (yearly and year_column(name))}
    shared, said = len(mine & theirs), title_words(sheet.name)
    titles = [source.name, *source.files, source.path.rpartition("/")[2].partition(".")[0]]
    named = any(words and words <= said for words in map(title_words, titles))
    if source.split_from:
        # Only a list with one row for each can be the things themselves.
        at = column_names(sheet, source).index(source.key) if source.key in names else None
        listed = at is not None and len({row.values[at] for row in sheet.rows}) == len(sheet.rows)
        if not listed or not (named or mine == theirs) or pack.sources[source.split_from].time in names:
            return 0
        return 2
    if (source.time and source.time not in names and not source.undated) or not shared:
        return 0
    alike = shared / len(mine | theirs)
    # A part of a source's columns is still that source, if it has the ids or at least says whose and when.
    anchored = {source.time, *(source.indexes[0].split() if source.indexes else ())} - {""} - made <= names
    keyed = source.key in names and not source.identity
    part = (keyed and mine <= theirs) or (anchored and mine <= theirs and alike >= 0.5)
    grown = theirs <= mine and len(theirs) > 2 and alike >= 0.5
    if named and (alike >= 0.5 or (shared >= 0.6 * min(len(mine), len(theirs)) and (keyed or anchored))):
        return 1 + alike
    return alike if (alike >= 0.7 or part or grown or (keyed and source.time in names and alike >= 0.4)) else 0
