"""Each kind of wording gives the right plan, or asks back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot import Copilot
from edge_copilot.errors import InputError

Y = "at during 2025"
PLANS = {
    # Names and their short forms
    "is w7 up": "wells where id = WELL-0007 show status",
    "why is well 4 not producing": "wells where id = WELL-0004 show status",
    "0012 status": "wells where id = WELL-0012 show status",
    "idle wells in gm1": "wells where producing = false and area = GM-01",
    "R250s in Salt Lagoon Flats": "wells where well_type = R250 and area = SL-12",
    "Tern jobs": 'jobs where contractor = "Tern Electrical"',
    "count Priya's inspections": "inspections where inspector = U-113 count",
    "wasn't MNT-0001-002 done by Tern for $5?": "jobs where id = MNT-0001-002 show contractor, cost",
    "which area is well 3 in": "areas where has wells (id = WELL-0003)",
    # Totals, groups and rankings
    "barrels lost during 2025": f"spills where {Y} sum volume",
    "what repair cost did well 3 run up": "jobs where well = WELL-0003 sum cost",
    "median labour bill per contractor": "jobs median labor_cost by contractor",
    "what percentage of 2025 inspections were manual": f"inspections where {Y} share (method = manual)",
    "what share of job cost was scheduled": "jobs share cost (maintenance_type = scheduled)",
    "average number of notes per well": "notes count by well overall mean",
    "which month had the fewest jobs": "jobs count by month(at) order asc top 1",
    "the two areas with the most downtime": "downtime sum days by area order desc top 2",
    "which well had the priciest job": "jobs max cost by well order desc top 1",
    "which area was the dearest to repair": "jobs sum cost by area order desc top 1",
    "count last years spills": "spills where at during previous-year count",
    "which team's wells cost the most": "jobs sum cost by team order desc top 1",
    "which of the spills was the biggest": "spills order volume desc top 1 show volume",
    "oldest well": "wells order installed_on asc top 1",
    "contractors with more than 4 jobs": "jobs where not contractor missing count by contractor having > 4",
    "most common issue": "jobs where not issue missing count by issue order desc top 1",
    "wells that are down and had a spill in 2025": f"wells where producing = false and has spills ({Y})",
    "spills in 2025 vs 2026": "spills where (at during 2025 or at during 2026) count by year(at)",
    "heatmap of job count, area x equipment": "jobs count by area, equipment as heatmap",
    # Bounds: on each record, or on a total
    "wells with a job over $9k": "wells where has jobs (cost > 9000)",
    "wells that spilled over 9 bbl": "wells where has spills with sum volume > 9",
    "readings hotter than 176 F": "inspections where wellhead_temp > 80.0",
    "wells with only one spill": "wells where has spills with count = 1",
    # Words that must not be dropped
    "jobs not in CB-21 or CB-22": "jobs where not area in (CB-21, CB-22)",
    "jobs with no contractor before 2025": "jobs where contractor missing and at during ..<2025",
    "count jobs at all wells but well 3": "jobs where well != WELL-0003 count",
    "notes on all wells but well 3 written in 2025": f"notes where well != WELL-0003 and {Y} show text",
    "the team that runs GM-01": "teams where has areas (id = GM-01)",
    "who is in charge of the well with the highest parts cost": (
        "wells where id among (jobs sum parts_cost by well order desc top 1) show supervisor"
    ),
    "GM-01 wells, everything but R100s": "wells where area = GM-01 and well_type != R100",
    "all wells that are down but had a spill": "wells where producing = false and has spills",
    "how many jobs at wells with a pumpjack": "jobs where has equipment (equipment = pump_jack) via well count",
    "who heads the team that looks after well 3": "teams where has wells (id = WELL-0003) show lead",
    "why did the jobs at well 3 cost so much": "jobs where well = WELL-0003 show cost, root_cause, waited_on",
    "why was well 3 shut in": "notes where well = WELL-0003 and event = shut_in show text",
    "repair spend excluding pumpjack jobs": "jobs where equipment != pump_jack sum cost",
    "how many notes were written by supervisors": "notes where author.role = production_supervisor count",
    "cost excluding parts": "jobs sum labor_cost",
    "wells without scheduled jobs in 2025": f"wells where not has jobs (maintenance_type = scheduled and {Y})",
    "wells with a spill in 2025 but not in 2026": f"wells where has spills ({Y}) and not has spills (at during 2026)",
    "wells inspected only by drone": (
        "wells where has inspections (method = drone) and not has inspections (method != drone)"
    ),
    "jobs at wells that had no corrective jobs": "jobs where not has jobs (maintenance_type = corrective) via well",
    "jobs at wells with no jobs in 2025": f"jobs where not has jobs ({Y}) via well",
    "jobs, only the scheduled ones, no breakdowns": (
        "jobs where maintenance_type = scheduled and maintenance_type != corrective"
    ),
    "jobs at pumpjack wells": "jobs where has equipment (equipment = pump_jack)",
    "count jobs, not only corrective": "jobs count",
    "which well had the biggest spill by volume": "spills max volume by well order desc top 1",
    "top 5 wells by repair cost": "jobs sum cost by well order desc top 5",
    "fine, count jobs": "jobs count",
    "spills with no repair afterwards": "spills where not has jobs after",
    # The latest, and several steps
    "who inspected well 3 last": "inspections where well = WELL-0003 order at desc top 1 show inspector",
    "which wells' latest inspection was manual": "inspections latest per well then method = manual show at",
    "notes at wells that had a spill": "notes where has spills via well show text",
    "among the two wells with most jobs, which are R100s": (
        "wells where id among (jobs count by well order desc top 2) and well_type = R100"
    ),
    "count the notes on the oldest well": "notes where well among (wells order installed_on asc top 1) count",
    "how many wells were idle on 2026-02-03": "wells where producing = false count as of 2026-02-03",
    # Rules
    "gas smells nobody attended in time": "gas_reports where outcome = missed show text",
    "wells that never missed a freeze check": "wells where not has freeze_checks (outcome = missed)",
    "jobs without a safety meeting": "safety_meetings where outcome = missed",
    "spills contained in under 1.5 hours": "containment where measured < 1.5",
    # Spelling and small talk
    "totl corective cost by contracter": "jobs where maintenance_type = corrective sum cost by contractor",
    "Hi! My truck is at the garage, so I have time. Could you count the 2025 spills? Nothing urgent.": (
        f"spills where {Y} count"
    ),
    "I am standing at well 5. How many jobs has it had?": "jobs where well = WELL-0005 count",
    "Count the jobs. Only the scheduled ones.": "jobs where maintenance_type = scheduled count",
}


@pytest.mark.parametrize("question", PLANS)
def test_the_plan(ask, question):
    answer = ask(question)
    assert (answer.result.plan if answer.result else answer.text) == PLANS[question]


@pytest.mark.parametrize(
    "question",
    [
        "how many cancelled jobs",
        "jobs in 2025, rush orders only",
        "count the jobs, excluding rework",
        "how many normal jobs",
        "the second most expensive job",
        "wells with a job within 7 days of a spill",
        "cost per barrel spilled",
        "how many jobs on 03/04/2026",
        "I am driving to GM-01. How many spills were there in 2025?",
        "how much did they cost",
        "my wells",
        "the wells we got yesterday",
        "how many spills did they have",
        "what if well 3 were 5 degrees above ambient",
        "jobs dearer than MNT-0001-002",
    ],
)
def test_what_cannot_be_read_whole_is_asked_back(ask, question):
    answer = ask(question)
    assert (answer.status, answer.result) == ("clarify", None)


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("is well 77 producing", "well 77"),
        ("jobs on WELL-0240", "WELL-0240"),
        ("cost of MNT-0001-999", "MNT-0001-999"),
        ("list the R900 wells", "R900"),
        ("tubing pressure at well 2", "wellhead temperature"),
        ("how many barrels did well 2 produce", "wellhead temperature"),
        ("what is the elevation of well 2", "elevation"),
    ],
)
def test_what_was_never_recorded_is_no_data(ask, question, named):
    answer = ask(question)
    assert answer.status == "no_data"
    assert named in answer.text


def test_answers_agree_with_what_is_true_of_the_field(ask, demo_field):
    facts = demo_field.facts
    assert ask("how much oil have we spilled altogether").result.value == pytest.approx(sum(facts.spills.values()))
    assert ask("total downtime").result.value == 7 * len(facts.not_producing)
    late = {key for key, outcome in facts.outcomes["gas_response"].items() if outcome == "missed"}
    assert {row[0] for row in ask("which gas odor reports were answered late").result.rows} == late != set()


def test_a_status_quotes_and_cites_the_note_that_decides_it(ask, copilot, demo_field):
    well, status = next((key, each) for key, each in demo_field.facts.status.items() if each.state == "shut_in")
    answer = ask(f"is {well} running?")
    ((note,),) = copilot.session.fetch("SELECT text FROM notes WHERE id = :id", {"id": status.note_id})
    assert "shut in" in answer.text
    assert note in answer.text
    assert {status.note_id, status.inspection_id} <= set(answer.citations)


def test_two_questions_get_two_answers(ask):
    answer = ask("How many spills and how many jobs in 2025?")
    assert [part.result.plan for part in answer.parts] == [f"spills where {Y} count", f"jobs where {Y} count"]
    assert all(part.text in answer.text for part in answer.parts)
    assert answer.to_json()["value"] == answer.parts[-1].result.value


def test_a_second_step_keeps_its_period_to_itself(ask):
    first, second = ask("Find the well with the most jobs and give me its spill count in 2025").parts
    assert first.result.plan == "jobs count by well order desc top 1"
    assert second.result.plan == f"spills where well = {first.result.rows[0][0]} and {Y} count"


def test_a_second_step_is_not_answered_without_the_first(ask):
    answer = ask("Which well is the most flibberty, and what was its cost in 2025?")
    assert [part.status for part in answer.parts] == ["no_data", "clarify"]


@pytest.mark.parametrize(
    "question", ["what did the report say after the last job on WELL-0003", "why did the pump fail"]
)
def test_no_word_is_bent_into_a_filter(ask, question):
    plan = getattr(ask(question).result, "plan", "")
    assert "matches" not in plan and "producing" not in plan


def test_what_a_notice_names_is_quoted_from_it(ask, copilot):
    lots = [item for notice in copilot.session.book.notices["recall"] for item in notice.items]
    text = ask("which lots were recalled").text
    assert [lot for lot in lots if lot in text] == lots != []


def test_an_amount_gets_the_band_that_holds_it(ask):
    assert "Reportable" in ask("what size is a 12 bbl spill?").text


def test_a_question_about_a_manual_is_answered_in_its_words(ask):
    answer = ask("What does the R100 manual say about the alarm temperature?")
    assert "80 °C" in answer.text
    assert answer.citations == ["R100 §2.3"]


def test_what_to_do_is_the_procedure(ask):
    (citation,) = ask("what do I do if I find a spill?").citations
    assert citation.startswith("spill-sop §")


def test_another_trade_needs_no_code(bridges_home):
    with Copilot(bridges_home, model="none") as copilot:
        assert copilot.ask("how much did we spend on Heron Crossing?").result.value == 9600.5
        assert copilot.ask("longest bridge").result.rows[0][0] == "BR-1"
        assert copilot.ask("bridges with no repairs").result.plan == "bridges where not has repairs"
        assert copilot.ask("surveys with a crack over 0.6 mm").result.plan == "surveys where crack > 0.6"


@pytest.mark.parametrize(("question", "cause"), [(" ", "empty"), ("spills " * 1000, "limit")])
def test_a_question_past_the_limits_is_refused(ask, question, cause):
    with pytest.raises(InputError, match=cause):
        ask(question)


WORDS = [
    "which",
    "how",
    "many",
    "much",
    "wells",
    "jobs",
    "spills",
    "downtime",
    "cost",
    "by",
    "per",
    "each",
    "not",
    "no",
    "only",
    "except",
    "and",
    "or",
    "but",
    "the",
    "of",
    "in",
    "with",
    "that",
    "most",
    "last",
    "3",
    "2025",
    "since",
    "march",
    "over",
    "$5k",
    "2",
    "bbl",
    "hours",
    "GM-01",
    "well",
    "7",
    "R100",
    "late",
    "bypass",
    "gas",
    "smell",
    "map",
    "average",
    ",",
    "?",
    ";",
    "it",
    "those",
    "my",
    "who",
    "when",
    "why",
    "first",
    "half",
    "q3",
    "report",
    "about",
    '"x"',
    "-",
    "1e999",
    "\x00",
    "²",
    "٣",
    "R-0123456789",
    "remember",
    "forget",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), min_size=1, max_size=10).map(" ".join).filter(str.strip))
def test_any_words_get_an_answer_and_change_no_record(copilot, words):
    generation = copilot.store.generation
    try:
        assert copilot.ask(words, user="U-211", chat="soup").text
    except InputError as error:
        assert "R-0123456789" in str(error)
    assert copilot.store.generation == generation


def test_that_no_note_of_the_period_gives_a_reason_is_no_answer_to_why(ask):
    assert ask("why was well 3 shut in during 2019").status == "clarify"


def test_a_question_of_very_many_words_is_refused_with_the_limit(ask):
    answer = ask("jobs " + "or spills not in area " * 40)
    assert answer.status == "clarify"
    assert "80 words" in answer.text


@pytest.mark.parametrize("question", ["which area has the lowest mean downtime", "contractor with most downtime?"])
def test_a_ranking_that_no_plan_can_give_is_asked_back(ask, question):
    assert ask(question).status == "clarify"


def test_a_date_that_says_how_to_rank_is_no_group(ask):
    assert "by day" not in (ask("the 3 oldest wells by install date").to_json()["plan"] or "by day")
