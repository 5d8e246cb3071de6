"""From graded answers to shares and waiting times."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from edge_bench.figures import percentile, wilson
from edge_bench.grading import Outcome, grade
from edge_bench.suites import Case


@dataclass(frozen=True)
class Marked:
    """How one case went. It travels by sync, so it holds no question and no answer, only a digest to compare."""

    id: str
    kind: str
    outcome: Outcome
    digest: str = ""
    result_seconds: float | None = None
    answer_seconds: float | None = None
    text: bool | None = None
    visual: bool | None = None
    citations: bool | None = None
    used_model: bool = False
    drafts: int = 0
    drafts_refused: int = 0
    failure: str = ""


def marked(case: Case, answer: Mapping[str, Any], drafts: int = 0, refused: int = 0) -> Marked:
    found, seconds = grade(case, answer), answer["seconds"]
    said = json.dumps([answer.get(key) for key in ("status", "text", "value", "rows", "visual", "citations")])
    return Marked(
        case.id,
        case.kind,
        found.outcome,
        sha256(said.encode()).hexdigest()[:12],
        round(seconds["result"], 4),
        round(seconds["total"], 4),
        found.text,
        found.visual,
        found.citations,
        bool(answer["tokens"]["prompt"]),
        drafts,
        refused,
    )


@dataclass(frozen=True)
class Share:
    """`low` and `high` bound its 95% confidence interval."""

    count: int
    of: int
    low: float
    high: float
    share: float | None = None

    @classmethod
    def counted(cls, count: int, of: int) -> "Share":
        return cls(count, of, *wilson(count, of), round(count / of, 4) if of else None)

    @classmethod
    def among(cls, checks: Iterable[bool | None]) -> "Share":
        made = [check for check in checks if check is not None]
        return cls.counted(sum(made), len(made))


@dataclass(frozen=True)
class Waits:
    """Seconds, over the cases that gave an answer."""

    cases: int
    result_p50: float | None = None
    result_p95: float | None = None
    answer_p50: float | None = None
    answer_p95: float | None = None

    @classmethod
    def over(cls, cases: Sequence[Marked]) -> "Waits":
        results = [case.result_seconds for case in cases if case.result_seconds is not None]
        answers = [case.answer_seconds for case in cases if case.answer_seconds is not None]
        found = (percentile(times, percent) for times in (results, answers) for percent in (50, 95))
        return cls(len(answers), *(None if seconds is None else round(seconds, 4) for seconds in found))


@dataclass(frozen=True)
class Score:
    """Code alone answers most questions, so the waits for those that needed the model are also given apart."""

    right: Share
    misleading: Share
    abstained: Share
    incomplete: Share
    failed: Share
    text: Share
    visual: Share
    citations: Share
    drafts_refused: Share
    waits: Waits
    model_waits: Waits


def score(cases: Sequence[Marked]) -> Score:
    outcomes = ("right", "misleading", "abstained", "incomplete", "failed")
    return Score(
        **{outcome: Share.among(case.outcome == outcome for case in cases) for outcome in outcomes},
        **{check: Share.among(getattr(case, check) for case in cases) for check in ("text", "visual", "citations")},
        drafts_refused=Share.counted(sum(case.drafts_refused for case in cases), sum(case.drafts for case in cases)),
        waits=Waits.over(cases),
        model_waits=Waits.over([case for case in cases if case.used_model]),
    )


def score_by_kind(cases: Sequence[Marked]) -> dict[str, Score]:
    kinds: dict[str, list[Marked]] = defaultdict(list)
    for case in cases:
        kinds[case.kind].append(case)
    return {kind: score(members) for kind, members in kinds.items()}


def differing(first: Sequence[Marked], second: Sequence[Marked]) -> list[str]:
    """The ids of the cases that two runs of one suite answered differently, by so much as a word."""
    digests = {case.id: case.digest for case in first}
    return [case.id for case in second if digests.get(case.id, case.digest) != case.digest]
