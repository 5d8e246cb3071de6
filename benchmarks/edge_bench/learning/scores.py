"""What became of each case, and the score of a round."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from edge_bench.suites import Case
from edge_copilot.datafiles import Phrases

CAUSES = ("linking", "planning", "retrieval", "generation", "visual", "budget", "error")
HELD_OUT_SHARE = 0.3
say = Phrases(__package__)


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


def held_out(cases: Sequence[Case]) -> set[str]:
    """The ids of the cases to hold out, drawn by their words. A chat or a repeated question stays on one side."""
    names = {case.id: " ".join((case.chat or case.question).casefold().split()) for case in cases}
    drawn = sorted(set(names.values()), key=lambda name: sha256(name.encode(errors="replace")).digest())
    held = set(drawn[: round(len(drawn) * HELD_OUT_SHARE)])
    return {key for key, name in names.items() if name in held}


def score(outcomes: Iterable[Outcome]) -> dict[str, Any]:
    found = list(outcomes)
    causes = Counter(outcome.cause for outcome in found)
    return {
        "cases": len(found),
        "right": sum(outcome.right for outcome in found),
        "misleading": sum(outcome.misleading for outcome in found),
        "causes": {cause: causes[cause] for cause in CAUSES if causes[cause]},
    }


def scores(outcomes: dict[str, Outcome], held: set[str]) -> dict[str, Any]:
    return {
        "learning": score(outcome for key, outcome in outcomes.items() if key not in held),
        "held_out": score(outcome for key, outcome in outcomes.items() if key in held),
    }
