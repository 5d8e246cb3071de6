"""Set EDGE_COPILOT_SCHEDULES=10000 for the long run, and --basetemp to a RAM disk to speed it up."""

import json
import os
import random
import secrets
from collections import Counter
from contextlib import closing

from sync.schedules import Fleet

from edge_copilot.packs import read_pack_folder


def test_five_devices_always_agree_and_lose_nothing(tmp_path, bridges, monkeypatch):
    # No power is cut here.
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    # Ids are seeded too, so that a seed always gives the same schedule.
    ids = random.Random()
    monkeypatch.setattr(secrets, "token_hex", lambda length: ids.randbytes(length).hex())
    mishaps = Counter()
    with closing(Fleet(tmp_path, json.dumps({"files": read_pack_folder(bridges.pack)}))) as fleet:
        for seed in range(int(os.environ.get("EDGE_COPILOT_SCHEDULES", "60"))):
            ids.seed(seed)
            mishaps.update(step.split()[0] for step in fleet.run(seed))
    print(dict(mishaps))
    assert all(mishaps[name] for name in ("killed", "overtaken", "copy_home", "restore_remote", "damage", "set_clock"))
