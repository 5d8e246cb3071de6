"""Asking, in threads that belong to one person."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace
from functools import partial
from threading import Event

import flet as ft
from edge_models import ModelError

from edge_copilot import Answer, Copilot
from edge_copilot.answer import Option, answer_from
from edge_copilot.browsing.boards import Board, board_asked_for, questions_to_try
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.memory import Memory, Turn
from edge_copilot.query.text import parse_plan
from edge_ui import dialogs, extensions
from edge_ui import widgets as w
from edge_ui.answers import AnswerView
from edge_ui.boards import board
from edge_ui.visit import Screen, Visit
from edge_ui.words import Words

say = Words("answers")
# Each answer on the page makes every redraw slower, so older ones shrink to their words.
_IN_FULL, _RECALLED = 3, 30


def _new_chat() -> str:
    return f"chat-{secrets.token_hex(4)}"


def _bubble(message: str) -> ft.Control:
    words = w.text(message, color=ft.Colors.ON_PRIMARY)
    box = ft.Container(words, bgcolor=ft.Colors.PRIMARY, padding=12, border_radius=16, margin=ft.Margin.only(left=40))
    # A heading, so that a screen reader can jump from one question to the next.
    return ft.Column(
        [ft.Semantics(content=box, header=True, container=True)], horizontal_alignment=ft.CrossAxisAlignment.END
    )


class AskScreen(Screen):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit, self.chat = visit, ""
        self._stop: Event | None = None
        self._full: list[tuple[ft.Column, Turn]] = []
        self._thread = w.column(spacing=16)
        self._box = w.field(
            say("ask"), expand=True, on_submit=w.handler(self._send), bgcolor=ft.Colors.SURFACE_CONTAINER
        )
        self._send_button = w.button(say("send"), self._send, kind="main")
        self._stop_button = w.button(say("stop"), self._halt, ft.Icons.STOP, visible=False)
        self.foot.controls, self.foot.visible = [ft.Row([self._box, self._send_button, self._stop_button])], True
        tools = [
            w.button(say("threads"), self._pick_thread, ft.Icons.HISTORY),
            w.button(say("new_thread"), self._start, ft.Icons.ADD),
            *(
                w.icon_button(each.title, each.icon or ft.Icons.MORE_HORIZ, partial(self._on_thread, each))
                for each in extensions.ON_THREAD
            ),
        ]
        self.body.controls = [w.flow(tools), self._thread]

    async def enter(self) -> None:
        if not self.chat:
            threads = await self.visit.device.private(lambda c: self._memory(c).threads(at_hand=True))
            await (self._reopen(threads[0].name) if threads else self._start())
        if self._full:
            self._reveal(self._full[-1][0])

    async def _on_thread(self, extension: extensions.Extension) -> None:
        await extension(self.visit, self.chat)

    def _memory(self, copilot: Copilot) -> Memory:
        return Memory(copilot.private, self.visit.user)

    async def _start(self) -> None:
        self.chat, self._full = _new_chat(), []
        questions = await self.visit.device.reading(lambda copilot: questions_to_try(copilot.session))
        lines = [w.line_item(each, "", partial(self.ask, each), ft.Icons.ARROW_FORWARD) for each in questions]
        if not self._full:
            self._thread.controls = [w.card(w.heading(say("to_try")), w.column(lines, 0))] if lines else []

    async def _pick_thread(self) -> None:
        threads = await self.visit.device.private(lambda copilot: self._memory(copilot).threads())
        options = [(f"{thread.last_message[:90]} ({thread.last_at[:10]})", thread.name) for thread in threads]
        if chat := await dialogs.choose(self.visit.page, say("your_threads"), options):
            await self._reopen(chat)

    async def _reopen(self, chat: str) -> None:
        self.chat, self._full, self._thread.controls = chat, [], []
        turns = await self.visit.device.private(lambda copilot: self._memory(copilot).turns(chat, _RECALLED))
        for turn in reversed(turns):
            exchange = self._begin(turn)
            self._shrink(exchange, turn)
        if turns:
            await self._restore(exchange, turns[0])

    def _begin(self, turn: Turn) -> ft.Column:
        if not self._full:
            self._thread.controls = []
        exchange = w.column([_bubble(turn.message)], key=ft.ScrollKey(secrets.token_hex(4)))  # type: ignore[call-arg]
        self._thread.controls = [*self._thread.controls[-_RECALLED:], exchange]
        self._full.append((exchange, turn))
        if len(self._full) > _IN_FULL:
            self._shrink(*self._full.pop(0))
        return exchange

    def _shrink(self, exchange: ft.Column, turn: Turn) -> None:
        opener = w.button(say("in_full"), partial(self._restore, exchange, turn), kind="plain")
        exchange.controls[1:] = [w.card(w.text(turn.text), w.flow([opener]))]

    async def _restore(self, exchange: ft.Column, turn: Turn) -> None:
        def recall(copilot: Copilot) -> Answer | Board:
            if not turn.result_id and (found := board_asked_for(copilot.session, turn.message)):
                return found
            answer = Answer("answered", turn.text, options=[Option(*option) for option in turn.options])
            with suppress(InputError):
                result = copilot.result(turn.result_id, user=self.visit.user)
                visual = parse_plan(result.plan).visual if result.plan else ""
                answer = replace(answer_from(result, visual), text=turn.text, options=answer.options)
            return answer

        found = await self.visit.device.reading(recall)
        if isinstance(found, Board):
            exchange.controls[1:] = [w.title(found.title), await board(self.visit, found.panels)]
            return
        view = self._view(turn)
        view.answered_on = turn.day
        await view.show(found)
        exchange.controls[1:] = [w.card(view.control)]

    def _view(self, turn: Turn) -> AnswerView:
        return AnswerView(self.visit, self.visit.room, turn, partial(self._reworked, turn, self.chat))

    async def _reworked(self, turn: Turn, chat: str, answer: Answer) -> None:
        """A follow-up must refer to the result as it now stands."""
        assert answer.result
        result = answer.result
        turn.text, turn.result_id, turn.options = answer.text, result.id, []
        new = Turn(result.reading, answer.status, answer.text, result.reading, result.plan, result.id)
        await self.visit.device.private(lambda c: self._memory(c).add_turn(replace(new, chat=chat, day=result.today)))

    async def _send(self) -> None:
        if (message := self._box.value.strip()) and not self._stop:
            self._box.value = ""
            await self.ask(message)

    async def _halt(self) -> None:
        if self._stop:
            self._stop.set()

    def _reveal(self, exchange: ft.Column) -> None:
        self.visit.page.update()
        assert isinstance(exchange.key, ft.ScrollKey)
        self.visit.shell.scroll(self, exchange.key)

    async def ask(self, message: str) -> None:
        if not self._stop:
            with self.visit.stoppable() as self._stop:
                await self._exchange(message, self._stop)

    async def _exchange(self, message: str, stop: Event) -> None:
        visit, turn = self.visit, Turn(message, "answered", "", chat=self.chat)
        exchange, waiting = self._begin(turn), w.column([w.busy(say("working"))])
        exchange.controls.append(waiting)
        self._send_button.visible, self._stop_button.visible = False, True
        self._reveal(exchange)
        try:
            if found := await visit.device.reading(lambda copilot: board_asked_for(copilot.session, message)):
                turn.text = say("overview_of", title=found.title)
                turn.day = str(await visit.device.reading(lambda c: c.session.clock(visit.device.today).today))
                exchange.controls[1:1] = [w.title(found.title), await board(visit, found.panels)]
                await visit.device.private(lambda copilot: self._memory(copilot).add_turn(turn))
            else:
                await self._answer(exchange, waiting, turn, stop)
        except (CopilotError, ModelError) as error:
            turn.text, self._box.value = str(error), self._box.value or message
            exchange.controls.append(w.note(str(error), "error"))
        finally:
            exchange.controls = [control for control in exchange.controls if control is not waiting]
            self._stop, self._send_button.visible, self._stop_button.visible = None, True, False
        self._reveal(exchange)

    async def _answer(self, exchange: ft.Column, waiting: ft.Column, turn: Turn, stop: Event) -> None:
        visit, loop = self.visit, asyncio.get_running_loop()
        views: list[AnswerView] = []

        async def add(place: int, answer: Answer) -> None:
            views.insert(place, view := self._view(turn))
            await view.show(answer)
            exchange.controls.insert(1 + place, w.card(view.control))
            waiting.controls = [w.busy(say("still_working"))]
            self._reveal(exchange)

        async def agreed(change: str) -> bool:
            return not stop.is_set() and await dialogs.confirm(visit.page, say("make_change"), change, say("confirm"))

        def confirm(change: str) -> bool:
            asked = asyncio.run_coroutine_threadsafe(agreed(change), loop)
            # An unanswered dialog must not hold the model's thread after the person has left.
            while not stop.is_set():
                with suppress(TimeoutError):
                    return asked.result(0.2)
            return False

        def on_result(answer: Answer) -> None:
            shown = asyncio.run_coroutine_threadsafe(add(len(views), answer), loop)
            while not (stop.is_set() and loop.is_closed()):
                with suppress(TimeoutError):
                    return shown.result(0.2)

        def work(copilot: Copilot) -> Answer:
            asked = partial(copilot.ask, turn.message, user=visit.user, chat=turn.chat, today=visit.device.today)
            return asked(on_result=on_result, confirm=confirm, cancel=stop)

        answer = await visit.device.asking(work)
        if answer.status == "recorded":
            visit.device.syncer.changed()
        # A change is not told to `on_result`, and comes before the questions that were.
        parts = answer.parts or [answer]
        untold = len(parts) - len(views)
        for place, part in enumerate(parts):
            whole = replace(part, model=answer.model, tokens=answer.tokens, seconds=answer.seconds)
            if place < untold:
                await add(place, whole)
            else:
                views[place].complete(whole)
        if not turn.text:
            turn.text, turn.result_id = answer.text, answer.result.id if answer.result else ""
            turn.day = answer.result.today if answer.result else ""
