"""Where a record was made, and which assets are near it."""

import math
import re
from collections.abc import Mapping

from edge_copilot.errors import InputError
from edge_copilot.field.desk import Desk
from edge_copilot.field.forms import Record, Sheet, general_words
from edge_copilot.store.database import quoted

POSITION = "position"
_EARTHS_DIAMETER = 12_742


def has_own_position(sheet: Sheet) -> bool:
    return any(slot.field.type in ("lat", "lon") for slot in sheet.slots.values())


def split_position(sheet: Sheet, given: Mapping[str, object]) -> tuple[dict[str, object], Record]:
    """Any record can say where it was made, unless its form has a position of its own."""
    if has_own_position(sheet):
        return dict(given), {}
    parts = {word: part for part in (POSITION, "lat", "lon") for word in general_words(part)}
    place = {parts[name.lower()]: text for name, text in given.items() if name.lower() in parts}
    rest = {name: text for name, text in given.items() if name.lower() not in parts}
    return rest, {POSITION: _read_position(place)} if place else {}


def _read_position(place: dict[str, object]) -> dict[str, float]:
    text = str(place[POSITION]) if POSITION in place else f"{place.get('lat')},{place.get('lon')}"
    match = re.fullmatch(r"([-+]?\d+(?:\.\d+)?)(?:, ?| )([-+]?\d+(?:\.\d+)?)", text.replace("−", "-").strip("()[] "))
    if not match or abs(float(match[1])) > 90 or abs(float(match[2])) > 180:
        raise InputError(f"A position is latitude and longitude in degrees, as in 31.95,-102.18, not {text[:40]!r}.")
    return {"lat": float(match[1]), "lon": float(match[2])}


def nearest_assets(desk: Desk, lat: float, lon: float) -> list[tuple[float, str]]:
    """Kilometres and ids, nearest first."""
    topic = desk.pack.topics[desk.pack.assets.topic]
    axes = {field.type: f"t.{quoted(name)}" for name, field in topic.fields.items()}
    if "lat" not in axes or "lon" not in axes:
        return []
    places = desk.rows(topic.name, f"{axes['lat']} + {axes['lon']} IS NOT NULL", ["t.id", axes["lat"], axes["lon"]])
    return sorted((_kilometres(lat, lon, north, east), key) for key, north, east in places)


def _kilometres(*degrees: float) -> float:
    """Between two positions, by the haversine formula."""
    lat, lon, other_lat, other_lon = map(math.radians, degrees)
    north, east = math.sin((other_lat - lat) / 2), math.sin((other_lon - lon) / 2)
    return _EARTHS_DIAMETER * math.asin(min(1, math.sqrt(north**2 + math.cos(lat) * math.cos(other_lat) * east**2)))
