"""The day at a glance: where to go next, what needs attention, and the person's pinned answers."""

from functools import partial

import flet as ft

from edge_copilot import Copilot
from edge_copilot.browsing.boards import attention, own_assets, todays_round
from edge_copilot.errors import CopilotError
from edge_copilot.query.describe import listed
from edge_copilot.query.plan import Plan
from edge_copilot.query.result import Result
from edge_copilot.query.text import parse_plan
from edge_copilot.visuals.cells import cells
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.answers import show_answer
from edge_ui.boards import panel
from edge_ui.visit import Screen, Visit
from edge_ui.words import Words

say = Words("today")
_NEXT_SHOWN = 3


class TodayScreen(Screen):
    remade = True

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit, self._filling = visit, 0

    async def refresh(self) -> None:
        await self.enter()

    async def _widen(self, own_only: bool) -> None:
        self.visit.own_only = own_only
        await self.enter()

    async def enter(self) -> None:
        visit = self.visit
        self._filling += 1
        filling, nouns = self._filling, visit.pack.topics[visit.pack.assets.topic].nouns
        day, own = await visit.device.reading(
            lambda c: (c.session.clock(visit.device.today).today, own_assets(c.session, visit.user))
        )
        scopes = [(say("mine", nouns=nouns), True), (say("all", nouns=nouns), False)] if own else []
        switch = w.flow(w.option(label, visit.own_only == only, partial(self._widen, only)) for label, only in scopes)
        self.body.controls = body = [w.title(say("date", day=day)), switch]
        if visit.pack.app.round:
            body.append(await self._round())
        body = self.body.controls if filling == self._filling else []
        needs, pins = w.column([w.busy(say("checking"))], 0), w.column()
        body += [w.card(w.heading(say("attention")), needs), pins] if visit.pack.app.attention else [pins]
        visit.page.update()
        await self._pins(pins)
        await self._attention(needs, filling)

    async def _round(self) -> ft.Control:
        visit = self.visit
        due = await visit.device.reading(lambda c: todays_round(c, visit.scope, visit.device.today))
        names = await visit.device.reading(lambda c: c.session.names.get(visit.pack.assets.topic, {}))

        async def pick() -> None:
            if key := await dialogs.choose(visit.page, say("due"), [(f"{k}, {names.get(k, k)}", k) for k in due]):
                await visit.shell.record_at(key)

        lines = [
            w.line_item(key, names.get(key, ""), partial(visit.shell.record_at, key), ft.Icons.EDIT_NOTE)
            for key in due[:_NEXT_SHOWN]
        ]
        lines += (
            [w.flow([w.button(say("all_due", count=len(due)), pick, kind="plain")])] if len(due) > _NEXT_SHOWN else []
        )
        return w.card(w.heading(say("next")), w.column(lines or [w.text(say("nothing_due"))], 0))

    def _about(self, result: Result) -> str:
        names = [column.name for column in result.columns]
        link = self.visit.pack.assets.field
        assets = listed(list(dict.fromkeys(map(str, cells(result, link if link in names else names[0])))), most=3)
        missed = cells(result, "outcome").count("missed") if "outcome" in names else 0
        return say("missed", missed=missed, assets=assets) if missed else assets

    async def _attention(self, needs: ft.Column, filling: int) -> None:
        visit, lane = self.visit, self.visit.device.surveying
        for title, plan in await lane(lambda copilot: attention(copilot.session, visit.scope)):
            if filling != self._filling or visit.ended:
                return
            try:
                result = await lane(partial(_run, plan, visit))
            except CopilotError as error:
                needs.controls.insert(-1, w.note(say("not_checked", title=title, error=error), "error"))
                continue
            if result.rows:
                opener = partial(self._open, title, result.plan)
                needs.controls.insert(-1, w.line_item(f"{title}: {len(result.rows):,}", self._about(result), opener))
                visit.page.update()
        needs.controls = needs.controls[:-1] or [w.text(say("no_attention"))]

    async def _open(self, title: str, plan: str) -> None:
        await show_answer(self.visit, title, await self.visit.query(parse_plan(plan)))

    async def _pins(self, pins: ft.Column) -> None:
        visit = self.visit
        for plan, title in await visit.kept(lambda kept: kept.pinned()):
            unpin = w.icon_button(say("unpin", title=title), ft.Icons.PUSH_PIN, partial(self._unpin, plan))
            try:
                answer = await visit.query(parse_plan(plan), visit.device.surveying)
                pins.controls.append(panel(visit, title, answer, visit.room, unpin))
            except CopilotError as error:
                pins.controls.append(w.card(ft.Row([w.text(title, expand=True), unpin]), w.note(str(error), "error")))
        pins.controls = pins.controls or [w.small(say("no_pins"))]
        visit.page.update()

    async def _unpin(self, plan: str) -> None:
        await self.visit.kept(lambda kept: kept.unpin(plan))
        await self.enter()


def _run(plan: Plan, visit: Visit, copilot: Copilot) -> Result:
    return copilot.run(plan, today=visit.device.today)
