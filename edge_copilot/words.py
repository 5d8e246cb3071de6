"""Splitting and stemming English words, the same way for questions, packs and records."""

import re
import threading
from contextlib import suppress
from functools import lru_cache

import snowballstemmer

_WORD = re.compile(r"[^\W_]+")
_PASSAGE_BREAK = re.compile(r"\n\s*(?=\n|[-|#]|\d+\. )")
_SENTENCE_BREAK = re.compile(r'(?:(?<=[^\d\s][.!?])|(?<=\d\d[.!?])|(?<=[.!?]["”])) (?=[A-Z])')
_RESPELT_END = re.compile(r"(?:(?<=b)le?|ie|[iey])$")
_STEMMER = snowballstemmer.stemmer("english")
_STEMMING = threading.Lock()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # PyStemmer, which snowballstemmer uses if it is installed, cannot take half of a surrogate pair.
    with _STEMMING, suppress(UnicodeEncodeError):
        return str(_STEMMER.stemWord(word.lower()))
    return word.lower()


def stems(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text)]


def root(word_stem: str) -> str:
    """Letters that every form of a stem begins with: stemming respells the ends of "tidy", "dying" and "capability"."""
    return _RESPELT_END.sub("", word_stem) or word_stem[0]


@lru_cache(maxsize=20_000)
def passage_with(text: str, wanted: str) -> str | None:
    """Of the first paragraph, list item or table row that holds every wanted word, the fewest sentences that do."""
    needed = set(stems(wanted))
    roots = [root(word) for word in needed]
    for passage in _PASSAGE_BREAK.split(text) if needed else ():
        lowered = passage.lower()
        if all(part in lowered for part in roots):
            sentences = _SENTENCE_BREAK.split(" ".join(passage.replace("**", "").split()).lstrip("- "))
            if run := _shortest_run(sentences, needed, roots):
                return run
    return None


def _shortest_run(sentences: list[str], needed: set[str], roots: list[str]) -> str:
    last_seen: dict[str, int] = {}
    runs = []
    for end, sentence in enumerate(sentences):
        if any(part in sentence.lower() for part in roots):
            last_seen |= dict.fromkeys(needed.intersection(stems(sentence)), end)
            if len(last_seen) == len(needed):
                start = min(last_seen.values())
                runs.append((end - start, start))
    length, start = min(runs, default=(-1, 0))
    return " ".join(sentences[start : start + length + 1])
