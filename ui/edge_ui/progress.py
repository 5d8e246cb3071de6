"""Long work, with a bar."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

import flet as ft

from edge_ui import widgets as w

T = TypeVar("T")


def in_background(job: Callable[[], T]) -> "asyncio.Future[T]":
    """In a thread that does not keep the app from closing. Only for work that can be cut off safely."""
    done: Future[T] = Future()

    def work() -> None:
        try:
            done.set_result(job())
        except Exception as error:
            done.set_exception(error)

    Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(done)


async def with_progress(
    page: ft.Page, place: ft.Column, work: Awaitable[T], state: Callable[[], tuple[str, float | None]]
) -> T:
    """Show a bar in `place`, which takes no taps meanwhile. `state` gives its words and the share done, if known."""
    words, bar, task = w.small(""), ft.ProgressBar(bar_height=8, border_radius=4), asyncio.ensure_future(work)
    shown = w.column([words, bar], 4)
    place.controls.append(shown)
    place.disabled = True
    try:
        while not task.done():
            words.value, bar.value = await asyncio.to_thread(state)
            page.update()
            await asyncio.wait([task], timeout=0.3)
        return task.result()
    finally:
        place.disabled = False
        place.controls = [control for control in place.controls if control is not shown]
