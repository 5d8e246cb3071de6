"""A result's headline figures, and the decision that follows from them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import mean
from typing import Any

from edge_bench.device.results import Result
from edge_bench.device.scoring import score, score_by_kind
from edge_bench.device.thresholds import Day, Thresholds
from edge_bench.device.words import label, say, shown

READY, MARGINAL, NOT_READY = VERDICTS = "ready", "marginal", "not ready"
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Judged:
    """A verdict is never stored, so that old results are judged by today's thresholds. The worst reason is first."""

    result: Result
    figures: Figures
    verdict: str
    reasons: list[str]

    def to_json(self) -> dict[str, Any]:
        cases = self.result.cases
        scores = {"score": asdict(score(cases)), "kinds": {k: asdict(s) for k, s in score_by_kind(cases).items()}}
        return {"verdict": self.verdict, "reasons": self.reasons, **self.figures, **asdict(self.result), **scores}


def figures_of(result: Result, day: Day) -> Figures:
    """The speeds are those with no context behind them, as llama-bench reports by default."""
    marks, speed, sustained = score(result.cases), next(iter(result.speeds), None), result.sustained
    peak, memory = result.peak_memory_bytes, result.device.memory_bytes
    return {
        "accuracy": marks.right.share,
        "misleading": marks.misleading.share,
        "abstained": marks.abstained.share,
        "failed": marks.failed.share,
        "text_right": marks.text.share,
        "visual_right": marks.visual.share,
        "drafts_refused": marks.drafts_refused.share,
        "probes": result.probes.share if result.probes else None,
        "result_p50": marks.waits.result_p50,
        "result_p95": marks.waits.result_p95,
        "answer_p50": marks.waits.answer_p50,
        "answer_p95": marks.waits.answer_p95,
        "model_answer_p50": marks.model_waits.answer_p50,
        "one_off_seconds": result.one_off_seconds,
        "prefill_tps": speed.prefill_tps.median if speed else None,
        "decode_tps": speed.decode_tps.median if speed else None,
        "first_token_seconds": speed.first_token_seconds.median if speed else None,
        "load_cold_seconds": result.load_cold_seconds,
        "load_warm_seconds": result.load_warm_seconds,
        "prepare_seconds": result.prepare_seconds,
        "peak_memory_gb": round(peak / 1e9, 3) if peak else None,
        "memory_share": round(peak / memory, 3) if peak and memory else None,
        "sustained_kept": sustained.kept if sustained else None,
        "temperature_c": sustained.temperature_c if sustained else None,
        "drain_per_hour": sustained.drain_per_hour if sustained else None,
        "day_charge": _day_charge(result, day),
    }


def _day_charge(result: Result, day: Day) -> float | None:
    """The share of a charge that a day takes, if the device is under full load while each question is answered."""
    waits = [case.answer_seconds for case in result.cases if case.answer_seconds is not None]
    if not waits or not result.sustained or result.sustained.drain_per_hour is None:
        return None
    busy = min(day.hours, day.questions * mean(waits) / 3600)
    idle = min(day.idle_percent_per_hour, result.sustained.drain_per_hour)
    return round((busy * result.sustained.drain_per_hour + (day.hours - busy) * idle) / 100, 3)


def judge(result: Result, thresholds: Thresholds) -> Judged:
    figures = figures_of(result, thresholds.day)
    faults = [(NOT_READY, say("verdict.failure", failure=result.failure))] if result.failure else []
    for limits, sign, side in ((thresholds.at_least, 1, "under"), (thresholds.at_most, -1, "over")):
        for name, limit in limits.items():
            value = figures[name]
            if value is None or sign * value >= sign * limit.ready:
                continue
            verdict, missed = (MARGINAL, limit.ready)
            if sign * value < sign * limit.marginal:
                verdict, missed = NOT_READY, limit.marginal
            said = {"label": label(name), "value": shown(name, value), "limit": shown(name, missed)}
            faults.append((verdict, say(f"verdict.{side}", **said)))
    faults.sort(key=lambda fault: -VERDICTS.index(fault[0]))
    reasons = [reason for _, reason in faults] or [say("verdict.within")]
    return Judged(result, figures, faults[0][0] if faults else READY, reasons)


def best(judged: Sequence[Judged]) -> Judged:
    """The best verdict; then the fewest misleading answers, the most right, the fewest refusals, the least wait."""

    def rank(each: Judged) -> tuple[float, ...]:
        misleading, right, refused, wait = (
            each.figures[name] or 0 for name in ("misleading", "accuracy", "drafts_refused", "answer_p95")
        )
        return VERDICTS.index(each.verdict), bool(each.result.failure), misleading, -right, refused, wait

    return min(judged, key=rank)


def recommendation(judged: Sequence[Judged]) -> str:
    chosen = best(judged)
    if chosen.verdict == NOT_READY:
        return say("verdict.none")
    return say("verdict.recommended", model=chosen.result.model.label, backend=chosen.result.backend.upper())


def run_json(judged: Sequence[Judged]) -> dict[str, Any]:
    """The best result's figures, and then every result in full."""
    chosen = best(judged)
    return {
        "verdict": chosen.verdict,
        "reasons": chosen.reasons,
        "model": chosen.result.model.name,
        "backend": chosen.result.backend,
        "recommended": None if chosen.verdict == NOT_READY else chosen.result.model.name,
        **chosen.figures,
        "warnings": list(dict.fromkeys(warning for each in judged for warning in each.result.warnings)),
        "results": [each.to_json() for each in judged],
    }
