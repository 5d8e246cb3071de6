"""Records and syncs until it is killed, and prints each thing that it starts and each record that was saved."""

import os
import sys
from pathlib import Path

import edge_sync

from edge_copilot import Copilot

home, address = Path(sys.argv[1]), sys.argv[2]
photo = home.with_suffix(".jpg")
with Copilot(home, model="none") as copilot:
    copilot.session  # noqa: B018 (loaded now, so that kills fall on the work and not on starting up)
    print("ready", flush=True)
    while True:
        photo.write_bytes(b"\xff\xd8\xff\xe0" + os.urandom(600_000 if os.urandom(1)[0] < 64 else 2000))
        print("recording", flush=True)
        values = {"well": "WELL-0001", "ambient_temp_c": 10, "wellhead_temp_c": 50}
        answer = copilot.record("inspection", values, user="U-112", photos=[photo])
        print("saved", answer.citations[0], flush=True)
        print("syncing", flush=True)
        edge_sync.sync(home, address)
