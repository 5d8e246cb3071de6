"""What the frame's bars hold: the tabs, and the line that says how the device stands."""

from datetime import UTC, datetime

import flet as ft

from edge_ui import widgets as w
from edge_ui.device import Device
from edge_ui.words import Words

say = Words("frame")
PLACES = {
    "today": ft.Icons.WB_SUNNY_OUTLINED,
    "ask": ft.Icons.CHAT_BUBBLE_OUTLINE,
    "record": ft.Icons.EDIT_NOTE,
    "assets": ft.Icons.PLACE_OUTLINED,
    "sync": ft.Icons.SYNC,
}


class Tab:
    """Made once, since a button that is replaced under a finger loses its tap."""

    def __init__(self, place: str, go: w.Action, stretch: bool) -> None:
        name = say(f"places.{place}")
        self._place, self._label = place, w.small(name, color=ft.Colors.ON_SURFACE, no_wrap=True)
        icon = ft.Icon(PLACES[place], color=ft.Colors.ON_SURFACE)
        self._pill = ft.Container(icon, width=56, height=32, border_radius=16)
        face = ft.Column(
            [self._pill, self._label], spacing=2, horizontal_alignment=ft.CrossAxisAlignment.CENTER, tight=True
        )
        self.control = w.tappable(ft.Container(face, padding=4), name, go, expand=stretch)

    def mark(self, place: str) -> None:
        here = place == self._place
        assert isinstance(self.control.content, ft.Semantics)
        self.control.content.selected = here
        self._pill.bgcolor = ft.Colors.SECONDARY_CONTAINER if here else None
        self._label.weight = ft.FontWeight.W_700 if here else None


def state_line(device: Device) -> str:
    syncer = device.syncer
    parts = [say("fictional")] if device.fictional or device.in_demo else []
    parts += [say("as_of", day=device.today)] if device.today else []
    parts.append(device.model.label)
    if (status := syncer.status) and not device.in_demo:
        parts.append(
            syncer.stage or (say("synced", ago=_ago(status.last_sync)) if status.last_sync else say("never_synced"))
        )
        parts.append(say("to_send", count=syncer.waiting) if syncer.waiting else say("nothing_to_send"))
    # A line may break between the parts, or inside a long one.
    return " · ".join(part.replace(" ", "\N{NO-BREAK SPACE}") if len(part) < 24 else part for part in parts)


def _ago(moment: str) -> str:
    minutes = int((datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds() // 60)
    if minutes < 1:
        return say("just_now")
    if minutes < 60:
        return say("minutes_ago", count=minutes)
    return say("hours_ago", count=minutes // 60) if minutes < 48 * 60 else say("days_ago", count=minutes // (24 * 60))
