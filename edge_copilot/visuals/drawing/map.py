"""Places on a plain, true-to-scale plan. It needs no tiles."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from edge_copilot.formatting import format_cell
from edge_copilot.query.result import Cell, Result
from edge_copilot.visuals.cells import cells, column, heading, is_number, labels, plain
from edge_copilot.visuals.drawing.page import Page
from edge_copilot.visuals.drawing.scale import colour_scale
from edge_copilot.visuals.drawing.style import COLOURS, INK, MARKERS, MUTED, OTHER, RULE, WASH
from edge_copilot.visuals.drawing.text import clip, width
from edge_copilot.visuals.spec import MAX_SERIES, Visual

_KM_PER_DEGREE = 111.2
_LEFT, _HEIGHT = 0.75, 5.0
_MAX_LABELS = 30


@dataclass(frozen=True)
class _Place:
    lon: float
    lat: float
    value: Cell
    label: Cell


def draw_map(page: Page, result: Result, visual: Visual) -> None:
    places = _places(result, visual)
    if not places:
        page.message("No locations are recorded")
        return
    if unplaced := len(result.rows) - len(places):
        page.note(f"Not drawn, for lack of a location: {unplaced:,} of {len(result.rows):,} rows.")
    by_number = visual.color is not None and column(result, visual.color).kind == "number"
    layers = (_shades if by_number else _categories)(page, result, visual, places)
    axes = page.axes(_HEIGHT, _LEFT)
    size = 70 if len(places) <= 60 else 24
    for members, color, marker in layers:
        lons, lats = [place.lon for place in members], [place.lat for place in members]
        axes.scatter(lons, lats, size, color=color, marker=marker, edgecolors=MUTED if by_number else "white", lw=0.5)
    _frame(axes, places, page.room - _LEFT)
    if (spots := len({(place.lon, place.lat) for place in places})) < len(places):
        page.note(f"The {len(places):,} rows lie at {spots:,} places, so some marks hide others.")
    if visual.label:
        ranked = [place for members, _, _ in reversed(layers) for place in reversed(members)]
        wanted = ranked if len(places) <= _MAX_LABELS else ranked[: 5 * by_number]
        names = [plain(format_cell(place.label, column(result, visual.label), result)) for place in wanted]
        named = _label(axes, list(zip(wanted, names, strict=True)), places, page.room - _LEFT)
        if 0 < named < len(places):
            page.note("Places are named where there is room." if wanted is ranked else "Some of the highest are named.")


def _places(result: Result, visual: Visual) -> list[_Place]:
    rows = zip(*(cells(result, name) for name in (visual.lon, visual.lat, visual.color, visual.label)), strict=True)
    places = [
        _Place(lon, lat, value, label)
        for lon, lat, value, label in rows
        if is_number(lon) and is_number(lat) and abs(lat) <= 90 and abs(lon) <= 180
    ]
    # Neighbours on either side of the 180th meridian belong together, not at opposite edges.
    if places and all(abs(place.lon) > 90 for place in places) and len({place.lon > 0 for place in places}) == 2:
        return [replace(place, lon=place.lon % 360) for place in places]
    return places


# Places that are drawn alike, with their colours and marker. Later layers lie on top.
_Layer = tuple[list[_Place], list[str], str]


def _shades(page: Page, result: Result, visual: Visual, places: list[_Place]) -> list[_Layer]:
    known = sorted(((place.value, place) for place in places if is_number(place.value)), key=lambda pair: pair[0])
    layers: list[_Layer] = []
    if unknown := [place for place in places if not is_number(place.value)]:
        page.note("White marks have no value.")
        layers.append((unknown, ["white"], "o"))
    if known:
        shade = colour_scale(page, column(result, visual.color), [value for value, _ in known])
        layers.append(([place for _, place in known], [shade(value) for value, _ in known], "o"))
    return layers


def _categories(page: Page, result: Result, visual: Visual, places: list[_Place]) -> list[_Layer]:
    if visual.color is None:
        return [(places, [COLOURS[0]], "o")]
    by = column(result, visual.color)
    ranked = [value for value, _ in Counter(place.value for place in places).most_common()]
    kept = ranked if len(ranked) <= MAX_SERIES else ranked[: MAX_SERIES - 1]
    layers: list[_Layer] = []
    entries = []
    for rank, (value, name) in enumerate(zip(kept, labels(kept, by, result), strict=True)):
        members = [place for place in places if place.value == value]
        layers.append((members, [COLOURS[rank]], MARKERS[rank]))
        entries.append((f"{name} ({len(members):,})", COLOURS[rank], MARKERS[rank]))
    if rest := [place for place in places if place.value not in kept]:
        layers.insert(0, (rest, [OTHER], MARKERS[-1]))
        entries.append((f"Others ({len(rest):,})", OTHER, MARKERS[-1]))
    page.legend(heading(by), entries)
    return layers


def _frame(axes: Axes, places: list[_Place], room: float) -> None:
    """A kilometre is as long across as it is up, at the middle latitude."""
    lons, lats = [place.lon for place in places], [place.lat for place in places]
    lon, lat = (min(lons) + max(lons)) / 2, (min(lats) + max(lats)) / 2
    squeeze = max(math.cos(math.radians(lat)), 0.05)
    spread = max((max(lats) - min(lats)) / _HEIGHT, (max(lons) - min(lons)) * squeeze / room)
    per_inch = max(spread * 1.25, 0.0001) if spread else 0.004
    axes.set_xlim(lon - per_inch * room / squeeze / 2, lon + per_inch * room / squeeze / 2)
    axes.set_ylim(lat - per_inch * _HEIGHT / 2, lat + per_inch * _HEIGHT / 2)
    axes.set_facecolor(WASH)
    axes.grid(color="white", lw=1)
    axes.spines[:].set(visible=True, color=RULE)
    axes.tick_params(length=0, labelsize=8, pad=6)
    for axis, sides, limit in ((axes.xaxis, "EW", 360), (axes.yaxis, "NS", 90)):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda tick, _, s=sides, most=limit: _degrees(tick, s, most)))
    # Over a continent no single scale is true, so none is drawn.
    if per_inch < 3:
        km_per_inch = per_inch * _KM_PER_DEGREE
        power = 10 ** math.floor(math.log10(km_per_inch * 1.3))
        km = max(step * power for step in (1, 2, 5) if step * power <= km_per_inch * 1.3)
        end = 0.025 + km / km_per_inch / room
        axes.plot([0.025, end], [0.035, 0.035], color=INK, lw=1.5, solid_capstyle="butt", transform=axes.transAxes)
        text = f"{km:g} km" if km >= 1 else f"{km * 1000:g} m"
        axes.text(end + 0.01, 0.035, text, size=8, va="center", transform=axes.transAxes)
    axes.text(0.975, 0.965, "↑\nN", color=MUTED, ha="center", va="top", transform=axes.transAxes)


def _degrees(tick: float, sides: str, limit: int) -> str:
    if abs(tick) > limit:
        return ""
    angle = round((float(tick) + 180) % 360 - 180, 6)
    return f"{abs(angle):.9g}°{sides[angle < 0] if angle % 180 else ''}"


def _label(axes: Axes, wanted: list[tuple[_Place, str]], places: list[_Place], room: float) -> int:
    """Name each place on a side where the name covers nothing, and count those named. Boxes are in inches."""
    (west, east), (south, north) = axes.get_xlim(), axes.get_ylim()

    def inches(place: _Place) -> tuple[float, float]:
        return (place.lon - west) / (east - west) * room, (place.lat - south) / (north - south) * _HEIGHT

    # In a crowd no side is free of marks, so names there keep clear only of each other.
    crowded = len(places) > _MAX_LABELS
    taken = [] if crowded else [(x - 0.05, y - 0.05, x + 0.05, y + 0.05) for x, y in map(inches, places)]
    named = 0
    for place, name in wanted:
        name = clip(name, 1.6, 8)
        (x, y), wide = inches(place), width(name, 8)
        for dx, dy in ((0.1, 0), (-0.1 - wide, 0), (-wide / 2, 0.15), (-wide / 2, -0.15)):
            box = (x + dx, y + dy - 0.065, x + dx + wide, y + dy + 0.065)
            clear = not any(box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3] for b in taken)
            if clear and box[0] > 0 and box[2] < room:
                backing = {"fc": "white", "lw": 0, "alpha": 0.85, "pad": 1} if crowded else None
                at = (place.lon, place.lat)
                axes.annotate(
                    name, at, (dx * 72, dy * 72), textcoords="offset points", size=8, va="center", bbox=backing
                )
                taken.append(box)
                named += 1
                break
    return named
