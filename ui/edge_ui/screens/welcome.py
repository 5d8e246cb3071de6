"""The first start: get data, get a model, or try the demo."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import flet as ft

from edge_copilot import Copilot
from edge_ui import widgets as w
from edge_ui.data import DataActions
from edge_ui.models import ModelsCard
from edge_ui.progress import in_background, with_progress
from edge_ui.visit import Screen
from edge_ui.words import Words

if TYPE_CHECKING:
    from edge_ui.shell import Shell

say = Words("data")


def _fill_demo(home: Path, today: date) -> None:
    from edge_copilot.demo import tour

    with Copilot(home, model="none") as copilot:
        if not copilot.store.has_pack:
            tour.load(copilot, today=today)


class WelcomeScreen(Screen):
    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self.shell, self.device = shell, shell.device
        self._data, self._models = (
            DataActions(shell.page, shell.device, self.enter),
            ModelsCard(shell.page, shell.device),
        )
        self._demo = w.column([w.flow([w.button(say("try_demo"), self._try_demo, ft.Icons.PLAY_ARROW, "main")])])

    async def enter(self) -> None:
        await self._models.fill()
        if await self.device.private(lambda copilot: copilot.store.has_pack):
            first = [
                w.card(
                    w.heading(say("data_is_here")), w.flow([w.button(say("start"), self.shell.hand_over, kind="main")])
                )
            ]
        else:
            first = [
                w.card(
                    w.heading(say("look_around")),
                    w.text(say("demo_advice")),
                    self._demo,
                ),
                w.card(
                    w.heading(say("get_data")),
                    w.text(say("from_fleet")),
                    self._data.remotes,
                    w.text(say("from_files")),
                    self._data.imports,
                ),
            ]
        self.body.controls = [w.title(say("welcome")), *first, self._models.control]

    async def _try_demo(self) -> None:
        # A home of its own, so that fictional records can never be synced to a real fleet.
        home = self.device.demo_home
        work = in_background(lambda: _fill_demo(home, self.device.today or date.today()))
        await with_progress(self.shell.page, self._demo, work, lambda: (say("making_demo"), None))
        self.device.open(home)
        await self.shell.hand_over()
