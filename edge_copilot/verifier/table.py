"""A result's rows and columns, and the words that speak of them."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from edge_copilot.formatting import format_cell, local_time
from edge_copilot.query.result import Cell, Result
from edge_copilot.verifier import english
from edge_copilot.verifier.background import Background
from edge_copilot.verifier.lexer import Term, id_key, lex
from edge_copilot.verifier.syntax import GLUE, JOINTS, SUPERLATIVES, content, tagged
from edge_copilot.verifier.values import Moment, Quantity

_MAX_ZONE_ROWS = 1000
_AGGREGATES = ("total", "mean", "median", "highest", "lowest")


def label_words(text: str) -> set[str]:
    return {term.key for term in lex(text.replace("_", " ")) if term.text[0].isalnum() and not _is_glue(term)}


def _head(label: str) -> str:
    """The noun that a label names: the "type" of "pump type", and the "piece" of "piece of equipment"."""
    words = lex(label.replace("_", " ").partition(" of ")[0])
    return words[-1].key if words else ""


def _is_glue(term: Term) -> bool:
    return english.ROLES.get((term.text.casefold(),)) in (*GLUE, *JOINTS)


def _absent_periods(result: Result, background: Background) -> list[list[Cell]]:
    shown = {row[0] for row in result.rows} if background.series else set()
    blanks = [0 if column.additive else None for column in result.columns[1:]]
    return [[period, *blanks] for period in background.series if period not in shown]


class Table:
    def __init__(self, result: Result, background: Background) -> None:
        # A period with no records has no row in the result. It gets one here, so that it is counted and ranked.
        absent = _absent_periods(result, background)
        self.empty = set(range(len(result.rows), len(result.rows) + len(absent)))
        result = replace(result, rows=[*result.rows, *absent])
        self.result, self.background = result, background
        self.columns = result.columns
        self.everything = set(range(len(result.rows)))
        self.identity = [place for place, column in enumerate(self.columns) if column.role in ("key", "group")]
        self.measures = [place for place, column in enumerate(self.columns) if column.role == "measure"]
        # Whether its rows are totals of records, and whether it is just one number.
        self.is_total = bool(self.measures) and not any(column.role == "key" for column in self.columns)
        self.is_single = self.is_total and not self.identity and result.value is not None
        self.value = result.value
        self.units = [self._unit(column.unit) for column in self.columns]
        self.labels = [self._label(place) for place in range(len(self.columns))]
        numbers = self.of_kind("number")
        # The columns that can be added up, those of them that count something, and those that are "A minus B".
        self.sums = [place for place in numbers if self.columns[place].additive]
        self.tallies = [place for place in numbers if not self.units[place] and self._is_tally(place)]
        self.differences = {place for place in numbers if english.root("minus") in self.labels[place]}
        self.limits = {place for place in numbers if self.labels[place] & english.RULE_WORDS}
        self.aggregates = [self._aggregate(place) for place in range(len(self.columns))]
        is_of_things = self.is_total and any(self.columns[place].kind == "id" for place in self.identity[:1])
        records = background.records or ("" if is_of_things else result.noun)
        # The noun for the records that were listed or totalled.
        self.records = {_head(records)} - {""}
        self.record_stems = {english.stem(word) for word in records.casefold().split()}
        self.nouns = self._nouns()
        quoted = {quotation.text for quotation in result.quotations}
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
        self.values = {value.casefold() for value in background.values}
        self.filters = {words: self._said_by(words) for words in background.filters}
        self.context += [*self.filter_names, *(term for terms in self.filters.values() for term in terms)]
        self.idle_words = {term.key for words in background.idle_words for term in content(words)}
        self.field_names = {english.root(name) for name in background.field_names}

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
        return self.background.is_cut or (sized and any(term.kind in SUPERLATIVES for term in self.context))

    def is_tallied(self, noun: Term) -> bool:
        """Whether a column holds counts of this noun. "Inspectors" are not its "inspections"."""
        own = english.stem(noun.text.casefold())
        if any(own == english.stem(self.columns[place].label.casefold()) for place in self.identity):
            return False
        return noun.key not in english.GENERIC_LABELS and any(noun.key in self.labels[place] for place in self.tallies)

    def names_records(self, term: Term) -> bool:
        return term.kind == "word" and (term.key in self.nouns or term.key in self.records)

    def is_name(self, cell: Term) -> bool:
        """False for a row's inspector, who does not stand for that row."""
        return any(self.labels[place] & {english.root("name"), english.root("title")} for place in cell.rows)

    def totals(self, quantity: Quantity) -> list[float]:
        """The wholes that an amount could be."""
        columns = [place for place in self.sums if self.units[place] == quantity.unit and place in self.measures]
        return [sum(self.number(row, place) or 0 for row in self.everything) for place in columns if not self.is_cut]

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

    def _said_by(self, words: str) -> list[Term]:
        """With any value that is also an idle word, such as "manual"."""
        idle = [term for term in tagged(lex(words)) if term.kind == "neutral" and term.text in self.values]
        return content(words) + [replace(term, kind="word") for term in idle]

    @staticmethod
    def _unit(unit: str | None) -> str | None:
        return english.UNITS.get(tuple(term.text.casefold() for term in lex(unit or "")), unit)

    def _label(self, place: int) -> set[str]:
        column, unit = self.columns[place], self.units[place]
        words = label_words(column.label) | english.UNIT_WORDS.get(unit or "", frozenset())
        if column.kind == "number" and not (words - english.GENERIC_LABELS or unit):
            words |= label_words(self.result.noun)
        if column.role == "measure":
            words = words.union(*map(label_words, self.background.dated_by))
        if column.kind == "time":
            times = (local_time(str(row[place]), self.result.timezone) for row in self.result.rows[:_MAX_ZONE_ROWS])
            words |= label_words(" ".join({f"{time:%Z}" for time in times if time}))
        words = words.union(*(english.SPOKEN_OF.get(word, ()) for word in words))
        return words | label_words(unit or "")

    def _is_tally(self, place: int) -> bool:
        column = self.columns[place]
        return column.additive or column.label.casefold().startswith("number of") or column.label.endswith("s")

    def _aggregate(self, place: int) -> str | None:
        kinds = [term.kind for term in tagged(lex(self.columns[place].label))[:1]]
        is_named = self.is_total and place in self.measures and kinds and kinds[0] in _AGGREGATES
        return kinds[0] if is_named else None

    def _nouns(self) -> dict[str, int | None]:
        """What can be counted: the column whose values a noun names, or None for the rows themselves."""
        own = label_words(self.result.noun) if " of " in self.result.noun else {_head(self.result.noun)}
        nouns: dict[str, int | None] = {} if self.is_total and self.records & own else dict.fromkeys(own)
        for place in reversed(self.of_kind("id", "category", "bucket")):
            nouns[_head(self.columns[place].label)] = place
        if len(self.identity) == 1 and self.is_total:
            nouns = dict.fromkeys(english.GROUPINGS, self.identity[0]) | nouns
        return nouns if self.is_total else nouns | dict.fromkeys(own)
