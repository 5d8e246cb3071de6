"""Which ordinary words can take each other's place."""

from collections import defaultdict
from functools import cache, lru_cache

from edge_copilot.datafiles import wording
from edge_copilot.words import stem

KINDRED = wording(__package__, "kindred.toml")


@cache
def listed(table: str, name: str) -> frozenset[str]:
    return frozenset(form(word) for word in KINDRED[table][name].split() for form in (stem, base))


def base(word: str) -> str:
    """Its stem, but that an examiner is not an examination."""
    return (
        word.removesuffix("s")
        if word.removesuffix("s").endswith(("er", "or")) and stem(word)[-1] != "r"
        else stem(word)
    )


def _sides(line: str) -> list[list[str]]:
    return [[base(word) for word in side.split()] for side in line.split("|")]


@cache
def _meanings(yes_or_no: bool) -> dict[str, set[str]]:
    """Each side of a line is a meaning, and a minus sign makes its opposite."""
    found: dict[str, set[str]] = defaultdict(set)
    for number, line in enumerate([*KINDRED["alike"], *[KINDRED["in_order"]] * yes_or_no]):
        sides = _sides(line)
        for sign, words in zip("+-" if sides[1:] else "=", sides, strict=False):
            for word in words:
                found[word].add(f"{sign}{number}")
    return dict(found)


@lru_cache(maxsize=20_000)
def meanings(word: str, yes_or_no: bool = False) -> frozenset[str]:
    """Two words are alike if they share one."""
    bases = [stem(word.removesuffix(end) + new) for end, new in KINDRED["endings"].items() if word[4:].endswith(end)]
    return frozenset([base(word), *bases, *_meanings(yes_or_no).get(base(word), ())])


@lru_cache(maxsize=20_000)
def opposites(word: str) -> frozenset[str]:
    """The meanings that a word denies."""
    flipped = {{"+": "-", "-": "+"}[each[0]] + each[1:] for each in meanings(word, True) if each[0] in "+-"}
    bases = [word.removeprefix(prefix) for prefix in KINDRED["denying_prefixes"].split() if word.startswith(prefix)]
    bases = [] if stem(word) in map(stem, KINDRED["undenied"].split()) else bases
    return frozenset(flipped.union(*(meanings(base, True) for base in bases if len(base) > 3)))


def opposed(word: str, other: str) -> bool:
    return not opposites(word).isdisjoint(meanings(other, True))


def takes_sides(word: str) -> bool:
    """Whether a yes-or-no heading could mean the opposite without this word."""
    sided = {each for each in meanings(word, True) if each[0] in "+-"}
    return bool(sided - meanings(KINDRED["presence"], True))


def says_present(word: str) -> bool:
    return not meanings(word).isdisjoint(meanings(KINDRED["presence"]))


def is_visit_word(word: str) -> bool:
    return not meanings(word).isdisjoint(meanings(KINDRED["visit"])) or stem(word) in listed("nouns", "visits")


def is_generic(word: str) -> bool:
    """Whether a word could be said of any record or thing, and so is never guessed to pick out some."""
    lists = (("nouns", "rows"), ("nouns", "any_premises"), ("nouns", "any_equipment"), ("verbs", "empty"))
    return is_visit_word(word) or any(stem(word) in listed(*each) for each in lists)


def is_equipment(word: str) -> bool:
    return base(word) in listed("nouns", "equipment") | listed("nouns", "any_equipment")


def is_countable(word: str) -> bool:
    """Whether it is a noun for some things or records that are inspected or kept."""
    return is_generic(word) or is_equipment(word) or base(word) in listed("nouns", "premises")


def is_listed(word: str) -> bool:
    """Whether it stands in the lists as written, and so is no misspelling."""
    return any(word.removesuffix("s") in line.split() for line in KINDRED["alike"])
