"""The tables being worked out: each becomes a source, and most a topic too."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from edge_copilot.inference.columns import Column
from edge_copilot.inference.headings import spelt_out, split
from edge_copilot.inference.vocabulary import (
    EVENTS,
    TITLED_EVENTS,
    is_visit,
    plural,
    singular,
    thing_in,
    words_of,
)

# Things are what is inspected. Entities are few and named. A lookup or a range only explains another's column.
Part = Literal["things", "entities", "records", "lookup", "range"]
NEARLY_UNIQUE = 0.98
# Among fewer visits, it is no surprise that none was to the same thing.
MANY_ROWS = 100


@dataclass(eq=False)
class Link:
    parent: "Table"
    # For each column of the linking table, the parent's column that it equals.
    pairs: dict[str, str]

    @property
    def direct(self) -> bool:
        return list(self.pairs.values()) == [self.parent.key]


@dataclass(eq=False)
class Table:
    # The names of its sheets, and those of its files.
    title: str
    files: list[str]
    columns: dict[str, Column]
    size: int
    noun: str = ""
    name: str = ""
    part: Part = "records"
    key: str = ""
    identity: list[str] = field(default_factory=list)
    time: str = ""
    links: list[Link] = field(default_factory=list)
    split_from: "Table | None" = None
    by_year: bool = False
    # Columns that are stored here and asked about elsewhere, or not at all.
    moved: set[str] = field(default_factory=set)
    # Rows with none of these columns stand for their parent alone.
    needs: list[str] = field(default_factory=list)
    known: bool = False

    @property
    def nouns(self) -> str:
        return plural(self.noun)

    @property
    def own(self) -> list[Column]:
        return [c for c in self.columns.values() if c.name not in self.moved and c.role != "ignored"]

    @property
    def row_numbers(self) -> list[list[Any]]:
        return [column.values for column in self.columns.values() if column.role == "ignored"]

    @property
    def title_nouns(self) -> list[str]:
        return nouns_in(self.title)

    @property
    def keyed_event(self) -> str:
        """What happened, if its key is the id of that."""
        key = self.columns.get(self.key)
        return key.event if key and key.of_event else ""

    @property
    def keyed_thing(self) -> str:
        """What each row is, if it has a thing's id to itself and its file is not named for what happened."""
        key, time = self.columns.get(self.key), self.columns.get(self.time)
        if key is None or key.given or key.of_event:
            return ""
        happened = (
            time and not time.heading.has("latest") and (titled_event(self) or (time.event and self.size < MANY_ROWS))
        )
        return "" if happened else thing_in(key.nouns)

    @property
    def repeats_noun(self) -> bool:
        """Whether its noun ends with that of the visits that it belongs to, whose other words are not its own."""
        above = self.link_to("records")
        return above is not None and self.noun.endswith(f" {above.parent.noun}")

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.own if column.role in roles]

    def keys_of(self, names: list[str]) -> list[Any]:
        """Each row's values in these columns, or None where the first is missing."""
        if len(names) == 1:
            return self.columns[names[0]].folded
        rows = zip(*(self.columns[name].folded for name in names), strict=True)
        return [None if row[0] is None else row for row in rows]

    def is_unique(self, column: Column) -> bool:
        if column.distinct >= NEARLY_UNIQUE * self.size:
            return True
        # A line that was pasted twice is no reason to doubt its id.
        return column.distinct >= 0.7 * self.size and column.distinct == len(set(self.keys_of(list(self.columns))))

    def free(self, name: str) -> str:
        """A name that no column has."""
        while name in self.columns:
            name += "_made"
        return name

    def link_to(self, part: Part) -> Link | None:
        return next((link for link in self.links if link.parent.part == part), None)


def nouns_in(title: str) -> list[str]:
    words = spelt_out(split(re.sub(r"\d+", " ", re.sub(r"(?i)\bnon[-_ ]c", "nonc", title))))
    nouns = [singular(word) for word in words if word not in words_of("file_noise") and len(word) > 1]
    return [noun for noun in nouns if noun.isascii()]


def event_in(nouns: list[str]) -> str:
    events = [noun for noun in (*nouns, *map(" ".join, pairwise(nouns))) if noun in EVENTS]
    # "Inspection reports" are inspections.
    return next((noun for noun in reversed(events) if EVENTS[noun]), events[-1] if events else "")


def titled_event(table: Table) -> str:
    nouns = table.title_nouns
    return nouns[-1] if nouns and nouns[-1] in TITLED_EVENTS else event_in(nouns)


def main_date(table: Table, among: list[Column] | None = None) -> Column | None:
    """The column that says when a row happened. Failing a date, a year will do."""

    def fit(column: Column) -> float:
        heading = column.heading
        plain = set(heading.words) <= words_of("weak") | {"result"}
        own = column.event in table.title_nouns or titled_event(table) in column.nouns
        named = max(3 * own, 2 * (plain or is_visit(column.event)), 1.5 * heading.has("opening"), bool(column.event))
        named += (column.role == "date") / 4
        # The day that a visit ended is its date, failing a plainer one.
        aside = 2.5 if own and heading.has("closing") else 4
        return named - aside * (heading.has("side_date") or heading.has("clerical")) + 3 * column.filled / table.size

    years = [column for column in table.having("year") if column.event or column.heading.words == ("year",)]
    happened = bool(titled_event(table))
    dates = [
        column
        for column in (table.having("date", "time") if among is None else among)
        if (happened and column.distinct > 1) or not (column.heading.has("lasting") or column.heading.has("clerical"))
    ]
    return max(dates or years, key=fit, default=None)


def choose_key(table: Table) -> Column | None:
    """The column that identifies each row, if there is one."""
    if given := [column for column in table.own if column.given == "key"]:
        return given[0]

    def own(column: Column) -> bool:
        """The id of what happened, though some rows lack it."""
        return bool(column.event) and column.distinct == column.filled >= max(20, table.size / 2)

    def fit(column: Column) -> float:
        heading = column.heading
        named = bool(column.event) or bool(set(column.nouns) & set(table.title_nouns)) or heading.words == ("id",)
        doubtful = heading.has("licence") or heading.has("person") or not heading.has("id")
        # A map program numbers its features afresh at each export, and nobody knows a thing by that number.
        counted = 3 * (heading.words == ("id",) and column.values in table.row_numbers)
        return 2 * named + bool(column.event) / 2 - doubtful - counted + 10 * column.distinct / table.size

    ids = [column for column in table.having("id") if not column.given and (table.is_unique(column) or own(column))]
    return max(ids, key=fit, default=None)


def tell_counts_from_flags(table: Table) -> None:
    """Beside a count of "minor faults", "major faults" is a count too, though it never passes 1."""
    counted = {
        column.nouns[-1] for column in table.having("number") if column.kind == "integer" and len(column.nouns) > 1
    }
    for column in table.having("bool"):
        if column.numeric and column.nouns[-1] in counted:
            column.role = "number"


def tell_house_numbers_from_ids(table: Table) -> None:
    """Each street has its own number 1."""
    for column in table.having("id"):
        if column.heading.words == ("house", "number"):
            column.role = "text"


def ignore_row_numbers(table: Table) -> None:
    for column in table.columns.values():
        words = {word for word in column.heading.written if not word.isdigit()}
        if column.kind == "integer" and words != {"id"} and words <= words_of("row_numbers") | {"number"}:
            first = column.values[0]
            if first in (0, 1) and column.values[:1000] == list(range(first, first + min(table.size, 1000))):
                column.role = "ignored"
