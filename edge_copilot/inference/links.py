"""Which columns of one table name the rows of another."""

from collections.abc import Iterator
from itertools import pairwise

from edge_copilot.inference.columns import Column
from edge_copilot.inference.tables import Link, Table
from edge_copilot.inference.vocabulary import words_of
from edge_copilot.store.sheets import year_column

# The share of a column's values that the other table must have: where their headers agree, and where they don't.
WITH_NAME, BY_VALUES = 0.3, 0.9
_LINKABLE = ("id", "name", "category", "number", "text")


def find_links(tables: list[Table]) -> None:
    for child in tables:
        # A table with a column for each year has the things' ids too.
        for parent in sorted(tables, key=_is_yearly):
            settled = (child.known and parent.known) or _reaches(parent, child) or _reaches(child, parent)
            if not settled and child.part not in ("lookup", "range") and (link := _link(child, parent)):
                child.links.append(link)


def _reaches(child: Table, parent: Table) -> bool:
    if child.part == "records" and parent.part != "records" and child is not parent:
        return any(link.parent is parent for link in child.links)
    return child is parent or any(_reaches(link.parent, parent) for link in child.links)


def _link(child: Table, parent: Table) -> Link | None:
    if parent.part == "range":
        return _range_link(child, parent)
    used = {name for link in child.links for name in link.pairs}
    options = [
        (score + (target.name == parent.key), column.name, target.name)
        for target in _targets(parent)
        for column in child.columns.values()
        if column.name not in used and column.role in _LINKABLE and column.kind != "number"
        if (score := _fit(child, column, parent, target))
    ]
    if not options:
        return None
    _, name, target_name = max(options)
    if not parent.key:
        parent.key = target_name
    return Link(parent, {name: target_name})


def _targets(parent: Table) -> Iterator[Column]:
    for column in parent.columns.values():
        unique = column.distinct == column.filled >= 0.9 * parent.size
        if column.name == parent.key or (unique and column.role in _LINKABLE and column.kind != "number"):
            yield column


def _fit(child: Table, column: Column, parent: Table, target: Column) -> float:
    if column.given:
        return 2 * (column.given == "parent" and column.name == target.name == parent.key)
    if not column.filled or not (shared := len(column.texts & target.texts) / column.distinct):
        return 0
    if column.name == child.key and not _yields(child, parent):
        return 0
    said = set(column.nouns) - words_of("weak")
    named = bool(said) and (said == set(target.nouns) - words_of("weak") or said <= {*parent.title_nouns, parent.noun})
    keyed = target.name == parent.key or (
        not parent.key and (target.role in ("id", "name") or parent.size < child.size)
    )
    if named and keyed and (column.role != "number" or column.name == target.name):
        # A file of visits may come before that of all the things visited, or cover a few of them.
        return shared + 1 if max(shared, len(column.texts & target.texts) / target.distinct) >= WITH_NAME else 0
    # Small numbers are found in any list of ids.
    telling = column.distinct > 1 and not any(text.isdigit() and len(text) < 5 for text in column.sample)
    return shared if telling and shared >= BY_VALUES and (keyed or target.role in ("id", "name")) else 0


def _is_yearly(table: Table) -> bool:
    return sum(year_column(name) is not None for name in table.columns) > len(table.columns) / 2


def _yields(child: Table, parent: Table) -> bool:
    """Of two tables with the same ids, the dated or the smaller one describes the other."""
    if (yearly := _is_yearly(child)) != _is_yearly(parent):
        return yearly
    return (not child.time, child.known, child.size, len(child.columns), child.title) < (
        not parent.time, parent.known, parent.size, len(parent.columns), parent.title,
    )  # fmt: skip


def link_by_visit(tables: list[Table]) -> None:
    """Rows that share a thing and a day with one row of another table were found on that visit."""
    dated = [(table, link) for table in tables if table.time and (link := table.link_to("things")) and link.direct]
    for child, own in dated:
        for parent, theirs in dated:
            if child is parent or (child.known and parent.known) or child.link_to("records") or _reaches(parent, child):
                continue
            mine, others = [*own.pairs, child.time], [*theirs.pairs, parent.time]
            visits, found = _pairs(parent, others), _pairs(child, mine)
            several = len(found) / child.size < len(visits) / parent.size or child.noun in words_of("findings")
            if several and len(visits) >= 0.9 * parent.size and len(found & visits) >= 0.6 * len(found):
                child.links.append(Link(parent, dict(zip(mine, others, strict=True))))


def _pairs(table: Table, names: list[str]) -> set[tuple[str, ...]]:
    return {tuple(map(str, key)) for key in table.keys_of(names) if key}


def drop_copies(table: Table) -> None:
    """A column that only repeats the linked row's, as a site's name beside its id does, is asked about there."""
    for link in table.links:
        parent = link.parent
        if parent.part not in ("things", "entities") or parent.split_from is table or len(link.pairs) > 1:
            continue
        ((own, theirs),) = link.pairs.items()
        rows = {str(key): row for row, key in enumerate(parent.columns[theirs].folded) if key is not None}
        linked = [rows.get(str(key)) for key in table.columns[own].folded]
        for column in table.own if None not in linked else ():
            same = next((other for other in parent.own if other.heading.words == column.heading.words), None)
            if same and same.name != parent.key and column.name not in (own, table.key, table.time):
                pairs = zip(column.folded, linked, strict=True)
                if all(value == same.folded[row] for value, row in pairs if row is not None):
                    table.moved.add(column.name)


def range_ends(table: Table) -> tuple[Column, Column] | None:
    """The two columns of a small table of bands, such as scores from 0 to 70 being "Poor"."""
    numbers = [column for column in table.own if column.numeric and column.filled == table.size]
    low = next((column for column in numbers if column.heading.has("low_end")), None)
    high = next((column for column in numbers if column.heading.has("high_end")), None)
    if not low or not high or low is high or table.size > 50 or len(table.own) < 3 or table.having("date", "time"):
        return None
    bands = sorted(zip(low.values, high.values, strict=True))
    apart = all(one[0] <= one[1] <= other[0] for one, other in pairwise(bands))
    return (low, high) if apart else None


def _range_link(child: Table, parent: Table) -> Link | None:
    ends = range_ends(parent)
    if ends is None:
        return None
    said = {*ends[0].nouns, *parent.title_nouns} - words_of("weak")
    numbers = child.having("number")
    named = [column for column in numbers if said & set(column.nouns)]
    for column in named or [column for column in numbers if column.heading.has("merit")]:
        inside = sum(n for value, n in column.counts.items() if min(ends[0].values) <= value <= max(ends[1].values))
        if inside >= 0.9 * column.filled:
            return Link(parent, {column.name: ends[0].name})
    return None
