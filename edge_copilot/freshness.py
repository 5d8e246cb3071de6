"""How old this device's copy of the shared data is."""

from datetime import datetime, timedelta

from edge_copilot.datafiles import wording
from edge_copilot.formatting import format_number
from edge_copilot.store.database import transaction
from edge_copilot.store.shared import Store
from edge_copilot.times import stamp

STALE_AFTER = timedelta(days=1)


def last_sync(store: Store) -> str | None:
    """By this device's clock, when the last sync that brought the records up to date began."""
    found: str | None = store.log.setting("last sync")
    return found


def note_sync(store: Store, started: datetime, *, complete: bool) -> None:
    with transaction(store.db):
        store.log.set_setting("last sync", stamp(started))
        store.log.set_setting("last sync incomplete", not complete)


def staleness(store: Store, now: str | datetime) -> str:
    """What an answer should add if the last sync is over a day old, or could not fetch every record. Else empty."""
    if (synced := last_sync(store)) is None:
        return ""
    said = wording(__package__, "freshness.toml")
    age = (datetime.fromisoformat(now) if isinstance(now, str) else now) - datetime.fromisoformat(synced)
    sentences = [said["stale"].format(age=span_in_words(age))] if age > STALE_AFTER else []
    if store.log.setting("last sync incomplete"):
        sentences.append(said["incomplete"])
    return " ".join(sentences)


def span_in_words(span: timedelta) -> str:
    for unit in ("days", "hours"):
        if count := span // timedelta(**{unit: 1}):
            return format_number(count, unit)
    return format_number(span // timedelta(minutes=1), "minutes")
