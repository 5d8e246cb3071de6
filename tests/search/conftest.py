import pytest

from edge_copilot import Copilot


@pytest.fixture(scope="session")
def demo(demo_original):
    with Copilot(demo_original, model="none") as copilot:
        yield copilot


@pytest.fixture
def copilot(demo_home):
    with Copilot(demo_home, model="none") as copilot:
        yield copilot


@pytest.fixture
def no_model(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(tmp_path / "no-models"))


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("EDGE_COPILOT_THREADS", "1")
