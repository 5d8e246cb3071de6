"""Who is at the device. This is also the lock screen, so it shows nothing of anyone's work."""

from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from edge_copilot.errors import InputError
from edge_copilot.pins import Pins
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.device import Device
from edge_ui.visit import Screen
from edge_ui.words import Words

if TYPE_CHECKING:
    from edge_ui.shell import Shell

say = Words("frame")
# The start of a setting's name, for each person who has used this device. The data may list nobody.
VISITOR = "visitor "


async def choose_pin(page: ft.Page, device: Device, user: str, title: str, current: str = "") -> bool:
    if not (pin := await dialogs.ask_digits(page, title, secret=True)):
        return False
    if (again := await dialogs.ask_digits(page, say("pin_again"), secret=True)) is None:
        return False
    if again != pin:
        raise InputError(say("pins_differ"))
    await device.private(lambda copilot: Pins(copilot.private).set(user, pin, current))
    return True


class PeopleScreen(Screen):
    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self.shell, self.device, self.page = shell, shell.device, shell.page

    async def enter(self) -> None:
        people = await self.device.reading(lambda c: c.session.names.get(c.session.pack.people, {}))
        required = await self.device.private(lambda copilot: Pins(copilot.private).required)
        last = self.shell.settings.get("last_user")
        visitors = [name.removeprefix(VISITOR) for name in self.shell.settings if name.startswith(VISITOR)]
        known = {user: user for user in (*visitors, last) if user} | people
        order = sorted(known.items(), key=lambda person: (person[0] != last, person[1]))
        items = [(name, user if user != name else "", partial(self._admit, user, name)) for user, name in order]
        others = [
            w.button(say("someone_else" if known else "give_id"), self._someone_else, ft.Icons.PERSON_ADD_OUTLINED)
        ]
        others += [] if required else [w.button(say("no_name"), partial(self._admit, "", say("guest")), kind="plain")]
        listed = (
            [w.card(dialogs.searchable(items, say("find_name"), most=12))] if items else [w.text(say("nobody_listed"))]
        )
        self.body.controls = [w.title(say("talking_as")), *listed, w.flow(others)]

    async def _someone_else(self) -> None:
        advice = say("id_advice")
        typed = await dialogs.ask_texts(self.page, say("talking_as"), advice, [say("your_id")], say("continue"))
        if typed and typed[0]:
            await self._admit(
                typed[0], await self.device.reading(lambda c: c.session.name_of(c.session.pack.people, typed[0]))
            )

    async def _admit(self, user: str, name: str) -> None:
        has, required = await self.device.private(lambda c: (Pins(c.private).has(user), Pins(c.private).required))
        if has:
            if (pin := await dialogs.ask_digits(self.page, say("pin_for", name=name), secret=True)) is None:
                return
            await self.device.private(lambda copilot: Pins(copilot.private).check(user, pin))
        elif required and not await choose_pin(self.page, self.device, user, say("pin_required")):
            return
        await self.shell.admit(user, name)
