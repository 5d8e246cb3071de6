"""What one model did on one backend of one device, and how that is kept in the log that sync exchanges."""

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from edge_models.tuning import Settings

from edge_bench.device.scoring import Marked, Score, Share
from edge_bench.figures import Spread
from edge_copilot.datafiles import build
from edge_copilot.errors import CopilotError
from edge_copilot.store.database import transaction
from edge_copilot.store.journal import things
from edge_copilot.store.log import BENCHMARK, Change
from edge_copilot.store.shared import Store

FORMAT = 1
Backend = Literal["cpu", "gpu"]


@dataclass(frozen=True)
class Hardware:
    """`id` is the home's writer, since tablets out of the box share one name. `cores` are those that could be used."""

    id: str
    name: str
    cpu: str
    cores: int
    instruction_sets: tuple[str, ...]
    system: str
    gpus: tuple[str, ...] = ()
    memory_bytes: int | None = None
    power: Literal["mains", "battery"] | None = None


@dataclass(frozen=True)
class ModelFile:
    name: str
    label: str
    sha256: str
    size: int
    quantization: str = ""


@dataclass(frozen=True)
class SuiteUsed:
    """Accuracy is compared only between runs with one `digest`, which covers the questions and their answers."""

    name: str
    digest: str


@dataclass(frozen=True)
class Speed:
    """After `depth` tokens of context: reading `prompt` more, and then writing `reply`."""

    depth: int
    prompt: int
    reply: int
    prefill_tps: Spread
    decode_tps: Spread
    first_token_seconds: Spread


@dataclass(frozen=True)
class Moment:
    seconds: float
    prefill_tps: float
    decode_tps: float
    temperature_c: float | None = None


@dataclass(frozen=True)
class Sustained:
    """`kept` is the last fifth's speed as a share of the first fifth's. The drain is in percent of a charge."""

    seconds: float
    kept: float
    moments: tuple[Moment, ...]
    temperature_c: float | None = None
    drain_per_hour: float | None = None


@dataclass(frozen=True)
class Peers:
    """Each peer's speed, ours among them, and each other way of answering the suite."""

    speeds: dict[str, Speed]
    answers: dict[str, Score]


@dataclass(frozen=True)
class Result:
    """`failure` says why the measuring stopped, if it did. What came before that is kept."""

    id: str
    at: str
    mode: str
    device: Hardware
    versions: dict[str, str]
    model: ModelFile
    backend: Backend
    settings: Settings
    tuned: bool
    suite: SuiteUsed
    speeds: tuple[Speed, ...] = ()
    cases: tuple[Marked, ...] = field(default=(), repr=False)
    probes: Share | None = None
    load_cold_seconds: float | None = None
    load_warm_seconds: float | None = None
    prepare_seconds: float | None = None
    one_off_seconds: float | None = None
    peak_memory_bytes: int | None = None
    sustained: Sustained | None = None
    peers: Peers | None = None
    warnings: tuple[str, ...] = ()
    failure: str = ""
    format: int = FORMAT


@dataclass(frozen=True)
class Stored:
    """Oldest first. Those that are `unreadable` come from a newer release, or are damaged."""

    results: list[Result]
    unreadable: int


def device_id(store: Store) -> str:
    with transaction(store.db):
        return store.log.writer()


def keep(store: Store, result: Result) -> None:
    content = json.dumps(_without_nulls(asdict(result)), separators=(",", ":"))
    # No table is derived from it, so readers need not drop their caches, and an empty home still counts as empty.
    with transaction(store.db):
        store.log.append([Change(BENCHMARK, BENCHMARK, result.id, content)])


def stored(store: Store) -> Stored:
    found = [_read(thing.content) for thing in things(store.log, BENCHMARK)]
    return Stored(sorted(filter(None, found), key=lambda result: result.at), found.count(None))


def _read(said: dict[str, Any]) -> Result | None:
    """Another device wrote it, so it may be anything."""
    try:
        return build(Result, _without_nulls(said), "result") if said.get("format") == FORMAT else None
    except (CopilotError, ValueError, RecursionError):
        return None


def _without_nulls(said: Any) -> Any:
    if isinstance(said, dict):
        return {key: _without_nulls(value) for key, value in said.items() if value is not None}
    if isinstance(said, list | tuple):
        return [_without_nulls(value) for value in said]
    if isinstance(said, int | float) and not (abs(said) < 1e15 and math.isfinite(said)):
        raise ValueError(f"{said} is no measurement")
    return said
