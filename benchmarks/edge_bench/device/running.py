"""A whole run: each model on each backend."""

import secrets
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import mean, median
from threading import Event
from typing import Any

from edge_models import Cancelled, Model, ModelError
from edge_models.download import digest
from edge_models.library import embedding_model
from edge_models.tuning import ALL_LAYERS, settings_for, tuned_settings

from edge_bench.device import measuring, sensors
from edge_bench.device.child import Child
from edge_bench.device.material import Material, gather
from edge_bench.device.results import Backend, ModelFile, Result, device_id, keep
from edge_bench.device.rig import Loaded, Rig, Sample, Setup
from edge_bench.device.scoring import Marked, differing
from edge_bench.device.words import say
from edge_copilot.errors import CopilotError
from edge_copilot.store.shared import Store

Progress = Callable[[str], None]
# The share of our cores that other programs may take before the times are in doubt.
BUSY = 0.1


@dataclass(frozen=True)
class Effort:
    """A round reads `prompt` tokens and writes `reply` at the first depth, and every third round at the rest too."""

    name: str
    depths: tuple[int, ...]
    rounds: int
    starts: int
    sustained_seconds: float = 0
    prompt: int = 128
    reply: int = 32
    case_seconds: float = 120


QUICK = Effort("quick", depths=(0, 256, 512), rounds=5, starts=3)
FULL = Effort("full", depths=(0, 256, 512, 2048), rounds=15, starts=5, sustained_seconds=600)


@dataclass(frozen=True)
class Run:
    """`name` is the device's, as reports show it. `llama_bench` is that program, for the peers."""

    models: Sequence[Model]
    effort: Effort = QUICK
    suite: Path | None = None
    data: Sequence[Path] = ()
    pack: Path | None = None
    name: str = ""
    peers: bool = False
    llama_bench: Path | None = None
    progress: Progress = lambda _: None
    cancel: Event = field(default_factory=Event)


def benchmark(store: Store, run: Run) -> list[Result]:
    """Each result is stored as soon as it is whole, so stopping a run loses only the one in hand."""
    if run.peers and run.suite:
        raise CopilotError("The SQL peer's examples are about the demo field, so --peers cannot go with --suite.")
    results = []
    with tempfile.TemporaryDirectory(prefix="edge-bench-", ignore_cleanup_errors=True) as scratch:
        run.progress(say("progress.records"))
        material = gather(store, Path(scratch), run.suite, run.data, run.pack)
        for model in run.models:
            for result in _on_each_backend(model, material, run, device_id(store)):
                keep(store, result)
                results.append(result)
    return results


def _on_each_backend(model: Model, material: Material, run: Run, device: str) -> Iterator[Result]:
    settings = settings_for(model.path)
    setup = Setup(model, settings, material.scratch / "prefixes")
    with Child(setup, run.cancel) as child:
        build = child(Rig.build)
    search = embedding_model()
    blank = Result(
        id="",
        at="",
        mode=run.effort.name,
        device=sensors.hardware(device, run.name, build.gpus),
        versions=sensors.versions()
        | {"llama.cpp build": build.features, "search model": search.name if search.path.is_file() else "none"},
        model=ModelFile(model.name, model.label, digest(model.path), model.path.stat().st_size),
        backend="cpu",
        settings=settings,
        tuned=tuned_settings(model.path) is not None,
        suite=material.suite,
        warnings=material.warnings,
    )
    backends: dict[Backend, int] = {"cpu": 0}
    if build.has_gpu:
        backends["gpu"] = settings.gpu_layers or ALL_LAYERS
    on_cpu: Sequence[Marked] = ()
    for backend, layers in backends.items():
        used, now = replace(settings, gpu_layers=layers), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        start = replace(blank, id=f"BENCH-{secrets.token_hex(6)}", at=now, backend=backend, settings=used)
        trial = _Trial(start, replace(setup, settings=used), material, run)
        try:
            trial.measure()
        except Cancelled:
            raise
        except (CopilotError, ModelError) as error:
            # A file that is no model is the user's slip. Anything else is a finding about the device.
            if isinstance(error, ModelError) and len(run.models) == 1 and backend == "cpu" and not trial.loaded:
                raise
            trial.note(failure=str(error))
        if changed := differing(on_cpu, trial.result.cases):
            trial.warn(say("warnings.backends_differ", count=len(changed), ids=", ".join(changed[:5])))
        on_cpu = trial.result.cases
        yield trial.result


class _Trial:
    """One model on one backend. `result` always holds what has been measured so far."""

    def __init__(self, result: Result, setup: Setup, material: Material, run: Run) -> None:
        self.result, self.material, self.run, self.effort = result, material, run, run.effort
        self.setup = replace(setup, home=material.fresh_home())
        self.loaded: Loaded | None = None

    def note(self, **found: Any) -> None:
        self.result = replace(self.result, **found)

    def warn(self, warning: str) -> None:
        self.note(warnings=(*self.result.warnings, warning))

    def tell(self, step: str) -> None:
        self.run.progress(f"{self.result.model.name}, {self.result.backend.upper()}: {step}")

    def measure(self) -> None:
        self.tell(say("progress.loading"))
        if sensors.drop_from_memory(self.setup.model.path):
            with Child(self.setup, self.run.cancel) as child:
                self.note(load_cold_seconds=self._load(child))
        with Child(self.setup, self.run.cancel) as child:
            self.note(load_warm_seconds=self._load(child))
            self.note(probes=child(Rig.probes))
            self._answers_and_speeds(child)
            self.note(peak_memory_bytes=child(Rig.peak_memory))
            self.note(prepare_seconds=round(child(Rig.seconds_preparing), 1))
        self._one_off()
        if self.run.peers:
            from edge_bench.device.peers import measure_peers

            peers, warnings = measure_peers(self.setup, self.material, self.run, self.result.cases, self.tell)
            self.note(peers=peers, warnings=(*self.result.warnings, *warnings))
        if seconds := self.effort.sustained_seconds:
            self.tell(say("progress.sustained", minutes=round(seconds / 60, 1)))
            with Child(self.setup, self.run.cancel) as child:
                child(Rig.load)
                sample = partial(child, Rig.speed, 0, self.effort.prompt, self.effort.reply)
                self.note(sustained=measuring.sustain(sample, seconds))

    def _load(self, child: Child) -> float:
        self.loaded = loaded = child(Rig.load)
        self.note(model=replace(self.result.model, quantization=loaded.quantization))
        if self.setup.settings.gpu_layers and not loaded.settings.gpu_layers:
            raise ModelError("The model would not start on the GPU.")
        self.note(settings=loaded.settings)
        return round(loaded.seconds, 3)

    def _answers_and_speeds(self, child: Child) -> None:
        """The rounds are spread among the questions, so that their spread takes in the machine's drift."""
        assert self.loaded
        effort, cases, marks = self.effort, self.material.cases, list[Marked]()
        depths = [depth for depth in effort.depths if depth + effort.prompt + effort.reply <= self.loaded.context_size]
        samples: dict[int, list[Sample]] = defaultdict(list)
        for number in range(effort.rounds):
            self.tell(say("progress.round", number=number + 1, rounds=effort.rounds))
            for depth in depths[:1] if number % 3 else depths:
                samples[depth].append(child(Rig.speed, depth, effort.prompt, effort.reply))
            share = cases[len(marks) : len(cases) * (number + 1) // effort.rounds]
            marks += measuring.answer_all(child, share, effort.case_seconds)
        speeds = (measuring.speed_from(depth, effort.prompt, effort.reply, samples[depth]) for depth in depths)
        self.note(speeds=tuple(speeds), cases=tuple(marks))
        others = [sample.others for taken in samples.values() for sample in taken if sample.others is not None]
        if others and mean(others) > BUSY:
            self.warn(say("warnings.busy", share=min(1, mean(others))))

    def _one_off(self) -> None:
        self.tell(say("progress.one_off"))
        case = measuring.one_off_question(self.material.cases, self.result.cases)
        times: list[float] = []
        while len(times) < self.effort.starts and not self.run.cancel.is_set():
            seconds = measuring.one_off(self.setup, case, self.effort.case_seconds)
            if seconds is None:
                return
            times.append(seconds)
        self.note(one_off_seconds=round(median(times), 3) if times else None)
