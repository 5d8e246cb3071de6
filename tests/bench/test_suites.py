import json
from datetime import date
from hashlib import sha256
from itertools import permutations

import pytest
from edge_bench.figures import percentile, wilson
from edge_bench.grading import grade
from edge_bench.suites import case_from, parse_suite, read_suite
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot.demo import frozen, questions
from edge_copilot.errors import InputError

LINE = {"id": "a", "question": "Wie groß?", "today": "2026-06-30", "expect": {"value": 3}}


def case(**expect):
    return case_from({"question": "q", "expect": expect})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_suite_is_read_as_editors_write_it(tmp_path, encoding):
    lines = [json.dumps(LINE, ensure_ascii=False), "", '{"question": "q", "note": 1, "expect": {"rows": []}}']
    (tmp_path / "s").write_bytes("\r\n".join(lines).encode(encoding))
    first, second = read_suite(tmp_path / "s")
    assert (first.question, first.today, first.expect.value) == ("Wie groß?", date(2026, 6, 30), 3)
    assert (second.id, second.kind, second.expect.rows) == ("line-3", "other", [])


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, "used twice"),
        ({"question": " "}, "needs a .question"),
        ({"expect": {"valu": 3}}, "unknown key"),
        ({"expect": {"ordered": True}}, "one or more of"),
        ({"expect": {"value": "3"}}, "must be a number"),
        ({"expect": {"value": float("nan")}}, "must be a number"),
        ({"expect": {"rows": ["x"]}}, "list of rows"),
        ({"expect": {"says": "x"}}, "list of texts"),
        ({"expect": {"status": "fine"}}, "status"),
        ({"visual": "pie"}, "visual"),
        ({"today": "30/6/2026"}, "must be a date"),
    ],
)
def test_a_fault_is_named_with_its_line(change, fault):
    with pytest.raises(InputError, match=f"line 2: .*{fault}"):
        parse_suite(f"{json.dumps(LINE)}\n{json.dumps(LINE | change)}")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3), st.lists, max_leaves=4
)
KEYS = ["id", "user", "today", "cites", "visual", "value", "rows", "says", "status", "ordered"]


@settings(max_examples=60)
@given(st.sampled_from(KEYS), JSON)
def test_any_value_is_refused_or_can_be_graded(key, value):
    line = LINE | ({key: value} if key in KEYS[:5] else {"expect": {key: value}})
    try:
        (read,) = parse_suite(json.dumps(line))
    except InputError as error:
        assert "line 1" in str(error)
    else:
        assert grade(read, {"status": "answered", "text": "x", "rows": [[1, None]]}).outcome in (
            "right",
            "misleading",
            "incomplete",
        )


@pytest.mark.parametrize(
    ("expect", "answer", "outcome"),
    [
        ({"value": 3}, {"value": 3.05}, "right"),
        ({"value": 3}, {"value": 3.06}, "misleading"),
        ({"value": 3}, {"text": "There are 3."}, "misleading"),
        ({"value": 1}, {"value": True}, "misleading"),
        ({"value": 3}, {"status": "clarify", "value": 3}, "abstained"),
        ({"value": 3}, {"status": "error"}, "failed"),
        ({"status": "no_data"}, {"status": "no_data"}, "right"),
        ({"status": "no_data"}, {"status": "recorded"}, "misleading"),
        ({"status": ["no_data", "clarify"]}, {"status": "clarify"}, "right"),
        ({"rows": []}, {"rows": []}, "right"),
        ({"rows": [["a"]]}, {"rows": [["A", 1], ["b", 2]]}, "misleading"),
        ({"rows": [[["x", "a"], "2026-03"]]}, {"rows": [["2026-03-01T00:00:00Z", "A"]]}, "right"),
        ({"rows": [["a"], ["b"]], "ordered": True}, {"rows": [["b"], ["a"]]}, "misleading"),
        ({"says": ["shut", ["in", "off"]]}, {"text": "SHUT OFF"}, "right"),
        ({"says": ["shut"]}, {"text": "running"}, "misleading"),
    ],
)
def test_grading(expect, answer, outcome):
    assert grade(case(**expect), {"status": "answered", **answer}).outcome == outcome


def test_the_visual_and_the_citations_are_scored_apart():
    wanted = case_from(LINE | {"visual": "bar", "cites": ["T200"]})
    found = grade(wanted, {"status": "answered", "value": 3, "visual": {"type": "line"}, "citations": ["T200 §9"]})
    assert (found.outcome, found.faults, found.citations, found.text) == ("incomplete", ["visual"], True, None)


ROWS = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=2), min_size=4, max_size=4)


@given(ROWS, ROWS)
def test_each_expected_row_needs_a_row_of_its_own(wanted, rows):
    possible = any(all(set(a) <= set(b) for a, b in zip(wanted, order, strict=True)) for order in permutations(rows))
    assert grade(case(rows=wanted), {"status": "answered", "rows": rows}).right == possible


def test_intervals_and_percentiles():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert [percentile(times, 95) for times in ([], [2], range(101))] == [None, 2, 95]


def test_the_frozen_suite_is_what_the_generator_knows_and_has_not_changed(demo_field):
    text = frozen.SUITE_FILE.read_text(encoding="utf-8")
    assert text == questions.suite_text(demo_field.facts)
    assert (frozen.SUITE_VERSION, sha256(text.encode()).hexdigest()[:12]) == (1, "5f0feb052f19")


def test_the_public_suites_can_be_read(shared):
    assert {len(read_suite(path)) for path in (shared / "suites").glob("*.jsonl")} >= {85, 24, 12}
