"""Verdicts, stored results and comparisons, on invented figures."""

import csv
import json
import re
from contextlib import closing
from dataclasses import asdict, replace

import edge_sync
import pytest
from bench.made_up import cases, result, speeds
from edge_bench.device import measuring, results, sensors
from edge_bench.device.comparing import compare
from edge_bench.device.results import Moment, SuiteUsed, Sustained
from edge_bench.device.rig import Sample
from edge_bench.device.scoring import Share
from edge_bench.device.thresholds import FILE_NAME, read_thresholds
from edge_bench.device.tuning import search
from edge_bench.device.verdict import judge, run_json
from edge_models.tuning import Settings

from edge_copilot.cli import main
from edge_copilot.errors import InputError
from edge_copilot.store.log import BENCHMARK, Change
from edge_copilot.store.shared import Store


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "home")) as opened:
        yield opened


@pytest.fixture
def limits(tmp_path):
    return read_thresholds(tmp_path)


def sustained(kept=1.0, drain=None):
    return Sustained(600, kept, (Moment(300, 100, 20), Moment(600, 100, 20 * kept)), drain_per_hour=drain)


@pytest.mark.parametrize(
    ("changes", "verdict", "reason"),
    [
        ({}, "ready", "within its limit"),
        ({"speeds": speeds(decode=10)}, "ready", "within its limit"),
        ({"speeds": speeds(decode=7)}, "marginal", "Decode speed: 7.0 tokens/s, under the limit of 10.0"),
        ({"speeds": speeds(decode=7), "cases": cases(*["misleading"] * 7)}, "not ready", "Misleading answers: 7.0%"),
        ({"probes": Share.counted(1, 6)}, "not ready", "sanity checks"),
        ({"sustained": sustained(kept=0.5)}, "not ready", "sustained load: 50%"),
        ({"sustained": sustained(drain=30)}, "ready", "within its limit"),
        ({"sustained": sustained(drain=200), "cases": cases(seconds=4)}, "not ready", "working day: 103%"),
        ({"failure": "It died.", "speeds": (), "cases": ()}, "not ready", "did not finish. It died."),
    ],
)
def test_the_worst_figure_decides(limits, changes, verdict, reason):
    judged = judge(result(**changes), limits)
    assert judged.verdict == verdict
    assert reason in judged.reasons[0]


def test_the_recommended_model_is_the_most_right_among_the_ready(limits):
    quick = result(model="quick", cases=cases("abstained", seconds=0.1))
    slow = result(model="slow", speeds=speeds(decode=6))
    said = run_json([judge(each, limits) for each in (slow, quick, result(model="sound"))])
    assert (said["recommended"], said["verdict"], said["accuracy"], said["decode_tps"]) == ("sound", "ready", 1, 20)
    assert run_json([judge(result(failure="x"), limits)])["recommended"] is None


def test_it_edits_the_thresholds_and_old_results_are_judged_by_them(store, capsys):
    results.keep(store, result())
    assert main(["--home", str(store.home), "bench", "thresholds"]) == 0
    path = store.home / FILE_NAME
    assert capsys.readouterr().out.strip() == str(path)
    path.write_text(path.read_text().replace("decode_tps = { ready = 10", "decode_tps = { ready = 30"))
    assert compare(store, read_thresholds(store.home)).rows[0].judged.verdict == "marginal"
    path.write_text("at_most.peak_memory_gb = { ready = 1, marginal = 1.5 }")
    assert compare(store, read_thresholds(store.home)).rows[0].judged.verdict == "not ready"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[at_least", "not TOML"),
        ("format = 2", "format 2"),
        ("at_least.acuracy = { ready = 1, marginal = 1 }", "'acuracy' is not a figure"),
        ("at_least.accuracy.ready = 0.5", "as strict as"),
        ("at_least.accuracy.ready = nan", "as strict as"),
        ("at_least.accuracy.ready = 'high'", "must be a float"),
        ("day.hours = -1", "0 or more"),
        ("days = 1", "unknown key"),
    ],
)
def test_bad_thresholds_are_explained(tmp_path, text, fault):
    (tmp_path / FILE_NAME).write_text(text)
    with pytest.raises(InputError, match=fault):
        read_thresholds(tmp_path)


def test_results_travel_by_sync_and_unreadable_ones_are_counted(store, tmp_path, limits):
    kept = result(sustained=sustained(drain=12))
    results.keep(store, kept)
    whole = asdict(kept)
    odd = [whole | {"format": 2}, whole | {"speeds": 3}, whole | {"peak_memory_bytes": 10**400}, {"format": 1}]
    store.write([Change(BENCHMARK, BENCHMARK, str(n), json.dumps(said)) for n, said in enumerate(odd)])
    (tmp_path / "stick").mkdir()
    for home in (store.home, tmp_path / "office"):
        edge_sync.sync(home, tmp_path / "stick")
    with closing(Store(tmp_path / "office")) as office:
        assert results.stored(office) == results.Stored([kept], 4)
        assert office.log.not_understood() == 0
        assert "4 stored results" in compare(office, limits).warnings[0]


@pytest.mark.parametrize(
    ("changes", "flagged"),
    [
        ({"speeds": speeds(decode=18.5)}, ""),
        ({"speeds": speeds(decode=15, spread=6)}, ""),
        ({"speeds": speeds(decode=11), "cores": 1}, "Decode speed went from 20.0 .* to 11.0 .* It had 1 of 4 cores."),
        ({"cases": cases("abstained")}, "No longer right: q0."),
        ({"cases": cases("abstained"), "suite": SuiteUsed("own", "other")}, ""),
        ({"cases": cases(seconds=1.5)}, "Full answer, median went from 1.00 s to 1.50 s."),
        ({"failure": "It died."}, "The run no longer finishes."),
        ({"speeds": speeds(decode=5), "device": "another"}, ""),
    ],
)
def test_regressions(store, limits, changes, flagged):
    for each in (result(day=2, **changes), result(day=1)):
        results.keep(store, each)
    assert re.fullmatch(flagged, " ".join(what for row in compare(store, limits).rows for what in row.regressions))


def test_the_reports_are_whole_and_keep_names_as_text(store, tmp_path, capsys):
    name = '=cmd|"<script>$\\frac$'
    for each in (
        result(name=name, sustained=sustained()),
        result(device="twin", name=name),
        result(model="big", name=name, failure="x", speeds=(), cases=()),
    ):
        results.keep(store, each)
    files = ["--html", str(tmp_path / "r.html"), "--csv", str(tmp_path / "r.csv")]
    assert main(["--home", str(store.home), "bench", "--json", "compare", *files]) == 0
    assert list(json.loads(capsys.readouterr().out)["recommendations"]) == [f"{name} (tablet)", f"{name} (twin-i)"]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert re.findall(r'(?:src|href)="(\w+):', page) == ["data"] * 4
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["device"][:2], row["verdict"], row["decode_tps"]) for row in rows] == [
        ("'=", "not ready", ""),
        *[("'=", "ready", "20.0")] * 2,
    ]


@pytest.mark.parametrize(("plugged", "drain"), [(False, 36), (True, None)])
def test_throttling_heat_and_drain_are_seen(monkeypatch, plugged, drain):
    now = [0.0]

    def sample():
        now[0] += 2
        return Sample(100, 20 if now[0] < 300 else 12)

    monkeypatch.setattr(sensors, "battery", lambda: sensors.Battery(90 - now[0] / 100, plugged))
    monkeypatch.setattr(sensors, "temperature", lambda: 40 + now[0] / 20)
    found = measuring.sustain(sample, 600, lambda: now[0])
    assert (found.seconds, found.kept, found.temperature_c, found.drain_per_hour) == (600, 0.6, 70, drain)
    assert len(found.moments) == 60


def test_a_system_that_tells_nothing_is_no_error(monkeypatch):
    monkeypatch.setattr(sensors, "import_module", lambda name: object())
    found = measuring.sustain(lambda: Sample(100, 20), 0)
    assert (found.temperature_c, found.drain_per_hour, sensors.hardware("id", "", ()).power) == (None, None, None)


def test_tuning_finds_each_setting_and_is_not_fooled_by_one_lucky_try(monkeypatch):
    monkeypatch.setattr("edge_models.machine.usable_cores", lambda: 8)
    monkeypatch.setattr("edge_models.machine.threads", lambda: 8)
    start, luck = Settings(8, 8), [0.5]

    def seconds(settings):
        if settings.gpu_layers == -1:
            return float("inf")
        lucky = luck.pop() if settings.batch == 32 and luck else 1
        return lucky * (40 - settings.gpu_layers - settings.prefill_threads + abs(settings.decode_threads - 4))

    assert search(start, 24, seconds) == (replace(start, decode_threads=4, gpu_layers=18), float("inf"), 14)
