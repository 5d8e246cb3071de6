"""The model's part in reading a question: plainer words for an unknown one, and a choice between close readings.

A small model can't say whether a word matters, but it can put a question in plainer words, and is a fair thesaurus.
What it writes goes through the linker, and counts only where something else bears it out.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace

from edge_copilot.agent.focus import focuses
from edge_copilot.agent.helper import Helper, examples, rewriter
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.planner import Planner, Reading
from edge_copilot.agent.pointers import edited
from edge_copilot.agent.rewording import Edit, edits_for, kept_around, set_off
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH, SAY, keys
from edge_copilot.query import plan as p
from edge_copilot.search.searcher import Searcher

MOST_PHRASES, LONGEST_PHRASE = 3, 2
# How sure a choice must be, in both orders; and how near in meaning a synonym must be that no other seconds.
SURE, NEAR, NEAR_TO_DROP = 0.9, 0.5, 0.38
# Less will do for words that the model chose with the whole question in view.
FAIRLY_NEAR = 0.25
_NOTHING = "nothing"
_PLAIN = ("filler", "join", "list")
_MEANINGFUL = ("topic", "field", "filter", "total", "rank", "visual", "now", "count", "compare", "bucket", "split")
_THESAURUS, _ASK_SYNONYMS = examples("synonyms")
_NOT_THE_MODELS = ("unknown", "entity", "record", "absent", "period", "quantity", "unrecorded", "document")
_WORDS = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*")
_ASK_PLAINER = examples("plainer")[1]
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
    _replies: dict[str, str] = field(default_factory=dict)

    def interpret(self, linked: Linked, unknown: list[Span]) -> Interpreted | None:
        words = [linked.said(span) for span in unknown]
        if not 0 < len(unknown) <= MOST_PHRASES or not all(_WORDS.fullmatch(each) for each in words):
            return None
        request = _ASK_PLAINER["request"].format(question=linked.text.replace(" ,", ","), words=", ".join(words))
        prefix, kept = rewriter(self.searcher.session.pack), kept_around(linked, unknown)
        plainer = self.model.rewritten(prefix, request, len(linked.tokens) * 2 + 8, kept)
        if (edits := edits_for(linked, unknown, plainer)) is None:
            return self._word_by_word(linked, unknown)
        sure = all(self._sound(linked, edit) for edit in edits)
        found = self._interpreted(linked, edits, sure)
        return found if sure else self._word_by_word(linked, unknown) or found

    def _interpreted(self, linked: Linked, edits: list[Edit], sure: bool) -> Interpreted:
        said = [
            SAY["model_read" if edit.words else "model_dropped"].format(typed=_typed(linked, edit), taken=edit.words)
            for edit in edits
        ]
        return Interpreted(self.link(edited(linked, [astuple(edit) for edit in edits])), tuple(said), sure)

    def _sound(self, linked: Linked, edit: Edit) -> bool:
        """Whether something other than the model's own word bears an edit out."""
        typed, path = _typed(linked, edit), self.link(edit.words).likeliest()
        gone = [span for span in linked.likeliest() if edit.start <= span.start < edit.end]
        if any(span.sense.kind in _NOT_THE_MODELS or span.spelt for span in path):
            return False
        if all(span.sense.kind in _PLAIN for span in path):
            return self._says_nothing(linked, edit, gone)
        # What was known stays: "a fried lift motor" is not "a motor".
        new = {_signature(span.sense) for span in path}
        if any(span.sense.kind in ("not", "filter") and _signature(span.sense) not in new for span in gone):
            return False
        # A field's name made into a verb, as "supervised" is, says something else.
        if any(self._is_foreign(s.sense, linked) or self._is_bent_link(s.sense) for s in path):
            return False
        if self._nearness(typed, [edit.words]) >= FAIRLY_NEAR:
            return True
        seconds = (self.link(synonym).likeliest() for synonym in self._synonyms(typed, linked))
        return any(_signature(s.sense) in new for second in seconds for s in second if s.sense.kind not in _PLAIN)

    def _says_nothing(self, linked: Linked, edit: Edit, gone: list[Span]) -> bool:
        """Dropping words is the greatest risk: they must be an aside, or stand where nothing is narrowed."""
        if set_off(linked, edit.start, edit.end):
            first = next(token.word for token in linked.tokens[edit.start :] if token.kind == "word")
            named = any(
                span.sense.kind in ("topic", "field", "not", "only") and span.sense.role != "all" for span in gone
            )
            return not named and not first.endswith(("ed", "ing")) and first not in ENGLISH["narrowing"].split()
        if any(span.sense.kind not in (*_PLAIN, "unknown") for span in gone):
            return False
        span = Span(edit.start, edit.end, Sense("unknown"))
        nearness = self._nearness(_typed(linked, edit), [edit.words]) if edit.words else 0.0
        return nearness >= NEAR_TO_DROP and not _may_narrow(linked, span)

    def _nearness(self, words: str, others: list[str]) -> float:
        """With no embedding model, nothing is near."""
        return max(self.searcher.similar(words, others) or [0.0])

    def _is_foreign(self, sense: Sense, linked: Linked) -> bool:
        """A word for one sort of record can't be trusted to describe another."""
        topics = self.searcher.session.pack.topics
        records = {s.sense.topic for s in linked.spans if s.sense.kind == "topic" and not topics[s.sense.topic].entity}
        return sense.kind == "filter" and bool(records) and sense.topic not in records

    def _is_bent_link(self, sense: Sense) -> bool:
        pack = self.searcher.session.pack
        return sense.kind == "field" and sense.inflected and bool(pack.field(sense.topic, sense.field).link)

    def _word_by_word(self, linked: Linked, unknown: list[Span]) -> Interpreted | None:
        edits, sure = [], True
        for span in unknown:
            if span.end - span.start > LONGEST_PHRASE or not (found := self._plainer(linked.said(span), linked, span)):
                return None
            edits.append(Edit(span.start, span.end, found[0]))
            sure = sure and found[1]
        return self._interpreted(linked, edits, sure)

    def _plainer(self, words: str, linked: Linked, span: Span) -> tuple[str, bool] | None:
        """A known word for an unknown one, and whether it can be relied on."""
        votes: dict[object, list[str]] = defaultdict(list)
        for synonym in self._synonyms(words, linked):
            votes[self._meaning(synonym)].append(synonym)
        others = votes.pop(None, [])
        if not votes:
            return None
        meaning, agreeing = max(votes.items(), key=lambda each: len(each[1]))
        nearness = self._nearness(words, agreeing)
        if meaning == _NOTHING:
            # Dropping a word is the greatest risk, so every synonym must be as empty, and it must describe no noun.
            agreed = len(agreeing) > 1 and len(votes) == 1 and not others
            return agreeing[0], agreed and nearness >= NEAR_TO_DROP and not _may_narrow(linked, span)
        # A model that doesn't know a word repeats one from beside it.
        if any(_signature(other.sense) in votes for other in linked.likeliest()):
            return None
        foreign = self._is_foreign(self.link(agreeing[0]).likeliest()[0].sense, linked)
        borne_out = len(agreeing) > 1 or (len(votes) == 1 and nearness >= NEAR)
        return agreeing[0], borne_out and not foreign

    def _synonyms(self, words: str, linked: Linked) -> list[str]:
        request = _ASK_SYNONYMS["request"].format(words=words, question=linked.text)
        if request not in self._replies:
            self._replies[request] = self.model.reply(_THESAURUS, request)
        said = dict.fromkeys(part.strip(" .") for part in self._replies[request].split(",")[:3])
        return [each for each in said if keys(each) not in ((), keys(words))]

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


def _typed(linked: Linked, edit: Edit) -> str:
    return linked.said(Span(edit.start, edit.end, Sense("unknown"))).strip(" ,")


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
