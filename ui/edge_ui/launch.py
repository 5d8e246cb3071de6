"""Starting the app: in a window, or served to this machine's browser."""

import os
import socket
import sys
import webbrowser
from contextlib import closing
from datetime import date
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import flet as ft

from edge_copilot.errors import InputError
from edge_ui.device import Device
from edge_ui.shell import Shell

# A photo reaches the server as one message.
_LARGEST_MESSAGE = 64_000_000


def run(home: Path, *, web: bool = False, port: int = 0, model: str | None = None, today: date | None = None) -> None:
    """Return when the window is closed, or the server is interrupted."""
    with closing(Device(home, model, today)) as device:
        if web or not _in_window(device):
            _serve(device, port, open_browser=_has_display() and sys.stdout.isatty())


def _fonts() -> str:
    """matplotlib ships DejaVu Sans, which has the signs that Flet's own font lacks. Importing it would be slow."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf")


def _has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


async def _session(device: Device, page: ft.Page) -> None:
    await Shell(device, page).start()


def _in_window(device: Device) -> bool:
    """Whether a window was shown. Where Flet would start its own unguarded server instead, it is not asked."""
    from flet.utils import is_linux_server

    if not _has_display() or is_linux_server() or os.environ.get("FLET_FORCE_WEB_SERVER"):
        return False
    shown = False

    async def main(page: ft.Page) -> None:
        nonlocal shown
        shown = True
        await _session(device, page)

    device.read_ahead()
    try:
        ft.run(main, assets_dir=_fonts())
    except (OSError, RuntimeError) as error:
        # Flet downloads its window program at the first start, which fails on a device that is offline.
        print(f"No window could be opened ({error}), so the app is served to the browser.", file=sys.stderr)
    return shown


def _serve(device: Device, port: int, open_browser: bool) -> None:
    import uvicorn

    from edge_ui.guard import HOST, Guard

    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used: {error}. Leave out --port to get a free one.") from error
    with listener:
        app = ft.run(partial(_session, device), assets_dir=_fonts(), export_asgi_app=True, no_cdn=True)
        guard = Guard(app, listener.getsockname()[1])
        print(guard.url, flush=True)
        print("Open that address in a browser on this machine. Ctrl+C stops the app.", file=sys.stderr)
        device.read_ahead()
        if open_browser:
            Thread(target=webbrowser.open, args=(guard.url,), daemon=True).start()
        config = uvicorn.Config(
            guard, log_level="warning", access_log=False, ws_max_size=_LARGEST_MESSAGE, timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listener])
