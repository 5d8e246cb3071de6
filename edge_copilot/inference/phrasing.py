"""Which of the names that a topic or a field might have it is given."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from edge_copilot.agent import tokens
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import keys, phrases
from edge_copilot.inference.column_names import (
    Phrase,
    as_written,
    core_of,
    initials_of,
    shorter_names,
    swapped,
    whole_names,
    with_nouns,
    without_noun,
)
from edge_copilot.inference.columns import Column, spells_out
from edge_copilot.inference.headings import spelt_out, split
from edge_copilot.inference.table_names import (
    nouns_in_links,
    nouns_of_file,
    nouns_of_records,
    nouns_of_things,
    other_nouns_of_things,
)
from edge_copilot.inference.tables import Table
from edge_copilot.inference.vocabulary import (
    ENGLISH,
    EVENTS,
    THINGS,
    is_visit,
    said_of_event,
    singular,
    synonyms_of_thing,
    words_of,
)

Key = tuple[str, ...]
MOST_SHARING, MOST_PHRASES, LONGEST_VALUE = 4, 40, 4


@cache
def _operators() -> frozenset[Key]:
    operators = tokens.ENGLISH["operators"].items()
    lists = [text for name, text in operators if name.partition(".")[0] in words_of("shadowed")]
    lists += tokens.ENGLISH["joins"].values()
    return frozenset(keys(phrase) for text in lists for phrase in phrases(text))


def _key(name: Phrase) -> Key:
    return keys(" ".join(name))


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
        self._whole = {_key(name) for column, _ in columns for name in whole_names(column)}
        self._cores = {(_key(core_of(c, table)), None if c.role == "number" else table) for c, table in columns}
        self._nouns = {keys(table.noun) for table in tables if table.part not in ("lookup", "range")}
        self._sharing = Counter(
            key
            for column, table in columns
            if column.name != table.key and not any(list(link.pairs) == [column.name] for link in table.links)
            for key in set(map(_key, shorter_names(column, table)))
        )

    def _free(self, phrase: str) -> bool:
        key = keys(phrase)
        return bool(key) and not any(key in taken for taken in (self._values, self._whole, self._nouns, _operators()))

    def _in_values(self, word: str) -> bool:
        return any(keys(word)[0] in value for value in self._values)

    def _subjects(self) -> Iterator[str]:
        """What a file's name says of all its rows, though a few values have the word too: "bird", of "bird strikes"."""
        for title in dict.fromkeys(table.title for table in self.tables):
            words = [word for word in spelt_out(split(title)) if word.isalpha() and word not in words_of("file_noise")]
            valued = [word for word in words if self._in_values(word) and singular(word) not in (*THINGS, *EVENTS)]
            said = keys(" ".join(valued))
            whole = not self._values.isdisjoint([said, *map(keys, valued)]) or keys(" ".join(words[-1:])) == said[-1:]
            # Words from several values list the sorts that the file holds.
            if said and not whole and any(set(said) <= set(value) for value in self._values):
                yield " ".join(valued)

    def filler(self) -> str:
        said = {key for phrase in (*self._values, *self._whole, *self._nouns) for key in phrase}
        return ", ".join(word for word in phrases(ENGLISH["collections"]) if keys(word)[0] not in said)

    def topic_words(self, table: Table) -> list[str]:
        sure: list[str] = []
        if table.part == "entities":
            guesses = list(synonyms_of_thing(table.noun))
        elif table.part == "things" and not said_of_event(table.noun) and table.noun not in EVENTS:
            sure = [noun for noun in nouns_of_things(table, self.hints) if keys(noun) not in self._values | self._nouns]
            guesses = list(other_nouns_of_things(table, [table.noun, *sure]))
            guesses += nouns_in_links(table, self.tables)
            titled = [] if table.noun in (*words_of("bodies"), "street") else table.title_nouns
            guesses += [noun for noun in titled if noun in THINGS and not self._in_values(noun)]
        else:
            guesses = list(nouns_of_records(table, self.tables))
            if is_visit(table.noun) and not table.link_to("records"):
                # A value such as "Sanitary Survey" keeps its word, but nothing takes the commonest two from a visit.
                sure = [noun for noun in phrases(ENGLISH["visits"]) if keys(noun) not in self._nouns | self._values]
                guesses += [noun for noun in EVENTS if is_visit(noun) and not self._in_values(noun)]
        guesses += nouns_of_file(table, self.tables)
        before = [noun for noun in (*self.hints, *table.title_nouns) if noun not in (*THINGS, *table.noun.split())]
        guesses += [f"{noun} {table.noun}" for noun in before[-3:] if not self._in_values(noun)]
        guesses += [f"{said} {table.noun}" for said in self._subjects() if keys(said) not in self._nouns]
        if table.title_nouns[-1:] == [table.noun] and self._nouns.isdisjoint(map(keys, table.title_nouns[-2:-1])):
            # The rows of "field visits" are all field visits, whatever a value says.
            guesses.append(" ".join(table.title_nouns[-2:]))
        guesses = [guess for guess in guesses if keys(guess) not in self._sharing or guess in EVENTS]
        words = list(dict.fromkeys([table.noun, *sure, *filter(self._free, guesses)]))
        self._nouns |= set(map(keys, words))
        irregular = keys(table.nouns) != keys(table.noun)
        return [*words, *[table.nouns] * irregular]

    def field_words(self, column: Column, table: Table) -> list[str]:
        whole = whole_names(column)
        if column.role == "category" and any(spells_out(other, column) for other in table.own):
            return list(dict.fromkeys(" ".join(name) for name in whole))
        words = list(dict.fromkeys([*_sure(column, table), *filter(self._free, self._guesses(column, table))]))
        # Alone, such a noun is what is counted.
        counted = column.event if names_findings(column, table) else ""
        return [word for word in words[:MOST_PHRASES] if singular(word) != counted]

    def _guesses(self, column: Column, table: Table) -> Iterator[str]:
        # "Violations" are those of the column that counts them all, and not the critical ones.
        own = core_of(column, table)
        taken = {core for core, holder in self._cores if holder in (None, table)} - {_key(own)}
        shorter = [
            name
            for name in shorter_names(column, table)
            if self._sharing[_key(name)] <= MOST_SHARING
            if not set(name) <= words_of("weak") and _key(name) not in taken
        ]
        shorter += [own] if own else filter(None, [without_noun(column, table)])
        shorter += [other for name in shorter for other in as_written(name, column)]
        others = [
            other for name in [column.heading.words, *shorter] for other in swapped(name) if _key(other) not in taken
        ]
        others = [
            other for other in others if len(other) > 1 or column.role != "number" or not self._in_values(other[0])
        ]
        shorter += initials_of(column)
        return map(" ".join, [*shorter, *with_nouns(column, table), *sorted(others, key=len)])

    def qualifiers(self, column: Column, table: Table) -> list[str]:
        """The words of a header, which may stand apart from the rest: "chlorine at the deep end"."""
        strong = [word for word in column.heading.words if word not in words_of("weak") and word.isalpha()]
        found = [" ".join(said) for word in strong for said in [(word,), *swapped((word,))]] if len(strong) > 1 else []
        found = [word for word in found if column.role != "category" or keys(word) not in self._values]
        found += [word for word in split(column.group) if is_word(word) and keys(word) not in self._values]
        for role, listing in ENGLISH["verbs_of"].items():
            found += [verb for verb in phrases(listing) if column.heading.has(role) and keys(verb) not in self._sharing]
        nouns = {keys(noun) for noun in (*THINGS, *EVENTS)}
        return [word for word in dict.fromkeys(found) if keys(word) not in _operators() and keys(word) not in nouns]


def _sure(column: Column, table: Table) -> list[str]:
    """The names that a column has, whatever else they mean."""
    words, own = column.heading.words, core_of(column, table)
    # "Check (min)" as written is the noun of its rows.
    sure = [" ".join(name) for name in whole_names(column) if name == words or name != (table.noun,)]
    if column.role == "category" and column.counts_things and column.nouns[-1] != table.noun:
        sure.append(" ".join([*words[:-1], column.nouns[-1]]))
    if column.role == "category" and len(words) == 1 and words[0] in words_of("aspects"):
        sure += [f"{table.noun} {words[0]}", f"{words[0]} of {table.noun}"]
    elif column.role == "number" and len(words) == 1 and table.part == "records":
        sure.append(f"{table.noun} {words[0]}")
    if column.role == "category" and words[:-1] == (table.noun,) and words[-1] in words_of("aspects"):
        sure += [words[-1]] * all(other.heading.words != words[-1:] for other in table.own)
    # "Expire in May" is about the date, though a status may be "Expired".
    if column.role == "date" and words[1:] == ("date",) and words[0] in ENGLISH["date_verbs"]:
        sure += [ENGLISH["date_verbs"][words[0]]] * (words[0] not in EVENTS)
    if words[0] in words_of("present") and own:
        sure += [" ".join(name) for name in (own, *as_written(own, column))]
    # As in "40 ft high", even where "High" is also a value.
    return sure + [ENGLISH["extents"][word] for word in words if word in ENGLISH["extents"] and column.role == "number"]


def names_findings(column: Column, table: Table) -> bool:
    """Whether a visit has a finding just where this column has a value."""
    own = column.event in words_of("findings") and column.event != table.noun and column.filled < table.size
    return own and column.role in ("category", "id") and set(column.nouns) - {column.event} <= words_of("weak")
