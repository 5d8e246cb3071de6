"""Answers in brief: one as a panel, and several as a board."""

from functools import partial

import flet as ft

from edge_copilot import Answer
from edge_copilot.query.plan import Plan
from edge_ui import widgets as w
from edge_ui.answers import picture, show_answer
from edge_ui.visit import Visit
from edge_ui.words import Words

say = Words("answers")


def panel(visit: Visit, title: str, answer: Answer, room: float, *extra: ft.Control) -> ft.Container:
    """It has a button that opens the answer in full."""
    drawn = picture(visit, answer.result, answer.visual, room) if answer.result else []
    opener = w.icon_button(say("open", title=title), ft.Icons.OPEN_IN_FULL, partial(show_answer, visit, title, answer))
    head = ft.Row([w.text(title, w.Style.TITLE_MEDIUM, expand=True), *extra, opener], spacing=0)
    remarks = [w.small(" ".join(answer.result.remarks))] if answer.result and answer.result.remarks else []
    return w.card(head, *([w.small(answer.reading), *drawn, *remarks] if drawn else [w.text(answer.text)]))


async def board(visit: Visit, panels: list[tuple[str, Plan]]) -> ft.Control:
    room = visit.room if visit.room < 740 else visit.room / 2 - 24
    cards = [panel(visit, title, await visit.query(plan), room) for title, plan in panels]
    for each in cards:
        each.col = {"xs": 12, "lg": 6}
    return ft.ResponsiveRow(list[ft.Control](cards), spacing=12, run_spacing=12)
