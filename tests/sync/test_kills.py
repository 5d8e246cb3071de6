"""Real processes, killed without warning. Set EDGE_COPILOT_KILLS=67 for the long run: that many on each remote."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from hashlib import sha256
from pathlib import Path

from sync.devices import Device

from edge_copilot.store.blobs import blob_path, blobs_in

KILLS = int(os.environ.get("EDGE_COPILOT_KILLS", "2"))


def work_until_killed(device, chance):
    command = [sys.executable, str(Path(__file__).with_name("field_worker.py")), str(device.home), device.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as worker:
        try:
            lines, times, phase = [], [], chance.choice(["recording", "syncing"])
            while lines.count(phase) < 3:
                lines.append(worker.stdout.readline().strip())
                assert lines[-1], worker.stderr.read()
                times.append(time.monotonic())
            # Anywhere in the phase, going by how long it took last time round.
            time.sleep(chance.uniform(0, times[-3] - times[-4]))
        finally:
            worker.kill()
        lines += worker.stdout.read().splitlines()
        assert worker.stderr.read() == ""
    return lines


def test_a_kill_during_record_or_sync_loses_nothing(place, demo_home):
    place.admit(demo_home)
    crew = [Device(demo_home, place.address), place.device("ben")]
    for device in crew:
        device.sync()
    chance, saved, killed_while = random.Random(place.address[:2]), set(), Counter()
    for kill in range(KILLS):
        lines = work_until_killed(crew[kill % 2], chance)
        saved.update(line.split()[1] for line in lines if line.startswith("saved "))
        killed_while[lines[-1].split()[0]] += 1
    print(f"{len(saved)} records saved; killed while {dict(killed_while)}")

    newcomer = place.device("newcomer")
    for device in (*crew, *crew, newcomer):
        assert device.sync().warnings == []
    for device in (*crew, newcomer):
        assert device.rows("PRAGMA integrity_check") == [("ok",)]
        rows = Counter(key for (key,) in device.rows("SELECT inspection_id FROM rows_inspections"))
        entries = device.rows("SELECT key, meta FROM entries WHERE meta <> ''")
        assert saved and all(rows[key] == 1 for key in saved)
        assert len(entries) == len(dict(entries))
        photos = [photo for _, meta in entries for photo in blobs_in(meta)]
        assert len(photos) >= len(saved)
        assert all(sha256(blob_path(device.home, photo).read_bytes()).hexdigest() == photo for photo in photos)
    assert crew[0].exported() == crew[1].exported() == newcomer.exported()
