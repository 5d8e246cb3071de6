"""What all of the app's pages share: the open home, the threads that work on it, and its model."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from pathlib import Path
from threading import Event
from typing import TypeVar

from edge_models import ModelError

from edge_copilot import Copilot
from edge_copilot.store.database import transaction
from edge_ui.syncing import Syncer
from edge_ui.words import Words

say = Words("frame")
T = TypeVar("T")


class Lane:
    """A thread with a Copilot of its own. Jobs run in the order given, and never on the event loop."""

    def __init__(self, home: Path, model: str | None = "none") -> None:
        self._home, self._model = home, model
        self._thread = ThreadPoolExecutor(1)
        self._copilot: Copilot | None = None

    def submit(self, job: Callable[[Copilot], T]) -> Future[T]:
        def work() -> T:
            self._copilot = self._copilot or Copilot(self._home, model=self._model)
            return job(self._copilot)

        return self._thread.submit(work)

    async def __call__(self, job: Callable[[Copilot], T]) -> T:
        # Shielded, so that a draft or a record is written even if its page goes away.
        return await asyncio.shield(asyncio.wrap_future(self.submit(job)))

    def reopen(self, home: Path, model: str | None = "none") -> None:
        def work() -> None:
            self._release()
            self._home, self._model = home, model

        self._thread.submit(work)

    def _release(self) -> None:
        if self._copilot:
            self._copilot.close()
        self._copilot = None

    def close(self) -> None:
        self._thread.submit(self._release)
        self._thread.shutdown()


class Device:
    """There is a lane for each kind of wait, so that a draft never waits for a query, nor a chip for the model."""

    def __init__(self, home: Path, model: str | None, today: date | None) -> None:
        # Opened here first, so that a home that cannot be used is an error on the command line.
        Copilot(home, model="none").close()
        self.own_home = self.home = home
        self.today = today
        self.private, self.reading, self.surveying, self.writing = Lane(home), Lane(home), Lane(home), Lane(home)
        self.asking = Lane(home)
        self.model_choice, self.model_label, self.model_problem = model, say("loading_model"), ""
        # Set to stop each answer that is being written.
        self.stops: set[Event] = set()
        self.syncer = Syncer(home)
        self.use_model(model)

    @property
    def in_demo(self) -> bool:
        return self.home != self.own_home

    def open(self, home: Path) -> None:
        self.home = home
        for lane in (self.private, self.reading, self.surveying, self.writing):
            lane.reopen(home)
        self.syncer.stop()
        self.syncer = Syncer(home)
        self.use_model(self.model_choice)

    def use_model(self, model: str | None) -> None:
        self.model_choice, self.model_label, self.model_problem = model, say("loading_model"), ""
        self.asking.reopen(self.home, model)
        self.asking.submit(self._load)

    def _load(self, copilot: Copilot) -> None:
        try:
            runtime = copilot.runtime()
        except ModelError as error:
            self.model_label, self.model_problem = say("model_failed"), str(error)
            self.asking.reopen(self.home)
            return
        self.model_label = runtime.name if runtime else say("no_model")

    def read_ahead(self) -> None:
        """What the first page needs, while its window is loading."""
        self.reading.submit(lambda copilot: copilot.store.has_pack and copilot.session.names)

    def warm_up(self) -> None:
        """Once the first page is up: this is Python's own work, which would hold that page back."""
        self.asking.submit(lambda copilot: copilot.warm_up())

    async def settings(self) -> dict[str, str]:
        rows = await self.private(lambda c: c.private.db.execute("SELECT name, value FROM app_settings").fetchall())
        return {str(name): str(value) for name, value in rows}

    async def keep_setting(self, name: str, value: str) -> None:
        def write(copilot: Copilot) -> None:
            with transaction(copilot.private.db):
                copilot.private.db.execute("INSERT OR REPLACE INTO app_settings VALUES (?, ?)", (name, value))

        await self.private(write)

    def close(self) -> None:
        for stop in list(self.stops):
            stop.set()
        self.syncer.stop()
        for lane in (self.private, self.writing, self.reading, self.surveying, self.asking):
            lane.close()
