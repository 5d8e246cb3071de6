"""A result's numbers laid out by one or two columns, cut down to what a chart can show."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from edge_copilot.query.result import Cell, Result
from edge_copilot.visuals.cells import cells, column, heading, is_number, labels
from edge_copilot.visuals.periods import periods_of


@dataclass
class Axis:
    labels: list[str]
    # Where each of the column's values is drawn. Values that were cut are absent.
    places: dict[Cell, int]
    # The places to label, which on a long run of periods is not all of them.
    ticks: list[int]
    is_time: bool = False
    # Whether the last place stands for all the values that were cut.
    pooled: bool = False
    note: str | None = None


def axis(
    result: Result, name: str | None, measure: str | None, limit: int, periods: int = 0, pool: bool = False
) -> Axis:
    """The `limit` values that matter most, or the last `periods` periods. `pool` gathers the rest into one."""
    values = cells(result, name)
    if name is None:
        return Axis([""], {None: 0}, [0])
    by = column(result, name)
    if by.kind == "bucket" and (over_time := _time_axis(values, periods or limit)):
        return over_time
    numbers: dict[Cell, list[float]] = defaultdict(list)
    for value, number in zip(values, cells(result, measure), strict=True):
        numbers[value] += [number] if is_number(number) else []
    combine = sum if column(result, measure).additive else fmean
    sizes = {value: combine(found) for value, found in numbers.items() if found}
    # A result sorted upwards was asked for that way ("the cheapest"), so its lowest are the ones to keep.
    in_order = list(sizes.values())
    rising = len(numbers) == len(values) and in_order == sorted(in_order) and len(set(in_order)) > 1
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=not rising) + [
        value for value in numbers if value not in sizes
    ]
    kept = ranked if len(ranked) <= limit else ranked[: limit - pool]
    found = Axis(labels(kept, by, result), {value: place for place, value in enumerate(kept)}, [])
    if pool and (rest := ranked[len(kept) :]):
        found.labels.append(f"{len(rest):,} others")
        found.pooled = True
        found.places.update(dict.fromkeys(rest, len(kept)))
    elif len(kept) < len(ranked):
        found.note = (
            f"{heading(by)}: only the {len(kept)} {'lowest' if rising else 'highest'} of {len(ranked):,} are drawn."
        )
    found.ticks = list(range(len(found.labels)))
    return found


def _time_axis(values: list[Cell], limit: int) -> Axis | None:
    periods = periods_of(values)
    if periods is None:
        return None
    indexes = {value: periods.index(str(value)) for value in values if value is not None}
    start, last = min(indexes.values()), max(indexes.values())
    first = max(start, last - limit + 1)
    notes = [f"Only the last {limit} of {last - start + 1:,} periods are drawn."] if first > start else []
    notes += ["Rows with no date are not drawn."] if None in values else []
    return Axis(
        labels=[periods.label(index) for index in range(first, last + 1)],
        places={value: index - first for value, index in indexes.items() if index >= first},
        ticks=[index - first for index in periods.ticks(first, last)],
        is_time=True,
        note=" ".join(notes) or None,
    )


def totals(result: Result, measure: str | None, *axes: tuple[str | None, Axis]) -> dict[tuple[int, ...], float]:
    """The number at each combination of places. Only pooled values ever share one, and those can be added."""
    found: dict[tuple[int, ...], float] = defaultdict(float)
    for number, *values in zip(cells(result, measure), *(cells(result, name) for name, _ in axes), strict=True):
        pairs = list(zip(values, (along for _, along in axes), strict=True))
        if is_number(number) and all(value in along.places for value, along in pairs):
            found[tuple(along.places[value] for value, along in pairs)] += number
    return dict(found)
