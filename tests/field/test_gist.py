"""Requests that are only partly in known words."""

from datetime import date

import pytest

from edge_copilot.field.statements import Proposed, read

TODAY, SUPERVISOR = date(2026, 6, 30), "U-111"


@pytest.fixture(scope="module")
def hear(open_site):
    copilot = open_site()
    return lambda message: read(copilot, message, user=SUPERVISOR, today=TODAY)


@pytest.mark.parametrize(
    ("message", "change"),
    [
        ("I want the R100 producing threshold nudged to 14", "14 °C for well type R100 from 2026-06-30"),
        ("Drop the alarm temperature to 70 for GM-01, starting Monday", "70 °C for area GM-01 from 2026-07-06"),
        ("We are going with 3 hours as the containment limit on WELL-0131 from tomorrow", "3 hours for well WELL-0131"),
        ("wrong volume jotted on INS-0131-0002, the genuine figure is 4.4", "from 1.7 bbl to 4.4 bbl"),
    ],
)
def test_an_order_is_read_by_its_gist(hear, message, change):
    found = hear(message)
    assert isinstance(found, Proposed), found and found.text
    assert change in found.text


@pytest.mark.parametrize(
    "message",
    [
        "I want the producing threshold nudged to 14 for the rickety R100 wells",
        "Drop the alarm temperature by 5 °C for GM-01",
        "Ines wants the R100 producing threshold nudged to 14",
        "Drop the alarm temperature to 70 for GM-01 if the auditors whinge",
        "Drop the alarm temperature to 70 for GM-01 until August",
    ],
)
def test_a_gist_that_may_be_bounded_or_unmeant_changes_nothing(hear, message):
    assert not isinstance(hear(message), Proposed)


def test_yes_makes_the_change_that_was_offered_and_no_other(site):
    def say(message, chat="one"):
        return site.ask(message, user=SUPERVISOR, chat=chat, today=TODAY)

    assert say("I think INS-0131-0002 was 4.4 bbl, not 1.7").offer
    assert say("yes", chat="other").status == "clarify"
    assert "from 1.7 bbl to 4.4 bbl" in say("Yes, please.").text
    assert say("yes").status == "clarify"
