"""Drafts, and the verdict on one before it is saved."""

from datetime import date
from pathlib import Path

import pytest

from edge_copilot import Copilot
from edge_copilot.browsing.boards import todays_round
from edge_copilot.browsing.sources import open_source
from edge_copilot.errors import InputError
from edge_copilot.field import drafting
from edge_copilot.field.desk import Desk
from edge_copilot.field.entry import keep_draft_photo
from edge_copilot.field.forms import sheet_of
from edge_copilot.field.lookup import find_record
from edge_copilot.field.outlook import rehearse
from edge_copilot.field.positions import nearest_assets
from edge_copilot.memory.kept import Draft, Kept

TODAY, YESTERDAY = date(2026, 6, 30), date(2026, 6, 29)


@pytest.fixture
def copilot(demo_home):
    with Copilot(demo_home, model="none") as opened:
        yield opened


def test_a_rehearsal_gives_the_verdict_and_writes_nothing(copilot):
    def state():
        return copilot.store.generation, copilot.store.db.execute("SELECT count(*) FROM entries").get

    before, values = state(), {"well": "WELL-0001", "ambient_temp_c": "10", "wellhead_temp_c": "12", "bbl": "9"}
    seen = rehearse(Desk(copilot, "U-112", TODAY), "inspections", values)
    assert seen.triggered and "not producing" in seen.lines[0]
    assert state() == before
    assert not copilot.query("inspections where well = WELL-0001 and at during today", today=TODAY).result.rows


def test_a_draft_stays_until_its_record_is_saved(copilot):
    well, sheet = todays_round(copilot, "U-112", TODAY)[0], sheet_of(copilot.session.pack, "inspections")
    photo, kept = keep_draft_photo(copilot.home, b"picture", ".JPG"), Kept(copilot.private, "U-112")
    draft = Draft("inspections", {"asset_id": well, "ambient_temp_c": "900"}, [photo], observed="2026-06-30T06:00:00Z")
    with pytest.raises(InputError):
        drafting.save(copilot, "U-112", sheet, draft, TODAY)
    assert kept.drafts() == [draft]
    assert Kept(copilot.private, "U-113").drafts() == []

    draft.values["ambient_temp_c"] = "9"
    key = drafting.save(copilot, "U-112", sheet, draft, TODAY).id
    assert kept.drafts() == []
    record = open_source(copilot.session, key)
    assert record.photos[0].read_bytes() == b"picture"
    assert "06:00" in dict(record.values)["inspected"]
    assert well not in todays_round(copilot, "U-112", TODAY)


def test_the_nearest_asset_comes_first(copilot):
    row = copilot.query("wells where id = WELL-0007 as map").result.rows[0]
    assert nearest_assets(Desk(copilot), *row[-2:])[0] == (0, "WELL-0007")


def saved_today(copilot, form, typed_yesterday, **values):
    pack, draft = copilot.store.pack, Draft(form, values)
    sheet = sheet_of(pack, form)
    drafting.note_typing(pack, draft, sheet.slots[typed_yesterday], YESTERDAY)
    key = drafting.save(copilot, "", sheet, draft, TODAY).id
    return find_record(copilot.store, key).values()


def test_a_time_of_day_keeps_the_day_that_it_was_typed_on(copilot):
    record = saved_today(copilot, "context", "created_at", asset_id="WELL-0001", text="Gate open", created_at="08:30")
    assert record["created_at"] == "2026-06-29T08:30:00Z"


def test_a_record_that_has_a_day_and_no_time_keeps_the_day_of_its_readings(tmp_path):
    rows = [f"{n},Lift {n % 4},2026-05-{n:02},{n}.5" for n in range(1, 25)]
    (tmp_path / "checks.csv").write_text("\n".join(["check_id,lift,date,score", *rows]))
    with Copilot(tmp_path / "home", model="none") as copilot:
        copilot.import_files([tmp_path / "checks.csv"])
        sheet = sheet_of(copilot.store.pack, "checks")
        record = saved_today(copilot, "checks", "score", score="3", **{sheet.asset: "Lift 1"})
    assert record[sheet.source.time] == str(YESTERDAY)


def test_a_saved_record_is_no_failure_for_a_photo_that_cannot_be_tidied_away(copilot, monkeypatch):
    photo, unlink = keep_draft_photo(copilot.home, b"picture", ".jpg"), Path.unlink

    def locked(path, missing_ok=False):
        if path.name == photo:
            raise PermissionError("Another program has it open.")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", locked)
    draft = Draft("inspections", {"asset_id": "WELL-0001"}, [photo])
    key = drafting.save(copilot, "U-112", sheet_of(copilot.store.pack, "inspections"), draft, TODAY).id
    assert open_source(copilot.session, key).photos[0].read_bytes() == b"picture"
    assert Kept(copilot.private, "U-112").drafts() == []


def test_the_lines_of_a_remark_are_not_shown_as_the_rules_verdict(copilot):
    values = {"well": "WELL-0001", "ambient_temp_c": "10", "wellhead_temp_c": "40", "notes": "Gate open\nAll is well"}
    lines = rehearse(Desk(copilot, "U-112", TODAY), "inspections", values).lines
    assert "producing" in lines[0] and "All is well" not in " ".join(lines)
