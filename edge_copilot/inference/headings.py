"""From a header such as `insp_dt` or `Free Chlorine, Deep (ppm)` to plain words and a unit."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import phrases
from edge_copilot.inference.vocabulary import ENGLISH, EVENTS, THINGS, UNITS, in_dictionary, measure_of, words_of

_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?:(?<=[A-Z])|(?<=[a-z][A-Z][a-z]))(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
# The number of an item in a coding guide, as in DECK_COND_058.
_ITEM_NUMBER = re.compile(r"_(?:0\d\d|1[01]\d)[A-Z]?\d?$")
_SHORT: dict[str, str] = ENGLISH["abbreviations"]
LONGEST_RUN, LONGEST_MEANING = 40, 6


@dataclass(frozen=True)
class Heading:
    text: str
    # As written, and with abbreviations spelt out. Neither has the unit.
    written: tuple[str, ...]
    words: tuple[str, ...]
    # The words before a comma or a bracket and those after it, or those after a form's group and those of the group.
    main: tuple[str, ...]
    aside: tuple[str, ...]
    unit: str

    @property
    def label(self) -> str:
        return " ".join(self.words)

    @property
    def spaced(self) -> tuple[str, ...]:
        """As written, with words that were run together set apart."""
        return tuple(part for word in self.written for part in _parted(word))

    def reworded(self, *words: str) -> "Heading":
        return replace(self, words=words, main=words, aside=())

    def has(self, role: str) -> bool:
        return not words_of(role).isdisjoint(self.words)

    def ends(self, role: str) -> bool:
        return bool(self.words) and self.words[-1] in words_of(role)


def read_heading(header: str, measures: bool = False) -> Heading:
    """Only a column that `measures` something has a unit."""
    text, unit = _ITEM_NUMBER.sub("", header), ""
    for match in _BRACKETS.finditer(text):
        inside = re.sub(r" ?/ ?", "/", match[1].strip().lower().removeprefix("in "))
        if inside in UNITS or not re.search(r"[^\W\d]{3}", inside):
            text, unit = text.replace(match[0], " "), UNITS.get(inside, unit) if measures else ""
    unit = unit or next((UNITS[sign] for sign in ("%", "$", "€", "£") if measures and sign in text), "")
    written = split(text)
    if measures and written and (parts := _parted(written[-1]))[-1] in UNITS:
        written[-1:] = parts
    if measures and len(written) == 2 and measure_of(whole := UNITS.get(" ".join(written), "")):
        written, unit = [measure_of(whole)], whole
    for length in (2, 1) if measures and not unit else ():
        # In "late 45 days" the days are part of the name.
        named = len(written) > length and not written[-length - 1].isdigit() and written[-1] not in THINGS
        if named and (unit := UNITS.get(" ".join(written[-length:]), "")):
            written = written[: -length - (written[-length - 1] == "in" and len(written) > length + 1)]
            break
    # A header may give a name both in full and in short.
    words = list(dict.fromkeys(spelt_out(written))) or ["column"]
    # "Inspection (min)" is not the inspection itself.
    if len(words) == 1 and (words[0] in EVENTS or words[0] == "time"):
        words += measure_of(unit).split()
    words = words[:-1] if words[-2:] == ["name", "text"] else words
    main, aside = words, []
    if 0 < (cut := len(spelt_out(split(re.split(r"[,(]", text)[0])))) < len(words) and re.search(r"[,(]", text):
        main, aside = words[:cut], words[cut:]
    elif (group := re.match(r"[a-z_\d/-]+[/-](?=[A-Za-z])", text)) and len(words) > len(
        prefix := spelt_out(split(group[0]))
    ):
        main, aside = words[len(prefix) :], prefix
    return Heading(header, tuple(written), tuple(words), tuple(main), tuple(aside), unit)


def explained(heading: Heading, meaning: str, measures: bool) -> Heading:
    """A cryptic header gives way to what a dictionary of columns says of it, if that is short."""
    short = re.split(r"[.;:] |, ", meaning)[0].removeprefix("The ")
    cryptic = not all(word in _known() or is_word(word) for word in heading.words)
    if not (cryptic and 0 < len(short.split()) <= LONGEST_MEANING):
        return heading
    return replace(read_heading(short, measures), text=heading.text, written=heading.written)


def without_prefixes(headings: list[Heading]) -> list[Heading]:
    """Letters that many headers begin with, as in DV_SPEED, say where the columns came from."""
    firsts = Counter(heading.words[0] for heading in headings)
    cryptic = {word for word, count in firsts.items() if len(word) <= 3 and count >= 4 and word not in _known()}
    empty = words_of("weak") | {"type"}
    bare = [h.words[1:] if h.words[0] in cryptic and not empty.issuperset(h.words[1:]) else h.words for h in headings]
    counts = Counter(bare)
    return [
        heading.reworded(*words) if words != heading.words and counts[words] == 1 else heading
        for heading, words in zip(headings, bare, strict=True)
    ]


def split(text: str) -> list[str]:
    for sign, said in ENGLISH["signs"].items():
        text = text.replace(sign, f" {said} ")
    return _WORD.findall(_CAMEL.sub(" ", text.replace("'", "")).lower())


def spelt_out(written: list[str]) -> list[str]:
    parts = [part for word in written for part in _parted(word)]
    words: list[str] = []
    for index, part in enumerate(parts):
        # "No smoking", "long span" and "NR date" are not short for anything.
        leading = part in ("no", "nr", "long") and index < len(parts) - 1 and parts[index + 1] not in ("of", "dd")
        following = [_SHORT.get(word, word) for word in parts[index + 1 : index + 2]]
        named = ENGLISH["in_pairs"].get(" ".join([part, *following]))
        words += [part] if leading else (named or _SHORT.get(part, part)).split()
    return words


@cache
def _known() -> frozenset[str]:
    lists = [*ENGLISH["roles"].values(), *ENGLISH["synonyms"], ENGLISH["weak"], ENGLISH["aspects"]]
    common = {word for text in lists for phrase in phrases(text) for word in phrase.split()}
    common |= {spelling for spelling in UNITS if len(spelling) == 3}
    return frozenset({*common, *THINGS, *EVENTS, *_SHORT, *_SHORT.values(), *ENGLISH["ranks"], "last", "first"})


@cache
def _parted(word: str) -> tuple[str, ...]:
    """Words that were run together, as in INSPDATE."""
    if word[-1].isdigit() and word[:-1] in ("zip", "addr", "address", "line"):
        return (word[:-1],) if word[-1] in "15" else (word[:-1], word[-1])
    if not (5 <= len(word) <= LONGEST_RUN and word.isalpha() and word.isascii()) or word in _known():
        return (word,)
    if is_word(word) or (len(word) > 6 and in_dictionary(word)):
        return (word,)
    parts = _best_parts(word)
    if 1 < len(parts) <= 4 and not _known().isdisjoint(parts):
        return parts
    if in_dictionary(word):
        return (word,)
    # Initials may go before a common word, as in TPCONDITION.
    initials: list[tuple[str, ...]]
    initials = [(word[:cut], word[cut:]) for cut in (2, 3, 4) if len(word) - cut > 4 and word[cut:] in _known()]
    initials += [rest for rest in [_best_parts(word[1:])] if rest[1:] and rest[-1] in _known()]
    initials += [(word[:-2], "id")] * word.endswith("id")
    return parts if 1 < len(parts) <= 4 else next(iter(initials), (word,))


def _best_parts(word: str) -> tuple[str, ...]:
    best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0, ())}
    for end in range(2, len(word) + 1):
        ways = [
            (best[start][0] + cost, (*best[start][1], word[start:end]))
            for start in range(end - 1)
            if start in best and (cost := _cost(word[start:end], end == len(word)))
        ]
        if ways:
            best[end] = min(ways)
    return best.get(len(word), (0, ()))[1]


def _cost(part: str, last: bool) -> float:
    """0 for what is no word."""
    if part in _known() and (len(part) > 2 or part in words_of("short_endings" if last else "short_parts")):
        return 1
    return 1.4 if len(part) > 3 and is_word(part) else 0
