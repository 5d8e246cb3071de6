"""The word lists of english.toml and idioms.toml, ready for look-up."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

import snowballstemmer

from edge_copilot.datafiles import wording

_DATA = wording(__package__, "english.toml")
_IDIOMS = wording(__package__, "idioms.toml")
_T = TypeVar("_T")
Phrases = Mapping[tuple[str, ...], _T]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    found = str(snowballstemmer.stemmer("english").stemWord(word))
    # It leaves "dusty" as "dusti", apart from "dust".
    return found.removesuffix("i") if len(found) > 3 else found


_SYNONYMS = {stem(word): stem(line.split()[0]) for line in _DATA["synonyms"] for word in line.split()}


def root(word: str) -> str:
    """The same for every form of a word and for its synonyms."""
    own = stem(word.casefold())
    return _SYNONYMS.get(own, own)


def _roots(words: str) -> frozenset[str]:
    return frozenset(root(word) for word in words.split())


def _exactly(name: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in _DATA[name].split())


def _phrases(table: str) -> Phrases[str]:
    return {tuple(phrase.split("_")): name for name, phrases in _DATA[table].items() for phrase in phrases.split()}


def longest(phrases: Phrases[_T], words: Sequence[str], start: int, limit: int = 4) -> tuple[int, _T] | None:
    """The length and meaning of the longest phrase that begins at `start`."""
    for length in range(min(limit, len(words) - start), 0, -1):
        if (phrase := tuple(words[start : start + length])) in phrases:
            return length, phrases[phrase]
    return None


MONTHS: list[str] = _DATA["months"].split()
QUARTERS: list[str] = _DATA["quarters"].split()
ABBREVIATIONS: list[str] = _DATA["abbreviations"].split()
CONTRACTIONS: dict[str, str] = _DATA["contractions"]
NUMBERS: dict[str, int] = _DATA["numbers"]
SCALES: dict[str, int] = _DATA["scales"]
SUFFIXES: dict[str, int] = _DATA["suffixes"]
ORDINALS: dict[str, int] = _DATA["ordinals"]

NEUTRAL = _roots(_DATA["neutral"])
TROUBLE = _roots(_DATA["trouble"])
GENERIC_TROUBLE = _roots(_DATA["generic_trouble"])
TENTATIVE = _roots(_DATA["tentative"])
RULE_WORDS = _roots(_DATA["rule_words"])
READINGS = _roots(_DATA["readings"])
DOUBTS = _roots(_DATA["doubts"])
ROW_VERBS = _roots(_DATA["row_verbs"])
EXISTENCE = _roots(_DATA["existence"])
GENERIC_LABELS = _roots(_DATA["generic_labels"])
WORKERS = _roots(_DATA["workers"])
OBLIGING = _roots(_DATA["obliging"])
PERMITTING = _roots(_DATA["permitting"])
IMPLIED = {unit: root(word) for word, units in _DATA["implied"].items() for unit in units}
ENTAILED = {root(word): _roots(words) for word, words in _DATA["entailed"].items()}
RECORD_WORDS = _roots(_DATA["record_words"])
FINDING = _roots(_DATA["finding"])
CONSEQUENCES = _roots(_DATA["consequences"])
LACKING = _roots(_DATA["lacking"])
AWAITING = _roots(_DATA["awaiting"])
COMPLEMENTED = _roots(_DATA["complemented"])
MERITS = _roots(_DATA["merits"])
GROUPINGS = _roots(_DATA["groupings"])
SPOKEN_OF = {root(word): _roots(words) for word, words in _DATA["spoken_of"].items()}

SAYING = _exactly("saying")
DETERMINERS = _exactly("determiners")
ARTICLES = _exactly("articles")
POSSESSIVES = _exactly("possessives")
IRREGULAR_PAST = _exactly("irregular_past")
PAST_HELPERS = _exactly("past_helpers")
ADVERBS = _exactly("adverbs")
NOUNS_IN_LY = _exactly("nouns_in_ly")
RELATIVES = _exactly("relatives")
SUBORDINATORS = _exactly("subordinators")
BINDING = _exactly("binding")
PARTICLES = _exactly("particles")
PLACING = _exactly("placing")
CONCERNING = _exactly("concerning")
PART_OF = _exactly("part_of")
INWARD = _exactly("inward")
OUTWARD = _exactly("outward")
BACKWARDS = _exactly("backwards")
CONDITIONAL = _exactly("conditional")
MODALS = _exactly("modals")
PREFIXES = _exactly("prefixes")
PEOPLE = _exactly("people")
RECORD_NOUNS = _exactly("record_nouns")
POINTING = _exactly("pointing")
PROVISOS = _exactly("provisos")
RESTRICTING = _exactly("restricting")
DEADLINES = _exactly("deadlines")
PARTITIVES = _exactly("partitives")
DEFINITE = _exactly("definite")
LISTED = _exactly("listed")
TIMELESS = _exactly("timeless")
SINGLE_VALUES = _exactly("single_values")
INCLUDING = _exactly("including")
SPANNING = _exactly("spanning")
AFTER_A_GAP = _exactly("after_a_gap")
SPAN_WORDS = _exactly("span_words")
PEAKS = _exactly("peaks")
STATES = _exactly("states")
BY_NUMBER = _exactly("by_number")
BEFORE_A_PLURAL = _exactly("before_a_plural")
VERDICTS: dict[str, bool] = _DATA["verdicts"]

ASIDES = frozenset(word.replace("_", " ") for word in _IDIOMS["asides"].split())
IDIOMS: list[list[str]] = _IDIOMS["idioms"]
FRACTIONS: dict[str, int] = _IDIOMS["fractions"]
OUTCOMES: dict[str, list[str]] = _IDIOMS["outcomes"]
PERIOD_WORDS = _IDIOMS["periods"]

REWORDINGS = _phrases("rewordings")
UNITS = _phrases("units")
ROLES = _phrases("roles")
RANKING = {" ".join(phrase) for phrase, role in ROLES.items() if role in ("highest", "lowest")}
BOUNDS = _phrases("bounds")
TRAILING_BOUNDS = _phrases("trailing_bounds")
DATE_BOUNDS = _phrases("date_bounds")

UNIT_WORDS = {unit: _roots(dimension["words"]) for dimension in _DATA["dimensions"] for unit in dimension["units"]}
OPERATOR_UNITS: dict[str, list[str]] = {
    word: dimension["units"] for dimension in _DATA["dimensions"] for word in dimension["operators"].split()
}
