"""A message that cannot stand alone is about the last answer, and never about everything."""

from datetime import timedelta

import pytest


@pytest.mark.parametrize(
    ("messages", "plan"),
    [
        (["spills by well", "which had the most?"], "spills count by well order desc top 1"),
        (["cost by area", "the highest?", "and the lowest?"], "jobs sum cost by area order asc top 1"),
        (["cost by area", "bottom 2", "in 2025"], "jobs where at during 2025 sum cost by area order asc top 2"),
        (["cost by area in 2025", "no breakdown"], "jobs where at during 2025 sum cost"),
        (["count spills by area", "the volume instead"], "spills sum volume by area"),
        (["count jobs on well 2", "list them", "ok, now well 3"], "jobs where well = WELL-0003"),
        (["count jobs on well 2", "parts cost?"], "jobs where well = WELL-0002 sum parts_cost"),
        (
            ["count jobs in 2025", "except Tern"],
            'jobs where at during 2025 and contractor != "Tern Electrical" count',
        ),
        (["count jobs on well 2 in 2025", "all time"], "jobs where well = WELL-0002 count"),
        (["jobs over $9,000", "12,000"], "jobs where cost > 12000"),
        (["status of well 2", "who inspected it last?"], "inspections where well = WELL-0002 order at desc top 1"),
        (["top 2 wells by cost", "4", "as bars"], "jobs sum cost by well order desc top 4"),
        (["R100 wells", "Of those, which are in GM-01?"], "wells where well_type = R100 and area = GM-01"),
        (["count jobs in 2025", "no, by area"], "jobs where at during 2025 count by area"),
        (["spills in 2025", "at which wells?"], "wells where id among (spills where at during 2025 count by well)"),
        (
            ["jobs in 2025", "how many of those were corrective?", "and in 2026?"],
            "jobs where maintenance_type = corrective and at during 2026 count",
        ),
    ],
)
def test_a_fragment_keeps_what_it_does_not_change(chat, ask, copilot, demo_field, messages, plan):
    answer = [chat(message) for message in messages][-1]
    assert answer.status == "answered", answer.text
    wanted = copilot.query(plan, today=demo_field.facts.today).result
    assert [row[0] for row in answer.result.rows] == [row[0] for row in wanted.rows]
    assert answer.result.value == wanted.value
    assert "carried over" in answer.reading


@pytest.mark.parametrize(
    "question", ["how many wells are there?", "list the areas", "total cost in 2026", "how many inspections by drone"]
)
def test_a_whole_question_takes_nothing(chat, ask, question):
    chat("corrective jobs on well 2 in 2025")
    assert chat(question).result.plan == ask(question).result.plan


def test_a_follow_up_to_what_was_not_understood_is_offered_first(chat):
    chat("count jobs on well 2")
    assert chat("just the squiffy ones").status == "clarify"
    assert chat("what did they cost in total?").status == "clarify"
    assert chat("yes").result.plan.endswith("sum cost")


def test_a_fragment_after_a_failure_is_neither_about_everything_nor_a_lesson(chat):
    chat("count jobs in GM-01")
    chat("the squiffy month")
    for fragment in ("swap the area for GM-02", "except corrective jobs"):
        answer = chat(fragment)
        assert (answer.status, "Learned" in answer.text) == ("clarify", False)


@pytest.mark.parametrize(
    ("question", "same"),
    [
        ("job cost over 2025", "job cost in 2025"),
        ("wells of our team", "wells of my team"),
        ("our wells", "wells"),
        ("heading out to WELL-0002, is it producing", "is WELL-0002 producing"),
    ],
)
def test_wordings_that_mean_the_same(ask, question, same):
    assert ask(question, user="U-112").result.plan == ask(same, user="U-112").result.plan


def test_a_row_is_found_by_its_place(chat):
    second = chat("top 3 wells by cost").result.rows[1][0]
    assert chat("how many spills did the second one have?").result.plan == f"spills where well = {second} count"
    assert chat("and the fifth one?").status == "clarify"


def test_it_is_the_last_record_or_its_asset(ask, chat):
    job = chat("the last job on well 1").result.rows[0][0]
    assert chat("who did it?").result.plan == f"jobs where id = {job} show technician"
    assert chat("how long did it take?").result.plan == f"jobs where id = {job} show duration"
    assert chat("how many spills did it have?").result.plan == ask("how many spills did well 1 have?").result.plan


def test_a_state_in_the_present_is_the_assets_and_not_the_records(ask, chat):
    chat("the last inspection of well 1")
    chat("who did it?")
    assert chat("is it producing?").result.plan == ask("is well 1 producing?").result.plan


def test_that_one_is_found_behind_a_phrase(ask, chat):
    chat("is well 2 producing?")
    assert chat("who looks after that one?").result.plan == ask("who looks after well 2?").result.plan


def test_the_talk_returns_to_a_record_after_its_person(chat):
    job = chat("the most expensive job").result.rows[0][0]
    chat(f"cost of {job}")
    chat("who was the technician?")
    assert chat("what was the root cause?").result.sources == [job]


def test_that_one_is_the_named_record_after_its_person(ask, chat):
    job = ask("the most expensive job").result.rows[0][0]
    chat(f"who was the technician on job {job}")
    assert chat("parts cost on that one?").result.sources == [job]


def test_the_ones_are_among_the_last_records(ask, chat):
    chat("count corrective jobs by area")
    assert chat("list the GM-01 ones").result.sources == ask("corrective jobs in GM-01").result.sources


def test_hers_are_the_last_records(ask, chat):
    chat("count jobs in 2025")
    assert chat("how many of theirs were corrective").result.value == ask("count corrective jobs in 2025").result.value


@pytest.mark.parametrize("question", ["how many spills next year", "which wells need an inspection tomorrow"])
def test_a_period_to_come_is_not_answered_with_none(ask, question):
    assert ask(question).status == "no_data"


@pytest.mark.parametrize("words", ["how many jobs each?", "how many jobs on each one", "job count for each in 2026"])
def test_each_is_a_row_of_the_last_answer(chat, words):
    wells = {row[0] for row in chat("top 3 wells by cost in 2026").result.rows}
    assert {row[0] for row in chat(words).result.rows} == wells


@pytest.mark.parametrize(
    ("turns", "plan"),
    [
        (("average job cost", "and the max", "what about labor cost"), "jobs max labor_cost"),
        (("top 2 wells by cost", "top 4", "what about parts cost"), "jobs sum parts_cost by well order desc top 4"),
        (("count corrective jobs in 2025", "not just corrective"), "jobs where at during 2025 count"),
        (("count corrective jobs in 2025", "not only in 2025"), "jobs where maintenance_type = corrective count"),
        (("cost by area", "average per job instead"), "jobs mean cost by area"),
        (("total cost", "average per job?"), "jobs mean cost"),
        (("jobs per technician", "flowline jobs only"), "jobs where equipment = flowline count by technician"),
        (("total cost", "what share was corrective"), "jobs share cost (maintenance_type = corrective)"),
        (("total cost", "what percentage of that was corrective"), "jobs share cost (maintenance_type = corrective)"),
        (("count jobs", "show me the ones from 2025"), "jobs where at during 2025"),
        (("average job cost", "leave out the scheduled ones"), "jobs where maintenance_type != scheduled mean cost"),
        (("jobs by contractor", "cost for each"), "jobs sum cost by contractor"),
    ],
)
def test_a_change_of_shape_outlasts_the_next_follow_up(chat, turns, plan):
    assert [chat(words) for words in turns][-1].result.plan == plan


def test_the_repair_is_that_of_the_last_record(chat):
    spill = chat("the biggest spill").result.rows[0][0]
    assert spill in chat("what did the repair cost?").result.plan


@pytest.mark.parametrize(
    "question",
    [
        "how much did that cost?",
        "how many spills did they have?",
        "is it producing?",
        "Is there a note about it?",
        "who fixed it?",
        "which one is worst",
        "how big was the spill?",
    ],
)
def test_a_pointer_with_nothing_before_it_is_asked_back(ask, question):
    assert ask(question).status == "clarify"


@pytest.mark.parametrize(
    "question",
    [
        "cost by area and chart it",
        "what is the spill count",
        "which well had a spill on it",
        "reports that mention a leak",
    ],
)
def test_words_that_only_look_like_pointers_are_answered(ask, question):
    assert ask(question).status == "answered"


@pytest.mark.parametrize(
    ("question", "whole"),
    [("how much did it cost?", "total cost at {}"), ("how big was the spill?", "how big was the spill at {}?")],
)
def test_a_name_completes_a_question_whose_pointer_was_asked_back(ask, chat, question, whole):
    well = ask("wells with spills").result.rows[0][0]
    assert chat(question).status == "clarify"
    answer = chat(well)
    assert answer.result.plan == ask(whole.format(well)).result.plan
    assert "Learned" not in answer.text


@pytest.mark.parametrize("words", ["the wells from yesterday", "those wells I was looking at yesterday,"])
def test_an_earlier_chat_is_recalled_by_its_day(ask, demo_field, words):
    today, user = demo_field.facts.today, f"recalling {words}"
    wells = ask("wells in GM-02", user=user, today=today - timedelta(days=1)).result.rows
    ask("wells in GM-01", user=user)
    answer = ask(f"{words} how many jobs did they have?", user=user)
    assert wells
    assert answer.result.value == ask("count jobs in GM-02").result.value
