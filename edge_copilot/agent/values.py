"""Other ways to say the values of a category, in a pack that nobody wrote words for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from edge_copilot.agent.kindred import is_generic
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import ENGLISH, Token, phrases, tokenise
from edge_copilot.packs import Field
from edge_copilot.query import plan as p

MOST_SORTS, LONGEST_PART = 60, 3
SPELT_OUT = 0.5
_CAMEL = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_JOINS = frozenset(word for listing in ENGLISH["joins"].values() for word in phrases(listing))


def are_sorts(field: Field, values: list[str]) -> bool:
    """Whether values say what sort each row is. Two sorts that share a word are alike, where two names are not."""
    naming = "who" in field.words or field.title.split()[-1] in ENGLISH["naming"].split()
    return len(values) <= MOST_SORTS and not naming


def shared_parts(values: list[str], sense: Sense) -> Iterator[tuple[str, Sense]]:
    """A few words of a value stand for every value that has them: "concrete" for each sort of concrete."""
    having: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for value in values:
        for part in _parts(tokenise(_CAMEL.sub(" ", value))):
            having[tuple(token.key for token in part)][value] = " ".join(token.word for token in part)
    for found in having.values():
        if len(found) < len(values):
            one = p.Compare(sense.field, "=", next(iter(found)))
            condition = p.OneOf(sense.field, tuple(found)) if len(found) > 1 else one
            yield from ((said, replace(sense, condition=condition)) for said in dict.fromkeys(found.values()))


def common_words(values: list[str]) -> list[str]:
    """What most of a field's values have, such as "Water Board", says what they are."""
    counts = Counter(
        said
        for value in values
        for said in {" ".join(token.word for token in part) for part in _parts(tokenise(value))}
    )
    return sorted(said for said, count in counts.items() if count > max(3, len(values) / 2))


def _parts(tokens: list[Token]) -> Iterator[list[Token]]:
    for start, first in enumerate(tokens):
        if first.word in ENGLISH["denying"].split():
            return
        for end in range(start + 1, min(start + LONGEST_PART, len(tokens)) + 1):
            if tokens[end - 1].kind != "word":
                break
            telling = end > start + 1 or (len(first.word) > 2 and not is_generic(first.word))
            if telling and _JOINS.isdisjoint((first.word, tokens[end - 1].word)):
                yield tokens[start:end]


def are_codes(values: list[str]) -> bool:
    codes = [v for v in values if v.isalpha() and v.isupper() and (len(v) == 2 or (2 < len(v) < 5 and not _real(v)))]
    return len(codes) >= max(3, len(values) / 2)


def _real(code: str) -> bool:
    return is_word(code.lower())


def spelt_out(tokens: list[Token], unknown: Iterable[int], codes: list[tuple[str, Sense]]) -> Iterator[Span]:
    """Unknown words that a code is short for, as FRT is for "freight" and NJ for "New Jersey"."""
    for _, run in groupby(enumerate(sorted(unknown)), lambda pair: pair[1] - pair[0]):
        start, *rest = (index for _, index in run)
        words = [token.word for token in tokens[start : start + 1 + len(rest)]]
        # Two letters are found in too many words, so they must stand for a place.
        placed = start > 0 and tokens[start - 1].word in ENGLISH["placing"].split()
        for code, sense in codes if not any(map(is_generic, words)) else ():
            if (placed or len(code) > 2) and _shortens(code.lower(), words):
                yield Span(start, start + len(words), replace(sense, cost=SPELT_OUT), spelt=code)


def _shortens(code: str, words: list[str]) -> bool:
    if len(words) > 1:
        return code == "".join(word[0] for word in words)
    letters = iter(words[0])
    return len(words[0]) > len(code) + 1 and words[0][0] == code[0] and all(letter in letters for letter in code)
