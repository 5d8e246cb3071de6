"""The words that failing questions have in common, and that those which pass don't."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from edge_bench.learning.causes import UNLINKED
from edge_bench.learning.scores import Outcome
from edge_bench.suites import Case
from edge_copilot import Copilot
from edge_copilot.agent.tokens import ENGLISH, keys, phrases, tokenise
from edge_copilot.lessons.applying import Match, Taught, stretches
from edge_copilot.lessons.trying import Reader

LONGEST = 4
# Code reads these for certain, so no lesson may bend them.
_CERTAIN = ("record", "period", "absent")
_COMMON = ("topic", "filler", "which", "count", "list", "total", "by", "each")
_SMALL = {*ENGLISH["articles"].split(), *(word for words in ENGLISH["joins"].values() for word in phrases(words))}


@dataclass
class Suspect:
    """`clean` are its failing cases that hold no other unknown word."""

    key: str
    spellings: list[str] = field(default_factory=list)
    unknown: bool = False
    # Whether it begins or ends with a word that stands beside anything.
    padded: bool = False
    failing: list[Case] = field(default_factory=list)
    clean: list[Case] = field(default_factory=list)
    passing: list[Case] = field(default_factory=list)

    @property
    def words(self) -> str:
        return min(self.spellings, key=len)

    def overlaps(self, other: "Suspect") -> bool:
        return bool(set(self.key.split()) & set(other.key.split())) and all(
            case in other.failing for case in self.clean
        )

    @property
    def promise(self) -> tuple[bool, int, int]:
        """Known words mislead only together, but an unknown word's neighbour may recur by chance."""
        length, by_chance = len(self.key.split()), self.unknown and (self.padded or len(self.failing) < 3)
        return self.unknown, len(self.clean) - 2 * len(self.passing), -length if by_chance else length


def suspects(copilot: Copilot, cases: Sequence[Case], outcomes: dict[str, Outcome]) -> list[Suspect]:
    """Likeliest first."""
    found: dict[str, Suspect] = {}
    strange: dict[str, int] = defaultdict(int)
    for case in cases:
        matches = tuple(Taught(copilot, case.user, copilot.session.clock(case.today).today).meanings(case.question))
        for key, said, unknown, clean, padded in _phrases(copilot, case.question, case.user, case.today, matches):
            suspect = found.setdefault(key, Suspect(key, padded=padded))
            listing = suspect.passing if outcomes[case.id].right else suspect.failing
            if case not in listing[-1:]:
                listing.append(case)
                suspect.spellings.append(said.lower())
                suspect.clean += [case] if clean and listing is suspect.failing else []
                strange[key] += unknown
    for suspect in found.values():
        suspect.unknown = 2 * strange[suspect.key] >= len(suspect.spellings)
    likely = [
        each
        for each in found.values()
        if len(each.failing) > 1
        and (each.clean if each.unknown else len(each.clean) > max(1, 2 * len(each.passing) - 1))
    ]
    return sorted(likely, key=lambda each: each.promise, reverse=True)


@lru_cache(maxsize=2000)
def _phrases(
    copilot: Copilot, question: str, user: str, today: date | None, matches: tuple[Match, ...]
) -> list[tuple[str, str, bool, bool, bool]]:
    """Each phrase's key and spelling, whether it holds an unknown word and all of them, and if it is padded."""
    reader, tokens = Reader(copilot, user, today), tokenise(question)
    linked = reader.link(question)
    path = linked.likeliest()
    odd = [*reader.unknown(linked), *(span for span in path if span.sense.kind in UNLINKED)]
    sure = [
        span
        for span in path
        if not span.spelt
        and span.sense.kind in (*_CERTAIN, "entity")
        and any(token.kind != "word" for token in linked.tokens[span.start : span.end])
    ]
    odd_keys, sure_keys = ({key for span in spans for key in keys(linked.said(span))} for spans in (odd, sure))
    taught = {index for match in matches for index in range(match.start, match.end)}
    unknown = {index for index, token in enumerate(tokens) if token.key in odd_keys - sure_keys} - taught
    asked = set(keys(linked.text))
    common = {key for span in path if span.sense.kind in _COMMON for key in keys(linked.said(span))} - odd_keys
    found = []
    for (start, end), key in stretches(tokens).items():
        said, inside = tokens[start:end], set(range(start, end))
        plain = all(t.kind != "mark" and t.key in asked and (t.kind == "word" or t.key not in sure_keys) for t in said)
        edges = said[0].word not in _SMALL and said[-1].word not in _SMALL
        if len(said) <= LONGEST and plain and edges and not inside & taught and any(t.kind == "word" for t in said):
            spelling, padded = question[said[0].start : said[-1].end], bool({said[0].key, said[-1].key} & common)
            found.append((key, spelling, bool(inside & unknown), unknown <= inside, padded))
    return found
