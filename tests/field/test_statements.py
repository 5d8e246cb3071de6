import tomllib
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot import Answer, Copilot
from edge_copilot.field.statements import Proposed, apply, orders, read
from edge_copilot.field.statements.reading import LONGEST_STATEMENT

TODAY, SUPERVISOR, INSPECTOR = date(2026, 6, 30), "U-111", "U-112"
MESSAGES = tomllib.loads((Path(__file__).parent / "messages.toml").read_text(encoding="utf-8"))
NATURAL = tomllib.loads((Path(__file__).parent / "natural.toml").read_text(encoding="utf-8"))


def cases(table):
    return [(line, expected) for expected, lines in table.items() for line in lines.strip().splitlines()]


@pytest.fixture(scope="module")
def untouched(open_site):
    return open_site()


def respond(copilot, message, *, user="", today=None, subject=None):
    found = read(copilot, message, user=user, today=today, subject=subject)
    return apply(copilot, found, user=user, today=today) if isinstance(found, Proposed) else found


def heard(copilot, line, how=read, user=SUPERVISOR):
    subject, _, message = line.rpartition("> ")
    return how(copilot, message, user=user, today=TODAY, subject=subject or None)


def entries(copilot):
    return copilot.store.db.execute("SELECT count(*) FROM entries").get


@pytest.mark.parametrize(("line", "expected"), cases(MESSAGES["changes"]))
def test_a_request_is_read_as_the_change_that_it_asks_for(untouched, line, expected):
    before, found = entries(untouched), heard(untouched, line)
    assert isinstance(found, Proposed), found and found.text
    assert expected in found.text
    assert entries(untouched) == before
    if found.request:
        assert heard(untouched, found.request).text == found.text


@pytest.mark.parametrize("line", MESSAGES["nothing"]["passed_on"].strip().splitlines())
def test_what_asks_for_no_change_is_passed_on(untouched, line):
    found = heard(untouched, line)
    assert found is None, found.text


@pytest.mark.parametrize(("line", "expected"), cases(MESSAGES["nothing"]["explained"]))
def test_a_near_miss_changes_nothing_and_says_why(untouched, line, expected):
    found = heard(untouched, line)
    assert isinstance(found, Answer), found and found.text
    assert found.status == "clarify"
    assert found.text.startswith("Nothing was changed.")
    assert expected in found.text


@pytest.mark.parametrize(("line", "name"), cases(MESSAGES["nothing"]["absent"]))
def test_an_id_that_does_not_exist_is_reported(untouched, line, name):
    found = heard(untouched, line)
    assert found.status == "no_data"
    assert name in found.text


@pytest.mark.parametrize(("line", "expected"), cases(NATURAL["changes"]))
def test_a_request_is_read_among_headings_reasons_and_small_talk(untouched, line, expected):
    found = heard(untouched, line.replace(" / ", "\n"))
    assert isinstance(found, Proposed), found and found.text
    assert all(part in found.text for part in expected.split(" & ")), found.text


@pytest.mark.parametrize("line", NATURAL["look_alikes"].strip().splitlines())
def test_what_stands_around_a_request_can_call_it_off(untouched, line):
    found = heard(untouched, line)
    assert not isinstance(found, Proposed), found.text


def test_values_corrected_in_one_message_are_undone_in_one_step(site):
    answer = heard(site, "INS-0131-0002 was 2 bbl, not 1.7, and INS-0131-0001 was 1 bbl, not 0.6", respond)
    assert "from 1.7 bbl to 2 bbl" in answer.text
    assert site.query("spills sum volume").result.value == pytest.approx(3)
    heard(site, "Oops, wrong well. Undo that please.", respond)
    assert site.query("spills sum volume").result.value == pytest.approx(2.3)


def test_a_question_after_a_change_is_answered_with_the_change(site):
    message = "INS-0131-0002 was 4.4 bbl, not 1.7. What is the total spilled volume?"
    assert site.ask(message, user=INSPECTOR, today=TODAY, confirm=lambda text: False).status == "clarify"
    answer = site.ask(message, user=INSPECTOR, today=TODAY)
    assert [answer.status, *(part.status for part in answer.parts)] == ["recorded", "recorded", "answered"]
    assert "from 1.7 bbl to 4.4 bbl" in answer.text
    assert answer.result.value == pytest.approx(5.0)


def test_a_rule_change_for_past_records_judges_them_again(site):
    idle = "inspections where producing = false count"
    answer = heard(site, "Set the R100 producing threshold to 18 °C. This applies to past inspections too.", respond)
    assert "18 °C for well type R100 for all dates" in answer.text
    assert "It replaces 12 °C" in answer.text
    later = site.query(idle, today=TODAY)
    assert later.result.value == 3
    assert "1900" not in answer.text + later.text
    heard(site, "scratch that", respond)
    assert site.query(idle, today=TODAY).result.value == 1


def test_a_question_is_passed_on_without_touching_the_store():
    assert read(None, "Was INS-0131-0002 4.4 bbl, not 1.7?") is None
    assert read(None, "maintenance cost by area in 2026") is None
    assert read(None, "change " * LONGEST_STATEMENT) is None


WORDS = [word for line, _ in cases(MESSAGES["changes"]) for word in line.split()]
ODD_WORDS = ["1e999", "9" * 30, "99:99", '""', "\ud800", "?", "\n", "0001-01-01"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(WORDS + ODD_WORDS * 30), max_size=9))
def test_any_jumble_of_words_is_read_without_a_crash(untouched, words):
    assert isinstance(read(untouched, " ".join(words), today=TODAY, subject="INS-0131-0002"), Proposed | Answer | None)


def test_a_correction_says_what_changed_what_triggers_and_how_to_undo(site):
    answer = heard(site, "INS-0131-0002 was 4.4 bbl, not 1.7", respond, INSPECTOR)
    assert answer.status == "recorded"
    for expected in ("from 1.7 bbl to 4.4 bbl", "class: reportable", "SPL-3", "nobody has been told", "undo that"):
        assert expected in answer.text
    assert site.query("spills sum volume").result.value == pytest.approx(5.0)
    assert "“INS-0131-0002 was 4.4 bbl, not 1.7”" in site.history("INS-0131-0002").text


def test_undo_in_words(site):
    heard(site, "INS-0131-0002 was 4.4 bbl, not 1.7", respond)
    for words in MESSAGES["undo"].strip().splitlines():
        assert "is withdrawn (INS-0131-0002: spilled volume from 1.7 bbl to 4.4 bbl)" in heard(site, words).text, words
    assert heard(site, "undo that", respond).status == "recorded"
    assert site.query("spills sum volume").result.value == pytest.approx(2.3)


def test_undo_that_takes_back_only_the_speakers_own_recent_change(site, monkeypatch):
    key = heard(site, "INS-0131-0002 was 4.4 bbl, not 1.7", respond).citations[1]
    assert heard(site, "undo that", respond, INSPECTOR).status == "clarify"
    assert heard(site, "don't undo that", respond).status == "clarify"
    assert heard(site, "undo the rule change", respond).status == "clarify"
    monkeypatch.setattr(orders, "RECENT", timedelta(hours=-1))
    assert f"undo {key}" in heard(site, "undo that", respond).text
    assert site.query("spills sum volume").result.value == pytest.approx(5.0)
    assert heard(site, f"undo {key.lower()}", respond, INSPECTOR).status == "recorded"


def test_a_change_that_waited_for_confirmation_is_refused_if_the_value_has_moved(site):
    proposed = heard(site, "INS-0131-0002 was 4.4 bbl, not 1.7")
    site.correct("INS-0131-0002", {"volume": 2})
    assert apply(site, proposed).status == "clarify"
    assert site.query("spills sum volume").result.value == pytest.approx(2.6)


def test_an_inspectors_rule_change_waits_for_a_supervisor(site):
    key = heard(site, "Raise the R100 producing threshold to 16 °C from 1 June", respond, INSPECTOR).citations[0]
    down = "wells where producing = false count"
    assert site.query(down, today=TODAY).result.value == 1
    assert heard(site, f"approve {key}", respond, INSPECTOR).status == "clarify"
    assert heard(site, f"approve {key}", respond).status == "recorded"
    assert site.query(down, today=TODAY).result.value == 2


def test_a_claim_is_shown_beside_the_evidence_until_there_is_newer(site):
    status = "wells where id = WELL-0132 show status"
    answer = heard(site, "WELL-0132> it has been producing all week", respond, INSPECTOR)
    assert answer.status == "recorded"
    later = site.query(status, user=SUPERVISOR, today=TODAY)
    assert later.text.startswith("WELL-0132 is not producing.")
    assert "Unconfirmed" in later.text
    assert "Tomas Okafor" in later.text
    assert "Unconfirmed" not in site.query("wells where id = WELL-0131 show status", today=TODAY).text
    site.record("inspection", {"well": "132", "at": "2026-06-29T10:00", "ambient": 9, "wellhead": 30})
    assert "Unconfirmed" not in site.query(status, today=TODAY).text


def test_another_trade_needs_no_words_of_its_own(bridges_home):
    with Copilot(bridges_home) as copilot:
        assert respond(copilot, "The crack on SV-11 was 0.7 mm, not 0.4").status == "recorded"
        assert respond(copilot, "RP-11 cost 1300, not 1200").status == "recorded"
        assert copilot.query("repairs where id = RP-11 sum cost").result.value == 1300
        over = "crack_checks where outcome = missed and id = SV-11 count"
        assert copilot.query(over).result.value == 1
        assert respond(copilot, "Raise the crack limit for Arch bridges to 0.8 mm from 2025-01-01").status == "recorded"
        assert copilot.query(over).result.value == 0


def test_a_rule_change_for_a_type_in_an_area_touches_nothing_else(site):
    answer = heard(site, "Set the producing threshold for R100 wells in GM-01 to 55 °C for past records too", respond)
    assert answer.status == "recorded"
    assert "R100 in area GM-01" in answer.text
    changed = site.query("inspections where threshold = 55 count by well_type, area").result.rows
    assert [row[:2] for row in changed] == [["R100", "GM-01"]]
