import json
import shutil
import sys

import pytest
from edge_sync.base.inbox import QUIET_SECONDS, UNFINISHED_SECONDS, Inbox
from sync.devices import survey

from edge_copilot import Copilot, CopilotError


class Office:
    """A base with an inbox whose clock the test turns, and a device that syncs with it."""

    def __init__(self, base):
        self.base, self.now, self.told = base, 0, []
        self.folder = base.root / "inbox"
        self.restart()
        self.device = base.device("ana")

    def restart(self):
        self.inbox = Inbox(self.folder, self.base.station, self.told.append, lambda: self.now)

    def wait(self, seconds=QUIET_SECONDS):
        """Let time pass, and return the surveys that the device then has."""
        self.inbox.poll()
        self.now += seconds
        self.inbox.poll()
        self.base.station.absorb()
        self.device.sync()
        return self.device.cracks

    def ask(self, plan):
        with Copilot(self.device.home, model="none") as copilot:
            return copilot.query(plan)


@pytest.fixture
def office(base, bridges):
    office = Office(base)
    shutil.copytree(bridges.records, office.folder / "an export")
    shutil.copytree(bridges.pack, office.folder / "the pack")
    office.wait()
    return office


def test_a_pack_and_an_export_reach_a_device(office):
    assert office.ask("surveys count").result.value == 7
    assert "0 rejected" in (office.folder / "_reports" / "an export.txt").read_text()


def test_a_file_is_imported_only_once_it_is_completely_written(office):
    path, lines = office.folder / "monday.jsonl", f"{survey('A', 0.1)}\n{survey('B', 0.2)}\n"
    path.write_text(lines[:20])
    assert office.wait(1) == {}
    path.write_text(lines[:-20])
    assert office.wait(60) == {}
    path.write_text(lines)
    assert office.wait(1) == {}
    assert office.wait() == {"A": 0.1, "B": 0.2}


def test_a_writer_that_paused_between_lines_loses_nothing(office):
    with (office.folder / "monday.jsonl").open("w") as file:
        print(survey("A", 0.1), file=file, flush=True)
        assert office.wait() == {"A": 0.1}
        print(survey("B", 0.2), file=file, flush=True)
    assert office.wait() == {"A": 0.1, "B": 0.2}


def test_a_file_under_a_temporary_name_waits_for_its_real_one(office):
    (office.folder / "monday.jsonl.part").write_text(survey("A", 0.1))
    assert office.wait(UNFINISHED_SECONDS) == {}
    (office.folder / "monday.jsonl.part").rename(office.folder / "monday.jsonl")
    assert office.wait() == {"A": 0.1}


def test_a_file_that_stays_cut_off_gives_its_whole_lines_and_reports_the_rest(office):
    (office.folder / "monday.jsonl").write_text(f"{survey('A', 0.1)}\n{survey('B', 0.2)[:30]}")
    assert office.wait(UNFINISHED_SECONDS) == {"A": 0.1}
    assert "line 2" in (office.folder / "_reports" / "monday.jsonl.txt").read_text()


def test_a_revised_manual_changes_a_devices_answers(office):
    manual = office.folder / "an export" / "manuals" / "Arch.md"
    before = office.ask("crack_checks where outcome = missed count").result.value
    (office.folder / "Arch.md").write_text(manual.read_text().replace("0.5 mm", "0.1 mm"))
    office.wait()
    assert office.ask("crack_checks where outcome = missed count").result.value > before


def test_what_cannot_be_read_is_reported_once_and_stops_nothing(office):
    (office.folder / "holiday.jpg").write_bytes(b"\xff\xd8")
    (office.folder / "bad pack").mkdir()
    (office.folder / "bad pack" / "pack.toml").write_text("name = ")
    (office.folder / "monday.jsonl").write_text(survey("A", 0.1))
    office.told.clear()
    office.wait()
    office.restart()
    assert office.wait() == {"A": 0.1}
    assert sorted("Not imported" in line for line in office.told) == [False, True, True]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_link_to_a_file_outside_the_inbox_is_refused(office, tmp_path):
    (tmp_path / "private.md").write_text("confidential")
    (office.folder / "memo.md").symlink_to(tmp_path / "private.md")
    office.wait()
    assert "is a link" in office.told[-1]
    assert "confidential" not in json.dumps(office.device.rows("SELECT content FROM entries"))


def test_the_bases_own_home_cannot_be_its_inbox(base):
    with pytest.raises(CopilotError, match="cannot be the inbox"):
        Inbox(base.station.home, base.station, print)
