"""Why a case failed. Code decides where the trace shows it, and the model where it doesn't."""

from typing import Any

from edge_models.requests import Message

from edge_bench.grading import Grade
from edge_bench.suites import Case
from edge_copilot import Answer
from edge_copilot.agent.helper import MOST_REQUESTS, Helper
from edge_copilot.datafiles import wording

_PROMPT = wording(__package__, "english.toml")["cause"]
_PREFIX = (
    Message("system", _PROMPT["instruction"]),
    *(m for said, cause in _PROMPT["examples"] for m in (Message("user", said), Message("assistant", cause))),
)
UNLINKED = ("unknown", "unrecorded", "absent")


def shown_by(trace: dict[str, Any], case: Case, answer: Answer, grade: Grade, refused: bool) -> tuple[str, ...]:
    """The causes that the trace leaves open, likeliest first."""
    steps = trace["steps"]
    links: list[list[str]] = next((step["links"] for step in reversed(steps) if step["step"] == "read"), [])
    requests = [step for step in steps if step["step"] == "model"]
    planned, worded = bool(trace["plans"]), case.expect.value is None and case.expect.rows is None
    signs = (
        (refused or len(requests) >= MOST_REQUESTS, ("budget",)),
        (any("error" in step for step in steps), ("error",)),
        (grade.faults == ["visual"], ("visual",)),
        (grade.outcome == "incomplete", ("retrieval",)),
        (any(kind in UNLINKED for _, kind, _ in links) and not (worded and answer.citations), ("linking",)),
        (not planned and worded and bool(answer.citations), ("retrieval",)),
        (planned and grade.result and any(step["step"] == "write" for step in steps), ("generation",)),
        (planned and grade.result, ("planning", "linking", "generation")),
        (planned, ("planning", "linking")),
    )
    return next((causes for seen, causes in signs if seen), ("planning",))


def judged(causes: tuple[str, ...], question: str, reading: str, model: Helper) -> str | None:
    """None if the model can't be asked."""
    weights = model.weigh(_PREFIX, _PROMPT["request"].format(question=question[:240], reading=reading[:220]), causes)
    return max(weights, key=lambda cause: weights[cause]) if weights else None
