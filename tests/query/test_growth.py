"""Work must grow no faster than the question needs. It is counted in SQLite's steps, which no other job disturbs."""

import json
from datetime import date

import pytest

from edge_copilot import Copilot
from edge_copilot.agent import inheriting
from edge_copilot.demo import generate
from edge_copilot.query import runner, session, survey
from edge_copilot.query.stored_values import stored_values
from edge_copilot.query.text import parse_plan
from edge_copilot.store.log import RECORD, Change

TODAY = date(2026, 6, 30)
TIMES = 3


@pytest.fixture(scope="module")
def sizes(tmp_path_factory, demo_original):
    folder = tmp_path_factory.mktemp("larger")
    generate(folder / "field", wells=24 * TIMES)
    with Copilot(demo_original, model="none") as small, Copilot(folder / "home", model="none") as large:
        large.import_files([folder / "field"])
        yield small, large


def steps(copilot, text):
    plan, counted = parse_plan(text), []
    copilot.run(plan, today=TODAY)
    copilot.store.db.set_progress_handler(lambda: bool(counted.append(20)), 20, id="counting")
    copilot.run(plan, today=TODAY)
    copilot.store.db.set_progress_handler(None, id="counting")
    return sum(counted)


def growing(sizes, plans, most):
    """The plans that take over `most` times the steps in the larger field, leaving out those that take hardly any."""
    counts = {plan: [steps(copilot, plan) for copilot in sizes] for plan in plans}
    assert any(large > 10_000 for _, large in counts.values())
    return {plan: (small, large) for plan, (small, large) in counts.items() if large > most * small + 2000}


def topics_of_wells(sizes):
    return [name for name, topic in sizes[0].session.pack.topics.items() if "well" in topic.fields]


def test_a_question_about_one_well_does_not_pay_for_the_others(sizes):
    forms = ["{} where well = WELL-0007", "wells where id = WELL-0007 and not has {}"]
    plans = [form.format(topic) for topic in topics_of_wells(sizes) for form in forms]
    plans += [
        "wells where id = WELL-0007 show status",
        "jobs where well = WELL-0007 and well.producing = true sum cost",
        "jobs where well = WELL-0007 and has inspections after count",
        "jobs where well = WELL-0007 and has inspections (producing = false)",
        "jobs where well = WELL-0007 and inspection.margin < 5",
    ]
    assert growing(sizes, plans, 1.2) == {}


def test_a_question_about_all_wells_grows_with_their_number_and_no_faster(sizes):
    forms = ["{} count", "wells where not has {}"]
    plans = [form.format(topic) for topic in topics_of_wells(sizes) for form in forms]
    assert growing(sizes, plans, 1.8 * TIMES) == {}


@pytest.fixture
def few_sources(monkeypatch):
    for module in (runner, survey, inheriting):
        monkeypatch.setattr(module, "MOST_SOURCES", 50)


@pytest.mark.parametrize(
    "plan", ["inspections count", "alarms count by outcome", "inspections count by method order desc top 1"]
)
def test_a_total_is_whole_however_many_records_it_has(demo_home, request, monkeypatch, plan):
    with Copilot(demo_home, model="none") as copilot:
        last = copilot.query("inspections where method = drone order id desc top 1").result.rows[0][0]
        copilot.correct(last, {"ambient_temp": "-3.25"}, user="U-111")
        whole = copilot.query(plan, today=TODAY).result
        request.getfixturevalue("few_sources")
        monkeypatch.setattr(session, "MAX_ROWS", 100)
        cut = copilot.query(plan, today=TODAY).result
    assert any(last in remark for remark in whole.remarks)
    assert (cut.rows, cut.remarks) == (whole.rows, whole.remarks)
    assert set(cut.sources) <= set(whole.sources)
    assert not whole.more_sources and cut.more_sources == (len(cut.sources) < len(whole.sources)) == ("top" not in plan)


@pytest.mark.parametrize("follow_up", ["how many of those were manual?", "how many jobs did they trigger?"])
def test_a_follow_up_takes_in_the_records_that_a_total_did_not_name(demo_home, request, follow_up):
    def followed(chat):
        first = copilot.ask("how many inspections in 2025", chat=chat, today=TODAY).result
        second = copilot.ask(follow_up, chat=chat, today=TODAY)
        assert second.status == "answered"
        return first.more_sources, second.result.rows

    with Copilot(demo_home, model="none") as copilot:
        _, expected = followed("whole")
        request.getfixturevalue("few_sources")
        assert followed("cut") == (True, expected)


def test_the_values_of_a_field_are_read_again_only_when_their_records_change(demo_home):
    def read(copilot, topic, field):
        statements = []
        copilot.session.fetch, fetch = lambda sql: statements.append(sql) or fetch(sql), copilot.session.fetch
        return stored_values(copilot.session, topic, field), len(statements)

    with Copilot(demo_home, model="none") as copilot:
        methods, contractors = read(copilot, "inspections", "method"), read(copilot, "jobs", "contractor")
        assert methods == (["drone", "manual"], 1) and contractors[0]
    with Copilot(demo_home, model="none") as copilot:
        assert read(copilot, "inspections", "method") == (methods[0], 0)
        record = {"inspection_id": "I-1", "asset_id": "WELL-0001", "inspected_at": "2026-06-01", "method": "Rover"}
        copilot.store.write([Change(RECORD, "inspections", "I-1", json.dumps(record))])
        assert read(copilot, "inspections", "method") == (["drone", "manual", "rover"], 1)
        assert read(copilot, "jobs", "contractor") == (contractors[0], 0)


@pytest.mark.parametrize("spoil", [lambda path: path.write_bytes(b"no database" * 500), lambda path: path.mkdir()])
def test_a_cache_that_cannot_be_used_costs_no_answer(demo_home, spoil):
    spoil(demo_home / "cache.db")
    with Copilot(demo_home, model="none") as copilot:
        assert stored_values(copilot.session, "inspections", "method") == ["drone", "manual"]


def test_sql_is_written_with_only_the_fields_that_are_needed_unless_all_are_asked_for(sizes):
    session = sizes[0].session
    assert "facts" not in session.complete("SELECT cost FROM jobs")
    assert "facts" in session.complete("SELECT outcome FROM hot_work")
    for sql in ("SELECT * FROM jobs LIMIT 1", "select j.* from jobs j limit 1"):
        assert len(session.fetch(sql)[0]) >= len(session.pack.topics["jobs"].fields)
