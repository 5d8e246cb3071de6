"""One result as paragraphs and tables, which the terminal and the HTML page both show."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from edge_models.tuning import ALL_LAYERS, Settings

from edge_bench.device.results import Peers, Result, Speed
from edge_bench.device.scoring import Score, Share, score, score_by_kind
from edge_bench.device.thresholds import Day
from edge_bench.device.verdict import Judged
from edge_bench.device.words import ENGLISH, NOT_AVAILABLE, label, say, shown
from edge_bench.figures import Spread

# A table's first row is its heading.
Table = list[list[str]]
Block = str | Table
_SUSTAINED = ("sustained_kept", "temperature_c", "drain_per_hour", "day_charge")
_MOST_IDS = 20


def describe_settings(settings: Settings) -> str:
    layers = "all" if settings.gpu_layers == ALL_LAYERS else settings.gpu_layers or "none"
    said = {
        "batch": settings.batch or "usual",
        "flash": say("report.flash_always" if settings.flash_attention else "report.flash_at_times"),
        "layers": layers,
    }
    return say("tuning.settings", **asdict(settings) | said)


def heading(result: Result) -> str:
    model = result.model
    name = model.label if model.quantization in model.label else f"{model.label} {model.quantization}"
    return say("report.heading", model=name, backend=result.backend.upper())


def verdict_line(judged: Judged) -> str:
    return say("verdict.line", verdict=judged.verdict, reasons=" ".join(judged.reasons))


def some(ids: Sequence[str]) -> str:
    return ", ".join([*ids[:_MOST_IDS], *(["…"] if len(ids) > _MOST_IDS else [])])


def blocks(judged: Judged, day: Day) -> Iterator[Block]:
    result = judged.result
    yield "\n".join(_circumstances(result))
    if result.speeds:
        rows = ([str(speed.depth), *_speeds(speed), _spread(speed.first_token_seconds, 2)] for speed in result.speeds)
        yield [ENGLISH["report"]["speeds"], *rows]
    if result.cases:
        kinds = [*score_by_kind(result.cases).items(), (say("report.all"), score(result.cases))]
        yield [ENGLISH["report"]["kinds"], *([kind, *_scores(marks)] for kind, marks in kinds)]
        if missed := [f"{case.id} ({case.outcome})" for case in result.cases if case.outcome != "right"]:
            failed = (say("report.failed_case", id=c.id, failure=c.failure) for c in result.cases if c.failure)
            yield "\n".join([say("report.not_right", ids=some(missed)), *list(failed)[:_MOST_IDS]])
    skipped = () if result.sustained else _SUSTAINED
    figures = judged.figures.items()
    yield [["", ""], *([label(n), say("report.not_run") if n in skipped else shown(n, value)] for n, value in figures)]
    if result.sustained:
        charge = judged.figures["day_charge"]
        answer = NOT_AVAILABLE if charge is None else say("report.yes" if charge <= 1 else "report.no")
        lasts = say(
            "report.lasts", hours=day.hours, questions=day.questions, idle=day.idle_percent_per_hour, answer=answer
        )
        yield f"{say('report.sustained', minutes=result.sustained.seconds / 60)} {lasts}"
    if result.peers:
        yield from _peers(result.peers)
    yield "\n".join([*result.warnings, verdict_line(judged)])


def as_text(block: Block) -> str:
    if isinstance(block, str):
        return block
    widths = [max(map(len, column)) for column in zip(*block, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in block)
    return "\n".join(filter(None, lines))


def _circumstances(result: Result) -> Iterator[str]:
    device = result.device
    yield say(
        "report.device",
        name=device.name,
        cpu=device.cpu,
        cores=device.cores,
        sets=" ".join(device.instruction_sets) or NOT_AVAILABLE,
        memory=f"{device.memory_bytes / 1e9:.1f} GB" if device.memory_bytes else NOT_AVAILABLE,
        gpus=", ".join(device.gpus) or say("report.no_gpu"),
        power=device.power or NOT_AVAILABLE,
    )
    yield "; ".join([device.system, *(f"{name} {version}" for name, version in result.versions.items())])
    yield say("report.sha256", sha256=result.model.sha256)
    yield say("report.tuned" if result.tuned else "report.untuned", settings=describe_settings(result.settings))
    yield say("report.run", mode=result.mode, at=result.at, suite=result.suite.name, cases=len(result.cases))


def peer_speeds(speeds: dict[str, Speed]) -> Table:
    """Of those that ran one test, ours is the first."""
    ours = {(speed.depth, speed.prompt): speed for speed in reversed(speeds.values())}
    rows = [[name, *_speeds(speed), _ratios(ours[speed.depth, speed.prompt], speed)] for name, speed in speeds.items()]
    return [ENGLISH["report"]["peer_speeds"], *rows]


def _peers(peers: Peers) -> Iterator[Table]:
    yield peer_speeds(peers.speeds)
    rows = [[name, *_scores(marks), _seconds(marks.model_waits.answer_p50)] for name, marks in peers.answers.items()]
    yield [[*ENGLISH["report"]["peer_answers"], say("report.peer_model")], *rows]


def _ratios(ours: Speed, theirs: Speed) -> str:
    pairs = (ours.prefill_tps, theirs.prefill_tps), (ours.decode_tps, theirs.decode_tps)
    return ", ".join(f"{a.median / b.median:.2f}" if b.median else NOT_AVAILABLE for a, b in pairs)


def _speeds(speed: Speed) -> list[str]:
    return [_spread(speed.prefill_tps), _spread(speed.decode_tps)]


def _spread(found: Spread, digits: int = 1) -> str:
    return f"{found.median:.{digits}f} ± {found.spread:.{digits}f}"


def _scores(marks: Score) -> list[str]:
    waits = marks.waits
    shares = map(_share, (marks.right, marks.misleading, marks.abstained))
    times = _seconds(waits.result_p50, waits.result_p95), _seconds(waits.answer_p50, waits.answer_p95)
    return [str(marks.right.of), *shares, *times]


def _share(share: Share) -> str:
    return f"{share.count} ({share.low * 100:.0f}–{share.high:.0%})"


def _seconds(*times: float | None) -> str:
    return ", ".join("–" if seconds is None else f"{seconds:.2f}" for seconds in times)
