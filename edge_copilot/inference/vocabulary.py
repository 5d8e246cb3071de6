"""The word lists of `english.toml`, and English plurals."""

import re
from functools import cache

from edge_copilot.agent.tokens import phrases
from edge_copilot.datafiles import wording

ENGLISH = wording(__package__, "english.toml")


@cache
def words_of(name: str) -> frozenset[str]:
    """A top-level list, or the words of a role."""
    return frozenset(phrases(ENGLISH["roles"].get(name) or ENGLISH[name]))


THING_GROUPS = [phrases(group) for group in ENGLISH["things"]]
THINGS = frozenset(noun for group in THING_GROUPS for noun in group if " " not in noun)
EVENTS: dict[str, dict[str, str]] = ENGLISH["events"]
UNITS = {spelling: unit for unit, spellings in ENGLISH["units"].items() for spelling in phrases(spellings)}
_PLURALS: dict[str, str] = ENGLISH["irregular_plurals"]
_SINGULARS = {plural: noun for noun, plural in _PLURALS.items()}


def plural(noun: str) -> str:
    before, space, last = noun.rpartition(" ")
    if last in _PLURALS:
        return before + space + _PLURALS[last]
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search(r"(?:s|x|ch|sh)$", noun) else "s")


def singular(word: str) -> str:
    if word in _SINGULARS or word in THINGS:
        return _SINGULARS.get(word, word)
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if re.search(r"(?:ss|x|ch|sh|bus)es$", word):
        return word[:-2]
    return word[:-1] if len(word) > 3 and re.search(r"[^siu]s$", word) else word


def synonyms_of_thing(noun: str) -> list[str]:
    return next((group for group in THING_GROUPS if noun in group), [noun])


def measure_of(unit: str) -> str:
    return next((measure for measure, units in ENGLISH["measures"].items() if unit in phrases(units)), "")
