"""The steps of a run: speed samples, a pass over the suite, a one-off question and the sustained test."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from threading import Timer

from edge_models import Cancelled, ModelError
from edge_models.hosts import can_start_children

from edge_bench.device import sensors
from edge_bench.device.child import PATIENCE_SECONDS, Child
from edge_bench.device.results import Moment, Speed, Sustained
from edge_bench.device.rig import Rig, Sample, Setup
from edge_bench.device.scoring import Marked
from edge_bench.figures import Spread
from edge_bench.suites import Case
from edge_copilot.errors import CopilotError

_MOST_MOMENTS = 60


def speed_from(depth: int, prompt: int, reply: int, samples: Sequence[Sample]) -> Speed:
    prefill, decode = [sample.prefill_tps for sample in samples], [sample.decode_tps for sample in samples]
    first_token = Spread.of([prompt / tps for tps in prefill])
    return Speed(depth, prompt, reply, Spread.of(prefill), Spread.of(decode), first_token)


def answer_all(
    child: Child, cases: Sequence[Case], seconds: float, ask: Callable[[Rig, Case], Marked] = Rig.ask
) -> Iterator[Marked]:
    """A crash or a timeout fails its own case. The next gets a new process, on the same home."""
    for case in cases:
        child(Rig.get_ready)
        child.seconds = seconds
        try:
            found = child(ask, case)
        except Cancelled:
            raise
        except (CopilotError, ModelError) as error:
            found = Marked(case.id, case.kind, "failed", failure=str(error)[:200])
        child.seconds = PATIENCE_SECONDS
        yield found


def one_off_question(cases: Sequence[Case], marks: Sequence[Marked]) -> Case:
    """A question for the one-off test: if any result waits for the model, one that does, and for a typical time."""
    alone = [(mark, case) for case, mark in zip(cases, marks, strict=True) if not case.chat and not mark.failure]
    waiting = [(mark, case) for mark, case in alone if mark.used_model and not mark.drafts] or alone
    waiting.sort(key=lambda pair: pair[0].result_seconds or 0)
    return waiting[len(waiting) // 2][1] if waiting else cases[0]


def one_off(setup: Setup, case: Case, seconds: float) -> float | None:
    """Seconds from starting `edge-copilot ask` to its result, or None if it gave none."""
    if not can_start_children():
        return None
    options = {"user": case.user, "today": case.today, "model": setup.model.path}
    command = [sys.executable, "-P", "-m", "edge_copilot", f"--home={setup.home}", "ask", "--json"]
    command += [*(f"--{name}={value}" for name, value in options.items() if value), "--", case.question]
    backend = {} if setup.settings.gpu_layers else {"EDGE_COPILOT_GPU": "0"}
    started = time.perf_counter()
    try:
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | backend
        ) as ask:
            assert ask.stdout
            patience = Timer(seconds, ask.kill)
            patience.start()
            try:
                # The answer is printed before the program closes its files and frees the model.
                printed, elapsed = ask.stdout.readline(), time.perf_counter() - started
                failed = ask.wait()
            finally:
                patience.cancel()
        spent = json.loads(printed)["seconds"]
    except (OSError, ValueError):
        return None
    return None if failed else float(elapsed - (spent["total"] - spent["result"]))


def sustain(sample: Callable[[], Sample], seconds: float, clock: Callable[[], float] = time.monotonic) -> Sustained:
    """Keep the model busy, and watch its speed, the temperature and the battery."""
    started, moments, charges = clock(), list[Moment](), [sensors.battery()]
    while not moments or clock() - started < seconds:
        found = sample()
        moments.append(Moment(clock() - started, found.prefill_tps, found.decode_tps, sensors.temperature()))
        charges.append(sensors.battery())
    took, fifth = moments[-1].seconds, max(1, len(moments) // 5)
    first, last = _typical(moments[:fifth]), _typical(moments[-fifth:])
    kept = min(last.prefill_tps / first.prefill_tps, last.decode_tps / first.decode_tps)
    step = -(-len(moments) // _MOST_MOMENTS)
    shown = tuple(_typical(moments[start : start + step]) for start in range(0, len(moments), step))
    return Sustained(round(took, 1), round(kept, 3), shown, _typical(moments).temperature_c, _drain(charges, took))


def _typical(moments: Sequence[Moment]) -> Moment:
    return Moment(
        round(moments[-1].seconds, 1),
        round(median(moment.prefill_tps for moment in moments), 2),
        round(median(moment.decode_tps for moment in moments), 2),
        max((moment.temperature_c for moment in moments if moment.temperature_c is not None), default=None),
    )


def _drain(charges: Sequence[sensors.Battery | None], seconds: float) -> float | None:
    """Percent an hour. Unknown if the device was ever plugged in, or its gauge never moved."""
    levels = [charge.percent for charge in charges if charge and not charge.plugged]
    if len(levels) < len(charges) or levels[0] <= levels[-1]:
        return None
    return round((levels[0] - levels[-1]) * 3600 / seconds, 1)
