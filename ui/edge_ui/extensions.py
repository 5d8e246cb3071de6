"""Features that plug into the app's screens, one line each. A feature's module is imported at its first use."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

import flet as ft

from edge_copilot import Answer
from edge_ui import widgets as w
from edge_ui.words import Words


@dataclass(frozen=True)
class Extension:
    """`label` is "file.key" in `english/`, and `target` is "module:name" within this package."""

    label: str
    target: str
    icon: ft.IconData | None = None
    # For an action on an answer: whether this answer offers it.
    when: Callable[[Answer], object] = lambda answer: answer.result

    @property
    def title(self) -> str:
        file, key = self.label.split(".", 1)
        return Words(file)(key)

    async def __call__(self, *arguments: object) -> None:
        await (await load(self.target))(*arguments)

    def button(self, *arguments: object, plain: bool = False) -> ft.Control:
        return w.button(self.title, partial(self, *arguments), self.icon, "plain" if plain else "outline")


async def load(target: str) -> Any:
    return await asyncio.to_thread(resolve_name, f"edge_ui.{target}")


# Listed in Settings. Each is a Screen, made with the Visit.
SCREENS: list[Extension] = [
    Extension("benchmark.title", "screens.benchmark:DeviceScreen", ft.Icons.SPEED),
    Extension("learning.title", "screens.learning:LearningScreen", ft.Icons.SCHOOL_OUTLINED),
]

# Buttons under an answer. Each is `async def (view: AnswerView)`.
ON_ANSWER: list[Extension] = [
    Extension("learning.teach.button", "teaching:teach", ft.Icons.SCHOOL_OUTLINED, lambda a: a.status != "recorded"),
    Extension("exporting.answer", "exporting:save_answer", ft.Icons.FILE_DOWNLOAD_OUTLINED),
]

# Buttons in "How I got this". Each is `async def (view: AnswerView)`.
ON_EXPLANATION: list[Extension] = [
    Extension("learning.traces.button", "teaching:open_trace", ft.Icons.TIMELINE),
]

# Buttons above a thread. Each is `async def (visit: Visit, chat: str)`.
ON_THREAD: list[Extension] = [
    Extension("exporting.chat", "exporting:save_chat", ft.Icons.PICTURE_AS_PDF_OUTLINED),
]

# Buttons beside "Import files" on the Sync screen. Each is `async def (visit: Visit)`.
ON_DATA: list[Extension] = [
    Extension("exporting.snapshot", "exporting:save_snapshot", ft.Icons.STORAGE),
]

# Told once an answer is redrawn with another plan. Each is `async def (view: AnswerView, how: Rework)`.
AFTER_REWORK: list[str] = ["teaching:reworked"]
