"""Recording. The draft is written at each change, and the rules are asked before anything is saved."""

import asyncio
from copy import deepcopy
from functools import partial

import flet as ft

from edge_copilot import Copilot
from edge_copilot.browsing.boards import todays_round
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.field import entry
from edge_copilot.field.desk import Desk
from edge_copilot.field.drafting import discard, given, note_typing, save
from edge_copilot.field.forms import Sheet, Slot, sheet_of
from edge_copilot.field.outlook import Outlook, rehearse
from edge_copilot.field.positions import nearest_assets
from edge_copilot.field.values import when
from edge_copilot.formatting import format_number
from edge_copilot.memory.kept import Draft
from edge_copilot.query.describe import capitalised
from edge_ui import dialogs, files, sensors, sources
from edge_ui import widgets as w
from edge_ui.form import FormView
from edge_ui.steps import Steps
from edge_ui.visit import Screen, Visit
from edge_ui.words import Words

say = Words("recording")
_SETTLE_SECONDS = 0.5


class RecordScreen(Screen):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit, pack = visit, visit.pack
        self.sheets = {name: sheet_of(pack, name) for name, form in pack.forms.items() if form.prefix}
        self.usual = pack.app.round_form if pack.app.round_form in self.sheets else next(iter(self.sheets), "")
        # None while a record is being saved, and afterwards, so that a second tap finds nothing to save.
        self.draft: Draft | None = None
        self._changes, self._verdict, self._photos = 0, w.column(), w.flow([])

    def _desk(self, copilot: Copilot) -> Desk:
        return Desk(copilot, self.visit.user, self.visit.device.today)

    def _asset(self, draft: Draft) -> str:
        return draft.values.get(self.sheets[draft.form].asset, "")

    def _started(self, draft: Draft) -> bool:
        return bool(draft.photos) or any(v for c, v in draft.values.items() if c != self.sheets[draft.form].asset)

    async def _drafts(self) -> list[Draft]:
        return [draft for draft in await self.visit.kept(lambda kept: kept.drafts()) if draft.form in self.sheets]

    async def enter(self) -> None:
        if not self.sheets:
            self.body.controls = [w.note(say("no_forms"))]
        elif not self.body.controls:
            drafts = await self._drafts()
            await (self._reopen(drafts[0]) if drafts else self.begin(""))

    async def begin(self, asset: str, form: str = "", message: str = "") -> None:
        """Any draft that was open stays on disk, and is listed."""
        form = form or self.usual
        link = self.sheets[form].asset
        same = [draft for draft in await self._drafts() if asset and (draft.form, self._asset(draft)) == (form, asset)]
        fresh = Draft(form, {link: asset} if link and asset else {})
        await (self._reopen(same[0], message) if same else self._open(fresh, message))

    async def _reopen(self, draft: Draft, message: str = "") -> None:
        taken = say("readings_from", time=when(self.visit.pack, draft.observed)) if draft.observed else ""
        await self._open(draft, " ".join([message, say("draft_is_back"), taken]).strip())

    async def _open(self, draft: Draft, message: str = "") -> None:
        visit, sheet, asset = self.visit, self.sheets[draft.form], self._asset(draft)
        last = await visit.device.reading(lambda copilot: entry.last_readings(self._desk(copilot), sheet, asset))
        name = await visit.device.reading(lambda copilot: copilot.session.name_of(visit.pack.assets.topic, asset))
        others = [other for other in await self._drafts() if other.id != draft.id]
        form = FormView(visit, sheet, draft.values, last, partial(self._changed, draft))
        self.draft, self._verdict = draft, w.column()
        body = [w.note(message)] if message else []
        if draft.saving:
            body.append(w.note(say("stopped_saving"), "warning"))
        kind = w.button(capitalised(sheet.topic.noun), partial(self._pick_form, draft), ft.Icons.ARROW_DROP_DOWN)
        body.append(w.flow([kind, *self._asset_buttons(draft, sheet)]))
        body += [w.title(name)] if asset else []
        camera = [w.button(say("take_photo"), partial(self._add_photos, draft, True), ft.Icons.PHOTO_CAMERA_OUTLINED)]
        tools = [
            *(camera if sensors.has_camera(visit.page) else []),
            w.button(say("add_photo"), partial(self._add_photos, draft, False), ft.Icons.IMAGE_OUTLINED),
        ]
        await self._show_photos(draft)
        body += [
            w.card(form.control),
            w.flow([*tools, w.button(say("discard"), partial(self._discard, draft), kind="plain")]),
            self._photos,
        ]
        if others:
            lines = [w.line_item(self._describe(other), "", partial(self._reopen, other)) for other in others]
            body.append(w.card(w.heading(say("other_drafts")), w.column(lines, 0)))
        saves = [w.button(say("save_as", name=visit.name), partial(self._save, draft, False), kind="main", expand=True)]
        if draft.form == visit.pack.app.round_form and visit.pack.app.round:
            saves.append(w.button(say("save_and_next"), partial(self._save, draft, True), kind="tonal"))
        self.body.controls, self.foot.controls, self.foot.visible = body, [self._verdict, form.pad, ft.Row(saves)], True
        visit.shell.scroll(self)
        visit.later(partial(self._foresee, draft))

    def _describe(self, draft: Draft) -> str:
        return f"{capitalised(self.sheets[draft.form].topic.noun)} {self._asset(draft)}".strip()

    def _asset_buttons(self, draft: Draft, sheet: Sheet) -> list[ft.Control]:
        if not sheet.asset:
            return []
        label = self._asset(draft) or say("choose_asset", noun=sheet.slots[sheet.asset].title)
        kind = w.button(
            label,
            partial(self._pick_asset, draft),
            ft.Icons.ARROW_DROP_DOWN,
            "outline" if self._asset(draft) else "main",
        )
        return [kind, w.icon_button(say("nearest"), ft.Icons.MY_LOCATION, partial(self._locate, draft))]

    async def _pick_form(self, draft: Draft) -> None:
        options = [(capitalised(sheet.topic.noun), name) for name, sheet in self.sheets.items()]
        if form := await dialogs.choose(self.visit.page, say("what_to_record"), options):
            await self.begin(self._asset(draft), form)

    async def _pick_asset(self, draft: Draft) -> None:
        visit, sheet = self.visit, self.sheets[draft.form]
        options = await visit.device.reading(lambda c: entry.link_options(self._desk(c), sheet.slots[sheet.asset], ""))
        due = await visit.device.reading(lambda copilot: todays_round(copilot, visit.scope, visit.device.today))
        order = {key: place for place, key in enumerate(due)}
        await self._move(draft, sorted(options, key=lambda option: order.get(option[1], len(order))))

    async def _locate(self, draft: Draft) -> None:
        lat, lon = await sensors.position()
        draft.position = f"{lat:.6f},{lon:.6f}"
        await self._keep(draft)
        near = await self.visit.device.reading(lambda copilot: nearest_assets(self._desk(copilot), lat, lon))
        await self._move(
            draft, [(say("away", asset=key, distance=format_number(round(km, 2), "km")), key) for km, key in near[:5]]
        )

    async def _move(self, draft: Draft, options: list[tuple[str, str]]) -> None:
        if key := await dialogs.choose(self.visit.page, say("which_one"), options):
            draft.values[self.sheets[draft.form].asset] = key
            await self._keep(draft)
            await self._open(draft)

    async def _keep(self, draft: Draft) -> None:
        if draft is self.draft:
            copy = deepcopy(draft)
            await self.visit.kept(lambda kept: (kept.keep_draft if self._started(copy) else kept.drop_draft)(copy))

    async def _changed(self, draft: Draft, slot: Slot) -> None:
        note_typing(self.visit.pack, draft, slot, self.visit.device.today)
        self._changes += 1
        # A verdict on the digits typed so far must not stand beside the new ones.
        self._verdict.controls = []
        self.visit.page.update()
        await self._keep(draft)
        self.visit.later(partial(self._foresee, draft))

    async def _foresee(self, draft: Draft) -> None:
        changes, sheet = self._changes, self.sheets[draft.form]
        await asyncio.sleep(_SETTLE_SECONDS)
        if changes != self._changes or draft is not self.draft or not self._started(draft):
            return
        try:
            values = given(self.visit.pack, sheet, draft)
            seen = await self.visit.device.writing(lambda c: rehearse(self._desk(c), draft.form, values))
            owed = [
                duty.label for each in seen.checklists for step in each.steps for duty in step.duties if duty.record
            ]
            lines = [*([say("steps_owed", steps=", ".join(owed))] if owed else []), *map(str.strip, seen.lines)]
            lead = say("if_saved_act") if seen.triggered and not owed else say("if_saved")
            shown = [self._in_brief(lead, lines, seen.triggered)] if lines else []
        except CopilotError as error:
            # One value alone is only the start of a record.
            begun = sum(bool(value.strip()) for value in draft.values.values()) + bool(draft.observed) > 1
            shown = [self._in_brief(say("not_ready"), [str(error)], True)] if begun else []
        if changes == self._changes and draft is self.draft:
            self._verdict.controls = shown

    def _in_brief(self, lead: str, lines: list[str], warns: bool) -> ft.Control:
        """Beside Save, where it can't be scrolled out of sight. A tap shows all of it."""

        async def in_full() -> None:
            dialogs.tell(self.visit.page, lead, "\n\n".join(map(capitalised, lines)))

        words = " ".join([lead, *lines])
        return w.tappable(w.note(words, "warning" if warns else "info", lines=3), words, in_full)

    async def _add_photos(self, draft: Draft, camera: bool) -> None:
        home = self.visit.device.home
        photos = await (sensors.take_photo(self.visit.page) if camera else files.pick_photos())
        if photos and draft is not self.draft:
            raise InputError(say("photos_too_late"))
        try:
            for data, suffix in photos:
                draft.photos.append(await asyncio.to_thread(entry.keep_draft_photo, home, data, suffix))
                await self._keep(draft)
        finally:
            if draft is self.draft:
                await self._show_photos(draft)

    async def _show_photos(self, draft: Draft) -> None:
        async def remove(name: str) -> None:
            if await dialogs.confirm(
                self.visit.page, say("remove_photo_question"), say("photo_unsaved"), say("remove")
            ):
                draft.photos.remove(name)
                await self._keep(draft)
                await asyncio.to_thread(entry.draft_photo(home, name).unlink, True)
                await self._show_photos(draft)

        home = self.visit.device.home
        self._photos.controls = [
            w.tappable(
                await sources.photo(entry.draft_photo(home, name), say("photo"), 96),
                say("remove_photo", number=n),
                partial(remove, name),
            )
            for n, name in enumerate(draft.photos, 1)
        ]

    async def _discard(self, draft: Draft) -> None:
        page, question = self.visit.page, say("discard_warning")
        if not self._started(draft) or await dialogs.confirm(page, say("discard_question"), question, say("discard")):
            self.draft = None
            await self.visit.device.private(lambda copilot: discard(copilot, self.visit.user, draft))
            await self.begin("", draft.form)

    async def _save(self, draft: Draft, go_on: bool) -> None:
        if draft is not self.draft:
            return
        visit, sheet, self.draft = self.visit, self.sheets[draft.form], None
        self.foot.disabled = self.body.disabled = True
        visit.page.update()
        try:
            # Writes of the draft that are still queued must land before it is dropped.
            await visit.device.private(lambda _: None)
            saving = visit.device.writing(lambda c: save(c, visit.user, sheet, draft, visit.device.today))
            # The second half of a double tap must not land on the button that comes next, and skip the steps.
            seen, _ = await asyncio.gather(saving, asyncio.sleep(_SETTLE_SECONDS))
        except BaseException:
            self.draft = draft
            raise
        finally:
            self.foot.disabled = self.body.disabled = False
        visit.device.syncer.changed()
        saved = say("saved_record", noun=sheet.topic.noun, id=seen.id, asset=self._asset(draft), name=visit.name)
        if go_on and not seen.triggered:
            await self._next(saved)
        else:
            self._show_saved(saved, seen, draft)

    async def _next(self, message: str = "") -> None:
        visit = self.visit
        due = await visit.device.reading(lambda copilot: todays_round(copilot, visit.scope, visit.device.today))
        await self.begin(
            due[0] if due else "", message=message if due else " ".join([message, say("nothing_more")]).strip()
        )

    def _show_saved(self, message: str, seen: Outlook, draft: Draft) -> None:
        steps = Steps(self.visit)
        steps.show(seen)
        self.body.controls = [
            w.title(say("saved_with_steps") if seen.triggered else say("saved")),
            w.text(message),
            w.card(steps.control),
        ]
        onward = [w.button(say("another"), partial(self.begin, self._asset(draft), draft.form), expand=True)]
        onward += (
            [w.button(say("next_on_list"), self._next, kind="main", expand=True)] if self.visit.pack.app.round else []
        )
        self.foot.controls = [ft.Row(onward)]
        self.visit.shell.scroll(self)
