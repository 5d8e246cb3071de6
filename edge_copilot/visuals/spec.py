"""Which visuals fit a result's shape, and which of them to show."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from edge_copilot.query.result import Column, Result
from edge_copilot.visuals.cells import cells, is_number

# As many series as there are colours that colour-blind readers can tell apart.
MAX_SERIES = 6


@dataclass(frozen=True)
class Visual:
    """A type, and the name of the column that plays each role. `x` holds the labels even where bars lie flat."""

    type: str
    x: str | None = None
    y: str | None = None
    series: str | None = None
    value: str | None = None
    lat: str | None = None
    lon: str | None = None
    color: str | None = None
    label: str | None = None

    def to_json(self) -> dict[str, str]:
        return {role: name for role, name in asdict(self).items() if name is not None}


class _Misfit(Exception):
    """What the visual needs and the result lacks."""


def _with_role(result: Result, *roles: str) -> list[Column]:
    return [column for column in result.columns if column.role in roles]


def _with_kind(result: Result, *kinds: str) -> list[Column]:
    return [column for column in result.columns if column.kind in kinds]


def _name(columns: list[Column]) -> str | None:
    return columns[0].name if columns else None


def _variety(result: Result, column: Column) -> int:
    return len(set(cells(result, column.name)))


def _measure(result: Result) -> Column:
    numbers = [column for column in _with_kind(result, "number") if column.role in ("measure", "detail")]
    if not numbers:
        raise _Misfit("a column of numbers")
    return min(numbers, key=lambda column: column.role != "measure")


def _axes(result: Result) -> list[Column]:
    """The groups, with time first, and otherwise the one with more values first."""
    return sorted(_with_role(result, "group"), key=lambda column: (column.kind != "bucket", -_variety(result, column)))


def _two_groups(result: Result) -> list[Column]:
    if len(groups := _axes(result)) != 2:
        raise _Misfit("totals by two groups")
    return groups


def _card(result: Result) -> Visual:
    if result.value is not None:
        return Visual("card", value=_name(_with_role(result, "measure")))
    if len(result.rows) > 1:
        raise _Misfit("one number or one row")
    return Visual("card", value=_name(_with_role(result, "measure")), label=_name(_with_role(result, "key", "group")))


def _line(result: Result) -> Visual:
    groups = _axes(result)
    times = [column for column in groups or result.columns if column.kind in ("bucket", "date", "time")]
    if not times:
        raise _Misfit("dates or periods")
    # A list's first linked id says whose readings these are. One line through several things' readings would mislead.
    owners = [column for column in _with_kind(result, "id") if column.role == "detail"][:1]
    others = [column for column in groups if column != times[0]] if groups else owners
    series = [column for column in others if groups or _variety(result, column) > 1]
    return Visual("line", x=times[0].name, y=_measure(result).name, series=_name(series))


def _bar(result: Result) -> Visual:
    labels = _axes(result) or _with_role(result, "key")
    if not labels:
        raise _Misfit("a group or an id for each bar")
    return Visual("bar", x=labels[0].name, y=_measure(result).name, series=_name(labels[1:]))


def _stacked_bar(result: Result) -> Visual:
    first, second = _two_groups(result)
    measure = _measure(result)
    if not measure.additive:
        raise _Misfit("numbers that can be added up, such as sums or counts")
    if any(is_number(cell) and cell < 0 for cell in cells(result, measure.name)):
        raise _Misfit("numbers that are not negative")
    return Visual("stacked_bar", x=first.name, y=measure.name, series=second.name)


def _map(result: Result) -> Visual:
    lat, lon = _name(_with_kind(result, "lat")), _name(_with_kind(result, "lon"))
    if not lat or not lon:
        raise _Misfit("a latitude and a longitude")
    if len(_with_role(result, "group")) > 1:
        raise _Misfit("one total for each place")
    categories = [column for column in _with_kind(result, "category", "bool") if column.role == "detail"]
    measures = [column for column in _with_role(result, "measure") if column.kind == "number"]
    color = measures or sorted(categories, key=lambda column: _variety(result, column) < 2)
    return Visual("map", lat=lat, lon=lon, color=_name(color), label=_name(_with_role(result, "key", "group")))


def _heatmap(result: Result) -> Visual:
    first, second = _two_groups(result)
    # Time runs across. Otherwise the longer group runs down, where its labels have room.
    across, down = (first, second) if first.kind == "bucket" else (second, first)
    return Visual("heatmap", x=across.name, y=down.name, value=_measure(result).name)


_FITTERS: dict[str, Callable[[Result], Visual]] = {
    "card": _card,
    "table": lambda _: Visual("table"),
    "line": _line,
    "bar": _bar,
    "stacked_bar": _stacked_bar,
    "map": _map,
    "heatmap": _heatmap,
}
VISUAL_TYPES = tuple(_FITTERS)


def choose_visual(result: Result, asked: str | None = None) -> tuple[Visual, str | None]:
    """The visual to show. When the asked type does not fit, that is the table, with the reason."""
    if asked is None:
        fitting = {visual.type: visual for visual in fitting_visuals(result)}
        return next(fitting[name] for name in (*_preferences(result), "table") if name in fitting), None
    if asked not in _FITTERS:
        return Visual("table"), f"There is no visual called {asked!r}. The types are {', '.join(VISUAL_TYPES)}."
    try:
        return _FITTERS[asked](result), None
    except _Misfit as need:
        name = {"line": "line chart", "bar": "bar chart", "stacked_bar": "stacked bar chart"}.get(asked, asked)
        return Visual("table"), f"A {name} needs {need}, so this is shown as a table."


def fitting_visuals(result: Result) -> list[Visual]:
    """Every way in which the result can be drawn, in the order of `VISUAL_TYPES`."""
    chosen = (choose_visual(result, name) for name in VISUAL_TYPES)
    return [visual for visual, reason in chosen if reason is None]


def _preferences(result: Result) -> tuple[str, ...]:
    groups = _axes(result)
    if result.value is not None:
        return ("card",)
    if not result.rows or (result.quotations and not groups and not _with_kind(result, "number", "category")):
        return ()
    if len(result.rows) == 1:
        return ("card",)
    if not groups:
        return ("map",)
    over_time = groups[0].kind == "bucket" and _variety(result, groups[0]) > 2
    if len(groups) == 1:
        return ("line", "bar") if over_time else ("bar",)
    if _variety(result, groups[1]) > MAX_SERIES:
        return ("heatmap",)
    return ("stacked_bar", "line") if over_time else ("stacked_bar", "heatmap")
