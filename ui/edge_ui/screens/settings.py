"""The look, the idle lock, the person's PIN and the model."""

from functools import partial

from edge_copilot.pins import Pins
from edge_ui import dialogs, extensions
from edge_ui import widgets as w
from edge_ui.models import ModelsCard
from edge_ui.screens.people import choose_pin
from edge_ui.visit import IDLE_MINUTES, Screen, Visit
from edge_ui.words import Words

say = Words("frame")
# For each setting: its title, its default, and its values with their labels.
_SETTINGS = {
    "theme": (
        say("theme"),
        "system",
        {"system": say("theme_system"), "light": say("theme_light"), "dark": say("theme_dark")},
    ),
    "text": (say("text_size"), "normal", {"normal": say("text_normal"), "large": say("text_large")}),
    "idle_minutes": (say("idle_lock"), IDLE_MINUTES, {n: say("minutes", count=n) for n in ("2", "10", "30")}),
}


class SettingsScreen(Screen):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit = visit
        self._models = ModelsCard(visit.page, visit.device)

    async def enter(self) -> None:
        visit, looks = self.visit, []
        for name, (title, default, values) in _SETTINGS.items():
            now = visit.shell.settings.get(name, default)
            options = (
                w.option(label, value == now, partial(self._set, name, value)) for value, label in values.items()
            )
            looks.append(w.column([w.small(title), w.flow(options)], 4))
        has, required = await visit.device.private(
            lambda c: (Pins(c.private).has(visit.user), Pins(c.private).required)
        )
        actions = [w.button(say("change_pin") if has else say("set_pin"), partial(self._change_pin, has))]
        actions += [w.button(say("remove_pin"), self._remove_pin)] if has and not required else []
        about = say("about_pins")
        pin = [w.card(w.heading(say("pin")), w.text(about), w.flow(actions))] if visit.user else []
        await self._models.fill()
        lines = [w.line_item(each.title, "", partial(self._open, each)) for each in extensions.SCREENS]
        self.body.controls = [
            w.title(say("settings")),
            *([w.card(w.column(lines, 0))] if lines else []),
            w.card(w.heading(say("this_device")), *looks),
            *pin,
            self._models.control,
        ]

    async def _open(self, extension: extensions.Extension) -> None:
        screen = await extensions.load(extension.target)
        if not self.visit.ended:
            await self.visit.shell.show(screen(self.visit))

    async def _set(self, name: str, value: str) -> None:
        await self.visit.shell.set(name, value)
        await self.enter()

    async def _change_pin(self, has: bool) -> None:
        visit = self.visit
        current = await dialogs.ask_digits(visit.page, say("current_pin"), secret=True) if has else ""
        if current is not None:
            await choose_pin(visit.page, visit.device, visit.user, say("new_pin"), current)
            await self.enter()

    async def _remove_pin(self) -> None:
        visit = self.visit
        if current := await dialogs.ask_digits(visit.page, say("current_pin"), secret=True):
            await visit.device.private(lambda copilot: Pins(copilot.private).remove(visit.user, current))
            await self.enter()
