"""Other ways to run the same model, and ours with one step turned off, measured in the same run."""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from edge_bench.build_llama_bench import built_program
from edge_bench.device import measuring
from edge_bench.device.child import PATIENCE_SECONDS, Child
from edge_bench.device.material import Material
from edge_bench.device.results import Peers
from edge_bench.device.rig import PREFIX_CACHE, Rig, Sample, Setup
from edge_bench.device.running import Progress, Run
from edge_bench.device.scoring import Marked, Score, score
from edge_bench.device.sql_peer import SqlPeer
from edge_bench.device.words import say
from edge_bench.suites import Case
from edge_copilot.errors import CopilotError

# As the product names each step, and as the report does.
_STEPS = {"check": "check step", "verifier": "verifier", PREFIX_CACHE: "prefix cache"}
_MOST_ROUNDS = 5


def measure_peers(
    setup: Setup, material: Material, run: Run, ours: Sequence[Marked], tell: Progress
) -> tuple[Peers, list[str]]:
    """With any warnings."""
    program = run.llama_bench or built_program()
    samples = _speeds(setup, run, program if program.is_file() else None, tell)
    prompt, reply = run.effort.prompt, run.effort.reply
    speeds = {name: measuring.speed_from(0, prompt, reply, taken) for name, taken in samples.items()}
    answers = {say("peers.ours"): score(ours), **dict(_answers(setup, material, run, tell))}
    return Peers(speeds, answers), [] if program.is_file() else [say("warnings.no_llama_bench")]


def _speeds(setup: Setup, run: Run, program: Path | None, tell: Progress) -> dict[str, list[Sample]]:
    """By turns, so that a slow spell of the machine falls on all alike."""
    prompt, reply, rounds = run.effort.prompt, run.effort.reply, min(run.effort.rounds, _MOST_ROUNDS)
    samples: dict[str, list[Sample]] = defaultdict(list)
    with Child(setup, run.cancel) as ours, Child(setup, run.cancel, as_ours=False) as defaults:
        # llama-bench, too, runs each test once before it times it.
        ours(Rig.speed, 0, prompt, 1)
        for number in range(rounds):
            tell(say("progress.peer_speeds", number=number + 1, rounds=rounds))
            samples[say("peers.ours")].append(ours(Rig.speed, 0, prompt, reply))
            if program:
                prefill = _llama_bench(program, setup, setup.settings.prefill_threads, prompt, 0)
                # Ours writes after the prompt. Left to itself, llama-bench writes after nothing.
                for name, depth in (("peers.llama_bench", prompt), ("peers.llama_bench_empty", 0)):
                    decode = _llama_bench(program, setup, setup.settings.decode_threads, 0, reply, depth)
                    samples[say(name)].append(Sample(prefill, decode))
            samples[say("peers.defaults")].append(defaults(_with_defaults, prompt, reply))
    return samples


def _llama_bench(program: Path, setup: Setup, threads: int, prompt: int, reply: int, depth: int = 0) -> float:
    """Tokens a second in one test, with our threads and otherwise its own defaults."""
    options = {
        "m": setup.model.path,
        "t": threads,
        "ngl": setup.settings.gpu_layers,
        "p": prompt,
        "n": reply,
        "d": depth,
    }
    command = [str(program.absolute()), "-r", "1", "-o", "json"]
    command += (str(part) for name, value in options.items() for part in (f"-{name}", value))
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE_SECONDS)
        return float(json.loads(done.stdout)[0]["avg_ts"])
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


@lru_cache(maxsize=1)
def _sql_peer(rig: Rig) -> SqlPeer:
    return SqlPeer(rig)


def _ask_in_sql(rig: Rig, case: Case) -> Marked:
    return _sql_peer(rig).ask(case)


def _answers(setup: Setup, material: Material, run: Run, tell: Progress) -> Iterator[tuple[str, Score]]:
    ways: dict[str, tuple[frozenset[str], Callable[[Rig, Case], Marked]]] = {
        say("peers.sql"): (frozenset(), _ask_in_sql)
    }
    ways |= {say("peers.without", step=name): (frozenset([step]), Rig.ask) for step, name in _STEPS.items()}
    for name, (without, ask) in ways.items():
        tell(say("progress.peer_answers", name=name))
        with Child(replace(setup, home=material.fresh_home(), without=without), run.cancel) as child:
            yield name, score(list(measuring.answer_all(child, material.cases, run.effort.case_seconds, ask)))
