"""How a message's own words show that it leans on the one before."""

from itertools import pairwise

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.pointers import NAMES, POINTERS
from edge_copilot.agent.senses import ASKING, Span
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Pack
from edge_copilot.query.plan import Plan

PLACE, PERIOD = "place", "period"
_QUIET = ("filler", "join", "only")
_RANKING = ("rank", "newest", "by", "each", "every")
_WORDS = {name: tuple(listing.split()) for name, listing in ENGLISH["leaning"].items()}


def is_pointer(words: str) -> bool:
    """Whether the words are of the kind that `Leaning.dangling` gives."""
    return words.partition(" ")[0] in (*ENGLISH["pronouns"].split(), *_WORDS["picking"], *_WORDS["definite"])


class Leaning:
    def __init__(self, linked: Linked, pack: Pack) -> None:
        self.linked, self.pack, self.path = linked, pack, linked.likeliest()
        self.words = [token.word for token in linked.tokens]
        self.telling = [span for span in self.path if span.sense.kind not in _QUIET]
        self.marks = {(mark.start, mark.sense.kind) for mark in POINTERS.marks(linked.tokens)}
        self.swaps = any(kind in ("replacing", "preferring") for _, kind in self.marks)

    def says(self, listing: str) -> bool:
        return not set(self.words).isdisjoint(_WORDS[listing])

    def _is_entities(self, span: Span) -> bool:
        return span.sense.kind == "topic" and self.pack.topics[span.sense.topic].entity

    def _has(self, *kinds: str) -> bool:
        return any(span.sense.kind in kinds for span in self.telling)

    @property
    def nouns(self) -> list[Span]:
        return [span for span in self.telling if span.sense.kind == "topic" or span.sense.role == "noun"]

    @property
    def points(self) -> bool:
        """Whether a pronoun stands for something outside the message."""
        return self._pronoun is not None

    @property
    def _pronoun(self) -> int | None:
        for before, span in zip([None, *self.path], self.path, strict=False):
            word, opens = self.words[span.start], not any(noun.end <= span.start for noun in self.nouns)
            held = before is not None and (
                before.sense.role in ("verb", "of") or self.words[before.start].endswith(_WORDS["holding"])
            )
            pronoun = span.sense.kind in _QUIET and span.end == span.start + 1 and word in ENGLISH["pronouns"].split()
            if pronoun and (opens or held or word in _WORDS["plural"]):
                return None if word in _WORDS["dummy"] and self._has(*NAMES) else span.start
        return None

    def dangling(self, plan: Plan) -> str:
        """The words that need an earlier message, without which the plan is about everything."""
        if self._has(*NAMES, "me", "my"):
            return ""
        if (at := self._pronoun) is not None:
            word, later = self.words[at], set(self.words[at + 1 :])
            awaited = word in _WORDS["dummy"] and not later.isdisjoint(_WORDS["awaited"])
            # "Reports that say …" and "ovens and their checks" point within the message.
            before = [
                span
                for span in (self.nouns if word in _WORDS["dummy"] else self.telling)
                if span.end <= at and span.sense.kind not in ASKING
                if not self.words[span.start].endswith(_WORDS["holding"])
            ]
            within = before and (word not in _WORDS["dummy"] or plan.groups or any(map(self._is_entities, before)))
            return "" if awaited or within else word
        if plan.groups:
            return ""
        for at, (first, second) in enumerate(pairwise(self.words)):
            if first in _WORDS["picking"] and second in _WORDS["one"] and not any(n.start < at for n in self.nouns):
                return "" if any(map(self._is_entities, self.nouns)) else f"{first} {second}"
        last = self.nouns[-1] if self.nouns else None
        if last and self.definite and not plan.where and (last is self.telling[-1] or self.says("parting")):
            return f"{_WORDS['definite'][0]} {self.linked.said(last)}"
        return ""

    @property
    def definite(self) -> bool:
        """Whether "the job" or "the April one" names one thing that nothing in the message picks out."""
        if self._has(*NAMES, *_RANKING, "me", "my") or any(s.sense.role in ("most", "least") for s in self.telling):
            return False
        ends = [span.end for span in self.nouns if span.sense.role in ("", "noun") and not self._uncounted(span)]
        ones = [index + 1 for index, word in enumerate(self.words) if word in _WORDS["one"]]
        if any(self.words[end - 3] in _WORDS["definite"] for end in ones if end > 2):
            return True
        starts = {span.start for span in self.telling if span.sense.kind in ("topic", "field")}
        for end in ends + ones:
            before = [span for span in self.path if span.end < end]
            while (
                before
                and before[-1].sense.kind in ("period", "filter", "topic")
                and self.words[before[-1].start] not in _WORDS["definite"]
            ):
                before.pop()
            compound = end in starts and not self.says("parting")
            singular = self.words[end - 1][-1] != "s"
            if before and self.words[before[-1].start] in _WORDS["definite"] and singular and not compound:
                return True
        return False

    @property
    def _chooses(self) -> bool:
        """Whether "which of the jobs" picks among records that nothing in the message picks out."""
        among = tuple(self.words[:3]) == _WORDS["among"] and not self._has(*NAMES, "period", "filter", "ever", "my")
        return among and any(span.start == 3 and not self._is_entities(span) for span in self.nouns)

    def _uncounted(self, span: Span) -> bool:
        topic = self.pack.topics[span.sense.topic]
        return topic.mass or bool(topic.rule and not topic.entity)

    @property
    def leans(self) -> bool:
        if not self.telling or self._has("record"):
            return False
        if self.swaps or self.points or self.definite or self._chooses or self.telling[0].sense.kind == "not":
            return True
        if self.says("ones") and not self.nouns:
            return True
        if self.nouns:
            # "On which sites?" has no verb, and "which sites?" nothing else.
            bare = all(self._is_entities(span) or span.sense.kind == "which" for span in self.telling)
            asks = self.says("choosing") or self.says("both")
            return bare and asks and not any(span.sense.role == "verb" for span in self.path)
        own = self._has(*NAMES, "me", "my", "period", "by", "each", "every", "now")
        states = any(span.sense.kind == "filter" and not span.sense.field for span in self.telling)
        return not states and (not own or (0, "continuing") in self.marks)

    @property
    def lifted(self) -> set[str]:
        """The kinds of condition that it takes away: "all time", "for all the areas"."""
        all_of = any(
            self._is_entities(span) and set(_WORDS["all"]) & set(self.words[max(span.start - 3, 0) : span.start])
            for span in self.telling
        )
        return {PERIOD} if self._has("ever") else {PLACE} if all_of or self.says("everywhere") else set()

    @property
    def families(self) -> set[str]:
        """The kinds of condition that it names, as `Heir` tells them apart."""
        senses = [span.sense for span in self.telling]
        places = {PLACE for sense in senses if sense.kind == "entity" and sense.topic != self.pack.people}
        periods = {PERIOD for sense in senses if sense.kind == "period"}
        return places | periods | {sense.field for sense in senses if sense.kind == "filter" and sense.field}

    @property
    def only_lifts(self) -> bool:
        rest = [s for s in self.telling if s.sense.kind not in ("ever", "list", "each", "bucket", *ASKING[:1])]
        whole = len(self.nouns) and self.words[0] not in _WORDS["going_on"]
        return bool(self.lifted) and all(map(self._is_entities, rest)) and not whole
