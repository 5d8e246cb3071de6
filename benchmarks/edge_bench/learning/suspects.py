"""The words that failing questions have in common, and that those which pass don't."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from edge_bench.learning.causes import UNLINKED
from edge_bench.learning.scores import Outcome
from edge_bench.suites import Case
from edge_copilot import Copilot
from edge_copilot.agent.tokens import ENGLISH, keys, phrases, tokenise
from edge_copilot.lessons.applying import Taught, stretches
from edge_copilot.lessons.trying import Reader

LONGEST = 4
# Code reads these for certain, so no lesson may bend them.
_CERTAIN = ("record", "period", "absent")
_SMALL = {*ENGLISH["articles"].split(), *(word for words in ENGLISH["joins"].values() for word in phrases(words))}


@dataclass
class Suspect:
    """`clean` are its failing cases that hold no other unknown word."""

    key: str
    spellings: list[str] = field(default_factory=list)
    unknown: bool = False
    failing: list[Case] = field(default_factory=list)
    clean: list[Case] = field(default_factory=list)
    passing: list[Case] = field(default_factory=list)

    @property
    def words(self) -> str:
        return min(self.spellings, key=len)

    @property
    def evidence(self) -> str:
        """It is worth another try only when this changes."""
        return " ".join([self.key, *(case.id for case in self.clean)])

    @property
    def promise(self) -> tuple[bool, int, int]:
        # An unknown word's neighbours may recur by chance. Known words mislead only together.
        length = len(self.key.split())
        return self.unknown, len(self.clean) - 2 * len(self.passing), -length if self.unknown else length


def suspects(copilot: Copilot, cases: Sequence[Case], outcomes: dict[str, Outcome]) -> list[Suspect]:
    """Likeliest first."""
    found: dict[str, Suspect] = {}
    strange: dict[str, int] = defaultdict(int)
    for case in cases:
        for key, said, unknown, clean in _phrases(copilot, case):
            suspect = found.setdefault(key, Suspect(key))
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


def _phrases(copilot: Copilot, case: Case) -> Iterator[tuple[str, str, bool, bool]]:
    """Each phrase's key and spelling, and whether it holds an unknown word, and all of them."""
    reader, tokens = Reader(copilot, case.user, case.today), tokenise(case.question)
    linked = reader.link(case.question)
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
    matches = Taught(copilot, case.user, reader.day).meanings(case.question)
    taught = {index for match in matches for index in range(match.start, match.end)}
    unknown = {index for index, token in enumerate(tokens) if token.key in odd_keys - sure_keys} - taught
    asked = set(keys(linked.text))
    for (start, end), key in stretches(tokens).items():
        said, inside = tokens[start:end], set(range(start, end))
        plain = all(t.kind != "mark" and t.key in asked and (t.kind == "word" or t.key not in sure_keys) for t in said)
        edges = said[0].word not in _SMALL and said[-1].word not in _SMALL
        if len(said) <= LONGEST and plain and edges and not inside & taught and any(t.kind == "word" for t in said):
            yield key, case.question[said[0].start : said[-1].end], bool(inside & unknown), unknown <= inside
