"""The screens on a real home, with a stand-in for the page."""

import asyncio
import re
from contextlib import closing
from datetime import date
from types import SimpleNamespace
from unittest.mock import AsyncMock, MagicMock

import pytest
from needs import need_app

from edge_copilot.errors import InputError
from edge_copilot.query.text import parse_plan

TODAY, TOMAS = date(2026, 6, 30), "U-112"


@pytest.fixture
def use(demo_home, monkeypatch):
    """Run a coroutine function on a shell that Tomas has signed in to."""
    need_app()
    import flet as ft
    from edge_ui import widgets
    from edge_ui.device import Device
    from edge_ui.shell import Shell

    page = MagicMock(width=800)
    page.pop_dialog.return_value, page.session.store.get.return_value = None, 1
    monkeypatch.setattr(type(ft.context), "page", page)
    monkeypatch.setattr(widgets, "handler", lambda action: action)

    async def signed_in(device, steps):
        shell = Shell(device, page)
        monkeypatch.setattr(shell, "go", AsyncMock())
        await shell.admit(TOMAS, "Tomas")
        await steps(shell.visit)

    with closing(Device(demo_home, "none", TODAY)) as device:
        yield lambda steps: asyncio.run(signed_in(device, steps))


def inside(control):
    if getattr(control, "visible", True):
        yield control
        for child in (*getattr(control, "controls", ()), getattr(control, "content", None)):
            yield from inside(child) if child is not None else ()


def words(control):
    texts = (each if isinstance(each, str) else getattr(each, "value", None) for each in inside(control))
    return "\n".join(text for text in texts if isinstance(text, str))


async def tap(control, label):
    buttons = [
        each for each in inside(control) if getattr(each, "on_click", None) and re.search(f"(?m)^{label}$", words(each))
    ]
    assert buttons, f"No {label} in: {words(control)}"
    await buttons[-1].on_click()


def last_dialog(visit):
    return visit.page.show_dialog.call_args.args[0]


def test_every_choice_of_a_chip_is_made_without_a_dialog(use):
    from edge_ui.answers import AnswerView

    async def steps(visit):
        view = AnswerView(visit, 700)
        await view.show(await visit.query(parse_plan("jobs count")))
        for label in ("Add", "Filter by well", ".*WELL-0002.*"):
            await tap(view.control, label)
        assert view.answer.result.plan == "jobs where well = WELL-0002 count"
        visit.page.show_dialog.assert_not_called()

    use(steps)


def test_a_changed_chip_keeps_the_preferred_unit(use):
    from edge_ui.answers import AnswerView

    async def steps(visit):
        await visit.device.private(lambda copilot: copilot.ask("always show temperatures in Fahrenheit", user=TOMAS))
        view = AnswerView(visit, 700)
        await view.show(await visit.device.private(lambda c: c.ask("average wellhead temperature", user=TOMAS)))
        for label in ("Add", "Filter by well", ".*WELL-0002.*"):
            await tap(view.control, label)
        assert "WELL-0002" in view.answer.result.plan
        assert view.answer.result.columns[-1].unit == "°F"

    use(steps)


def test_the_records_behind_an_old_answer_are_those_of_its_own_day(use):
    from edge_ui.answers import open_row

    async def steps(visit):
        plan = "inspections where at during this-month count"
        old = await visit.device.reading(lambda copilot: copilot.query(plan, today=date(2026, 3, 31)))
        await open_row(visit, old.result, [])
        assert "2026-03" in words(last_dialog(visit)) and "2026-06" not in words(last_dialog(visit))

    use(steps)


def test_a_reopened_answer_gives_its_day_and_makes_no_claim_about_the_model(use):
    from edge_ui.screens.ask import AskScreen

    async def steps(visit):
        await visit.device.reading(lambda c: c.ask("How many jobs?", user=TOMAS, chat="old", today=date(2026, 3, 31)))
        screen = AskScreen(visit)
        await screen.enter()
        assert "As answered on 2026-03-31" in words(screen.body)
        await tap(screen.body, "How I got this")
        assert "was not used" not in words(last_dialog(visit))
        for label in ("Add", "Grouping", "By area"):
            await tap(screen.body, label)
        assert "As answered on" not in words(screen.body)

    use(steps)


def test_a_change_and_the_question_after_it_each_keep_their_own_card(use, monkeypatch):
    from edge_ui import dialogs
    from edge_ui.screens.ask import AskScreen

    monkeypatch.setattr(dialogs, "confirm", AsyncMock(return_value=True))

    async def steps(visit):
        screen = AskScreen(visit)
        await screen.enter()
        await screen.ask("The wellhead temperature on INS-0001-0109 should be 41. What is its wellhead temperature?")
        _, change, question = map(words, screen.body.controls[-1].controls[-1].controls)
        assert change.startswith("Corrected inspection INS-0001-0109") and "Add" not in change
        assert "41 °C" in question and "Add" in question

    use(steps)


def test_a_line_says_how_many_rows_it_leaves_out(use):
    from edge_ui import visuals
    from visuals import shapes

    from edge_copilot.visuals import choose_visual

    drawn = visuals.draw(shapes.READINGS, choose_visual(shapes.READINGS, "line")[0], 700, None)
    assert "1 with no date or no value" in words(drawn)


def test_photos_are_never_dropped_in_silence(use, monkeypatch):
    import flet as ft
    from edge_ui.screens.record import RecordScreen

    pick = AsyncMock(return_value=[SimpleNamespace(name=f"{n}.jpg", bytes=data) for n, data in enumerate((b"a", b""))])
    monkeypatch.setattr(ft, "FilePicker", lambda: SimpleNamespace(pick_files=pick))

    async def steps(visit):
        screen = RecordScreen(visit)
        await screen.begin("WELL-0001")
        first = screen.body.controls
        with pytest.raises(InputError, match="empty"):
            await tap(screen.body, "Add photo")
        assert pick.call_args.kwargs["cancel_upload_on_window_blur"] is False
        assert sum(isinstance(each, ft.Image) for each in inside(screen.body)) == 1
        await screen.begin("WELL-0002")
        with pytest.raises(InputError, match="not added"):
            await tap(ft.Column(first), "Add photo")

    use(steps)


def test_the_people_of_one_home_are_not_listed_in_the_next(use, bridges_home):
    async def steps(visit):
        visit.device.open(bridges_home)
        await visit.shell.hand_over()
        listed = words(visit.shell._screen.body)
        assert "lists no people" in listed and TOMAS not in listed

    use(steps)


def test_a_file_is_handed_to_the_picker_and_an_empty_one_is_refused_in_plain_words(use, monkeypatch):
    import flet as ft
    from edge_ui import dialogs
    from edge_ui.answers import AnswerView
    from edge_ui.screens.learning import LearningScreen

    save = AsyncMock()
    monkeypatch.setattr(ft, "FilePicker", lambda: SimpleNamespace(save_file=save))
    monkeypatch.setattr(dialogs, "choose", AsyncMock(return_value="csv"))

    async def steps(visit):
        with pytest.raises(InputError, match="nothing to save"):
            await tap(LearningScreen(visit).body, "Export as JSON Lines")
        view = AnswerView(visit, 700)
        await view.show(await visit.query(parse_plan("wells count")))
        await tap(view.control, "Export")
        assert save.call_args.kwargs["file_name"].endswith(".csv") and b"24" in save.call_args.kwargs["src_bytes"]

    use(steps)
