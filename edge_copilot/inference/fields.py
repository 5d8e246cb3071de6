"""How a column is declared as a field."""

import json
import re
from collections import Counter
from statistics import mean, median
from typing import Any

from edge_copilot.agent.tokens import phrases
from edge_copilot.documents.quantities import MONTHS
from edge_copilot.inference.columns import MOST_CATEGORIES, Column
from edge_copilot.inference.groups import Groups
from edge_copilot.inference.headings import spelt_out
from edge_copilot.inference.phrasing import Phrasing, names_findings
from edge_copilot.inference.tables import Table
from edge_copilot.inference.values import code_for, value_words, yes_and_no
from edge_copilot.inference.vocabulary import ENGLISH, THINGS, measure_of, words_of
from edge_copilot.intake.dates import CENTURY_FROM
from edge_copilot.store.database import quoted
from edge_copilot.store.sheets import slug

Declared = dict[str, Any]
LONGEST_NAME, MOST_PARAMETERS = 48, 40
STOCK_DRIFT = 0.3
_TYPES = {"year": "number", "id": "text", "name": "text", "address": "text", "prose": "text", "point": "text"}


def field_name(label: str, taken: Declared) -> str:
    base = slug(label)[:LONGEST_NAME].rstrip("_")
    base = name = f"{base}_value" if base in words_of("reserved") else base
    number = 1
    while name in taken:
        number += 1
        name = f"{base}_{number}"
    return name


def declare(column: Column, table: Table, phrasing: Phrasing) -> Declared:
    role, heading = column.role, column.heading
    # Other names than the row's own, such as an owner's, repeat as any category does.
    grouped = role in ("name", "id") and column.distinct <= min(0.5 * column.filled, MOST_CATEGORIES)
    grouped = grouped and (role == "name" or not any(text.isdigit() and len(text) < 5 for text in column.sample))
    kind = "category" if grouped else _TYPES.get(role, role)
    # What repeated in a flat file may be different for each of the things split off it.
    if role == "category" and table.split_from and column.distinct > max(30, 0.9 * column.filled):
        kind = "text"
    field: Declared = {"column": column.name, "type": kind, "label": column.heading.label}
    words = phrasing.field_words(column, table)
    if role == "number":
        field |= _of_number(column, table)
    elif role in ("year", "date", "time"):
        field |= _ranks(column)
    elif role == "category" and column.names_people:
        words.append("who")
    worded = role == "category" and column.mean_words >= (4 if heading.has("prose") or column.event else 5.5)
    if (worded or role == "address" or column.holds_lists) and column.mean_words < 60:
        field["describes"] = True
    if role in ("category", "prose") and heading.has("explaining"):
        field["explains"] = True
    field["words"] = ", ".join(words)
    if role in ("number", "date", "time") or column.group:
        field["about"] = ", ".join(phrasing.qualifiers(column, table))
    if kind == "category" and not worded and (values := value_words(column, code_for(column, table))):
        field["values"] = {value: ", ".join(others) for value, others in values.items()}
    return field


def _of_number(column: Column, table: Table) -> Declared:
    heading = column.heading
    unit = heading.unit or next((word for word in heading.words if measure_of(word) == "duration"), "")
    field: Declared = {"unit": unit} if unit else {}
    # A plural counts things, also before a participle: "seals broken", "units tested".
    noun = -2 if len(heading.words) > 1 and heading.words[-1].endswith(("ed", "en")) else -1
    counted = column.kind == "integer" and not heading.unit and column.nouns[noun] != heading.words[noun]
    summed = counted or _looks_counted(column) or heading.has("counting") or is_money(column) or heading.has("adding")
    deducted = table.noun in words_of("findings") and "point" in column.nouns
    # What was done at each visit adds up, however like the last it was.
    flows = (counted and noun == -2) or not (summed and _is_a_stock(column, table))
    if deducted or (summed and flows and not heading.has("merit") and heading.unit != "%"):
        field["additive"] = True
    # The number of spans makes nothing longer.
    return field | ({} if heading.words[0] == "number" or counted else _ranks(column))


def _looks_counted(column: Column) -> bool:
    """Whole numbers that are often none and now and then many."""
    if column.kind != "integer" or column.unit_said or min(column.counts, default=1) != 0:
        return False
    values = [value for value in column.values if value is not None]
    return column.counts[0] > len(values) / 5 and column.distinct > 10 and mean(values) > 2 * median(values)


def _is_a_stock(column: Column, table: Table) -> bool:
    """The same pupils are counted again at each visit, so their number hardly changes and is not to be added up."""
    link = table.link_to("things")
    if not link or is_money(column) or column.distinct < 10 or table.known or table.by_year:
        return False
    return Groups(table, list(link.pairs)).drift(column) < STOCK_DRIFT


def is_money(column: Column) -> bool:
    return column.role == "number" and (column.heading.has("money") or column.heading.unit in ("USD", "EUR", "GBP"))


def is_size(column: Column) -> bool:
    sized = column.heading.ends("size") or measure_of(column.unit_said) in words_of("size")
    return column.role == "number" and sized


def _ranks(column: Column) -> Declared:
    if column.role != "number" and column.heading.has("making"):
        return dict(ENGLISH["recency"])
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
    lat, lon = parts[::-1] if any(text.startswith("POINT") for text in column.sample) else parts
    return {"latitude": {"type": "lat", "sql": lat}, "longitude": {"type": "lon", "sql": lon}}


def years_in(name: str, field: Declared, column: Column, taken: Declared) -> dict[str, Declared]:
    """A year as a number, and as a date for "built before 1950". Zero stands for none."""
    words = field["words"].split(", ")
    verbs = [word for word in words if "year" not in spelt_out(word.split()) and not column.heading.has("reckoning")]
    if "year" not in field["label"].split():
        field = field | {"label": f"{field['label']} year"}
        name = field_name(field["label"], taken)
    found = {name: field | {"words": ", ".join(word for word in words if word not in verbs) or field["label"]}}
    if min(column.counts) < 1000:
        raw = field_name(f"{name} as written", taken)
        number = {key: value for key, value in found[name].items() if key != "column"}
        found = {raw: {"column": column.name, "type": "number", "hidden": True}}
        found[name] = number | {"sql": f"iif(t.{raw} >= 1000, t.{raw}, NULL)"}
    if verbs:
        dated = {
            "type": "date",
            "label": verbs[0],
            "words": ", ".join(verbs),
            "brings": name,
            "sql": year_as_date(name),
        }
        found[field_name(verbs[0], taken | found)] = dated
    else:
        dated = {"type": "date", "label": field["label"], "hidden": True, "brings": name, "sql": year_as_date(name)}
        found[field_name(f"{name} as date", taken)] = dated
    return found | age_in(name, column, taken)


def age_in(name: str, column: Column, taken: Declared) -> dict[str, Declared]:
    """In whole years of the calendar, from the year or the day of making."""
    if not column.heading.has("making") or "age" in taken:
        return {}
    return {"age": {"type": "number", **ENGLISH["age"], "sql": f"substr(:now, 1, 4) - substr(t.{quoted(name)}, 1, 4)"}}


def parameters_in(table: Table, fields: dict[str, Declared]) -> dict[str, Declared]:
    """Where each row is one measurement, such as pH or nitrate, each thing measured is a number of its own."""
    names = {field.get("column"): name for name, field in fields.items()}
    what = next((c for c in table.having("category") if c.heading.has("parameter") and c.name in names), None)
    value = next((c for c in table.having("number") if c.heading.has("measurement") and c.name in names), None)
    if not what or not value or what.known or what.kind != "text" or what.distinct > MOST_PARAMETERS:
        return {}
    units = next((c.values for c in table.own if c.heading.ends("units") and not c.known), [None] * len(what.values))
    firsts = Counter(map(_first_part, what.counts))
    found: dict[str, Declared] = {}
    for text in {str(text).casefold(): text for text in what.values if text}.values():
        own = {unit for said, unit in zip(what.values, units, strict=True) if said == text and unit}
        # What follows a bracket or a dash says how it was measured, as in "Nitrate-N".
        first = _first_part(text)
        called = dict.fromkeys([text.replace(",", " "), *[first] * (len(first) > 2 and firsts[first.casefold()] == 1)])
        literal = text.replace("'", "''").replace(";", "' || char(59) || '")
        found[field_name(text, fields | found)] = {
            "type": "number",
            "label": text,
            **({"unit": str(own.pop())} if len(own) == 1 else {}),
            "words": ", ".join(f"{said} {after}".strip() for said in called for after in ("", value.heading.label)),
            "expected": f"{names[what.name]} = {json.dumps(text)}",
            "sql": f"iif(t.{quoted(names[what.name])} = '{literal}', t.{quoted(names[value.name])}, NULL)",
        }
    return found


def _first_part(text: str) -> str:
    return re.split(r"[-(,]| as ", text)[0].strip()


def measured_in(measured: Column, table: Table, phrasing: Phrasing, taken: Declared) -> dict[str, Declared]:
    """A laboratory's results as numbers, beside the text that it wrote."""
    field = declare(measured, table, phrasing)
    label = f"{field['label']} as written"
    written = field_name(label, taken)
    del field["column"]
    number = f"iif(t.{written} LIKE '<%', 0, CAST(ltrim(t.{written}, '>= ') AS REAL))"
    return {
        written: {"column": measured.name, "label": label},
        field_name(field["label"], taken): field | {"sql": number, "brings": written},
    }


def detections_of(measured: Column, fields: dict[str, Declared]) -> list[Declared]:
    written = next(name for name, field in fields.items() if field.get("column") == measured.name)
    name = next(name for name, field in fields.items() if field.get("brings") == written)
    said = dict.fromkeys([" ".join(measured.heading.main), measured.heading.label])
    return [
        {
            "words": ", ".join(form.format(each) for form in phrases(ENGLISH["detected"][side]) for each in said),
            "where": f"{name} {test} 0",
            "opposite": f"{name} {other} 0",
        }
        for side, test, other in (("yes", ">", "="), ("no", "=", ">"))
    ]


def terms_of(name: str, column: Column, table: Table) -> list[Declared]:
    if names_findings(column, table):
        return [{"words": column.event, "where": f"not {name} missing", "noun": True}]
    if column.is_deadline:
        words = [form.format(column.heading.label) for form in phrases(ENGLISH["overdue"])]
        # A record's deadline may have been met, where a thing's next one is still to meet.
        words += ["overdue", "past due"] * (table.part == "things" and not {"due", "next"}.isdisjoint(column.nouns))
        return [{"words": ", ".join(words), "where": f"{name} during ..<today"}]
    # In a column of ticks, a blank is a no.
    yes, no = f"{name} = true", f"{name} = false" if column.counts[False] else f"not {name} = true"
    sides = zip(yes_and_no(column, table), ((yes, no), (no, yes)), strict=True)
    return [
        {"words": ", ".join(dict.fromkeys(words)), "where": where, "opposite": opposite}
        for words, (where, opposite) in (sides if column.role == "bool" else ())
        if set(words) - {column.heading.label}
    ]


def settle_ranks(fields: dict[str, Declared]) -> None:
    """Where several fields are lengths, the longest is told by the one that is called just that."""
    for word, ranks in ENGLISH["ranks"].items():
        sharing = [field for field in fields.values() if field.get("most") == ranks["most"]]
        plain = [field for field in sharing if set(field["label"].split()) - THINGS - words_of("weak") == {word}]
        for field in sharing if len(plain) == 1 else ():
            for key in ranks if field is not plain[0] else ():
                del field[key]


def date_from_year(year: Column, table: Table) -> dict[str, Declared]:
    """A table's date where it has only a year, and perhaps a month, in columns of their own."""
    fields: dict[str, Declared] = {"year_as_written": {"column": year.name, "type": "number", "hidden": True}}
    whole, month = "t.year_as_written", "1"
    if year.short_years:
        whole = f"({whole} + iif({whole} < {CENTURY_FROM % 100}, 2000, 1900))"
    said = tuple("month" if word == "year" else word for word in year.heading.words)
    if months := next((column for column in table.own if column.heading.words == said), None):
        fields["month_as_written"] = {"column": months.name, "hidden": True}
        named = f"(instr('{''.join(name[:3] for name in MONTHS)}', lower(substr(t.month_as_written, 1, 3))) + 2) / 3"
        month = f"max(1, CAST(t.month_as_written AS INTEGER), {named})"
    sql = f"date(printf('%04d-%02d-01', {whole}, coalesce({month}, 1)))"
    return fields | {"at": {"type": "date", "sql": f"iif({whole} >= 1000, {sql}, NULL)"}}


def year_as_date(name: str) -> str:
    return f"iif(t.{quoted(name)} BETWEEN 1000 AND 9000, printf('%d-01-01', t.{quoted(name)}), NULL)"
