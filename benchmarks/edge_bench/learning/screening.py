"""Trying a lesson on a case in milliseconds: by code alone, with each plan run once."""

import math
from datetime import date
from functools import lru_cache

from edge_bench.grading import grade
from edge_bench.suites import Case
from edge_copilot import Copilot
from edge_copilot.answer import answer_from
from edge_copilot.errors import CopilotError
from edge_copilot.lessons.lesson import Lesson
from edge_copilot.lessons.trying import Reader
from edge_copilot.query import plan as p
from edge_copilot.query.result import Result

_MOST_BITS, _KEPT_RESULTS = 12, 300


def bits(case: Case) -> float:
    """Roughly how unlikely it is that a wrong meaning gives the expected answer. A zero proves little."""
    value, rows = case.expect.value, case.expect.rows
    if value:
        return min(2 + math.log2(1 + abs(value)), _MOST_BITS) if value == int(value) else _MOST_BITS
    if rows:
        return min(3 + 2 * sum(map(len, rows)), _MOST_BITS)
    return 3 if case.expect.says else 0.5


class Screener:
    """It caches results, so make a new one when the data changes."""

    def __init__(self, copilot: Copilot) -> None:
        self.copilot = copilot
        self._readers: dict[tuple[str, date | None], Reader] = {}
        self.run = lru_cache(_KEPT_RESULTS)(self._run)

    def plans(self, case: Case, lesson: Lesson) -> list[p.Plan]:
        if (case.user, case.today) not in self._readers:
            self._readers[case.user, case.today] = Reader(self.copilot, case.user, case.today)
        return self._readers[case.user, case.today].plans(case.question, [lesson])

    def _run(self, plan: p.Plan, today: date | None) -> Result | None:
        try:
            return self.copilot.run(plan, today=today)
        except CopilotError:
            return None

    def fits(self, case: Case, lesson: Lesson) -> bool | None:
        """Whether the case comes right. None if it can't be read that way."""
        plans = self.plans(case, lesson)
        for plan in plans[:2]:
            numberless = not (plan.measure or plan.show or plan.order or plan.top or plan.visual)
            result = None if numberless and case.expect.value is not None else self.run(plan, case.today)
            if result and grade(case, answer_from(result, plan.visual).to_json()).outcome in ("right", "incomplete"):
                return True
        return False if plans else None
