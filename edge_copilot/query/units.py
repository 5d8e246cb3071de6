"""A number in a field's unit, and a result in the units that its reader prefers."""

from edge_copilot.documents.quantities import convert
from edge_copilot.packs import Field

# Scales with different zeros: each as a factor and an offset from the first.
SCALES = {"°C": (1.0, 0.0), "°F": (1.8, 32.0)}


def rescaled(value: float, unit: str, wanted: str, *, difference: bool = False) -> float | None:
    """The same amount in another unit, if the two measure the same thing."""
    if unit == wanted or unit not in SCALES or wanted not in SCALES:
        return convert(value, unit, wanted)
    (factor, zero), (wanted_factor, wanted_zero) = SCALES[unit], SCALES[wanted]
    return round((value - zero * (not difference)) / factor * wanted_factor + wanted_zero * (not difference), 6)


def converted(value: float, unit: str, field: Field) -> float | None:
    return rescaled(value, unit, field.unit, difference=field.difference)
