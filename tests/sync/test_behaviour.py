"""What must hold on every remote."""

import gzip
import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from edge_sync import Unreachable, exchange, objects, segments
from edge_sync.objects import PART_BYTES
from edge_sync.remotes import remote_at
from sync.devices import Device

from edge_copilot import Copilot
from edge_copilot.store.blobs import blob_path, put_blob
from edge_copilot.store.log import CORRECTION, Change

PHOTO = random.Random(1).randbytes(3 * PART_BYTES + 10)


@pytest.fixture
def pair(place, in_step):
    return in_step(place)


def cut_at(stage, done):
    def progress(now, count, _):
        if (now, count) == (stage, done):
            raise Unreachable("The link dropped.")

    return progress


def sync_cut_short(device, stage, done):
    with pytest.raises(Unreachable, match="link dropped"):
        device.sync(progress=cut_at(stage, done))


def new_keys(place, action, folder):
    before = place.objects()
    action()
    return sorted(key for key in place.objects().keys() - before.keys() if key.startswith(folder))


def test_a_new_device_gets_the_pack_the_records_and_the_manuals(pair):
    ana, ben = pair
    assert ben.exported() == ana.exported()
    assert "manuals/Arch.md" in ben.exported()
    with Copilot(ben.home, model="none") as copilot:
        assert copilot.query("surveys count").result.value == 7


def test_a_sync_with_nothing_new_takes_a_handful_of_requests_however_many_devices_there_are(place, pair):
    ana, _ = pair
    alone = ana.sync().requests
    for number in range(6):
        other = place.device(f"other-{number}")
        other.save(f"N-{number}")
        other.sync()
    assert ana.sync().records_received == 6
    report = ana.sync()
    assert report.requests == alone <= 4
    assert (report.records_sent, report.records_received, report.warnings) == (0, 0, [])
    assert report.bytes_sent + report.bytes_received < 1500


def test_an_export_that_two_devices_imported_travels_once(place, stocked):
    ana, ben = stocked(place.device("ana")), stocked(place.device("ben"))
    assert ana.sync().records_sent > 10
    assert ben.sync().records_sent == 0
    assert ben.exported() == ana.exported()
    assert ben.status.records_to_send == 0


def test_records_go_before_photos_and_a_photo_resumes_in_both_directions(pair):
    ana, ben = pair
    photo = ana.save("A", photo=PHOTO)
    sync_cut_short(ana, "sending photos", 2)
    assert (ana.status.records_to_send, ana.status.photos_to_send) == (0, 1)
    ben.sync()
    assert (ben.cracks, ben.status.photos_to_fetch) == ({"A": 0.1}, 1)

    assert PART_BYTES < ana.sync().bytes_sent < 1.1 * PART_BYTES
    sync_cut_short(ben, "fetching photos", 2)
    assert not blob_path(ben.home, photo).exists()
    report = ben.sync()
    assert PART_BYTES < report.bytes_received < 1.1 * PART_BYTES
    assert blob_path(ben.home, photo).read_bytes() == blob_path(ana.home, photo).read_bytes() == PHOTO
    assert (report.photos_received, ben.status.photos_to_fetch, ana.status.photos_to_send) == (1, 0, 0)


def test_an_import_resumes_and_appears_whole_or_not_at_all(place, stocked, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_CHARACTERS", 400)
    ana, ben = stocked(place.device("ana")), place.device("ben")
    sync_cut_short(ana, "sending records", 3)
    assert ben.sync().records_received == 0
    ana.sync()
    for stage in ("fetching records", "storing records"):
        sync_cut_short(ben, stage, 3)
        assert ben.rows("SELECT * FROM entries") == []
    assert ben.sync().requests <= 4
    assert ben.exported() == ana.exported()
    assert not list((ben.home / "incoming").iterdir())


@pytest.mark.parametrize("arrives", [False, True])
def test_a_failed_send_keeps_waiting_and_a_later_edit_arrives_as_an_edit(place, pair, monkeypatch, arrives):
    ana, ben = pair
    kind = type(remote_at(place.address, ana.home))
    append = kind.append

    def lose_the_reply(remote, note, top):
        if arrives:
            append(remote, note, top)
        raise Unreachable("The link dropped.")

    ana.save("A", 0.1)
    with monkeypatch.context() as patch, pytest.raises(Unreachable):
        patch.setattr(kind, "append", lose_the_reply)
        ana.sync()
    assert ana.status.records_to_send == 1
    ana.save("A", 0.2)
    for device in (ana, ana, ben):
        device.sync()
    assert ben.cracks == ana.cracks == {"A": 0.2}
    assert ben.rows("SELECT count(*) FROM entries WHERE key = 'A'") == [(2,)]
    assert (ben.rows("SELECT * FROM conflicts"), ana.status.records_to_send) == ([], 0)


def test_a_wrong_clock_changes_no_order_and_is_reported(pair, monkeypatch):
    ana, ben = pair

    class Fast(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(UTC) + timedelta(days=400, hours=1)

    ana.save("A", 0.1)
    with monkeypatch.context() as patch:
        patch.setattr(exchange, "datetime", Fast)
        ana.sync()
    assert "400 days ahead of this device's clock" in ben.sync().warnings[0]
    ben.save("A", 0.2)
    ben.sync()
    ana.sync()
    assert ana.cracks == ben.cracks == {"A": 0.2}


def test_a_copied_home_is_detected_and_both_copies_records_survive(place, pair):
    ana, ben = pair
    ana.save("BEFORE")
    twin = Device(shutil.copytree(ana.home, place.root / "twin"), place.address)
    ana.save("A")
    twin.save("T")
    ana.sync()
    assert "copied, or restored" in twin.sync().warnings[0]
    twin.save("T2")
    for device in (twin, ana, ben):
        device.sync()
    assert set(ben.cracks) == {"BEFORE", "A", "T", "T2"}
    assert ana.exported() == twin.exported() == ben.exported()
    assert len({device.rows("SELECT value FROM device WHERE name = 'writer'")[0] for device in (ana, twin)}) == 2


def test_a_home_restored_from_a_backup_gets_its_later_records_back(place, pair):
    ana, ben = pair
    backup = shutil.copytree(ana.home, place.root / "backup")
    ana.save("LATER", photo=b"a photo")
    ana.sync()
    shutil.rmtree(ana.home)
    backup.rename(ana.home)
    ana.save("AFTER")
    report = ana.sync()
    assert "restored from a backup" in report.warnings[0]
    assert report.photos_received == 1
    ben.sync()
    assert set(ana.cracks) == set(ben.cracks) == {"LATER", "AFTER"}


def test_rival_edits_show_as_one_value_in_conflict_until_someone_resolves_it(pair):
    ana, ben = pair
    ana.save("A", 0.1)
    for device in (ana, ben):
        device.sync()
    ana.save("A", 0.2)
    ben.save("A", 0.3)
    for device in (ana, ben, ana):
        device.sync()
    assert ana.cracks == ben.cracks
    assert ana.rows("SELECT key FROM conflicts") == ben.rows("SELECT key FROM conflicts") == [("A",)]
    ben.save("A", 0.25)
    for device in (ben, ana):
        device.sync()
    assert (ana.cracks, ana.rows("SELECT key FROM conflicts")) == ({"A": 0.25}, [])
    assert ana.rows("SELECT count(*) FROM entries WHERE key = 'A'") == [(4,)]


def test_rival_corrections_are_both_kept_and_settle_the_same_way_everywhere(pair):
    for device, value in zip(pair, (0.8, 0.9), strict=True):
        said = {"source": "surveys", "record": "SV-11", "field": "crack_mm", "old": 0.4, "new": value}
        with device.open() as store:
            store.write([Change(CORRECTION, CORRECTION, f"C-{value}", json.dumps(said), "", "{}")])
    for device in (*pair, pair[0]):
        device.sync()
    for sql in ("SELECT * FROM rows_surveys ORDER BY 1, _from", "SELECT * FROM overlays ORDER BY id"):
        assert pair[0].rows(sql) == pair[1].rows(sql)
    assert sorted(pair[0].rows("SELECT state FROM overlays")) == [("applied",), ("conflict",)]


@pytest.mark.parametrize(("folder_name", "removed"), [("segments", False), ("segments", True), ("blobs", False)])
def test_a_damaged_object_is_reported_and_sent_again_by_any_device_that_has_it(place, pair, folder_name, removed):
    ana, ben = pair
    photo = ana.save("A", photo=b"a photo")
    (key,) = new_keys(place, ana.sync, folder_name)
    ben.sync()
    place.remove(key) if removed else place.raw.write(key, place.objects()[key][:-3] + b"rot")

    cara = place.device("cara")
    report = cara.sync()
    assert report.damaged == 1
    assert key in report.warnings[0]
    assert cara.sync().bytes_sent < 1000
    ben.sync()
    assert cara.sync().damaged == 0
    assert cara.exported() == ana.exported()
    assert blob_path(cara.home, photo).read_bytes() == b"a photo"


def test_an_object_damaged_on_the_way_is_fetched_again(place, pair, monkeypatch):
    ana, ben = pair
    ana.save("A")
    ana.sync()
    kind, spoiled = type(remote_at(place.address, ben.home)), set()
    read = kind.read

    def spoil_once(remote, keys):
        for key, data in read(remote, keys):
            yield key, data if key in spoiled or key == objects.MARKER else data[:-1]
            spoiled.add(key)

    monkeypatch.setattr(kind, "read", spoil_once)
    assert ben.sync().warnings == []
    assert ben.cracks == {"A": 0.1}


def test_a_damaged_note_hides_nothing(place, pair):
    ana, ben = pair
    ana.save("A", photo=b"a photo")
    for key in new_keys(place, ana.sync, "journal"):
        place.raw.write(key, b"")
    report = ben.sync()
    assert "was damaged, and is replaced" in report.warnings[0]
    assert (ben.cracks, report.photos_received) == ({"A": 0.1}, 1)
    assert place.device("cara").sync().warnings == []


def test_a_segment_lost_together_with_its_note_is_sent_again(place, pair):
    ana, ben = pair
    ana.save("A")
    lost = new_keys(place, ana.sync, "")
    ana.save("B")
    ana.sync()
    for key in lost:
        place.raw.write(key, b"") if key.startswith("journal") else place.remove(key)
    for device in (ben, ana, ben):
        device.sync()
    assert set(ben.cracks) == {"A", "B"}


def test_a_check_repairs_damage_that_nobody_has_met(place, pair):
    ana, _ = pair
    for key in place.raw.names("segments"):
        place.raw.write(key, b"rot")
    assert "Damaged or missing" in ana.sync(check=True).warnings[0]
    assert ana.sync(check=True).warnings == []
    cara = place.device("cara")
    cara.sync()
    assert cara.exported() == ana.exported()


def test_a_remote_restored_from_a_backup_is_sent_what_it_lost(place, pair):
    ana, ben = pair
    earlier = place.objects()
    ana.save("A", photo=b"a photo")
    ana.sync()
    place.roll_back(earlier)
    # Its journal grows past where it was, with other notes under the same numbers.
    for key in "BCD":
        ben.save(key)
        ben.sync()
    report = ana.sync()
    assert "restored" in report.warnings[0]
    assert (report.records_sent, report.photos_sent) == (1, 1)
    ben.sync()
    assert set(ana.cracks) == set(ben.cracks) == set("ABCD")


def test_devices_that_sync_at_the_same_moment_lose_nothing(place, pair):
    ana, _ = pair
    crew = [place.device(f"crew-{number}") for number in range(6)]

    def work(device):
        for day in range(3):
            device.save(f"{device.home.name}-{day}")
            assert device.sync().warnings == []

    with ThreadPoolExecutor(len(crew)) as pool:
        list(pool.map(work, crew))
    ana.sync()
    assert len(ana.cracks) == 18


def test_a_stick_carries_records_from_a_device_that_never_reaches_the_remote(place, pair, tmp_path):
    ana, ben = pair
    (stick := tmp_path / "carried").mkdir()
    remote_worker = Device(tmp_path / "far", stick)
    photo = remote_worker.save("FAR", photo=b"a photo")
    for device in (remote_worker, Device(ana.home, stick), ana, ben):
        device.sync()
    assert ben.cracks == {"FAR": 0.1}
    assert blob_path(ben.home, photo).exists()


def test_an_entry_from_a_newer_release_is_kept_flagged_and_passed_on(place, pair, tmp_path):
    ana, ben = pair
    with ana.open() as store, store.writing():
        store.log.append([Change("hologram", "holograms", "H-1", "not JSON", "", '"blobs" nor this')])
        store.log.insert([(store.log.writer(), 900, 7, "p", "h", "record", "surveys", "X", "v", "", "?", "?")])
    ana.sync()
    assert "2 of the entries received come from a newer release" in ben.sync().warnings[0]
    (stick := tmp_path / "carried").mkdir()
    cara = Device(tmp_path / "cara", stick)
    for device in (Device(ben.home, stick), cara):
        device.sync()
    assert sorted(cara.rows("SELECT * FROM entries"), key=str) == sorted(ana.rows("SELECT * FROM entries"), key=str)
    assert cara.cracks == {}


def test_nothing_private_travels(place, pair):
    ana, ben = pair
    with Copilot(ana.home, model="none") as copilot:
        copilot.query('surveys where finding matches "confidential"', user="ana")
    put_blob(ana.home, b"a confidential photo that no record lists")
    ana.save("A")
    ana.sync()
    ben.sync()
    assert b"confidential" in b"".join(path.read_bytes() for path in ana.home.glob("private.db*"))
    travelled = [data if key.startswith("blobs") else gzip.decompress(data) for key, data in place.objects().items()]
    assert b"confidential" not in b"".join(travelled)


def test_asking_works_while_a_sync_is_storing_records(pair):
    ana, ben = pair
    ana.save("A")
    ana.sync()
    counts = []

    def ask(stage, *_):
        if stage == "storing records":
            with Copilot(ben.home, model="none") as copilot:
                counts.append((copilot.query("surveys count").result.value, ben.status.segments_to_fetch))

    ben.sync(progress=ask)
    ask("storing records")
    assert counts == [(7, 1), (8, 0)]
