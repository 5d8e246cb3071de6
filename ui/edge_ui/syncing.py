"""Syncing by itself, in a thread. Pages read its state; it never touches them."""

import logging
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Lock, Thread

import edge_sync

from edge_copilot.browsing.news import Marks, arrivals, marks
from edge_copilot.errors import CopilotError
from edge_copilot.store.shared import Store
from edge_ui.words import Words

say = Words("data")
INTERVAL_SECONDS, FIRST_RETRY_SECONDS = 30.0, 2.0
# The first sync gives way to the first page, but goes ahead if nobody opens one.
_FIRST_PAGE_SECONDS = 5.0


@dataclass
class Tally:
    """What has moved since the app started."""

    records_sent: int = 0
    photos_sent: int = 0
    arrived: Counter[tuple[str, str]] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


class Syncer:
    def __init__(self, home: Path, on_screen: Event) -> None:
        self._on_screen = on_screen
        self._home, self._wake, self._stopped, self._one_at_a_time = home, Event(), Event(), Lock()
        self._counting = False
        self._seen: Marks | None = None
        self.status: edge_sync.Status | None = None
        self.tally, self.problem, self.stage = Tally(), "", ""
        # The number of syncs that moved something.
        self.news = 0
        Thread(target=self._watch, daemon=True).start()

    @property
    def waiting(self) -> int:
        return self.status.records_to_send + self.status.photos_to_send if self.status else 0

    @property
    def safe_to_leave(self) -> bool:
        return bool(self.status and self.status.last_sync and not (self.waiting or self.stage or self._counting))

    def changed(self) -> None:
        """Something was written here, so nothing is called safe until it has been counted."""
        self._counting = True
        self._wake.set()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()

    def sync(self, remote: str | None = None, code: str = "") -> None:
        """One sync, now, in the caller's thread."""
        with self._one_at_a_time:
            try:
                self._exchange(remote, code)
                self.problem = ""
            except CopilotError as error:
                self.problem = str(error)
                raise
            finally:
                self.status = edge_sync.status(self._home)
                self.stage = ""

    def _exchange(self, remote: str | None, code: str) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            if self._stopped.is_set():
                raise edge_sync.SyncError(say("closing"))
            self.stage = say("stage", stage=stage.capitalize(), done=done, total=total)

        if remote and (code or (remote.startswith("https://") and "#" in remote)):
            remote = edge_sync.pair(self._home, remote, code or None)
        with closing(Store(self._home)) as store:
            # Kept across failures: a sync that is cut short may still have stored records.
            self._seen = marks(store) if self._seen is None else self._seen
            report = edge_sync.sync(self._home, remote, progress=progress)
            arrived = arrivals(store, self._seen) if store.has_pack else Counter()
            self._seen = marks(store)
        was = self.tally
        sent = was.records_sent + report.records_sent, was.photos_sent + report.photos_sent
        self.tally = Tally(*sent, was.arrived + arrived, report.warnings)
        self.status = edge_sync.status(self._home)
        self.news += bool(arrived or report.records_sent or report.photos_sent or report.records_received)

    def _watch(self) -> None:
        retry = FIRST_RETRY_SECONDS
        self._on_screen.wait(_FIRST_PAGE_SECONDS)
        while not self._stopped.is_set():
            self._wake.clear()
            try:
                self.status = edge_sync.status(self._home)
                self._counting = self._wake.is_set()
                if self.status.remote:
                    self.sync()
                wait, retry = INTERVAL_SECONDS, FIRST_RETRY_SECONDS
            except Exception as error:
                # Whatever went wrong, the next try must still come.
                if not isinstance(error, CopilotError):
                    logging.getLogger(__name__).exception("Sync failed")
                self.problem = str(error)
                wait, retry = retry, min(2 * retry, INTERVAL_SECONDS)
            # By the wall clock, which unlike a timer runs on while the device sleeps.
            since = time.time()
            while 0 <= time.time() - since < wait and not self._wake.wait(1):
                pass
