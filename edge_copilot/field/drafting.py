"""From a draft to a record."""

from dataclasses import replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from edge_copilot.errors import CopilotError
from edge_copilot.field.desk import Desk
from edge_copilot.field.entry import draft_photo
from edge_copilot.field.forms import Sheet
from edge_copilot.field.outlook import Outlook, outlook
from edge_copilot.field.recording import POSITION
from edge_copilot.memory.kept import Draft, Kept
from edge_copilot.packs import Pack
from edge_copilot.times import stamp

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot


def observed_now(pack: Pack, today: date | None) -> str:
    now = datetime.now(pack.zone)
    return stamp(datetime.combine(today, now.timetz()) if today else now)


def given(sheet: Sheet, draft: Draft) -> dict[str, str]:
    """The values for `record`."""
    values = {column: value for column, value in draft.values.items() if value.strip()}
    if draft.observed and sheet.source.time and sheet.source.columns[sheet.source.time] == "time":
        values.setdefault(sheet.source.time, draft.observed)
    if draft.position and not any(slot.field.type in ("lat", "lon") for slot in sheet.slots.values()):
        values[POSITION] = draft.position
    return values


def save(copilot: "Copilot", user: str, sheet: Sheet, draft: Draft, today: date | None) -> Outlook:
    """The draft goes only once the record is on disk. If the program stops between the two, it comes back marked."""
    kept, photos = Kept(copilot.private, user), [draft_photo(copilot.home, name) for name in draft.photos]
    kept.keep_draft(replace(draft, saving=True))
    try:
        answer = copilot.record(draft.form, given(sheet, draft), user=user, photos=photos, today=today)
    except CopilotError:
        kept.keep_draft(draft)
        raise
    discard(copilot, user, draft)
    desk = Desk(copilot, user, today)
    try:
        return outlook(desk, answer)
    except CopilotError:
        # It is saved, and must not read as a failure. The answer says why the rules could not be checked.
        return Outlook(answer.citations[0], answer.text.splitlines()[1:], [], True, desk.now)


def discard(copilot: "Copilot", user: str, draft: Draft) -> None:
    Kept(copilot.private, user).drop_draft(draft)
    for name in draft.photos:
        draft_photo(copilot.home, name).unlink(missing_ok=True)
