"""Our runtime's speed beside llama-bench's and llama-cpp-python's defaults.

`bench --peers` includes this. `python -m edge_bench.device.peer_speeds [MODEL]` runs it alone.
"""

import argparse
import json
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
from edge_models.tuning import settings_for

from edge_bench.build_llama_bench import built_program
from edge_bench.device import measuring, report
from edge_bench.device.child import PATIENCE_SECONDS, Child
from edge_bench.device.results import Speed
from edge_bench.device.rig import Rig, Sample, Setup
from edge_bench.device.running import QUICK, Progress, Run
from edge_bench.device.words import say
from edge_copilot.errors import CopilotError

_MOST_ROUNDS = 5
# Timed in each round, after one run that warms up. A shared machine's speed drifts by a tenth from one to the next.
_TRIES = 3


def compare_speeds(setup: Setup, run: Run, program: Path | None, tell: Progress) -> dict[str, Speed]:
    """By turns, so that a slow spell of the machine falls on all alike."""
    prompt, reply, rounds = run.effort.prompt, run.effort.reply, min(run.effort.rounds, _MOST_ROUNDS)
    samples: dict[str, list[Sample]] = defaultdict(list)
    with Child(setup, run.cancel) as ours, Child(setup, run.cancel, as_ours=False) as defaults:
        ours(Rig.speed, 0, prompt, 1)
        for number in range(rounds):
            tell(say("progress.peer_speeds", number=number + 1, rounds=rounds))
            samples[say("peers.ours")] += (ours(Rig.speed, 0, prompt, reply) for _ in range(_TRIES))
            if program:
                prefills = _llama_bench(program, setup, setup.settings.prefill_threads, prompt, 0)
                # Ours writes after the prompt. Left to itself, llama-bench writes after nothing.
                for name, depth in (("peers.llama_bench", prompt), ("peers.llama_bench_empty", 0)):
                    decodes = _llama_bench(program, setup, setup.settings.decode_threads, 0, reply, depth)
                    samples[say(name)] += map(Sample, prefills, decodes)
            samples[say("peers.defaults")].append(defaults(_with_defaults, prompt, reply))
    return {name: measuring.speed_from(0, prompt, reply, taken) for name, taken in samples.items()}


def _llama_bench(program: Path, setup: Setup, threads: int, prompt: int, reply: int, depth: int = 0) -> list[float]:
    """Tokens a second in each try of one test, with our threads and otherwise its own defaults."""
    options = {
        "m": setup.model.path,
        "t": threads,
        "ngl": setup.settings.gpu_layers,
        "p": prompt,
        "n": reply,
        "d": depth,
    }
    command = [str(program.absolute()), "-r", str(_TRIES), "-o", "json"]
    command += (str(part) for name, value in options.items() for part in (f"-{name}", value))
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE_SECONDS)
        return [float(each) for each in json.loads(done.stdout)[0]["samples_ts"]]
    except (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError) as error:
        raise CopilotError(f"{program} gave no figures: {error}") from error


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
