"""Turning a message, in its chat, into questions that stand by themselves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from edge_copilot.agent.followups import FollowUp
from edge_copilot.agent.inheriting import Heir
from edge_copilot.agent.leaning import Leaning
from edge_copilot.agent.linker import Linked, Linker
from edge_copilot.agent.pointers import (
    NAMES,
    POINTERS,
    Earlier,
    NoReferent,
    PointerReader,
    Rewritten,
    after_opening,
    edited,
)
from edge_copilot.agent.references import members, references_in
from edge_copilot.agent.reshaping import Reshaper
from edge_copilot.agent.senses import ASKING, Sense, Span
from edge_copilot.agent.tokens import ENGLISH, phrases
from edge_copilot.errors import InputError
from edge_copilot.memory import Memory
from edge_copilot.query.plan import Plan
from edge_copilot.query.result import Result
from edge_copilot.query.text import parse_plan

# How many turns back a pointing word can reach.
REACH = 6


@dataclass
class Conversation:
    linker: Linker
    memory: Memory
    result_of: Callable[[str], Result]
    chat: str
    today: date
    # The senses that lessons give to words in a text.
    taught: Callable[[str], dict[str, Sense]]

    def __post_init__(self) -> None:
        self.turns = self.memory.turns(self.chat, REACH)
        self._linked: dict[str, Linked] = {}

    def link(self, text: str) -> Linked:
        if text not in self._linked:
            known = self.taught(text) | references_in(text, self.linker.pack, self.result_of)
            self._linked[text] = self.linker.link(text, self.today, known)
        return self._linked[text]

    def earlier(self, question: str, result_id: str) -> Earlier | None:
        try:
            linked = self.link(question)
            result = self.result_of(result_id) if result_id else None
        except InputError:  # its owner has deleted the result
            return None
        if result is None:
            return Earlier(linked)
        listed, plan = result.columns[0].role != "measure", parse_plan(result.plan) if result.plan else None
        grouped = plan is not None and plan.groups and not plan.groups[0].bucket and not plan.overall
        picked = tuple(row[0] for row in result.rows if row[0] is not None) if grouped else ()
        return Earlier(linked, result.id, members(result, self.linker.pack), listed, plan, picked)

    def history(self) -> list[Earlier]:
        return [
            found for turn in self.turns if turn.question and (found := self.earlier(turn.question, turn.result_id))
        ]

    def readings(
        self, question: str, nearby: list[Earlier], history: Callable[[], list[Earlier]], follows: Earlier | None
    ) -> Iterator[Rewritten]:
        """What a question may stand for, likeliest first. `nearby` is the rest of its message."""
        linked = self.link(question)
        if mark := next((mark for mark in POINTERS.marks(linked.tokens) if mark.sense.kind == "widening"), None):
            yield from self._widened(linked, mark, follows)
            return
        if follows:
            whole, linked = linked, self._without_replaced(linked) or linked
            if plan := self._replanned(whole, linked, follows):
                yield Rewritten(follows.linked.text, (follows.linked.text,), plan)
            linked = self._each_of_them(linked, follows) or self._share_of_the_last(linked) or linked
        pointing = any(mark.sense.kind != "continuing" for mark in POINTERS.marks(linked.tokens))
        pointed = (
            PointerReader(linked, [*nearby, *history()], self.linker.pack, self.today).resolved()
            if pointing
            else Rewritten(linked.text)
        )
        carried = pointed.carried
        if follows:
            # "As a map, show them" changes the question before, though it points at its result.
            shaping = all(
                s.sense.kind in ("filler", "join", "list", "visual", "sort", "by_date") for s in linked.likeliest()
            )
            drawn = shaping and any(
                s.sense.kind != "list" and s.sense.kind not in ("filler", "join") for s in linked.likeliest()
            )
            # In "and for Ana, how many is it?" the pointer is the figure, and not the last records.
            swaps = after_opening(linked) and any(s.sense.kind in (*NAMES, "period") for s in linked.likeliest())
            drawn = drawn or bool(swaps and linked.tokens[-1].word in ("it", "that"))
            rewritten = linked if drawn else self.link(pointed.text)
            for completion in FollowUp(rewritten, follows, self.linker.pack).completions():
                yield replace(completion, carried=(*(carried if not drawn else ()), *completion.carried))
        yield Rewritten(pointed.text, carried)

    def _widened(self, linked: Linked, mark: Span, follows: Earlier | None) -> Iterator[Rewritten]:
        """A "not just the urgent ones" takes a condition away, and doesn't turn it round."""
        pack, text = self.linker.pack, linked.text
        head, tail = text[: linked.tokens[mark.start].start].rstrip(" ,"), text[linked.tokens[mark.end - 1].end :]
        asked, going = Leaning(self.link(head), pack), Leaning(self.link(tail), pack)
        new = any(span.sense.kind in (*ASKING, *NAMES, "period", "filter", "by", "total") for span in asked.telling)
        if follows and follows.plan and not new and (plan := Heir(follows, pack).lifting(going.families)):
            yield Rewritten(follows.linked.text, (follows.linked.text,), plan)
        elif head and not going.says("adding"):
            yield Rewritten(head)
        else:
            raise NoReferent(linked.said(mark))

    def _replanned(self, whole: Linked, wanted: Linked, follows: Earlier) -> Plan | None:
        if follows.plan is None:
            return None
        leaning = Leaning(whole, self.linker.pack)
        lifted = Heir(follows, self.linker.pack).lifting(leaning.lifted) if leaning.only_lifts else None
        return lifted or Reshaper(wanted, follows.plan, self.linker.pack).reshaped()

    def _each_of_them(self, linked: Linked, follows: Earlier) -> Linked | None:
        """In "cost for each", with no noun to go by, each is a row of the last answer."""
        words, topics = [token.word for token in linked.tokens], self.linker.pack.topics
        each, one = ENGLISH["each_one"].split()
        if each not in words[1:] or not (follows.plan and follows.listed):
            return None
        at = words.index(each, 1)
        end = at + 1 + (words[at + 1 : at + 2] == [one])
        for span in linked.likeliest():
            sense = span.sense
            own = sense.kind in NAMES or (sense.kind == "topic" and topics[sense.topic].entity)
            if own or (span.start >= end and sense.kind not in ("filler", "join", "period")):
                return None
        start = next(span.start for span in linked.likeliest() if span.end > at)
        # Groups that have no ids are kept as they are, with another measure.
        plain = follows.plan.groups and next(iter(follows.members), "") == follows.plan.topic
        return self.link(edited(linked, [(start, end, "instead" if plain else "for each of them")]))

    def _share_of_the_last(self, linked: Linked) -> Linked | None:
        """In "what share of that was urgent", the pointer is the last figure, and not a list of records."""
        for span in (span for span in linked.spans if span.sense.kind == "share"):
            at = span.end - (linked.tokens[span.end - 1].word == "of")
            if [token.word for token in linked.tokens[at : at + 2]] == ["of", "that"] and any(
                other.start == at + 2 and other.sense.role == "verb" for other in linked.spans
            ):
                return self.link(edited(linked, [(at, at + 2, "")]))
        return None

    def _without_replaced(self, linked: Linked) -> Linked | None:
        """In "the number rather than the cost", what follows the mark only says what goes."""
        for start in range(1, len(linked.tokens)):
            for end in (end for end, sense in POINTERS.at(linked.tokens, start) if sense.kind == "replacing"):
                tail = {span.sense.kind for span in linked.likeliest() if span.start >= end}
                if tail.isdisjoint((*NAMES, "filter", "period", "unknown")):
                    return self.link(f"{linked.text[: linked.tokens[start].start].rstrip(' ,')} instead")
        return None


def lent(question: Linked, background: list[Earlier]) -> list[str]:
    """The places and periods that small talk names and the question lacks. They may or may not be meant."""
    path = question.likeliest()
    everywhere = {token.word for token in question.tokens} & set(phrases(ENGLISH["everywhere"]))
    found = []
    if not everywhere and not any(span.sense.kind in (*NAMES, "me", "my") for span in path):
        found += [
            earlier.said(named)
            for earlier in background
            if (
                named := [
                    s
                    for s in earlier.spans(*NAMES)
                    if s.sense.cost < 0.1 and any(c.isdigit() for c in earlier.linked.said(s))
                ]
            )
        ]
    if not any(span.sense.kind in ("period", "now", "ever", "newest", "record") for span in path):
        for earlier in background:
            found += [
                earlier.linked.said(s)
                for s in earlier.spans("period")
                if s.sense.period and s.sense.period.text[:4].isdigit() and len(s.sense.period.text) <= 7
            ]
    return found
