"""What can be simulated of Windows, and of disks that ignore case."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from edge_models.download import digest
from edge_sync.files import write_whole
from edge_sync.kit import install, settling

from edge_copilot import Copilot, CopilotError, portable

QUESTION = "Any notes about Łódź, 東京 or 30 °C?"


@pytest.mark.skipif(sys.platform != "linux", reason="it finds open files in /proc")
def test_a_days_commands_keep_windows_rules(tmp_path, demo_home):
    for folder in ("stick", "temp"):
        (tmp_path / folder).mkdir()
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff")
    with zipfile.ZipFile(tmp_path / "memos.zip", "w") as archive:
        archive.writestr("fleet/sops/aux.md", "# Auxiliary pumps\n\nGrease them in Łódź.")
    with Copilot(demo_home, model="none") as copilot:
        (odd := tmp_path / "fleet" / "sops").mkdir(parents=True)
        for name in ("con.md", "what now?.md"):
            (odd / name).write_text(f"# {name}\n\nA document from a Linux device.")
        assert copilot.import_files([odd]).added == 2
    (tmp_path / "lifts.csv").write_text("lift,date,stops\nŁódź 1,2026-01-31,7\nŁódź 2,2026-02-01,9\n", encoding="utf-8")
    none = ["--model", "none"]
    lines = [
        ["import", "memos.zip"],
        ["record", "note", "well=WELL-0001", f"text={QUESTION}", "--user", "U-112"],
        ["record", "inspection", "well=1", "ambient_temp=1", "wellhead_temp=50", "--photo", "photo.jpg"],
        ["ask", "is well 1 producing", "--chart", "chart.png", *none],
        ["query", 'notes where text matches "Łódź" show text'],
        ["chat", *none],
        ["rules"],
        ["sync", "stick"],
        ["--home", "second", "sync", "stick", "--check"],
        ["export", "out"],
        ["pack", "save"],
        ["pack", "check"],
        ["doctor", "backup", "backup"],
        ["doctor", "restore", "backup"],
        ["doctor", "rebuild"],
        ["doctor", *none],
        ["--home", "lifts", "import", "lifts.csv"],
        ["--home", "lifts", "pack", "check"],
    ]
    (tmp_path / "lines.json").write_text(json.dumps(lines))
    settings = {"EDGE_COPILOT_HOME": str(demo_home), "TMPDIR": str(tmp_path / "temp"), "PYTHONIOENCODING": "cp1252"}
    settings["EDGE_COPILOT_MODELS"] = str(tmp_path / "no models")
    script = Path(__file__).with_name("as_on_windows.py")
    done = subprocess.run(
        [sys.executable, "-P", "-X", "warn_default_encoding", script, "lines.json"],
        cwd=tmp_path,
        env=os.environ | settings,
        # In UTF-8, Á has a byte that Windows-1252 lacks.
        input="how many wells\nwho is Álvaro\n".encode(),
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode("cp1252")
    assert "?ód?, ?? or 30 °C" in done.stdout.decode("cp1252")
    assert {"aux_.md", "con_.md", "what now_.md"} <= {path.name for path in (tmp_path / "out/fleet/sops").iterdir()}


def test_names_that_differ_only_in_case_are_exported_apart(tmp_path, bridges, bridges_home):
    for number, name in enumerate(("Piers.md", "piers.md")):
        (folder := tmp_path / str(number) / "manuals").mkdir(parents=True)
        (folder / name).write_text(f"# Piers\n\nEdition {number}.")
    with Copilot(bridges_home, model="none") as copilot:
        assert copilot.import_files([tmp_path / "0", tmp_path / "1"]).added == 2
        count = copilot.export(tmp_path / "out")
    names = [str(path).casefold() for path in (tmp_path / "out").rglob("*.*")]
    assert len(names) == len(set(names))
    with Copilot(bridges_home, model="none") as copilot:
        assert copilot.import_files([tmp_path / "out"]).counts() == {
            "added": 0,
            "updated": 0,
            "unchanged": count,
            "rejected": 0,
        }


@pytest.fixture
def held_open(monkeypatch):
    """Makes so many renames fail, as they do on Windows while a file is open."""

    def hold(times):
        refusals, replace = iter(range(times)), Path.replace

        def refusing(source, target):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", refusing)

    monkeypatch.setattr(portable, "WINDOWS", True)
    monkeypatch.setattr(portable, "RENAME_WAITS", (0, 0, 0))
    return hold


def test_a_rename_outlasts_a_virus_scanner(tmp_path, held_open):
    held_open(3)
    write_whole(tmp_path / "file", [b"first"])
    held_open(4)
    with pytest.raises(PermissionError):
        write_whole(tmp_path / "file", [b"second"])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]


def test_an_upgrade_needs_the_app_closed_only_to_change_its_model(tmp_path, held_open):
    held_open(99)
    (loaded := tmp_path / "model.gguf").write_bytes(b"GGUF")
    settling._move_in(tmp_path / "new", loaded, digest(loaded))
    with pytest.raises(CopilotError, match="Close the app"):
        settling._move_in(tmp_path / "new", loaded, "another digest")


def test_the_launchers_hold_no_path_that_cmd_would_misread(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "WINDOWS", True)
    monkeypatch.setenv("APPDATA", str(tmp_path))
    launcher = install.launcher_in(prefix := tmp_path / "José 100%")
    install.point_launcher_at(prefix / "releases" / "1", launcher)
    assert launcher.suffix == ".cmd" and launcher.read_bytes().isascii()
    first, second = install.add_to_menu(launcher, window=True).read_text(encoding="utf-8").splitlines()
    assert "chcp 65001" in first and "José 100%%" in second
