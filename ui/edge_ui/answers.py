"""An answer that can be worked on: its chips, its visual, its sources, and how it was got."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Literal

import flet as ft

from edge_copilot import Answer, Copilot
from edge_copilot.errors import InputError
from edge_copilot.memory import Turn
from edge_copilot.query.chips import Chips, Choice, records_behind
from edge_copilot.query.plan import Plan
from edge_copilot.query.result import Result
from edge_copilot.query.text import format_plan, parse_plan
from edge_copilot.visuals import Visual, fitting_visuals, render
from edge_ui import answer_text, dialogs, extensions, files, sources, visuals
from edge_ui import widgets as w
from edge_ui.chips import ChipRow
from edge_ui.visit import Visit
from edge_ui.visuals.marks import Row
from edge_ui.visuals.tables import card
from edge_ui.words import Words

say = Words("answers")
# How an answer came to have another plan: a reading was picked, or a chip was changed.
Rework = Literal["picked", "chip"]
_CITATIONS_SHOWN, _DRAWING_SECONDS = 3, 0.4
_VISUALS = {
    "card": ft.Icons.CROP_LANDSCAPE,
    "table": ft.Icons.TABLE_ROWS_OUTLINED,
    "line": ft.Icons.SHOW_CHART,
    "bar": ft.Icons.ALIGN_HORIZONTAL_LEFT,
    "stacked_bar": ft.Icons.STACKED_BAR_CHART,
    "map": ft.Icons.MAP_OUTLINED,
    "heatmap": ft.Icons.GRID_ON,
}


def picture(visit: Visit, result: Result, visual: Visual | None, room: float) -> list[ft.Control]:
    if not (visual and result.rows and result.plan) or result.rows == [[None]]:
        return []
    return [visuals.draw(result, visual, room, partial(open_row, visit, result))]


async def open_row(visit: Visit, result: Result, row: Row) -> None:
    """The records behind a total, or the record or asset that a row stands for."""
    plan = parse_plan(result.plan)
    if plan.measure:
        groups = [cell for column, cell in zip(result.columns, row, strict=False) if column.role == "group"]

        def behind(copilot: Copilot) -> Answer:
            # An old answer's "this month" is not today's.
            day, today = date.fromisoformat(result.today), visit.device.today
            as_of = today if day == copilot.session.clock(today).today else day
            return copilot.query(records_behind(copilot.session, plan, groups), user=visit.user, today=as_of)

        return await show_answer(visit, say("records"), await visit.device.reading(behind), compact=True)
    if plan.topic == visit.pack.assets.topic:
        return await visit.shell.open_asset(str(row[0]))
    try:
        await sources.show(visit, str(row[0]))
    except InputError:
        if not visit.ended:
            dialogs.Dialog[None](visit.page, result.title).show(card(result, row))


async def show_answer(visit: Visit, title: str, answer: Answer, *, compact: bool = False) -> None:
    view = AnswerView(visit, min(visit.room + 2, 860))
    await view.show(answer)
    if compact and answer.result and answer.result.rows:
        view.control.controls = [w.text(answer.reading), *picture(visit, answer.result, answer.visual, view.room)]
    # Nothing of theirs may open over the next person's screen.
    if not visit.ended:
        dialogs.Dialog[None](visit.page, title, width=860).show(view.control)


def _announced(words: ft.Control) -> ft.Control:
    return ft.Semantics(content=words, live_region=True, container=True)


class AnswerView:
    """`turn` has the message that was asked, and its chat. An answer opened from a board or from Today has none."""

    def __init__(
        self,
        visit: Visit,
        room: float,
        turn: Turn | None = None,
        on_change: Callable[[Answer], Awaitable[None]] | None = None,
    ) -> None:
        self.visit, self.room, self.turn, self._on_change = visit, room, turn, on_change
        self.control, self.answer = w.column(), Answer("answered", "")
        # Once the person has changed the reading, the model's sentences are about another result.
        self.changed = False
        # For an answer that was reopened: the day that it was given.
        self.answered_on = ""
        self._words, self._rest = w.column(), w.column()
        self._chips: list[Choice] = []
        self._pinned: set[str] = set()
        self._pin_place = ft.Container()

    async def show(self, answer: Answer) -> None:
        result, chips = answer.result, []
        if result and result.plan:
            plan, day = parse_plan(result.plan), date.fromisoformat(result.today)
            chips = await self.visit.device.reading(lambda c: Chips(c.session, plan, day).all())
            self._pinned = {plan for plan, _ in await self.visit.kept(lambda kept: kept.pinned())}
        self.answer, self._chips = answer, chips
        self._draw()

    def complete(self, answer: Answer) -> None:
        """Take the finished answer, keeping any visual that was chosen meanwhile."""
        if not self.changed:
            same_sources = answer.citations == self.answer.citations
            self.answer = replace(answer, visual=self.answer.visual)
            # A button that is replaced under a finger loses its tap, so the rest is left alone if it can be.
            if same_sources:
                self._write()
            else:
                self._draw()

    def _write(self) -> None:
        lead, rest = answer_text.parted(self.answer)
        self._words.controls = [answer_text.headline(self.answer, lead, self.room)]
        self._rest.controls, self._rest.visible = [_announced(w.text(rest))], bool(rest)

    def _draw(self) -> None:
        answer, result = self.answer, self.answer.result
        self._words, self._rest = w.column(), w.column()
        self._write()
        drawn = picture(self.visit, result, answer.visual, self.room) if result else []
        # Sentences go below a chart, which they would push off a phone, but above a table, which would hide them.
        chart = answer.visual and answer.visual.type not in ("card", "table")
        parts: list[ft.Control] = []
        if self.answered_on and not self.changed:
            parts.append(w.small(say("answered_on", day=self.answered_on)))
        parts += [_announced(self._words), *([*drawn, self._rest] if chart else [self._rest, *drawn])]
        parts += [
            w.button(option.reading, partial(self._rework, "picked", parse_plan(option.plan)), kind="tonal")
            for option in answer.options
        ]
        if result and result.plan:
            parts += [] if answer.reading in answer.text else [w.small(say("read_as", reading=answer.reading))]
            parts.append(ChipRow(self.visit, self._chips, partial(self._rework, "chip")).control)
        if answer.citations:
            parts.append(self._citations())
        added = [each.button(self, plain=True) for each in extensions.ON_ANSWER if each.when(answer)]
        if tools := [*(self._tools(result) if result else []), *added]:
            parts.append(w.flow(tools, 0))
        self.control.controls = parts

    async def _rework(self, how: Rework, plan: Plan) -> None:
        """Show another plan's result in this answer's place."""
        answer = await self.visit.query_as_asked(replace(plan, visual=""))
        assert answer.result
        same_shape = self.answer.result and self.answer.result.columns == answer.result.columns
        if same_shape and self.answer.visual and self.answer.visual.type != "card":
            kept = [visual for visual in fitting_visuals(answer.result) if visual.type == self.answer.visual.type]
            answer.visual = kept[0] if kept else answer.visual
        self.changed = True
        await self.show(answer)
        self.visit.page.update()
        if self._on_change:
            await self._on_change(answer)
        # What follows can be slow, and must not compete with the drawing.
        await asyncio.sleep(_DRAWING_SECONDS)
        for listener in extensions.AFTER_REWORK:
            await (await extensions.load(listener))(self, how)

    def _citations(self) -> ft.Control:
        result = self.answer.result
        sections = result.sections if result else []
        cited = list(dict.fromkeys([*sections, *self.answer.citations, *(result.sources if result else [])]))

        async def pick() -> None:
            if citation := await dialogs.choose(self.visit.page, say("sources"), [(each, each) for each in cited]):
                await sources.show(self.visit, citation)

        links = [
            w.button(each, partial(sources.show, self.visit, each), ft.Icons.DESCRIPTION_OUTLINED, "plain")
            for each in cited[:_CITATIONS_SHOWN]
        ]
        more = (
            [w.button(say("all_sources", count=len(cited)), pick, kind="plain")]
            if len(cited) > _CITATIONS_SHOWN
            else []
        )
        return w.flow([*links, *more], 0)

    def _tools(self, result: Result) -> list[ft.Control]:
        tools: list[ft.Control] = []
        if result.plan and self.answer.visual:
            fitting = fitting_visuals(result) if result.rows else []
            for visual in fitting if len(fitting) > 1 else ():
                here = visual.type == self.answer.visual.type
                paint = ft.Colors.SECONDARY_CONTAINER if here else None
                name, icon = say(f"visuals.{visual.type}"), _VISUALS[visual.type]
                tools.append(w.icon_button(name, icon, partial(self._switch, visual), bgcolor=paint, selected=here))
            self._pin_place = ft.Container(self._pin_button())
            tools += [self._pin_place, w.icon_button(say("save_chart"), ft.Icons.IMAGE_OUTLINED, self._save_chart)]
            if result.value is not None and parse_plan(result.plan).measure:
                tools.append(w.button(say("records"), partial(open_row, self.visit, result, []), kind="plain"))
        return [*tools, w.button(say("explain"), self._explain, kind="plain")]

    async def _switch(self, visual: Visual) -> None:
        self.answer = replace(self.answer, visual=visual)
        self._draw()

    def _plan_to_pin(self) -> str:
        assert self.answer.result and self.answer.visual
        # One row today may be several tomorrow, which a card cannot show.
        visual = "" if self.answer.visual.type == "card" else self.answer.visual.type
        return format_plan(replace(parse_plan(self.answer.result.plan), visual=visual))

    def _pin_button(self) -> ft.Control:
        if self._plan_to_pin() in self._pinned:
            return w.icon_button(say("unpin"), ft.Icons.PUSH_PIN, self._pin)
        return w.icon_button(say("pin"), ft.Icons.PUSH_PIN_OUTLINED, self._pin)

    async def _pin(self) -> None:
        assert self.answer.result
        plan, title = self._plan_to_pin(), self.answer.result.title
        await self.visit.kept(lambda kept: kept.unpin(plan) if plan in self._pinned else kept.pin(plan, title))
        self._pinned ^= {plan}
        self._pin_place.content = self._pin_button()

    async def _save_chart(self) -> None:
        result, visual = self.answer.result, self.answer.visual
        assert result and visual
        image = await asyncio.to_thread(render, result, visual)
        await files.save(f"chart-{result.id}.png", image)

    async def _explain(self) -> None:
        added = [each.button(self) for each in extensions.ON_EXPLANATION if each.when(self.answer)]
        dialog = dialogs.Dialog[None](self.visit.page, say("explain"), width=760)
        dialog.show(*([w.flow(added)] if added else []), answer_text.explanation(self.answer))
