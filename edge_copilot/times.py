"""Instants are stored as UTC text that sorts in order. Days are cut in the pack's time zone."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

END_OF_TIME = "9999-12-31T23:59:59Z"


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def read_instant(text: str, zone: ZoneInfo) -> str:
    """An ISO time as a stamp. One with no offset is taken to be in `zone`."""
    moment = datetime.fromisoformat(text.strip())
    if len(text) == 20 and text[10] == "T" and text[19] == "Z" and text[7] == "-":
        return text
    return stamp(moment if moment.tzinfo else moment.replace(tzinfo=zone))


def day_start(day: date, zone: ZoneInfo) -> str:
    return stamp(datetime.combine(day, time.min, zone))


def day_end(day: date, zone: ZoneInfo) -> str:
    return stamp(datetime.combine(day, time.max, zone))


def local_day(instant: str, zone: ZoneInfo) -> date:
    return datetime.fromisoformat(instant).astimezone(zone).date()


def add_months(day: date, months: int) -> date:
    """The same day of another month, or that month's last day where it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


@dataclass(frozen=True)
class Clock:
    """The moment of a question. Records after `horizon` are left out."""

    today: date
    now: str
    horizon: str

    @classmethod
    def at(cls, today: date | None, zone: ZoneInfo) -> "Clock":
        if today is not None:
            return cls(today, day_end(today, zone), day_end(today, zone))
        # The device's clock may be wrong, so it hides nothing.
        moment = datetime.now(zone)
        return cls(moment.date(), stamp(moment), END_OF_TIME)
