"""The word lists of this package's data files, and English plurals."""

import re
from functools import cache

from edge_copilot.agent.spelling import corrections
from edge_copilot.agent.tokens import phrases
from edge_copilot.datafiles import wording

ENGLISH = {
    key: value
    for name in ("english", "nouns", "synonyms", "codes", "messages")
    for key, value in wording(__package__, f"{name}.toml").items()
}


@cache
def words_of(name: str) -> frozenset[str]:
    """A top-level list, or the words of a role."""
    return frozenset(phrases(ENGLISH["roles"].get(name) or ENGLISH[name]))


THINGS = words_of("things")
CALLED = {nouns[0]: nouns for nouns in map(phrases, [*sorted(words_of("titled_things")), *ENGLISH["called"]])}
EVENTS: dict[str, dict[str, str]] = ENGLISH["events"]
TITLED_EVENTS: dict[str, dict[str, str]] = ENGLISH["titled_events"]
UNITS = {spelling: unit for unit, spellings in ENGLISH["units"].items() for spelling in phrases(spellings)}
_PLURALS: dict[str, str] = ENGLISH["irregular_plurals"]
_SINGULARS = {plural: noun for noun, plural in _PLURALS.items()}


@cache
def in_dictionary(word: str) -> bool:
    """However rare it is."""
    return word in corrections(word)


def is_noun(word: str) -> bool:
    return len(word) > 2 and in_dictionary(word) and in_dictionary(plural(word))


def plural(noun: str) -> str:
    before, space, last = noun.rpartition(" ")
    if last in _PLURALS:
        return before + space + _PLURALS[last]
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search(r"(?:s|x|ch|sh)$", noun) else "s")


def singular(word: str) -> str:
    if word in _SINGULARS or word in THINGS or word.endswith("ics"):
        return _SINGULARS.get(word, word)
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if re.search(r"(?:ss|x|ch|sh|bus)es$", word):
        return word[:-2]
    return word[:-1] if len(word) > 3 and re.search(r"[^siu]s$", word) else word


def thing_in(nouns: list[str]) -> str:
    """The last noun for a thing, which may be of two words."""
    said = [
        noun for end in range(len(nouns), 0, -1) for noun in (" ".join(nouns[max(0, end - 2) : end]), nouns[end - 1])
    ]
    named = next((noun for noun in said if noun in THINGS or noun in CALLED), "")
    return named or next((ENGLISH["subjects"][noun] for noun in nouns if noun in ENGLISH["subjects"]), "")


def synonyms_of_thing(noun: str) -> list[str]:
    last = noun.rpartition(" ")[2]
    return CALLED.get(noun) or list(dict.fromkeys([noun, *CALLED.get(last, [last])]))


def said_of_event(noun: str) -> dict[str, str]:
    last = noun.rpartition(" ")[2]
    return EVENTS.get(noun) or EVENTS.get(last) or TITLED_EVENTS.get(last, {})


def is_visit(noun: str) -> bool:
    return "inspect" in said_of_event(noun).get("verbs", "")


def measure_of(unit: str) -> str:
    return next((measure for measure, units in ENGLISH["measures"].items() if unit in phrases(units)), "")
