"""GeoJSON's features and geometries as records with a latitude and a longitude."""

from collections.abc import Iterator
from typing import Any

_PLACE = ("latitude", "longitude")


def feature_record(record: dict[str, Any]) -> dict[str, Any]:
    """A feature's properties and place, or a geometry's place. Any other record is returned as it is."""
    if "type" not in record:
        # ArcGIS writes a feature's properties as its attributes.
        plain = record.keys() <= {"attributes", "geometry"} and isinstance(record.get("attributes"), dict)
        return record["attributes"] | _arcgis_place(record.get("geometry")) if plain else record
    if record["type"] == "Point" and record.keys() <= {"type", "coordinates", "properties"}:
        return _place(record)
    if record["type"] != "Feature" or not isinstance(properties := record.get("properties") or {}, dict):
        return record
    names = {name.lower() for name, value in properties.items() if value is not None}
    own_id = {"id": record["id"]} if "id" in record and "id" not in names else {}
    place = {} if names.issuperset(_PLACE) else _place(record.get("geometry"))
    return (
        own_id | {name: value for name, value in properties.items() if not (place and name.lower() in _PLACE)} | place
    )


def _arcgis_place(geometry: Any) -> dict[str, float]:
    place = _place([geometry.get("x"), geometry.get("y")]) if isinstance(geometry, dict) else {}
    return place if place and abs(place["latitude"]) <= 90 and abs(place["longitude"]) <= 180 else {}


def _place(geometry: Any) -> dict[str, float]:
    """A point, or the middle of the box around a line or an area."""
    positions = list(_positions(geometry))
    if not positions:
        return {}
    longitudes, latitudes = zip(*positions, strict=True)
    return {"latitude": (min(latitudes) + max(latitudes)) / 2, "longitude": (min(longitudes) + max(longitudes)) / 2}


def _positions(part: Any) -> Iterator[tuple[float, float]]:
    if isinstance(part, dict):
        yield from _positions(part.get("coordinates") or part.get("geometries"))
    elif isinstance(part, list) and len(part) > 1 and all(type(number) in (int, float) for number in part[:2]):
        if max(abs(part[0]), abs(part[1])) < 1e9:
            yield part[0], part[1]
    elif isinstance(part, list):
        for inner in part:
            yield from _positions(inner)
