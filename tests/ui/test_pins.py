import json

import pytest

from edge_copilot.cli import main
from edge_copilot.errors import InputError
from edge_copilot.pins import FIRST_WAIT_SECONDS, FREE_TRIES, Pins
from edge_copilot.store.private import PrivateStore


@pytest.fixture
def private(tmp_path):
    store = PrivateStore(tmp_path)
    yield store
    store.close()


def test_changing_a_pin_needs_the_old_one(private):
    pins = Pins(private)
    pins.set("ana", "1234")
    with pytest.raises(InputError, match="not the right PIN"):
        pins.set("ana", "9999")
    pins.set("ana", "9999", "1234")
    pins.check("ana", "9999")
    assert not pins.has("ben")


@pytest.mark.parametrize("pin", ["", "123", "12ab", "١٢٣٤", "1" * 13])
def test_a_pin_is_digits(private, pin):
    with pytest.raises(InputError, match="4 to 12 digits"):
        Pins(private).set("ana", pin)


def test_wrong_tries_bring_a_wait(private):
    now = [1000.0]
    pins = Pins(private, lambda: now[0])
    pins.set("ana", "1234")
    for _ in range(FREE_TRIES):
        with pytest.raises(InputError, match="not the right"):
            pins.check("ana", "0000")
    with pytest.raises(InputError, match="Too many"):
        pins.check("ana", "1234")
    now[0] += FIRST_WAIT_SECONDS
    pins.check("ana", "1234")


def test_it_requires_pins_on_the_command_line_and_resets_them(demo_home, monkeypatch, capsys, tmp_path):
    def run(*arguments, **secrets):
        with monkeypatch.context() as patch:
            for name, value in secrets.items():
                patch.setenv(f"EDGE_COPILOT_{name}", value)
            return main(["--home", str(demo_home), *arguments]), "".join(capsys.readouterr())

    count = "query", "wells count", "--user", "U-112"
    assert run("pin", "require", IT_PASSCODE="long enough")[0] == 0
    assert "--user" in run(*count[:2])[1]
    assert "has no PIN" in run(*count)[1]
    assert run("pin", "set", "U-112", NEW_PIN="1234")[0] == 0
    assert "EDGE_COPILOT_PIN" in run(*count)[1]
    assert run(*count, PIN="4321")[0] == 2
    assert run(*count, PIN="1234")[0] == 0

    batch = tmp_path / "batch.jsonl"
    batch.write_text(json.dumps({"question": "How many wells?", "user": "U-113"}))
    said = run("ask", "--batch", str(batch), "--model", "none", "--user", "U-112", PIN="1234")[1]
    assert "must be asked as U-112" in said

    assert run("pin", "reset", "U-112", IT_PASSCODE="wrong")[0] == 2
    assert run("pin", "reset", "U-112", IT_PASSCODE="long enough")[0] == 0
    assert "has no PIN" in run(*count, PIN="1234")[1]
    assert run("pin", "optional", IT_PASSCODE="long enough")[0] == 0
    assert run(*count[:2])[0] == 0
