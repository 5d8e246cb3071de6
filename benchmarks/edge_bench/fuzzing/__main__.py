"""python -m edge_bench.fuzzing TARGET DIR: prints each distinct fault, and exits with 1 if there was any."""

import argparse
import gc
import os
import random
import shutil
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

from edge_bench.fuzzing.mutating import mutate
from edge_bench.fuzzing.targets import TARGETS, Target

MAX_INPUT_BYTES = 4000
# Of processor time for one input, under instrumentation. libFuzzer's own limit would count a busy machine's delays.
HANG_SECONDS = 10


class Hang(BaseException):
    """Not an Exception, so that no handler in the product takes it."""


def _hang(*_: object) -> None:
    raise Hang


class Campaign:
    """Goes on after a fault, keeping the shortest input for each place that raised one."""

    def __init__(self, target: Target, folder: Path, seconds: float, atheris: Any) -> None:
        self.target, self.folder, self.atheris = target, folder, atheris
        self.seeds, self.words = target.seeds(), target.words()
        self.faults: dict[str, bytes] = {}
        self.runs, self.deadline = 0, time.process_time() + seconds

    def mutate(self, data: bytes, most: int, seed: int) -> bytes:
        rng = random.Random(seed)
        if rng.random() < 0.25:
            return bytes(self.atheris.Mutate(data, most))
        return mutate(data, self.seeds, self.words, rng)[:most]

    def try_input(self, data: bytes) -> None:
        self.runs += 1
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            self.target.run(data)
        except (Exception, Hang) as error:
            self._keep(error, data)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() > self.deadline:
            print(f"{self.runs:,} inputs, {len(self.faults)} distinct faults.", flush=True)
            # libFuzzer never returns, and takes an ordinary exit for a crash.
            os._exit(1 if self.faults else 0)

    def _keep(self, error: BaseException, data: bytes) -> None:
        place = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if "edge_" in frame.filename and frame.name != "_hang"
        ][-1]
        name = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
        if name not in self.faults:
            print(name, "".join(traceback.format_exception(error, limit=-6)), sep="\n", flush=True)
        if len(data) <= len(self.faults.get(name, data)):
            self.faults[name] = data
            (self.folder / name).write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fuzz one reader with atheris.")
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, metavar="DIR", help="holds the corpus, and an input for each fault")
    parser.add_argument("--minutes", type=float, default=10, help="of processor time (default 10)")
    args = parser.parse_args()
    try:
        atheris = import_module("atheris")
    except ImportError:
        parser.error("fuzzing needs `pip install atheris`")
    corpus, scratch = args.folder / "corpus", args.folder / "fuzzing-scratch"
    corpus.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(scratch, ignore_errors=True)
    target = TARGETS[args.target](scratch)
    campaign = Campaign(target, args.folder, args.minutes * 60, atheris)
    signal.signal(signal.SIGPROF, _hang)
    for number, seed in enumerate(campaign.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
        # This also loads the modules that are imported late.
        campaign.try_input(seed)
    _instrument(atheris, target.covers)
    campaign.deadline = time.process_time() + args.minutes * 60
    options = [
        f"-max_len={MAX_INPUT_BYTES}",
        "-timeout=86400",
        "-rss_limit_mb=1500",
        f"-artifact_prefix={args.folder}/",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *options], campaign.try_input, custom_mutator=campaign.mutate)
    atheris.Fuzz()


def _instrument(atheris: Any, packages: tuple[str, ...]) -> None:
    for item in gc.get_objects():
        # An inner function is done with the one that holds it.
        if (
            isinstance(item, FunctionType)
            and str(item.__module__).startswith(packages)
            and "<" not in item.__qualname__
        ):
            atheris.instrument_func(item)


if __name__ == "__main__":
    main()
