"""What people may call a topic or a field."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise, takewhile

from edge_copilot.agent import tokens
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import keys, phrases
from edge_copilot.inference.columns import Column, spells_out
from edge_copilot.inference.headings import split
from edge_copilot.inference.tables import Table, event_in, thing_in
from edge_copilot.inference.vocabulary import (
    ENGLISH,
    EVENTS,
    THINGS,
    TITLED_EVENTS,
    measure_of,
    said_of_event,
    singular,
    synonyms_of_thing,
    words_of,
)

Key = tuple[str, ...]
Phrase = tuple[str, ...]
MOST_SHARING, MOST_PHRASES, LONGEST_VALUE = 4, 40, 4
_SYNONYMS = [[tuple(phrase.split()) for phrase in phrases(group)] for group in ENGLISH["synonyms"]]


@cache
def _operators() -> frozenset[Key]:
    operators = tokens.ENGLISH["operators"].items()
    lists = [text for name, text in operators if name.partition(".")[0] in words_of("shadowed")]
    lists += tokens.ENGLISH["joins"].values()
    return frozenset(keys(phrase) for text in lists for phrase in phrases(text))


def _swapped(phrase: Phrase) -> Iterator[Phrase]:
    for group in _SYNONYMS:
        for said in group:
            for start in range(len(phrase)):
                if phrase[start : start + len(said)] == said:
                    yield from ((*phrase[:start], *other, *phrase[start + len(said) :]) for other in group)


def _as_written(phrase: Phrase, column: Column) -> Iterator[Phrase]:
    """With an abbreviation that the header uses, since those who keep the file say it too."""
    text = f" {' '.join(phrase)} "
    for short in column.heading.spaced:
        whole = f" {ENGLISH['abbreviations'].get(short)} "
        if whole in text and len(short) > 2 and not is_word(short):
            yield tuple(text.replace(whole, f" {short} ").split())


def whole_names(column: Column) -> list[Phrase]:
    heading, words = column.heading, column.heading.words
    names = [words, heading.written, (*heading.aside, *heading.main)]
    if len(words) > 2 and words[1] == "of":
        names.append((*words[2:], words[0]))
    return list(dict.fromkeys(name for name in names if name))


def _core(column: Column, table: Table) -> Phrase:
    """The words that tell it from the table's other columns: "condition", for a bridge's "overall bridge condition"."""
    empty = words_of("weak") | words_of("chief")
    own = synonyms_of_thing(table.noun) if column.role == "category" else []
    core = tuple(word for word in column.heading.words if word not in empty and word not in own)
    return core if column.role in ("number", "category") else ()


def _shorter(column: Column, table: Table) -> Iterator[Phrase]:
    """Fewer words, or other words, that may still name a column."""
    heading, words, weak = column.heading, column.heading.words, words_of("weak")
    if column.role == "bool" and not words_of("denying").isdisjoint(words):
        return
    bare = tuple(word for word in words if singular(word) not in (table.noun, *THINGS))
    strong = tuple(word for word in bare if word not in weak and not word.isdigit())
    yield from (bare, strong, heading.main)
    if len(heading.written) > 1:
        yield from ((word,) for word in heading.written if len(word) > 5 and word not in words)
    if column.role == "bool":
        yield tuple(
            word for word in strong if singular(word) not in phrases(said_of_event(table.noun).get("words", ""))
        )
    if len(words) > 1 and heading.ends("spelling") and column.role == "category":
        yield words[:-1]
    if len(strong) > 1 and strong[-1] in words_of("gradings"):
        yield from ((*strong[:-1], word) for word in phrases(ENGLISH["gradings"]))
    if len(words) > 2 and singular(words[-2]) in (table.noun, *THINGS):
        yield words[-2:]
    if strong and strong[-1] in words_of("aspects") and table.part == "things" and len(strong) == 1:
        yield from ((*noun.split(), *strong) for noun in synonyms_of_thing(table.noun))
    for word in (*words, measure_of(heading.unit)):
        asking = ENGLISH["asking"].get(word, "") if column.role == "number" else ""
        yield from (tuple(phrase.split()) for phrase in phrases(asking))
    if heading.has("merit"):
        yield from ((word,) for word in phrases(ENGLISH["merit_words"].get(column.role, "")))
    if column.role == "name" and column.thing:
        yield (column.thing,)
    if (measure := measure_of(heading.unit)) and measure not in words:
        yield from ((*strong, measure), (measure,))
    if column.role == "bool":
        return
    if len(words) in (2, 3) and words[-1] in words_of("aspects") | {"date", "number" * (column.role == "number")}:
        yield (words[-1], "of", *words[:-1])
    if column.role in ("date", "time", "year"):
        verbs = tuple(ENGLISH["date_verbs"].get(word, word) for word in strong if word != "year")
        yield from (verbs, tuple(word for word in verbs if word not in words_of("latest")))
        yield tuple(word for word in words if word not in words_of("latest"))
        yield verbs[-1:] * (verbs[-1:] != strong[-1:])
        for said in (column.event, ENGLISH["date_verbs"].get(column.event)) if column.event else ():
            for before in ((), ("last",)) if heading.has("latest") else ((),):
                yield from ((*before, said), (*before, said, "date")) if said else ()
        return
    if (
        column.role == "number"
        and len(strong) == 1
        and heading.has("counting")
        and (counted := _counted(column, table))
    ):
        yield from ((*strong, counted), (counted, *strong))
    if words[:2] == ("number", "of") and "/" in heading.text:
        yield from ((word,) for word in strong)
    main = [word for word in heading.main if word in strong]
    head = main[: main.index("of")] if "of" in main else main
    if head and not heading.ends("id"):
        yield (head[-1],)
        if len(head) > 1 and head[-1] in words_of("aspects") and not event_in([singular(head[-2])]):
            yield tuple(head[:-1])
    for order in (strong, (*(word for word in heading.aside if word in strong), *main)):
        for length in range(2, len(order)) if len(order) <= 4 else (2,):
            subsets = combinations(order, length) if len(order) <= 4 else pairwise(order)
            yield from (subset for subset in subsets if not head or head[-1] in subset or len(order) > 2)


def _counted(column: Column, table: Table) -> str:
    """After the "number of valves", the "number stuck" is of valves."""
    before = takewhile(lambda other: other is not column, table.columns.values())
    plurals = [other.heading.words[-1] for other in before if other.role == "number" and other.counts_things]
    return "" if column.counts_things or not plurals else plurals[-1]


def _called(things: Table) -> Iterator[str]:
    """The nouns that most things have in their name or their kind: "Freight Elevator", "Hill Street Pool"."""
    for column in things.having("name", "category"):
        counts: Counter[str] = Counter()
        for text, count in column.counts.items() if column.role == "name" or column.heading.ends("aspects") else ():
            counts.update(dict.fromkeys(THINGS.intersection(map(singular, split(str(text)))), count))
        yield from sorted(noun for noun, count in counts.items() if count > things.size / 2)


def _named_in_headers(table: Table) -> Iterator[str]:
    """Rows that have a "report status" are reports. A visit's "violation type" does not make it a violation."""
    for column in table.own:
        noun, *rest = column.nouns
        alike = (noun in words_of("findings")) == (table.noun in words_of("findings"))
        telling = column.given == "key" or rest in (["type"], ["status"], ["category"])
        if alike and telling and (noun in EVENTS or noun in TITLED_EVENTS):
            yield noun


class Phrasing:
    """Hands out words so that a guess never takes one that has a surer meaning."""

    def __init__(self, tables: list[Table], hints: list[str]) -> None:
        self.hints, self.tables = hints, tables
        columns = [(column, table) for table in tables for column in table.own]
        self._values = {
            keys(text)
            for column, _ in columns
            if column.role == "category" and column.kind == "text"
            for text in column.counts
            if text.count(" ") < LONGEST_VALUE
        }
        self._whole = {keys(" ".join(name)) for column, _ in columns for name in whole_names(column)}
        self._cores = {(_core(c, table), None if c.role == "number" else table) for c, table in columns}
        self._nouns = {keys(table.noun) for table in tables if table.part not in ("lookup", "range")}
        self._sharing = Counter(
            key
            for column, table in columns
            if column.name != table.key
            for key in {keys(" ".join(name)) for name in _shorter(column, table)}
        )

    def _free(self, phrase: str) -> bool:
        key = keys(phrase)
        return bool(key) and not any(key in taken for taken in (self._values, self._whole, self._nouns, _operators()))

    def filler(self) -> str:
        said = {key for phrase in (*self._values, *self._whole, *self._nouns) for key in phrase}
        return ", ".join(word for word in phrases(ENGLISH["collections"]) if keys(word)[0] not in said)

    def topic_words(self, table: Table) -> list[str]:
        if table.part == "entities":
            guesses, sure = synonyms_of_thing(table.noun), []
        elif table.part == "things" and not said_of_event(table.noun) and table.noun not in EVENTS:
            key = table.columns.get(table.key)
            said = [table.noun, thing_in(table.title_nouns), thing_in(self.hints), thing_in(key.nouns) if key else ""]
            said += [thing_in(c.nouns) for c in table.having("name")[:1] if c.distinct >= 0.9 * table.size]
            said += [noun for noun in _called(table) if keys(noun) not in self._values]
            guesses = [word for noun in said if noun for word in synonyms_of_thing(noun)] + phrases(
                ENGLISH["any_thing"]
            )
            guesses += [table.columns[table.time].event] if table.time else []
            guesses += [noun for noun in (key.nouns if key else ()) if noun in words_of("licence")]
            held = key and not set(key.nouns).isdisjoint(phrases(ENGLISH["held"]))
            guesses += phrases(ENGLISH["holders"]) if held else []
            sure = [noun for noun in said if noun and keys(noun) not in self._values]
        else:
            guesses, sure = phrases(said_of_event(table.noun).get("words", "")) * (not table.repeats_noun), []
            guesses += _named_in_headers(table)
            guesses += [table.columns[table.key].event] if table.key in table.columns else []
            guesses += [table.columns[table.time].event] if table.time and not table.link_to("records") else []
            # What is listed under a visit is what it found, unless another table has that.
            found = any(other.noun in words_of("findings") for other in self.tables)
            if table.link_to("records") and table.noun in words_of("listed") and not found:
                guesses += phrases(ENGLISH["findings"])
        shared = any(other.split_from is table and other.part == "records" for other in self.tables)
        guesses += table.title_nouns[-1:] * (not (shared or table.split_from or thing_in(table.title_nouns[-1:])))
        before = [noun for noun in (*self.hints, *table.title_nouns) if noun not in (*THINGS, *table.noun.split())]
        guesses += [f"{noun} {table.noun}" for noun in before[-3:] if not any(keys(noun)[0] in v for v in self._values)]
        # A test that has an acronym goes by that alone.
        if table.noun in EVENTS and table.title_nouns[1:] == [table.noun] and not is_word(table.title_nouns[0]):
            guesses.append(table.title_nouns[0])
        if (above := table.link_to("records")) and (thing := thing_in(table.noun.split())):
            guesses += [f"{thing} {noun}" for noun in (above.parent.noun, *phrases(ENGLISH["looks"]))]
            guesses += phrases(ENGLISH["looks"]) * bool(table.link_to("entities"))
        guesses = [guess for guess in guesses if keys(guess) not in self._sharing or guess in EVENTS]
        words = list(dict.fromkeys([table.noun, *sure, *filter(self._free, guesses)]))
        self._nouns |= set(map(keys, words))
        irregular = keys(table.nouns) != keys(table.noun)
        return [*words, *[table.nouns] * irregular]

    def field_words(self, column: Column, table: Table) -> list[str]:
        whole, weak = whole_names(column), words_of("weak")
        if column.role == "category" and any(spells_out(other, column) for other in table.own):
            return list(dict.fromkeys(" ".join(name) for name in whole))
        shorter = [name for name in _shorter(column, table) if self._sharing[keys(" ".join(name))] <= MOST_SHARING]
        # "Violations" are those of the column that counts them all, and not the critical ones.
        own = _core(column, table)
        taken = {core for core, holder in self._cores if holder in (None, table)} - {own}
        shorter = [name for name in shorter if not set(name) <= weak and name not in taken] + [own] * bool(own)
        if len(own) == 1 and own[0] in words_of("gradings"):
            shorter.append(("overall", *own))
        shorter += [other for name in shorter for other in _as_written(name, column)]
        others = [other for name in [*whole[:1], *shorter] for other in _swapped(name) if other not in taken]
        others.sort(key=len)
        guesses = filter(self._free, (" ".join(name) for name in [*shorter, *others]))
        # "Check (min)" as written is the noun of its rows.
        sure = [" ".join(name) for name in whole if name == whole[0] or name != (table.noun,)]
        if column.role == "category" and len(whole[0]) == 1 and whole[0][0] in words_of("aspects"):
            sure += [f"{table.noun} {whole[0][0]}", f"{whole[0][0]} of {table.noun}"]
        elif column.role == "number" and len(whole[0]) == 1 and table.part == "records":
            sure.append(f"{table.noun} {whole[0][0]}")
        if column.heading.words[0] in words_of("present") and own:
            sure += [" ".join(name) for name in (own, *_as_written(own, column))]
        # As in "40 ft high", even where "High" is also a value.
        sure += [
            ENGLISH["extents"][word] for word in whole[0] if word in ENGLISH["extents"] and column.role == "number"
        ]
        words = list(dict.fromkeys([*sure, *guesses]))[:MOST_PHRASES]
        # Alone, such a noun is what is counted.
        return [word for word in words if not (names_findings(column, table) and singular(word) == column.event)]

    def qualifiers(self, column: Column, table: Table) -> list[str]:
        """The words of a header, which may stand apart from the rest: "chlorine at the deep end"."""
        strong = [word for word in column.heading.words if word not in words_of("weak") and word.isalpha()]
        found = [" ".join(said) for word in strong for said in [(word,), *_swapped((word,))]] if len(strong) > 1 else []
        found = [word for word in found if column.role != "category" or keys(word) not in self._values]
        found += [word for word in split(column.group) if is_word(word) and keys(word) not in self._values]
        for role, listing in ENGLISH["verbs_of"].items():
            found += [verb for verb in phrases(listing) if column.heading.has(role) and keys(verb) not in self._sharing]
        nouns = {keys(noun) for noun in (*THINGS, *EVENTS)}
        return [word for word in dict.fromkeys(found) if keys(word) not in _operators() and keys(word) not in nouns]


def names_findings(column: Column, table: Table) -> bool:
    """Whether a visit has a finding just where this column has a value."""
    own = column.event in words_of("findings") and column.event != table.noun and column.filled < table.size
    return own and column.role in ("category", "id") and set(column.nouns) - {column.event} <= words_of("weak")
