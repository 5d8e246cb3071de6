"""What is public may grow, and may not change."""

import re
import shutil
from importlib.util import find_spec

import pytest
from needs import need
from public import surface

import edge_copilot
from edge_copilot import Copilot

PAGE = (surface.ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def test_nothing_public_was_removed_or_changed(tmp_path):
    need(find_spec("mcp") and find_spec("cryptography"), "the MCP SDK and the base's extra")
    assert sorted(surface.pinned() - surface.surface(tmp_path)) == []


@pytest.mark.parametrize(
    ("later", "allowed"),
    [
        (lambda text, limit=5, *, user="", new=None: None, True),
        (lambda text, limit=5, new=None, *, user="": None, True),
        (lambda text, limit=5, *, user="", new: None, False),
        (lambda text, new=None, limit=5, *, user="": None, False),
        (lambda text, limit=6, *, user="": None, False),
        (lambda words, limit=5, *, user="": None, False),
        (lambda text, limit=5: None, False),
    ],
)
def test_the_pins_let_additions_through_and_nothing_else(later, allowed):
    before = set(surface.signature("f", lambda text, limit=5, *, user="": None))
    assert (before <= set(surface.signature("f", later))) == allowed


def test_every_public_name_is_on_the_page():
    members = re.findall(r"^edge_copilot\.(?:Copilot|Memory) has ([a-z]\w+)", "\n".join(surface.pinned()), re.MULTILINE)
    assert len(members) > 30
    assert {*edge_copilot.__all__, *members} - set(re.findall(r"`(\w+)", PAGE)) == set()


def test_the_example_runs(tmp_path, demo_field, monkeypatch, capsys):
    shutil.copytree(demo_field.folder, tmp_path / "export")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    counts, answer, reasons = capsys.readouterr().out.splitlines()
    assert "'rejected': 0" in counts and answer.startswith("answered") and "31" in reasons
    assert (tmp_path / "cost.png").read_bytes().startswith(b"\x89PNG")
    with Copilot("home", model="none") as copilot:
        assert copilot.query("inspections where well = WELL-0007 and wellhead_temp = 44 count").result.value == 1
        assert copilot.search("alarm", within="manuals") == copilot.search("alarm", within=["manuals"]) != []
