"""Guesses at what people call a column. `Phrasing` decides which of them it gets."""

from collections.abc import Iterator
from itertools import combinations, pairwise, takewhile

from edge_copilot.agent.kindred import opposed
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import phrases
from edge_copilot.inference.columns import Column
from edge_copilot.inference.owners import owners_in
from edge_copilot.inference.tables import Table
from edge_copilot.inference.vocabulary import (
    ENGLISH,
    EVENTS,
    THINGS,
    measure_of,
    said_of_event,
    singular,
    synonyms_of_thing,
    words_of,
)

Phrase = tuple[str, ...]
_SYNONYMS = [[tuple(phrase.split()) for phrase in phrases(group)] for group in ENGLISH["synonyms"]]


def whole_names(column: Column) -> list[Phrase]:
    heading, words = column.heading, column.heading.words
    names = [words, heading.written, (*heading.aside, *heading.main)]
    if len(words) > 2 and words[1] == "of":
        names.append((*words[2:], words[0]))
    return list(dict.fromkeys(name for name in names if name))


def swapped(phrase: Phrase) -> Iterator[Phrase]:
    for group in _SYNONYMS:
        for said in group:
            for start in range(len(phrase)):
                if phrase[start : start + len(said)] == said:
                    yield from ((*phrase[:start], *other, *phrase[start + len(said) :]) for other in group)


def as_written(phrase: Phrase, column: Column) -> Iterator[Phrase]:
    """With an abbreviation that the header uses, since those who keep the file say it too."""
    text = f" {' '.join(phrase)} "
    for short in column.heading.spaced:
        whole = f" {ENGLISH['abbreviations'].get(short)} "
        if whole in text and len(short) > 2 and not is_word(short):
            yield tuple(text.replace(whole, f" {short} ").split())


def initials_of(column: Column) -> list[Phrase]:
    """The usual abbreviation of a header that is written out."""
    label = column.heading.label
    return [(short,) for short, whole in ENGLISH["abbreviations"].items() if whole == label and " " in label]


def core_of(column: Column, table: Table) -> Phrase:
    """The words that tell it from the table's other columns: "condition", for a bridge's "overall bridge condition"."""
    empty = words_of("weak") | words_of("chief")
    core = tuple(word for word in column.heading.words if word not in empty)
    # The "violation points" of a violation are its points, but its "violation count" is no count.
    bare = tuple(word for word in core if word not in synonyms_of_thing(table.noun))
    return bare if column.role in ("category", "name") else (bare or core) if column.role == "number" else ()


def shorter_names(column: Column, table: Table) -> Iterator[Phrase]:
    """Fewer words, or other words, that may still name a column."""
    heading, words = column.heading, column.heading.words
    if column.role == "bool" and heading.has("denying"):
        return
    bare = tuple(word for word in words if singular(word) not in (table.noun, *THINGS))
    strong = tuple(word for word in bare if word not in words_of("weak") and not word.isdigit())
    yield from (bare, strong, heading.main)
    if len(heading.written) > 1:
        yield from ((word,) for word in heading.written if len(word) > 5 and word not in words)
    if len(words) > 2 and singular(words[-2]) in (table.noun, *THINGS):
        yield words[-2:]
    if len(strong) > 1 and strong[-1] in words_of("gradings") and column.role in ("number", "category"):
        yield from ((*strong[:-1], word) for word in phrases(ENGLISH["gradings"]))
    if heading.has("merit"):
        yield from ((word,) for word in phrases(ENGLISH["merit_words"].get(column.role, "")))
    if column.role == "bool":
        nouns = phrases(said_of_event(table.noun).get("words", ""))
        yield tuple(word for word in strong if singular(word) not in nouns)
        # "Cracked or loose" has two names, unless they are its two answers.
        yield from ((word,) for word in strong if len(strong) == 2 and words[-2] == "or" and not opposed(*strong))
        return
    if len(words) in (2, 3) and words[-1] in words_of("aspects") | {"date", "number" * (column.role == "number")}:
        yield (words[-1], "of", *words[:-1])
    if column.role in ("date", "time", "year"):
        yield from _of_date(column, strong)
        return
    if column.role == "number":
        yield from _of_number(column, table, strong)
    elif column.thing and (column.role == "name" or (column.role == "id" and column in owners_in(table))):
        yield (column.thing,)
    elif column.role == "category" and len(words) > 1 and heading.ends("spelling"):
        yield words[:-1]
    yield from _parts(column, strong)


def _of_date(column: Column, strong: Phrase) -> Iterator[Phrase]:
    heading, latest = column.heading, words_of("latest")
    verbs = tuple(ENGLISH["date_verbs"].get(word, word) for word in strong if word != "year")
    yield from (verbs, tuple(word for word in verbs if word not in latest))
    yield tuple(word for word in heading.words if word not in latest)
    yield verbs[-1:] * (verbs[-1:] != strong[-1:])
    if heading.words[0] == "next":
        yield from [("due",), ("due", "date"), *[("due", "for", column.event)] * bool(column.event)]
    for said in filter(None, (column.event, ENGLISH["date_verbs"].get(column.event))):
        for before in ((), ("last",)) if heading.has("latest") else ((),):
            yield from ((*before, said), (*before, said, "date"))


def _of_number(column: Column, table: Table, strong: Phrase) -> Iterator[Phrase]:
    heading, measure = column.heading, measure_of(column.unit_said)
    for word in (*heading.words, measure):
        yield from (tuple(phrase.split()) for phrase in phrases(ENGLISH["asking"].get(word, "")))
    if measure and measure not in heading.words:
        yield from ((*strong, measure), (measure,))
    if heading.ends("size") or measure in words_of("size"):
        yield ("size",)
    if column.counts_things:
        yield heading.words[-1:]
    if heading.words[:2] == ("number", "of") and "/" in heading.text:
        yield from ((word,) for word in strong)
    if len(strong) == 1 and heading.has("counting") and not column.counts_things:
        # After the "number of valves", the "number stuck" is of valves.
        before = takewhile(lambda other: other is not column, table.columns.values())
        for other in [other for other in before if other.role == "number" and other.counts_things][-1:]:
            yield from ((*strong, other.heading.words[-1]), (other.heading.words[-1], *strong))
    # Beside a score, a few small numbers are the scores of its parts.
    graded = any(other.heading.has("merit") for other in table.having("number", "category"))
    if graded and column.distinct <= 11 and not (measure or heading.has("counting") or heading.has("merit")):
        for name in dict.fromkeys([heading.words, strong[-1:]]):
            yield from ((*name, word) for word in ("score", "rating") if name)


def _parts(column: Column, strong: Phrase) -> Iterator[Phrase]:
    heading = column.heading
    main = [word for word in heading.main if word in strong]
    head = main[: main.index("of")] if "of" in main else main
    if head and not heading.ends("id"):
        yield (head[-1],)
        # There are more permits than permit types.
        counted = len(head) > 1 and singular(head[-2]) in (*EVENTS, *words_of("licence"))
        if len(head) > 1 and head[-1] in words_of("aspects") and not counted:
            yield tuple(head[:-1])
    for order in (strong, (*(word for word in heading.aside if word in strong), *main)):
        for length in range(2, len(order)) if len(order) <= 4 else (2,):
            subsets = combinations(order, length) if len(order) <= 4 else pairwise(order)
            yield from (subset for subset in subsets if not head or head[-1] in subset or len(order) > 2)


def without_noun(column: Column, table: Table) -> Phrase:
    """What is left of "inspection level id" may stand for it, however little it says by itself."""
    words = column.heading.words
    inner = words[singular(words[0]) == table.noun : len(words) - column.heading.ends("coding")]
    sort = column.role == "category" and len(inner) == 1 and inner[0] in words_of("kind") - words_of("coding")
    return inner if sort else ()


def with_nouns(column: Column, table: Table) -> Iterator[Phrase]:
    """A word such as "type" after each noun of the things: "lift type" for an elevator's."""
    core = core_of(column, table)
    bare = tuple(word for word in core if singular(word) not in THINGS)
    free = bare == core or not any(core_of(other, table) == bare for other in table.own)
    if table.part == "things" and len(bare) == 1 and bare[0] in words_of("aspects") and free:
        yield from ((*noun.split(), *bare) for noun in synonyms_of_thing(table.noun))
    if len(core) == 1 and core[0] in words_of("gradings"):
        yield ("overall", *core)
