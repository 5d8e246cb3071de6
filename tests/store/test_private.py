from contextlib import closing

import pytest

from edge_copilot.errors import InputError
from edge_copilot.memory.kept import Kept
from edge_copilot.memory.own import Memory
from edge_copilot.memory.turns import Turn
from edge_copilot.query.result import Column, Result
from edge_copilot.store import private
from edge_copilot.store.private import ALWAYS_KEPT, PrivateStore


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(private, "MOST_RESULT_BYTES", 500_000)
    with closing(PrivateStore(tmp_path)) as opened:
        yield opened


def keep(store, owner, size=10_000):
    result = Result([Column("text", "text", "text")], [["x" * size]])
    store.keep(result, owner)
    return result.id


def stored(store):
    return {key for (key,) in store.db.execute("SELECT id FROM results")}


def test_old_results_make_room_but_not_for_a_chats_a_pins_or_another_persons(store):
    spoken, pinned, others = keep(store, "ana"), keep(store, "ana"), keep(store, "ben")
    Memory(store, "ana").add_turn(Turn("?", "answered", "Ten.", chat="morning", result_id=spoken))
    Kept(store, "ana").pin(f"jobs where id among {pinned} count", "Those")
    later = [keep(store, "ana") for _ in range(197)]
    assert stored(store) == {spoken, pinned, others, *later[-48:]}
    with pytest.raises(InputError, match="There is no result"):
        store.result(later[0], "ana")


def test_large_results_are_pruned_at_once_down_to_the_newest_few(store):
    kept = [keep(store, "ana", 1_100_000) for _ in range(ALWAYS_KEPT + 2)]
    assert stored(store) == set(kept[-ALWAYS_KEPT:])
