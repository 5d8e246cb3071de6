"""A pack's form as controls. It holds what was typed, and tells its owner of each change."""

from collections.abc import Awaitable, Callable
from functools import partial

import flet as ft

from edge_copilot.browsing.sources import values_on_record
from edge_copilot.field.desk import Desk
from edge_copilot.field.entry import link_options
from edge_copilot.field.forms import Sheet, Slot
from edge_copilot.query.describe import capitalised
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.visit import Visit
from edge_ui.words import Words

say = Words("recording")
_HINTS = {"time": "time_hint", "date": "date_hint"}


class FormView:
    def __init__(
        self,
        visit: Visit,
        sheet: Sheet,
        values: dict[str, str],
        last: dict[str, str],
        on_change: Callable[[Slot], Awaitable[None]],
    ) -> None:
        self.visit, self.sheet, self.values, self._on_change = visit, sheet, values, on_change
        slots = [slot for slot in sheet.slots.values() if slot.column not in (sheet.asset, sheet.form.author)]
        # Readings come first, and the time, which is nearly always now, last.
        self.slots = (
            sorted(
                slots,
                key=lambda s: 2 if s.column == sheet.source.time else int(s.type != "number" or bool(s.input.implies)),
            )
            if visit.pack.app.round_form in (sheet.form.name, "")
            else slots
        )
        self._boxes = {s.column: self._box(s, last) for s in self.slots if not (self._choices(s) or s.field.link)}
        self._last = last
        self._active: Slot | None = None
        self.control = ft.ResponsiveRow(run_spacing=16)
        self._typing = w.text("", weight=ft.FontWeight.W_600)
        self.pad = w.column([self._typing, w.keypad(self._press, "next")], 4)
        self._draw()
        empty = [slot for slot in self._numbers() if not values.get(slot.column)]
        self._activate(empty[0] if empty and empty[0] is self.slots[0] and values.get(sheet.asset) else None)

    @staticmethod
    def _choices(slot: Slot) -> tuple[str, ...]:
        return ("no", "yes") if slot.type == "bool" else slot.input.choices

    @staticmethod
    def _choice_label(slot: Slot, choice: str) -> str:
        return say(f"truth.{choice}") if slot.type == "bool" else capitalised(choice.replace("_", " "))

    def _value(self, column: str) -> str:
        return self.values.get(column) or self.sheet.slots[column].input.default

    def _shown(self, slot: Slot) -> bool:
        """A field that implies something is offered once that is so. One that holds a value is never hidden."""
        return bool(self.values.get(slot.column)) or all(self._value(c) == v for c, v in slot.input.implies.items())

    def _numbers(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.type == "number" and self._shown(slot)]

    @staticmethod
    def _label(slot: Slot) -> str:
        unit = f" ({slot.field.unit})" if slot.field.unit else ""
        label = capitalised(slot.title) + unit
        return say("required", label=label) if slot.input.required else label

    def _box(self, slot: Slot, last: dict[str, str]) -> ft.TextField:
        async def typed() -> None:
            await self._set(slot, box.value)

        async def focused() -> None:
            self._activate(slot if slot.type == "number" else None)

        box = w.field(self._label(slot), self.values.get(slot.column, ""), on_change=w.handler(typed))
        box.on_focus = box.on_click = w.handler(focused)
        if slot.type == "number":
            box.keyboard_type, box.helper = (
                ft.KeyboardType.NONE,
                say("last_reading", value=last[slot.column]) if slot.column in last else None,
            )
        elif slot.type in _HINTS:
            hint = say(_HINTS[slot.type], zone=self.visit.pack.timezone)
            box.helper = say("empty_means_now", hint=hint) if slot.column == self.sheet.source.time else hint
        else:
            box.multiline, box.max_lines = True, 5
            if slot.field.type == "category":
                name = say("used_before", label=slot.title)
                box.suffix_icon = w.icon_button(name, ft.Icons.ARROW_DROP_DOWN, partial(self._pick_known, slot))
        return box

    async def _pick_known(self, slot: Slot) -> None:
        """So that a value which is on record already needs no keyboard, and is spelled the same."""
        known = await self.visit.device.reading(lambda c: values_on_record(c.session, slot.topic, slot.field.name))
        if value := await dialogs.choose(self.visit.page, self._label(slot), [(each, each) for each in known]):
            self._boxes[slot.column].value = value
            await self._set(slot, value)

    def _activate(self, slot: Slot | None) -> None:
        self._active, self.pad.visible = slot, slot is not None
        for column, box in self._boxes.items():
            box.filled = slot is not None and column == slot.column
            box.fill_color = ft.Colors.SECONDARY_CONTAINER if box.filled else None
        if slot:
            self._typing.value = self._echo(slot)

    def _echo(self, slot: Slot) -> str:
        """The pad may cover its field on a small screen, so it says what it is typing."""
        typed = self.values.get(slot.column) or (
            say("last_in_pad", value=self._last[slot.column]) if slot.column in self._last else ""
        )
        return f"{self._label(slot)}: {typed}"

    async def _press(self, key: str) -> None:
        if not (slot := self._active):
            return
        if key == "next":
            numbers = self._numbers()
            self._activate(next(iter(numbers[numbers.index(slot) + 1 :]), None) if slot in numbers else None)
        else:
            box = self._boxes[slot.column]
            box.value = w.after_key(box.value, key)
            await self._set(slot, box.value)

    async def _set(self, slot: Slot, value: str) -> None:
        self.values[slot.column] = value
        if slot is self._active:
            self._typing.value = self._echo(slot)
        if slot.column not in self._boxes:
            self._draw()
            self._activate(None)
        await self._on_change(slot)

    async def _link(self, slot: Slot) -> None:
        visit, asset = self.visit, self.values.get(self.sheet.asset, "")
        options = await visit.device.reading(lambda c: link_options(Desk(c, day=visit.device.today), slot, asset))
        if (key := await dialogs.choose(visit.page, self._label(slot), [(say("none"), ""), *options])) is not None:
            await self._set(slot, key)

    def _draw(self) -> None:
        self.control.controls = []
        for slot in filter(self._shown, self.slots):
            control: ft.Control
            if slot.column in self._boxes:
                control = self._boxes[slot.column]
            elif choices := self._choices(slot):
                options = (
                    w.option(self._choice_label(slot, c), c == self._value(slot.column), partial(self._set, slot, c))
                    for c in choices
                )
                control = w.column([w.small(self._label(slot)), w.flow(options)], 4)
            else:
                control = w.line_item(
                    self._label(slot), self.values.get(slot.column) or say("none"), partial(self._link, slot)
                )
            whole = slot.type == "text" and (slot.column in self._boxes or len(self._choices(slot)) > 3)
            control.col = 12 if whole else {"xs": 12, "sm": 6}
            if isinstance(control, ft.TextField):
                control.expand = True
            self.control.controls.append(control)
