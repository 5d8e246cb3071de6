"""The words of a query, each with the other ways in which a text may put it."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from edge_copilot.datafiles import wording
from edge_copilot.packs import Pack
from edge_copilot.words import stem, stems

ENGLISH = wording(__package__, "english.toml")
IGNORED = frozenset(ENGLISH["ignored"].split())
MAX_TERMS = 40
_GLOSSES = 2
# What a match is worth when it is not the word as typed.
MENDED, RELATED = 0.85, 0.7
_WORD = re.compile(r"[^\W_]+")
_IDENTIFIER = re.compile(r"\b[a-z]+(?:-\d+)+(?:-[a-z]\b)?")
# Regular endings. The last is that of "stopped".
_ENDINGS = [re.compile(rf"(?<=...){end}$") for end in ("s", "(?<=[sxh])es", "(?:ed|ing)", r"(?<=(.))\1(?:ed|ing)")]
# Letters that are typed for one another: neighbours on a keyboard, and those that sound alike.
_CONFUSED = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "aeiouya", "eaoe", "iey", "kcsz")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Term:
    """`forms` gives the worth of each run of stems that expresses it."""

    said: str
    forms: dict[Phrase, float]

    def credit(self, held: Collection[str]) -> float:
        """How well a text with these stems expresses the term, from 0 to 1."""
        return max((worth for form, worth in self.forms.items() if all(part in held for part in form)), default=0.0)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class Lexicon:
    """The words that the texts use, and those that mean the same. `loose` groups count as related too."""

    def __init__(self, pack: Pack, words: Iterable[str], loose: Sequence[str] = ()) -> None:
        self.spellings: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self.spellings[stem(word) if word.isalpha() else word].append(word)
        self._alike: dict[Phrase, dict[Phrase, float]] = defaultdict(dict)
        groups = [(group.split(", "), RELATED) for group in (*ENGLISH["related"], *loose)]
        groups += [(group, RELATED) for group in (*_named_alike(pack), *pack.related)]
        groups += [(group, 1.0) for group in pack.synonyms]
        self._written: dict[Phrase, str] = {}
        for group, worth in groups:
            phrases = {tuple(stems(said)): said for said in group}
            self._written |= phrases
            for phrase in phrases:
                self._alike[phrase] |= dict.fromkeys(phrases, worth)
        known = (word for spellings in self.spellings.values() for word in spellings)
        self._words = {*known, *IGNORED, *(word for group, _ in groups for said in group for word in words_of(said))}
        self._words |= set(words_of(" ".join(pack.unrecorded)))
        self._stems = {*self.spellings, *(part for phrase in self._alike for part in phrase)}

    def mend(self, text: str, is_word: Callable[[str], bool], also: Collection[str] = ()) -> tuple[str, set[str]]:
        """The text with its typos put right, and the words that were put in. `also` holds more known words."""
        mended: set[str] = set()

        def mend(match: re.Match[str]) -> str:
            word = match[0].lower()
            if word in self._words or word in also or stem(word) in self._stems or not 3 < len(word) < 30:
                return match[0]
            abbreviated = match[0].isupper() and not text.isupper()
            if abbreviated or not word.isalpha() or any(map(is_word, _uninflected(word))):
                return match[0]
            if not (meant := self._nearest(word, also)):
                return match[0]
            mended.add(meant)
            return meant

        return _WORD.sub(mend, text), mended

    def legibility(self, text: str, is_word: Callable[[str], bool]) -> float:
        """The share of a text's words that are words at all."""
        words = [word for word in words_of(text) if word.isalpha() and word not in IGNORED]
        legible = sum(stem(word) in self._stems or is_word(word) or is_word(stem(word)) for word in words)
        return legible / len(words) if words else 1.0

    def _nearest(self, word: str, also: Collection[str]) -> str:
        near = [slip for slip in _slips(word) if slip in self._words or slip in also]
        near = [slip for slip in near if slip not in IGNORED or len(word) > 4 or sorted(slip) == sorted(word)]
        if not near and len(word) > 5:
            near = [slip for slip in _slips(word) if not self._words.isdisjoint(_uninflected(slip))]
        if not near and len(word) > 7:
            alike = sorted(other for other in (*self._words, *also) if other[0] == word[0])
            near = difflib.get_close_matches(word, alike, 1, 0.8)
        return near[0] if near else ""

    def terms(self, text: str, mended: Collection[str] = ()) -> list[Term]:
        found: dict[Phrase, Term] = {}
        lowered = text.lower()
        for name in _IDENTIFIER.findall(lowered):
            found[tuple(stems(name))] = Term(name, {tuple(stems(name)): 1.0})
        words = words_of(_IDENTIFIER.sub(" ", lowered))
        position = 0
        while position < len(words) and len(found) < MAX_TERMS:
            said = self._phrase_at(words, position)
            position += len(said)
            if all(word in IGNORED for word in said):
                continue
            phrase, guessed = tuple(map(stem, said)), any(word in mended for word in said)
            forms = {**self._alike.get(phrase, {}), phrase: 1.0}
            # "Strokes per minute" is also written "strokes a minute".
            forms |= {tuple(part for part in form if part != "per"): worth for form, worth in forms.items()}
            forms = {form: worth * (MENDED if guessed else 1) for form, worth in forms.items() if form}
            found.setdefault(phrase, Term(" ".join(said), forms))
        return list(found.values())

    def glossed(self, text: str, terms: Iterable[Term]) -> str:
        """The text, with the texts' own words after each term that they never use: "a gust (wind)".

        An embedding model does not know a trade's slang, but it can read a gloss.
        """
        for term in terms:
            if self._is_used(tuple(stems(term.said))):
                continue
            forms = sorted(filter(self._is_used, term.forms), key=lambda form: -term.forms[form])
            if gloss := ", ".join([self._written[form] for form in forms if form in self._written][:_GLOSSES]):
                said = r"[\W_]+".join(map(re.escape, term.said.split()))
                if found := re.search(rf"\b{said}\b", text, re.IGNORECASE):
                    text = f"{text[: found.end()]} ({gloss}){text[found.end() :]}"
        return text

    def _is_used(self, phrase: Phrase) -> bool:
        return all(part in self.spellings for part in phrase)

    def _phrase_at(self, words: list[str], position: int) -> list[str]:
        runs = (words[position : position + length] for length in (4, 3, 2))
        return next((run for run in runs if tuple(map(stem, run)) in self._alike), words[position : position + 1])


def _named_alike(pack: Pack) -> Iterator[list[str]]:
    """The pack's words for one topic or one value."""
    for topic in pack.topics.values():
        if not topic.rule:
            yield [topic.noun, *topic.words]
        for field in topic.fields.values():
            yield from ([value.replace("_", " "), *words] for value, words in field.values.items())


def _uninflected(word: str) -> list[str]:
    """The word, and what it may be a plural or a tense of."""
    bare = [ending.sub("", word) for ending in _ENDINGS if ending.search(word)]
    return [word, *bare, *(f"{each}e" for each in bare if word.endswith(("ed", "ing")))]


def _slips(word: str) -> Iterator[str]:
    """What the word would be after undoing one slip of the hand, the likelier slips first."""
    cuts = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    yield from (left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1)
    yield from (left + letter + right for left, right in cuts[1:] for letter in ascii_lowercase)
    yield from (left + right[1:] for left, right in cuts[1:-1])
    for left, right in cuts[1:-1]:
        for row in _CONFUSED:
            for place in (place for place, letter in enumerate(row) if letter == right[0]):
                yield from (left + letter + right[1:] for letter in row[max(0, place - 1) : place + 2])
