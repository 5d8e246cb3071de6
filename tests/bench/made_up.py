"""Results with invented figures, for all that happens after the measuring."""

from dataclasses import replace

from edge_bench.device.results import Hardware, ModelFile, Result, Speed, SuiteUsed
from edge_bench.device.scoring import Marked, Share
from edge_bench.figures import Spread
from edge_models.tuning import Settings


def speeds(prefill=100.0, decode=20.0, spread=1.0):
    return (Speed(0, 128, 32, Spread(prefill, spread), Spread(decode, spread), Spread(1.28, 0.1)),)


def cases(*outcomes, count=100, seconds=1.0):
    outcomes += ("right",) * (count - len(outcomes))
    return tuple(Marked(f"q{n}", "count", outcome, outcome, 0.1, seconds) for n, outcome in enumerate(outcomes))


def result(day=1, device="tablet", model="small", cores=4, name=None, **changes):
    made = Result(
        id=f"BENCH-{day}-{device}-{model}",
        at=f"2026-06-{day:02}T08:00:00Z",
        mode="quick",
        device=Hardware(f"{device}-id", name or device, "A CPU", cores, ("avx2",), "Linux", memory_bytes=8 * 10**9),
        versions={"edge-copilot": "1"},
        model=ModelFile(model, model.title(), "0" * 64, 10**9, "Q4_0"),
        backend="cpu",
        settings=Settings(cores, cores, gpu_layers=0),
        tuned=False,
        suite=SuiteUsed("demo 1", "abc"),
        speeds=speeds(),
        cases=cases(),
        probes=Share.counted(6, 6),
        peak_memory_bytes=2 * 10**9,
    )
    return replace(made, **changes)
