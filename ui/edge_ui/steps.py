"""What the rules make of a record: its verdict, and the steps owed, each with a countdown."""

import asyncio
import time
from datetime import datetime
from functools import partial

import flet as ft

from edge_copilot import Copilot
from edge_copilot.field.desk import Desk
from edge_copilot.field.outlook import Outlook, close_duty, outlook
from edge_copilot.field.procedures import Owed
from edge_ui import widgets as w
from edge_ui.visit import Visit
from edge_ui.words import Words

say = Words("recording")


def time_left(seconds: float) -> str:
    minutes = int(abs(seconds) // 60)
    days, hours = divmod(minutes // 60, 24)
    span = (
        say("days_and_hours", days=days, hours=hours)
        if days
        else say("hours_and_minutes", hours=hours, minutes=minutes % 60)
    )
    return say("overdue", span=span) if seconds < 0 else say("left", span=span)


class Countdown(ft.Text):
    """Its `data` is the deadline by the wall clock. It runs while it is on the page."""

    def did_mount(self) -> None:
        self._running = asyncio.ensure_future(self._run())

    def will_unmount(self) -> None:
        self._running.cancel()

    def before_update(self) -> None:
        super().before_update()  # type: ignore[no-untyped-call]
        left = self.data - time.time()
        self.value, self.color = time_left(left), ft.Colors.ERROR if left < 0 else ft.Colors.PRIMARY

    async def _run(self) -> None:
        while True:
            await asyncio.sleep(15)
            self.update()


def _verdict(seen: Outlook) -> list[ft.Control]:
    lines = [line.strip() for line in seen.lines]
    return [w.note("\n".join(lines), "warning" if seen.triggered else "info")] if lines else []


class Steps:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.control = visit, w.column([w.busy(say("checking"))])
        self._closing: set[str] = set()

    async def load(self, key: str) -> None:
        def look(copilot: Copilot) -> Outlook:
            today = self.visit.device.today
            return outlook(Desk(copilot, self.visit.user, today), copilot.steps(key, today=today))

        self.show(await self.visit.device.reading(look))

    def show(self, seen: Outlook) -> None:
        parts: list[ft.Control] = []
        for checklist in seen.checklists:
            parts.append(
                w.heading(say("steps_from", citation=checklist.citation) if checklist.citation else say("owed"))
            )
            for number, step in enumerate(checklist.steps, 1):
                parts += [w.text(f"{number}. {step.text}")] if step.text else []
                parts += [self._duty(seen, owed) for owed in step.duties]
        self.control.controls = [*parts, *_verdict(seen)]

    def _duty(self, seen: Outlook, owed: Owed) -> ft.Control:
        parts: list[ft.Control] = [w.text(owed.label, weight=ft.FontWeight.W_600)]
        if owed.record and owed.due:
            deadline = time.time() + (datetime.fromisoformat(owed.due) - seen.now).total_seconds()
            parts.append(Countdown(data=deadline, theme_style=w.Style.TITLE_MEDIUM))
        words = w.column([*parts, w.small(owed.state)], 0, expand=True)
        done: ft.Control = ft.Icon(ft.Icons.CHECK_CIRCLE, color=ft.Colors.PRIMARY, semantics_label=say("closed"))
        if owed.record:
            face = ft.Container(
                w.text(say("done"), color=ft.Colors.ON_PRIMARY), bgcolor=ft.Colors.PRIMARY, border_radius=12
            )
            face.padding = ft.Padding.symmetric(horizontal=20, vertical=14)
            done = w.tappable(face, say("done_duty", label=owed.label), partial(self._close, seen.id, owed))
        return ft.Container(ft.Row([words, done]), padding=12, border_radius=12, bgcolor=ft.Colors.SURFACE)

    async def _close(self, key: str, owed: Owed) -> None:
        if owed.record in self._closing:
            return
        self._closing.add(owed.record)
        visit = self.visit
        try:
            await visit.device.writing(lambda c: close_duty(Desk(c, visit.user, visit.device.today), owed))
        except BaseException:
            self._closing.discard(owed.record)
            raise
        visit.device.syncer.changed()
        await self.load(key)
