from contextlib import suppress
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from query.plans import PERIODS, TODAY, plans

from edge_copilot.errors import PlanError
from edge_copilot.query import plan as p
from edge_copilot.query.periods import Period
from edge_copilot.query.text import format_plan, parse_plan

SCALARS = st.one_of(
    st.text(),
    st.sampled_from(["and", "or", "top", "true", "1", "1e5", "2026-01-01", "a..b", "-", "a\n"]),
    st.integers(-(10**17), 10**17),
    st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
)
WORDS = (
    'a where and or not has ( ) , = < != in among missing matches during 2026 .. " \\ count by top 0 1e999 as of with'
)


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(plans(), st.none() | st.dates(date(1900, 1, 1), date(3000, 1, 1)), st.sampled_from(["", "bar", "stacked_bar"]))
def test_a_plan_survives_its_text(plan, as_of, visual):
    plan = replace(plan, as_of=as_of, visual=visual)
    assert parse_plan(format_plan(plan)) == plan


@settings(max_examples=300)
@given(SCALARS)
def test_any_value_survives_with_its_type(value):
    plan = p.Plan("a", (p.Compare("b", "=", value), p.OneOf("b", (value, value))), top=1)
    parsed = parse_plan(format_plan(plan))
    assert parsed == plan and type(parsed.where[0].value) is type(value)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=9))
def test_any_text_is_a_plan_or_a_plan_error(words):
    with suppress(PlanError):
        plan = parse_plan("a where " + " ".join(words))
        assert parse_plan(format_plan(plan)) == plan


def test_and_binds_tighter_than_or():
    a, b, c = (p.Missing(name) for name in "abc")
    assert parse_plan("t where a missing or not b missing and c missing").where == (
        p.AnyOf((a, p.AllOf((p.Not(b), c)))),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "where a name was expected"),
        ("jobs where cost >", "its end after 'where cost >', where a value was expected"),
        ("jobs top 3 count", "'count' after 'jobs top 3', where the end of the plan"),
        ('jobs where a = "open', "is not closed"),
        ("jobs where at during 2026-13", "is not a period"),
        ("jobs as of 2026-02-30", "a date such as"),
        pytest.param("jobs where " + "not " * 13 + "a missing", "deeper than the limit", id="deep"),
        pytest.param("x" * 20_001, "over the limit", id="long"),
    ],
)
def test_errors_name_the_place(text, message):
    with pytest.raises(PlanError, match=message):
        parse_plan(text)


@pytest.mark.parametrize(("text", "days"), PERIODS.items())
def test_periods(text, days):
    first, last = Period(text).days(TODAY)
    assert (str(first or date.min), str(last or date.max)) == days


def test_months_count_back_to_the_end_of_a_shorter_month():
    assert Period("last-1-months").days(date(2028, 3, 31)) == (date(2028, 2, 29), date(2028, 3, 31))


def test_half_a_character_is_refused_by_name():
    with pytest.raises(PlanError, match="not valid Unicode at character 13"):
        parse_plan("a where b = \udcff")
