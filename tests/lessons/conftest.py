from datetime import date

import pytest

from edge_copilot import Copilot
from edge_copilot.search.searcher import Searcher

TODAY = date(2026, 6, 30)


@pytest.fixture(autouse=True)
def without_embeddings(monkeypatch):
    monkeypatch.setattr(Searcher, "_meaning", None)


@pytest.fixture
def copilot(demo_home):
    with Copilot(demo_home, model="none") as opened:
        yield opened


@pytest.fixture
def ask(copilot):
    return lambda question, user="U-212", **options: copilot.ask(question, user=user, today=TODAY, **options)
