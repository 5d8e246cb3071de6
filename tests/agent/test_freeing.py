"""What is worked out for one state of the store is freed at the next write, without waiting for the collector."""

import gc
import weakref

import pytest

from edge_copilot import Copilot

QUESTIONS = [
    "how many spills by area",
    "notes that mention ice",
    "wells with no spill",
    "what does the manual say about the flare",
]


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def test_a_write_frees_the_session_and_what_was_built_on_it(demo_home, no_collector):
    with Copilot(demo_home, model="none") as copilot:
        for question in QUESTIONS:
            copilot.ask(question, chat="one")
        built = [weakref.ref(each) for each in (copilot.session, copilot.linker, copilot.searcher)]
        copilot.record("inspection", {"well": "WELL-0001", "ambient_temp_c": 10, "wellhead_temp_c": 40}, user="U-111")
        for question in QUESTIONS:
            copilot.ask(question, chat="one")
        assert [each() for each in built] == [None, None, None]
