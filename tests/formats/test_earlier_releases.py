"""What each release wrote must open in every later one. A failure here is mended in the product, never in the file."""

import zipfile
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import edge_sync
import pytest
from edge_bench.device import results
from edge_sync.base.registry import Registry
from edge_sync.pairing import Keyring
from edge_sync.restore import restore
from formats.make import INSPECTOR, PHOTO, SUPERVISOR, TODAY

from edge_copilot import Copilot
from edge_copilot.doctor import home as doctor
from edge_copilot.field import drafting
from edge_copilot.field.forms import find_sheet
from edge_copilot.lessons.library import Lessons
from edge_copilot.memory.kept import Kept
from edge_copilot.pins import Pins

RELEASES = {"release-1.zip": "71a4585bab54a5347246b7ae9541881522a239603b821dd78f679329cc5186ed"}


@pytest.fixture(params=RELEASES)
def release(request, tmp_path):
    file = Path(__file__).with_name(request.param)
    assert sha256(file.read_bytes()).hexdigest() == RELEASES[request.param], "this file must never change"
    with zipfile.ZipFile(file) as archive:
        archive.extractall(tmp_path / "release")
    return tmp_path / "release"


def rows(copilot, plan, *columns):
    said = copilot.query(f"{plan} show {', '.join(columns)}", today=TODAY).to_json()
    return [[row[said["columns"].index(column)] for column in columns] for row in said["rows"]]


def check_what_was_shared(copilot, out):
    assert [finding.state for finding in doctor.store(copilot.home)] == ["ok"]
    counts = [copilot.query(f"{topic} count", today=TODAY).result.value for topic in ("wells", "inspections")]
    assert counts == [2, 17]
    seen = 'inspections where remarks matches "gate open"'
    assert rows(copilot, seen, "ambient_temp", "remarks") == [[13, "Gate left open at the café"]]
    assert rows(copilot, 'inspections where remarks matches "wrong well"', "well") == []
    corrected, undone = rows(copilot, "inspections where id in (INS-0002-0053, INS-0002-0054)", "wellhead_temp")
    assert corrected == [61.5] and undone != [99.5]
    assert "thermal image" in str(copilot.history("INS-0002-0053").to_json())
    assert rows(copilot, 'notes where text matches "washed out"', "author") == [[SUPERVISOR]]
    assert [value.value for value in copilot.rules().understood if value.quote == "new permit"] == [3]
    assert len(copilot.proposals().result.rows) == 1
    assert copilot.ask("how many donkeys are there", user="U-114", today=TODAY).result.value == 2
    assert copilot.search("alarm temperature")[0].source == "manuals"
    copilot.export(out)
    assert [photo.read_bytes() for photo in (out / "photos").iterdir()] == [PHOTO]

    stored = results.stored(copilot.store)
    (result,) = stored.results
    assert (stored.unreadable, result.model.name, result.speeds[0].decode_tps.median) == (0, "small", 20)
    assert ([case.outcome for case in result.cases].count("right"), result.sustained.kept) == (4, 0.9)


def test_a_homes_records_open(release, tmp_path):
    with Copilot(release / "home", model="none") as copilot:
        check_what_was_shared(copilot, tmp_path / "out")
        again = copilot.import_files(release / "export")
        assert (again.added, again.updated, again.rejected) == (0, 0, 0)


def test_a_homes_private_things_open_after_a_restore(release, tmp_path):
    restore(release / "home", home := tmp_path / "restored")
    assert Keyring(home).token("0" * 32) == "device.token"
    with Copilot(home, model="none") as copilot:
        memory, kept, pins = copilot.memory(INSPECTOR), Kept(copilot.private, INSPECTOR), Pins(copilot.private)
        assert [note.text for note in memory.notes()] == ["The gate code is zebra 4417"]
        assert copilot.memory(SUPERVISOR).notes() == []
        assert "°F" in memory.preferences().values()
        (turn,) = memory.turns("morning")
        assert copilot.result(turn.result_id, user=INSPECTOR).value == 9
        assert copilot.ask("and well 2?", user=INSPECTOR, chat="morning", today=TODAY).result.value == 8
        assert copilot.ask("how many walkarounds", user=INSPECTOR, today=TODAY).result.value == 17
        assert {each.lesson.words for each in Lessons(copilot, INSPECTOR).all()} == {"walkarounds", "donkeys"}
        assert kept.pinned() == [("wells count", "All wells")]
        assert copilot.private.db.execute("SELECT value FROM app_settings WHERE name = 'theme'").get == "dark"
        assert pins.required
        pins.check(INSPECTOR, "2468")
        pins.make_optional("a long passcode")
        (draft,) = kept.drafts()
        drafting.save(copilot, INSPECTOR, find_sheet(copilot.store.pack, draft.form), draft, TODAY)
        saved = rows(copilot, "inspections where well = WELL-0002 and at during today", "wellhead_temp", "at")
        assert saved == [[38, "2026-06-30T09:00:00Z"]]


def test_a_sync_folder_fills_a_new_home_and_takes_the_old_ones_work(release, tmp_path):
    report = edge_sync.sync(tmp_path / "new", release / "stick", check=True)
    assert (report.warnings, report.photos_received) == ([], 1)
    with Copilot(tmp_path / "new", model="none") as copilot:
        check_what_was_shared(copilot, tmp_path / "out")
    assert edge_sync.status(release / "home").records_to_send == 1
    report = edge_sync.sync(release / "home", release / "stick")
    assert (report.records_sent, report.records_received, report.damaged) == (1, 0, 0)
    assert edge_sync.sync(tmp_path / "new").records_received == 1


def test_the_old_home_makes_the_same_segments_again(release, tmp_path):
    (tmp_path / "empty").mkdir()
    edge_sync.sync(release / "home", tmp_path / "empty")
    old, new = ({path.name for path in root.glob("segments/*/*")} for root in (release / "stick", tmp_path / "empty"))
    assert len(old) == 4 and old < new


def test_a_written_pack_opens(release):
    with Copilot(model="none") as copilot:
        assert copilot.import_files(release / "written-records", pack=release / "written-pack").rejected == 0
        assert copilot.ask("how many bridges are there").result.value == 4
        key = copilot.record("survey", {"bridge": "BR-1", "crack": "0.09 cm"}, today=TODAY).citations[0]
        assert rows(copilot, f"crack_checks where id = {key}", "measured", "limit", "outcome") == [[0.9, 0.5, "missed"]]


def test_an_inferred_pack_opens_in_its_home_and_as_files(release):
    with Copilot(release / "inferred-home", model="none") as old, Copilot(model="none") as new:
        assert old.import_files(release / "lifts.csv").added == 0
        assert new.import_files(release / "lifts.csv", pack=release / "inferred-pack").rejected == 0
        for copilot in (old, new):
            assert copilot.ask("average door gap", today=TODAY).result.value == pytest.approx(4.8)


def test_a_bases_devices_stay_admitted_or_revoked(release):
    with closing(Registry(release / "base" / "devices.db")) as registry:
        assert {device.name: registry.admit(device.id) for device in registry.devices()} == {"ana": True, "ben": False}
