"""Whole runs, with a real model and tiny settings."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import pytest
from edge_bench.device import child, measuring, report, results, running, sql_peer, tuning
from edge_bench.device.child import Child
from edge_bench.device.peer_speeds import compare_speeds
from edge_bench.device.rig import Build, Rig, Setup
from edge_bench.device.scoring import differing
from edge_bench.suites import case_from, read_suite
from edge_models import Cancelled, Generation, Usage, open_runtime
from edge_models.runtime import LlamaRuntime
from edge_models.tuning import Settings, default_settings
from needs import need_model

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.demo import frozen
from edge_copilot.store.shared import Store

TINY = running.Effort("quick", depths=(0, 16), rounds=2, starts=1, prompt=8, reply=2)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(running, "QUICK", TINY)
    return need_model("smollm2-135m")


@pytest.fixture
def in_process(monkeypatch):
    """As on a phone."""
    for module in (child, measuring):
        monkeypatch.setattr(module, "can_start_children", lambda: False)


def some_of_the_suite(path, *ids):
    lines = frozen.SUITE_FILE.read_text().splitlines()
    path.write_text("\n".join(line for line in lines if json.loads(line)["id"] in ids))
    return path


def test_a_run_on_the_homes_own_records_leaves_them_alone(model, demo_home, tmp_path, capsys):
    suite = some_of_the_suite(tmp_path / "own.jsonl", "count-1", "why-3")
    with suite.open("a") as file:
        file.write('\n{"id": "wrong", "question": "how many wells", "expect": {"value": 1}}')
        file.write('\n{"id": "fix", "user": "U-111", "question": "correct the cost of MNT-0001-016 to $5", ')
        file.write('"expect": {"status": "recorded"}}')
    with closing(Store(demo_home)) as store:
        before = store.generation
        options = ["--quick", "--json", "--model", model.name, "--suite", str(suite), "--sustain", "0.001"]
        assert main(["--home", str(demo_home), "bench", *options]) == 0
        (kept,) = results.stored(store).results
        assert store.generation == before
    said = json.loads(capsys.readouterr().out)
    assert [case.outcome for case in kept.cases] == ["right", "right", "misleading", "right"]
    assert (said["accuracy"], said["misleading"], said["verdict"], said["probes"]) == (0.75, 0.25, "not ready", 1)
    assert min(said[name] for name in ("prefill_tps", "decode_tps", "one_off_seconds", "sustained_kept")) > 0
    assert kept.peak_memory_bytes > model.path.stat().st_size
    assert (kept.model.quantization, len(kept.model.sha256), kept.cases[1].used_model) == ("Q8_0", 64, True)
    assert [(speed.depth, len(speed.decode_tps.samples)) for speed in kept.speeds] == [(0, 2), (16, 1)]
    assert said["results"][0]["kinds"]["why"]["drafts_refused"]["of"] > 0


def test_a_corrupt_backend_shows_at_full_speed(model, in_process, demo_home, tmp_path, monkeypatch):
    class Faulty(LlamaRuntime):
        @property
        def settings(self):
            return self.asked

        def __init__(self, model, cache, settings):
            super().__init__(model, cache, settings=replace(settings, gpu_layers=0))
            self.asked = settings

        def generate(self, request, cancel=None):
            return Generation("9 9 9.", True, Usage(1)) if self.asked.gpu_layers else super().generate(request, cancel)

    monkeypatch.setattr("edge_bench.device.rig.LlamaRuntime", Faulty)
    monkeypatch.setattr(Rig, "build", lambda _: Build("", True, ("A GPU",)))
    run = running.Run([model], replace(TINY, depths=(0,), rounds=1), some_of_the_suite(tmp_path / "s", "why-3"))
    with closing(Store(demo_home)) as store:
        cpu, gpu = running.benchmark(store, run)
    assert (cpu.backend, cpu.probes.share, gpu.backend, gpu.probes.share) == ("cpu", 1, "gpu", 0.5)
    assert differing(cpu.cases, gpu.cases) == ["why-3"]
    assert gpu.cases[0].drafts_refused == gpu.cases[0].drafts > 0
    assert any("otherwise than the CPU" in warning for warning in gpu.warnings)


def test_the_peers(model, in_process, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(running, "QUICK", replace(TINY, depths=(0,), rounds=1))
    monkeypatch.setattr(frozen, "SUITE_FILE", some_of_the_suite(tmp_path / "s", "count-1"))
    monkeypatch.setattr("edge_bench.device.peers.built_program", lambda: tmp_path / "absent")
    monkeypatch.setattr("edge_bench.device.peers._STEPS", {"check": "check step"})
    assert main(["bench", "--quick", "--peers", "--model", model.name]) == 0
    printed = capsys.readouterr().out
    for words in ("llama-cpp-python's defaults", "the model writing SQL", "without the check step", "Verdict: "):
        assert words in printed
    assert "llama-bench was not measured" in printed


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for llama-bench is a shell script")
def test_llama_bench_is_set_against_ours_on_the_same_tests(model, tmp_path):
    program, asked = tmp_path / "llama-bench", tmp_path / "asked"
    program.write_text(f"""#!/bin/sh\necho "$@" >> '{asked}'\necho '[{{"samples_ts": [5, 7]}}]'\n""")
    program.chmod(0o755)
    setup = Setup(model, Settings(1, 1), tmp_path)
    speeds = compare_speeds(setup, running.Run([model], TINY), program, lambda _: None)
    assert [line.partition("-d ")[2] for line in asked.read_text().splitlines()] == [
        "0 -p 32 -n 0",
        "0 -p 0 -n 8",
        "32 -p 8 -n 0",
        "32 -p 0 -n 2",
    ]
    assert speeds["llama-bench: 32 and 8 tokens after 0"].prefill_tps.samples == (10, 14)  # it ran for half of the time
    ours = speeds["ours: 8 and 2 tokens after 32"]
    assert report.peer_speeds(speeds)[-1][-1].startswith(f"{ours.prefill_tps.median / 12:.2f}, ")


def test_the_sql_peer_is_no_straw_man(demo_home):
    """Its schema and examples run, and right SQL is graded right."""
    right = "```sql\nSELECT count(*) FROM spills WHERE at LIKE '2025%'"
    examples = [sql for _, sql in sql_peer._PROMPT["examples"]]
    replies = [right, "NONE", "DELETE FROM entries", *examples]
    runtime = SimpleNamespace(seconds_preparing=0, generate=lambda *_: Generation(replies.pop(0), True, Usage(1)))
    (case,) = (case for case in read_suite(frozen.SUITE_FILE) if case.id == "count-1")
    with Copilot(demo_home, model="none") as copilot:
        peer = sql_peer.SqlPeer(SimpleNamespace(copilot=copilot, runtime=runtime, cancel=None))
        outcomes = [peer.ask(case).outcome for _ in range(8)]
    assert outcomes == ["right", "abstained", "abstained", *["misleading"] * 5]


def test_a_crash_or_a_hang_fails_one_case(model, demo_home, tmp_path):
    class Unlucky(Child):
        def __call__(self, job, *args):
            question = args[0].question if args else ""
            if question == "crash":
                self._process.kill()
            if question == "hang":
                return super().__call__(Rig.speed, 0, 4000, 1)
            return super().__call__(job, *args)

    asked = [case_from({"question": q, "expect": {"value": 24}}, q) for q in ("crash", "hang", "how many wells")]
    with Unlucky(Setup(model, default_settings(), tmp_path, demo_home)) as process:
        crashed, hung = measuring.answer_all(process, asked[:2], seconds=0.5)
        (fine,) = measuring.answer_all(process, asked[2:], seconds=60)
    assert (crashed.outcome, hung.outcome, fine.outcome) == ("failed", "failed", "right")
    assert "died" in crashed.failure
    assert "within 0.5 seconds" in hung.failure


def test_a_run_that_is_stopped_stores_nothing(model, demo_home, tmp_path):
    stop = Event()
    run = running.Run(
        [model], TINY, some_of_the_suite(tmp_path / "s", "count-1"), progress=lambda _: stop.set(), cancel=stop
    )
    with closing(Store(demo_home)) as store:
        with pytest.raises(Cancelled):
            running.benchmark(store, run)
        assert results.stored(store).results == []


def test_what_tuning_finds_is_used_until_it_is_reset(model, in_process, tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("EDGE_COPILOT_THREADS", raising=False)
    monkeypatch.setenv("EDGE_COPILOT_GPU", "0")
    for name in ("_CACHED", "_READ", "_WRITTEN", "_TRIES"):
        monkeypatch.setattr(tuning, name, 1)
    monkeypatch.setattr(tuning, "search", lambda start, _, seconds: (best := Settings(1, 1, 8, 0), 9, seconds(best)))

    def in_use():
        with closing(open_runtime(str(model.path))) as runtime:
            return runtime.settings

    assert main(["bench", "tune", "--model", str(model.path)]) == 0
    assert in_use() == Settings(1, 1, 8, 0)
    assert main(["bench", "tune", "--reset", "--model", str(model.path)]) == 0
    assert in_use() == replace(default_settings(), batch=64, gpu_layers=0)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        (["--suite", "absent.jsonl"], "cannot be read"),
        (["--suite", str(frozen.SUITE_FILE)], "holds no records"),
        (["--data", "."], "your own --suite"),
        (["--peers", "--suite", str(frozen.SUITE_FILE)], "cannot go with --suite"),
        (["--thresholds", "absent.toml"], "cannot be read"),
        (["--sustain", "nan"], "--sustain must be"),
        (["--model", "none"], "neither a GGUF file nor"),
        (["compare"], "No results are stored"),
    ],
)
def test_slips_are_refused_before_anything_is_measured(model, options, fault, capsys):
    assert main(["bench", *options]) == 2
    assert fault in capsys.readouterr().err
