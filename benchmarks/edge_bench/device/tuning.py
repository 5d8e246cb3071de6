"""Finding the settings under which this device serves a typical request soonest."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from typing import Any

from edge_models import Cancelled, Model, ModelError, machine
from edge_models.tuning import ALL_LAYERS, LARGEST_BATCH, Settings, default_settings, keep_settings

from edge_bench.device.child import Child, Crashed
from edge_bench.device.report import describe_settings
from edge_bench.device.rig import Rig, Setup
from edge_bench.device.running import Progress
from edge_bench.device.words import say

# A typical request: tokens that are cached, read and written.
_CACHED, _READ, _WRITTEN = 512, 64, 16
_TRIES = 3
# A smaller gain may be noise, and the defaults are the better tested.
_WORTHWHILE = 0.03


@dataclass(frozen=True)
class Tuned:
    model: Model
    settings: Settings
    changed: bool
    before: float
    after: float

    @property
    def message(self) -> str:
        key, settings = "tuning.kept" if self.changed else "tuning.default", describe_settings(self.settings)
        return say(key, model=self.model.label, settings=settings, before=self.before, after=self.after)


def tune(model: Model, progress: Progress = lambda _: None, cancel: Event | None = None) -> Tuned:
    """Search, and keep what was found for the product to use."""
    with tempfile.TemporaryDirectory(prefix="edge-bench-", ignore_cleanup_errors=True) as scratch:
        on_cpu = Setup(model, replace(default_settings(), gpu_layers=0), Path(scratch))
        with Child(on_cpu, cancel) as child:
            has_gpu, layers, sound = child(Rig.build).has_gpu, child(Rig.load).layers, child(Rig.probes).count

        def seconds(settings: Settings) -> float:
            said = describe_settings(settings)
            try:
                with Child(replace(on_cpu, settings=settings), cancel) as child:
                    taken = child(_typical_request, sound)
            except Cancelled:
                raise
            except (Crashed, ModelError) as error:
                progress(say("tuning.unsound", settings=said, why=error))
                return float("inf")
            progress(say("progress.trying", settings=said, seconds=taken))
            return taken

        start = default_settings() if has_gpu else on_cpu.settings
        found, before, after = search(start, layers if has_gpu else 0, seconds)
    if after == float("inf"):
        raise ModelError(f"{model.label} ran under none of the settings, so nothing was changed.")
    # With no GPU to try, a later build that has one must not find it ruled out.
    kept = found if has_gpu else replace(found, gpu_layers=ALL_LAYERS)
    keep_settings(model.path, kept if found != start else None)
    return Tuned(model, found, found != start, before, after)


def search(start: Settings, layers: int, seconds: Callable[[Settings], float]) -> tuple[Settings, float, float]:
    """Vary one setting at a time. A winner has to win twice, since the first of many tries may have been lucky."""
    best, before = start, seconds(start)
    least = before
    for name, values in _choices(layers):
        for value in values:
            change: dict[str, Any] = {name: value}
            other = replace(best, **change)
            if other != best and (taken := seconds(other)) < least * (1 - _WORTHWHILE):
                taken, least = max(taken, seconds(other)), min(least, seconds(best))
                before = least if best == start else before
                if taken < least * (1 - _WORTHWHILE):
                    best, least = other, taken
    return best, before, least


def _choices(layers: int) -> Iterator[tuple[str, list[int]]]:
    if layers:
        yield "gpu_layers", [ALL_LAYERS, layers * 3 // 4, layers // 2, 0]
    usable, usual = min(machine.usable_cores(), LARGEST_BATCH), machine.threads()
    # A tablet's few fast cores often beat all of its cores together.
    threads = sorted({n for n in (usable, usual, usual - 1, usual * 3 // 4, usual // 2, 4, 2) if 1 <= n <= usable})
    yield "prefill_threads", threads
    yield "decode_threads", threads
    yield "batch", [LARGEST_BATCH, 32, 16]
    yield "flash_attention", [True]


def _typical_request(rig: Rig, sound: int) -> float:
    """The quickest of a few tries: other programs only ever add time."""
    loaded = rig.load()
    if loaded.settings.gpu_layers != rig.setup.settings.gpu_layers:
        raise ModelError("The model would not start on the GPU.")
    if loaded.settings.gpu_layers and rig.probes().count < sound:
        raise ModelError(say("warnings.corrupt"))
    return min(sum(rig.runtime.time_tokens(_CACHED, _READ, _WRITTEN, rig.setup.scratch)) for _ in range(_TRIES))
