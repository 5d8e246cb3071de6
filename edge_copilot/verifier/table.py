"""A result's rows, indexed so that a sentence's words can be traced to cells and columns."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from edge_copilot.formatting import format_cell, local_time
from edge_copilot.query.result import Cell, Result
from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term, id_key, lex
from edge_copilot.verifier.syntax import GLUE, JOINTS, SUPERLATIVES, content, tagged
from edge_copilot.verifier.values import Moment

# Longer text is prose, and is checked as a passage.
_MAX_PHRASE = 8
_MAX_PHRASE_TEXT = 80
_MAX_ZONE_ROWS = 1000


@dataclass
class _Entry:
    rows: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    inverted: bool = False
    # Set for a value that is also an everyday word, such as grade "A" or the surname "Price".
    spelling: str | None = None


def label_words(text: str) -> set[str]:
    return {term.key for term in lex(text.replace("_", " ")) if term.text[0].isalnum() and not _is_glue(term)}


def _is_glue(term: Term) -> bool:
    return english.ROLES.get((term.text.casefold(),)) in (*GLUE, *JOINTS)


class Table:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.columns = result.columns
        self.everything = set(range(len(result.rows)))
        self.identity = [place for place, column in enumerate(self.columns) if column.role in ("key", "group")]
        # A top-one has a value too, but is still a row about something.
        self.value = None if self.identity and len(result.rows) == 1 else result.value
        self.units = [self._unit(column.unit) for column in self.columns]
        self.labels = [self._label(place) for place in range(len(self.columns))]
        self.nouns = self._nouns()
        self._quoted = quoted = {quotation.text for quotation in result.quotations}
        # The reading of a search repeats the question, whose words are no evidence.
        self.is_search = any(cell in quoted for row in result.rows for cell in row) or bool(quoted and not self.columns)
        self.context = [] if self.is_search else [*content(result.reading), *content(result.title)]
        asked = {term.key for term in content(f"{result.reading} {result.title}")}
        # An id that the question filters by can go by its name, and the other way round.
        pairs = [(content(key), content(name)) for key, name in result.names.items()]
        self.filter_names = [
            term
            for pair in pairs
            if any(side and {t.key for t in side} <= asked for side in pair)
            for side in pair
            for term in side
        ]
        self.context += self.filter_names
        self._phrases: dict[tuple[str, ...], _Entry] = {}
        self._index()

    def of_kind(self, *kinds: str) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column.kind in kinds]

    def cell(self, row: int, column: int) -> Cell:
        return self.result.rows[row][column]

    def number(self, row: int, column: int) -> float | None:
        cell = self.cell(row, column)
        return cell if isinstance(cell, int | float) else None

    def moment(self, row: int, column: int) -> Moment | None:
        text = str(self.cell(row, column))
        if time := local_time(text, self.result.timezone):
            return Moment.of(time)
        return next((term.moment for term in tagged(lex(text))), None)

    def describe(self, row: int, column: int) -> str:
        """A cell in plain words, for a reason."""
        cell, heading = self.cell(row, column), self.columns[column]
        value = self.result.names.get(str(cell)) or format_cell(cell, heading, self.result)
        return f"{heading.label.lower()} is {'not recorded' if cell is None else value}"

    def name(self, row: int) -> str:
        cells = [(self.cell(row, place), self.columns[place]) for place in self.identity]
        return ", ".join(self.result.names.get(str(c)) or format_cell(c, of, self.result) for c, of in cells)

    @property
    def is_descending(self) -> bool:
        measures = [place for place in self.of_kind("number") if self.columns[place].role == "measure"]
        values = [self.number(row, place) or 0 for place in measures[:1] for row in range(len(self.everything))]
        return bool(values) and values == sorted(values, reverse=True) and not self.of_kind("bucket", "date", "time")

    @property
    def is_cut(self) -> bool:
        """Whether the question asked for a top N, so that other rows exist."""
        sized = any(term.quantity and term.quantity.value == len(self.everything) for term in self.context)
        return sized and any(term.kind in SUPERLATIVES for term in self.context)

    @cached_property
    def citable(self) -> set[str]:
        """The keys of the records and sections that the result cites."""
        result = self.result
        sections = (*result.sections, *(quotation.citation.partition("§")[0] for quotation in result.quotations))
        return {id_key(source) for source in result.sources} | {term.key for text in sections for term in lex(text)}

    @cached_property
    def prose(self) -> dict[str, set[int]]:
        """Each text cell, with the rows that hold it."""
        found: dict[str, set[int]] = defaultdict(set)
        for place in self.of_kind("text"):
            for row in self.everything:
                if isinstance(cell := self.cell(row, place), str):
                    found[cell].add(row)
        return found

    @staticmethod
    def _unit(unit: str | None) -> str | None:
        return english.UNITS.get(tuple(term.text.casefold() for term in lex(unit or "")), unit)

    def _label(self, place: int) -> set[str]:
        column, unit = self.columns[place], self.units[place]
        words = label_words(column.label) | english.UNIT_WORDS.get(unit or "", frozenset())
        if column.kind == "number" and not (words - english.GENERIC_LABELS or unit):
            words |= label_words(self.result.noun)
        if column.kind == "time":
            times = (local_time(str(row[place]), self.result.timezone) for row in self.result.rows[:_MAX_ZONE_ROWS])
            words |= label_words(" ".join({f"{time:%Z}" for time in times if time}))
        return words | label_words(unit or "")

    def _nouns(self) -> dict[str, int | None]:
        """What can be counted: the column whose values a noun names, or None for the rows themselves."""
        nouns: dict[str, int | None] = dict.fromkeys(label_words(self.result.noun))
        for place in reversed(self.of_kind("id", "category", "bucket")):
            nouns.update(dict.fromkeys(self.labels[place], place))
        if any(column.role == "key" for column in self.columns):
            nouns.update(dict.fromkeys(label_words(self.result.noun)))
        return nouns

    def _index(self) -> None:
        aliases: list[tuple[tuple[str, ...], int, set[int], bool, str | None]] = []
        for place in self.of_kind("id", "category", "text"):
            holders: dict[str, set[int]] = defaultdict(set)
            for row in self.everything:
                if (cell := self.cell(row, place)) is not None and len(str(cell)) <= _MAX_PHRASE_TEXT:
                    holders[str(cell)].add(row)
            # "Idle (awaiting parts)" is also "idle", and "awaiting parts".
            for value in list(holders) if self.columns[place].kind == "category" else []:
                for piece in value.removesuffix(")").split(" (") if value.endswith(")") else []:
                    holders[piece] |= holders[value]
            for value, rows in holders.items():
                name = self.result.names.get(value)
                if value in self._quoted:
                    continue
                for terms in map(lex, filter(None, (value, name))):
                    if 0 < len(terms) <= _MAX_PHRASE:
                        plain_word = len(terms) == 1 and (terms[0].text.casefold(),) in english.ROLES
                        entry = _Entry(spelling=terms[0].text if plain_word else None)
                        self._phrases.setdefault(_keys(terms), entry).rows[place] |= rows
                        aliases += [(keys, place, rows, *how) for keys, *how in self._aliases(terms, place)]  # type: ignore[misc]
        exact = set(self._phrases)
        claimed: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for keys, place, rows, inverted, spelling in aliases:
            if keys not in exact:
                self._phrases.setdefault(keys, _Entry(inverted=inverted, spelling=spelling)).rows[place] |= rows
                claimed[keys].add(id(rows))
        # A short form that fits two values names neither.
        for keys in (keys for keys, owners in claimed.items() if len(owners) > 1):
            del self._phrases[keys]

    def _aliases(self, terms: list[Term], place: int) -> Iterable[tuple[tuple[str, ...], bool, str | None]]:
        """Short forms of a value, each with whether it means the opposite and any spelling that it must have."""
        kind = self.columns[place].kind
        if kind == "category" and len(terms) > 1 and english.ROLES.get((terms[0].text.casefold(),)) == "not":
            yield _keys(terms[1:]), True, None
        if (
            kind != "category"
            and len(terms) == 2
            and all(term.text.istitle() and term.kind == "word" for term in terms)
        ):
            yield from (((term.key,), False, term.text) for term in tagged(terms) if term.kind == "word")
        if kind == "id" and len(terms) == 1 and len(parts := terms[0].key.split()) == 2 and parts[1].isdecimal():
            digits = terms[0].text[len(terms[0].text.rstrip("0123456789")) :]
            if digits.startswith("0"):
                yield (parts[1],), False, digits
            yield (f"{parts[0][0]} {parts[1]}",), False, None
            yield from (((word, parts[1]), False, None) for word in label_words(self.columns[place].label))

    def link(self, terms: list[Term]) -> list[Term]:
        """Replace each run of terms that spells a cell's value with one term for that cell."""
        keys = _keys(terms)
        found: list[Term] = []
        position = 0
        while position < len(terms):
            length, entry = english.longest(self._phrases, keys, position, _MAX_PHRASE) or (1, None)
            parts = terms[position : position + length]
            if entry is None or entry.spelling not in (None, parts[0].text):
                found.append(terms[position])
                position += 1
                continue
            text, key = " ".join(part.text for part in parts), " ".join(keys[position : position + length])
            found.append(Term("cell", text, key, rows=dict(entry.rows), parts=parts, inverted=entry.inverted))
            position += length
        return found


def _keys(terms: list[Term]) -> tuple[str, ...]:
    return tuple(term.key for term in terms)


def with_short_ids(terms: list[Term], ids: set[str]) -> list[Term]:
    """Read "pump 7" as PUMP-007, and "pumps 7 and 9" as two ids, where the result has ids of that kind."""
    prefixes = {english.root(parts[0]): parts[0] for parts in map(str.split, ids) if len(parts) == 2}
    found: list[Term] = []
    listing: str | None = None
    for position, term in enumerate(terms):
        before = found[-1] if found else None
        after = (terms[position + 1].text.casefold(),) if position + 1 < len(terms) else ()
        bare = term.kind == "number" and term.text.isdecimal() and after not in english.UNITS
        if bare and before and before.kind == "word" and before.key in prefixes:
            prefix = prefixes[before.key]
            listing = prefix if before.text.casefold() != prefix else None
            found[-1] = Term("id", f"{before.text} {term.text}", id_key(f"{prefix} {term.text}"))
        elif bare and listing:
            found.append(Term("id", term.text, id_key(f"{listing} {term.text}")))
        else:
            if len(term.parts) == 2 and term.parts[0].key in prefixes and term.parts[0].text.endswith("s"):
                listing = prefixes[term.parts[0].key]
            elif english.ROLES.get((term.text,)) != "and" and term.text != ",":
                listing = None
            found.append(term)
    return found
