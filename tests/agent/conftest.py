import shutil
from itertools import count

import pytest

from edge_copilot import Copilot


@pytest.fixture(scope="package")
def copilot(tmp_path_factory, demo_field):
    """The demo field with no model, for tests that record nothing."""
    home = tmp_path_factory.mktemp("asking")
    with Copilot(home, model="none") as opened:
        opened.import_files([demo_field.folder])
        yield opened
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture
def ask(copilot, demo_field):
    return lambda question, **options: copilot.ask(question, **{"today": demo_field.facts.today} | options)


_chats = count()


@pytest.fixture
def chat(ask):
    """Ask in one conversation."""
    name = f"test-{next(_chats)}"
    return lambda question, **options: ask(question, chat=name, **options)
