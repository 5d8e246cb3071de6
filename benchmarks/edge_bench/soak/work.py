"""What the soak's processes do, one step at a time."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import edge_sync

from edge_copilot import Copilot
from edge_copilot.demo import revise
from edge_copilot.demo.frozen import SUITE_FILE
from edge_copilot.memory.kept import Draft, Kept
from edge_copilot.times import stamp

USERS = ("U-111", "U-112", "U-114")
WELLS = [f"WELL-{number:04}" for number in range(1, 25)]
QUESTIONS_A_STEP = 4
HOMES = OFFICE, FIELD = "office", "field"


@dataclass(frozen=True)
class Site:
    folder: Path

    @property
    def export(self) -> Path:
        return self.folder / "export"

    @property
    def remote(self) -> Path:
        return self.folder / "remote"

    def home(self, name: str) -> Path:
        return self.folder / name


class Receipt(NamedTuple):
    """The product said that it had saved an inspection with these words in it."""

    id: str
    words: str


class Wrong(Exception):
    """A step finished, with the wrong outcome."""


class Worker:
    def __init__(self, site: Site, copilot: Copilot, name: str) -> None:
        self.site, self.copilot, self.name = site, copilot, name
        self.random = random.Random(name)
        self.receipts: list[Receipt] = []

    @cached_property
    def _questions(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in SUITE_FILE.read_text(encoding="utf-8").splitlines()]

    def _words(self) -> str:
        return f"soak {self.random.randbytes(8).hex()}"

    def ask(self) -> None:
        chat = self.random.choice(["", f"chat {self.random.randrange(5)}"])
        for case in self.random.sample(self._questions, QUESTIONS_A_STEP):
            # Half are asked as of now, which takes in what the other processes write.
            today = self.random.choice([date.fromisoformat(case["today"]), None])
            answer = self.copilot.ask(case["question"], user=case["user"], chat=chat, today=today)
            if answer.status == "error":
                raise Wrong(f"{case['question']!r} was answered: {answer.text}")

    def record(self) -> None:
        """As the app does it: a draft, the record, and the draft dropped."""
        user, words = self.random.choice(USERS), self._words()
        values = {"well": self.random.choice(WELLS), "ambient_temp_c": "10", "notes": words}
        values["wellhead_temp_c"] = str(self.random.randrange(10, 70))
        if self.random.random() < 0.05:
            values["barrels"] = str(self.random.randrange(1, 20))
        photos = []
        if self.random.random() < 0.1:
            photos.append(self.site.folder / f"{self.name}.jpg")
            photos[0].write_bytes(self.random.randbytes(self.random.choice([2_000, 20_000, 600_000])))
        kept, draft = Kept(self.copilot.private, user), Draft("inspections", values)
        kept.keep_draft(draft)
        key = self.copilot.record("inspection", values, user=user, photos=photos).citations[0]
        self.receipts.append(Receipt(key, words))
        kept.drop_draft(draft)
        if self.copilot.query(f"inspections where id = {key} count").to_json()["value"] != 1:
            raise Wrong(f"{key} was saved, and a query does not find it once.")

    def amend(self) -> None:
        if not self.receipts:
            return self.record()
        key, words, user = self.random.choice(self.receipts).id, self._words(), self.random.choice(USERS)
        if self.random.random() < 0.5:
            self.copilot.edit(key, {"notes": words}, reason="soak", user=user)
            self.receipts.append(Receipt(key, words))
        else:
            self.copilot.correct(key, {"ambient_temp_c": round(self.random.uniform(-20, 9), 6)}, user=user)

    def import_files(self) -> None:
        """A later export, with one more inspection and a few old records changed."""
        file, words = self.random.choice(sorted(self.site.export.glob("assets/*/inspections.jsonl"))), self._words()
        lines = file.read_text(encoding="utf-8").splitlines()
        key = f"INS{file.parent.name.removeprefix('WELL')}-{len(lines) + 1000}"
        new = {"inspection_id": key, "inspected_at": stamp(datetime.now(UTC)), "notes": words}
        file.write_text("\n".join([*lines, json.dumps(json.loads(lines[0]) | new), ""]), encoding="utf-8")
        revised = revise(self.site.export, self.random.getrandbits(32))
        report = self.copilot.import_files([self.site.export])
        self.receipts.append(Receipt(key, words))
        if (report.added, report.updated, report.rejected) != (1, len(revised), 0):
            raise Wrong(f"One record was added and {len(revised)} revised, but the import says {report}.")

    def sync(self) -> None:
        report = edge_sync.sync(self.copilot.home, self.site.remote)
        if report.warnings or report.damaged:
            raise Wrong(f"The sync warned: {report.warnings}")


class Role(NamedTuple):
    home: str
    # Its part of the soak's processor time.
    share: float
    # Each step with its weight.
    steps: dict[Callable[[Worker], None], int]


ROLES = {
    "asker": Role(OFFICE, 0.22, {Worker.ask: 1}),
    "recorder": Role(OFFICE, 0.22, {Worker.record: 3, Worker.amend: 1}),
    "importer": Role(OFFICE, 0.04, {Worker.import_files: 1}),
    "syncer": Role(OFFICE, 0.04, {Worker.sync: 1}),
    "app": Role(OFFICE, 0.26, {Worker.ask: 4, Worker.record: 2, Worker.amend: 1, Worker.sync: 2}),
    "second device": Role(FIELD, 0.22, {Worker.ask: 3, Worker.record: 2, Worker.amend: 1, Worker.sync: 3}),
}
