import json
import subprocess
import sys
from datetime import date
from hashlib import sha256

import pytest

from edge_copilot import Copilot, CopilotError
from edge_copilot.cli import main
from edge_copilot.errors import PackError
from edge_copilot.field import consequences
from edge_copilot.store import blobs

TODAY = date(2026, 6, 30)
READING = {"asset_id": "WELL-0131", "inspected_at": "2026-06-29T10:00:00Z", "ambient_temp_c": 5, "wellhead_temp_c": 9}


@pytest.fixture(scope="module")
def shared_site(open_site):
    return open_site()


def saved(copilot, answer):
    (entry,) = copilot.store.db.execute("SELECT content, meta FROM entries WHERE key = ?", answer.citations[:1])
    return tuple(map(json.loads, entry))


def test_a_record_counts_in_the_next_answer(site):
    answer = site.record("inspections", READING, user="U-112")
    content, meta = saved(site, answer)
    assert answer.status == "recorded"
    assert "not producing (producing threshold above ambient 12 °C, R100 §2.2)" in answer.text
    assert content.items() >= {**READING, "inspector_user_id": "U-112", "spill_detected": False}.items()
    assert meta["author"] == "U-112"
    assert meta["at"] != content["inspected_at"]
    status = site.query("wells where id = WELL-0131 show status", today=TODAY)
    assert status.text.startswith("WELL-0131 is not producing.")
    assert content["inspection_id"] in status.citations


@pytest.mark.parametrize(
    ("topic", "given", "column", "expected"),
    [
        ("inspections.jsonl", {"wellhead_temp_c": "68°F"}, "wellhead_temp_c", 20),
        ("Inspection", {"air temperature": "−4.5 C"}, "ambient_temp_c", -4.5),
        ("visit", {"wellhead-temp": 31.25}, "wellhead_temp_c", 31.25),
        ("spill", {"volume": "84 gallons"}, "spill_est_volume_bbl", 2),
        ("spill", {"volume": ".5bbl"}, "spill_detected", True),
        ("inspections", {"method": "on foot"}, "method", "manual"),
        ("inspections", {"inspector": "priya raman"}, "inspector_user_id", "U-113"),
        ("inspections", {"temp": 1, "when": "yesterday 2:30 pm"}, "inspected_at", "2026-06-29T14:30:00Z"),
        ("inspections", {"temp": 1, "at": "28 June 2026 07:05"}, "inspected_at", "2026-06-28T07:05:00Z"),
        ("inspections", {"temp": 1, "time": "2026-06-29T08:00-03:00"}, "inspected_at", "2026-06-29T11:00:00Z"),
        ("inspections", {"temp": 1, "lat": "-45.6", "lon": "-68.9"}, "position", {"lat": -45.6, "lon": -68.9}),
        ("context", {"text": "'; DROP TABLE entries; -- {id}"}, "text", "'; DROP TABLE entries; -- {id}"),
        ("note", {"text": "Gate is stiff."}, "valid_from", "2026-06-30"),
        ("repair", {"type": "planned", "equipment": "pumpjack", "issue": "Belts", "cost": "$1,250.50"}, "cost_usd",
         {"labor": None, "parts": None, "total": 1250.5}),
        ("regulatory-events", {"event_type": "nov"}, "event_type", "notice_of_violation"),
    ],
)  # fmt: skip
def test_names_and_values_may_be_written_many_ways(shared_site, topic, given, column, expected):
    answer = shared_site.record(topic, {"well": "well 131", **given}, today=TODAY)
    content, _ = saved(shared_site, answer)
    assert (content["asset_id"], content[column]) == ("WELL-0131", expected)


@pytest.mark.parametrize(
    ("topic", "given", "message"),
    [
        ("pizzas", {}, "no form for 'pizzas'. It has forms for: inspections"),
        ("metadata", {}, "no form for"),
        ("inspections", {}, "nothing to record"),
        ("inspections", {"asset_id": "WELL-0130", "temp": 1}, "There is no well 'WELL-0130'"),
        ("inspections", {"asset_id": "", "temp": 1}, "needs asset_id"),
        ("inspections", {"colour": "red"}, "no field 'colour'"),
        ("inspections", {"inspection_id": "INS-0131-0001"}, "filled in for you"),
        ("inspections", {"temp": 1, "wellhead_temp_c": 2}, "given twice"),
        ("inspections", {"temp": "hot"}, "must be a number"),
        ("inspections", {"temp": "2,4"}, "must be a number"),
        ("inspections", {"temp": float("nan")}, "must be a number"),
        ("inspections", {"temp": True}, "must be a number"),
        ("inspections", {"temp": [1]}, "one value"),
        ("inspections", {"temp": "3 bbl"}, "cannot be converted"),
        ("inspections", {"temp": 900}, "at most 250 °C"),
        ("inspections", {"spill_area_pct": 101}, "at most 100%"),
        ("inspections", {"volume": -1}, "at least 0 bbl"),
        ("inspections", {"volume": 2, "spill": "no"}, "spill_detected must be yes"),
        ("inspections", {"spill": "perhaps"}, "yes or no"),
        ("inspections", {"method": "submarine"}, "one of manual, drone"),
        ("inspections", {"temp": 1, "at": "01/02/2026"}, "must be a date or a time"),
        ("inspections", {"temp": 1, "at": "0001-01-01"}, "must be a date or a time"),
        ("inspections", {"temp": 1, "at": "25:00"}, "must be a date or a time"),
        ("inspections", {"temp": 1, "position": "91,0"}, "latitude and longitude"),
        ("inspections", {"temp": 1, "lat": "1"}, "latitude and longitude"),
        ("notes", {"text": "x" * 20_001}, "over the limit"),
        ("notes", {"text": "\udcff"}, "not valid Unicode"),
        ("notes", {"text": "Water.", "type": "correction"}, "needs inspection_id"),
        ("notes", {"text": "Water.", "inspection": "INS-0132-0001"}, "belongs to WELL-0132"),
        ("notes", {"text": "Flood.", "from": "2026-06-02", "to": "2026-06-01"}, "cannot be before valid_from"),
        ("steps", {"spill": "INS-0131-0003", "step": "contained"}, "There is no spill"),
        ("steps", {"spill": "INS-0131-0002", "step": "contained", "at": "2026-06-10T08:00"}, "cannot be before INS-"),
    ],
)
def test_bad_input_is_refused_by_name_and_nothing_is_saved(shared_site, topic, given, message):
    before = shared_site.store.generation
    with pytest.raises(CopilotError, match=message):
        shared_site.record(topic, {"asset_id": "WELL-0131", **given})
    assert shared_site.store.generation == before


def test_what_only_looks_wrong_is_saved_with_a_warning(shared_site):
    values = READING | {"inspected_at": "2026-07-04T10:00", "position": "-45.7, -68.9"}
    text = shared_site.record("inspections", values, user="U-999", today=TODAY).text
    for warning in ("later than this device's clock", "U-999 is not among", "11.1 km from WELL-0131", "to WELL-0132"):
        assert warning in text


def test_a_late_entry_keeps_when_it_was_saved(shared_site):
    late = shared_site.record("inspections", READING | {"inspected_at": "2026-06-20T10:00"}, today=TODAY)
    assert saved(shared_site, late)[0]["recorded_at"].startswith("2026-06-30")


def test_a_failure_to_check_the_rules_does_not_read_as_a_failure_to_save(shared_site, monkeypatch):
    def fail(*arguments):
        raise PackError("broken")

    monkeypatch.setattr(consequences, "survey_assets", fail)
    answer = shared_site.record("inspections", READING)
    assert answer.status == "recorded"
    assert "That is saved, but the rules could not be checked: broken" in answer.text


def test_photos_are_kept_under_their_hash_and_exported(site, tmp_path):
    photo = tmp_path / "Pad 1.JPG"
    photo.write_bytes(b"\xff\xd8 pixels")
    digest = sha256(photo.read_bytes()).hexdigest()
    answer = site.record("inspections", READING, photos=[photo, photo])
    content, meta = saved(site, answer)
    assert meta["blobs"] == [digest]
    assert (site.home / "blobs" / digest[:2] / digest).read_bytes() == photo.read_bytes()
    site.edit(answer.citations[0], {"temp": 10}, reason="misread")
    site.export(tmp_path / "out")
    assert (tmp_path / "out" / content["evidence_images"][0]).read_bytes() == photo.read_bytes()


def test_a_photo_that_cannot_be_kept_stops_the_record(shared_site, tmp_path, monkeypatch):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "big.jpg").write_bytes(b"12345")
    monkeypatch.setattr(blobs, "MAX_BLOB_BYTES", 4)
    before = shared_site.store.generation
    for name, message in (("gone.jpg", "no file"), ("empty.jpg", "is empty"), ("big.jpg", "over the limit")):
        with pytest.raises(CopilotError, match=message):
            shared_site.record("inspections", READING, photos=[tmp_path / name])
    assert shared_site.store.generation == before


def test_a_damaged_blob_is_replaced_and_a_hash_cannot_name_another_path(tmp_path):
    path = blobs.blob_path(tmp_path, blobs.put_blob(tmp_path, b"whole"))
    path.write_bytes(b"wh")
    blobs.put_blob(tmp_path, b"whole")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"whole"]
    with pytest.raises(CopilotError, match="not the hash"):
        blobs.blob_path(tmp_path, "../shared.db")


def test_records_are_exported_in_the_source_layout_and_survive_a_replacing_import(site, site_files, tmp_path):
    key = site.record("inspections", READING).citations[0]
    site.record("step", {"spill": "INS-0131-0002", "step": "contained", "at": "2026-06-10T10:00"})
    assert site.import_files([site_files], replace=True).retracted == 0
    site.export(tmp_path / "out")
    lines = (tmp_path / "out" / "assets" / "WELL-0131" / "inspections.jsonl").read_text().splitlines()
    assert json.loads(lines[-1])["inspection_id"] == key
    with Copilot(tmp_path / "other") as other:
        assert other.import_files([tmp_path / "out"]).rejected == 0
        for plan in ("inspections", "containment"):
            assert other.query(plan, today=TODAY).result.rows == site.query(plan, today=TODAY).result.rows


def test_a_record_survives_its_process_ending_without_closing_anything(site):
    script = (
        "import os, sys; from edge_copilot import Copilot; "
        "Copilot(sys.argv[1]).record('note', {'well': '131', 'text': 'Last words'}); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, site.home], check=False).returncode == 9
    assert site.query('notes where text = "Last words" count').result.value == 1


def test_another_trade_records_in_its_own_units_and_time_zone(bridges_home):
    with Copilot(bridges_home) as copilot:
        answer = copilot.record("survey", {"bridge": "Heron Crossing", "crack": "0.2 cm", "when": "2026-07-01 09:00"})
        content, _ = saved(copilot, answer)
    assert (content["bridge"], content["crack_mm"], content["when"]) == ("BR-1", 2, "2026-06-30T21:00:00Z")
    assert "over the crack limit (2 mm, limit 0.5 mm, Arch §2)" in answer.text
    assert "nobody has been told" in answer.text


def test_the_commands(site, capsys):
    def run(*arguments, code=0):
        assert main(["--home", str(site.home), *arguments]) == code
        output = capsys.readouterr()
        return output.err if code else output.out

    answer = json.loads(run("record", "context", "--json", "asset_id=WELL-0131", "--user", "U-112", "text=a=b"))
    key = answer["rows"][0][0]
    assert (answer["status"], answer["citations"][0]) == ("recorded", key)
    assert "is not FIELD=VALUE" in run("record", "context", "text=two", "words", code=2)
    assert "Give a reason" in run("edit", key, "text=c", code=2)
    assert "from a=b to c" in run("edit", key, "text=c", "--reason", "typo")
    assert "to WELL-0132" in run("move", key, "132", "--reason", "wrong pad")
    assert "Voided" in run("void", key, "--reason", "twice")
    assert "is back" in run("undo", key)
    assert "“wrong pad”" in run("history", key)
    assert "to 5 bbl" in run("correct", "INS-0131-0002", "volume=5")
    assert "Written notice" in run("steps", "INS-0131-0002")
    proposal = json.loads(run("change-rule", "gas_hours", "4", "--for", "GM-01", "--json"))["citations"][0]
    assert proposal in run("proposals")
    assert "Rule change" in run("proposals", "--approve", proposal, "--user", "U-111")
    assert "no conflicts" in run("conflicts")
    assert "--keep" in run("conflicts", key, code=2)


def test_a_category_is_never_bent_into_one_with_another_sign(shared_site):
    def stored(contractor):
        job = {"well": "WELL-0131", "maintenance_type": "scheduled", "equipment_kind": "flowline", "issue": "Check"}
        return saved(shared_site, shared_site.record("job", {**job, "contractor": contractor}))[0]["contractor"]

    distinct = ["Crew B", "Crew B+", "Crew B-", "<5", ">5", "?", "!"]
    assert list(map(stored, distinct)) == distinct
    assert list(map(stored, ["crew b-", "crews_b"])) == ["Crew B-", "Crew B"]


@pytest.mark.parametrize("typed", ["45:10 pm", "14:10 am"])
def test_an_hour_that_no_clock_has_is_refused(shared_site, typed):
    with pytest.raises(CopilotError, match="must be a date or a time"):
        shared_site.record("inspections", {**READING, "inspected_at": typed})
