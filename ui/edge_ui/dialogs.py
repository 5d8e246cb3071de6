"""Dialogs that can be awaited. Closing one in any other way answers None."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Generic, TypeVar

import flet as ft

from edge_ui import widgets as w
from edge_ui.words import Words

say = Words("frame")
T = TypeVar("T")
_SEARCH_FROM, _MOST_LISTED = 13, 60


class Dialog(Generic[T]):
    def __init__(self, page: ft.Page, title: str, *, leave: str = say("close"), width: int = 520) -> None:
        self.page, self.body = page, w.column(tight=True)
        self._answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.control = ft.AlertDialog(
            title=w.heading(title),
            semantics_label=title,
            content=ft.Container(self.body, width=width),
            actions=[w.button(leave, self.close, kind="plain")],
            scrollable=True,
            # A shadow is slow to draw with no graphics chip.
            elevation=0,
            shape=ft.RoundedRectangleBorder(radius=20, side=ft.BorderSide(1, ft.Colors.OUTLINE_VARIANT)),
            title_padding=ft.Padding.only(left=16, top=20, right=16),
            inset_padding=12,
            content_padding=ft.Padding.symmetric(horizontal=16, vertical=12),
            on_dismiss=lambda _: self._settle(None),
        )

    def offer(self, label: str, action: w.Action) -> None:
        self.control.actions.append(w.button(label, action, kind="main"))

    def show(self, *controls: ft.Control) -> "asyncio.Future[T | None]":
        self.body.controls = list(controls)
        self.page.show_dialog(self.control)
        return self._answer

    async def close(self, answer: T | None = None) -> None:
        self.control.open = False
        self.page.update()
        self._settle(answer)

    def _settle(self, answer: T | None) -> None:
        if not self._answer.done():
            self._answer.set_result(answer)


def tell(page: ft.Page, title: str, message: str) -> None:
    Dialog[None](page, title).show(w.text(message))


async def confirm(page: ft.Page, title: str, message: str, agree: str) -> bool:
    dialog = Dialog[bool](page, title, leave=say("cancel"))
    dialog.offer(agree, partial(dialog.close, True))
    return bool(await dialog.show(w.text(message)))


def searchable(
    items: Sequence[tuple[str, str, w.Action]], label: str = say("search"), most: int = _MOST_LISTED
) -> ft.Control:
    """Lines of (label, detail, action), with a search box once there are many."""
    listed = w.column(spacing=0)

    async def search() -> None:
        fill(box.value)

    def fill(wanted: str) -> None:
        words = wanted.casefold().split()
        found = [item for item in items if all(word in f"{item[0]} {item[1]}".casefold() for word in words)]
        listed.controls = [w.line_item(*item) for item in found[:most]]
        if len(found) > most:
            listed.controls.append(w.flow([w.button(say("show_more", count=len(found)), more, kind="plain")]))
        listed.controls = listed.controls or [w.small(say("none"))]

    async def more() -> None:
        nonlocal most
        most += _MOST_LISTED
        fill(box.value)

    box = w.field(label, prefix_icon=ft.Icons.SEARCH, on_change=w.handler(search), margin=ft.Margin.only(top=6))
    fill("")
    return w.column([box, listed] if len(items) >= _SEARCH_FROM else [listed])


async def choose(page: ft.Page, title: str, options: Sequence[tuple[str, T]]) -> T | None:
    dialog = Dialog[T](page, title, leave=say("cancel"))
    return await dialog.show(searchable([(label, "", partial(dialog.close, value)) for label, value in options]))


async def ask_digits(page: ft.Page, title: str, *, secret: bool = False) -> str | None:
    dialog = Dialog[str](page, title, leave=say("cancel"), width=380)

    async def press(key: str) -> None:
        if key == "ok":
            await dialog.close(box.value)
        else:
            box.value = w.after_key(box.value, key)

    box = w.field(
        say("pin") if secret else say("number"), password=secret, autofocus=True, keyboard_type=ft.KeyboardType.NONE
    )
    box.on_submit, box.margin = w.handler(partial(press, "ok")), ft.Margin.only(top=6)
    return await dialog.show(box, w.keypad(press, "ok", signs=not secret))


async def ask_texts(page: ft.Page, title: str, advice: str, labels: Sequence[str], agree: str) -> list[str] | None:
    dialog = Dialog[list[str]](page, title, leave=say("cancel"))
    boxes = [w.field(label, autocorrect=False) for label in labels]

    async def done() -> None:
        await dialog.close([box.value.strip() for box in boxes])

    dialog.offer(agree, done)
    boxes[-1].on_submit = w.handler(done)
    return await dialog.show(w.text(advice), *boxes)
