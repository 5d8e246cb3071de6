"""The web app. The browser's files are served at once, so it loads them while Python is still importing Flet."""

import asyncio
import mimetypes
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from edge_ui.device import Device

# Windows may not know these, and a browser refuses a module of the wrong type.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}
# With these the client may draw on a thread of its own.
_ISOLATED = {"cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp"}


def _inside(package: str, folder: str) -> Path:
    """Found without importing the package, which would be slow."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / folder


def fonts() -> Path:
    """matplotlib ships DejaVu Sans, which has the signs that Flet's own font lacks."""
    return _inside("matplotlib", "mpl-data/fonts/ttf")


class _Files(StaticFiles):
    """Flet's client, behind our own page and a list of fonts without the twenty that only formulas use."""

    def __init__(self) -> None:
        super().__init__(directory=_inside("edge_ui", "web"), html=True)
        self.all_directories += [fonts(), _inside("flet_web", "web")]
        for suffix, kind in _TYPES.items():
            mimetypes.add_type(kind, suffix)

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update({**_ISOLATED, "cache-control": "no-cache"})
        if isinstance(response, FileResponse):
            # Each piece waits its turn for the interpreter, which is busy at the start.
            response.chunk_size = 4_000_000
        return response


def _pages(device: Device) -> ASGIApp:
    import flet_web.fastapi

    from edge_ui.shell import open_page

    pages: ASGIApp = flet_web.fastapi.app(partial(open_page, device))
    return pages


class WebApp:
    def __init__(self, device: Device) -> None:
        self._device, self._files = device, _Files()
        self._pages: asyncio.Task[ASGIApp]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._files(scope, receive, send)
        elif scope["type"] == "websocket":
            await (await asyncio.shield(self._pages))(scope, receive, send)
        else:
            await receive()
            self._pages = asyncio.create_task(self._load())
            await send({"type": "lifespan.startup.complete"})
            await receive()
            await send({"type": "lifespan.shutdown.complete"})

    async def _load(self) -> ASGIApp:
        pages = await asyncio.to_thread(_pages, self._device)
        from flet_web.fastapi import app_manager

        # It ends the sessions of pages that have gone.
        await app_manager.start()
        return pages
