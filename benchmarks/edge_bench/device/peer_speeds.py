"""Our runtime's speed beside llama-bench's and llama-cpp-python's defaults.

`bench --peers` includes this. `python -m edge_bench.device.peer_speeds [MODEL]` runs it alone.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from edge_models import resolve
from edge_models.hosts import can_start_children
from edge_models.tuning import settings_for

from edge_bench.build_llama_bench import built_program
from edge_bench.device import measuring, report
from edge_bench.device.child import PATIENCE_SECONDS, Child
from edge_bench.device.results import Speed
from edge_bench.device.rig import Rig, Sample, Setup
from edge_bench.device.running import QUICK, Progress, Run
from edge_bench.device.turns import Turns
from edge_bench.device.words import say
from edge_copilot.errors import CopilotError

_MOST_ROUNDS = 5
# llama-bench's own tests read 512 tokens and write 128, which is this many times a round of ours.
_LONGER = 4


def compare_speeds(setup: Setup, run: Run, program: Path | None, tell: Progress) -> dict[str, Speed]:
    """Each peer comes after ours, as measured beside it."""
    prompt, reply, rounds = run.effort.prompt, run.effort.reply, min(run.effort.rounds, _MOST_ROUNDS)
    samples: dict[str, list[Sample]] = defaultdict(list)
    with Child(setup, run.cancel) as ours:
        ours(Rig.speed, 0, prompt, 1)
        with Child(setup, run.cancel, as_ours=False) as defaults:
            for number in range(rounds):
                tell(say("progress.peer_speeds", number=number + 1, rounds=rounds))
                samples[say("peers.ours")].append(ours(Rig.speed, 0, prompt, reply))
                samples[say("peers.defaults")].append(defaults(_with_defaults, prompt, reply))
        speeds = {name: measuring.speed_from(0, prompt, reply, taken) for name, taken in samples.items()}
        if program and can_start_children():
            tell(say("progress.llama_bench"))
            # Its own tests, and then ours after a prefix, as the product's requests are.
            for depth, read, write in ((0, prompt * _LONGER, reply * _LONGER), (prompt * _LONGER, prompt, reply)):
                reading = _beside_llama_bench(ours, program, depth, read, 0, rounds)
                writing = _beside_llama_bench(ours, program, depth, 0, write, rounds)
                for who, *both in zip(("peers.ours", "peers.llama_bench"), reading, writing, strict=True):
                    name = say("peers.on_test", who=say(who), depth=depth, prompt=read, reply=write)
                    speeds[name] = measuring.speed_from(depth, read, write, list(map(Sample, *both)))
    return speeds


def _beside_llama_bench(
    ours: Child, program: Path, depth: int, prompt: int, reply: int, tries: int
) -> list[list[float]]:
    """Our tokens a second and its, in each try of one test. It has our threads, and otherwise its own defaults."""
    settings = ours.setup.settings
    threads = settings.prefill_threads if prompt else settings.decode_threads
    options = {
        "m": ours.setup.model.path,
        "t": threads,
        "ngl": settings.gpu_layers,
        "d": depth,
        "p": prompt,
        "n": reply,
    }
    command = [str(program.absolute()), "-r", str(tries), "-o", "json"]
    command += (str(part) for name, value in options.items() for part in (f"-{name}", value))
    pid = ours(_process_id)
    try:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as theirs:
            try:
                with Turns(pid, theirs.pid):
                    ours(Rig.speed, depth, prompt or 1, reply)  # it warms up in the same way
                    samples = [ours(Rig.speed, depth, prompt or 1, reply) for _ in range(tries)]
                    printed, _ = theirs.communicate(timeout=PATIENCE_SECONDS)
            finally:
                theirs.kill()
        halved = [s.prefill_tps if prompt else s.decode_tps for s in samples], json.loads(printed)[0]["samples_ts"]
        return [[2 * float(speed) for speed in speeds] for speeds in halved]
    except (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError) as error:
        raise CopilotError(f"{program} gave no figures: {error}") from error


def _process_id(_: Rig) -> int:
    return os.getpid()


@lru_cache(maxsize=1)
def _plain_model(rig: Rig) -> Any:
    model = import_module("llama_cpp").Llama(str(rig.setup.model.path), verbose=False)
    model.eval([0])
    return model


def _with_defaults(rig: Rig, prompt: int, reply: int) -> Sample:
    model = _plain_model(rig)
    model.reset()
    tokens = model.generate(Random(0).choices(range(model.n_vocab()), k=prompt))
    started = time.perf_counter()
    next(tokens)
    first = time.perf_counter()
    for _ in range(reply):
        next(tokens)
    return Sample(prompt / (first - started), reply / (time.perf_counter() - first))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    model = resolve(parser.parse_args().model)
    if not built_program().is_file():
        sys.exit(say("warnings.no_llama_bench"))
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(model, settings_for(model.path), Path(scratch))
        speeds = compare_speeds(setup, Run([model], QUICK), built_program(), lambda step: print(step, file=sys.stderr))
    print(report.as_text(report.peer_speeds(speeds)))


if __name__ == "__main__":
    # The child processes find this module's functions by its full name.
    import_module("edge_bench.device.peer_speeds").main()
