"""From a draft to a record."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from edge_copilot.errors import CopilotError
from edge_copilot.field.desk import Desk
from edge_copilot.field.entry import draft_photo
from edge_copilot.field.forms import Sheet, Slot
from edge_copilot.field.outlook import Outlook, outlook
from edge_copilot.field.positions import POSITION, has_own_position
from edge_copilot.field.values import read_moment
from edge_copilot.memory.kept import Draft, Kept
from edge_copilot.packs import Pack
from edge_copilot.times import stamp

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot


def note_typing(pack: Pack, draft: Draft, slot: Slot, today: date | None) -> None:
    """Keep the time of a change, since the draft may be saved on another day."""
    now = datetime.now(pack.zone)
    moment = stamp(datetime.combine(today, now.timetz()) if today else now)
    if slot.type == "number":
        draft.observed = moment
    elif slot.type in ("date", "time"):
        draft.typed_at[slot.column] = moment


def given(pack: Pack, sheet: Sheet, draft: Draft) -> dict[str, str]:
    """The values for `record`."""
    values = {column: value.strip() for column, value in draft.values.items() if value.strip()}
    for column in values.keys() & draft.typed_at.keys():
        typed_at = datetime.fromisoformat(draft.typed_at[column]).astimezone(pack.zone)
        values[column] = read_moment(typed_at, values[column], column)
    if draft.observed and sheet.source.time in sheet.slots:
        values.setdefault(sheet.source.time, draft.observed)
    if draft.position and not has_own_position(sheet):
        values[POSITION] = draft.position
    return values


def save(copilot: "Copilot", user: str, sheet: Sheet, draft: Draft, today: date | None) -> Outlook:
    """The draft goes only once the record is on disk. If the program stops between the two, it comes back marked."""
    kept, photos = Kept(copilot.private, user), [draft_photo(copilot.home, name) for name in draft.photos]
    kept.keep_draft(replace(draft, saving=True))
    try:
        values = given(copilot.store.pack, sheet, draft)
        answer = copilot.record(draft.form, values, user=user, photos=photos, today=today)
    except CopilotError:
        kept.keep_draft(draft)
        raise
    # From here on the record is saved. An error would read as a failure, and have it saved again.
    with suppress(CopilotError, OSError):
        discard(copilot, user, draft)
    desk = Desk(copilot, user, today)
    try:
        return outlook(desk, answer)
    except CopilotError:
        # The answer says why the rules could not be checked.
        assert answer.result
        return Outlook(answer.citations[0], answer.result.remarks, [], True, desk.now)


def discard(copilot: "Copilot", user: str, draft: Draft) -> None:
    Kept(copilot.private, user).drop_draft(draft)
    for name in draft.photos:
        draft_photo(copilot.home, name).unlink(missing_ok=True)
