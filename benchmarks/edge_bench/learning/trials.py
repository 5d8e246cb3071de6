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
    """Having a lesson has `broken` a case that was right, and `misled` on one that was only unanswered."""

    fixed: list[Case]
    broken: list[Case]
    misled: list[Case]
    with_it: dict[str, Outcome]
    without_it: dict[str, Outcome]


def _effect(cases: list[Case], after: dict[str, Outcome], before: dict[str, Outcome]) -> Effect:
    pairs = [(case, after[case.id], before[case.id]) for case in cases]
    return Effect(
        [case for case, new, old in pairs if new.right and not old.right],
        [case for case, new, old in pairs if old.right and not new.right],
        [case for case, new, old in pairs if new.misleading and not old.misleading and not old.right],
        {case.id: new for case, new, _ in pairs},
        {case.id: old for case, _, old in pairs},
    )


class Trials:
    """It is given only the cases that aren't held out."""

    def __init__(self, scratch: Scratch, cases: Sequence[Case], on_case: Callable[[Case], None]) -> None:
        self._scratch, self._cases, self._on_case = scratch, cases, on_case
        self._keys = {case.id: f" {key_of(tokenise(case.question))} " for case in cases}
        self._made: dict[frozenset[str], dict[str, Outcome]] = {}

    def affected(self, lesson: Lesson) -> list[Case]:
        """The cases with its words, and the rest of their chats."""
        found = [case for case in self._cases if f" {lesson.key} " in self._keys[case.id]]
        chats, ids = {case.chat for case in found} - {""}, {case.id for case in found}
        return [case for case in self._cases if case.id in ids or case.chat in chats]

    def of_adding(self, lesson: Lesson, lessons: Sequence[Lesson], now: dict[str, Outcome]) -> Effect:
        cases = self.affected(lesson)
        others = [other for other in lessons if other.claim != lesson.claim]
        return _effect(cases, self._asked(cases, [*others, lesson]), now)

    def of_keeping(self, lesson: Lesson, lessons: Sequence[Lesson], now: dict[str, Outcome]) -> Effect:
        cases = self.affected(lesson)
        return _effect(cases, now, self._asked(cases, [other for other in lessons if other.id != lesson.id]))

    def _asked(self, cases: list[Case], lessons: Sequence[Lesson]) -> dict[str, Outcome]:
        """A change that the suite makes before one of the cases is made here too."""
        wanted = {case.id for case in cases}
        bearing = (each.id for each in lessons if any(f" {each.key} " in self._keys[key] for key in wanted))
        if (trial := frozenset([*wanted, *bearing])) not in self._made:
            self._scratch.reset(lessons)
            found = {}
            for case in self._cases[: self._cases.index(cases[-1]) + 1]:
                if case.id in wanted or case.expect.status == "recorded":
                    self._on_case(case)
                    found[case.id] = self._scratch.ask(case)
            self._made[trial] = {key: found[key] for key in wanted}
        return self._made[trial]

    def bent_example(self, lesson: Lesson, others: Sequence[Lesson]) -> str:
        """One of the pack's own examples that it would have read otherwise, if there is any."""
        self._scratch.reset(others)
        reader, examples = Reader(self._scratch.copilot, "", None), self._scratch.copilot.session.pack.examples
        worded = (each for each in examples if f" {lesson.key} " in f" {key_of(tokenise(each))} ")
        return next((each for each in worded if reader.plans(each) != reader.plans(each, [lesson])), "")
