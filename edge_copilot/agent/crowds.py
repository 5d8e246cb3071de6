"""Named things that are too many to put in the lexicon. Each question looks up only those that it may mean."""

import re
from collections import defaultdict

from edge_copilot.agent.tokens import Token

# More than this are a crowd. A word that more than `TOO_COMMON` of their names have picks out none of them.
CROWD, TOO_COMMON = 3000, 600
_PART = re.compile(r"[^\W\d_]{2,}|[1-9]\d*")


class Crowd:
    def __init__(self, names: dict[str, str]) -> None:
        self._names = names
        self._having: dict[str, list[str]] = defaultdict(list)
        for key, name in names.items():
            for part in set(_PART.findall(f"{key} {name}".lower())):
                self._having[part].append(key)

    def near(self, tokens: list[Token]) -> dict[str, str]:
        parts = {part for token in tokens for part in _PART.findall(token.word)}
        lists = [self._having.get(each, []) for part in parts for each in {part, part.removesuffix("s")}]
        found = {key for keys in lists if len(keys) <= TOO_COMMON for key in keys}
        # A name made only of common words is found by all of them together.
        common = sorted((set(keys) for keys in lists if len(keys) > TOO_COMMON), key=len)[:4]
        for index, keys in enumerate(common):
            found.update(*(both for other in common[:index] if len(both := keys & other) <= TOO_COMMON))
        return {key: self._names[key] for key in sorted(found)}
