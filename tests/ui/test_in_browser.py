"""The app as a person meets it: a real server, and Chromium."""

import shutil

import edge_sync
import pytest
from needs import need_model
from PIL import Image

from edge_copilot import Copilot
from edge_copilot.browsing.sources import asset_photos
from edge_copilot.demo import generate
from edge_copilot.formatting import format_number
from edge_copilot.memory.kept import Kept

TOMAS, PRIYA = "U-112", "U-113"


def look(home, plan, today=None):
    with Copilot(home, model="none") as copilot:
        return copilot.query(plan, today=today).result


def test_asking_with_a_real_model_and_working_on_the_answer(serve, demo_home, demo_field):
    model, today = need_model("smollm2-135m"), demo_field.facts.today
    _, app = serve(demo_home, "Tomas", model.name)
    app.see(model.label)
    app.tap("Ask")
    app.ask("Total maintenance cost by area this year")
    app.tap("Started from 2026…", "Previous year")
    area, cost = look(demo_home, "jobs where at during 2025 sum cost by area", today).rows[0][:2]
    name = look(demo_home, f"areas where id = {area}").rows[0][1]
    app.tap(f"{name}: {format_number(cost, 'USD')}")
    job = look(demo_home, f"jobs where at during 2025 and area = {area} order cost asc").rows[0][0]
    app.tap("Sort by cost", f"{job}…")
    app.see(f"Job {job}")
    app.tap(f"Go to {look(demo_home, f'jobs where id = {job}').rows[0][1]}")
    app.see("Wellhead minus ambient")

    app.tap("Ask", "Pin to Today")
    app.see("Unpin")
    app.tap("Add", "Filter by well")
    app.type("Search", "0004")
    app.tap(f"{look(demo_home, 'wells where id = WELL-0004 show name').rows[0][1]} (WELL-0004)")
    app.button("Pin to Today").wait_for()
    app.tap("New thread")
    app.see("Questions to try")
    app.ask("Why is WELL-0004 down?")
    app.tap("R100 §2.2")
    app.see("Count an R100 as producing")
    app.tap("Close")
    app.button("Send").wait_for()
    with Copilot(demo_home, model="none") as copilot:
        assert sum(day["prompt"] for day in copilot.memory(TOMAS).usage()) > 0
    app.tap("Today")
    app.see("started from 2025-01-01")


def test_each_person_has_their_own_chats_behind_their_pin(serve, demo_home):
    (demo_home / "demo").touch()
    _, app = serve(demo_home, "Tomas")
    app.tap("Sync", "Use a folder or stick")
    app.see("This device holds fictional data")
    app.tap("Cancel", "Ask")
    app.ask("Give me an overview of GM-01")
    app.see("Costliest wells")
    app.tap("Settings", "Set a PIN")
    for title in ("A new PIN", "once more"):
        app.enter_pin(title, "2468")
    app.see("Change my PIN")
    app.tap("Hand over")
    app.sign_in("Priya")
    app.see("Talking as Priya")
    app.tap("Ask")
    app.see("Questions to try")
    assert not app.find("Costliest wells").count()

    app.tap("Hand over")
    app.sign_in("Tomas")
    app.enter_pin("PIN for Tomas", "1111")
    app.see("not the right PIN")
    app.tap("Close")
    app.sign_in("Tomas")
    app.enter_pin("PIN for Tomas", "2468")
    app.tap("Ask")
    app.see("Costliest wells")


def test_a_draft_outlives_the_server_and_is_saved_once(serve, demo_home, tmp_path):
    before = look(demo_home, "inspections count").value
    server, app = serve(demo_home, "Tomas")
    app.tap("WELL-0017…")
    app.keys("-1.5")
    app.see("If saved now")
    server.kill()
    app.page.close()
    assert look(demo_home, "inspections count").value == before

    _, app = serve(demo_home, "Tomas")
    app.see("Your unsaved draft is back")
    app.type("Wellhead temperature", "30")
    app.see("wellhead minus ambient 31.5")
    app.button("Save and next").evaluate("button => { button.click(); button.click(); }")
    app.see("Saved inspection")
    app.see("WELL-0008")
    assert look(demo_home, "inspections count").value == before + 1
    assert look(demo_home, f"inspections where well = WELL-0017 and inspector = {TOMAS} and margin = 31.5").rows
    with Copilot(demo_home) as copilot:
        assert Kept(copilot.private, TOMAS).drafts() == []

    app.tap("Yes")
    app.type("Volume", "9")
    app.see("steps will be owed: Containment")
    photo = tmp_path / "spill.png"
    Image.new("RGB", (40, 30), "brown").save(photo)
    with app.page.expect_file_chooser() as chooser:
        app.tap("Add photo")
    chooser.value.set_files(photo)
    app.button("Remove photo 1").wait_for()
    app.tap("Save as Tomas Okafor", "Done: Containment")
    app.miss("Done: Containment")
    assert look(demo_home, "steps where well = WELL-0008 and step = contained count").value == 1
    with Copilot(demo_home, model="none") as copilot:
        assert [path.read_bytes() for _, path in asset_photos(copilot.session, "WELL-0008")] == [photo.read_bytes()]


def test_a_correction_in_chat_waits_to_be_confirmed(serve, demo_home):
    plan = "inspections where id = INS-0001-0109 mean wellhead_temp"
    old = look(demo_home, plan).value
    _, app = serve(demo_home, "Tomas")
    app.tap("Ask")
    for button, expected in (("Cancel", old), ("Confirm", 41)):
        app.ask("The wellhead temperature on INS-0001-0109 should be 41")
        app.see("Make this change?")
        assert look(demo_home, plan).value == old
        app.tap(button)
        app.miss("Make this change?")
        app.button("Send").wait_for()
        assert look(demo_home, plan).value == expected


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


def test_a_new_device_syncs_and_settles_a_conflict(serve, demo_home, stick, tmp_path):
    edge_sync.sync(demo_home, stick)
    tablet = tmp_path / "tablet"
    _, app = serve(tablet)
    app.tap("Use a folder or stick")
    app.type("Path", str(stick))
    app.tap("Use this folder", "Start")
    app.sign_in("Tomas")
    app.tap("Sync")
    app.see("It is safe to leave")

    # With the stick away, the app can't pass one edit on before the other is made.
    away = stick.rename(tmp_path / "away")
    for home, user, value in ((demo_home, PRIYA, 41), (tablet, TOMAS, 42)):
        with Copilot(home, model="none") as copilot:
            copilot.edit("INS-0001-0109", {"wellhead_temp_c": value}, reason="misread", user=user)
    away.rename(stick)
    edge_sync.sync(demo_home)
    app.tap("Sync now")
    app.see("Conflicts: 1")
    with Copilot(tablet, model="none") as copilot:
        says = copilot.conflicts().result.rows[1][2]
    app.tap(says, "Keep")
    app.see("Settled")
    app.tap("Close")
    app.see("Sent 2 records")
    edge_sync.sync(demo_home)
    chosen = 41 if "Priya" in says else 42
    assert look(demo_home, "inspections where id = INS-0001-0109 mean wellhead_temp").value == chosen


def test_importing_shows_the_lines_set_aside_and_markup_stays_text(serve, tmp_path):
    field = tmp_path / "field"
    generate(field, wells=2, years=0.5)
    shutil.rmtree(field / "assets" / "WELL-0002")
    with (field / "assets" / "WELL-0001" / "inspections.jsonl").open("a") as file:
        file.write("{not json\n")
    home, markup = tmp_path / "home", "![x](http://127.0.0.1:1/x.png) <b>bold</b>"
    _, app = serve(home)
    app.tap("Import files")
    app.type("Path", str(field))
    app.tap("Use this folder")
    app.see("1 set aside")
    app.see("inspections.jsonl, line")
    with Copilot(home, model="none") as copilot:
        copilot.record("note", {"well": "WELL-0001", "text": markup, "at": "2026-06-30 08:00"})
    app.tap("Close", "Start", "Without a name", "Assets")
    app.see("Map of")
    app.tap("WELL-0001…", "Notes")
    app.see(markup)


def test_the_first_start_leads_through_a_spreadsheet_with_no_pack(serve, tmp_path):
    sheet, home = tmp_path / "checks.csv", tmp_path / "home"
    lines = [f"{n},Lift {n % 4},0{n % 9 + 1}/0{n % 3 + 1}/2026,{70 + n},{'ab'[n % 2]}" for n in range(1, 25)]
    sheet.write_text("\n".join(["check_id,lift,date,score,kind", *lines]))
    _, app = serve(home)
    app.tap("Import files")
    app.type("Path", str(sheet))
    app.tap("Use this folder", "With the day…")
    app.see("What was understood")
    app.tap("Close", "Start", "Enter your name or id")
    app.type("Your id", "Dana")
    app.tap("Continue")
    app.see("Questions to try")
    assert app.button("Ask").get_attribute("aria-current") == "true"
    app.ask("How many checks in February 2026?")
    app.see("2026-02: 8")
    for place, words in (("Today", "kept current"), ("Assets", "Lift 1"), ("Sync", "No conflicts")):
        app.tap(place)
        app.see(words)
    app.tap("Hand over")
    app.button("Dana").wait_for()


def test_an_idle_device_locks_itself(serve, demo_home):
    with Copilot(demo_home, model="none") as copilot:
        copilot.private.db.execute("INSERT INTO app_settings VALUES ('idle_minutes', '0.15')")
    _, app = serve(demo_home, "Tomas")
    app.see("Talking as Tomas")
    app.see("Someone else")
    assert not app.button("Ask").count()
