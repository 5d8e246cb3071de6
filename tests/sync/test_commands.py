"""Sync as it is typed, watched and felt in answers."""

import json
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import edge_sync
import pytest
from edge_bench import syncing
from edge_bench.syncing_work import Work
from edge_sync.watching import LONGEST_RETRY_SECONDS
from sync.devices import files_in

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.freshness import last_sync, staleness

INSPECTION = {"well": "WELL-0001", "ambient_temp_c": 10, "wellhead_temp_c": 50}


@pytest.fixture
def run(capsys):
    def run(home, *words, code=0):
        assert main(["--home", str(home), *map(str, words)]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in words else out + err

    return run


def test_sync_remembers_its_remote_and_status_shows_what_is_waiting(run, folder, stocked):
    ana = stocked(folder.device("ana"))
    assert "has not synced before" in run(ana.home, "sync", code=2)
    assert "Last sync: never" in run(ana.home, "sync", "--status")
    assert "There is no folder" in run(ana.home, "sync", folder.root / "typo", code=2)
    run(ana.home, "sync", folder.address)
    ana.save("A", photo=b"a photo")
    assert "Waiting to be sent: 1 record and 1 photo" in run(ana.home, "sync", "--status")
    assert "sent 1 record, received nothing" in run(ana.home, "sync", "--no-photos")
    assert run(ana.home, "sync", "--status", "--json")["photos_to_send"] == 1
    assert run(ana.home, "sync", "--json")["photos_sent"] == 1
    assert "Waiting to be sent: nothing" in run(ana.home, "sync", "--status")


def test_a_folder_needs_no_optional_library(folder, bridges_home):
    script = (
        "import sys; sys.modules.update(obstore=None, cryptography=None, segno=None)\n"
        "from edge_copilot.cli import main\n"
        "print([main(['--home', sys.argv[1], *w]) for w in (['sync', sys.argv[2]], ['sync', 's3://b1'], ['base'])])"
    )
    done = subprocess.run([sys.executable, "-c", script, bridges_home, folder.address], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[0, 2, 2]"
    assert "edge-copilot[s3]" in done.stderr
    assert "edge-copilot[base]" in done.stderr


def test_a_running_base_is_managed_from_the_command_line(run, bridges_home, tmp_path):
    assert "is not a base" in run(bridges_home, "base", "devices", code=2)
    ana, ben = tmp_path / "ana", tmp_path / "ben"
    command = [sys.executable, "-m", "edge_copilot", "--home", bridges_home, "base", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", errors="replace") as base:
        try:
            first = next(line for line in base.stdout if "edge-copilot sync https://127.0.0.1:" in line)
            assert "received 18 records" in run(ana, *first.split()[1:])
            codes = run(bridges_home, "base", "pair", "ben", "<cara>", "--sheet", tmp_path / "codes.html", "--json")
            run(ben, "sync", codes[0]["url"])
            assert "ben" in run(bridges_home, "base", "devices")
            run(bridges_home, "base", "revoke", "ben")
            assert "revoked" in run(ben, "sync", code=2)
            assert "Cancelled 1 unused code" in run(bridges_home, "base", "revoke", "--codes")
            assert "nothing is damaged" in run(bridges_home, "base", "check")
            run(bridges_home, "base", "backup", tmp_path / "backup")
        finally:
            base.kill()
    sheet = (tmp_path / "codes.html").read_text()
    assert (sheet.count("<svg"), "<cara>" in sheet) == (2, False)
    run(tmp_path / "backup", "base", "export", tmp_path / "from-base")
    run(ana, "export", tmp_path / "from-ana")
    assert files_in(tmp_path / "from-base") == files_in(tmp_path / "from-ana")
    assert [bool(d["revoked"]) for d in run(tmp_path / "backup", "base", "devices", "--json")].count(True) == 1


def test_watching_backs_off_while_the_remote_is_away_and_syncs_when_it_is_back(folder, in_step):
    ana, _ = in_step(folder)
    away, waits, sent = folder.root / "in a pocket", [], []

    class Timeline:
        def is_set(self):
            return len(waits) == 9

        def wait(self, seconds):
            waits.append(seconds)
            if len(waits) == 7:
                folder.raw.root.rmdir()
                away.rename(folder.raw.root)

    ana.save("A")
    folder.raw.root.rename(away)
    folder.raw.root.mkdir()
    edge_sync.watch(
        ana.home,
        folder.address,
        on_sync=lambda report: sent.append(report.records_sent),
        on_failure=lambda error, wait: sent.append(None),
        stop=Timeline(),
        interval=10,
    )
    assert sent == [None] * 7 + [1, 0]
    assert waits[:5] == sorted(waits[:5])
    assert waits[0] <= 2 and 30 < waits[6] <= LONGEST_RETRY_SECONDS and 8 <= waits[7] <= 10


def test_an_answer_says_how_old_the_data_is_after_a_day(folder, stocked):
    ana = stocked(folder.device("ana"))
    with Copilot(ana.home, model="none") as copilot:
        assert staleness(copilot.store, "2999-01-01T00:00:00Z") == ""
        ana.sync()
        synced = datetime.fromisoformat(last_sync(copilot.store))
        said = [staleness(copilot.store, synced + timedelta(hours=hours)) for hours in (-99, 24, 25, 80)]
        assert said == ["", "", "This data was last synced 1 day ago.", "This data was last synced 3 days ago."]
        assert "synced" not in copilot.query("surveys count").text
        assert "last synced" in copilot.query("surveys count", today=date.today() + timedelta(days=5)).text


def test_an_answer_says_when_records_could_not_be_fetched(folder, in_step):
    ana, ben = in_step(folder)
    before = set(folder.raw.names("segments"))
    ana.save("A")
    ana.sync()
    folder.remove(*set(folder.raw.names("segments")) - before)
    for expected in (True, False):
        ben.sync()
        with ben.open() as store:
            assert ("may be missing" in staleness(store, datetime.now(UTC))) == expected
        ana.sync()


def test_a_days_fifty_records_move_in_under_50_kb(folder, demo_home):
    ben = folder.device("ben")
    edge_sync.sync(demo_home, folder.address)
    ben.sync()
    Work(demo_home).do_a_day(demo_home)
    up, down = edge_sync.sync(demo_home), ben.sync()
    assert up.records_sent == down.records_received == 50
    assert max(report.bytes_sent + report.bytes_received for report in (up, down)) < 50_000


def test_edits_corrections_and_voids_arrive_with_their_history(run, folder, demo_home, tmp_path):
    ben = folder.device("ben")
    run(demo_home, "sync", folder.address)
    ben.sync()
    with Copilot(demo_home, model="none") as copilot:
        ids = [copilot.record("inspection", INSPECTION, user="U-112").citations[0] for _ in range(3)]
    why = "--reason", "misread", "--user", "U-112"
    run(demo_home, "edit", ids[0], "wellhead_temp_c=55", *why)
    run(demo_home, "correct", ids[1], "wellhead_temp_c=56", *why)
    run(demo_home, "void", ids[2], *why)
    assert edge_sync.sync(demo_home).records_sent == ben.sync().records_received == 6
    assert run(ben.home, "history", ids[0]) == run(demo_home, "history", ids[0])
    run(demo_home, "export", tmp_path / "out")
    assert files_in(tmp_path / "out") == ben.exported()


@pytest.mark.parametrize(("measure", "figure"), [("device", "records"), ("fleet", "devices"), ("growth", "requests")])
def test_the_benchmark_runs(measure, figure, capsys, monkeypatch):
    monkeypatch.setattr(syncing, "IDLE_RUNS", 1)
    syncing.main([measure, "--remotes", "folder", "--assets", "1", "--devices", "3"])
    figures = json.loads(capsys.readouterr().out)
    assert figures[figure] >= 3
    assert figures["idle_requests"] <= 4
