"""Numbers and cells as people read them. Headlines, tables and charts all write them this way."""

import sys
from datetime import UTC, datetime, tzinfo
from decimal import ROUND_HALF_UP, Context, Decimal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from edge_copilot.query.result import Cell, Column, Result

MISSING = "—"

_PATTERNS = {"USD": "${}", "%": "{}%"}
_SINGULAR = {"days": "day", "hours": "hour", "minutes": "minute", "weeks": "week", "months": "month", "years": "year"}
# Wide enough for the largest float. Halves round up, as people do it.
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def format_number(value: int | float, unit: str | None = None) -> str:
    """Thousands separators and at most two decimals, with more only where a non-zero would otherwise read as 0."""
    if not abs(value) <= sys.float_info.max:
        return MISSING
    exact = Decimal(str(abs(value)))
    rounded = exact.quantize(Decimal("0.01"), context=_ROUNDING)
    if exact and not rounded:
        rounded = exact.quantize(Decimal(1).scaleb(exact.adjusted() - 1), context=_ROUNDING)
    whole, _, fraction = f"{rounded:,f}".partition(".")
    fraction = fraction.rstrip("0")
    if fraction and unit == "USD":
        fraction = fraction.ljust(2, "0")
    digits = f"{whole}.{fraction}" if fraction else whole
    sign = "-" if value < 0 else ""
    if not unit:
        return sign + digits
    if unit in _PATTERNS:
        return sign + _PATTERNS[unit].format(digits)
    return f"{sign}{digits} {_SINGULAR.get(unit, unit) if digits == '1' else unit}"


def format_cell(cell: Cell, column: Column, result: Result) -> str:
    if cell is None:
        return MISSING
    # SQLite hands truth values back as 0 and 1.
    if isinstance(cell, bool) or (column.kind == "bool" and cell in (0, 1)):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        if column.kind in ("lat", "lon"):
            return f"{cell:.5f}"
        # A year or a numeric id takes no thousands separator.
        return format_number(cell, column.unit) if column.kind == "number" else str(cell)
    if column.kind == "category":
        return cell.replace("_", " ")
    if column.kind in ("date", "time") and (moment := local_time(cell, result.timezone)):
        return moment.date().isoformat() if column.kind == "date" else f"{moment:%Y-%m-%d %H:%M %Z}"
    return cell


def local_time(text: str, timezone: str) -> datetime | None:
    """An ISO time in the given zone, or None for a bare date or other text. With no offset it is already local."""
    if len(text) <= len("2027-01-14"):
        return None
    zone = _zone(timezone)
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    except (ValueError, OverflowError):
        return None


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        # Still true, since a time is always shown with the zone that it is in.
        return UTC
