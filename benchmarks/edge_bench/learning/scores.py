"""What became of each case, and the score of a round."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from edge_bench.suites import Case
from edge_copilot.datafiles import wording

CAUSES = ("linking", "planning", "retrieval", "generation", "visual", "budget", "error")
HELD_OUT_SHARE = 0.3


def say(name: str, /, **values: object) -> str:
    return str(wording(__package__, "english.toml")["say"][name].format(**values))


@dataclass(frozen=True)
class Outcome:
    """`verdict` is the grade's outcome. A failure has a `cause`, which is `judged` if the model chose it."""

    verdict: str
    status: str = ""
    cause: str = ""
    judged: bool = False
    lessons: Sequence[str] = ()

    @property
    def right(self) -> bool:
        return self.verdict == "right"

    @property
    def misleading(self) -> bool:
        return self.verdict == "misleading"


def is_held_out(case: Case) -> bool:
    """By its words alone, so that a chat or a repeated question is on one side, in every run and every suite."""
    name = " ".join((case.chat or case.question).casefold().split())
    return sha256(name.encode(errors="replace")).digest()[0] < 256 * HELD_OUT_SHARE


def score(outcomes: Iterable[Outcome]) -> dict[str, Any]:
    found = list(outcomes)
    causes = Counter(outcome.cause for outcome in found)
    return {
        "cases": len(found),
        "right": sum(outcome.right for outcome in found),
        "misleading": sum(outcome.misleading for outcome in found),
        "causes": {cause: causes[cause] for cause in CAUSES if causes[cause]},
    }


def scores(cases: Sequence[Case], outcomes: dict[str, Outcome]) -> dict[str, Any]:
    return {
        part: score(outcomes[case.id] for case in cases if case.id in outcomes and is_held_out(case) == held)
        for part, held in (("learning", False), ("held_out", True))
    }
