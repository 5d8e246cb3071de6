"""One person's time at the device. When it ends, everything of theirs goes with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING, TypeVar

import flet as ft

from edge_copilot import Answer, Copilot
from edge_copilot.memory.kept import Kept
from edge_copilot.packs import Pack
from edge_copilot.query.plan import Plan
from edge_ui import widgets as w
from edge_ui.device import Device, Lane

if TYPE_CHECKING:
    from edge_ui.shell import Shell

T = TypeVar("T")
WIDEST, RAIL_FROM, RAIL = 980, 720, 96
IDLE_MINUTES = "10"


@dataclass
class Visit:
    shell: "Shell"
    device: Device
    page: ft.Page
    user: str
    name: str
    pack: Pack
    own_only: bool = True
    ended: bool = False
    stops: set[Event] = field(default_factory=set)

    @property
    def room(self) -> float:
        """The width inside a card."""
        width = self.page.width or WIDEST
        return min(width - (RAIL if width >= RAIL_FROM else 0), WIDEST) - 58

    @property
    def scope(self) -> str:
        """Whose assets to show; nobody's means all."""
        return self.user if self.own_only else ""

    async def query(self, plan: Plan, lane: Lane | None = None) -> Answer:
        return await (lane or self.device.reading)(lambda c: c.query(plan, user=self.user, today=self.device.today))

    async def query_as_asked(self, plan: Plan) -> Answer:
        """In the unit that the person prefers, as the answers to their questions are."""

        def run(copilot: Copilot) -> Answer:
            unit = copilot.memory(self.user).preferences().get("unit")
            return copilot.query(plan, user=self.user, today=self.device.today, units=[unit] if unit else [])

        return await self.device.reading(run)

    async def kept(self, job: Callable[[Kept], T]) -> T:
        return await self.device.private(lambda copilot: job(Kept(copilot.private, self.user)))

    @contextmanager
    def stoppable(self) -> Iterator[Event]:
        """An event that is set if the visit ends, or the app closes, meanwhile."""
        stop = Event()
        self.stops.add(stop)
        self.device.stops.add(stop)
        try:
            yield stop
        finally:
            self.stops.discard(stop)
            self.device.stops.discard(stop)

    def later(self, action: w.Action) -> None:
        self.page.run_task(w.attempt, self.page, action)


class Screen:
    """`body` scrolls, and `foot` stays in reach below it."""

    # Whether `enter` makes it all anew, so that what it showed last time must not flash by.
    remade = False

    def __init__(self) -> None:
        self.body = w.column(spacing=16)
        self.foot = w.column(spacing=8, visible=False)

    async def enter(self) -> None:
        """Called each time the screen is shown."""

    async def refresh(self) -> None:
        """Called when a sync has brought something."""
