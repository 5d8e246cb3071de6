"""How time and memory grow with the data: `python -m edge_bench.scaling`. Each stage runs in a process of its own."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from edge_bench.device.sensors import peak_memory
from edge_bench.scaling_stages import STAGES, TODAY, Figures
from edge_copilot.demo import generate

# By number of wells, then by stage.
Results = dict[int, dict[str, Figures]]

# The most that a figure may be at a number of wells, and the most that it may grow from 600 wells to 6,000.
TAILS = [("questions", "with a plan: 95th percentile, ms"), ("rules", "breaches: 95th percentile, ms")]
MOST = {600: 100, 6000: 1000}
MOST_GROWTH = {
    ("import", "seconds"): 13,
    ("import", "peak, MB"): 2,
    ("questions", "one well: median, ms"): 2,
    ("rules", "one well: median, ms"): 2,
}
# The work of these is done by another process, so this one's memory says nothing.
_IN_ANOTHER_PROCESS = ("one-off-ask", "app")


def _cpu_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _measured(stage: str, folder: Path, cpu: bool) -> Figures:
    figures = STAGES[stage](folder, _cpu_time if cpu else time.perf_counter)
    peak = None if stage in _IN_ANOTHER_PROCESS else peak_memory()
    return figures | ({"peak, MB": peak / 1e6} if peak else {})


def run(folder: Path, wells: int, years: float, stages: list[str], cpu: bool) -> dict[str, Figures]:
    """The figures of these stages, with those that earlier runs left in the folder."""
    kept = folder / ("figures-cpu.json" if cpu else "figures.json")
    # The generator writes the rule books last.
    if not (folder / "field" / "fleet" / "sops").exists():
        generate(folder / "field", wells=wells, years=years, today=TODAY)
    needed = {*stages, *([] if (folder / "home").exists() else ["import"])}
    if "new-device" in needed and ("import" in needed or not (folder / "remote").exists()):
        needed.add("first-push")
    if "indexed-search" in needed and ({"import", "search"} & needed or not (folder / "home" / "vectors.db").exists()):
        needed.add("index")
    results: dict[str, Figures] = json.loads(kept.read_text()) if kept.exists() else {}
    for stage in (stage for stage in STAGES if stage in needed):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results[stage] = pool.submit(_measured, stage, folder, cpu).result()
        kept.write_text(json.dumps(results, indent=1))
    return results


def missed_targets(results: Results) -> Iterator[str]:
    for wells, most in MOST.items():
        for stage, name in TAILS:
            if (found := results.get(wells, {}).get(stage, {}).get(name, 0)) > most:
                yield f"{stage}, {name} is {found:,.0f} with {wells:,} wells, over {most:,}"
    for (stage, name), most in MOST_GROWTH.items():
        small, large = (results.get(wells, {}).get(stage, {}).get(name) for wells in MOST)
        if small and large and large > most * small:
            yield f"{stage}, {name} grows {large / small:.1f} times, over {most}"


def table(results: Results) -> Iterator[str]:
    """In Markdown. Growth is from the first size to the last."""
    yield f"| Stage | Figure | {' | '.join(f'{wells:,} wells' for wells in results)} | Growth |"
    yield "|---" * (len(results) + 3) + "|"
    for stage in STAGES:
        for name in dict.fromkeys(name for stages in results.values() for name in stages.get(stage, {})):
            values = [stages.get(stage, {}).get(name) for stages in results.values()]
            cells = ["" if value is None else f"{value:,.{0 if value >= 100 else 1}f}" for value in values]
            growth = f"{values[-1] / values[0]:.1f}" if values[0] and values[-1] else ""
            yield f"| {stage} | {name} | {' | '.join(cells)} | {growth} |"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wells", type=int, nargs="+", default=list(MOST))
    parser.add_argument("--years", type=float, default=4)
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=list(STAGES), help="none prints what is kept")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the fields, homes and figures, to use again")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a machine that is doing other work")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        root = (args.keep or Path(scratch)).resolve()
        results = {
            wells: run(root / f"{wells}-wells-{args.years:g}-years", wells, args.years, args.stages, args.cpu)
            for wells in args.wells
        }
    missed = list(missed_targets(results))
    print(json.dumps({"figures": results, "missed": missed}) if args.json else "\n".join([*table(results), *missed]))
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
