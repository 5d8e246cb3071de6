"""The comparison as one HTML file that needs nothing else."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files

from jinja2 import Environment
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edge_bench.device import report
from edge_bench.device.comparing import Comparison, Row, table
from edge_bench.device.scoring import score
from edge_bench.device.thresholds import Day
from edge_bench.device.words import label, say

# Beyond this a chart can't be read. The tables hold every result.
_MOST_BARS, _MOST_LINES = 40, 10
_BLUE = "#0072b2"
Bar = tuple[float, float, float]  # a value, and how far its uncertainty reaches below and above


def html(comparison: Comparison, day: Day) -> bytes:
    template = Environment(autoescape=True).from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    latest = comparison.latest
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        charts = list(_charts([row for row in latest if row.result.speeds][:_MOST_BARS]))
    return template.render(
        say=say,
        comparison=comparison,
        latest=table(latest),
        history=table(comparison.rows),
        charts=charts,
        details=[(f"{r.device}: {report.heading(r.result)}", list(report.blocks(r.judged, day))) for r in latest],
    ).encode(errors="replace")


def _charts(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    """Each with its title, as a data address."""

    def speed(name: str) -> Callable[[Row], Bar]:
        def bar(row: Row) -> Bar:
            found = getattr(row.result.speeds[0], name)
            return found.median, found.spread, found.spread

        return bar

    def accuracy(row: Row) -> Bar:
        right = score(row.result.cases).right
        share = right.share or 0
        return 100 * share, 100 * (share - right.low), 100 * (right.high - share)

    def wait(row: Row) -> Bar:
        return row.judged.figures["answer_p95"] or 0, 0, 0

    if not rows:
        return
    yield say("report.accuracy_chart"), _bars(rows, {"%": accuracy})
    yield say("report.wait_chart"), _bars(rows, {"s": wait})
    yield say("report.speed_chart"), _bars(rows, {label(n): speed(n) for n in ("prefill_tps", "decode_tps")})
    if sustained := [row for row in rows if row.result.sustained][:_MOST_LINES]:
        yield say("report.sustained_chart"), _lines(sustained)


def _bars(rows: Sequence[Row], panels: dict[str, Callable[[Row], Bar]]) -> str:
    figure = Figure(figsize=(9, 0.8 + 0.45 * len(rows)), layout="constrained")
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (name, bar) in zip(grid, panels.items(), strict=True):
        values, *reaches = zip(*map(bar, rows), strict=True)
        errors = [list(map(abs, reach)) for reach in reaches]
        axes.bar_label(axes.barh(range(len(rows)), values, 0.6, xerr=errors, color=_BLUE), fmt="%.1f", padding=4)
        axes.margins(x=0.18)
        _finish(axes, name)
    grid[0].set_yticks(range(len(rows)), map(_name, rows), fontsize=9, parse_math=False)
    grid[0].invert_yaxis()
    return _address(figure)


def _lines(rows: Sequence[Row]) -> str:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    axes = figure.subplots()
    for row in rows:
        moments = row.result.sustained.moments if row.result.sustained else ()
        axes.plot([moment.seconds / 60 for moment in moments], [moment.decode_tps for moment in moments])
    axes.set_ylim(0, axes.get_ylim()[1] * 1.1)
    for text in figure.legend(axes.lines, list(map(_name, rows)), loc="outside right center", fontsize=9).get_texts():
        text.set_parse_math(False)
    _finish(axes, say("report.minutes"))
    return _address(figure)


def _name(row: Row) -> str:
    device, _, model, backend, *_ = ("".join(filter(str.isprintable, name))[:32] for name in row.names())
    return f"{device}\n{model}, {backend}"


def _finish(axes: Axes, name: str) -> None:
    axes.set_xlabel(name)
    axes.spines[["top", "right"]].set_visible(False)


def _address(figure: Figure) -> str:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn.getvalue()).decode()}"
