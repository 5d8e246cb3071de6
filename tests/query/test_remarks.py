"""What an answer says beside its rows."""

import json
from datetime import timedelta

import pytest
from querying import column

from edge_copilot import Copilot
from edge_copilot.words import passage_with


@pytest.fixture(scope="module")
def ask(demo_original, demo_field):
    with Copilot(demo_original, model="none") as copilot:
        yield lambda plan, today=demo_field.facts.today: copilot.query(plan, today=today)


def unknown(facts, rule):
    return list(facts.outcomes[rule].values()).count("unknown")


@pytest.mark.parametrize(
    ("plan", "remark"),
    [
        ("safety_meetings where outcome = missed", "Counted apart"),
        ("safety_meetings where outcome = missed count by area", "Counted apart"),
        ("wells where has safety_meetings (outcome = missed)", "Counted apart"),
        ("wells where not has safety_meetings (outcome = missed) count", "Counted apart"),
        ("areas where has wells (has safety_meetings (outcome = missed))", "Counted apart"),
        ("wells where id among (safety_meetings where outcome = missed count by well)", "Counted apart"),
        ("safety_meetings count", "Among them"),
        ("safety_meetings where outcome != met", "Among them"),
    ],
)
def test_unknown_outcomes_are_counted(ask, demo_field, plan, remark):
    count = unknown(demo_field.facts, "briefing")
    assert f"{remark}: {count} reported jobs with no evidence either way (unknown)." in ask(plan).text


def test_only_unknowns_that_the_question_covers_are_counted(ask):
    for plan in ("safety_meetings where well = WELL-0001", "wells where id = WELL-0001 and has safety_meetings"):
        assert "unknown" not in ask(plan).text


@pytest.mark.parametrize("form", ["recalls where {}", "wells where has recalls ({})"])
def test_pumps_of_an_unknown_lot_are_counted_apart(ask, form):
    count = ask("recalls where pulled_at missing and pump_lot missing count").result.value
    assert (
        count
        and f"Counted apart: {count} recalled pump"
        in ask(form.format("pulled_at missing and not pump_lot missing")).text
    )


def test_a_fact_is_shown_with_its_quotation_and_its_gaps(ask):
    answer = ask("spills where containment_hours > 6")
    names = [c.name for c in answer.result.columns]
    for row in answer.result.rows:
        assert f"{row[names.index('containment_hours')]} hours" in row[names.index("containment_hours_quote")]
    missing = ask("spills where containment_hours missing count").result.value
    assert answer.result.rows and f"Counted apart: {missing} spills with no time to containment" in answer.text


def test_only_jobs_that_should_have_a_report_count_as_lacking_one(ask, demo_field):
    count = unknown(demo_field.facts, "briefing")
    assert f"Counted apart: {count} jobs with no report" in ask('jobs where report matches "rig"').text


def test_a_rule_shows_the_values_in_force_on_the_rows_dates(ask, demo_field):
    change = demo_field.facts.rules.gas_response.changes_on
    before, after = (ask(f"gas_reports where at {op} {change}") for op in ("<", ">="))
    assert f"16 hours until {change - timedelta(1)}" in before.text and "8 hours" not in " ".join(before.result.remarks)
    assert f"8 hours from {change}" in after.text and "16 hours" not in " ".join(after.result.remarks)
    assert after.result.quotations[0].citation in after.citations


def test_a_correction_is_named_and_counts_from_its_own_time(demo_home, demo_field):
    lines = [line for path in demo_field.folder.rglob("context.jsonl") for line in path.read_bytes().splitlines()]
    note = next(n for n in map(json.loads, lines) if n.get("field") == "wellhead_temp_c")
    record = note["inspection_id"]
    with Copilot(demo_home) as copilot:
        plan = f"inspections where id = {record}"
        assert column(copilot, plan, "wellhead_temp") == {record: note["corrected_value"]}
        assert note["note_id"] in copilot.query(plan).citations
        sql = f"SELECT wellhead_temp FROM inspections WHERE id = '{record}'"
        (inspected,) = column(copilot, plan, "at").values()
        assert copilot.session.fetch(sql, {"horizon": inspected}) == [(note["original_value"],)]


def test_a_match_quotes_the_fewest_sentences():
    text = "# Title\n\nThe crew came. A rig was\n**delayed** by rain. Rain stopped. Work began.\n\n- Dry day."
    assert passage_with(text, "delays rig") == "A rig was delayed by rain."
    assert passage_with(text, "rain work") == "Rain stopped. Work began."
    assert passage_with(text, "work dry") is None
