"""The camera and the position, where the device has them."""

import asyncio
from contextlib import suppress

import flet as ft

from edge_copilot.errors import InputError
from edge_ui import widgets as w
from edge_ui.dialogs import Dialog
from edge_ui.words import Words

say = Words("recording")
_PATIENCE_SECONDS = 20


async def position() -> tuple[float, float]:
    from flet_geolocator import Geolocator

    # Kept for the page's life, since a fix may come after we have stopped waiting for it.
    store = ft.context.page.session.store
    store.set("locator", store.get("locator") or Geolocator())
    try:
        found = await asyncio.wait_for(store.get("locator").get_current_position(), _PATIENCE_SECONDS)
    except (RuntimeError, TimeoutError) as error:
        raise InputError(say("no_position")) from error
    assert found and found.latitude is not None and found.longitude is not None
    return found.latitude, found.longitude


def has_camera(page: ft.Page) -> bool:
    """Flet's camera works in a browser and on phones and tablets, but not in a desktop window."""
    return page.web or bool(page.platform and page.platform.is_mobile())


async def take_photo(page: ft.Page) -> list[tuple[bytes, str]]:
    from flet_camera import Camera, CameraLensDirection, ResolutionPreset

    dialog, camera = Dialog[bytes](page, say("camera"), leave=say("cancel")), Camera(height=300)

    async def shoot() -> None:
        await dialog.close(await camera.take_picture())

    taken = dialog.show(camera, w.busy(say("starting_camera")))
    started = False
    with suppress(RuntimeError, TimeoutError):
        cameras = await asyncio.wait_for(camera.get_available_cameras(), _PATIENCE_SECONDS)
        for each in sorted(cameras, key=lambda each: each.lens_direction != CameraLensDirection.BACK)[:1]:
            await camera.initialize(each, ResolutionPreset.VERY_HIGH, enable_audio=False)
            started = True
    if started:
        dialog.body.controls.pop()
        dialog.offer(say("take"), shoot)
    else:
        dialog.body.controls = [w.text(say("no_camera"))]
    page.update()
    return [(data, ".jpg")] if (data := await taken) else []
