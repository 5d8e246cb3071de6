import re
import shlex
import shutil
from pathlib import Path

import pytest

from edge_copilot.cli import main


def test_the_page_from_a_spreadsheet_to_a_rule_and_a_form(tmp_path, monkeypatch, capsys):
    """Each block is a file to save, named just before it, or commands with parts of what they print."""
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "own-data.md").read_text(encoding="utf-8")
    ran = 0
    for before, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", page, re.DOTALL):
        if language != "console":
            Path(re.findall(r"as `(\S+)`", before)[-1]).write_text(block, encoding="utf-8")
            continue
        for command, *shown in map(str.splitlines, block.split("$ edge-copilot ")[1:]):
            arguments = shlex.split(command)
            assert main([*arguments, *(["--model", "none"] if "ask" in arguments else [])]) == 0, capsys.readouterr()
            printed = capsys.readouterr().out
            assert [line for line in shown if line not in printed] == [], printed
            ran += 1
    assert ran == page.count("$ edge-copilot ")


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("pack.toml", 'noun = "repair"', 'noun = "repair', "Illegal character"),
        ("pack.toml", "format = 1", "format = 9", "reads format 1"),
        ("pack.toml", "Pacific/Auckland", "Mars/Olympus", "time zone"),
        ("pack.toml", 'amount = "cost"', 'amont = "cost"', "unknown key 'amont'"),
        ("pack.toml", 'type = "date", label = "date"', 'type = "day", label = "date"', "must be one of"),
        ("pack.toml", 'link = "surveys"', 'link = "visits"', "topic 'visits'"),
        ("pack.toml", 'unit = "NZD",', 'unit = "NZD", sorts = "frim",', "field 'frim'"),
        ("pack.toml", 'time = "day"', 'time = "dai"', "column 'dai'"),
        ("pack.toml", '"t.crack"', '"t.crak"', "no such column"),
        ("pack.toml", "@crack_limit(t)", "@crack_max(t)", "setting 'crack_max'"),
        ("pack.toml", '"outcome = missed"', '"outcom = missed"', "no field 'outcom'"),
        ("pack.toml", "cues = ['crack']", "cues = ['crack(']", "not a regular expression"),
        ("forms.toml", 'field = "closed"', 'field = "shut"', "field 'shut'"),
        ("sql/repairs.sql", "firm, cost", "firm,\nprice AS cost", "no such column: price"),
    ],
)
def test_check_names_the_line(bridges, tmp_path, capsys, file, old, new, cause):
    pack = shutil.copytree(bridges.pack, tmp_path / "pack")
    text = (pack / file).read_text(encoding="utf-8")
    (pack / file).write_text(text.replace(old, new), encoding="utf-8")
    line = text[: text.index(old)].count("\n") + new.count("\n") + 1
    assert main(["pack", "check", str(pack)]) == 2
    error = capsys.readouterr().err
    assert f"{pack / file}, line {line}: " in error
    assert cause in error


def test_save_edit_and_use(bridges_home, capsys):
    home = ["--home", str(bridges_home)]
    assert main([*home, "pack", "save"]) == 0
    saved = bridges_home / "pack" / "pack.toml"
    saved.write_text(saved.read_text(encoding="utf-8").replace('"bridge, structure"', '"bridge, viaduct"'))
    assert main([*home, "pack", "save"]) == 2
    assert main([*home, "pack", "check"]) == 0
    assert "It is not the one in use" in capsys.readouterr().out
    assert main([*home, "pack", "use"]) == 0
    assert main([*home, "ask", "how many viaducts are there", "--model", "none"]) == 0
    assert "Number of bridges: 4" in capsys.readouterr().out
