"""What is fuzzed. A target refuses bad input in its own way, so anything that escapes `run` is a fault."""

import json
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import date
from itertools import count
from pathlib import Path

from edge_sync import objects, segments
from edge_sync.errors import Damaged, Unusable
from edge_sync.holdings import Holdings

from edge_copilot import Copilot
from edge_copilot.answer import answer_from
from edge_copilot.datafiles import wording
from edge_copilot.demo import generate
from edge_copilot.demo.frozen import SUITE_FILE
from edge_copilot.errors import InputError, PackError, PlanError
from edge_copilot.lessons.fleet import offers
from edge_copilot.query.text import format_plan, parse_plan
from edge_copilot.store.log import Entry

TODAY = date(2026, 6, 30)
SEEDS = wording(__package__, "seeds.toml")
_WRITER = "0123456789abcdef"


class Target(ABC):
    # The packages whose branches guide the search.
    covers: tuple[str, ...]

    def __init__(self, scratch: Path) -> None:
        generate(scratch / "field", wells=3, years=0.4, today=TODAY)
        self.prepare(scratch / "field")
        self.copilot = Copilot(scratch / "home", model="none")
        self.copilot.import_files([scratch / "field"])

    def prepare(self, field: Path) -> None:  # noqa: B027 - most need nothing
        """Change the field before it is imported."""

    @abstractmethod
    def seeds(self) -> list[bytes]: ...

    @abstractmethod
    def run(self, data: bytes) -> None: ...

    def words(self) -> list[bytes]:
        """What a mutation may put in, besides the words of the seeds."""
        topics = self.copilot.store.pack.topics
        return [word.encode() for word in (*SEEDS["awkward"], *topics, *(f for t in topics.values() for f in t.fields))]


def _text(data: bytes) -> str:
    # Bytes that are not UTF-8 reach a program's arguments in this form.
    return data.decode(errors="surrogateescape")


class Plans(Target):
    """The parser, and compiling and running what parses."""

    covers = ("edge_copilot.query", "edge_copilot.visuals.spec", "edge_copilot.times", "edge_copilot.formatting")

    def seeds(self) -> list[bytes]:
        return [plan.encode() for plan in SEEDS["plans"]]

    def run(self, data: bytes) -> None:
        with suppress(PlanError, InputError):
            plan = parse_plan(_text(data))
            try:
                again = parse_plan(format_plan(plan))
            except PlanError as error:
                again = plan
                assert "limit" in str(error), "its own text is refused"
            assert again == plan, "its text means something else"
            answer = answer_from(self.copilot.run(plan, today=TODAY))
            json.dumps(answer.to_json(), allow_nan=False, ensure_ascii=False).encode()


class Linking(Target):
    covers = ("edge_copilot.agent", "edge_copilot.words", "edge_copilot.query.periods")

    def seeds(self) -> list[bytes]:
        questions = [json.loads(line)["question"] for line in SUITE_FILE.read_text(encoding="utf-8").splitlines()]
        return [text.encode() for text in (*questions, *SEEDS["messages"])]

    def words(self) -> list[bytes]:
        return [*super().words(), *(word.encode() for word in sorted(self.copilot.linker.lexicon.words))]

    def run(self, data: bytes) -> None:
        linked = self.copilot.linker.link(_text(data), TODAY)
        assert all(0 <= span.start < span.end <= len(linked.tokens) for span in [*linked.spans, *linked.hints])
        covered = [index for span in linked.likeliest() for index in range(span.start, span.end)]
        assert covered == list(range(len(linked.tokens))), "the likeliest reading skips or repeats a word"


class _RolledBack(Exception):
    pass


class Segments(Target):
    """The first byte says how far in the rest goes: as the object, as its JSON, or as a table of its entries.

    What the reader accepts is stored and used, since one bad entry would stop every device that received it.
    """

    covers = ("edge_sync", "edge_copilot.store", "edge_copilot.field", "edge_copilot.rules", "edge_copilot.lessons")
    _COLUMNS = ("kind", "collection", "key", "parents", "content", "meta")
    # A rollback would repeat a generation, and what was cached for it would be used again.
    _generations = count(1000, 10)

    def prepare(self, field: Path) -> None:
        # Reading the rules from them would take most of each run.
        for document in field.rglob("*.md"):
            document.unlink()

    def seeds(self) -> list[bytes]:
        copilot, values = self.copilot, {"well": "WELL-0001", "ambient_temp_c": 10, "wellhead_temp_c": 50}
        key = copilot.record("inspection", values | {"barrels": 3}, user="U-112", today=TODAY).citations[0]
        copilot.edit(key, {"notes": "wet"}, reason="seed", user="U-112")
        copilot.correct(key, {"ambient_temp_c": 11}, user="U-112")
        copilot.undo(user="U-112")
        sql = "SELECT * FROM entries WHERE meta <> '' OR rowid IN (SELECT min(rowid) FROM entries GROUP BY collection)"
        entries = list(map(Entry._make, copilot.store.db.execute(sql)))
        lines = ["\t".join(getattr(entry, name) or "" for name in self._COLUMNS) for entry in entries]
        payloads = [segments.encode(entries[-2:])[1], segments.encode(entries[:1])[1]]
        return [
            *(b"0" + objects.pack(payload) for payload in payloads),
            *(b"1" + payload for payload in payloads),
            *(b"2" + line.encode() for line in [*lines, "\n".join(lines[-4:]), *SEEDS["entries"]]),
        ]

    def run(self, data: bytes) -> None:
        layer, body = data[0] % 3 if data else 0, data[1:]
        if layer == 2:
            rows = [[1, *line.split("\t")] for line in _text(body).split("\n")]
            runs = [[1, "", [[*row[:5], *(cell or None for cell in row[5:6]), *row[6:]] for row in rows]]]
            body = json.dumps({"format": objects.FORMAT, "writer": _WRITER, "runs": runs}).encode()
        packed = objects.pack(body) if layer else body
        with suppress(Damaged, Unusable):
            writer = found[1].decode() if (found := re.search(rb'"writer": ?"(\w+)"', body)) else _WRITER
            key = objects.segment_key(writer, objects.unpack(packed))
            self._use(key, segments.decode(key, packed))

    def _use(self, key: str, entries: list[Entry]) -> None:
        copilot, holdings = self.copilot, Holdings(self.copilot.store)
        holdings.create()
        # Sync reports a pack that cannot be read, and stores nothing.
        with suppress(_RolledBack, PackError), copilot.store.writing():
            copilot.store.log.set_setting("generation", next(self._generations))
            holdings.receive([(key, entries)])
            holdings.segment(key)
            # The entry may have been another pack.
            for topic in {"inspections", "gas_reports", "a"} & copilot.store.pack.topics.keys():
                copilot.run(parse_plan(f"{topic} top 3"), today=TODAY)
            copilot.history()
            copilot.conflicts()
            copilot.proposals()
            offers(copilot.store)
            raise _RolledBack


TARGETS: dict[str, type[Target]] = {"plans": Plans, "linker": Linking, "segments": Segments}
