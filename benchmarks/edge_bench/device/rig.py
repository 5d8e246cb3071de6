"""A loaded model and an open home, with the measurements that are taken on them."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import NamedTuple

from edge_models import Choose, Generate, Message, Model, Prompt, llama, machine, models_folder
from edge_models.runtime import LlamaRuntime
from edge_models.tuning import Settings

from edge_bench.device import sensors
from edge_bench.device.scoring import Marked, Share, marked
from edge_bench.suites import Case
from edge_copilot import Copilot
from edge_copilot.datafiles import wording

PREFIX_CACHE = "prefix cache"
_PROBES = wording(__package__, "probes.toml")


@dataclass(frozen=True)
class Setup:
    """`home` is a copy that may be written to. `without` names steps of the product that are turned off."""

    model: Model
    settings: Settings
    scratch: Path
    home: Path | None = None
    without: frozenset[str] = frozenset()


class Loaded(NamedTuple):
    seconds: float
    settings: Settings
    quantization: str
    layers: int
    context_size: int


class Build(NamedTuple):
    features: str
    has_gpu: bool
    gpus: tuple[str, ...]


class Sample(NamedTuple):
    """`others` is the share of our cores that other programs took meanwhile."""

    prefill_tps: float
    decode_tps: float
    others: float | None = None


class Rig:
    """Nothing is loaded until it is needed, and no loading is counted in another measurement."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.cancel = setup, Event()

    @cached_property
    def runtime(self) -> LlamaRuntime:
        cache = None if PREFIX_CACHE in self.setup.without else models_folder() / "prefixes"
        return LlamaRuntime(self.setup.model, cache, settings=self.setup.settings)

    @cached_property
    def copilot(self) -> Copilot:
        assert self.setup.home
        copilot = Copilot(self.setup.home, model=self.runtime)
        copilot.without = self.setup.without
        copilot.warm_up()
        return copilot

    def close(self) -> None:
        for name in ("copilot", "runtime"):
            if name in vars(self):
                vars(self).pop(name).close()

    def build(self) -> Build:
        return Build(llama.build_features().strip(" |"), llama.gpu_available(), tuple(llama.gpu_names()))

    def load(self) -> Loaded:
        """Up to a first token, since mapped weights are read from the disk only as they are used."""
        started, runtime = time.perf_counter(), self.runtime
        runtime.time_tokens(0, 1, 0, self.setup.scratch)
        seconds = time.perf_counter() - started
        return Loaded(seconds, runtime.settings, runtime.quantization, runtime.layers, runtime.context_size)

    def get_ready(self) -> None:
        self.copilot.session  # noqa: B018 - opens the home

    def speed(self, depth: int, prompt: int, reply: int) -> Sample:
        runtime = self.runtime
        started, before = time.perf_counter(), sensors.others_cpu_seconds()
        timing = runtime.time_tokens(depth, prompt, reply, self.setup.scratch)
        after, capacity = sensors.others_cpu_seconds(), (time.perf_counter() - started) * machine.usable_cores()
        others = None if before is None or after is None else (after - before) / capacity
        return Sample(prompt / timing.prefill, reply / timing.decode, others)

    def probes(self) -> Share:
        """Tasks that any working model can do. A corrupt backend fails them, where code would answer for it."""

        def prompt(said: str, lead: str) -> Prompt:
            return Prompt((), (Message("user", said),), lead)

        passed = [
            self.runtime.choose(Choose(prompt(said, lead), (*wrong, right)), self.cancel).index == len(wrong)
            for said, lead, right, *wrong in _PROBES["choose"]
        ]
        for said, lead, rest in _PROBES["complete"]:
            request = Generate(prompt(said, lead), self.runtime.count(rest) + 2)
            passed.append(rest.casefold() in self.runtime.generate(request, self.cancel).text.casefold())
        return Share.among(passed)

    def ask(self, case: Case) -> Marked:
        """A prefix is read once in a device's life, so that time is taken out of the wait and reported apart."""
        copilot, runtime = self.copilot, self.runtime
        prepared = [runtime.seconds_preparing]
        answer = copilot.ask(
            case.question,
            user=case.user,
            chat=case.chat,
            today=case.today,
            on_result=lambda _: prepared.append(runtime.seconds_preparing),
            cancel=self.cancel,
        )
        by_result = prepared[-1] if len(prepared) > 1 else runtime.seconds_preparing
        answer.seconds_to_result -= by_result - prepared[0]
        answer.seconds -= runtime.seconds_preparing - prepared[0]
        return marked(case, answer.to_json(), answer.drafts, answer.drafts_refused)

    def seconds_preparing(self) -> float:
        return self.runtime.seconds_preparing

    def peak_memory(self) -> int | None:
        return sensors.peak_memory()
