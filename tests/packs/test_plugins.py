"""The worked example, found through the entry points that its own pyproject.toml declares."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"


def test_a_pack_a_reader_and_a_rule_kind_come_from_another_package(tmp_path):
    groups = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    (info := tmp_path / "lift_plugin-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lift-plugin\nVersion: 1.0\n")
    lines = (f"[{group}]\n{name} = {target}\n" for group, points in groups.items() for name, target in points.items())
    (info / "entry_points.txt").write_text("".join(lines))

    def run(path, *arguments):
        settings = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))}
        command = [sys.executable, "-m", "edge_copilot", *arguments, "--json"]
        return subprocess.run(command, env=settings, capture_output=True, text=True)

    done = run([tmp_path, EXAMPLE], "import", EXAMPLE / "records")
    assert done.returncode == 0, done.stderr
    rows = json.loads(run([tmp_path, EXAMPLE], "query", "levelling count by outcome").stdout)["rows"]
    assert sorted(rows) == [["met", 1], ["missed", 1], ["unknown", 1]]
    broken = run([tmp_path], "query", "lifts")
    assert broken.returncode == 2 and "lift_plugin:PACK cannot be loaded" in broken.stderr
