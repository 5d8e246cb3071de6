"""Numbers over time."""

from collections import defaultdict
from datetime import date, datetime
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num

from edge_copilot.formatting import local_time
from edge_copilot.query.result import Cell, Result
from edge_copilot.visuals.cells import cells, column, heading, is_number, titled
from edge_copilot.visuals.drawing.page import Page
from edge_copilot.visuals.drawing.style import BACKING, COLOURS, MARKERS, amount, number_axis
from edge_copilot.visuals.grid import axis
from edge_copilot.visuals.periods import Periods, periods_of
from edge_copilot.visuals.spec import MAX_SERIES, Visual

Point = tuple[float, float]


def draw_line(page: Page, result: Result, visual: Visual) -> None:
    measure, time = column(result, visual.y), column(result, visual.x)
    periods = periods_of(cells(result, visual.x)) if time.kind == "bucket" else None
    series = axis(result, visual.series, visual.y, MAX_SERIES)
    # Records of many different things have no line to follow, so each is a dot and none is left out.
    loose = time.role != "group" and series.note is not None
    lines: dict[int, list[Point]] = defaultdict(list)
    skipped = 0
    for when, value, owner in zip(*(cells(result, name) for name in (visual.x, visual.y, visual.series)), strict=True):
        position = _position(when, periods, result.timezone)
        if position is None or not is_number(value):
            skipped += 1
        elif loose or owner in series.places:
            lines[0 if loose else series.places[owner]].append((position, value))
    if not lines:
        page.message("No dated values are recorded")
        return
    page.note("Each dot is one row." if loose else series.note)
    page.note(
        f"Not drawn, for lack of a date or a value: {skipped:,} of {len(result.rows):,} rows." if skipped else None
    )
    if visual.series and not loose:
        entries = [(series.labels[place], COLOURS[place], MARKERS[place]) for place in sorted(lines)]
        page.legend(heading(column(result, visual.series)), entries)
    page.caption(titled(measure))
    axes = page.axes(3.4, left=0.65, right=0.3, below=0.3 if periods else 0.42)
    bridged = [_plot(axes, sorted(points), place, periods is not None, loose) for place, points in lines.items()]
    if any(bridged):
        page.note("A dotted line crosses periods with no value.")
    positions, values = zip(*(point for points in lines.values() for point in points), strict=True)
    _time_scale(axes, min(positions), max(positions), periods)
    if measure.additive and min(values) >= 0:
        axes.set_ylim(0, max(values) * 1.1 or 1)
    axes.grid(axis="y")
    number_axis(axes.yaxis, measure, list(values))
    if len(lines) == 1:
        value, position = max(zip(values, positions, strict=True))
        axes.annotate(
            amount(value, measure), (position, value), (0, 7), textcoords="offset points", ha="center", bbox=BACKING
        )
    if time.kind == "time":
        page.note(f"Times are in {result.timezone}.")


def _position(cell: Cell, periods: Periods | None, timezone: str) -> float | None:
    if cell is None:
        return None
    if periods:
        return periods.index(str(cell))
    try:
        moment = local_time(str(cell), timezone) or datetime.fromisoformat(str(cell))
    except ValueError:
        return None
    # Placeholder dates such as 9999-12-31 would push the axis off the calendar.
    return _days(moment.replace(tzinfo=None)) if 1000 <= moment.year <= 9000 else None


def _days(moment: date) -> float:
    return float(date2num(moment))  # type: ignore[no-untyped-call]


def _plot(axes: Axes, points: list[Point], place: int, bucketed: bool, loose: bool) -> bool:
    """Draw one series, and say whether it has gaps. A gap is not a zero: the result may have been filtered."""
    color = COLOURS[place]
    runs = [[points[0]]]
    for before, after in pairwise(points):
        if bucketed and after[0] - before[0] > 1:
            axes.plot(*zip(before, after, strict=True), color=color, lw=1.1, ls=(0, (1, 2.5)))
            runs.append([])
        runs[-1].append(after)
    for run in [] if loose else runs:
        axes.plot(*zip(*run, strict=True), color=color, lw=1.8 if len(points) <= 60 else 1.1)
    dots = points if loose or len(points) <= 60 else [run[0] for run in runs if len(run) == 1]
    if dots:
        alpha = 0.55 if len(dots) > 60 else 1
        xs, ys = zip(*dots, strict=True)
        axes.plot(xs, ys, color=color, ls="", marker=MARKERS[place], ms=5, mew=0, alpha=alpha, clip_on=False)
    return len(runs) > 1


def _time_scale(axes: Axes, first: float, last: float, periods: Periods | None) -> None:
    padding = (last - first) * 0.03 or 3
    axes.set_xlim(first - padding, last + padding)
    axes.set_ymargin(0.1)
    if periods:
        ticks = periods.ticks(int(first), int(last))
        axes.set_xticks(ticks, [periods.label(tick) for tick in ticks])
        return
    locator = AutoDateLocator(minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    # Every tick says enough to be read alone, in place of a year in the corner that is true only of the last.
    formats = ["%Y", "%b\n%Y", "%d %b\n%Y", "%H:%M\n%d %b", "%H:%M\n%d %b", "%H:%M:%S"]
    formatter = ConciseDateFormatter(locator, formats=formats, zero_formats=formats, show_offset=False)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_formatter(formatter)
