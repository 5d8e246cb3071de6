"""Starting the app: in a window, or served to this machine's browser."""

import gc
import os
import socket
import sys
import webbrowser
from contextlib import closing
from datetime import date
from pathlib import Path
from threading import Thread

from edge_copilot.errors import InputError
from edge_ui.device import Device
from edge_ui.serving import WebApp, fonts
from edge_ui.words import Words

say = Words("frame")
# A photo reaches the server as one message.
_LARGEST_MESSAGE = 64_000_000


def run(home: Path, *, web: bool = False, port: int = 0, model: str | None = None, today: date | None = None) -> None:
    """Return when the window is closed, or the server is interrupted."""
    # Importing makes many objects and little garbage, so frequent collections only slow the start.
    gc.set_threshold(50_000)
    # A query calls Python for each row, and each call waits this long for any other busy thread.
    sys.setswitchinterval(0.0005)
    with closing(Device(home, model, today)) as device:
        if web or not _in_window(device):
            _serve(device, port, open_browser=_has_display() and sys.stdout.isatty())


def _has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _in_window(device: Device) -> bool:
    """Whether a window was shown. Where Flet would start its own unguarded server instead, it is not asked."""
    if not _has_display() or os.environ.get("FLET_FORCE_WEB_SERVER"):
        return False
    import flet as ft
    from flet.utils import is_linux_server

    from edge_ui.shell import open_page

    if is_linux_server():
        return False
    shown = False

    async def main(page: ft.Page) -> None:
        nonlocal shown
        shown = True
        await open_page(device, page)

    device.read_ahead()
    try:
        ft.run(main, assets_dir=str(fonts()))
    except (OSError, RuntimeError) as error:
        # Flet downloads its window program at the first start, which fails on a device that is offline.
        print(say("no_window", error=error), file=sys.stderr)
    return shown


def _serve(device: Device, port: int, open_browser: bool) -> None:
    import uvicorn

    from edge_ui.guard import HOST, Guard

    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(say("bad_port", port=port, error=error)) from error
    with listener:
        guard = Guard(WebApp(device), listener.getsockname()[1])
        print(guard.url, flush=True)
        print(say("open_address"), file=sys.stderr)
        device.read_ahead()
        if open_browser:
            Thread(target=webbrowser.open, args=(guard.url,), daemon=True).start()
        config = uvicorn.Config(
            guard, log_level="warning", access_log=False, ws_max_size=_LARGEST_MESSAGE, timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listener])
