"""What fuzzing found, run through the same harnesses without atheris."""

import random

import pytest
from edge_bench.fuzzing.mutating import mutate
from edge_bench.fuzzing.targets import Linking, Plans, Segments

from edge_copilot import PlanError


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


def test_an_empty_list_of_times_matches_nothing(targets):
    assert targets[Plans].copilot.query("inspections where at in () count").result.value == 0
