"""Import speed, as a ratio to bare SQLite on the same files: `python -m edge_bench.importing`."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import apsw

from edge_copilot import Copilot
from edge_copilot.demo import generate

TARGETS = {"import": 5.0, "unchanged": 1.0}


def bare_import(folder: Path, database: Path) -> int:
    """The least that any import does: parse and insert each line, index each document, and commit durably."""
    with closing(apsw.Connection(str(database))) as db:
        db.pragma("journal_mode", "wal")
        with db:
            db.execute("CREATE TABLE lines (id, line); CREATE VIRTUAL TABLE documents USING fts5 (text)")
            for path in sorted(folder.rglob("*.jsonl")):
                lines = path.read_text(encoding="utf-8").splitlines()
                rows = ((next(iter(json.loads(line).values())), line) for line in lines if line)
                db.executemany("INSERT INTO lines VALUES (?, ?)", rows)
            texts = ((path.read_text(encoding="utf-8"),) for path in sorted(folder.rglob("*.md")))
            db.executemany("INSERT INTO documents VALUES (?)", texts)
        return int(db.execute("SELECT count(*) FROM lines").get)


def measure(folder: Path, rounds: int = 3, clock: Callable[[], float] = time.perf_counter) -> dict[str, float]:
    """The best seconds of each step over some rounds, and the number of records and documents."""
    best: dict[str, float] = {}
    counts: dict[str, int] = {}

    def whole_import(home: Path) -> None:
        with Copilot(home, model="none") as copilot:
            counts.update(copilot.import_files([folder]).counts())

    steps: dict[str, Callable[[Path], object]] = {
        "bare": lambda scratch: bare_import(folder, scratch / "bare.db"),
        "import": whole_import,
        "unchanged": whole_import,
    }
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            for name, step in steps.items():
                started = clock()
                step(Path(scratch))
                seconds = clock() - started
                best[name] = min(best.get(name, seconds), seconds)
        if counts["added"] or counts["updated"]:
            raise RuntimeError(f"The second import was meant to change nothing: {counts}.")
    return best | {f"{name}_ratio": best[name] / best["bare"] for name in TARGETS} | {"records": counts["unchanged"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="records to import (default: a generated field)")
    parser.add_argument("--assets", type=int, default=600)
    parser.add_argument("--years", type=float, default=4)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a machine that is doing other work")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not args.folder:
            generate(Path(scratch), wells=args.assets, years=args.years)
        clock = time.process_time if args.cpu else time.perf_counter
        figures = measure(args.folder or Path(scratch), max(1, args.rounds), clock)
    if args.json:
        print(json.dumps(figures))
    else:
        print(f"{figures['records']:,} records and documents; bare SQLite {figures['bare']:.2f} s")
        for name, target in TARGETS.items():
            print(f"{name}: {figures[name]:.2f} s, {figures[f'{name}_ratio']:.2f} × bare (target {target:g} ×)")
    return int(any(figures[f"{name}_ratio"] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    raise SystemExit(main())
