import json
import time

from edge_bench import scaling
from edge_bench.scaling_stages import STAGES

from edge_copilot.demo import generate


def test_a_stage_brings_those_that_it_needs_and_its_figures_are_kept(tmp_path, capsys):
    arguments = ["--wells", "2", "--years", "0.1", "--keep", str(tmp_path), "--stages"]
    assert scaling.main([*arguments, "first-push", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["figures"]["2"]
    assert list(figures) == ["import", "first-push"]
    assert figures["import"]["peak, MB"] > 10
    assert scaling.main(arguments) == 0
    assert f"| import | entries | {figures['import']['entries']:.1f} | 1.0 |" in capsys.readouterr().out


def test_the_stages_fit_the_product(tmp_path):
    generate(tmp_path / "field", wells=12, years=0.1)
    stages = ["import", "rules", "record", "first-push", "new-device"]
    figures = {stage: STAGES[stage](tmp_path, time.perf_counter) for stage in stages}
    assert all(value > 0 for found in figures.values() for value in found.values())
    assert {"inspection_gaps, ms", "breaches: 95th percentile, ms", "one well: median, ms"} < figures["rules"].keys()


def test_missed_targets_are_named():
    tail = "with a plan: 95th percentile, ms"
    small = {"import": {"seconds": 10, "peak, MB": 100}, "questions": {tail: 101}}
    large = {"import": {"seconds": 130, "peak, MB": 210}, "questions": {tail: 1000}}
    assert list(scaling.missed_targets({600: small, 6000: large})) == [
        f"questions, {tail} is 101 with 600 wells, over 100",
        "import, peak, MB grows 2.1 times, over 2",
    ]
    assert not list(scaling.missed_targets({6000: large}))
