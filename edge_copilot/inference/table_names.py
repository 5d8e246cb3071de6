"""Guesses at what people call the rows of a table. `Phrasing` decides which of them it gets."""

from collections import Counter
from collections.abc import Iterator

from edge_copilot.agent.kindred import is_countable, is_equipment, is_generic
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import phrases
from edge_copilot.inference.columns import Column
from edge_copilot.inference.headings import split
from edge_copilot.inference.owners import identifies, owners_in
from edge_copilot.inference.tables import Table, event_in
from edge_copilot.inference.vocabulary import (
    ENGLISH,
    EVENTS,
    THINGS,
    TITLED_EVENTS,
    in_dictionary,
    is_noun,
    said_of_event,
    singular,
    synonyms_of_thing,
    thing_in,
    words_of,
)

# The share of the things that must have a noun in their name for it to stand for them all.
MOST = 0.7


def noun_of_things(
    title: list[str], key: Column | None, details: list[Column], hints: list[str], failing: str = "site"
) -> str:
    """The one that answers use."""
    most = key.distinct if key else max(column.filled for column in details)
    columns = [
        *([key] if key and not key.heading.has("numbering") else []),
        *(column for column in details if column.is_own_name and column.distinct >= most / 2),
    ]
    kinds = [column for column in details if column.role == "category"]
    empty = words_of("weak") | words_of("id") | words_of("licence") | words_of("name") | words_of("unnaming")
    unknown = [noun for column in columns for noun in column.nouns if noun not in empty and noun.isalpha()]
    # The branches of a few chains are known by their addresses.
    chains = [c.thing for c in details if c.heading.ends("name") and key and key.role == "address"]
    placed = any(column.role in ("address", "lat") or column.names_place for column in details)
    typed = [column.nouns[0] for column in kinds if column.nouns[1:] == ["type"]]
    # Rows with no id of their own may be numbered within something else.
    numbered = [c.nouns[0] for c in details if not key and len(c.nouns) == 2 and c.heading.ends("id")]
    options = [
        _body(key, details),
        *(noun for noun in [thing_in(title)] if " " in noun and noun.split()[-1] in unknown),
        *(column.thing for column in columns if column.thing in title),
        *(noun for noun in unknown if noun in title and is_plain_noun(noun)),
        thing_in(title),
        *(noun for noun in numbered if noun in title and is_plain_noun(noun)),
        *(noun for noun in typed if noun in title and is_plain_noun(noun)),
        *(column.thing for column in columns),
        *chains,
        *(thing_in(column.nouns) for column in columns),
        thing_in(hints),
        *(column.thing for column in kinds if column.heading.ends("aspects")),
        *(noun for noun in unknown if is_plain_noun(noun)),
        *(noun for noun in typed if noun not in empty and is_plain_noun(noun) and not placed),
    ]
    # Where only some of them are restaurants, that word must go on picking those.
    partial = {text for column in kinds if column.distinct > 1 for text in column.texts} - set(title)
    # Nor are they businesses, if several of them have one "business id".
    owners = {column.thing for column in details if column.role == "id" and column.distinct < most / 2}
    partial |= owners - {column.thing for column in columns}
    return next((noun for noun in options if noun and noun not in partial), failing)


def is_plain_noun(word: str) -> bool:
    """Whether it is a noun, and not one for what happens."""
    return is_noun(word) and not event_in([word])


def _body(key: Column | None, details: list[Column]) -> str:
    """Whose id it is, where that comes with a "carrier name" and a "carrier city"."""
    if not key or thing_in(key.nouns):
        return ""
    names = [column for column in details if column.role == "name" and column.distinct >= MOST * key.distinct]
    bodies = (noun for column in names for noun in column.nouns if noun in words_of("bodies"))
    return next((noun for noun in bodies if sum(noun in column.nouns for column in details) > 1), "")


def _initials(key: Column | None) -> list[str]:
    """Rows with an "NR number" are NRs, and one of them is "NR 7"."""
    if not key or key.given or len(key.heading.words) != 2 or not key.heading.ends("id"):
        return []
    word = key.heading.words[0]
    meant = key.names_place or key.heading.has("unnaming") or word in words_of("weak") | words_of("row_numbers")
    return [word, f"{word}s"] if 1 < len(word) <= 4 and word.isalpha() and not meant else []


def nouns_of_things(things: Table, hints: list[str]) -> list[str]:
    """Those that the files themselves use."""
    key = things.columns.get(things.key)
    names = [column for column in things.having("name")[:1] if column.distinct >= 0.9 * things.size]
    # Each noun of "levee systems" names them.
    said = [
        things.title_nouns,
        things.title_nouns[:-1],
        hints,
        *(column.nouns for column in [*[key] * bool(key), *names] if column),
    ]
    if things.noun in (*words_of("bodies"), "street") and things.noun not in things.title_nouns and things.split_from:
        # The file is named after what they run, or what stands in them.
        return [things.noun]
    held = [noun for noun in (key.nouns if key else ()) if noun in words_of("held")]
    titled = [noun for noun in (key.nouns[:1] if key else ()) if noun in things.title_nouns and is_noun(noun)]
    # A file's name may be the initials of what it lists.
    titled += [noun for noun in things.title_nouns if [noun] == things.title_nouns and not in_dictionary(noun)]
    nouns = [
        things.noun,
        things.noun.split()[-1],
        *titled,
        *map(thing_in, said),
        *held,
        *_initials(key)[:1],
        *_in_names(things),
        *_typed(things),
    ]
    # What has a "camp name" of its own is a camp.
    nouns += [c.nouns[0] for c in names if c.nouns[1:] == ["name"] and is_countable(c.nouns[0]) and c.is_own_name]
    # What has a "structure address" is a structure.
    nouns += [column.nouns[0] for column in things.having("address") if column.nouns[0] in THINGS - words_of("streets")]
    # A noun that has an id or a name of its own, shared by several of the things, is their owner's.
    owners = {column.nouns[-2] for column in owners_in(things)} - {things.noun}
    return [noun for noun in nouns if noun and noun not in owners]


def _typed(things: Table) -> Iterator[str]:
    """What has a "system type" is a system."""
    for column in things.having("category"):
        if column.nouns[1:] == ["type"] and is_generic(noun := column.nouns[0]) and not event_in([noun]):
            yield from [noun] * (is_equipment(noun) or not is_equipment(things.noun))


def _in_names(things: Table) -> Iterator[str]:
    """The nouns that most things have in their name or their kind: "Freight Elevator", "Hill Street Pool"."""
    for column in things.having("name", "category"):
        counts: Counter[str] = Counter()
        for text, count in column.counts.items() if column.role == "name" or column.heading.ends("aspects") else ():
            counts.update(dict.fromkeys(THINGS.intersection(map(singular, split(str(text)))), count))
        yield from sorted(noun for noun, count in counts.items() if count > MOST * things.size)


def _sorts(things: Table) -> set[str]:
    """The nouns that only some of the things are, as a "Light Truck" is among vehicles."""
    counts: Counter[tuple[str, str]] = Counter()
    for column in things.having("category"):
        for text, count in column.counts.items() if column.heading.has("sorting") else ():
            counts.update({(column.name, singular(word)): count for word in split(str(text))[-1:]})
    return {noun for (_, noun), count in counts.items() if count < MOST * things.size}


def other_nouns_of_things(things: Table, nouns: list[str]) -> Iterator[str]:
    sorts = _sorts(things) - words_of("any_thing")
    if things.noun not in words_of("bodies"):
        nouns = [*nouns, *filter(None, map(ENGLISH["subjects"].get, things.title_nouns))]
    for noun in nouns:
        others = phrases(ENGLISH["holders"]) if noun in words_of("held") else synonyms_of_thing(noun)
        yield from (other for other in others if other not in sorts)
    yield from phrases(ENGLISH["any_thing"])
    yield from _initials(things.columns.get(things.key))
    if not things.split_from and not event_in(things.title_nouns):
        yield from (noun for noun in things.title_nouns[-1:] if len(noun) > 2 and (is_noun(noun) or not is_word(noun)))
    if things.time:
        yield things.columns[things.time].event
    if key := things.columns.get(things.key):
        said = [noun for noun in key.nouns if noun in (*words_of("licence"), *things.title_nouns)]
        yield from (*said, *(f"{things.noun} {noun}" for noun in said if noun not in things.noun.split()))
    if things.noun == "site" and things.having("address"):
        yield from synonyms_of_thing("address")[1:]
    if any(column.heading.has("expiring") for column in things.having("date")):
        yield from phrases(ENGLISH["held"])


def events_in_headers(table: Table) -> Iterator[str]:
    """Rows that have a "report status" are reports. A visit's "violation type" does not make it a violation."""
    findings = words_of("findings")
    for column in table.own:
        noun, *rest = column.nouns
        if (noun in findings) == (table.noun in findings) and (noun in EVENTS or noun in TITLED_EVENTS):
            numbered = len(rest) == 1 and column.role == "id" and not column.given and not identifies(column, table)
            if column.given == "key" or rest in (["type"], ["status"], ["category"], ["result"]) or numbered:
                yield noun


def nouns_of_records(table: Table, tables: list[Table]) -> Iterator[str]:
    above, findings = table.link_to("records"), words_of("findings")
    yield from _initials(table.columns.get(table.key))
    if not table.repeats_noun:
        yield from phrases(said_of_event(table.noun).get("words", ""))
    yield from events_in_headers(table)
    for column in table.own:
        noun, *rest = column.nouns
        if column.name == table.key or (column.name == table.time and not above):
            yield column.event
        if column.name == table.key and column.heading.written[-2:-1] == (table.noun,):
            yield " ".join(column.heading.written[:-1])
        if column.name == table.key and not column.given and len(rest) == 1 and is_word(noun):
            yield from {noun} - words_of("unnaming") - words_of("weak") - THINGS
    # What is listed under a visit is what it found, unless another table has that.
    if above and table.noun in words_of("listed") and not any(other.noun in findings for other in tables):
        yield from phrases(ENGLISH["findings"])
    if above and (thing := thing_in(table.noun.split())):
        yield from (f"{thing} {noun}" for noun in (above.parent.noun, *phrases(ENGLISH["looks"])))
        yield from phrases(ENGLISH["looks"]) if table.link_to("entities") else ()


def nouns_in_links(things: Table, tables: list[Table]) -> Iterator[str]:
    """What other tables call the things' id."""
    for table in tables:
        for link in (link for link in table.links if link.parent is things and link.direct):
            yield from _initials(table.columns[next(iter(link.pairs))])


def nouns_of_file(table: Table, tables: list[Table]) -> Iterator[str]:
    """A file that became one table is called by its name."""
    title = table.title_nouns
    shared = table.split_from or any(other.split_from is table and other.part == "records" for other in tables)
    if title and not shared and not thing_in(title[-1:]):
        yield title[-1]
    # A test that has an acronym goes by that alone.
    if table.noun in EVENTS and title[1:] == [table.noun] and not is_word(title[0]):
        yield title[0]
