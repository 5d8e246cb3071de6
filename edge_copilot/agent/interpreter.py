"""The model's part in reading a question: plainer words for an unknown one, and a choice between close readings.

A small model can't say whether a word matters, but it is a fair thesaurus. So its synonyms go through the linker, and
count only where they agree.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from edge_copilot.agent.focus import focuses
from edge_copilot.agent.helper import Helper, examples
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.planner import Planner, Reading
from edge_copilot.agent.pointers import edited
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import SAY, keys
from edge_copilot.query import plan as p
from edge_copilot.search.searcher import Searcher

MOST_PHRASES, LONGEST_PHRASE = 2, 2
# How sure a choice must be, in both orders; and how near in meaning a synonym must be that no other seconds.
SURE, NEAR, NEAR_TO_DROP = 0.9, 0.5, 0.38
_NOTHING = "nothing"
_PLAIN = ("filler", "join", "list")
_MEANINGFUL = ("topic", "field", "filter", "total", "rank", "visual", "now", "count", "compare", "bucket", "split")
_THESAURUS, _ASK_SYNONYMS = examples("synonyms")
_CHOOSER, _ASK_CHOICE = examples("choice")


@dataclass(frozen=True)
class Interpreted:
    """The question in known words. If it isn't `sure`, it is only something to offer."""

    linked: Linked
    said: tuple[str, ...]
    sure: bool


def unknown_phrases(linked: Linked, planner: Planner) -> list[Span]:
    """The runs of words that mean nothing known, on the subject that explains most."""
    paths = [
        (focus.cost + cost, path) for focus in focuses(linked, planner.session) for cost, path in focus.linked.paths(1)
    ]
    found: list[Span] = []
    for span in min(paths, key=lambda each: each[0])[1]:
        if span.sense.kind == "unknown":
            found.append(replace(found.pop(), end=span.end) if found and found[-1].end == span.start else span)
    return found


def ignoring(linked: Linked, unknown: list[Span]) -> Linked:
    return replace(linked, spans=[*linked.spans, *(replace(span, sense=Sense("filler")) for span in unknown)])


@dataclass
class Interpreter:
    model: Helper
    searcher: Searcher
    link: Callable[[str], Linked]

    def interpret(self, linked: Linked, unknown: list[Span]) -> Interpreted | None:
        if not 0 < len(unknown) <= MOST_PHRASES or any(span.end - span.start > LONGEST_PHRASE for span in unknown):
            return None
        edits, said, sure = [], [], True
        for span in unknown:
            words = linked.said(span)
            if not words.replace(" ", "").isalpha() or not (found := self._plainer(words, linked, span)):
                return None
            edits.append((span.start, span.end, found[0]))
            said.append(SAY["model_read"].format(typed=words, taken=found[0]))
            sure = sure and found[1]
        return Interpreted(self.link(edited(linked, edits)), tuple(said), sure)

    def _plainer(self, words: str, linked: Linked, span: Span) -> tuple[str, bool] | None:
        """A known word for an unknown one, and whether it can be relied on."""
        reply = self.model.reply(_THESAURUS, _ASK_SYNONYMS["request"].format(words=words, question=linked.text))
        synonyms = [
            each
            for each in dict.fromkeys(part.strip(" .") for part in reply.split(",")[:3])
            if keys(each) not in ((), keys(words))
        ]
        votes: dict[object, list[str]] = defaultdict(list)
        for synonym in synonyms:
            votes[self._meaning(synonym)].append(synonym)
        others = votes.pop(None, [])
        if not votes:
            return None
        meaning, agreeing = max(votes.items(), key=lambda each: len(each[1]))
        nearness = max(self.searcher.similar(words, agreeing) or [0.0])
        if meaning == _NOTHING:
            # Dropping a word is the greatest risk, so every synonym must be as empty, and it must describe no noun.
            agreed = len(agreeing) > 1 and len(votes) == 1 and not others
            return agreeing[0], agreed and nearness >= NEAR_TO_DROP and not _may_narrow(linked, span)
        # A model that doesn't know a word repeats one from beside it.
        if any(_signature(other.sense) == meaning for other in linked.likeliest()):
            return None
        # A word for one sort of record can't be trusted to describe another.
        sense, topics = self.link(agreeing[0]).likeliest()[0].sense, self.searcher.session.pack.topics
        records = {s.sense.topic for s in linked.spans if s.sense.kind == "topic" and not topics[s.sense.topic].entity}
        foreign = sense.kind == "filter" and bool(records) and sense.topic not in records
        return agreeing[0], not foreign and (len(agreeing) > 1 or (len(votes) == 1 and nearness >= NEAR))

    def _meaning(self, synonym: str) -> object:
        path = self.link(synonym).likeliest()
        if all(span.sense.kind in _PLAIN and not span.spelt for span in path):
            return _NOTHING
        sense = path[0].sense
        if len(path) > 1 or path[0].spelt or sense.kind not in _MEANINGFUL or isinstance(sense.condition, p.Matches):
            return None
        return _signature(sense)

    def choose(self, linked: Linked, rivals: list[Reading], describe: Callable[[p.Plan], str]) -> Reading | None:
        """One of two readings, if the model picks it whichever is put first. Names and dates are left to the asker."""
        named = {
            tuple(span.sense.ids or span.sense.period for span in each.path if span.sense.ids or span.sense.period)
            for each in rivals
        }
        if len(rivals) != 2 or len(named) > 1:
            return None
        picked = []
        for first, second in (rivals, rivals[::-1]):
            request = _ASK_CHOICE["request"].format(
                question=linked.text, first=describe(first.plan), second=describe(second.plan)
            )
            weights = self.model.weigh(_CHOOSER, request, ("A", "B"))
            if not weights or max(weights.values()) < SURE:
                return None
            picked.append(first if weights["A"] >= SURE else second)
        return picked[0] if picked[0] is picked[1] else None


def _signature(sense: Sense) -> object:
    return sense.kind, sense.topic, sense.field, sense.condition, "" if sense.topic else sense.role


def _may_narrow(linked: Linked, span: Span) -> bool:
    """Whether a word stands where a description would: before a noun, or after a preposition."""
    path = linked.likeliest()
    before = [other.sense for other in path if other.end == span.start]
    after = [other.sense for other in path if other.start == span.end]
    subject = any(sense.kind in ("topic", "entity") for sense in before)
    return any(sense.role in ("at", "with", "of", "a") or sense.kind == "by" for sense in before) or (
        not subject and any(sense.kind in ("topic", "field", "filter") for sense in after)
    )
