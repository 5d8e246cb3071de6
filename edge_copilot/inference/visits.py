"""The visits of which a flat file has a row for each finding, or for each thing checked or measured."""

from collections.abc import Iterator

from edge_copilot.inference.columns import Column
from edge_copilot.inference.groups import FEW_ROWS, MANY_REPEATS, REPEATS, Groups
from edge_copilot.inference.tables import Table, event_in
from edge_copilot.inference.vocabulary import is_visit, words_of

# How often a visit's own column may differ among its rows, against chance.
TOLERANCE = 0.15
_MOSTLY_DATED = 0.8


def split_visits(table: Table) -> Table | None:
    found = words_of("findings")
    findings = [c for c in table.own if c.event in found and not c.numeric and c.role not in ("bool", "date", "time")]
    # A column that is never blank also says that nothing was found.
    findings = [column for column in findings if column.filled < table.size] or findings
    for names in () if table.link_to("records") else _keys(table, bool(findings) or table.noun in found):
        groups = Groups(table, names)
        differing = [c for c in table.own if c.name != table.key and groups.steady(c, TOLERANCE) is False]
        if not _are_visits(groups, differing, findings):
            continue
        details = _details(groups)
        said = event_in([column.event for column in [*details, *(table.columns[name] for name in names)]])
        if not (visit := next((noun for noun in (table.noun, said) if noun and noun not in found), "")):
            return None
        earlier = list(table.links)
        visits = groups.table_of(details, visit, f"{visit}_id")
        visits.links = [link for link in earlier if link.pairs.keys() <= visits.columns.keys()]
        visits.time = table.time if table.time in visits.columns else ""
        table.moved -= {table.time, *(name for link in earlier for name in link.pairs)}
        table.needs = [column.name for column in findings or differing]
        if table.noun not in found:
            measured = any(column.heading.has("parameter") for column in differing)
            table.noun = findings[0].event if findings else "measurement" if measured else "item"
        return visits
    return None


def _keys(table: Table, of_findings: bool) -> Iterator[list[str]]:
    """The columns that may tell one visit from the next, the surest first."""
    ids, thing = table.having("id"), table.link_to("things")
    for column in ids:
        if column.event and column.event not in words_of("findings") and (of_findings or column.event == table.noun):
            yield [column.name]
    # A thing's undated rows need not be of one visit.
    dated = table.time and table.columns[table.time].filled >= _MOSTLY_DATED * table.size
    if thing and dated and (of_findings or (is_visit(table.noun) and not table.keyed_event)):
        daily = [*thing.pairs, table.time]
        days = len(set(table.keys_of(daily)))
        unnamed = (column for column in ids if not column.event and column.name not in (*daily, table.key))
        yield from ([column.name] for column in unnamed if 0.9 <= column.distinct / days <= 1.2)
        yield daily


def _are_visits(groups: Groups, differing: list[Column], findings: list[Column]) -> bool:
    table, thing = groups.table, groups.table.link_to("things")
    when_and_where = {table.time, *(thing.pairs if thing else ())}
    if groups.repeats < REPEATS or any(column.name in when_and_where for column in differing):
        return False
    if findings:
        return any(column in differing for column in findings)
    if len(groups.names) == 1:
        return bool(differing)
    # With no id to say so, a day's rows are one visit only if a column says what each of them is about.
    many = groups.repeats >= MANY_REPEATS
    sorts = [column for column in differing if column.role == "category" and (many or column.mean_words >= 3)]
    return bool(sorts) and table.size > FEW_ROWS and table.columns[table.time].role != "year"


def _details(groups: Groups) -> list[Column]:
    table = groups.table
    return [
        column
        for column in table.own
        if column.name not in (*groups.names, table.key)
        if column.event not in words_of("findings") or column.role in ("number", "bool") or column.name == table.time
        if (steady := groups.steady(column, TOLERANCE)) or (steady is None and column.filled > table.size / 2)
    ]
