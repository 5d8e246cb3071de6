"""Writes one of each stored format, with fictional data, into a new zip file. In tests/: python -m formats.make FILE

Run it once for a release that changes a format. An earlier release's file is never made again.
"""

import os
import shutil
import socket
import sys
import tempfile
import zipfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from bench import made_up
from edge_bench.device import results
from edge_sync.backup import back_up
from edge_sync.base.registry import Registry
from edge_sync.device import remember
from edge_sync.exchange import Exchange
from edge_sync.pairing import Keyring
from edge_sync.remotes.folder import FolderRemote

from edge_copilot import Copilot
from edge_copilot.demo import generate
from edge_copilot.field.entry import keep_draft_photo
from edge_copilot.lessons.library import Lessons
from edge_copilot.memory.kept import Draft, Kept
from edge_copilot.pins import Pins

TESTS = Path(__file__).resolve().parents[1]
TODAY = date(2026, 6, 30)
INSPECTOR, SUPERVISOR = "U-112", "U-111"
# Large enough to travel in two parts, and small once zipped.
PHOTO = b"\xff\xd8\xff\xe0" + bytes(range(256)) * 2100
LIFTS = """Lift,Building,Inspected,Door gap (mm),Passed,Remarks
L-1,Alder House,2026-01-05,4.5,yes,Doors close evenly
L-2,Alder House,2026-01-06,7.0,no,Worn guide shoe on the left door
L-3,Birch Court,2026-02-11,3.5,yes,Nothing to report
L-1,Alder House,2026-04-07,5.0,yes,Slight noise from the sheave
L-2,Alder House,2026-04-08,4.0,yes,Guide shoe replaced
"""


def sync(copilot, stick):
    """Under a name of its own, so that no path of this machine is stored."""
    remote = FolderRemote(stick)
    remote.address = "the stick"
    remote.open(may_create=True)
    assert not Exchange(copilot.store, remote).run().warnings


def work_in_the_field(copilot, scratch):
    (photo := scratch / "pad.jpg").write_bytes(PHOTO)
    values = {"well": "WELL-0001", "ambient_temp": 12, "wellhead_temp": 47, "notes": "Gate left open at the café"}
    seen = copilot.record("inspection", values, user=INSPECTOR, photos=[photo], today=TODAY).citations[0]
    copilot.edit(seen, {"ambient_temp": 13}, reason="misread", user=INSPECTOR)
    mistake = copilot.record("inspection", values | {"notes": "Wrong well"}, user=INSPECTOR, today=TODAY)
    copilot.void(mistake.citations[0], reason="wrong well", user=INSPECTOR)
    copilot.correct("INS-0002-0053", {"wellhead_temp": 61.5}, reason="thermal image", user=INSPECTOR, today=TODAY)
    copilot.correct("INS-0002-0054", {"wellhead_temp": 99.5}, user=INSPECTOR, today=TODAY)
    copilot.undo(user=INSPECTOR)
    copilot.change_rule("notice_hours", "3 hours", reason="new permit", user=SUPERVISOR, today=TODAY)
    copilot.change_rule("notice_hours", "5 hours", start=TODAY + timedelta(30), user=INSPECTOR, today=TODAY)
    lessons = Lessons(copilot, SUPERVISOR, TODAY)
    shared = lessons.share(lessons.teach("donkeys", "wells").id)
    lessons.decide(shared.id, approve=True)
    sustained = results.Sustained(60.0, 0.9, (results.Moment(0.0, 100.0, 20.0, 41.0),), 45.0, 12.0)
    results.keep(copilot.store, made_up.result(cases=made_up.cases("misleading", count=5), sustained=sustained))


def keep_private_things(copilot):
    Lessons(copilot, INSPECTOR, TODAY).teach("walkarounds", "inspections")
    copilot.ask("how many inspections of well 1", user=INSPECTOR, chat="morning", today=TODAY)
    memory, kept = copilot.memory(INSPECTOR), Kept(copilot.private, INSPECTOR)
    memory.add_note("The gate code is zebra 4417", TODAY)
    copilot.ask("I prefer temperatures in Fahrenheit", user=INSPECTOR, chat="settings", today=TODAY)
    kept.pin("wells count", "All wells")
    values = {"asset_id": "WELL-0002", "ambient_temp_c": "9", "wellhead_temp_c": "38"}
    photos = [keep_draft_photo(copilot.home, b"\xff\xd8 a draft's photo", ".jpg")]
    kept.keep_draft(Draft("inspections", values, photos, observed="2026-06-30T09:00:00Z"))
    Pins(copilot.private).set(INSPECTOR, "2468")
    Pins(copilot.private).require("a long passcode")
    copilot.private.db.execute("INSERT INTO app_settings VALUES ('theme', 'dark')")
    Keyring(copilot.home).keep("0" * 32, "device.token")


def make_home(out, scratch):
    """The home is kept as its backup, which is the same files and `backup.json`."""
    generate(scratch / "field", wells=2, years=0.15, today=TODAY)
    (out / "stick").mkdir()
    with Copilot(scratch / "home", model="none") as copilot, Copilot(scratch / "other", model="none") as other:
        assert not copilot.import_files([scratch / "field/fleet", scratch / "field/assets"]).rejected
        sync(copilot, out / "stick")
        sync(other, out / "stick")
        other.record("note", {"well": "WELL-0002", "text": "Track washed out"}, user=SUPERVISOR, today=TODAY)
        sync(other, out / "stick")
        work_in_the_field(copilot, scratch)
        sync(copilot, out / "stick")
        remember(copilot.store, "the stick")
        copilot.record("note", {"well": "WELL-0001", "text": "Not sent yet"}, user=INSPECTOR, today=TODAY)
        keep_private_things(copilot)
        copilot.export(out / "export")
    back_up(scratch / "home", out / "home")


def make_packs(out):
    shutil.copytree(TESTS / "packs" / "bridges", out / "written-pack")
    shutil.copytree(TESTS / "packs" / "bridge_records", out / "written-records")
    (out / "lifts.csv").write_text(LIFTS, encoding="utf-8")
    with Copilot(out / "inferred-home", model="none") as copilot:
        assert not copilot.import_files([out / "lifts.csv"]).rejected
    shutil.copytree(out / "inferred-home" / "pack", out / "inferred-pack", ignore=shutil.ignore_patterns(".*"))


def make_registry(out):
    with closing(Registry(out / "base" / "devices.db")) as registry:
        for name, secret in zip(("ana", "ben"), registry.issue(["ana", "ben"], timedelta(1)), strict=True):
            registry.redeem(secret, name, "")
        registry.revoke("ben")


def make(target):
    with tempfile.TemporaryDirectory() as folder:
        out, scratch = Path(folder, "out"), Path(folder, "scratch")
        out.mkdir()
        make_home(out, scratch)
        make_packs(out)
        make_registry(out)
        files = {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}
        for name, data in files.items():
            traces = [Path(folder).name, str(TESTS.parent), socket.gethostname()]
            assert not any(trace.encode() in data for trace in traces if len(trace) > 5), f"{name} names this machine"
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for name, data in sorted(files.items()):
            archive.writestr(name, data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as no_models:
        os.environ["EDGE_COPILOT_MODELS"] = no_models
        make(sys.argv[1])
