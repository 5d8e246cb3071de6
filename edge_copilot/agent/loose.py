"""A heading or a value, said in another order, in part, or in kindred words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from edge_copilot.agent.kindred import base, is_countable, is_generic, meanings, opposites, takes_sides
from edge_copilot.agent.names import PARTIAL
from edge_copilot.agent.senses import ASKING, SPAN_COST, Sense, Span
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import ENGLISH, Token, phrases

LONGEST = 7
# What it costs to say a phrase loosely, to put one word for another, and to leave all of it unsaid.
LOOSE, KINDRED, UNSAID = 0.15, 0.2, 0.3
_KINDS = ("topic", "field", "filter")
_SMALL = frozenset(
    [*ENGLISH["articles"].split(), *(w for role in ("verb", "of", "at") for w in phrases(ENGLISH["joins"][role]))]
)
_DENYING = frozenset(ENGLISH["denying"].split())


@dataclass(frozen=True)
class _Phrase:
    text: str
    words: tuple[str, ...]
    sense: Sense

    @property
    def yes_or_no(self) -> bool:
        return self.sense.kind == "filter" and self.sense.opposite is not None


@dataclass(frozen=True)
class _Match:
    """A phrase as far as it has been said."""

    phrase: _Phrase
    unsaid: tuple[str, ...]
    cost: float = LOOSE
    denied: bool = False
    # Whether another word stands inside it.
    widened: bool = False

    def after(self, word: str) -> "_Match | None":
        either = self.phrase.yes_or_no
        for cost, said, denies in (
            (0.0, frozenset([base(word)]), False),
            (KINDRED, meanings(word, either), False),
            (KINDRED, opposites(word) if either else frozenset(), True),
        ):
            for index, own in enumerate(self.unsaid):
                if not said.isdisjoint(meanings(own, either)):
                    unsaid = self.unsaid[:index] + self.unsaid[index + 1 :]
                    return replace(self, unsaid=unsaid, cost=self.cost + cost, denied=self.denied != denies)
        return None

    @property
    def enough(self) -> bool:
        """A heading may be half said, unless the rest could turn it round."""
        phrase = self.phrase
        # Another word for a part of a value is two guesses at once.
        if phrase.sense.kind == "filter" and phrase.sense.cost >= PARTIAL and self.cost > LOOSE:
            return False
        # The "shop" of "shop rating" does not name the rating.
        if (
            phrase.sense.kind == "field"
            and self.unsaid
            and all(is_countable(w) for w in phrase.words if w not in self.unsaid)
        ):
            return False
        if self.widened:
            return not self.unsaid and self.cost == LOOSE
        if not (phrase.yes_or_no or phrase.sense.kind == "field"):
            return not self.unsaid
        if not phrase.yes_or_no and self.unsaid and len(phrase.words) == len(self.unsaid) + 1 and self.cost > LOOSE:
            return False
        turning = phrase.yes_or_no and any(word in _DENYING or takes_sides(word) for word in self.unsaid)
        return not turning and (len(self.unsaid) <= len(phrase.words) / 2 or len(phrase.words) - len(self.unsaid) > 1)

    def span(self, start: int, end: int) -> Span:
        sense, exact = self.phrase.sense, self.cost == LOOSE and not (self.unsaid or self.widened)
        cost = sense.cost + self.cost + UNSAID * len(self.unsaid) / len(self.phrase.words)
        sense = replace(sense, cost=round(cost + SPAN_COST * (end - start - 1), 3))
        if self.denied:
            sense = replace(sense, condition=sense.opposite, opposite=sense.condition)
        return Span(start, end, sense, guess=None if exact else "not " * self.denied + self.phrase.text)


class LoosePhrases:
    def __init__(self, entries: Iterable[tuple[str, Sense]]) -> None:
        self._having: dict[str, list[_Phrase]] = defaultdict(list)
        for text, sense in entries:
            words = tuple(word for word in text.split() if word not in _SMALL)
            asks = sense.kind == "field" and (sense.role or text.partition(" ")[0] in ASKING)
            if sense.kind in _KINDS and 0 < len(words) <= LONGEST and not asks:
                phrase = _Phrase(text, words, sense)
                for meaning in frozenset[str]().union(*(meanings(word, phrase.yes_or_no) for word in words)):
                    self._having[meaning].append(phrase)

    def _begun(self, word: str) -> list[_Match]:
        found = dict.fromkeys(
            phrase
            for meaning in sorted(meanings(word, True) | opposites(word))
            for phrase in self._having.get(meaning, ())
        )
        return [match for phrase in found if (match := _Match(phrase, phrase.words).after(word))]

    def of_word(self, tokens: list[Token], index: int, kinds: tuple[str, ...] = _KINDS) -> list[Span]:
        word = tokens[index].word
        kinds = tuple(kind for kind in kinds if kind != "filter" or not is_generic(word))
        matches = [match for match in self._begun(word) if match.phrase.sense.kind in kinds]
        return _best([match.span(index, index + 1) for match in matches if match.enough])

    def of_several(self, tokens: list[Token], spans: list[Span]) -> Iterator[Span]:
        """Stretches of two words or more that are no phrase as they stand."""
        empty = {s.start for s in spans if s.sense.kind == "filler" and s.end == s.start + 1}
        empty |= {index for index, token in enumerate(tokens) if token.word in _SMALL}
        nouns = {s.start for s in spans if s.sense.kind == "topic" and not (s.sense.role or s.sense.inflected)}
        exact = {(span.start, span.end) for span in spans if span.sense.topic and not span.sense.cost}
        for start, first in enumerate(tokens):
            things = start in nouns or (first.word.endswith("s") and is_generic(first.word))
            matches = self._begun(first.word) if first.word not in _SMALL and not things else []
            matches = [match for match in matches if match.phrase.sense.kind != "topic"]
            for index in range(start + 1, min(start + LONGEST, len(tokens))):
                if not matches or index in nouns:
                    break
                word = tokens[index].word
                further = [(match, match.after(word) if word not in _SMALL else None) for match in matches]
                matches = [longer for _, longer in further if longer]
                if (start, index + 1) not in exact:
                    yield from _best([match.span(start, index + 1) for match in matches if match.enough])
                for match in (match for match, longer in further if not longer):
                    if word == "not" and match.phrase.yes_or_no:
                        matches.append(replace(match, denied=not match.denied))
                    elif index in empty:
                        matches.append(match)
                    elif not match.widened and _may_widen(match.phrase.sense, index, spans, tokens):
                        # As "water" does in "main water source".
                        matches.append(replace(match, widened=True))


def _may_widen(field: Sense, index: int, spans: list[Span], tokens: list[Token]) -> bool:
    """Whether a word between two of a heading's means nothing apart from that field."""
    senses = [span.sense for span in spans if span.start <= index < span.end]
    own = all((sense.topic, sense.field) == (field.topic, field.field) and sense.cost for sense in senses)
    word, before = tokens[index].word, tokens[index - 1].word
    return field.kind == "field" and own and word.isalpha() and before not in _SMALL and is_word(word)


def _best(spans: list[Span]) -> list[Span]:
    """The closest matches, one for each meaning."""
    least = min((span.sense.cost for span in spans), default=0)
    return list({span.sense: span for span in reversed(spans) if span.sense.cost == least}.values())
