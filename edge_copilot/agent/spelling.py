"""Taking a misspelt word for a known one. Numbers, ids and real words are never bent."""

import gzip
import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from string import ascii_lowercase

# Rarer words than this, by the dictionary's own counts, are more often slips: "cots" for "cost".
RARE = 200
_RARE_IF_SHORT = 1500


@cache
def _counts() -> dict[str, int]:
    """pyspellchecker's English words. Its own class takes over twice as long to load them."""
    counts: dict[str, int] = json.loads(gzip.decompress((files("spellchecker") / "resources/en.json.gz").read_bytes()))
    return counts


def is_word(word: str) -> bool:
    return _counts().get(word.lower(), 0) >= (RARE if len(word) > 4 else _RARE_IF_SHORT)


def corrections(word: str) -> list[str]:
    """The real words that are one slip away, commonest first."""
    near = _counts().keys() & _slips(word.lower()) if len(word) <= 30 else ()
    return sorted(near, key=lambda other: (-_counts()[other], other))


def _slips(word: str) -> Iterator[str]:
    for cut in range(len(word) + 1):
        start, end = word[:cut], word[cut:]
        yield from (start + end[1:], start + end[1:2] + end[:1] + end[2:])
        yield from (start + letter + rest for letter in ascii_lowercase + "'" for rest in (end, end[1:]))


def distance(first: str, second: str) -> int:
    """Insertions, deletions, replacements and swaps of neighbours."""
    rows = [list(range(len(second) + 1))]
    for i, a in enumerate(first, 1):
        row = [i]
        for j, b in enumerate(second, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (a != b))
            if i > 1 and j > 1 and a == second[j - 2] and first[i - 2] == b:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def nearest(word: str, known: Iterable[str]) -> list[tuple[float, str]]:
    """The known words that this one could be a slip for, or short for, each with how far it is."""
    if not 3 <= len(word) <= 30:
        return []
    # A word one slip from some real word is that word, even if it means nothing here.
    allowed = 2 if len(word) >= 7 and not corrections(word) else 1
    letters, found = set(word), list[tuple[float, str]]()
    for other in known:
        if len(word) > 3 and other.startswith(word):
            found.append((1 if len(other) == len(word) + 1 else 1.1, other))
            continue
        near = abs(len(other) - len(word)) <= allowed and len(letters ^ set(other)) <= 2 * allowed and len(other) > 2
        if near and (other[0] == word[0] or other[:2] == word[1::-1]) and (apart := distance(word, other)) <= allowed:
            # A letter is more often dropped or swapped than added, and least often put for another.
            replaced = len(other) == len(word) and sorted(other) != sorted(word)
            if len(word) > 3 or not (replaced or len(other) < len(word)):
                found.append(
                    (
                        apart
                        + 0.2 * replaced
                        + 0.1 * (replaced and other[-1] != word[-1])
                        + 0.12 * (len(other) < len(word)),
                        other,
                    )
                )
    return sorted((round(apart - min(found)[0], 2), other) for apart, other in found if apart <= min(found)[0] + 0.2)
