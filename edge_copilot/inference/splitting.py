"""The things that the rows of a flat file repeat."""

from edge_copilot.inference.columns import Column
from edge_copilot.inference.groups import FEW_REPEATS, FEW_ROWS, REPEATS, Groups
from edge_copilot.inference.table_names import noun_of_things
from edge_copilot.inference.tables import Table, main_date
from edge_copilot.inference.vocabulary import is_visit, said_of_event, thing_in, words_of

_TOLD_BY_ROW = ("category", "bool", "id", "number")


def _describes_a_thing(column: Column) -> bool:
    heading = column.heading
    placed = column.role in ("name", "address", "lat", "lon", "point") or heading.has("place") or heading.has("lasting")
    return not column.of_event and (placed or bool(column.thing and not heading.has("merit")) or heading.has("contact"))


def _details(groups: Groups) -> list[Column]:
    """The columns that belong to the thing, and not to one visit."""
    table, details = groups.table, []
    linking = {name for link in table.links if link.parent.part == "records" for name in link.pairs}
    for column in table.own:
        heading, likely = column.heading, _describes_a_thing(column)
        passing = heading.has("passing") and not likely and column.role not in ("date", "time")
        of_visit = (column.of_event and column.event not in words_of("vague")) or column.names_people or passing
        if column.role in ("lat", "lon", "point"):
            # A position taken afresh at each visit is never quite the same.
            details.append(column)
        elif column.name not in (*groups.names, table.key, table.time, *linking) and not of_visit:
            steady = groups.steady(column, 0.3 if likely else 0.06)
            details += [column] if steady or (steady is None and likely) else []
    return details


def split_things(table: Table, hints: list[str], taken: set[str]) -> Table | None:
    """The things of which a flat file has a row for each visit, or the table that lists them already.

    Nouns that are `taken` name other tables.
    """
    title, hints = ([noun for noun in nouns if noun not in taken] for nouns in (table.title_nouns, hints))
    options = [
        (_rank(groups, thing_in(title) or thing_in(hints)), groups)
        for column in table.having("id", "name", "address", "category")
        if _may_name_things(column, table) and (groups := _one_thing_each(table, column))
        if not _holds_many(groups) and (not _is_vague(column, table) or _certain(groups) >= 4)
    ]
    if not options:
        return None
    # A thing that has a row to itself holds no others.
    _, groups = max(options, key=lambda option: (_is_own(option[1], table), option[0]))
    key = table.columns[groups.names[0]]
    if listed := [link.parent for link in table.links if list(link.pairs) == groups.names and not link.parent.noun]:
        return listed[0]
    if table.time and groups.steady(table.columns[table.time]):
        # A day that is the same on all of a thing's rows, such as that of its licence, is no visit's.
        days = [column for column in table.having("date", "time") if groups.steady(column) is False]
        table.time = main.name if (main := main_date(table, days)) else table.time
        groups = Groups(table, groups.names)
    details = _details(groups)
    street = key.is_street and len(groups.names) == 1
    noun = "street" if street else noun_of_things(title, key, details, hints)
    # An id outlasts a name, and tells namesakes apart.
    ids = [c for c in details if (c.role == "id" or c.heading.ends("id")) and c.filled >= key.filled]
    ids = [c for c in ids if key.role != "id" and len(groups.last) <= c.distinct <= 1.1 * len(groups.last)]
    if ids:
        groups = Groups(table, [ids[0].name])
        details = list(dict.fromkeys([key, *_details(groups)]))
    if groups.repeats < FEW_REPEATS and table.size > FEW_ROWS and not table.noun:
        return None
    things = groups.table_of(details, noun, f"{noun}_id")
    things.part = "things"
    # Where a thing's sort or district has changed, each row keeps the one that it had.
    table.moved -= {column.name for column in details if column.role in _TOLD_BY_ROW and groups.varies(column)}
    things.links = [link for link in table.links if link.pairs.keys() <= {column.name for column in details}]
    table.links = [link for link in table.links if link not in things.links]
    return things


def _is_own(groups: Groups, table: Table) -> bool:
    return groups.names == [table.key] and bool(table.columns[table.key].thing)


def split_places(table: Table) -> Table | None:
    """Visits that name no thing were made to the smallest place that they name, such as a ward."""
    places = [c for c in table.having("category") if c.names_place and c.filled == table.size and c.distinct > 2]
    if not (places and table.time and is_visit(table.columns[table.time].event)):
        return None
    place = max(places, key=lambda column: column.distinct)
    things = Groups(table, [place.name]).table_of(
        [], next(n for n in place.nouns[::-1] if n not in words_of("weak")), ""
    )
    things.part = "things"
    return things


def _in_title(column: Column, table: Table) -> bool:
    subject = [noun for noun in column.nouns if noun not in words_of("id")]
    return not set(subject[-1:]).isdisjoint(table.title_nouns) and not column.heading.has("kind")


def _is_vague(column: Column, table: Table) -> bool:
    numbered = column.is_street and any(other.is_house_number for other in table.own)
    return column.role == "category" and not (numbered or _in_title(column, table))


def _may_name_things(column: Column, table: Table) -> bool:
    heading = column.heading
    of_row = column.name == table.key and not (column.thing and table.time)
    other = column.names_people or column.names_place or column.of_event or heading.has("parameter") or of_row
    other = other or column.values in table.row_numbers
    sort = _is_vague(column, table) and (heading.has("kind") or column.distinct < 8)
    return not other and not sort and column.filled >= 0.8 * table.size


def _holds_many(groups: Groups) -> bool:
    """Whether each value has several names or addresses, as a map's square does, and is not said to be a thing."""
    table = groups.table
    key = table.columns[groups.names[0]]
    finer = [
        column
        for column in table.having("name", "address")
        if (column.is_own_name or "address" in column.heading.words) and not column.of_event
        if column.distinct > 1.2 * len(groups.last)
    ]
    telling = [c for c in table.having("name", "address") if c is not key and c.distinct >= len(groups.last) / 2]
    fixed = any(groups.steady(column, 0.3) for column in telling)
    return bool(finer) and not (fixed or thing_in(key.nouns) or key.heading.has("licence") or _in_title(key, table))


def _certain(groups: Groups) -> int:
    """One for each detail that mostly stays the same, and two if it always does."""
    return sum(bool(groups.steady(detail, tolerance)) for detail in _details(groups) for tolerance in (0.3, 0.01))


def _rank(groups: Groups, named: str) -> tuple[bool, int, int]:
    """How likely these are the things, where the files have `named` them."""
    table = groups.table
    column = table.columns[groups.names[0]]
    own = bool(column.thing and (column.heading.ends("id") or not column.numeric))
    titled = named in column.nouns or _in_title(column, table)
    # One building may house several of the things that the file is named after.
    housing = column.thing in words_of("housing") and named not in ("", *words_of("housing"))
    # What is never seen on a second day is more likely a visit.
    days = {groups.steady(day) for day in table.having("date", "time")}
    lasting = False in days or True not in days or bool(thing_in(column.nouns))
    role = {"id": 2, "address": -1}.get(column.role, 1)
    rank = role + own + titled + _certain(groups) - 2 * housing - 3 * column.heading.has("kind")
    # Of two that are as likely, the finer is taken, unless it only numbers the rows.
    return lasting, rank, len(groups.last) * (groups.repeats >= FEW_REPEATS)


def _one_thing_each(table: Table, key: Column) -> Groups | None:
    """The rows of each thing that a column names. None if it names something that holds many things."""
    groups = Groups(table, [key.name])
    numbers = [column for column in table.own if column.is_house_number and column.heading.words != ("number",)]
    if key.heading.has("street") and numbers:
        return Groups(table, [key.name, numbers[0].name]) if key.is_street else None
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


def split_parts(table: Table) -> Table | None:
    """What is seen again at each visit to a thing, as the tagged fridges of a clinic are."""
    owners = _owners(table)
    if owners is None or table.noun in words_of("findings"):
        return None
    for column in table.having("id"):
        linking = any(column.name in link.pairs for link in table.links)
        if linking or column.event or column.heading.has("kind") or column.filled < 0.9 * table.size:
            continue
        groups = Groups(table, [column.name])
        several = column.distinct >= 1.2 * owners.distinct
        if several and groups.repeats >= 2 * REPEATS and groups.steady(owners):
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
