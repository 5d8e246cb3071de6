"""Devices, models and dates side by side."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from edge_bench.device.report import Table, some
from edge_bench.device.results import Result, stored
from edge_bench.device.thresholds import Thresholds
from edge_bench.device.verdict import Judged, judge, recommendation
from edge_bench.device.words import ENGLISH, label, say, shown
from edge_copilot.store.shared import Store

MAIN_FIGURES = ("accuracy", "misleading", "answer_p95", "prefill_tps", "decode_tps", "peak_memory_gb")
# A wait or a peak has no spread of its own, so a change must be at least this large, in seconds or gigabytes.
_NOTICEABLE = {"answer_p50": 0.25, "answer_p95": 1.0, "one_off_seconds": 0.5, "peak_memory_gb": 0.1}


@dataclass(frozen=True)
class Row:
    """`regressions` are against the run before it of the same model, on the same device and backend."""

    judged: Judged
    device: str
    regressions: list[str]
    latest: bool

    @property
    def result(self) -> Result:
        return self.judged.result

    @property
    def when(self) -> str:
        return f"{self.result.at[:16].replace('T', ' ')} UTC"

    def names(self) -> list[str]:
        result = self.result
        what = f"{result.model.name} {result.model.quantization}".strip(), result.backend.upper()
        return [self.device, str(result.device.cores), *what, self.when, result.suite.name, self.judged.verdict]


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    warnings: list[str]

    @property
    def latest(self) -> list[Row]:
        return [row for row in self.rows if row.latest]

    def recommendations(self) -> dict[str, str]:
        """For each device, among its latest results on the suite that it last ran."""
        devices: dict[str, list[Judged]] = defaultdict(list)
        for row in sorted(self.latest, key=lambda row: row.result.at):
            devices[row.device].append(row.judged)
        return {
            device: recommendation([each for each in found if each.result.suite == found[-1].result.suite])
            for device, found in sorted(devices.items())
        }

    def regressions(self) -> list[str]:
        return [
            say("report.regression", device=row.device, model=row.result.model.name, at=row.result.at, what=what)
            for row in self.rows
            if (what := " ".join(row.regressions))
        ]

    def to_json(self) -> dict[str, Any]:
        results = [row.judged.to_json() | {"regressions": row.regressions, "latest": row.latest} for row in self.rows]
        return {"results": results, "recommendations": self.recommendations(), "warnings": self.warnings}

    def to_csv(self) -> bytes:
        """With a byte order mark, without which Excel misreads names."""
        text, figures = io.StringIO(), list(ENGLISH["figures"])
        writer = csv.writer(text)
        names = [name.lower() for name in ENGLISH["report"]["columns"]]
        writer.writerow([*names, *figures, "cpu", "mode", "model_sha256", "reasons", "regressions", "warnings", "id"])
        for row in self.rows:
            result, notes = row.result, (row.judged.reasons, row.regressions, row.result.warnings)
            more = [result.device.cpu, result.mode, result.model.sha256, *map(" ".join, notes), result.id]
            writer.writerow([*map(_inert, row.names()), *map(row.judged.figures.get, figures), *map(_inert, more)])
        return text.getvalue().encode("utf-8-sig", errors="replace")


def table(rows: Sequence[Row]) -> Table:
    heading = [*ENGLISH["report"]["columns"], *map(label, MAIN_FIGURES)]
    return [heading, *([*row.names(), *(shown(n, row.judged.figures[n]) for n in MAIN_FIGURES)] for row in rows)]


def compare(store: Store, thresholds: Thresholds) -> Comparison:
    found = stored(store)
    names, series = _device_names(found.results), defaultdict(list)
    for result in found.results:
        key = names[result.device.id], result.model.name, result.model.quantization, result.backend
        series[key].append(judge(result, thresholds))
    rows = [
        Row(each, key[0], _regressions(runs[:place], each, thresholds.regression.share), each is runs[-1])
        for key, runs in sorted(series.items())
        for place, each in enumerate(runs)
    ]
    return Comparison(rows, [say("warnings.unreadable", count=found.unreadable)] if found.unreadable else [])


def _device_names(results: Sequence[Result]) -> dict[str, str]:
    """Each device's newest name, with the start of its id where two share one."""
    names = {result.device.id: result.device.name for result in results}
    shared = list(names.values())
    return {key: f"{name} ({key[:6]})" if shared.count(name) > 1 else name for key, name in names.items()}


def _regressions(earlier: Sequence[Judged], now: Judged, share: float) -> list[str]:
    finished = [each for each in earlier if not each.result.failure]
    if not finished:
        return []
    if now.result.failure:
        return [say("regressions.failure")]
    before = finished[-1]
    found = [_worse(name, before, now) for name in _slower(before.result, now.result, share)]
    for alike in [each for each in finished if each.result.suite == now.result.suite][-1:]:
        right = {case.id for case in alike.result.cases if case.outcome == "right"}
        if lost := [case.id for case in now.result.cases if case.id in right and case.outcome != "right"]:
            found.append(say("regressions.lost", ids=some(lost)))
        for name, least in _NOTICEABLE.items():
            then, value = alike.figures[name], now.figures[name]
            if then is not None and value is not None and value - then > max(least, then * share):
                found.append(_worse(name, alike, now))
    if found and now.result.device.cores < before.result.device.cores:
        found.append(say("regressions.cores", before=before.result.device.cores, after=now.result.device.cores))
    return found


def _slower(before: Result, now: Result, share: float) -> Iterator[str]:
    for name in ("prefill_tps", "decode_tps") if before.speeds and now.speeds else ():
        then, value = getattr(before.speeds[0], name), getattr(now.speeds[0], name)
        if then.median - value.median > max(then.median * share, then.spread + value.spread):
            yield name


def _worse(name: str, before: Judged, now: Judged) -> str:
    then, value = (shown(name, each.figures[name]) for each in (before, now))
    return say("regressions.worse", label=label(name), before=then, after=value)


def _inert(text: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
