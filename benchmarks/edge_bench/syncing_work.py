"""The sync benchmark's stage: a day's work for a device, and remotes to send it to."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import edge_sync
from edge_sync.base.station import Station

from edge_bench.syncing_s3 import BUCKET, seaweed
from edge_copilot.store.log import RECORD, Change
from edge_copilot.store.shared import Store
from edge_copilot.times import stamp

RECORDS_A_DAY = 50


class Stage(NamedTuple):
    address: str
    # Pairs a home with the remote, if it needs that.
    admit: Callable[[Path], object]


class Work:
    """Makes new records like the commonest kind in a home, each with an id and the details of a field entry."""

    def __init__(self, home: Path) -> None:
        self.random = random.Random(1)
        with closing(Store(home)) as store:
            sql = "SELECT collection FROM entries WHERE kind = ? GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
            self.source = store.pack.sources[store.db.execute(sql, (RECORD,)).get]
            sql = "SELECT content FROM entries WHERE collection = ? LIMIT 5000"
            self.models = [json.loads(content) for (content,) in store.db.execute(sql, (self.source.name,))]

    def day(self) -> list[Change]:
        changes = []
        for model in self.random.choices(self.models, k=RECORDS_A_DAY):
            key = f"NEW-{self.random.randbytes(13).hex()}"
            meta = {"act": self.random.randbytes(6).hex(), "by": "U-001", "at": stamp(datetime.now(UTC))}
            content = json.dumps(model | {self.source.key: key})
            changes.append(Change(RECORD, self.source.name, key, content, "", json.dumps(meta)))
        return changes

    def do_a_day(self, home: Path) -> None:
        with closing(Store(home)) as store:
            store.write(self.day())


@contextmanager
def stage(kind: str, scratch: Path, weed: str = "weed") -> Iterator[Stage]:
    """An empty remote. A base and an S3 server each run in their own process, on loopback."""
    scratch.mkdir(parents=True)
    if kind == "folder":
        yield Stage(str(scratch), lambda home: None)
    elif kind == "s3":
        with seaweed(weed, scratch) as environment, patch.dict(os.environ, environment):
            yield Stage(f"s3://{BUCKET}", lambda home: None)
    else:
        with _base(scratch) as address, Station(scratch) as station:
            yield Stage(
                address,
                lambda home: edge_sync.pair(home, address, str(station.issue_codes([""], timedelta(days=1))[0])),
            )


@contextmanager
def _base(home: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "edge_copilot", "--home", str(home), "base", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", errors="replace") as base:
        try:
            assert base.stdout
            if "https://" not in (line := base.stdout.readline()):
                raise RuntimeError("The base did not start.")
            yield line.split()[-1]
        finally:
            base.kill()
