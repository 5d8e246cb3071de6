"""Starting the soak's processes, pacing them, and gathering what they saw."""

import ctypes
import multiprocessing
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import apsw
import edge_sync
import psutil

from edge_bench.soak.checks import Growth, Sample, faults_in
from edge_bench.soak.work import FIELD, OFFICE, ROLES, Receipt, Site, Worker
from edge_copilot import Copilot
from edge_copilot.demo.frozen import write_field

TICK_SECONDS = 0.25
# A tick that took longer than this was a pause of the whole machine, and is not counted.
PAUSE_SECONDS = 5
SAMPLES = 120
# The seconds that the soak has run, which the first process counts for all.
_ran = ctypes.c_double()


@dataclass
class Outcome:
    steps: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    cpu_seconds: float = 0


def _share_clock(ran: ctypes.c_double) -> None:
    global _ran
    _ran = ran


def _sample() -> Sample:
    process = psutil.Process()
    if sys.platform == "win32":
        handles = process.num_handles()
    else:
        handles = process.num_fds()
    # Linux may drop the idle pages of mapped files, which would hide a growth of the same size.
    memory = process.memory_info()
    own = memory.rss - getattr(memory, "shared", 0)
    return Sample(_ran.value, own / 1e6, apsw.memory_used() / 1e6, handles)


def _work(site: Site, name: str, seconds: float, cores: float) -> Outcome:
    """Take steps until the time is up, resting so as to use the role's share of `cores`."""
    role, outcome = ROLES[name], Outcome()
    with Copilot(site.home(role.home), model="none") as copilot:
        worker = Worker(site, copilot, name)
        while not outcome.steps or _ran.value < seconds:
            (step,) = worker.random.choices(list(role.steps), list(role.steps.values()))
            started = time.process_time()
            try:
                step(worker)
            except Exception:
                outcome.errors.append(f"{name}: {traceback.format_exc()}")
                print(outcome.errors[-1], file=sys.stderr, flush=True)
            outcome.steps[step.__name__] += 1
            if _ran.value >= len(outcome.samples) * seconds / SAMPLES:
                outcome.samples.append(_sample())
            # Uneven rests keep the processes from falling into step and missing each other.
            rest = (time.process_time() - started) * (1 / (role.share * cores) - 1) * worker.random.uniform(0, 2)
            time.sleep(max(0, min(rest, seconds - _ran.value)))
    outcome.receipts, outcome.cpu_seconds = worker.receipts, time.process_time()
    return outcome


def _sync_both(site: Site) -> None:
    for name in (OFFICE, FIELD, OFFICE):
        edge_sync.sync(site.home(name), site.remote)


def soak(site: Site, seconds: float, cores: float) -> dict[str, Any]:
    write_field(site.export)
    site.remote.mkdir()
    with Copilot(site.home(OFFICE), model="none") as copilot:
        copilot.import_files([site.export])
    _sync_both(site)
    context = multiprocessing.get_context("spawn")
    ran = context.RawValue(ctypes.c_double)
    with ProcessPoolExecutor(len(ROLES), context, _share_clock, (ran,)) as pool:
        running = {name: pool.submit(_work, site, name, seconds, cores) for name in ROLES}
        try:
            last = time.monotonic()
            while ran.value < seconds and not any(future.done() for future in running.values()):
                time.sleep(TICK_SECONDS)
                last, passed = time.monotonic(), time.monotonic() - last
                ran.value += passed if passed < PAUSE_SECONDS else 0
        finally:
            ran.value = seconds
        outcomes = {name: future.result() for name, future in running.items()}
    _sync_both(site)
    receipts = [receipt for outcome in outcomes.values() for receipt in outcome.receipts]
    memory = {name: Growth.of(outcome.samples) for name, outcome in outcomes.items()}
    return {
        "seconds": seconds,
        "cores_used": round(sum(outcome.cpu_seconds for outcome in outcomes.values()) / seconds, 2),
        "steps": dict(sum((outcome.steps for outcome in outcomes.values()), Counter[str]())),
        "records_acknowledged": len(receipts),
        "memory": {name: growth._asdict() for name, growth in memory.items()},
        "faults": [
            *(error for outcome in outcomes.values() for error in outcome.errors),
            *faults_in(site, receipts),
            *(f"{name} grew steadily: {growth}." for name, growth in memory.items() if growth.is_steady),
        ],
    }
