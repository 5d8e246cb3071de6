"""The words that failing questions have in common, and that those which pass don't."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from edge_bench.learning.causes import UNLINKED
from edge_bench.learning.scores import Outcome
from edge_bench.suites import Case
from edge_copilot import Copilot
from edge_copilot.agent.names import PARTIAL
from edge_copilot.agent.senses import Span
from edge_copilot.agent.tokens import ENGLISH, keys, phrases, tokenise
from edge_copilot.lessons.applying import Match, Taught, stretches
from edge_copilot.lessons.trying import Reader

LONGEST = 4
# Code reads these for certain, so no lesson may bend them.
_CERTAIN = ("record", "period", "absent", "entity")
_NAMING = ("field", "filter", "entity", "unit", "quantity", "bucket", *UNLINKED)
_SMALL = {*ENGLISH["articles"].split(), *(word for words in ENGLISH["joins"].values() for word in phrases(words))}


@dataclass(frozen=True)
class Phrase:
    """One run of words, in one question."""

    key: str
    said: str
    # Whether it holds an unknown word, all of them, and one that was linked only loosely.
    unknown: bool
    clean: bool
    loose: bool
    # Whether it begins or ends with a plain noun or filler, and whether it holds an operator or a joining word.
    padded: bool
    framed: bool


@dataclass
class Suspect:
    """`clean` are its failing cases that hold no other unknown word."""

    key: str
    seen: list[Phrase] = field(default_factory=list)
    failing: list[Case] = field(default_factory=list)
    clean: list[Case] = field(default_factory=list)
    passing: list[Case] = field(default_factory=list)

    @property
    def words(self) -> str:
        return min((phrase.said for phrase in self.seen), key=len).lower()

    @property
    def unknown(self) -> bool:
        return 2 * sum(phrase.unknown for phrase in self.seen) >= len(self.seen)

    def overlaps(self, other: "Suspect") -> bool:
        shared = set(self.key.split()) & set(other.key.split())
        return bool(shared) and all(case in other.failing for case in self.clean)

    @property
    def promise(self) -> tuple[int, ...]:
        """Known words mislead only together, but an unknown word's neighbour may recur by chance."""
        length, first = len(self.key.split()), self.seen[0]
        by_chance = self.unknown and (first.padded or first.framed or len(self.failing) < 3)
        odd = (2, 0) if self.unknown else (first.loose and not first.framed, not first.framed)
        return *odd, len(self.clean) - 2 * len(self.passing), -length if by_chance else length


def suspects(copilot: Copilot, cases: Sequence[Case], outcomes: dict[str, Outcome]) -> list[Suspect]:
    """Likeliest first."""
    found: dict[str, Suspect] = {}
    for case in cases:
        matches = tuple(Taught(copilot, case.user).meanings(case.question))
        for phrase in _phrases(copilot, case.question, case.user, case.today, matches):
            suspect, right = found.setdefault(phrase.key, Suspect(phrase.key)), outcomes[case.id].right
            suspect.seen.append(phrase)
            (suspect.passing if right else suspect.failing).append(case)
            suspect.clean += [case] if phrase.clean and not right else []
    likely = [
        each
        for each in found.values()
        if len(each.failing) > 1
        and (each.clean if each.unknown else len(each.clean) > max(1, 2 * len(each.passing) - 1))
    ]
    return sorted(likely, key=lambda each: each.promise, reverse=True)


@lru_cache(maxsize=2000)
def _phrases(copilot: Copilot, text: str, user: str, today: date | None, matches: tuple[Match, ...]) -> list[Phrase]:
    """Those of the question itself, and not of its small talk, that no lesson covers."""
    reader, tokens = Reader(copilot, user, today), tokenise(text)
    linked = reader.link(text)
    taught = {index for match in matches for index in range(match.start, match.end)}

    def places(spans: Iterable[Span]) -> set[int]:
        # Lessons have reworded the text that was linked, so its words are found again by their stems.
        wanted = {key for span in spans for key in keys(linked.said(span))}
        return {index for index, token in enumerate(tokens) if token.key in wanted} - taught

    path = linked.likeliest()
    numbered = (s for s in path if any(token.kind != "word" for token in linked.tokens[s.start : s.end]))
    sure = places(span for span in numbered if span.sense.kind in _CERTAIN and not span.spelt)
    unknown = places([*reader.unknown(linked), *(span for span in path if span.sense.kind in UNLINKED)]) - sure
    loose = places(s for s in path if s.spelt or (s.sense.kind in ("entity", "filter") and s.sense.cost >= PARTIAL))
    padding = places(span for span in path if span.sense.kind in ("topic", "filler")) - unknown
    frame = places(span for span in path if span.sense.kind not in (*_NAMING, "topic", "filler")) - unknown - loose
    usable = {i for i in places(path) if tokens[i].kind == "word" or (tokens[i].kind == "number" and i not in sure)}
    found = {}
    for (start, end), key in stretches(tokens).items():
        said, inside = tokens[start:end], set(range(start, end))
        edges = said[0].word not in _SMALL and said[-1].word not in _SMALL
        if len(said) <= LONGEST and inside <= usable and edges and any(token.kind == "word" for token in said):
            found[key] = Phrase(
                key,
                text[said[0].start : said[-1].end],
                unknown=bool(inside & unknown),
                clean=unknown <= inside,
                loose=bool(inside & loose),
                padded=bool({start, end - 1} & padding),
                framed=bool(inside & frame),
            )
    return list(found.values())
