"""The app's parts that need no browser."""

import ast
import asyncio
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from string import Formatter
from types import SimpleNamespace

import pytest
from needs import need_app

from edge_copilot import Copilot
from edge_copilot.datafiles import wording
from edge_copilot.demo import tour


@pytest.fixture(autouse=True)
def app_is_installed():
    need_app()


def phrases_used():
    for path in Path(str(files("edge_ui"))).rglob("*.py"):
        calls = [n for n in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(n, ast.Call)]
        named = [c for c in calls if isinstance(c.func, ast.Name) and c.args and isinstance(c.args[0], ast.Constant)]
        for file in [call.args[0].value for call in named if call.func.id == "Words"][:1]:
            yield from ((file, c.args[0].value, {k.arg for k in c.keywords}) for c in named if c.func.id == "say")


def test_each_phrase_exists_and_is_given_its_values():
    used = list(phrases_used())
    assert len(used) > 200
    for file, key, given in used:
        phrase = wording("edge_ui", f"english/{file}.toml")
        for part in key.split("."):
            phrase = phrase[part]
        for form in phrase.values() if isinstance(phrase, dict) else [phrase]:
            slots = {name.partition(".")[0] for _, name, _, _ in Formatter().parse(form) if name}
            assert slots <= given or None in given, (file, key)


def test_each_extension_can_be_loaded():
    from edge_ui import extensions as e

    for each in (*e.SCREENS, *e.ON_ANSWER, *e.ON_EXPLANATION, *e.ON_THREAD, *e.ON_DATA):
        assert each.title and callable(asyncio.run(e.load(each.target)))
    assert all(callable(asyncio.run(e.load(target))) for target in e.AFTER_REWORK)


def test_the_first_starts_demo_leaves_the_home_free_to_become_a_demo_itself(tmp_path):
    from edge_ui.device import Device

    with closing(Device(tmp_path / "own", "none", None)) as device:
        for home in (device.demo_home, device.own_home):
            assert not device.fictional
            with Copilot(home, model="none") as copilot:
                tour.load(copilot, size=2, years=0.5)
        assert device.fictional


def test_a_model_that_cannot_load_leaves_the_app_answering(demo_home, tmp_path):
    from edge_ui.device import Device

    with closing(Device(demo_home, str(tmp_path / "gone.gguf"), None)) as device:
        device.warm_up()
        assert "gone.gguf" in device.model.problem
        assert device.asking.submit(lambda copilot: copilot.ask("How many wells are there?")).result().result.value


def test_a_tap_on_a_crowd_zooms_in_until_one_point_can_be_tapped(monkeypatch):
    from edge_ui import widgets
    from edge_ui.visuals.maps import _Map, _Place

    monkeypatch.setattr(widgets, "handler", lambda action: lambda _: action())
    opened = []

    async def on_row(row):
        opened.append(row)

    crowd = [_Place(n / 1000, 0.0, str(n), str(n), "red", [n]) for n in range(-10, 11)]
    drawn = _Map([*crowd, *(_Place(n, n, "far", "far", "red", ["far"]) for n in (-1, 1))], 400, "Map", on_row)
    middle = SimpleNamespace(local_position=SimpleNamespace(x=200, y=160))
    monkeypatch.setattr("edge_ui.visuals.canvas._MOST_OFFERED", 1)
    for _ in range(5):
        assert opened == []
        asyncio.run(drawn.canvas._tapped(middle))
    assert opened == [[0]] and drawn.zoom_out.visible
