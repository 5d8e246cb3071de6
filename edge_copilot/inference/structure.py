"""From tables as they were read to things, records and lookups, with their keys and links."""

from dataclasses import replace

from edge_copilot.agent.spelling import is_word
from edge_copilot.inference.columns import spells_out
from edge_copilot.inference.headings import spelt_out, split
from edge_copilot.inference.links import drop_copies, find_links, link_by_visit, range_ends
from edge_copilot.inference.periodic import split_periods
from edge_copilot.inference.splitting import split_parts, split_places, split_things
from edge_copilot.inference.table_names import is_plain_noun, noun_of_things
from edge_copilot.inference.tables import (
    Table,
    choose_key,
    event_in,
    ignore_row_numbers,
    main_date,
    tell_counts_from_flags,
    tell_house_numbers_from_ids,
    titled_event,
)
from edge_copilot.inference.visits import split_visits
from edge_copilot.inference.vocabulary import (
    ENGLISH,
    THINGS,
    TITLED_EVENTS,
    in_dictionary,
    is_noun,
    is_visit,
    plural,
    thing_in,
    words_of,
)
from edge_copilot.store.sheets import slug, year_column


def arrange(new: list[Table], known: list[Table], hints: list[str], taken: set[str]) -> list[Table]:
    """All the tables, with those that were split off. `hints` are nouns from the names of the folders."""
    for table in new:
        _describe(table)
    tables = [*known, *new]
    told = [
        noun
        for table in new
        for column in table.own
        for noun in (*column.nouns, *column.heading.written)
        if noun in ENGLISH["telltales"]
    ]
    hints = [*(ENGLISH["telltales"][noun] for noun in told[:1]), *hints]
    find_links(tables)
    if not any(table.part == "things" for table in known):
        tables = [*_find_things(new, hints), *tables]
    for table in new:
        _settle(table, tables)
    find_links(tables)
    link_by_visit(tables)
    for table in new:
        _give_key(table)
        drop_copies(table)
        if part := split_periods(table) or (split_visits(table) if table.part == "records" else None):
            tables.insert(tables.index(table) + part.by_year, part)
        if table.part == "records" and (part := split_parts(table)):
            tables.insert(tables.index(table), part)
    for table in tables:
        if not table.known:
            _tell_codes_apart(table)
    tables.sort(key=lambda table: table.part != "things")
    # Of two tables with one noun, the one that the other belongs to keeps it.
    for table in sorted(tables, key=lambda table: table.link_to("records") is not None):
        if not table.known:
            _name(table, taken)
    return tables


def _describe(table: Table) -> None:
    ignore_row_numbers(table)
    tell_counts_from_flags(table)
    tell_house_numbers_from_ids(table)
    key, time = choose_key(table), main_date(table)
    table.key = key.name if key else ""
    table.time = time.name if time and not year_column(time.name) else ""
    if range_ends(table):
        table.part, table.key = "range", ""
    titled = titled_event(table)
    table.noun = titled if titled not in ("", *words_of("vague")) else (time.event if time else "") or titled
    # The rows of "refusal entries" that have a "refusal date" are refusals.
    if time and not table.noun and time.nouns[1:] == ["date"] and time.nouns[0] in table.title_nouns:
        table.noun = time.nouns[0] if is_noun(time.nouns[0]) and not thing_in(time.nouns) else ""
    # A form calls every row a submission, which says less than its own name does. A visit may have a job's number.
    named = table.noun and key and (key.given or (is_visit(table.noun) and key.event not in words_of("findings")))
    if key and not key.given and key.nouns[0] in TITLED_EVENTS and (key.nouns[0] in table.title_nouns or not titled):
        table.noun = key.nouns[0]
    elif table.keyed_event and not named:
        table.noun = event_in([table.noun, table.keyed_event])


def _lists_things(table: Table, tables: list[Table]) -> bool:
    """Whether each row is one thing, rather than one visit to a thing."""
    if table.part == "range" or any(link.parent.time and link.parent.noun for link in table.links):
        return False
    key = None if table.keyed_event else table.columns.get(table.key)
    repeated = [c for c in table.having("id", "name") if not table.is_unique(c) and c.filled >= 0.8 * table.size]
    if not table.time:
        named = any(table.is_unique(column) and column.thing for column in table.having("name"))
        return bool(key) or named or not any(column.role == "id" and column.thing for column in repeated)
    if table.keyed_event or table.keyed_thing:
        return not table.keyed_event
    time, thing = table.columns[table.time], thing_in(table.title_nouns)
    # Rows with a bare id, in which one thing's id comes again and again, are about that thing.
    bare = key is None or set(key.nouns) <= {"id", *table.title_nouns} - THINGS
    if bare and any(c.role == "id" and c.thing and c.distinct < table.size / 4 for c in repeated):
        return False
    # Its date says nothing of a visit, and the visits that belong to it are elsewhere.
    below = [other for other in tables if any(link.parent is table for link in other.links) and other.time]
    visited = any(other.noun and (other.noun not in words_of("findings") or not table.noun) for other in below)
    if visited and not time.event and not (set(time.heading.words) <= words_of("weak") and table.noun):
        return True
    if time.heading.has("latest") and (key or not titled_event(table)):
        return True
    if titled_event(table):
        return False
    if key and set(key.nouns) & set(table.title_nouns[-1:]) and not any(c.role == "id" for c in repeated):
        return True
    if key and key.thing:
        return bool(thing) or not table.noun
    if not thing and not repeated and table.having("name"):
        # Each row has a name of its own, and the file's name says what they are.
        return any(in_dictionary(noun) and noun not in words_of("aspects") for noun in table.title_nouns[-1:])
    return bool(thing) and not any(c.thing == thing or c.distinct < 0.6 * table.size for c in repeated[:1])


def _find_things(new: list[Table], hints: list[str]) -> list[Table]:
    """Mark the table that lists what is inspected. Where none does, return one that is split off."""

    def likelihood(table: Table) -> tuple[int, int]:
        key = table.columns.get(table.key)
        titled = key and set(key.nouns) & set(table.title_nouns) and len(table.own) > 3
        named = bool(thing_in(table.title_nouns) or (key and key.thing) or titled)
        placed = bool(table.having("lat", "address", "point"))
        linked = any(link.parent is table for other in new for link in other.links)
        aside = bool(
            table.keyed_event or (key and any(map(key.heading.has, ("person", "place", "kind"))) and not key.thing)
        )
        aside = aside or not words_of("person").isdisjoint(table.title_nouns)
        nesting = bool(key and linked and (key.given or table.time))
        return 2 * named + placed + linked + nesting + 2 * (not records) - 3 * aside, table.size

    listing = [table for table in new if _lists_things(table, new)]
    records = [table for table in new if table not in listing and table.part != "range"]
    best = max(listing, key=likelihood, default=None)
    if best is None or (records and likelihood(best)[0] < 2):
        roots = sorted(records, key=lambda t: (any(link.parent in records for link in t.links), not t.time, -t.size))
        repeats = {noun for t in new if any(c.given == "parent" for c in t.own) for noun in t.title_nouns[-1:]}
        found = next(filter(None, (split_things(table, hints, repeats) for table in roots)), None)
        found = found or next(filter(None, map(split_places, roots[:1])), None)
        if found and found.split_from:
            return [found]
        best = found or (best if best and likelihood(best)[0] > 0 else roots[0] if roots else best or new[0])
    best.part = "things"
    if best in listing:
        # A list with each thing's one inspection is a list of inspections too.
        best.time = best.time if best.time and best.columns[best.time].event and not records else ""
    if best in listing or (best.key and not best.noun):
        _name_things(best, hints)
    best.noun = best.noun or thing_in(best.title_nouns) or next(iter(best.title_nouns[-1:]), "record")
    return []


def _name_things(things: Table, hints: list[str]) -> None:
    title = things.title_nouns
    things.key = things.key or next((c.name for c in things.having("name") if c.distinct == things.size), "")
    key = things.columns.get(things.key)
    plain = title and is_plain_noun(title[-1]) and not any(map(year_column, things.columns))
    placed = things.having("address", "lat", "point", "name") or not things.having("date", "time")
    failing = title[-1] if plain else "site" if placed else "record"
    things.noun = noun_of_things(title, None if key and key.given else key, things.own, hints, failing)


def _settle(table: Table, tables: list[Table]) -> None:
    """Tell what a table is that lists neither the things nor bands."""
    if table.part != "records":
        return
    things = [other.noun for other in tables if other.part == "things"]
    own = [noun for noun in table.title_nouns[-1:] if noun not in things and not (table.time and thing_in([noun]))]
    linked = any(link.parent is table for other in tables for link in other.links)
    above = table.link_to("records")
    aside = table.time and (table.columns[table.time].heading.has("side_date") or table.columns[table.time].is_deadline)
    if aside and above and above.parent.time:
        # What was found on a visit is dated by that, and not by the day it was put right.
        table.time = ""
    if table.keyed_thing and table.link_to("things") and not above and table.keyed_thing not in things:
        table.part, table.noun, table.time = "entities", table.keyed_thing, ""
    elif linked and table.key and not table.time and not table.link_to("things") and not table.link_to("records"):
        named = [column for column in table.own if column.heading.ends("name") and column.name != table.key]
        table.part = "entities" if named and not table.noun else "lookup"
        table.noun = " ".join(table.title_nouns[-1 - (table.part == "lookup") :]) or "code"
    elif table.links and not table.time and own and not event_in(own):
        repeated = any(column.given == "parent" for column in table.own) and len(table.title_nouns) == 2
        headed = any(column.nouns == table.title_nouns for column in table.own)
        whole = headed or (repeated and all(map(in_dictionary, table.title_nouns)))
        table.noun = " ".join(table.title_nouns) if whole else own[0]
    elif not table.noun:
        key = table.columns.get(table.key)
        keyed = key and set(own) & set(key.nouns)
        splits = not keyed and any(link.parent.split_from is table for link in table.links)
        # The rows of "strikes.csv" are strikes, where those of "scores.csv" are visits.
        counted = own and plural(own[0]) in spelt_out(split(table.title)) and own[0] not in words_of("aspects")
        splits = splits and not (counted and not thing_in(own))
        visits = table.time and (splits or not own or not in_dictionary(own[0]) or _tells_of_visits(table))
        table.noun = "inspection" if visits else own[0] if own and not splits else "record"


def _tells_of_visits(table: Table) -> bool:
    """Whether it names an inspector, or most of its rows say that they are a sort of visit."""
    for column in table.having("category"):
        visits = sum(count for text, count in column.counts.items() if any(map(is_visit, split(str(text)))))
        if "inspector" in column.nouns or visits > table.size / 2:
            return True
    return False


def _give_key(table: Table) -> None:
    key = table.columns.get(table.key)
    # A code table's key may be any column. Others need an id that a later file will not use again.
    if key is None or (key.name in {name for link in table.links for name in link.pairs} and table.time):
        table.key = next(
            name for name in ("id", "record_id", "made_id", f"{slug(table.title)}_id") if name not in table.columns
        )
    lasting = [name for name, column in table.columns.items() if column.role != "ignored" and not year_column(name)]
    linking = [name for link in table.links for name in link.pairs]
    if table.key not in table.columns or table.columns[table.key].filled < table.size:
        made = [link.parent.key for link in table.links if link.parent.identity and link.parent.split_from is table]
        table.identity = [name for name in dict.fromkeys([*linking, *lasting]) if name not in (table.key, *made)]


def _tell_codes_apart(table: Table) -> None:
    """Beside a "status description", the "status" is the status code."""
    for code in table.having("category"):
        if not code.heading.ends("coding") and any(spells_out(column, code) for column in table.own):
            code.heading = replace(code.heading.reworded(*code.heading.words, "code"), written=())


def _compound(table: Table) -> str:
    """The things of a "feed store id" are feed stores, though only "feed" is in the file's name."""
    key = table.columns.get(table.key)
    if table.part != "things" or key is None or table.noun in THINGS:
        return ""
    words = [word for word in key.heading.words if word not in words_of("id") | words_of("licence") | words_of("name")]
    return " ".join(words) if len(words) in (2, 3) and table.noun in words[:-1] and all(map(is_word, words)) else ""


def _name(table: Table, taken: set[str]) -> None:
    table.noun = table.noun or next(iter(table.title_nouns[-1:]), "band")
    table.noun = _compound(table) or table.noun
    if slug(table.nouns) in taken:
        before = [noun for noun in table.title_nouns if noun != table.noun][-1:]
        table.noun = " ".join([*(before or ["other"]), table.noun])
    table.name = base = slug(table.nouns)
    number = 1
    while table.name in taken or table.name in words_of("reserved"):
        number += 1
        table.name = f"{base}_{number}"
    taken.add(table.name)
