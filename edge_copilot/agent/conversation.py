"""Turning a message, in its chat, into questions that stand by themselves."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from edge_copilot.agent.followups import FollowUp
from edge_copilot.agent.linker import Linked, Linker
from edge_copilot.agent.pointers import NAMES, POINTERS, Earlier, NoReferent, PointerReader, Rewritten, edited
from edge_copilot.agent.references import members, references_in
from edge_copilot.agent.tokens import ENGLISH, phrases
from edge_copilot.errors import InputError
from edge_copilot.memory import Memory, Turn
from edge_copilot.query.result import Result
from edge_copilot.words import stems

# How many turns back a pointing word can reach, and after how many days a turn counts half as much in recall.
REACH, HALF_LIFE = 6, 7


@dataclass
class Conversation:
    linker: Linker
    memory: Memory
    result_of: Callable[[str], Result]
    chat: str
    today: date

    def __post_init__(self) -> None:
        self.turns = self.memory.turns(self.chat, REACH)

    def link(self, text: str) -> Linked:
        return self.linker.link(text, self.today, references_in(text, self.linker.pack, self.result_of))

    def earlier(self, turn: Turn) -> Earlier | None:
        try:
            linked = self.link(turn.question)
            result = self.result_of(turn.result_id) if turn.result_id else None
        except InputError:  # its owner has deleted the result
            return None
        if result is None:
            return Earlier(linked)
        return Earlier(linked, result.id, members(result, self.linker.pack), result.columns[0].role != "measure")

    def history(self) -> list[Earlier]:
        return [found for turn in self.turns if turn.question and (found := self.earlier(turn))]

    def readings(
        self, question: str, nearby: list[Earlier], history: Callable[[], list[Earlier]], follows: Earlier | None
    ) -> Iterator[Rewritten]:
        """What a question may stand for, likeliest first. `nearby` is the rest of its message."""
        linked = self.link(question)
        recalled = self._recalled(linked)
        linked = self.link(recalled.text) if recalled.carried else linked
        pointing = any(
            sense.kind != "continuing"
            for start in range(len(linked.tokens))
            for _, sense in POINTERS.at(linked.tokens, start)
        )
        pointed = (
            PointerReader(linked, [*nearby, *history()], self.linker.pack, self.today).resolved()
            if pointing
            else Rewritten(linked.text)
        )
        carried = (*recalled.carried, *pointed.carried)
        if follows and not recalled.carried:
            # "As a map, show them" changes the question before, though it points at its result.
            shaping = all(
                s.sense.kind in ("filler", "join", "list", "visual", "sort", "by_date") for s in linked.likeliest()
            )
            drawn = shaping and any(
                s.sense.kind != "list" and s.sense.kind not in ("filler", "join") for s in linked.likeliest()
            )
            rewritten = linked if drawn or pointed.text == linked.text else self.link(pointed.text)
            for completion in FollowUp(rewritten, follows, self.linker.pack).completions():
                yield Rewritten(completion.text, (*(carried if not drawn else ()), *completion.carried))
        yield Rewritten(pointed.text, carried)

    def _recalled(self, linked: Linked) -> Rewritten:
        """For "the sites we discussed", the things in the likeliest turn of any of the person's chats."""
        path = linked.likeliest()
        for start in range(len(linked.tokens)):
            for end in [end for end, sense in POINTERS.at(linked.tokens, start) if sense.kind == "earlier"][-1:]:
                nouns = [span for span in path if span.end <= start and span.sense.kind == "topic"]
                if not nouns:
                    continue
                after = [span for span in path if span.start >= end and span.sense.kind not in ("join", "filler")]
                period = after[0].sense.period if after and after[0].start <= end + 1 else None
                # "We discussed in 2026" would be odd: a year after it belongs to the question.
                first, last = period.days(self.today) if period else (None, None)
                when = first is not None and last is not None and (last - first).days < 32
                past = next(
                    (
                        i + 1
                        for i in range(end, min(end + 2, len(linked.tokens)))
                        if linked.tokens[i].word in ENGLISH["back_then"].split()
                    ),
                    end,
                )
                stop = after[0].end if when else past
                first_word = next(
                    (s.start for s in path if s.end == nouns[-1].start and s.sense.kind in ("unknown", "quantity")),
                    nouns[-1].start,
                )
                name = self._best(nouns[-1].sense.topic, linked, (str(first), str(last)) if when else None)
                if not name:
                    raise NoReferent(linked.text[linked.tokens[nouns[-1].start].start : linked.tokens[stop - 1].end])
                return Rewritten(edited(linked, [(first_word, stop, name)]), (name,))
        return Rewritten(linked.text)

    def _best(self, topic: str, linked: Linked, days: tuple[str, str] | None) -> str:
        wanted = {
            t.key
            for s in linked.likeliest()
            if s.sense.kind not in ("filler", "join")
            for t in linked.tokens[s.start : s.end]
        }
        turns = [
            t
            for t in self.memory.turns()
            if t.result_id and t.day <= str(self.today) and (not days or days[0] <= t.day <= days[1])
        ]

        def weight(turn: Turn) -> float:
            age = (self.today - date.fromisoformat(turn.day)).days
            return (1 + len(wanted & set(stems(turn.question))) * (not days)) * math.pow(0.5, age / HALF_LIFE)

        for turn in sorted(turns, key=weight, reverse=True)[:50]:
            if before := self.earlier(turn):
                named = [span for span in before.spans(*NAMES) if span.sense.topic == topic]
                if before.listed and next(iter(before.members), "") == topic:
                    return f"{before.result_id}_{topic}"
                if named:
                    return before.said(named)
        return ""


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
