"""Columns that people say as one: a given and a family name, or a house number and a street."""

from collections import defaultdict
from collections.abc import Iterator

from edge_copilot.inference.columns import Column
from edge_copilot.inference.fields import Declared, declare, field_name
from edge_copilot.inference.phrasing import Phrasing
from edge_copilot.inference.tables import Table
from edge_copilot.inference.vocabulary import words_of
from edge_copilot.store.database import quoted


def add_joined(table: Table, fields: dict[str, Declared], phrasing: Phrasing) -> None:
    names = {field.get("column"): name for name, field in fields.items() if not field.get("through")}
    columns = [column for column in table.own if column.name in names]
    for header, first, second in [*_people(columns), *_addresses(columns)]:
        pairs = zip(first.values, second.values, strict=True)
        joined = Column("", header, "text", [" ".join(map(str, filter(None, pair))) or None for pair in pairs])
        field = {
            key: value for key, value in declare(joined, table, phrasing).items() if key not in ("column", "values")
        }
        name = field_name(header, fields)
        # A part keeps only its header, and leaves the shorter names to the whole.
        for part in (first, second) if first.name_part else ():
            fields[names[part.name]] = {"column": part.name, "words": part.heading.label}
        if not first.name_part:
            fields[names[first.name]] = {"column": first.name, "hidden": True}
        own = header in ("name", f"{table.noun} name") or (header == "address" and table.is_unique(joined))
        if own and table.part != "records" and "name" not in fields:
            name, field = "name", {"label": header, "words": ", ".join(dict.fromkeys(["name", header]))}
        halves = " || ' ' || ".join(f"coalesce(t.{quoted(names[part.name])}, '')" for part in (first, second))
        fields[name] = field | {"sql": f"nullif(trim({halves}), '')"}


def _people(columns: list[Column]) -> Iterator[tuple[str, Column, Column]]:
    shared = words_of("given_name") | words_of("family_name") | {"name"}
    people: dict[tuple[str, ...], dict[str, Column]] = defaultdict(dict)
    for column in columns:
        if column.name_part:
            people[tuple(word for word in column.heading.words if word not in shared)][column.name_part] = column
    for whose, parts in people.items():
        if len(parts) == 2:
            named = any(column.is_own_name for column in columns)
            yield " ".join([*(whose or ["person"] * named), "name"]), parts["given_name"], parts["family_name"]


def _addresses(columns: list[Column]) -> Iterator[tuple[str, Column, Column]]:
    numbers = [
        column
        for column, after in zip(columns, [*columns[1:], *columns[-1:]], strict=True)
        if column.is_house_number and (column.heading.words != ("number",) or after.heading.has("street"))
    ]
    streets = [c for c in columns if c.heading.has("street") and c.kind == "text" and c not in numbers]
    if numbers and streets and not any(column.heading.words == ("address",) for column in columns):
        yield "address", numbers[0], streets[0]
