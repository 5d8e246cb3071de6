"""What fuzzing found, run through the same harnesses without atheris."""

import random

import pytest
from edge_bench.fuzzing.mutating import mutate
from edge_bench.fuzzing.targets import TODAY, Linking, Plans, Segments

from edge_copilot import PlanError
from edge_copilot.formatting import MISSING, format_number


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    made = {kind: kind(tmp_path_factory.mktemp("fuzzing")) for kind in (Plans, Linking, Segments)}
    yield made
    for target in made.values():
        target.copilot.close()


@pytest.mark.parametrize("kind", [Plans, Linking, Segments])
def test_a_harness_changes_nothing_in_its_home(targets, kind):
    target, rng = targets[kind], random.Random(1)
    seeds, words = target.seeds(), target.words()
    before = target.copilot.store.db.execute("SELECT count(*) FROM entries").get
    for seed in seeds[-8:]:
        target.run(seed)
        target.run(mutate(seed, seeds, words, rng))
    assert target.copilot.store.db.execute("SELECT count(*) FROM entries").get == before


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ("inspections where margin < 20٣", "margin is a number"),
        ("spills where well among (jk)", "jk"),
    ],
)
def test_a_plan_that_once_crashed_is_refused_by_name(targets, plan, cause):
    with pytest.raises(PlanError, match=cause):
        targets[Plans].copilot.query(plan)


def test_a_ranked_total_of_nothing_has_its_row(targets):
    assert targets[Plans].copilot.query("jobs where cost < 0 max cost order desc top 5").result.rows == [[None]]


def test_an_asset_logged_under_another_key_stops_nothing(targets):
    target, ran = targets[Segments], []
    sql = "SELECT content FROM entries WHERE collection = 'metadata'"
    content = " ".join(target.copilot.store.db.execute(sql).fetchall()[0][0].split())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(target.copilot, "history", lambda: ran.append(target.copilot.query("wells count").result.value))
        target.run(f"2record\tmetadata\tanother\t\t{content}\t".encode())
    assert ran == [target.copilot.query("wells count").result.value]


def test_an_empty_list_of_times_matches_nothing(targets):
    assert targets[Plans].copilot.query("inspections where at in () count").result.value == 0


@pytest.mark.parametrize("written", ["0022-01", "0012-01-02"])
def test_a_year_with_leading_zeros_is_no_period(targets, written):
    assert targets[Linking].copilot.ask(f"count jobs in {written}").status != "answered"


def test_the_work_on_a_message_of_slips_is_bounded(targets, monkeypatch):
    linker, looks = targets[Linking].copilot.linker, []
    at = linker.lexicon.at
    monkeypatch.setattr(linker.lexicon, "at", lambda *given: looks.append(1) or at(*given))

    def work(count):
        looks.clear()
        linked = linker.link("dwontime " * count, TODAY)
        assert {token.word for token in linked.tokens[-100:]} == {"downtime"}
        return len(looks)

    assert work(80) < 2.5 * work(40)
    assert work(400) < 1.5 * work(100)


@pytest.mark.parametrize(
    "entry",
    [
        'correction\tcorrection\tC\t\t{"source":"inspections","record":"KEY","field":"ambient_temp_c","old":HUGE}',
        'rule-change\trule-change\tR\t\t{"setting":"gas_hours","value":HUGE,"scope":["",""],"start":"","until":""}',
    ],
)
def test_a_number_beyond_any_float_from_another_device_stops_nothing(targets, entry):
    target = targets[Segments]
    key = target.copilot.query("inspections top 1").result.rows[0][0]
    target.run(b"2" + entry.replace("KEY", key).replace("HUGE", "9" * 500).encode() + b'\t{"author":"U-112"}')
    assert format_number(10**500) == MISSING
