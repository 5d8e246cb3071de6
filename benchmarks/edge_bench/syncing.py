"""Sync's speed and cost: `python -m edge_bench.syncing device|fleet|growth`."""

import argparse
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import apsw
import edge_sync
from edge_sync import objects, segments
from edge_sync.notes import Note
from edge_sync.remotes import remote_at

from edge_bench.syncing_work import RECORDS_A_DAY, Stage, Work, stage
from edge_copilot import Copilot
from edge_copilot.demo import generate
from edge_copilot.store.log import SCHEMA, Entry, Log
from edge_copilot.store.shared import Store
from edge_copilot.times import stamp

T = TypeVar("T")
Figures = dict[str, float]
AT_ONCE = 8
IDLE_RUNS = 5


class Took(NamedTuple):
    """`cpu` is the devices' own processor time, which other work on the machine disturbs less."""

    wall: float
    cpu: float

    def named(self, name: str) -> Figures:
        return {f"{name}_seconds": self.wall, f"{name}_cpu_seconds": self.cpu}


def timed(action: Callable[[], T]) -> tuple[Took, T]:
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    outcome = action()
    return Took(time.perf_counter() - wall, sum(os.times()[:4]) - cpu), outcome


def _imported(home: Path, records: Path) -> Took:
    with Copilot(home, model="none") as copilot:
        return timed(lambda: copilot.import_files([records]))[0]


def _entries(home: Path) -> int:
    with closing(Store(home)) as store:
        return int(store.db.execute("SELECT count(*) FROM entries").get)


def _joined(home: Path, remote: Stage) -> tuple[Took, edge_sync.Report]:
    remote.admit(home)
    return timed(lambda: edge_sync.sync(home, remote.address))


def _idle(home: Path) -> Figures:
    """A sync with nothing new, as a whole command: the median of several."""
    command = [sys.executable, "-m", "edge_copilot", "--home", str(home), "sync", "--json"]
    runs = [timed(lambda: subprocess.run(command, check=True, capture_output=True).stdout) for _ in range(IDLE_RUNS)]
    took, output = sorted(runs)[len(runs) // 2]
    return took.named("idle") | {"idle_requests": json.loads(output)["requests"]}


def _settle(scratch: Path, remote: Stage, entries: int) -> None:
    """Wait until a base has taken the news into its own home, which would otherwise share the processor."""
    while remote.address.startswith("https:") and _entries(scratch / "remote") < entries:
        time.sleep(1)


def device(scratch: Path, records: Path, remote: Stage) -> Iterator[Figures]:
    """One device's costs, with a large store."""
    first, second = scratch / "first", scratch / "second"
    importing = _imported(first, records)
    _, sent = _joined(first, remote)
    _settle(scratch, remote, sent.records_sent)
    joining, new = _joined(second, remote)
    Work(first).do_a_day(first)
    up, down = edge_sync.sync(first), edge_sync.sync(second)
    if (down.records_received, _entries(second)) != (RECORDS_A_DAY, _entries(first)):
        raise RuntimeError("The two devices differ.")
    yield {
        "records": new.records_received,
        **importing.named("import"),
        **joining.named("new_device"),
        "new_device_bytes": new.bytes_received,
        "day_up_bytes": up.bytes_sent + up.bytes_received,
        "day_down_bytes": down.bytes_sent + down.bytes_received,
        **_idle(second),
    }


def fleet(scratch: Path, records: Path, remote: Stage, devices: int) -> Iterator[Figures]:
    """Each device has its own home. All do a day's work and sync, eight at a time; then all sync again."""
    office, homes = scratch / "office", [scratch / f"device-{number}" for number in range(devices)]
    _imported(office, records)
    _joined(office, remote)
    work = Work(office)
    for home in homes:
        _joined(home, remote)
        work.do_a_day(home)
    figures: Figures = {"devices": devices}
    for name in ("first_round", "second_round"):
        with ThreadPoolExecutor(AT_ONCE) as pool:
            took, reports = timed(lambda: list(pool.map(edge_sync.sync, homes)))
        figures |= took.named(name) | {f"{name}_requests": sum(report.requests for report in reports)}
    if {_entries(home) for home in homes} != {_entries(office) + devices * RECORDS_A_DAY}:
        raise RuntimeError("A device lacks records, or has some twice.")
    yield figures | _idle(homes[0])


def growth(scratch: Path, records: Path, remote: Stage, sizes: list[int]) -> Iterator[Figures]:
    """A device catches up with a day's work by ever more others, which send what a device would but keep no home."""
    office = scratch / "office"
    _imported(office, records)
    _joined(office, remote)
    work, senders = Work(office), 0
    for size in sizes:
        took, _ = timed(partial(_send_days, office, remote, work, size - senders))
        figures: Figures = {"devices": size, "send_seconds_each": took.wall / (size - senders)}
        senders, reader = size, shutil.copytree(office, scratch / "reader")
        _settle(scratch, remote, _entries(office) + size * RECORDS_A_DAY)
        took, report = timed(partial(edge_sync.sync, reader))
        if report.records_received != size * RECORDS_A_DAY:
            raise RuntimeError("The device lacks records.")
        figures |= took.named("catch_up") | {"requests": report.requests, "bytes": report.bytes_received}
        yield figures | _idle(reader)
        shutil.rmtree(reader)


def _send_days(home: Path, remote: Stage, work: Work, count: int) -> None:
    with closing(remote_at(remote.address, home)) as place:
        place.open(may_create=False)
        top = max(place.notes_from(0))
        for _ in range(count):
            with closing(apsw.Connection(":memory:")) as db:
                db.execute(SCHEMA)
                Log(db).append(work.day())
                key, payload = segments.encode(list(map(Entry._make, db.execute("SELECT * FROM entries"))))
            place.write(key, objects.pack(payload))
            note = Note(objects.writer_of(key), stamp(datetime.now(UTC)), "", secrets.token_hex(8), [key])
            top = place.append(note.encode(), top)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("device", "fleet", "growth"))
    parser.add_argument("--remotes", nargs="+", choices=("folder", "base", "s3"), default=["base", "s3"])
    parser.add_argument("--devices", type=int, nargs="+", help="default: 200, or for growth 10 200 1000 10000")
    parser.add_argument("--assets", type=int, help="default: 600 over 4 years for device, else 12 over 1")
    parser.add_argument("--weed", default="weed", metavar="PROGRAM", help="SeaweedFS")
    args = parser.parse_args(arguments)
    if "s3" in args.remotes and not shutil.which(args.weed):
        parser.error("SeaweedFS was not found. Name its program with --weed, or leave s3 out of --remotes.")
    measures: dict[str, Callable[[Path, Path, Stage], Iterator[Figures]]] = {
        "device": device,
        "fleet": partial(fleet, devices=(args.devices or [200])[0]),
        "growth": partial(growth, sizes=sorted(set(args.devices or [10, 200, 1000, 10_000]))),
    }
    assets, years = (600, 4) if args.measure == "device" else (12, 1)
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "records")
        generate(records, wells=args.assets or assets, years=years)
        for kind in args.remotes:
            scratch = Path(folder, kind)
            with stage(kind, scratch / "remote", args.weed) as remote:
                for figures in measures[args.measure](scratch, records, remote):
                    print(json.dumps({"remote": kind} | {name: round(n, 3) for name, n in figures.items()}), flush=True)
            shutil.rmtree(scratch)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
