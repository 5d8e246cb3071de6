"""Changing an input a word at a time. Changes of single bytes seldom get past a parser."""

import random
import re
from collections.abc import Sequence

_WORD = re.compile(rb'"[^"\s]*"|[\w.:-]+|\s|.', re.DOTALL)


def words_in(data: bytes) -> list[bytes]:
    return _WORD.findall(data)


def mutate(data: bytes, seeds: Sequence[bytes], vocabulary: Sequence[bytes], rng: random.Random) -> bytes:
    words = words_in(data)
    start = rng.randint(0, len(words))
    end = start + rng.choice([0, 1, 1, 1, 2, 5])
    other = words_in(rng.choice(seeds))
    taken = rng.randrange(len(other))
    replacements = [
        [],
        [rng.choice(vocabulary)],
        [b" ", rng.choice(vocabulary), b" "],
        other[taken : taken + 1],
        other[taken : taken + rng.randint(1, 12)],
        [b" ", *other[taken:]],
        words[start:end] * rng.choice([2, 3, 20, 400]),
    ]
    words[start:end] = rng.choices(replacements, [2, 6, 4, 4, 4, 2, 1])[0]
    return b"".join(words)
