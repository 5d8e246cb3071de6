"""From worked-out tables to what a pack declares: sources, topics and forms."""

from typing import Any

from edge_copilot.agent.tokens import phrases
from edge_copilot.inference.column_names import whole_names
from edge_copilot.inference.columns import Column
from edge_copilot.inference.fields import (
    Declared,
    age_in,
    date_from_year,
    declare,
    detections_of,
    field_name,
    is_money,
    is_size,
    measured_in,
    parameters_in,
    position_in,
    settle_ranks,
    terms_of,
    years_in,
)
from edge_copilot.inference.joining import add_joined
from edge_copilot.inference.links import range_ends
from edge_copilot.inference.owners import owner_sorted_by, owners_in
from edge_copilot.inference.phrasing import Phrasing
from edge_copilot.inference.table_names import events_in_headers
from edge_copilot.inference.tables import Link, Table
from edge_copilot.inference.vocabulary import ENGLISH, THINGS, said_of_event, synonyms_of_thing, words_of
from edge_copilot.packs import Pack
from edge_copilot.packs.schema import RECORDS_SUFFIX
from edge_copilot.store.database import quoted
from edge_copilot.store.sheets import id_prefix, slug

MOST_SHOWN = 6
_SHOWN_FIRST = ("name", "address", "number", "category", "bool", "date")


def source_of(table: Table) -> Declared:
    linking = [name for link in table.links if link.parent.part != "range" for name in link.pairs]
    kept = {name: column.stored for name, column in table.columns.items()}
    texts = [table.key, *(name for name in linking if name != table.time)]
    source: Declared = {"path": table.name + RECORDS_SUFFIX, "key": table.key}
    if table.split_from:
        source |= {"split_from": table.split_from.name, **({"by_year": True} if table.by_year else {})}
    else:
        source["files"] = [slug(table.title)]
    if table.identity:
        source["identity"] = ", ".join(table.identity)
    dated = table.time and table.part != "things" and kept[table.time] != "number"
    if dated:
        source |= {"time": table.time, "undated": True}
    indexes = [
        " ".join(dict.fromkeys([*link.pairs, *[table.time] * bool(dated)]))
        for link in table.links
        if link.parent.part in ("things", "records") or link.parent.split_from
    ]
    source["indexes"] = list(dict.fromkeys(indexes))
    source["searched"] = [column.name for column in table.having("prose")]
    source["columns"] = {table.key: "text"} | kept | dict.fromkeys(texts, "text")
    source["headers"] = {} if table.split_from else _headers(list(table.columns.values()))
    return {key: value for key, value in source.items() if value}


def _headers(columns: list[Column]) -> dict[str, str]:
    return {c.name: c.header for c in columns if c.header.casefold() not in (c.name, c.name.replace("_", " "))}


class Declaring:
    """Declares what is new. What the pack has already is only referred to."""

    def __init__(self, tables: list[Table], hints: list[str], pack: Pack | None) -> None:
        self.tables, self.pack, self.phrasing = tables, pack, Phrasing(tables, hints)
        self.things = next(table for table in tables if table.part == "things")
        self.asset = pack.assets.field if pack else field_name(self.things.noun, {})
        self.topics = {table: self._topic_name(table) for table in tables}

    def _topic_name(self, table: Table) -> str:
        if not (table.known and self.pack):
            return "" if table.part in ("lookup", "range") else table.name
        return next((topic.name for topic in self.pack.topics.values() if topic.source == table.name), "")

    def declared(self) -> dict[str, Any]:
        new = [table for table in self.tables if not table.known]
        asked = sorted(filter(self.topics.get, new), key=lambda table: table.part == "things")
        words = {table: self.phrasing.topic_words(table) for table in asked}
        sources = {table.name: source_of(table) for table in new}
        for table in self.tables:
            if table.known and (added := [column for column in table.columns.values() if not column.known]):
                sources[table.name] = {"columns": {column.name: column.stored for column in added}}
                sources[table.name] |= {"headers": headers} if (headers := _headers(added)) else {}
        topics = {name: self._topic(table, words.get(table)) for table, name in self.topics.items() if name}
        recorded = [
            table for table in new if table.part == "records" and "time" in sources[table.name] and not table.by_year
        ]
        forms = {table.name: _form(table, topics[table.name]) for table in recorded}
        return {
            "sources": sources,
            "topics": {n: t for n, t in topics.items() if t["fields"] or "noun" in t},
            "forms": forms,
        }

    def _topic(self, table: Table, words: list[str] | None) -> Declared:
        had = self.pack.topics[self.topics[table]].fields if table.known and self.pack else {}
        fields: dict[str, Declared] = {name: {} for name in had}
        if table.part == "things":
            fields[self.asset] = {}
        self._add_links(table, fields)
        if not table.known:
            self._add_time(table, fields)
            self._add_name(table, fields)
        used = {table.key, table.time, *(field.get("column") for field in fields.values() if not field.get("through"))}
        used |= {name for link in table.links if self.topics[link.parent] for name in link.pairs}
        for column in table.own:
            if not column.known and column.name not in used:
                self._add_column(column, table, fields)
        for link in table.links:
            if link.parent.part in ("lookup", "range") and not (table.known and link.parent.known):
                self._add_explained(table, link, fields, had)
        self._add_key(table, fields)
        fields |= parameters_in(table, fields)
        add_joined(table, fields, self.phrasing)
        settle_ranks(fields)
        fields = {name: _tidy(name, field) for name, field in fields.items() if field}
        columns = {name: table.columns.get(field.get("column", "")) for name, field in fields.items()}
        _mark_owners(table, fields, {column: name for name, column in columns.items() if column})
        terms = [term for name, column in columns.items() if column for term in terms_of(name, column, table)]
        terms += [
            term
            for column in table.own
            if not column.known and (measured := column.as_measured)
            for term in detections_of(measured, fields)
        ]
        body = {"fields": fields, **({"terms": terms} if terms else {})}
        return body if words is None else self._head(table, words, fields) | body

    def _add_links(self, table: Table, fields: dict[str, Declared]) -> None:
        for link in table.links:
            if not (topic := self.topics[link.parent]) or (table.known and link.parent.known):
                continue
            name = self.asset if link.parent.part == "things" else field_name(link.parent.noun, fields)
            field: Declared = {"column": next(iter(link.pairs))} if link.direct else {"match": link.pairs}
            field |= {"words": "who"} if link.parent.noun in words_of("person") else {}
            fields[name] = fields.get(name) or {"link": topic, **field}
        if table.part == "entities" and (seen := table.split_from) and not table.known:
            mine = f"{quoted(field_name(table.noun, {}))} = t.id"
            sql = f"SELECT {quoted(self.asset)} FROM {quoted(seen.name)} WHERE {mine} LIMIT 1"
            fields[self.asset] = {"link": self.topics[self.things], "sql": sql}
        above = table.link_to("records")
        if above and not table.known and self.asset not in fields and (thing := above.parent.link_to("things")):
            through = next(name for name, field in fields.items() if field.get("link") == self.topics[above.parent])
            if thing.direct:
                fields[self.asset] = {
                    "link": self.topics[self.things],
                    "through": through,
                    "column": next(iter(thing.pairs)),
                }

    def _add_time(self, table: Table, fields: dict[str, Declared]) -> None:
        above = table.link_to("records")
        dated = table if table.time or not above else above.parent
        column = dated.columns.get(dated.time)
        if column is None or (column.role == "year" and dated is not table):
            return
        label = column.heading.label
        # A finding's date is its visit's, which goes by the header.
        own = label not in words_of("reserved") and not (above and above.parent.time == column.name)
        words = ", ".join(dict.fromkeys([*[label] * own, "date", f"{table.noun} date"]))
        if table.part == "things":
            words = ", ".join([words, *self.phrasing.field_words(column, table)[1:]])
        at: Declared = {"column": column.name, "type": column.role, "label": label, "words": words}
        if column.role == "year":
            fields |= date_from_year(column, table)
            at = fields.pop("at") | {"label": "date", "words": words}
        elif above and dated is not table:
            at["through"] = next(name for name, f in fields.items() if f.get("link") == self.topics[above.parent])
        fields["at"] = at

    def _add_name(self, table: Table, fields: dict[str, Declared]) -> None:
        if table.part not in ("things", "entities"):
            return
        own = [
            c for c in table.own if c.kind == "text" and c.name != table.key and set(c.nouns) <= {table.noun, "name"}
        ]
        names = [
            c
            for c in [*own, *table.having("name")]
            if (c in own or c.is_own_name) and c.distinct >= 0.3 * table.size and c.filled > table.size / 2
        ]
        # The name of the building that several lifts share is no lift's name.
        names = [c for c in names if c.thing in ("", *synonyms_of_thing(table.noun)) or c.distinct >= 0.9 * table.size]
        # Where the id was made for it, people know a thing by an id of its own.
        if not names and table.key in table.columns and table.columns[table.key].given:
            names = [c for c in table.having("id") if not c.given and table.is_unique(c)]
        if not names and table.identity:
            names = table.having("address")
        if names:
            column = names[0]
            words = [name for name in self.phrasing.field_words(column, table) if name not in (table.noun, *THINGS)]
            fields["name"] = {"column": column.name, "words": ", ".join(dict.fromkeys(["name", *words]))}

    def _add_key(self, table: Table, fields: dict[str, Declared]) -> None:
        """An id that has a name of its own, such as a permit number, can be asked for by it."""
        key = table.columns.get(table.key)
        if table.known or table.part == "records" or not key or key.given or key.role != "id":
            return
        if set(key.nouns) - {*table.noun.split(), *words_of("coding")}:
            words = ", ".join(dict.fromkeys(map(" ".join, whole_names(key))))
            fields[field_name(key.heading.label, fields)] = {"column": key.name, "words": words}

    def _add_column(self, column: Column, table: Table, fields: dict[str, Declared]) -> None:
        label = column.heading.label
        name = field_name(f"{table.noun} {label}" if label == "name" else label, fields)
        if bare := column.without_remarks:
            whole = field_name(f"{label} with remark", fields)
            fields[whole] = {"column": column.name, "words": f"{label} with remark"}
            sql = f"trim(substr(t.{whole}, 1, instr(t.{whole} || ' [', ' [')))"
            fields[name] = {"sql": sql} | declare(bare, table, self.phrasing)
            del fields[name]["column"]
            fields[name].pop("values", None)
            return
        if measured := column.as_measured:
            fields |= measured_in(measured, table, self.phrasing, fields)
            return
        field = declare(column, table, self.phrasing)
        fields |= years_in(name, field, column, fields) if column.role == "year" else {name: field}
        if column.role == "date" and table.part != "records":
            fields |= age_in(name, column, fields)
        if column.role == "point":
            field["hidden"] = True
            if not table.having("lat") and "latitude" not in fields:
                fields |= position_in(name, column)

    def _add_explained(self, table: Table, link: Link, fields: dict[str, Declared], had: dict[str, Any]) -> None:
        """What a table of codes or of bands says about a column becomes a field beside it."""
        other, ((own, theirs),) = link.parent, link.pairs.items()
        names = [n for n, f in fields.items() if f.get("column", n) == own and f] + [
            n for n, f in had.items() if f.column == own
        ]
        if not names:
            return
        value, ends = f"t.{quoted(names[0])}", range_ends(other) if other.part == "range" else None
        test = f"{quoted(theirs)} = {value}"
        if ends:
            test = f"{value} BETWEEN {quoted(ends[0].name)} AND {quoted(ends[1].name)} ORDER BY {quoted(theirs)} DESC"
        subject = [word for word in table.columns[own].heading.words if word not in words_of("weak") | words_of("id")]
        for column in other.own:
            if column.name == theirs or column in (ends or ()):
                continue
            plain = set(column.heading.words) <= words_of("weak") | {"label", "meaning"}
            header = " ".join([*subject, "category" if ends else column.header]) if plain else column.header
            said = Column(column.name, header, column.kind, column.values)
            said.role = "category" if column.kind == "text" and column.role != "address" else column.role
            field = declare(said, other, self.phrasing)
            if ends and plain:
                field["words"] += f", {' '.join(subject)} band, band, rating, rated"
            elif plain and fields[names[0]].get("words"):
                # People mean the name, unless they ask for the code.
                code = fields[names[0]]
                field["words"] = ", ".join(
                    dict.fromkeys([field["words"], *code["words"].replace(" code", "").split(", ")])
                )
                code["words"] = f"{' '.join(subject)} code"
            del field["column"]
            sql = f"SELECT {quoted(column.name)} FROM source_{other.name} WHERE {test}"
            if "values" in field:
                # The values of a derived field are known only as far as they are listed.
                field["values"] = dict.fromkeys(dict.fromkeys(filter(None, column.values)), "") | field["values"]
            fields[field_name(field["label"], fields)] = field | {"sql": sql}

    def _head(self, table: Table, words: list[str], fields: dict[str, Declared]) -> Declared:
        topic: Declared = {"source": table.name, "noun": table.noun}
        if table.nouns != f"{table.noun}s":
            topic["plural"] = table.nouns
        if table.part in ("things", "entities"):
            topic["entity"] = True
        topic["words"] = ", ".join(words)
        dated = table.columns.get(table.time) if table.part == "things" else None
        event = dated.event or "assessment" * dated.heading.has("gradings") if dated else ""
        events = [event or table.noun, *(noun for noun in events_in_headers(table) if noun in words)]
        verbs = [verb for noun in events for verb in phrases(said_of_event(noun).get("verbs", ""))]
        if verbs and not table.repeats_noun:
            topic["verbs"] = ", ".join(dict.fromkeys(verbs))
        if table.time and table.columns[table.time].heading.has("starting"):
            topic["about"] = ENGLISH["roles"]["starting"]
        by_column = {
            f.get("column", name): name for name, f in fields.items() if not f.get("through") and not f.get("sql")
        }
        named = {column: by_column[column.name] for column in table.own if column.name in by_column}
        remarked = {column: slug(column.heading.label) for column in named if column.without_remarks}
        named |= {column: name for column, name in remarked.items() if name in fields}
        if needed := [f"t.{quoted(by_column[name])} NOT NULL" for name in table.needs if name in by_column]:
            topic["where"] = " OR ".join(needed)
        topic["show"] = ", ".join(_shown(table, fields, named, self.asset))
        texts = table.having("prose") or [
            c for c, name in named.items() if fields[name].get("describes") and c.role != "address"
        ]
        texts = texts or [column for column in table.having("category") if column.mean_words >= 4]
        if texts := [column for column in texts if column in named]:
            topic["text"] = named[max(texts, key=lambda column: column.filled * column.mean_words)]
        numbers = [column for column in named if column.role == "number"]
        amounts = numbers if len(numbers) == 1 else list(filter(is_money, numbers))
        if table.part != "records":
            amounts = sizes if len(sizes := list(filter(is_size, numbers))) == 1 else []
        if amounts:
            topic["amount"] = named[amounts[0]]
        return topic


def _mark_owners(table: Table, fields: dict[str, Declared], names: dict[Column, str]) -> None:
    """An owner's id is something to group by."""
    for column in owners_in(table) if table.part == "things" else ():
        if column in names and column.role == "id" and column.thing:
            fields[names[column]]["type"] = "category"
    for column, name in names.items():
        if (owner := owner_sorted_by(column, table)) and owner in names:
            fields[name]["sorts"] = names[owner]


def _shown(table: Table, fields: dict[str, Declared], named: dict[Column, str], asset: str) -> list[str]:
    first = [name for name in ("name", asset, "at") if name in fields]
    telling = [
        c for c in named if c.role in _SHOWN_FIRST and c.filled > table.size / 2 and c.distinct > min(1, table.size - 1)
    ]
    telling.sort(
        key=lambda c: (
            not (c.role == "name" and c.distinct > table.size / 2 and not c.heading.has("party")),
            not (c.role == "address" or c.heading.has("passing") or c.heading.has("merit")),
            "overall" not in c.heading.words,
            c.role != "category",
        )
    )
    first += ["address"] * ("sql" in fields.get("address", {}))
    telling = [column for column in telling if "address" not in first or not column.heading.has("address")]
    telling = [column for column in telling if not fields[named[column]].get("hidden")]
    rest = [named[column] for column in telling if not fields[named[column]].get("link")]
    return list(dict.fromkeys([*first, *rest]))[: MOST_SHOWN - (table.part == "things")]


def _tidy(name: str, field: Declared) -> Declared:
    """Leave out what goes without saying."""
    usual = {"type": "text", "label": name.replace("_", " "), "words": "", "about": ""}
    return {key: value for key, value in field.items() if usual.get(key) != value}


def _form(table: Table, topic: Declared) -> Declared:
    inputs = {
        field["column"]: {"field": name}
        for name, field in topic["fields"].items()
        if "column" in field and not field.get("through") and not field.get("hidden")
    }
    return {"topic": table.name, "prefix": id_prefix(table.name), "inputs": inputs}
