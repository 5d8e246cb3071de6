"""The device's files: choosing a path or some photos, and saving a file."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from string import ascii_uppercase

import flet as ft

from edge_copilot.errors import InputError
from edge_ui import widgets as w
from edge_ui.dialogs import Dialog, searchable
from edge_ui.words import Words

say = Words("frame")
_MOUNTS = ("media/*", "media/*/*", "run/media/*/*", "Volumes/*", "storage/*")


async def save(name: str, data: bytes) -> None:
    # Flet refuses an empty file, with an error that is meant for programmers.
    if not data:
        raise InputError(say("nothing_to_save"))
    await ft.FilePicker().save_file(file_name=name, src_bytes=data)


async def pick_photos() -> list[tuple[bytes, str]]:
    """Each with its suffix."""
    # By default Flet guesses from the window's focus that the choice was cancelled, and on a slow device loses it.
    picked = await ft.FilePicker().pick_files(
        file_type=ft.FilePickerFileType.IMAGE, allow_multiple=True, with_data=True, cancel_upload_on_window_blur=False
    )
    return [(file.bytes or b"", Path(file.name).suffix) for file in picked]


def _listing(folder: Path, suffixes: Sequence[str] | None) -> list[tuple[str, Path]]:
    try:
        paths = sorted((p for p in folder.iterdir() if not p.name.startswith(".")), key=lambda p: p.name.casefold())
        listed = [(f"{path.name}/", path) for path in paths if path.is_dir()]
        if suffixes is not None:
            listed += [(p.name, p) for p in paths if p.is_file() and (not suffixes or p.suffix.lower() in suffixes)]
    except OSError:
        listed = []
    if folder.parent != folder:
        return [(say("up"), folder.parent), *listed]
    drives = [Path(f"{letter}:/") for letter in ascii_uppercase] if folder.drive else []
    return [(str(drive), drive) for drive in drives if drive != folder and drive.exists()] + listed


def _drives() -> list[tuple[str, Path]]:
    """Where Linux, macOS and Android mount a stick or a card. Windows' letters are above each drive's top folder."""
    with suppress(OSError):
        mounted = [path for pattern in _MOUNTS for path in Path("/").glob(pattern) if os.path.ismount(path)]
        return [(say("drive", name=path.name), path) for path in sorted(mounted)]
    return []


async def browse(page: ft.Page, title: str, *, folders: bool, suffixes: Sequence[str] | None = None) -> Path | None:
    """A path on this device, which a browser's own picker never reveals. Empty `suffixes` allow any file."""
    dialog = Dialog[Path](page, title, leave=say("cancel"))
    box, listed = w.field(say("path"), autocorrect=False, margin=ft.Margin.only(top=6)), w.column()

    async def enter(path: Path) -> None:
        if await asyncio.to_thread(path.is_file):
            return await dialog.close(path)
        entries = await asyncio.to_thread(_listing, path, suffixes)
        entries = [*(await asyncio.to_thread(_drives) if path == Path.home() else []), *entries]
        box.value = str(path)
        listed.controls = [searchable([(name, "", partial(enter, inner)) for name, inner in entries])]

    box.on_submit = w.handler(lambda: enter(Path(box.value).expanduser()))
    if folders:
        dialog.offer(say("use_folder"), lambda: dialog.close(Path(box.value).expanduser()))
    await enter(Path.home())
    return await dialog.show(box, listed)
