"""Splitting and stemming English words, the same way for questions, packs and records."""

import re
import threading
from functools import lru_cache

import snowballstemmer

_WORD = re.compile(r"[^\W_]+")
_PASSAGE_BREAK = re.compile(r"\n\s*(?=\n|[-|#]|\d+\. )")
_STEMMER = snowballstemmer.stemmer("english")
_STEMMING = threading.Lock()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _STEMMING:
        return str(_STEMMER.stemWord(word.lower()))


def stems(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text)]


def root(word_stem: str) -> str:
    """Letters that every form of a stem begins with: stemming turns a final y into i, and may add an e."""
    return word_stem[:-1] if word_stem[-1] in "ie" and len(word_stem) > 3 else word_stem[:-2] or word_stem[0]


@lru_cache(maxsize=20_000)
def passage_with(text: str, wanted: str) -> str | None:
    """The first paragraph, list item or table row that holds every wanted word."""
    needed = set(stems(wanted))
    roots = [root(word) for word in needed]
    for passage in _PASSAGE_BREAK.split(text) if needed else ():
        lowered = passage.lower()
        if all(part in lowered for part in roots) and needed.issubset(stems(passage)):
            return " ".join(passage.replace("**", "").split()).lstrip("- ")
    return None
