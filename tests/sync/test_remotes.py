"""What only a folder or only a bucket can get wrong."""

import errno
import os
import shutil

import edge_sync
import pytest
from edge_sync import SyncError, Unreachable, objects
from edge_sync.device import locked
from edge_sync.exchange import Exchange
from edge_sync.remotes import remote_at
from sync.devices import files_in

from edge_copilot import CopilotError
from edge_copilot.store.blobs import blob_path


def test_a_freshly_formatted_stick_counts_as_empty_and_a_used_folder_does_not(folder, stocked):
    ana = stocked(folder.device("ana"))
    (folder.raw.root / "System Volume Information").mkdir()
    (folder.raw.root / ".DS_Store").write_text("")
    (folder.raw.root / "taxes.xls").write_text("")
    with pytest.raises(SyncError, match=r"not empty: it holds taxes\.xls"):
        ana.sync()
    (folder.raw.root / "taxes.xls").unlink()
    assert ana.sync().records_sent
    for litter in ("journal/.DS_Store", "journal/000/000/001/._note", "segments/Thumbs.db"):
        (folder.raw.root / litter).write_text("")
    assert folder.device("ben").sync(check=True).warnings == []


def test_the_empty_mount_point_of_a_remembered_stick_is_not_taken_for_it(folder, in_step):
    ana, _ = in_step(folder)
    ana.save("A")

    def pull_the_stick(*_):
        folder.raw.root.rename(folder.root / "in a pocket")
        folder.raw.root.mkdir()

    with pytest.raises(Unreachable, match="still waiting"):
        ana.sync(progress=pull_the_stick)
    with pytest.raises(Unreachable, match="connect it"):
        edge_sync.sync(ana.home)
    assert (list(folder.raw.root.iterdir()), ana.status.records_to_send) == ([], 1)


def test_a_full_stick_is_named_and_left_tidy(folder, in_step, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    ana, _ = in_step(folder)
    ana.save("A")
    before = files_in(folder.raw.root)
    with monkeypatch.context() as patch, pytest.raises(SyncError, match=r"disk that holds .*stick is full"):
        patch.setattr(os, "fsync", full)
        ana.sync()
    assert files_in(folder.raw.root) == before
    assert ana.status.records_to_send == ana.sync().records_sent == 1


def test_a_full_device_is_named_and_catches_up_later(folder, in_step):
    ana, ben = in_step(folder)
    for number in range(40):
        ana.save(f"A-{number}" + "x" * 100)
    ana.sync()
    with ben.open() as store, pytest.raises(CopilotError, match="is full"):
        store.db.pragma("max_page_count", 1)
        Exchange(store, folder.raw).run()
    assert ben.cracks == {}
    assert ben.sync().records_received == 40


def test_a_home_is_not_mixed_with_a_remote_of_another_trade(folder, in_step, demo_home):
    in_step(folder)
    before = folder.objects()
    for _ in range(2):
        with pytest.raises(SyncError, match="pack 'bridges', and this home's pack is 'oilfield'"):
            edge_sync.sync(demo_home, folder.address)
    assert folder.objects() == before


def test_a_remote_from_a_newer_release_is_left_alone(folder, in_step):
    ana, _ = in_step(folder)
    (folder.raw.root / objects.MARKER).write_text('{"format": 2}')
    with pytest.raises(SyncError, match="newer release"):
        ana.sync()


@pytest.mark.parametrize("marker", [b"", b"\xff\xfe", b"[]", None])
def test_a_damaged_marker_is_written_again(folder, in_step, marker):
    ana, _ = in_step(folder)
    path = folder.raw.root / objects.MARKER
    path.unlink() if marker is None else path.write_bytes(marker)
    assert ana.sync().warnings == []
    assert path.read_bytes() == folder.raw.marker()


def test_a_photo_that_rotted_on_a_device_is_not_passed_on_and_is_fetched_again(folder, in_step, tmp_path):
    ana, _ = in_step(folder)
    photo = ana.save("A", photo=b"a photo")
    ana.sync()
    blob_path(ana.home, photo).write_bytes(b"rot")
    (tmp_path / "other").mkdir()
    report = edge_sync.sync(ana.home, tmp_path / "other")
    assert (report.photos_sent, "is damaged" in report.warnings[0]) == (0, True)
    ana.sync()
    assert blob_path(ana.home, photo).read_bytes() == b"a photo"


def test_a_remote_that_has_moved_is_sent_nothing_again(folder, in_step, tmp_path):
    ana, _ = in_step(folder)
    report = edge_sync.sync(ana.home, shutil.copytree(folder.raw.root, tmp_path / "E"))
    assert (report.bytes_sent, report.records_received, ana.status.remote) == (0, 0, str(tmp_path / "E"))


def test_a_home_has_one_sync_at_a_time(folder, in_step, monkeypatch):
    ana, _ = in_step(folder)
    monkeypatch.setattr(edge_sync.device, "LOCK_WAIT_MILLISECONDS", 0)
    with locked(ana.home / "sync.lock", 0), pytest.raises(Unreachable, match="Another sync"):
        ana.sync()


@pytest.mark.parametrize(
    "address",
    [
        "",
        "ftp://x",
        "http://127.0.0.1",
        "https://",
        "https://127.0.0.1:x",
        "https://127.0.0.1/a",
        "s3://",
        "s3://b1/../x",
    ],
)
def test_a_bad_address_is_named(address, tmp_path):
    with pytest.raises(SyncError, match="is not a"):
        remote_at(address, tmp_path)


def test_without_keys_no_s3_client_is_made(tmp_path, monkeypatch):
    from edge_sync.remotes import s3

    made = []
    monkeypatch.setattr(s3, "S3Store", lambda *given, **settings: made.append(settings))
    with pytest.raises(SyncError, match="S3 needs keys"):
        remote_at("s3://fleet", tmp_path)
    assert made == []


def test_wrong_keys_and_a_used_folder_in_a_bucket_are_named(s3, monkeypatch):
    ana = s3.device("ana")
    s3.raw.write("reports/june.pdf", b"x")
    with pytest.raises(SyncError, match="not empty: it holds reports"):
        ana.sync()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(SyncError, match="refused these keys"):
        ana.sync()


def test_a_bucket_that_ignores_conditional_writes_is_refused(s3, monkeypatch):
    monkeypatch.setattr(type(s3.raw), "create", lambda remote, key, data: remote.write(key, data) or True)
    for _ in range(2):
        with pytest.raises(SyncError, match="conditional writes"):
            s3.device("ana").sync()


def test_a_number_that_was_refused_and_stays_free_is_tried_again(folder, in_step, monkeypatch):
    """As S3 asks after a 409. Passing over it would leave a gap, which every device would report as damage."""
    ana, _ = in_step(folder)
    ana.save("A")
    create, refusals = type(folder.raw).create, [True]
    monkeypatch.setattr(type(folder.raw), "create", lambda *given: not (refusals and refusals.pop()) and create(*given))
    report = ana.sync()
    assert (report.records_sent, report.warnings, refusals) == (1, [], [])
