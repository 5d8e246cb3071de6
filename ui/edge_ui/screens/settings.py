"""The look, the idle lock, the person's PIN and the model."""

from functools import partial

from edge_copilot.pins import Pins
from edge_ui import dialogs, extensions
from edge_ui import widgets as w
from edge_ui.models import ModelsCard
from edge_ui.screens.people import choose_pin
from edge_ui.visit import IDLE_MINUTES, Screen, Visit

# For each setting: its title, its default, and its values with their labels.
_SETTINGS = {
    "theme": ("Theme", "system", {"system": "As the device", "light": "Light", "dark": "Dark"}),
    "text": ("Text size", "normal", {"normal": "Normal", "large": "Large"}),
    "idle_minutes": ("Lock when idle for", IDLE_MINUTES, {"2": "2 min", "10": "10 min", "30": "30 min"}),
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
        actions = [w.button("Change my PIN" if has else "Set a PIN", partial(self._change_pin, has))]
        actions += [w.button("Remove my PIN", self._remove_pin)] if has and not required else []
        about = "A PIN keeps others on this device from using your name or reading your chats."
        pin = [w.card(w.heading("PIN"), w.text(about), w.flow(actions))] if visit.user else []
        await self._models.fill()
        lines = [w.line_item(each.title, "", partial(self._open, each)) for each in extensions.SCREENS]
        self.body.controls = [
            w.title("Settings"),
            *([w.card(w.column(lines, 0))] if lines else []),
            w.card(w.heading("This device"), *looks),
            *pin,
            self._models.control,
        ]

    async def _open(self, extension: extensions.Extension) -> None:
        await self.visit.shell.show(extension(self.visit))

    async def _set(self, name: str, value: str) -> None:
        await self.visit.shell.set(name, value)
        await self.enter()

    async def _change_pin(self, has: bool) -> None:
        visit = self.visit
        current = await dialogs.ask_digits(visit.page, "Your current PIN", secret=True) if has else ""
        if current is not None:
            await choose_pin(visit.page, visit.device, visit.user, "A new PIN, of 4 to 12 digits", current)
            await self.enter()

    async def _remove_pin(self) -> None:
        visit = self.visit
        if current := await dialogs.ask_digits(visit.page, "Your current PIN", secret=True):
            await visit.device.private(lambda copilot: Pins(copilot.private).remove(visit.user, current))
            await self.enter()
