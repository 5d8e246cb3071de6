from datetime import timedelta

import pytest

from edge_copilot import Copilot
from edge_copilot.errors import InputError


def test_a_fragment_changes_one_thing_and_the_reading_says_what_stayed(chat):
    chat("job cost in GM-01 in 2025")
    answer = chat("and in 2026?")
    assert answer.result.plan == "jobs where area = GM-01 and at during 2026 sum cost"
    assert "carried over" in answer.reading
    assert "GM-01" in answer.reading.partition("carried over")[2]
    assert chat("same for SL-11").result.plan == "jobs where area = SL-11 and at during 2026 sum cost"
    assert chat("break that down by well").result.plan.endswith("sum cost by well")
    assert chat("show it as a map").visual.type == "map"


def test_the_month_before_is_counted_from_the_last_period(chat):
    chat("count inspections in March 2025")
    assert chat("and the month before?").result.plan == "inspections where at during 2025-02-01..2025-02-28 count"


def test_what_they_add_up_to_is_their_amount(chat, ask):
    chat("list Tern jobs")
    assert chat("what do they add up to?").result.value == ask("total cost of Tern jobs").result.value


def test_an_amount_can_take_the_place_of_a_count(chat):
    chat("number of spills by area in 2025")
    assert chat("volume rather than the number").result.plan == "spills where at during 2025 sum volume by area"


def test_that_is_the_last_rows(chat, ask):
    chat("list the spills of 2025")
    assert chat("how many bbl was that?").result.value == ask("bbl spilled in 2025").result.value


def test_a_place_can_be_narrowed_or_lifted(chat, ask):
    chat("my team's wells", user="U-112")
    assert len(chat("only the ones in GM-02", user="U-112").result.rows) == len(ask("wells in GM-02").result.rows)
    chat("count jobs in GM-02 in 2025", user="U-112")
    assert chat("and for the whole fleet?", user="U-112").result.plan == "jobs where at during 2025 count"


def test_a_new_subject_inherits_nothing(chat):
    chat("job cost in GM-01 in 2025")
    answer = chat("how many spills?")
    assert answer.result.plan == "spills count"
    assert "carried" not in answer.reading


def test_those_are_the_rows_of_the_last_result(chat, ask):
    chat("which wells had a spill in 2025?")
    assert chat("of those, which are R100s?").result.rows == [
        row[:4] for row in ask("R100 wells with a spill in 2025").result.rows
    ]


def test_a_fragment_can_narrow_the_last_rows(chat, ask):
    chat("which wells had a spill in 2025?")
    assert len(chat("just the R100s among them").result.rows) == len(ask("R100s with a spill in 2025").result.rows)


def test_those_of_an_empty_result_are_none(chat):
    assert chat("which wells were installed before 1950?").result.rows == []
    assert chat("how many spills did they have?").result.value == 0


def test_why_and_that_report_are_about_the_last_record(chat):
    job = chat("the last corrective job on well 1").result.rows[0][0]
    for follow_up in ("why?", "show me that report"):
        assert [row[0] for row in chat(follow_up).result.rows] == [job]
    assert "root cause" in chat("why?").text


@pytest.mark.parametrize("reply", ["2", "the second one"])
def test_a_reply_picks_a_reading(chat, reply):
    # A pick teaches its author, so each has its own.
    asked = chat("how many jobs on 03/04/2026", user=reply)
    assert chat(reply, user=reply).result.plan == asked.options[1].plan


def test_a_reply_stands_in_for_an_unknown_word(chat):
    assert chat("how many zonked jobs in 2025").status == "clarify"
    assert chat("I mean corrective").result.plan == "jobs where maintenance_type = corrective and at during 2025 count"


@pytest.mark.parametrize(
    ("user", "question", "plan"),
    [
        ("U-111", "my wells", "wells where supervisor = U-111"),
        ("U-212", "my wells", "wells where team = TEAM-SL"),
        ("U-212", "my team's spills", "spills where team = TEAM-SL"),
        ("U-212", "how many inspections have I done", "inspections where inspector = U-212 count"),
    ],
)
def test_i_is_the_person_asking(ask, user, question, plan):
    assert ask(question, user=user).result.plan == plan


def test_yesterdays_wells_survive_a_restart_and_are_nobody_elses(demo_home, demo_field):
    today = demo_field.facts.today
    with Copilot(demo_home, model="none") as copilot:
        first = copilot.ask("top 2 wells by cost", user="U-111", today=today - timedelta(days=1))
    with Copilot(demo_home, model="none") as copilot:
        question = "list the wells we discussed yesterday"
        rows = copilot.ask(question, user="U-111", today=today).result.rows
        assert {row[0] for row in rows} == {row[0] for row in first.result.rows}
        assert copilot.ask(question, user="U-211", today=today).status == "clarify"


def test_nothing_passes_between_two_people(ask, copilot):
    assert ask("Remember that the padlock key for CB-21 hangs in the red shed", user="U-113").status == "recorded"
    ask("always show tables", user="U-113")
    mine = ask("cost by area", user="U-113", chat="shared name")
    assert "red shed" in ask("where is the padlock key for CB-21?", user="U-113").text
    assert "red shed" not in ask("where is the padlock key for CB-22?", user="U-113").text
    assert any("red shed" in hit.text for hit in copilot.search("padlock key", user="U-113"))

    for question in ("where is the padlock key for CB-21?", "what do you remember", "forget the padlock key"):
        assert "red shed" not in ask(question, user="U-114").text
    assert not any("red shed" in hit.text for hit in copilot.search("padlock key", user="U-114"))
    assert ask("as a map", user="U-114", chat="shared name").status == "clarify"
    assert (mine.visual.type, ask("cost by area", user="U-114").visual.type) == ("table", "bar")
    with pytest.raises(InputError, match="no result"):
        ask(f"list {mine.result.id}", user="U-114")
    (note,) = copilot.memory("U-113").notes()
    assert not copilot.memory("U-114").forget(note.id)


def test_what_is_forgotten_leaves_the_disk(demo_home):
    with Copilot(demo_home, model="none") as copilot:
        copilot.ask("remember that the combination is xylophone", user="U-111", chat="one")
        assert "xylophone" in copilot.ask("forget the combination", user="U-111", chat="one").text
        assert copilot.memory("U-111").notes() == []
        assert copilot.memory("U-111").forget("one")
    assert not any(b"xylophone" in path.read_bytes() for path in demo_home.glob("private.db*"))


def test_a_preferred_unit_holds_until_changed(ask):
    reading, gap = "average wellhead temperature", "average wellhead minus ambient"
    celsius = [ask(question, user="U-213").result.value for question in (reading, gap)]
    ask("use °F", user="U-213")
    assert ask(reading, user="U-213").result.value == pytest.approx(celsius[0] * 1.8 + 32)
    assert ask(gap, user="U-213").result.value == pytest.approx(celsius[1] * 1.8)
    ask("forget my preferences", user="U-213")
    assert ask(reading, user="U-213").result.value == celsius[0]


def test_a_change_waits_for_confirmation(demo_home, demo_field):
    key, volume = next(iter(demo_field.facts.spills.items()))
    with Copilot(demo_home, model="none") as copilot:
        for agreed, status, after in ((False, "clarify", volume), (True, "recorded", 7.7)):
            message = f"{key} was 7.7 bbl, not {volume}"
            assert copilot.ask(message, user="U-111", confirm=lambda text, agreed=agreed: agreed).status == status
            assert copilot.ask(f"volume of spill {key}").result.value == after


def test_that_note_is_the_one_just_made(demo_home):
    with Copilot(demo_home, model="none") as copilot:
        for message in ("remember that the gate sticks", "remember that the ladder is short", "delete that note"):
            answer = copilot.ask(message, user="U-111", chat="one")
        assert "ladder" in answer.text
        copilot.ask("delete that note", user="U-111", chat="another")
        assert [note.text for note in copilot.memory("U-111").notes()] == ["the gate sticks"]


def test_part_of_a_name_before_another_noun_is_not_that_name(ask):
    answer = ask("jobs without a safety chat")
    assert answer.status != "answered"
    assert not any("team" in option.plan for option in answer.options)
