"""A topic's SQL, written with only the fields that a query names. SQLite would take longer to drop the rest."""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import lru_cache

from edge_copilot.errors import PackError
from edge_copilot.store.database import quoted

_RELATION = re.compile(r"\b(?:FROM|JOIN)\s+\"?(\w+)", re.IGNORECASE)
_ALL_COLUMNS = re.compile(r"(?:\bSELECT|\bDISTINCT|[,.])\s*\*", re.IGNORECASE)
_JOINED = re.compile(r'\ba"?\s*\.', re.IGNORECASE)
Layer = dict[str, str]


@dataclass(frozen=True)
class Layered:
    """Some rows, then layers of named columns. Each layer sees those before it as `t`."""

    rows: str
    layers: list[Layer] = field(default_factory=list)
    where: str = ""
    # What the first layer's columns also read, as `a`. SQLite would keep it in a total that has no use for it.
    join: str = ""

    def mapped(self, change: Callable[[str], str]) -> "Layered":
        layers = [{name: change(sql) for name, sql in layer.items()} for layer in self.layers]
        return replace(self, rows=change(self.rows), layers=layers, where=change(self.where))

    def pieces(self, words: Set[str]) -> Iterator[str]:
        yield from (self.rows, self.where)
        yield from (sql for layer in self.layers for name, sql in layer.items() if name.lower() in words)

    def written(self, words: Set[str]) -> str:
        sql = self.rows
        for index, layer in enumerate(self.layers):
            if columns := [f"({each}) AS {quoted(name)}" for name, each in layer.items() if name.lower() in words]:
                joins = not index and any(_JOINED.search(column) for column in columns)
                sql = f"SELECT t.*, {', '.join(columns)}\nFROM (\n{sql}\n) t{self.join if joins else ''}"
        return f"SELECT * FROM (\n{sql}\n) t WHERE {self.where}" if self.where else sql


def read_by(sql: str, definitions: Mapping[str, str | Layered]) -> dict[str, str]:
    """The SQL of everything that some SQL reads, each after what it reads itself."""
    words, needed = _words_reached(sql, definitions), dict[str, str]()
    _add_needed(needed, sql, (), definitions, words)
    return needed


def _add_needed(
    needed: dict[str, str], text: str, trail: tuple[str, ...], definitions: Mapping[str, str | Layered], words: set[str]
) -> None:
    for name in _RELATION.findall(text):
        if name in trail:
            raise PackError(f"The pack's SQL goes in a circle: {' > '.join((*trail, name))}.")
        if name in definitions and name not in needed:
            written = _layered(definitions[name]).written(words)
            _add_needed(needed, written, (*trail, name), definitions, words)
            needed[name] = written


def _words_reached(sql: str, definitions: Mapping[str, str | Layered]) -> set[str]:
    """Every word of the SQL and of what it needs. A field is needed if its name is among them, in whatever sense."""
    words, relations, seen, waiting = set[str](), set[str](), set[str](), {sql}
    if _ALL_COLUMNS.search(sql):
        words = {name.lower() for each in definitions.values() for layer in _layered(each).layers for name in layer}
    while waiting:
        for text in waiting:
            own_words, own_relations = _named_in(text)
            words |= own_words
            relations |= own_relations & definitions.keys()
        seen |= waiting
        waiting = {piece for name in relations for piece in _layered(definitions[name]).pieces(words)} - seen
    return words


@lru_cache(maxsize=1024)
def _named_in(sql: str) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(re.findall(r"\w+", sql.lower())), frozenset(_RELATION.findall(sql))


def _layered(definition: str | Layered) -> Layered:
    return Layered(definition) if isinstance(definition, str) else definition
