"""Taking apart a flat file: the things and the visits that its rows repeat."""

from dataclasses import replace
from typing import Any

from edge_copilot.inference.columns import Column
from edge_copilot.inference.tables import Link, Table, event_in, thing_in
from edge_copilot.inference.vocabulary import in_dictionary, is_visit, said_of_event, words_of

MOST_PAIRS = 4000
# The share of a table's rows that repeat another's key: too few to mean anything, and enough to.
FEW_REPEATS, REPEATS = 0.02, 0.15


class Groups:
    """Rows that share a key, and the columns that stay the same among them."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self.table, self.names = table, names
        self.last: dict[Any, int] = {}
        pairs = []
        for row, key in enumerate(table.keys_of(names)):
            if key is not None:
                if key in self.last:
                    pairs.append((self.last[key], row))
                self.last[key] = row
        self.repeats = len(pairs) / table.size
        self._pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]

    def steady(self, column: Column, tolerance: float = 0.06) -> bool | None:
        """Whether it differs within a group far less than chance would have it. None if there is too little to tell."""
        values = column.folded
        both = [(values[a], values[b]) for a, b in self._pairs if values[a] is not None and values[b] is not None]
        differing = sum(one != other for one, other in both)
        expected = len(both) * (1 - sum((count / column.filled) ** 2 for count in column.counts.values()))
        if differing > tolerance * expected:
            return False
        return True if expected >= 2 else None

    def table_of(self, columns: list[Column], noun: str, made_key: str) -> Table:
        """A table with one row for each group, to which the flat one then links."""
        flat, rows = self.table, list(self.last.values())
        named = [flat.columns[name] for name in self.names]
        taken = {c.name: _like(c, [c.values[row] for row in rows]) for c in [*named, *columns]}
        parent = Table(flat.title, flat.files, taken, len(rows), noun, key=self.names[0], split_from=flat)
        if len(named) > 1:
            parent.key, parent.identity = flat.free(made_key), self.names
            flat.columns[parent.key] = Column(parent.key, parent.key, "text", flat.keys_of(self.names))
            flat.columns[parent.key].role = "id"
        flat.links.append(Link(parent, {parent.key: parent.key}))
        flat.moved |= taken.keys() - {parent.key}
        return parent


def _like(column: Column, values: list[Any]) -> Column:
    copy = replace(column, values=values)
    copy.role, copy.heading = column.role, column.heading
    return copy


def _describes_a_thing(column: Column) -> bool:
    heading = column.heading
    placed = column.role in ("name", "address", "lat", "lon", "point") or heading.has("place") or heading.has("lasting")
    return not column.event and (placed or bool(column.thing) or heading.has("contact"))


def _details(groups: Groups) -> list[Column]:
    """The columns that belong to the thing, and not to one visit."""
    table, details = groups.table, []
    linking = {name for link in table.links if link.parent.part == "records" for name in link.pairs}
    for column in table.own:
        heading, likely = column.heading, _describes_a_thing(column)
        of_visit = column.event or column.names_people or (heading.has("passing") and not likely)
        if column.role in ("lat", "lon", "point"):
            # A position taken afresh at each visit is never quite the same.
            details.append(column)
        elif column.name not in (*groups.names, table.key, table.time, *linking) and not of_visit:
            steady = groups.steady(column, 0.3 if likely else 0.06)
            details += [column] if steady or (steady is None and likely) else []
    return details


def split_things(table: Table, hints: list[str], taken: set[str]) -> Table | None:
    """The things of which a flat file has a row for each visit. Nouns that are `taken` name other tables."""
    title, hints = ([noun for noun in nouns if noun not in taken] for nouns in (table.title_nouns, hints))
    named = thing_in(title) or thing_in(hints)
    options: list[tuple[int, int, Groups, list[Column]]] = []
    for column in table.having("id", "name", "address", "category"):
        heading = column.heading
        of_row = column.name == table.key and not (column.thing and table.time)
        other = column.names_people or column.names_place or column.event or of_row
        by_title = bool(column.nouns[-1:]) and column.nouns[-1] in table.title_nouns and not heading.has("kind")
        vague = column.role == "category" and not by_title
        if other or column.filled < 0.8 * table.size or (vague and (heading.has("kind") or column.distinct < 8)):
            continue
        if not (groups := _one_thing_each(table, column)):
            continue
        details = _details(groups)
        certain = sum(bool(groups.steady(detail, tolerance)) for detail in details for tolerance in (0.3, 0.01))
        own = bool(column.thing and (heading.ends("id") or not column.numeric)) + (named in column.nouns or by_title)
        # One building may house several of the things that the file is named after.
        own -= 2 * (column.thing in words_of("housing") and named not in ("", *words_of("housing")))
        rank = {"id": 2, "address": -1}.get(column.role, 1) + own + certain - 3 * heading.has("kind")
        if not vague or certain >= 4:
            options.append((rank, -len(options), groups, details))
    if not options:
        return None
    _, _, groups, details = max(options, key=lambda option: option[:2])
    key = table.columns[groups.names[0]]
    noun = noun_of_things(title, key, details, hints)
    # An id outlasts a name, and tells namesakes apart.
    ids = [c for c in details if (c.role == "id" or c.heading.ends("id")) and c.filled >= key.filled]
    ids = [c for c in ids if key.role != "id" and len(groups.last) <= c.distinct <= 1.1 * len(groups.last)]
    if ids:
        groups = Groups(table, [ids[0].name])
        details = list(dict.fromkeys([key, *_details(groups)]))
    if groups.repeats < FEW_REPEATS and table.size > 20 and not table.noun:
        return None
    things = groups.table_of(details, noun, f"{noun}_id")
    things.part = "things"
    things.links = [link for link in table.links if link.pairs.keys() <= {column.name for column in details}]
    table.links = [link for link in table.links if link not in things.links]
    return things


def _one_thing_each(table: Table, key: Column) -> Groups | None:
    """The rows of each thing that a column names. None if it names something that holds many things."""
    groups = Groups(table, [key.name])
    addresses = [c for c in table.having("address") if "address" in c.heading.words and not c.heading.ends("id")]
    if key.role == "name" and addresses and groups.steady(addresses[0], 0.02) is False:
        # Branches of a chain share a name.
        return Groups(table, [key.name, addresses[0].name]) if addresses[0].distinct < 3 * key.distinct else None
    names = [c for c in table.having("name") if key.role == "id" and c.nouns[:-1] == key.nouns[:-1] != []]
    if not names or groups.steady(names[0], 0.5) is not False:
        return groups
    # Each district may number its own from 1.
    within = (Groups(table, [key.name, column.name]) for column in table.having("category", "id") if column is not key)
    return next((each for each in within if each.repeats > FEW_REPEATS and each.steady(names[0])), None)


def noun_of_things(title: list[str], key: Column | None, details: list[Column], hints: list[str]) -> str:
    most = key.distinct if key else max(column.filled for column in details)
    columns = [
        *([key] if key else []),
        *(column for column in details if column.role == "name" and column.distinct >= most / 2),
    ]
    kinds = [column for column in details if column.role == "category"]
    empty = words_of("weak") | words_of("id") | words_of("licence") | words_of("name")
    unknown = [noun for column in columns for noun in column.nouns if noun not in empty and noun.isalpha()]
    options = [
        *(noun for noun in [thing_in(title)] if " " in noun and noun.split()[-1] in unknown),
        *(column.thing for column in columns if column.thing in title),
        *(noun for noun in unknown if noun in title and not event_in([noun])),
        thing_in(title),
        *(column.thing for column in columns),
        *(thing_in(column.nouns) for column in columns),
        thing_in(hints),
        *(column.thing for column in kinds if column.heading.ends("aspects")),
        *(noun for noun in unknown if in_dictionary(noun) and len(noun) > 2 and not event_in([noun])),
    ]
    # Where only some of them are restaurants, that word must go on picking those.
    partial = {text for column in kinds if column.distinct > 1 for text in column.texts} - set(title)
    return next((noun for noun in options if noun and noun not in partial), "site")


def split_visits(table: Table) -> Table | None:
    """The visits of which a flat file has a row for each finding, or for each thing checked or measured."""
    found = words_of("findings")
    findings = [c for c in table.own if c.event in found and not c.numeric and c.role not in ("bool", "date", "time")]
    thing, key = table.link_to("things"), table.columns.get(table.key)
    ids = [c for c in table.having("id") if c.event and c.event not in found]
    daily = [[*thing.pairs, table.time]] if thing and table.time else []
    if not findings and table.noun not in found:
        ids = [column for column in ids if column.event == table.noun]
        daily *= is_visit(table.noun) and not (key and key.event)
    for names in [*([column.name] for column in ids), *daily] if not table.link_to("records") else ():
        groups = Groups(table, names)
        differing = [column for column in table.own if column is not key and groups.steady(column, 0.15) is False]
        worded = [c for c in differing if c.role in ("category", "prose") and c.mean_words >= 3]
        telling = set(findings) & set(differing) if findings else differing if len(names) == 1 else worded
        one_day = not table.time or groups.steady(table.columns[table.time], 0.15) is not False
        if groups.repeats < REPEATS or not telling or not one_day:
            continue
        details = [
            column
            for column in table.own
            if column.name not in (*names, table.key)
            and (column.event not in found or _counts_findings(column, groups))
            if (steady := groups.steady(column, 0.15)) or (steady is None and column.filled > table.size / 2)
        ]
        said = event_in([column.event for column in [*details, *(table.columns[name] for name in names)]])
        visit = next((n for n in (table.noun, said) if n and n not in found), "")
        if not visit:
            return None
        earlier = list(table.links)
        visits = groups.table_of(details, visit, f"{visit}_id")
        visits.links = [link for link in earlier if link.pairs.keys() <= visits.columns.keys()]
        visits.time = table.time if table.time in visits.columns else ""
        table.moved -= {table.time, *(name for link in earlier for name in link.pairs)}
        table.needs = [column.name for column in findings or worded]
        if table.noun not in found:
            measured = any(column.heading.has("parameter") for column in differing)
            table.noun = findings[0].event if findings else "measurement" if measured else "item"
        return visits
    return None


def _counts_findings(column: Column, groups: Groups) -> bool:
    return column.role == "number" and bool(groups.steady(column, 0))


def split_parts(table: Table) -> Table | None:
    """What is seen again at each visit to a thing, as the tagged fridges of a clinic are."""
    owners = _owners(table)
    if owners is None:
        return None
    for column in table.having("id"):
        linking = any(column.name in link.pairs for link in table.links)
        if linking or column.event or column.heading.has("kind") or column.filled < 0.9 * table.size:
            continue
        groups = Groups(table, [column.name])
        several = column.distinct >= 1.2 * owners.distinct
        if (
            several
            and groups.repeats >= 2 * REPEATS
            and groups.steady(owners)
            and table.noun not in words_of("findings")
        ):
            happened = bool(said_of_event(table.noun))
            noun = noun_of_things([], column, [], []) if happened else table.noun
            details = [detail for detail in _details(groups) if groups.steady(detail, 0.3)]
            parts = groups.table_of(details, noun, "")
            parts.part = "entities"
            above = table.link_to("records")
            table.noun = table.noun if happened else f"{noun} {above.parent.noun if above else 'inspection'}"
            return parts
    return None


def _owners(table: Table) -> Column | None:
    """For each row, the thing that it belongs to."""
    if own := table.link_to("things"):
        return table.columns[next(iter(own.pairs))]
    above = table.link_to("records")
    if not above or not (theirs := above.parent.link_to("things")):
        return None
    visits = above.parent.keys_of(list(above.pairs.values()))
    things = dict(zip(map(str, visits), above.parent.keys_of(list(theirs.pairs)), strict=True))
    return Column("", "", "text", [things.get(str(visit)) for visit in table.keys_of(list(above.pairs))])


def move_new_details(read: Table, added: list[Column], flat: Table, things: Table) -> None:
    """A new column of a flat file goes to the things that were split off it, if it describes them."""
    if things.key in read.columns:
        for column in _details(Groups(read, [things.key])):
            if column in added and column.name not in things.columns:
                things.columns[column.name] = column
                flat.moved.add(column.name)
