"""A table with a column for each year or month, such as `2019` or `score_mar_2019`, as a row for each."""

import re
from collections import defaultdict

from edge_copilot.documents.quantities import MONTHS
from edge_copilot.inference.columns import Column
from edge_copilot.inference.tables import Link, Table, event_in
from edge_copilot.inference.vocabulary import thing_in, words_of
from edge_copilot.store.sheets import YEARLY_VALUE, year_column

_MONTH = "|".join(dict.fromkeys([*MONTHS, "sept", *(month[:3] for month in MONTHS)]))
_PERIOD = re.compile(
    rf"(?:(?<![a-z])(?:{_MONTH})[\W_]*|FY|CY|(?<![a-z])[YX])?(?:19|20)\d\d(?:-[-\d:T ]+$|[\W_]*(?:{_MONTH})(?![a-z]))?",
    re.IGNORECASE,
)
# The share of rows in which a column must repeat the newest year's value to be the same measure.
REPEATING = 0.7


def split_periods(table: Table) -> Table | None:
    measures: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in table.own:
        if found := year_column(column.name):
            measures[found[0]][found[1]] = column
    measures = {name: periods for name, periods in measures.items() if len(periods) > 1}
    link = table.link_to("things")
    things = table if table.part == "things" else link.parent if link and list(link.pairs) == [table.key] else None
    if not measures or things is None:
        return None
    time = "month" if any("-" in period for periods in measures.values() for period in periods) else "year"
    columns = {table.key: Column(table.key, table.key, "text", []), time: Column(time, time, "date", [])}
    said = [noun for noun in table.title_nouns if noun != things.noun and not thing_in([noun])]
    table.moved |= {column.name for periods in measures.values() for column in periods.values()}
    for name, periods in measures.items():
        columns[name] = _measure(name, [periods[period] for period in sorted(periods)], table, said)
    size = max(columns[name].filled for name in measures)
    noun = event_in([*said, *(columns[name].event for name in measures if not columns[name].numeric)])
    split = Table(table.title, table.files, columns, size, noun or "record", split_from=table, by_year=True)
    split.key, split.time, split.links = split.free("id"), time, [Link(things, {table.key: things.key})]
    if things is table:
        # A period now speaks of these rows, and of the day of the last visit only where that is named.
        table.time = ""
    elif len(table.own) == 1:
        # Nothing is left to ask of it but its periods.
        table.part = "lookup"
    return split


def _measure(name: str, periods: list[Column], table: Table, title: list[str]) -> Column:
    """One column of all the periods' values. A column that repeats the newest of them names it best."""
    header = _PERIOD.sub(" ", periods[0].header)
    current = _repeating_newest(periods, table)
    if current and (written := [word for word in current.heading.spaced if word not in words_of("present")]):
        header = " ".join(written) + f" ({current.heading.unit})" * bool(current.heading.unit)
    elif name == YEARLY_VALUE:
        header = " ".join([noun for noun in title if not event_in([noun])][-2:] or [name]) + header
    kinds = {column.kind for column in periods}
    kind = kinds.pop() if len(kinds) == 1 else "number" if kinds == {"integer", "number"} else "text"
    return Column(name, header.strip(" _"), kind, [value for column in periods for value in column.values])


def _repeating_newest(periods: list[Column], table: Table) -> Column | None:
    rows = zip(*(column.values for column in reversed(periods)), strict=True)
    newest = [next((value for value in row if value is not None), None) for row in rows]
    for column in (column for column in table.own if column.role != "bool"):
        same = sum(value == other for value, other in zip(column.values, newest, strict=True) if value is not None)
        if same >= REPEATING * table.size:
            return column
    return None
