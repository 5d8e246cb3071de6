"""How a column is declared as a field."""

from statistics import median
from typing import Any

from edge_copilot.inference.columns import Column
from edge_copilot.inference.phrasing import Phrasing, plain_words, value_words
from edge_copilot.inference.tables import Table
from edge_copilot.inference.vocabulary import ENGLISH, words_of
from edge_copilot.store.database import quoted
from edge_copilot.store.sheets import slug

Declared = dict[str, Any]
LONGEST_NAME, MOST_DESCRIBED = 48, 5000
_TYPES = {"year": "number", "id": "text", "name": "text", "address": "text", "prose": "text", "point": "text"}


def field_name(label: str, taken: Declared) -> str:
    base = slug(label)[:LONGEST_NAME].rstrip("_")
    base = name = f"{base}_value" if base in words_of("reserved") else base
    number = 1
    while name in taken:
        number += 1
        name = f"{base}_{number}"
    return name


def label_of(column: Column, table: Table) -> str:
    return " ".join(plain_words(column, table))


def declare(column: Column, table: Table, phrasing: Phrasing) -> Declared:
    role, heading = column.role, column.heading
    # Other names than the row's own, such as an owner's, repeat as any category does.
    grouped = role in ("name", "id") and column.distinct <= min(0.5 * column.filled, 2000)
    kind = "category" if grouped else _TYPES.get(role, role)
    field: Declared = {"column": column.name, "type": kind, "label": label_of(column, table)}
    words = phrasing.field_words(column, table)
    if role == "number":
        field |= _of_number(column)
    elif role in ("year", "date", "time"):
        field |= _ranks(column)
    elif role == "category" and heading.has("person"):
        words.append("who")
    worded = role == "category" and column.mean_words >= 4 and (heading.has("prose") or bool(column.event))
    if (worded or role == "address") and column.mean_words < 60:
        field["describes"] = True
    field["words"] = ", ".join(words)
    if kind == "category" and not worded and (values := value_words(column)):
        field["values"] = {value: ", ".join(others) for value, others in values.items()}
    return field


def _of_number(column: Column) -> Declared:
    heading = column.heading
    field: Declared = {"unit": heading.unit} if heading.unit else {}
    counted = column.kind == "integer" and not heading.unit and column.nouns[-1] != heading.words[-1]
    summed = counted or heading.has("counting") or is_money(column) or heading.has("adding")
    if summed and not heading.has("merit") and heading.unit != "%":
        field["additive"] = True
    return field | _ranks(column)


def is_money(column: Column) -> bool:
    return column.role == "number" and (column.heading.has("money") or column.heading.unit in ("USD", "EUR", "GBP"))


def _ranks(column: Column) -> Declared:
    if ranks := [ENGLISH["ranks"][word] for word in column.heading.words if word in ENGLISH["ranks"]]:
        return dict(ranks[-1])
    if column.role != "number" or not column.heading.has("merit"):
        return {}
    # Most things are in fair order, so the good end of a scale is the one that its values crowd towards.
    values = sorted(value for value in column.values if value is not None)
    low, high = values[0], values[-1]
    demerits = "score" in column.nouns or "point" in column.nouns
    return dict(ENGLISH["merit"]["low" if demerits and median(values) < low + 0.35 * (high - low) else "high"])


def position_in(name: str, column: Column) -> dict[str, Declared]:
    """Latitude and longitude from one text: "(41.9, -87.6)", a form's "41.9 -87.6 0 5", or "POINT (-87.6 41.9)"."""
    numbers = f"trim(replace(t.{quoted(name)}, ',', ' '), 'POINT() ')"
    parts = [f"CAST({numbers} AS REAL)", f"CAST(substr({numbers}, instr({numbers}, ' ')) AS REAL)"]
    lat, lon = parts[::-1] if column.sample[0].startswith("POINT") else parts
    return {"latitude": {"type": "lat", "sql": lat}, "longitude": {"type": "lon", "sql": lon}}


def year_as_date(name: str, column: Column) -> str:
    return f"iif(t.{quoted(name)} BETWEEN 1000 AND 9000, printf('%d-01-01', t.{quoted(name)}), NULL)"
