import pytest
from edge_sync import objects, sync
from edge_sync.errors import SyncError
from edge_sync.exchange import Exchange
from edge_sync.notes import Note

from edge_copilot import Copilot
from edge_copilot.demo import tour
from edge_copilot.fiction import mark_fictional


def test_fictional_and_real_records_never_mix(tmp_path, demo_field):
    demo, real, empty, fleet, stick = (tmp_path / name for name in ("demo-home", "real", "empty", "fleet", "stick"))
    with Copilot(demo, model="none") as copilot:
        tour.load(copilot, size=8, years=1)
    with Copilot(real, model="none") as copilot:
        copilot.import_files([demo_field.folder / "fleet"])
    for home, remote in ((real, fleet), (demo, stick)):
        remote.mkdir()
        assert sync(home, remote).records_sent
    assert sync(empty, stick).records_received

    before = sorted([*fleet.rglob("*"), *stick.rglob("*")])
    for home, remote in 2 * [(demo, fleet), (empty, fleet), (real, stick)]:
        with pytest.raises(SyncError, match=r"fictional records.*Nothing was exchanged"):
            sync(home, remote)
    assert sorted([*fleet.rglob("*"), *stick.rglob("*")]) == before
    assert sync(demo, stick).records_received == 0


def test_a_note_from_before_the_mark_counts_as_real():
    old = b'{"format":1,"writer":"w","at":"2026-01-01T00:00:00Z","pack":"","nonce":"n",'
    old += b'"added":[],"lost":[],"replaces":[]}'
    assert Note.decode(objects.pack(old)).fictional is False


def test_whoever_joins_a_demo_is_told(tmp_path, folder, stocked, bridges):
    demo, empty = stocked(folder.device("demo")), folder.device("empty")
    mark_fictional(demo.home)
    assert "was empty and is now the demo's" in demo.sync().warnings[0]
    assert "this home is now a demo too" in empty.sync().warnings[0]
    assert demo.sync().warnings == empty.sync().warnings == []
    (tmp_path / "Truss.md").write_text("# Truss\n\nA real manual.")
    with Copilot(empty.home, model="none") as copilot:
        assert "is a demo" in copilot.import_files([tmp_path / "Truss.md"]).warnings[0]


def test_a_sync_that_stopped_before_its_check_is_checked_the_next_time(folder, stocked):
    stocked(folder.device("real")).sync()
    demo = stocked(folder.device("demo"))
    mark_fictional(demo.home)
    with demo.open() as store:
        Exchange(store, folder.raw).journal.catch_up()
    with pytest.raises(SyncError, match="holds real ones"):
        demo.sync()
