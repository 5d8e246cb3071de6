"""The few controls that every screen is made of. All text is plain: nothing here reads markup."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Literal

import flet as ft
from edge_models import ModelError

from edge_copilot.errors import CopilotError
from edge_ui.theme import TOUCH
from edge_ui.words import Words

say = Words("frame")
Action = Callable[[], Awaitable[object]]
Style = ft.TextThemeStyle
MUTED = ft.Colors.ON_SURFACE_VARIANT
_SIGNS = {"-": "minus", ".": "point"}
_TONES = {
    "info": (ft.Colors.SECONDARY_CONTAINER, ft.Colors.ON_SECONDARY_CONTAINER),
    "warning": (ft.Colors.TERTIARY_CONTAINER, ft.Colors.ON_TERTIARY_CONTAINER),
    "error": (ft.Colors.ERROR_CONTAINER, ft.Colors.ON_ERROR_CONTAINER),
}


async def attempt(page: ft.Page, action: Action) -> None:
    """Run an action and redraw. A failure is shown, never swallowed."""
    from edge_ui.dialogs import tell

    try:
        await action()
    except (CopilotError, ModelError, OSError) as error:
        tell(page, say("refused"), str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("An action failed")
        tell(page, say("failed"), say("fault", error=error))
    page.update()


def handler(action: Action) -> Callable[[Any], Awaitable[None]]:
    async def handle(_: object) -> None:
        page = ft.context.page
        touch(page)
        await attempt(page, action)

    return handle


def touch(page: ft.Page) -> None:
    """Put off the idle lock."""
    page.session.store.set("touched", time.time())


def text(value: str, style: Style = Style.BODY_MEDIUM, **options: Any) -> ft.Text:
    return ft.Text(value, theme_style=style, **options)


def small(value: str, **options: Any) -> ft.Text:
    return text(value, Style.BODY_SMALL, **{"color": MUTED, **options})


def heading(value: str, style: Style = Style.TITLE_MEDIUM) -> ft.Control:
    return ft.Semantics(content=text(value, style), header=True, container=True)


def title(value: str) -> ft.Control:
    return heading(value, Style.HEADLINE_SMALL)


def button(
    label: str,
    action: Action,
    icon: ft.IconData | None = None,
    kind: Literal["main", "outline", "tonal", "plain"] = "outline",
    **options: Any,
) -> ft.Control:
    shape = {"main": ft.FilledButton, "outline": ft.OutlinedButton, "tonal": ft.FilledTonalButton}.get(
        kind, ft.TextButton
    )
    # The padding makes the height, so that a long label can wrap.
    padding = ft.Padding.symmetric(horizontal=12 if kind == "plain" else 16, vertical=14)
    style = ft.ButtonStyle(shape=ft.RoundedRectangleBorder(radius=12), padding=padding, icon_size=22)
    made: ft.Control = shape(content=label, icon=icon, on_click=handler(action), style=style, **options)
    return made


def icon_button(label: str, icon: ft.IconData, action: Action, **options: Any) -> ft.IconButton:
    # A tooltip alone gives the button no name for a screen reader.
    return ft.IconButton(
        icon=ft.Icon(icon, semantics_label=label),
        tooltip=label,
        on_click=handler(action),
        width=TOUCH,
        height=TOUCH,
        **options,
    )


def option(label: str, chosen: bool, action: Action) -> ft.Control:
    """One of several. A screen reader is told which is in use."""
    face = button(label, action, ft.Icons.CHECK if chosen else None, "main" if chosen else "outline")
    return ft.MergeSemantics(ft.Semantics(content=face, selected=chosen))


def tappable(content: ft.Control, label: str, action: Action, expand: bool = False) -> ft.Container:
    """Any content as one button, which a screen reader calls by its label."""
    named = ft.Semantics(content=content, label=label, button=True, exclude_semantics=True)
    return ft.Container(named, on_click=handler(action), ink=True, border_radius=8, expand=expand or None)


def line_item(label: str, detail: str, action: Action, icon: ft.IconData = ft.Icons.CHEVRON_RIGHT) -> ft.Control:
    words = column([text(label), *([small(detail)] if detail else [])], spacing=0, expand=True)
    row = ft.Row([ft.Container(height=TOUCH - 4), words, ft.Icon(icon, color=MUTED)], spacing=4)
    return tappable(ft.Container(row, padding=4), ", ".join(filter(None, (label, detail))), action)


def field(label: str, value: str = "", **options: Any) -> ft.TextField:
    border = ft.OutlineInputBorder(border_radius=12, side=ft.BorderSide(1, ft.Colors.OUTLINE))
    active = ft.OutlineInputBorder(border_radius=12, side=ft.BorderSide(3, ft.Colors.PRIMARY))
    options.setdefault("on_change", lambda _: _typed())
    borders: dict[ft.ControlState, ft.InputBorder] = {ft.ControlState.DEFAULT: border, ft.ControlState.FOCUSED: active}
    return ft.TextField(value=value, label=label, border=borders, helper_max_lines=3, **options)


def _typed() -> None:
    touch(ft.context.page)
    # Comparing the whole page after each letter would make typing lag.
    ft.context.disable_auto_update()


def column(controls: Iterable[ft.Control] = (), spacing: int = 12, **options: Any) -> ft.Column:
    return ft.Column(list(controls), spacing=spacing, horizontal_alignment=ft.CrossAxisAlignment.STRETCH, **options)


def flow(controls: Iterable[ft.Control], spacing: int = 8) -> ft.Row:
    return ft.Row(list(controls), wrap=True, spacing=spacing, run_spacing=spacing)


def card(*controls: ft.Control, **options: Any) -> ft.Container:
    border = ft.Border.all(1, ft.Colors.OUTLINE_VARIANT)
    return ft.Container(
        column(controls), padding=16, border_radius=16, bgcolor=ft.Colors.SURFACE_CONTAINER, border=border, **options
    )


def note(message: str, tone: str = "info", lines: int | None = None) -> ft.Control:
    paper, ink = _TONES[tone]
    cut = ft.TextOverflow.ELLIPSIS if lines else None
    words = text(message, Style.BODY_SMALL if lines else Style.BODY_MEDIUM, color=ink, max_lines=lines, overflow=cut)
    box = ft.Container(words, bgcolor=paper, padding=12, border_radius=12)
    return ft.Semantics(content=box, live_region=True, container=True)


def busy(message: str) -> ft.Control:
    """Still, since anything that spins has the whole page drawn again and again, on the cores that do the work."""
    return ft.Row([ft.Icon(ft.Icons.HOURGLASS_TOP, color=MUTED, size=20), small(message, expand=True)], spacing=12)


def labelled(label: str, value: str) -> ft.Column:
    return column([small(label), text(value)], spacing=0)


def keypad(press: Callable[[str], Awaitable[None]], last: str, *, signs: bool = True) -> ft.Control:
    """Our own, since a phone's number keyboard may have no minus sign, and its keys are too small for gloves."""

    def key(label: str, share: int = 1) -> ft.Control:
        async def pressed() -> None:
            await press(label)

        style = ft.ButtonStyle(shape=ft.RoundedRectangleBorder(radius=12), padding=0)
        shape = ft.FilledButton if label == last else ft.FilledTonalButton
        spoken = label if label.isdigit() else say(f"keys.{_SIGNS.get(label, label)}")
        shown, size = (label.replace("-", "−"), 22) if len(label) == 1 else (spoken, 16)
        face = ft.Text(shown, size=size, semantics_label=spoken)
        made: ft.Control = shape(content=face, on_click=handler(pressed), style=style, height=52, expand=share)
        return made

    bottom = [*map(key, "-." if signs else ""), key("delete"), key(last, 2 if signs else 1)]
    return column([ft.Row(keys, spacing=6) for keys in ([*map(key, "12345")], [*map(key, "67890")], bottom)], 6)


def after_key(value: str, key: str) -> str:
    if key == "delete":
        return value[:-1]
    if key == "-":
        return value[1:] if value.startswith("-") else f"-{value}"
    return value if key == "." and "." in value else value + key
