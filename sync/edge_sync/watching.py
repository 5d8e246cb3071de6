"""Syncing whenever the remote can be reached."""

import random
import threading
from collections.abc import Callable
from pathlib import Path

from edge_copilot.errors import CopilotError
from edge_sync.device import Home, status, sync
from edge_sync.errors import SyncError
from edge_sync.remotes import remote_at
from edge_sync.report import Report

FIRST_RETRY_SECONDS = 2.0
# Short enough that two minutes of signal are not slept through.
LONGEST_RETRY_SECONDS = 45.0


def watch(
    home: Home,
    remote: str | None = None,
    *,
    on_sync: Callable[[Report], None],
    on_failure: Callable[[CopilotError, float], None],
    stop: threading.Event,
    interval: float = 30,
    photos: bool = True,
) -> None:
    """Sync every `interval` seconds until `stop` is set. `on_failure` is also told the wait before the next try."""
    remembered = status(home).remote
    if remote is None and remembered is None:
        raise SyncError("This home has not synced before. Name a folder, a base or a bucket to sync with.")
    address = remote_at(remote or remembered or "", Path(home)).address
    # Only a new remote may be started, and only at once: later, an empty folder is a drive that is not mounted.
    create, retry = address != remembered, FIRST_RETRY_SECONDS
    while not stop.is_set():
        # Devices that come into range together should not stay in step.
        jitter = random.uniform(0.8, 1)
        try:
            report = sync(home, address, photos=photos, create=create)
        except CopilotError as error:
            wait, retry = retry * jitter, min(2 * retry, LONGEST_RETRY_SECONDS)
            on_failure(error, wait)
        else:
            wait, retry = interval * jitter, FIRST_RETRY_SECONDS
            on_sync(report)
        create = False
        stop.wait(wait)
