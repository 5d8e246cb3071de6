"""A plan's chips. Their choices open beneath them, since a result would have to wait for a dialog to fade."""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import flet as ft

from edge_copilot.errors import InputError
from edge_copilot.query.chips import Choice
from edge_copilot.query.plan import Plan
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.visit import Visit
from edge_ui.words import Words

say = Words("answers")
# More choices than these are a list with a search box.
_MOST_BUTTONS, _LINES = 20, 6


class ChipRow:
    """The last chip is the one that adds to the plan."""

    def __init__(self, visit: Visit, chips: list[Choice], run: Callable[[Plan], Awaitable[None]]) -> None:
        self._visit, self._run = visit, run
        self._open: Choice | None = None
        self._offered = w.column(spacing=6, visible=False)
        *parts, add = chips
        buttons = [w.button(chip.label, partial(self._toggle, chip), kind="tonal") for chip in parts]
        buttons.append(w.button(add.label, partial(self._toggle, add), ft.Icons.ADD))
        self.control = w.column([w.flow(buttons, 6), self._offered])

    async def _toggle(self, chip: Choice) -> None:
        self._open, self._offered.visible = None if self._open is chip else chip, False
        if self._open:
            await self._pick(chip)

    async def _pick(self, choice: Choice) -> None:
        if more := choice.more:
            chip, options = self._open, await self._visit.device.reading(lambda _: more())
            if chip is self._open:
                self._offer(options, "" if choice is chip else choice.label)
        elif choice.with_number and (typed := await dialogs.ask_digits(self._visit.page, choice.label)):
            await self._run(choice.with_number(_number(typed)))
        elif choice.plan:
            await self._run(choice.plan)

    def _offer(self, options: list[Choice], title: str) -> None:
        if 0 < len(options) <= _MOST_BUTTONS:
            shown: ft.Control = w.flow((w.button(each.label, partial(self._pick, each)) for each in options), 6)
        else:
            shown = dialogs.searchable([(each.label, "", partial(self._pick, each)) for each in options], most=_LINES)
        self._offered.controls, self._offered.visible = [w.small(title), shown] if title else [shown], True


def _number(typed: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(typed)):
            return number
    raise InputError(say("not_a_number", typed=typed[:40]))
