from edge_copilot.store import shared


def test_memory_is_released_once_a_write_has_ended(tmp_path, monkeypatch):
    store, within = shared.Store(tmp_path), []
    monkeypatch.setattr(shared, "release_freed_memory", lambda: within.append(store.db.in_transaction))
    with store.writing(), store.writing():
        pass
    store.close()
    assert within == [False]
