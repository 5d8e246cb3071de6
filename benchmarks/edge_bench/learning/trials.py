"""Whether a change to the lessons helps, by asking the cases that it can affect just as a person would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edge_bench.learning.scores import Outcome
from edge_bench.learning.scratch import Scratch
from edge_bench.suites import Case
from edge_copilot.agent.tokens import tokenise
from edge_copilot.lessons.lesson import Lesson, key_of
from edge_copilot.lessons.trying import Reader


@dataclass(frozen=True)
class Effect:
    """What having a lesson does. A case is `broken` if it was right and is not, or has become misleading."""

    fixed: list[Case]
    broken: list[Case]
    with_it: dict[str, Outcome]
    without_it: dict[str, Outcome]


def is_worse(after: Outcome, before: Outcome) -> bool:
    return (before.right and not after.right) or (after.misleading and not before.misleading)


class Trials:
    """It is given only the cases that aren't held out."""

    def __init__(self, scratch: Scratch, cases: Sequence[Case], on_case: Callable[[Case], None]) -> None:
        self._scratch, self._cases, self._on_case = scratch, cases, on_case
        self._keys = {case.id: f" {key_of(tokenise(case.question))} " for case in cases}

    def affected(self, lesson: Lesson) -> list[Case]:
        """The cases with its words, and the rest of their chats."""
        found = [case for case in self._cases if f" {lesson.key} " in self._keys[case.id]]
        chats, ids = {case.chat for case in found} - {""}, {case.id for case in found}
        return [case for case in self._cases if case.id in ids or case.chat in chats]

    def effect(self, lesson: Lesson, others: Sequence[Lesson]) -> Effect:
        cases = self.affected(lesson)
        before, after = self._asked(cases, others), self._asked(cases, [*others, lesson])
        fixed = [case for case in cases if after[case.id].right and not before[case.id].right]
        return Effect(fixed, [case for case in cases if is_worse(after[case.id], before[case.id])], after, before)

    def _asked(self, cases: list[Case], lessons: Sequence[Lesson]) -> dict[str, Outcome]:
        self._scratch.reset(lessons)
        found = {}
        for case in cases:
            self._on_case(case)
            found[case.id] = self._scratch.ask(case)
        return found

    def bent_example(self, lesson: Lesson, others: Sequence[Lesson]) -> str:
        """One of the pack's own examples that it would have read otherwise, if there is any."""
        self._scratch.reset(others)
        reader, examples = Reader(self._scratch.copilot, "", None), self._scratch.copilot.session.pack.examples
        return next((each for each in examples if reader.plans(each) != reader.plans(each, [lesson])), "")
