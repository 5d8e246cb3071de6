"""What a form on a screen needs besides its sheet: the last readings, the records to link to, and draft photos."""

import os
import re
import secrets
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.field.desk import Desk
from edge_copilot.field.forms import Sheet, Slot
from edge_copilot.field.values import when
from edge_copilot.formatting import format_number
from edge_copilot.store.database import quoted
from edge_copilot.store.rows import column_name

_MOST_LINKED = 200


def last_readings(desk: Desk, sheet: Sheet, asset: str) -> dict[str, str]:
    """For each number in the asset's newest record, its value and date."""
    numbers = [slot for slot in sheet.slots.values() if slot.type == "number"]
    if not (asset and numbers and sheet.asset and sheet.source.time):
        return {}
    time, link, *columns = (
        quoted(column_name(c)) for c in (sheet.source.time, sheet.asset, *(s.column for s in numbers))
    )
    sql = f"""SELECT {time}, {", ".join(columns)} FROM source_{sheet.source.name} WHERE {link} = :asset
        ORDER BY {time} DESC LIMIT 1"""
    return {
        slot.column: f"{format_number(value, slot.field.unit)} on {when(desk.pack, at)[:10]}"
        for at, *values in desk.session.fetch(sql, {"asset": asset, "horizon": desk.session.clock(desk.day).horizon})
        for slot, value in zip(numbers, values, strict=True)
        if value is not None
    }


def link_options(desk: Desk, slot: Slot, asset: str) -> list[tuple[str, str]]:
    """Labels and ids: every entity, or the asset's newest records."""
    topic = desk.pack.topics[slot.field.link]
    if topic.entity:
        return [(key if name == key else f"{key}, {name}", key) for key, name in desk.session.names[topic.name].items()]
    link = desk.pack.assets.field
    where = f"t.{quoted(link)} = :asset" if link in topic.fields else "1"
    at = "t.at" if topic.dated else "''"
    rows = desk.rows(topic.name, f"{where} ORDER BY 2 DESC LIMIT {_MOST_LINKED}", ["t.id", at], asset=asset)
    return [(f"{key}, {when(desk.pack, moment)}" if moment else key, key) for key, moment in rows]


def draft_photo(home: Path, name: str) -> Path:
    return home / "draft-photos" / name


def keep_draft_photo(home: Path, data: bytes, suffix: str) -> str:
    """Outside the shared store, which sync would send."""
    if not data:
        raise InputError("That photo is empty.")
    name = secrets.token_hex(8) + (suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,5}", suffix) else "")
    path = draft_photo(home, name)
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return name
