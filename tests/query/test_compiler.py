from dataclasses import replace
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from query.plans import EARLIER, TODAY, plans, write_records
from query.reference import Reference

from edge_copilot import Copilot
from edge_copilot.errors import InputError, PlanError
from edge_copilot.query import session
from edge_copilot.query.runner import run_plan


@pytest.fixture(scope="module", params=[1, 2])
def world(request, tmp_path_factory, bridges):
    folder = tmp_path_factory.mktemp("records")
    records = write_records(folder, request.param)
    with Copilot(tmp_path_factory.mktemp("home"), model="none") as copilot:
        assert copilot.import_files([folder], pack=bridges.pack).added == sum(map(len, records))
        yield copilot, records


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(plan=plans(), as_of=st.booleans())
def test_a_compiled_plan_gives_what_plain_python_does(world, plan, as_of):
    copilot, records = world
    reference = Reference(*records, TODAY)
    asked, today = (replace(plan, as_of=TODAY), None) if as_of else (plan, TODAY)
    result = run_plan(copilot.session, asked, today, EARLIER.__getitem__)
    rows, sources = reference.run(plan)
    assert [row[: len(rows[0]) if rows else 1] for row in result.rows] == [pytest.approx(row) for row in rows]
    assert result.headline
    if plan.measure:
        assert result.sources == sources
        return
    by_id = {row["id"]: row for row in reference.rows[plan.topic]}
    for path in plan.show:
        index = [column.name for column in result.columns].index(path)
        assert [row[index] for row in result.rows] == [reference.value(by_id[key], path) for (key,) in rows]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("tunnels", "There is no topic 'tunnels'. The topics are: "),
        ("surveys where depth > 1", "has no field 'depth'. Its fields are: "),
        ("surveys where crack.size > 1", "is not a link"),
        ("surveys where crack > wide", "crack is a number"),
        ("surveys where closed = 1", "true or false"),
        ("surveys where at > yesterday", "is not a period"),
        ("surveys where crack during 2026", "is not a date"),
        ("surveys sum finding", "is not a number"),
        ("surveys by bridge", "needs a total"),
        ("surveys count by bridge, closed, crack", "two fields at most"),
        ("surveys count by month(crack)", "cannot be grouped by month"),
        ("surveys count having > 1", "they need `by`"),
        ("surveys count by bridge order crack", "not by crack"),
        ("surveys count by bridge overall mean top 1", "cannot be ordered or cut"),
        ("surveys max at by bridge having > 1", "is a date"),
        ("surveys max at by bridge overall mean", "is a date"),
        ("surveys order desc", "needs a field"),
        ("bridges latest per design", "has no time"),
        ("bridges where has surveys after", "needs a time on both"),
        ("bridges where has surveys with max at > 1", "is a date"),
        ("bridges where has surveys via crack", "does not lead to bridges"),
        ("bridges where id among (surveys count)", "gives one number"),
        ("bridges where id among (bridges as of 2026-01-01)", "applies to a whole plan"),
        ('surveys where finding matches "?"', "from 1 to 50 words"),
        ("surveys as pie", "There is no visual 'pie'"),
    ],
)
def test_a_plan_that_does_not_fit_says_why(bridges_home, plan, message):
    with Copilot(bridges_home) as copilot, pytest.raises(PlanError, match=message):
        copilot.query(plan)


def test_an_earlier_result_is_a_filter_for_its_owner(bridges_home):
    with Copilot(bridges_home) as copilot:
        first = copilot.query("repairs sum cost by bridge order desc top 1", user="A").result
        plan = f"bridges where id among {first.id}"
        assert [row[0] for row in copilot.query(plan, user="A").result.rows] == [first.rows[0][0]]
        with pytest.raises(InputError, match="There is no result"):
            copilot.query(plan, user="B")


def test_limits(bridges_home, monkeypatch):
    with Copilot(bridges_home) as copilot:
        monkeypatch.setattr(session, "MAX_ROWS", 5)
        with pytest.raises(PlanError, match="over the limit of 5 rows"):
            copilot.query("surveys", today=date(2026, 6, 1))
        monkeypatch.setattr(session, "MAX_SECONDS", 0)
        with pytest.raises(PlanError, match="ran past the limit"):
            copilot.session.fetch("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")
