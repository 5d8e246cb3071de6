"""Keeping a reply to a `Wording`.

Tokens are tried from the likeliest down, and the first nearly always fits. So, unlike a grammar that masks every
token, this costs next to nothing on a large vocabulary.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from edge_models.llama import Logits, Tokens
from edge_models.requests import ModelError, Wording

# The bytes still to be written of a step, and the state that it leads to.
_Place = tuple[bytes, int]


class Spelling(Protocol):
    def spell(self, token: int) -> bytes: ...

    def ends_reply(self, token: int) -> bool: ...


class Follower:
    """Every place in a wording that the reply so far may have reached."""

    def __init__(self, wording: Wording, vocabulary: Spelling, lead: str = "", stop: tuple[str, ...] = ()) -> None:
        self._vocabulary, self._ends = vocabulary, wording.ends
        self._stop = tuple(ending.encode() for ending in stop if ending)
        self._steps: dict[int, list[_Place]] = defaultdict(list)
        for state, text, following in wording.steps:
            self._steps[state].append((text.encode(errors="replace"), following))
        start = self._onward([(b"", 0)])
        # A reply's first word may come without the space before it.
        self._places = self._after(start | self._after(start, b" "), lead.encode(errors="replace"))

    def pick(self, logits: Logits) -> int:
        """Move on by the likeliest token that fits."""
        token = int(logits.argmax())
        if not self._fits(token):
            ranked = map(int, np.argsort(-logits))
            if (token := next(filter(self._fits, ranked), -1)) < 0:
                raise ModelError("The reply cannot go on within the wording that was asked for.")
        self._places = self._after(self._places, self._vocabulary.spell(token))
        return token

    def allowed(self, guesses: Tokens) -> Tokens:
        """As many of the guessed next tokens as fit."""
        places = self._places
        for count, token in enumerate(guesses):
            if not (places := self._after(places, self._vocabulary.spell(token))):
                return guesses[:count]
        return guesses

    def _fits(self, token: int) -> bool:
        text = self._vocabulary.spell(token)
        if self._vocabulary.ends_reply(token) or text.startswith(self._stop):
            return any((b"", state) in self._places for state in self._ends)
        return bool(text and self._after(self._places, text))

    def _after(self, places: set[_Place], text: bytes) -> set[_Place]:
        for byte in text:
            places = self._onward((rest[1:], state) for rest, state in places if rest and rest[0] == byte)
        return places

    def _onward(self, places: Iterable[_Place]) -> set[_Place]:
        """With the steps that lead on from each finished one."""
        found: set[_Place] = set()
        waiting = list(places)
        while waiting:
            if (place := waiting.pop()) not in found:
                found.add(place)
                waiting += [] if place[0] else self._steps[place[1]]
        return found
