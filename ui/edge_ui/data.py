"""Getting data onto the device: from a remote, or from files. The first start and the Sync screen share these."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import flet as ft

from edge_copilot.intake import Ambiguous, Options
from edge_copilot.store.importer import ImportReport
from edge_ui import dialogs, files
from edge_ui import widgets as w
from edge_ui.device import Device
from edge_ui.progress import in_background, with_progress
from edge_ui.visuals.marks import Pages
from edge_ui.words import Words

say = Words("data")


class DataActions:
    """`then` is called after each action that brought or sent something."""

    def __init__(self, page: ft.Page, device: Device, then: w.Action) -> None:
        self.page, self.device, self._then = page, device, then
        pair = w.button(say("pair_with_base"), self._pair, ft.Icons.CELL_TOWER)
        self.remotes = w.column([w.flow([pair, w.button(say("use_folder"), self._folder, ft.Icons.USB)])])
        self.imports = w.column([w.flow([w.button(say("import"), self._import, ft.Icons.FOLDER_OPEN)])])

    async def sync(self, remote: str | None = None, code: str = "") -> None:
        syncer = self.device.syncer
        work = in_background(lambda: syncer.sync(remote, code))
        try:
            await with_progress(self.page, self.remotes, work, lambda: (syncer.stage or say("connecting"), None))
        finally:
            await self._then()

    async def _may_mix(self, warning: str) -> bool:
        """Two demos may sync, to try it out, so this asks and does not refuse."""
        return not self.device.fictional or await dialogs.confirm(
            self.page, say("fictional"), say(warning), say("go_on")
        )

    async def _pair(self) -> None:
        if not await self._may_mix("fictional_sync"):
            return
        advice = say("pairing_advice")
        if typed := await dialogs.ask_texts(
            self.page, say("pair_with_base"), advice, [say("address"), say("code")], say("pair")
        ):
            await self.sync(typed[0] if "://" in typed[0] else f"https://{typed[0]}", typed[1])

    async def _folder(self) -> None:
        if not await self._may_mix("fictional_sync"):
            return
        if folder := await files.browse(self.page, say("sync_folder"), folders=True):
            await self.sync(str(folder))

    async def _import(self) -> None:
        if not await self._may_mix("fictional_import"):
            return
        if not (path := await files.browse(self.page, say("import_path"), folders=True, suffixes=[])):
            return
        options = Options()
        while True:
            try:
                report = await self._load(path, options)
                break
            except Ambiguous as doubt:
                if not (way := await self._which_way(doubt)):
                    return
                options = replace(options, **way)
        self.device.syncer.changed()
        await dialogs.Dialog[None](self.page, say("imported"), width=680).show(*_told(report))
        await self._then()

    async def _load(self, path: Path, options: Options) -> ImportReport:
        state: tuple[str, float | None] = say("looking"), None

        def progress(done: int, total: int) -> None:
            nonlocal state
            state = say("files_done", done=done, total=total), done / max(total, 1)

        work = self.device.writing(lambda copilot: copilot.import_files([path], progress=progress, options=options))
        return await with_progress(self.page, self.imports, work, lambda: state)

    async def _which_way(self, doubt: Ambiguous) -> dict[str, Any] | None:
        """For a date or a number that can be read in two ways. Nothing has been written yet."""
        dialog = dialogs.Dialog[dict[str, Any]](self.page, say("which_way"), leave=say("cancel"))
        ways = [
            w.button(say("with_way", way=meaning), partial(dialog.close, {doubt.option: way}))
            for way, meaning in doubt.choices.items()
        ]
        return await dialog.show(w.text(doubt.doubt), w.flow(ways))


def set_aside(lines: list[tuple[str, int, str]]) -> ft.Control:
    def draw(shown: range) -> list[ft.Control]:
        return [
            w.column(w.labelled(say("file_and_line", file=lines[n][0], line=lines[n][1]), lines[n][2]) for n in shown)
        ]

    return Pages(len(lines), 8, draw).control


def _told(report: ImportReport) -> list[ft.Control]:
    return [
        w.text(", ".join(say(f"counts.{name}", count=count) for name, count in report.counts().items()) + "."),
        *(w.note(each, "warning") for each in report.warnings),
        set_aside(list(report.set_aside)),
        *([w.heading(say("understood")), w.small("\n".join(report.understood))] if report.understood else []),
    ]
