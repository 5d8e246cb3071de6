"""A sentence in the result's own words, without its figures of speech. It then claims the same in fewer ways."""

import re
from functools import lru_cache

from edge_copilot.verifier import english
from edge_copilot.verifier.cells import Cells
from edge_copilot.verifier.lexer import Term, lex
from edge_copilot.verifier.syntax import follows_copula, tagged
from edge_copilot.verifier.table import Table

_IDIOMS = [(re.compile(rf"\b(?:{pattern})(?!(?<=\w)\w)", re.IGNORECASE), plain) for pattern, plain in english.IDIOMS]
_COUNTS = "|".join(["an?", r"\d+", *english.NUMBERS])
_FRACTION = re.compile(
    rf"\b(?:(?P<count>{_COUNTS})[ -](?P<part>{'|'.join(english.FRACTIONS)})s?(?= of\b|(?<!quarters)(?:[.,]|$))"
    rf"|(?<!first )(?<!second )(?<!and a )(?P<half>half)\b(?! an?\b)"
    rf"|(?P<some>{_COUNTS}) in (?:every )?(?P<all>{_COUNTS})\b(?=.))",
    re.IGNORECASE,
)
_LONGEST_PHRASE = 6


class Plain:
    def __init__(self, table: Table, cells: Cells) -> None:
        self._cells = cells
        glossary = dict.fromkeys(english.ASIDES, ("",)) | table.background.glossary
        self._known = {term.key for term in table.context}.union(table.nouns, table.records, *table.labels)
        self._measured = set[str]().union(*(table.labels[c] for c in table.of_kind("number"))) - table.records
        self._meanings = {_phrase_keys(phrase): meant for phrase, meant in glossary.items() if self._holds(meant[0])}

    def _holds(self, wording: str) -> bool:
        return all(term.key in self._known for term in tagged(self._cells.link(lex(wording))) if term.kind == "word")

    def terms(self, sentence: str) -> list[Term]:
        sentence = sentence.replace("’", "'")
        for pattern, plain in _IDIOMS:
            sentence = pattern.sub(plain, sentence)
        terms = lex(_FRACTION.sub(_as_a_share, sentence))
        keys = _keys(terms)
        found: list[Term] = []
        position = 0
        while position < len(terms):
            length, meant = english.longest(self._meanings, keys, position, _LONGEST_PHRASE) or (0, ())
            kept = max(self._cells.length_at(terms, position), self._is_understood(terms, position))
            is_unit = position and terms[position - 1].quantity and (terms[position].text,) in english.UNITS
            # In "the largest share", the ranking has its column already.
            is_directed = terms[position].text.casefold() in english.RANKING and length == 1
            is_directed = is_directed and any(term.key in self._measured for term in terms[position + 1 : position + 2])
            if length > kept and not (is_unit or is_directed):
                is_plural = terms[position + length - 1].text.endswith("s")
                found += lex(meant[-1] if is_plural else meant[0])
            else:
                length = kept or 1
                found += terms[position : position + length]
            position += length
        return found

    def _is_understood(self, terms: list[Term], position: int) -> bool:
        """Whether a word already has a sense here. "Up" has one in "made up", and none in "is up"."""
        term = terms[position]
        role = english.ROLES.get((term.text.casefold(),))
        if role == "filler":
            return not follows_copula(tagged(terms[:position]))
        is_operator = role not in (None, "highest", "lowest", "pronoun")
        is_idle = term.key in english.NEUTRAL and term.text.casefold() not in english.ASIDES
        return is_operator or is_idle or term.key in self._known


@lru_cache(maxsize=4096)
def _phrase_keys(phrase: str) -> tuple[str, ...]:
    return _keys(lex(phrase))


def _keys(terms: list[Term]) -> tuple[str, ...]:
    """Without synonyms, so that a pack's "fixed" is not taken for its "repairs"."""
    words = (term.text.casefold() for term in terms)
    return tuple(str(english.NUMBERS.get(word) or english.stem(word)) for word in words)


def _as_a_share(found: re.Match[str]) -> str:
    def number(word: str) -> int:
        return int(word) if word.isdecimal() else english.NUMBERS.get(word.casefold(), 1)

    if found["some"]:
        part, whole = number(found["some"]), number(found["all"])
        # "4 in 2024" and "one in a shop" are no shares.
        if not part < whole <= 20 or found["all"].casefold() in english.ARTICLES:
            return found[0]
    else:
        part, whole = (1, 2) if found["half"] else (number(found["count"]), english.FRACTIONS[found["part"].lower()])
    ahead = found.string[: found.start()].casefold().split()
    is_bounded = any(tuple(ahead[-length:]) in english.BOUNDS for length in (1, 2, 3))
    return f"{'' if is_bounded else 'about '}{100 * part / whole:.14g}%"
