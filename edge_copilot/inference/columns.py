"""What one column is for, from its header and its values."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from edge_copilot.inference.headings import Heading, explained, read_heading
from edge_copilot.inference.vocabulary import ENGLISH, EVENTS, THINGS, UNITS, singular, thing_in, words_of
from edge_copilot.packs.schema import ColumnType

Role = Literal[
    "id", "name", "category", "address", "prose", "text", "number", "year", "bool", "date", "time", "lat", "lon",
    "point", "ignored",
]  # fmt: skip
MOST_CATEGORIES = 2000
SAMPLE = 200
_POINT = re.compile(r"(?:POINT ?)?\(?-?\d{1,3}\.\d{3,}(?:, ?| )-?\d{1,3}\.\d{3,}(?: [-\d.]+){0,2}\)?")
_CODE = re.compile(r"(?=.*\d)[\w:./-]{2,60}")
_BOUNDED = re.compile(r"(?:[<>]=? ?)?(\d*\.?\d+)")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?")
_DONE = {verb: noun for noun, verb in ENGLISH["date_verbs"].items() if noun not in words_of("findings")}
_MOST_PLACES = 100
_STORED: dict[str, ColumnType] = {
    "number": "number", "year": "number", "lat": "number", "lon": "number", "bool": "bool", "date": "date",
    "time": "time",
}  # fmt: skip


@dataclass(eq=False)
class Column:
    name: str
    header: str
    # The reader's kind: text, integer, number, date, time or yes_no.
    kind: str
    values: list[Any]
    unit: str = ""
    # What the file's format says of it: key, parent or system.
    given: str = ""
    group: str = ""
    meaning: str = ""
    # Whether the pack has it already, so that nothing about it may change.
    known: bool = False

    @cached_property
    def heading(self) -> Heading:
        heading = read_heading(self.header, self.numeric)
        heading = explained(heading, self.meaning, self.numeric) if self.meaning else heading
        if self.kind in ("date", "time") or "year" in heading.words:
            said = [ENGLISH["in_dates"].get(word, word) for word in heading.words]
            heading = heading if tuple(said) == heading.words else heading.reworded(*said)
        if (
            heading.words[0] in ("no", "nr")
            and not heading.ends("id")
            and self.kind == "integer"
            and max(self.counts, default=0) > 1
        ):
            heading = heading.reworded("number", "of", *heading.words[1:])
        return replace(heading, unit=UNITS.get(self.unit.lower(), self.unit)) if self.unit else heading

    @property
    def numeric(self) -> bool:
        return self.kind in ("integer", "number")

    @cached_property
    def folded(self) -> list[Any]:
        """Values that differ only in letter case are one."""
        if self.kind != "text":
            return self.values
        same = {value: None if value is None else str(value).casefold() for value in set(self.values)}
        return list(map(same.__getitem__, self.values))

    @cached_property
    def counts(self) -> Counter[Any]:
        counts = Counter(self.folded)
        del counts[None]
        return counts

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(map(str, self.counts))

    @cached_property
    def filled(self) -> int:
        return self.counts.total()

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @cached_property
    def sample(self) -> list[str]:
        return [str(value) for value in islice(dict.fromkeys(filter(None, self.values)), SAMPLE)]

    @cached_property
    def mean_words(self) -> float:
        return sum(len(text.split()) for text in self.sample) / max(len(self.sample), 1)

    @cached_property
    def nouns(self) -> list[str]:
        return [singular(word) for word in self.heading.words]

    @property
    def thing(self) -> str:
        return next((noun for noun in reversed(self.nouns) if noun in THINGS), "")

    @property
    def event(self) -> str:
        nouns = self.nouns
        if self.kind in ("date", "time"):
            nouns = [_DONE.get(noun, noun) for noun in nouns if noun not in words_of("opening")]
        return next((noun for noun in reversed(nouns) if noun in EVENTS), "")

    @property
    def of_event(self) -> bool:
        """An "inspection type" is the visit's own, where a "sample site" is where the visit was."""
        later = self.nouns[self.nouns.index(self.event) + 1 :] if self.event in self.nouns else []
        return bool(self.event) and not (thing_in(later) and self.role in ("id", "name", "category", "address"))

    @property
    def names_people(self) -> bool:
        return self.heading.has("person") or (self.heading.words[-1] == "by" and not self.heading.has("party"))

    @property
    def is_deadline(self) -> bool:
        return self.role == "date" and (self.heading.has("deadline") or "by" in self.heading.words[-2:])

    @property
    def is_street(self) -> bool:
        return self.heading.words[-1] == "street" or self.heading.words[-2:] == ("street", "name")

    @property
    def is_house_number(self) -> bool:
        named = set(self.heading.words) <= words_of("house_number") and self.mean_words < 1.3
        return named and sum(text[0].isdigit() for text in self.sample) > 0.8 * len(self.sample)

    @property
    def unit_said(self) -> str:
        """Its unit, which may be all that its header says."""
        return self.heading.unit or UNITS.get(self.heading.label, "")

    @property
    def counts_things(self) -> bool:
        return self.nouns[-1] != self.heading.words[-1]

    @property
    def is_own_name(self) -> bool:
        return self.role == "name" and not self.name_part and not self.heading.has("party")

    @property
    def name_part(self) -> str:
        """Whether it is a person's given or family name."""
        named = self.kind == "text" and not {"name", "surname", "forename"}.isdisjoint(self.heading.words)
        return next((part for part in ("given_name", "family_name") if named and self.heading.has(part)), "")

    @property
    def names_place(self) -> bool:
        """A "state id" with more values than there are states is the id that the state gave a thing."""
        issued = self.heading.words[-1] in ("id", "number") and self.distinct > _MOST_PLACES
        return self.heading.has("place") and not issued

    @property
    def stored(self) -> ColumnType:
        return _STORED.get(self.role, "text")

    @cached_property
    def role(self) -> Role:
        if self.given:
            return "ignored" if self.given == "system" else "id"
        if self.kind in ("date", "time", "yes_no"):
            return "bool" if self.kind == "yes_no" else "date" if self.kind == "date" else "time"
        return self._numeric_role() if self.numeric else self._text_role()

    def _within(self, low: float, high: float, share: float = 0.98) -> bool:
        return sum(count for value, count in self.counts.items() if low <= value <= high) >= share * self.filled

    def _are_years(self) -> bool:
        """Zero stands for none."""
        years = sum(count for value, count in self.counts.items() if 1000 <= value <= 2200)
        return years >= max(1, 0.9 * (self.filled - self.counts[0])) or self.short_years

    def _look_like_years(self) -> bool:
        """With no word for a year in the header. A measure would stray from that range, or be round."""
        uneven = sum(value % 10 != 0 for value in self.counts)
        return self.kind == "integer" and uneven >= 4 and self._within(1800, 2100, 1) and not self._named_as_id()

    @property
    def short_years(self) -> bool:
        """Whether it is the year of a visit in two digits."""
        named = self.kind == "integer" and bool(self.event) and self.heading.words == (self.event, "year")
        return named and all(0 <= value <= 99 for value in self.counts)

    def _says_where(self) -> bool:
        """A "location id" or a "location name" is a thing's own, and no address."""
        words = self.heading.words
        own = words[0] == "location" and len(words) > 1 and not self.heading.ends("prose") and words[1] != "of"
        return not words_of("address").isdisjoint(words[own:])

    def _named_as_id(self) -> bool:
        heading = self.heading
        if heading.has("contact") or self.names_place or self._says_where():
            return False
        return heading.ends("id") or heading.ends("licence") or heading.words[0] == "id"

    def _numeric_role(self) -> Role:
        heading = self.heading
        if self.kind == "number" and (heading.has("latitude") or heading.words == ("y",)) and self._within(-90, 90):
            return "lat"
        if self.kind == "number" and (heading.has("longitude") or heading.words == ("x",)) and self._within(-180, 180):
            return "lon"
        if heading.has("contact") or (self._says_where() and heading.ends("id")):
            return "text"
        if self.kind == "number" or heading.unit:
            return "number"
        if (heading.has("year") and self._are_years()) or self._look_like_years():
            return "year"
        if heading.ends("name"):
            return "name"
        # An "inspection number" of 1, 2 or 3 says which attempt it was.
        if self.event and heading.words[-1] == "number" and self.distinct <= self.filled / 50:
            return "category" if self._within(0, 20, 1) else "id"
        if heading.words == ("number",) and self._within(0, 20, 1) and self._repeats():
            return "number"
        if self._named_as_id() or (self.thing and self.nouns == list(heading.words) == [self.thing]):
            return "category" if self._is_a_code() else "id"
        if heading.ends("place") or heading.ends("person") or (heading.has("place") and heading.ends("id")):
            return "category" if self.distinct <= MOST_CATEGORIES else "text"
        if heading.ends("kind") and not heading.has("merit") and not heading.ends("weak") and self._repeats():
            return "category"
        # No measure keeps to one length of seven digits or more.
        if self.distinct >= 20 and len(set(map(len, self.texts))) == 1 and min(self.counts) >= 10**6:
            return "id"
        counted = heading.has("counting") or heading.has("merit") or self.counts_things
        return "bool" if self.counts.keys() == {0, 1} and not counted else "number"

    def _is_a_code(self) -> bool:
        """A defect code or a class id says what sort, where a site code says which one."""
        if self.heading.words[-1] == "id":
            return self._repeats() and not {*words_of("aspects"), "level"}.isdisjoint(self.nouns[-2:-1])
        return self.heading.ends("kind") and self._repeats() and not THINGS.intersection(self.nouns[-2:])

    def _repeats(self) -> bool:
        return self.distinct <= MOST_CATEGORIES and self.distinct <= 0.7 * self.filled

    def _text_role(self) -> Role:
        heading, sample = self.heading, self.sample
        if sample and all(map(_POINT.fullmatch, sample)):
            return "point"
        if heading.has("contact") or (self.distinct > 24 and all(map(_CLOCK.fullmatch, sample))):
            return "text"
        grouping = heading.has("place") or self.names_people or heading.ends("kind")
        worded = self.mean_words >= 3 and any(re.search(r"[^\W\d]{3}", text) for text in sample)
        if self._named_as_id() and not self._is_a_code() and not worded:
            return "id"
        if self._says_where() and not grouping:
            return (
                "category" if self.distinct <= 20 and self._repeats() and "address" not in heading.words else "address"
            )
        if not grouping and (
            heading.ends("name") or heading.words[:2] == ("name", "of") or heading.words[-1] in THINGS
        ):
            return "name"
        if self.holds_lists:
            return "prose"
        if self.without_remarks is not None:
            return "category"
        if self.mean_words > 25 or (heading.ends("prose") and not (self._repeats() and self._is_a_choice())):
            return "prose"
        if self._repeats() or (self.distinct <= (MOST_CATEGORIES if grouping else 12) and self.mean_words < 4):
            return "category"
        if all(map(_CODE.fullmatch, sample)):
            return "id"
        return "prose" if self.mean_words > 5 else "text"

    @cached_property
    def without_remarks(self) -> "Column | None":
        """The same column as a category, if it is one but for remarks in square brackets after some values."""
        remarked = sum(" [" in text and text.endswith("]") for text in self.sample)
        if self.kind != "text" or remarked < max(2, len(self.sample) / 20):
            return None
        bare = replace(self, values=[value and str(value).partition(" [")[0].strip() for value in self.values])
        return bare if bare.role == "category" and bare.distinct <= self.distinct / 2 else None

    @cached_property
    def as_measured(self) -> "Column | None":
        """The same column as numbers, if it is a laboratory's: "<1" is none, and ">200" at least that."""
        if self.kind != "text" or not any(text.startswith("<") for text in self.counts):
            return None
        found = {text: _BOUNDED.fullmatch(text) for text in self.counts if text not in words_of("undetected")}
        if not all(found.values()):
            return None
        numbers = {text: 0.0 if text.startswith("<") else float(match[1]) for text, match in found.items() if match}
        return replace(self, kind="number", values=[text and numbers.get(text, 0.0) for text in self.folded])

    @cached_property
    def holds_lists(self) -> bool:
        """Whether a cell may hold several choices, as "loose seat; worn pads" does."""
        lists = [parts for text in self.sample if len(parts := re.split(r"\s*[;|,]\s*", text.casefold())) > 1]
        known = sum(any(part in self.counts for part in parts) for parts in lists)
        # A form's server puts only a space between them.
        spaced = [parts for text in self.sample if "_" in text and len(parts := text.casefold().split()) > 1]
        known += sum(all(part in self.counts for part in parts) for parts in spaced)
        return known >= max(2, len(self.sample) / 5)

    def _is_a_choice(self) -> bool:
        """A description may be picked from a list. Notes are typed, however often they repeat."""
        return self.heading.words[-1] not in words_of("passing") and self.mean_words < 60


def spells_out(column: Column, code: Column) -> bool:
    """Whether one column says in words what another says in codes."""
    if column.known or code.known:
        return False
    subjects = [
        [word for word in each.heading.words if word not in words_of("coding") | words_of("spelling")]
        for each in (column, code)
    ]
    if (
        subjects[0] != subjects[1]
        or not subjects[0]
        or column.kind != "text"
        or not 1 < code.distinct <= MOST_CATEGORIES
    ):
        return False
    longer = sum(map(len, column.sample)) * len(code.sample) > 1.5 * sum(map(len, code.sample)) * len(column.sample)
    return longer and len(set(zip(column.folded, code.folded, strict=True))) <= 1.2 * code.distinct + 1
