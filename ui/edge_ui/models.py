"""Choosing, downloading and adding a model."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path

import edge_models
import flet as ft
from edge_models import catalog

from edge_ui import dialogs, files
from edge_ui import widgets as w
from edge_ui.device import WITHOUT_MODEL, Device
from edge_ui.progress import in_background, with_progress
from edge_ui.words import Words

say = Words("data")


def _bytes_in(folder: Path, pattern: str) -> int:
    # Files come and go while they are counted.
    with suppress(OSError):
        return sum(path.stat().st_size for path in folder.glob(pattern))
    return 0


class ModelsCard:
    def __init__(self, page: ft.Page, device: Device) -> None:
        self.page, self.device, self._inside = page, device, w.column()
        self.control = w.card(w.heading(say("model")), self._inside)

    async def fill(self) -> None:
        if self._inside.disabled:
            return
        installed, choice = await asyncio.to_thread(edge_models.installed), self.device.model.choice
        if choice is None:
            choice = (await asyncio.to_thread(edge_models.resolve)).name if installed else "none"
        options = [*((model.label, model.name) for model in installed), (say("no_model"), "none")]
        actions = [
            w.button(say("download"), self._download, ft.Icons.DOWNLOAD),
            w.button(say("add_model"), self._add),
        ]
        self._inside.controls = [
            w.text(say("about_models")),
            *([w.note(self.device.model.problem, "error")] if self.device.model.problem else []),
            w.flow(w.option(label, name == choice, partial(self._use, name)) for label, name in options if installed),
            w.flow(actions),
        ]

    async def _use(self, name: str) -> None:
        if name != "none":
            await asyncio.to_thread(edge_models.use, name)
        self.device.use_model(name)
        await self.device.keep_setting(WITHOUT_MODEL, "yes" if name == "none" else "")
        await self.fill()

    async def _download(self) -> None:
        entries, folder, said = catalog.entries(), edge_models.models_folder() / "downloads", [say("connecting")]
        options = [
            (say("model_and_size", label=e.label, gigabytes=e.download_size / 1e9), name) for name, e in entries.items()
        ]
        name = await dialogs.choose(self.page, say("download"), [(say("best_model"), ""), *options])

        def state() -> tuple[str, float | None]:
            fetching = next((entry for entry in entries.values() if f"{entry.label}:" in said[-1]), None)
            return said[-1], min(
                1, _bytes_in(folder / fetching.name, "*") / fetching.download_size
            ) if fetching else None

        if name is not None:
            work = in_background(lambda: edge_models.pull(name or None, said.append, progress=False))
            await self._use((await with_progress(self.page, self._inside, work, state)).name)

    async def _add(self) -> None:
        if file := await files.browse(self.page, say("model_file"), folders=False, suffixes=[".gguf"]):

            def state() -> tuple[str, float | None]:
                copied = _bytes_in(edge_models.models_folder(), "*.part")
                return say("copying", name=file.name), min(1, copied / file.stat().st_size) if copied else None

            work = in_background(lambda: edge_models.add(file))
            added = await with_progress(self.page, self._inside, work, state)
            await (self._use(added.name) if added in edge_models.installed() else self.fill())
