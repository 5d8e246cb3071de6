"""Tables to work on: from sheets, and from what the store holds already."""

from collections import Counter
from pathlib import Path
from typing import Any

from edge_copilot.inference.columns import Column
from edge_copilot.inference.headings import without_prefixes
from edge_copilot.inference.tables import Link, Part, Table, event_in, nouns_in
from edge_copilot.intake import Sheet
from edge_copilot.packs import Pack, Source
from edge_copilot.store.database import quoted
from edge_copilot.store.rows import column_name, table_name
from edge_copilot.store.shared import Store
from edge_copilot.store.sheets import column_names, year_column

_KINDS = {"number": "number", "bool": "yes_no", "date": "date", "time": "time"}
_WIDER = {frozenset(("integer", "number")): "number", frozenset(("date", "time")): "time"}


def alike(sheets: list[Sheet]) -> list[list[Sheet]]:
    """Sheets that are parts of one table, as a file for each month is."""
    groups: list[tuple[set[str], str, list[Sheet]]] = []
    for sheet in sheets:
        names, event = set(column_names(sheet)), event_in(nouns_in(sheet.name))
        for theirs, other, members in groups:
            same_title = nouns_in(sheet.name) == nouns_in(members[0].name)
            shared = len(names & theirs) / len(names | theirs)
            if (event == other or not (event and other)) and shared >= (0.5 if same_title else 0.75):
                members.append(sheet)
                break
        else:
            groups.append((names, event, [sheet]))
    return [members for _, _, members in groups]


def table_of(sheets: list[Sheet], source: Source | None = None, meanings: dict[str, str] | None = None) -> Table:
    columns: dict[str, Column] = {}
    earlier: set[tuple[Any, ...]] = set()
    size = 0
    for sheet in sheets:
        # Exports overlap, and a row that two of them have is one row.
        rows = [row.values for row in sheet.rows if not earlier or row.values not in earlier]
        if sheet is not sheets[-1]:
            earlier.update(rows)
        for name, read, values in zip(
            column_names(sheet, source), sheet.columns, zip(*rows, strict=True), strict=False
        ):
            if any(value is not None for value in values):
                column = columns.setdefault(
                    name, Column(name, read.header, read.kind, [], read.unit, read.role, read.group)
                )
                column.values += [None] * (size - len(column.values)) + list(values)
                if column.kind != read.kind:
                    column.kind = _WIDER.get(frozenset((column.kind, read.kind)), "text")
        size += len(rows)
    for column in columns.values():
        column.values += [None] * (size - len(column.values))
        column.meaning = (meanings or {}).get(column.name, "")
    for column, heading in zip(columns.values(), without_prefixes([c.heading for c in columns.values()]), strict=True):
        column.heading = heading
    return Table(_title(sheets), list(dict.fromkeys(Path(sheet.file).name for sheet in sheets)), columns, size)


def _title(sheets: list[Sheet]) -> str:
    """What the sheets' names have in common. Failing that the file's name, and then the folder's."""
    if len(sheets) == 1 and nouns_in(sheets[0].name):
        return sheets[0].name
    for names in ([sheet.name for sheet in sheets], [Path(sheet.file).stem for sheet in sheets]):
        counts = Counter(noun for name in names for noun in dict.fromkeys(nouns_in(name)))
        if shared := [noun for noun, count in counts.items() if count == len(sheets)]:
            return " ".join(shared)
    return sheets[0].name if len(sheets) == 1 else ""


def stored_tables(store: Store, with_values: bool) -> dict[str, Table]:
    pack = store.pack
    tables = {name: _stored(store, source, with_values) for name, source in pack.sources.items()}
    for topic in pack.topics.values():
        for field in topic.fields.values() if topic.source else ():
            if (
                field.link
                and not (field.through or field.sql)
                and (parent := tables.get(pack.topics[field.link].source))
            ):
                tables[topic.source].links.append(Link(parent, field.match or {field.column or field.name: parent.key}))
    for name, source in pack.sources.items():
        tables[name].split_from = tables.get(source.split_from)
    return tables


def _stored(store: Store, source: Source, with_values: bool) -> Table:
    pack, names = store.pack, ", ".join(quoted(column_name(name)) for name in source.columns)
    rows = store.db.execute(
        f"SELECT {names} FROM {table_name(source.name)} LIMIT {-1 if with_values else 200}"
    ).fetchall()
    topic = next((topic for topic in pack.topics.values() if topic.source == source.name), None)
    columns = {}
    for index, (name, kind) in enumerate(source.columns.items()):
        values = [row[index] for row in rows]
        read = (
            "integer"
            if kind == "number" and not any(isinstance(v, float) for v in values)
            else _KINDS.get(kind, "text")
        )
        columns[name] = Column(name, source.headers.get(name, name), read, values, known=True)
    table = Table(" ".join([*source.files, source.name]), [], columns, max(len(rows), 1), known=True)
    table.name, table.key, table.time, table.by_year = source.name, source.key, source.time, source.by_year
    table.noun, table.part = topic.noun if topic else source.name, _part(pack, source)
    return table


def _part(pack: Pack, source: Source) -> Part:
    topics = [topic for topic in pack.topics.values() if topic.source == source.name]
    if source.name == pack.assets.source:
        return "things"
    return "lookup" if not topics else "entities" if topics[0].entity else "records"


def add_columns(known: Table, read: Table, pack: Pack) -> list[Column]:
    """Give a stored table the columns that it lacks. Those of another year are read without being declared."""
    yearly = {name for source in pack.sources.values() if source.by_year for name in source.columns}
    new = [
        column
        for name, column in read.columns.items()
        if name not in known.columns and (year_column(name) or ("",))[0] not in yearly
    ]
    known.columns |= {column.name: column for column in new}
    return new
