"""Tracing a sentence's words to the cells that they spell, in full or for short."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term, id_key, lex
from edge_copilot.verifier.syntax import JOINTS, is_past, tagged
from edge_copilot.verifier.table import Table, label_words

# Longer text is prose, and is checked as a passage.
_MAX_PHRASE = 8
_MAX_PHRASE_TEXT = 80


@dataclass
class _Entry:
    rows: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    inverted: bool = False
    # Set for a value that is also an everyday word, such as grade "A" or the surname "Price".
    spelling: str | None = None


class Cells:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._quoted = {quotation.text for quotation in table.result.quotations}
        self._phrases: dict[tuple[str, ...], _Entry] = {}
        self._index()

    def _index(self) -> None:
        aliases: list[tuple[tuple[str, ...], int, set[int], bool, str | None]] = []
        for place in self._table.of_kind("id", "category", "text"):
            holders: dict[str, set[int]] = defaultdict(set)
            for row in self._table.everything:
                if (cell := self._table.cell(row, place)) is not None and len(str(cell)) <= _MAX_PHRASE_TEXT:
                    holders[str(cell)].add(row)
                elif cell is None and self._table.columns[place].role == "group":
                    for denial in ("no", "without", "without a"):
                        holders[f"{denial} {self._table.columns[place].label}"].add(row)
            # "Idle (awaiting parts)" is also "idle", and "awaiting parts".
            for value in list(holders) if self._table.columns[place].kind == "category" else []:
                pieces = value.removesuffix(")").split(" (") if value.endswith(")") else []
                for piece in [*pieces, " but ".join(pieces)] if pieces else []:
                    holders[piece] |= holders[value]
            for value, rows in holders.items():
                name = self._table.result.names.get(value)
                if value in self._quoted:
                    continue
                for terms in map(lex, filter(None, (value, name))):
                    if 0 < len(terms) <= _MAX_PHRASE:
                        plain_word = len(terms) == 1 and (terms[0].text.casefold(),) in english.ROLES
                        entry = _Entry(spelling=terms[0].text if plain_word else None)
                        self._phrases.setdefault(_keys(terms), entry).rows[place] |= rows
                        aliases += [(keys, place, rows, *how) for keys, *how in self._aliases(terms, place)]  # type: ignore[misc]
        exact = set(self._phrases)
        claimed: dict[tuple[str, ...], set[frozenset[int]]] = defaultdict(set)
        for keys, place, rows, inverted, spelling in aliases:
            if keys not in exact:
                self._phrases.setdefault(keys, _Entry(inverted=inverted, spelling=spelling)).rows[place] |= rows
                claimed[keys].add(frozenset(rows))
        # A short form that fits two values names neither.
        for keys in (keys for keys, owners in claimed.items() if len(owners) > 1):
            del self._phrases[keys]

    def _aliases(self, terms: list[Term], place: int) -> Iterable[tuple[tuple[str, ...], bool, str | None]]:
        """Short forms of a value, each with whether it means the opposite and any spelling that it must have."""
        kind = self._table.columns[place].kind
        is_blank = self._table.columns[place].label.endswith(terms[-1].text)
        if (
            kind == "category"
            and len(terms) > 1
            and not is_blank
            and english.ROLES.get((terms[0].text.casefold(),)) == "not"
        ):
            yield _keys(terms[1:]), True, None
        if (
            kind != "category"
            and len(terms) == 2
            and all(term.text.istitle() and term.kind == "word" for term in terms)
        ):
            yield from (((term.key,), False, term.text) for term in tagged(terms) if term.kind == "word")
        if len(terms) > 2 or (kind == "category" and len(terms) > 1):
            name = list(takewhile(lambda term: term.kind == "word" and term.text.istitle(), tagged(terms)))
            yield from ((_keys(terms[:end]), False, terms[0].text) for end in range(1, min(len(name) + 1, len(terms))))
        # "Drive belt snapped" is also "belt snapped" and "a snapped drive belt".
        words = list(takewhile(lambda term: term.kind not in JOINTS, tagged(terms)))
        if kind == "text" and words[1:] and all(t.kind == "word" and t.text.islower() for t in words[1:]):
            terms = terms[: len(words)]
            yield from ((_keys(terms[start:]), False, None) for start in range(len(terms) - 1))
            yield from [(_keys([terms[-1], *terms[:-1]]), False, None)] if is_past(terms[-1].text) else []
        if kind == "id" and len(terms) == 1 and len(parts := terms[0].key.split()) == 2 and parts[1].isdecimal():
            digits = terms[0].text[len(terms[0].text.rstrip("0123456789")) :]
            if digits.startswith("0"):
                yield (parts[1],), False, digits
            yield (f"{parts[0][0]} {parts[1]}",), False, None
            yield from (((word, parts[1]), False, None) for word in label_words(self._table.columns[place].label))

    def link(self, terms: list[Term]) -> list[Term]:
        """Replace each run of terms that spells a cell's value with one term for that cell."""
        found: list[Term] = []
        position = 0
        while position < len(terms):
            if parts := terms[position : position + self.length_at(terms, position)]:
                entry = self._phrases[_keys(parts)]
                text, key = " ".join(part.text for part in parts), " ".join(_keys(parts))
                found.append(Term("cell", text, key, rows=dict(entry.rows), parts=parts, inverted=entry.inverted))
            else:
                found.append(terms[position])
            position += len(parts) or 1
        return found

    def length_at(self, terms: list[Term], position: int) -> int:
        """How many terms from this one spell a cell's value."""
        keys = _keys(terms[position : position + _MAX_PHRASE])
        length, entry = english.longest(self._phrases, keys, 0, _MAX_PHRASE) or (0, _Entry())
        return length if entry.spelling in (None, terms[position].text) else 0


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
