import json
from threading import Event, Thread

import pytest
from edge_sync.backup import back_up
from edge_sync.restore import restore

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.doctor import home as checks
from edge_copilot.errors import CopilotError
from edge_copilot.memory.kept import Draft, Kept
from edge_copilot.store.blobs import blob_path


def keep_draft(device, form):
    with Copilot(device.home, model="none") as copilot:
        Kept(copilot.private, "ana").keep_draft(Draft(form))


def drafts(device):
    with Copilot(device.home, model="none") as copilot:
        return {draft.form for draft in Kept(copilot.private, "ana").drafts()}


def test_a_backup_of_a_home_in_use_restores_on_another_device(tmp_path, folder, in_step, capsys):
    ana, ben = in_step(folder)
    photo, stop = ana.save("unsent", photo=b"a photo"), Event()
    keep_draft(ana, "half done")

    def work():
        for number in range(10_000):
            ana.save(f"busy {number}", photo=str(number).encode())
            if stop.is_set():
                return

    (worker := Thread(target=work)).start()
    try:
        assert main(["--home", str(ana.home), "doctor", "backup", str(tmp_path / "backup")]) == 0
    finally:
        stop.set()
        worker.join()
    spare = folder.device("spare")
    capsys.readouterr()
    assert main(["--home", str(spare.home), "doctor", "restore", str(tmp_path / "backup"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["replaced"] is None
    assert [finding.state for finding in checks.store(spare.home)] == ["ok"]
    assert (drafts(spare), spare.status.remote) == ({"half done"}, ana.status.remote)

    spare.save("on the spare")
    assert not spare.sync().warnings
    assert not ben.sync().warnings
    assert "unsent" in ben.cracks and blob_path(ben.home, photo).read_bytes() == b"a photo"
    for device in (ana, spare, ben):
        device.sync()
    assert ana.cracks == ben.cracks == spare.cracks and "on the spare" in ana.cracks


def test_work_since_the_backup_is_carried_over_from_a_damaged_home(tmp_path, folder, in_step):
    ana, ben = in_step(folder)
    back_up(ana.home, tmp_path / "backup")
    ana.save("sent")
    ana.sync()
    photo = ana.save("unsent", photo=b"a photo")
    keep_draft(ana, "later")
    # The second leaf of the log, so that reading must get past it.
    leaves = ana.rows("SELECT pgoffset, pgsize FROM dbstat WHERE name = 'entries' AND pagetype = 'leaf' ORDER BY path")
    with (ana.home / "shared.db").open("r+b") as file:
        file.seek(leaves[1][0])
        file.write(b"\xff" * leaves[1][1])
    assert "restore" in checks.store(ana.home)[0].remedy

    done = restore(tmp_path / "backup", ana.home)
    assert done.entries_carried == 2 and "could not be read" in done.warnings[0]
    assert (tmp_path / done.replaced / "shared.db").is_file() and drafts(ana) == {"later"}
    assert [finding.state for finding in checks.store(ana.home)] == ["ok"]
    ana.sync()
    ben.sync()
    assert ana.cracks.keys() == ben.cracks.keys() == {"sent", "unsent"}
    assert blob_path(ben.home, photo).read_bytes() == b"a photo"

    assert restore(tmp_path / "backup", ana.home, exact=True).replaced != done.replaced
    assert not ana.cracks and not drafts(ana)


def test_a_home_that_is_all_garbage_or_another_fleets_is_only_set_aside(tmp_path, folder, stocked):
    ana, other = stocked(folder.device("ana")), stocked(folder.device("other"))
    back_up(ana.home, tmp_path / "backup")
    other.save("foreign")
    assert "no record in common" in restore(tmp_path / "backup", other.home).warnings[0]
    (ana.home / "shared.db").write_bytes(b"garbage" * 1000)
    assert "could not be read" in restore(tmp_path / "backup", ana.home).warnings[0]
    assert not other.cracks and ana.exported() == other.exported()


def test_refusals_leave_the_home_as_it_was(tmp_path, folder, stocked):
    ana, backup = stocked(folder.device("ana")), tmp_path / "backup"
    photo = ana.save("one", photo=b"a photo")
    back_up(ana.home, backup)

    def refused(why, action, *arguments):
        with pytest.raises(CopilotError, match=why):
            action(*arguments)

    refused("not empty", back_up, ana.home, backup)
    refused("inside the home", back_up, ana.home, ana.home / "copy")
    refused("not a home", back_up, tmp_path / "nowhere", tmp_path / "copy")
    refused("wrong folder", restore, tmp_path / "stick", ana.home)
    (tmp_path / "stick" / "letter.txt").touch()
    refused("neither a home nor empty", restore, backup, tmp_path / "stick")
    with ana.open():
        refused("in use", restore, backup, ana.home)
    blob_path(backup, photo).write_bytes(b"decayed")
    refused("has changed", restore, backup, ana.home)
    for manifest in ("[]", '{"format": 1, "files": {"../letter.txt": ""}}', '{"format": 1, "files": 3}'):
        (backup / "backup.json").write_text(manifest)
        refused("is damaged", restore, backup, ana.home)
    assert ana.cracks.keys() == {"one"} and not list(tmp_path.glob("*.re*"))
