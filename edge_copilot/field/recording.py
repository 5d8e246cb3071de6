"""Adding a record: read it, check it, save it, then say what the rules make of it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.field.checks import check, linked, read_values
from edge_copilot.field.consequences import tell_consequences
from edge_copilot.field.desk import Desk, content_of, new_id, say
from edge_copilot.field.forms import Record, Sheet, find_sheet
from edge_copilot.field.photos import keep_photos, photo_meta, photos_in
from edge_copilot.field.positions import POSITION, nearest_assets, split_position
from edge_copilot.field.replies import Reply
from edge_copilot.field.values import read_value, shown, when
from edge_copilot.formatting import format_number
from edge_copilot.store.log import RECORD, Change
from edge_copilot.store.overlays import with_values
from edge_copilot.store.rows import dig
from edge_copilot.times import read_instant, stamp

FAR_KILOMETRES = 1.0


def record(desk: Desk, topic: str, given: Mapping[str, object], photos: Sequence[Path] = ()) -> Answer:
    sheet = find_sheet(desk.pack, topic)
    given, position = split_position(sheet, given)
    values = read_values(desk, sheet, given)
    if not photos and not {c for c, value in values.items() if value is not None} - {sheet.asset, sheet.source.time}:
        raise InputError(f"There is nothing to record. Give FIELD=VALUE for some of: {', '.join(sheet.slots)}.")
    key, values = new_id(sheet.form.prefix), _completed(desk, sheet, values)
    content = with_values({sheet.source.key: key}, values) | position
    check(desk, sheet, content, sheet.slots)
    observed = desk.now
    if sheet.source.time:
        observed = datetime.fromisoformat(read_instant(dig(content, sheet.source.time), desk.pack.zone))
    if sheet.form.saved and desk.now - observed > timedelta(days=1):
        content[sheet.form.saved] = stamp(desk.now)
    files = keep_photos(desk.store.home, photos)
    if files:
        content[sheet.form.photos] = files
    meta = photo_meta(photos_in(sheet, content))
    desk.write("record", [Change(RECORD, sheet.source.name, key, content_of(content), meta=meta)])

    reply = Reply(desk, key)
    told = [f"{sheet.slots[c].title} {shown(desk.pack, sheet.slots[c], v)}" for c, v in values.items() if v is not None]
    told += [say("photos" if len(files) > 1 else "photo", count=len(files))] if files else []
    reply.add(say("saved", noun=sheet.topic.noun, id=key, values=", ".join(told)))
    with reply.afterwards():
        reply.add(*_doubts(desk, sheet, content, observed))
        triggered = tell_consequences(reply, sheet, key, content)
        reply.add(say("nobody_told" if triggered else "this_device"))
    return reply.answer()


def _completed(desk: Desk, sheet: Sheet, given: Record) -> Record:
    """Every column in the form's order, with the time, the author, the asset and the defaults filled in."""
    values = {column: given.get(column) for column in sheet.slots}
    time, author = sheet.source.time, sheet.form.author
    if time and not values.get(time):
        values[time] = read_value(desk, sheet.slots[time], desk.now)
    if author and not values.get(author):
        values[author] = desk.user or None
    day = when(desk.pack, str(values[time]))[:10] if time else desk.today.isoformat()
    for column, slot in sheet.slots.items():
        if sheet.asset and not values[sheet.asset]:
            values[sheet.asset] = linked(desk, slot, values[column], desk.pack.assets.field) or None
        if values[column] is None and slot.input.default:
            values[column] = read_value(desk, slot, slot.input.default.replace("{day}", day))
    return values


def _doubts(desk: Desk, sheet: Sheet, content: Record, observed: datetime) -> Iterator[str]:
    """What looks wrong but may be right, and so must not cost the record."""
    pack = desk.pack
    if observed - desk.now > timedelta(minutes=10):
        yield say("in_future", now=when(pack, stamp(desk.now)))
    if desk.user and pack.people and desk.user not in desk.session.names.get(pack.people, {}):
        yield say("unknown_user", user=desk.user)
    if POSITION in content and sheet.asset:
        asset, near = content[sheet.asset], nearest_assets(desk, **content[POSITION])
        away = next((kilometres for kilometres, key in near if key == asset), 0)
        if away > FAR_KILOMETRES:
            nearest, distance = near[0][1], format_number(round(away, 1), "km")
            doubt = "far_away" if nearest == asset else "nearer_another"
            yield say(doubt, distance=distance, asset=asset, nearest=nearest)
