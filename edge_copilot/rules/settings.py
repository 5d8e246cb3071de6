"""A setting's value, and the names that say where it holds."""

import re
from dataclasses import dataclass

from edge_copilot.documents.quantities import pattern

# A field that rows carry, and its value. No scope at all is ("", "").
Scope = tuple[str, str]
EVERYWHERE: Scope = ("", "")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Value:
    setting: str
    value: float | str
    citation: str
    quote: str
    scope: Scope = EVERYWHERE
    # ISO dates: the first day on which it holds, and the first on which it doesn't. Empty for no bound.
    start: str = ""
    until: str = ""
    # Further scopes that a row must be in, and those that it must not be in.
    also: tuple[Scope, ...] = ()
    excepted: tuple[Scope, ...] = ()

    @property
    def scopes(self) -> tuple[Scope, ...]:
        return () if self.scope == EVERYWHERE else (self.scope, *self.also)

    def holds_on(self, day: str) -> bool:
        return self.start <= day and (not self.until or day < self.until)


class Names:
    """The ids and names by which a document can narrow a value or a notice."""

    def __init__(self, known: dict[str, Scope]) -> None:
        self.known = {name.lower(): scope for name, scope in known.items()}
        self.longest = max((len(name.split()) for name in known), default=0)
        # An id that this device has never seen still narrows a memo. Otherwise the memo would apply to everything.
        self.shapes = {
            _DIGIT.sub("0", key.lower()): field
            for field, key in known.values()
            if key[:1].isalpha() and _DIGIT.search(key)
        }

    def find(self, text: str) -> list[Scope]:
        words = re.findall(r"\w+(?:-\w+)*", text)
        found = []
        for index, word in enumerate(words):
            phrases = (" ".join(words[index : index + n]).lower() for n in range(1, self.longest + 1))
            scopes = [s for p in phrases if (s := self.known.get(p) or self.known.get(p.removesuffix("s")))]
            if not scopes and (field := self.shapes.get(_DIGIT.sub("0", word.lower()))):
                scopes = [(field, word)]
            found += scopes
        return list(dict.fromkeys(found))


def has_cues(cues: tuple[str, ...], text: str) -> bool:
    return all(pattern(cue).search(text) for cue in cues)
