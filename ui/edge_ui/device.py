"""What all of the app's pages share: the open home, the threads that work on it, and its model."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path
from threading import Event
from typing import TypeVar

from edge_models.requests import Runtime

from edge_copilot import Copilot
from edge_copilot.fiction import is_fictional
from edge_copilot.store.database import transaction
from edge_ui.model_host import ModelHost
from edge_ui.syncing import Syncer

T = TypeVar("T")
WITHOUT_MODEL = "without_model"


class Lane:
    """A thread with a Copilot of its own. Jobs run in the order given, and never on the event loop."""

    def __init__(self, home: Path, model: Runtime | str = "none") -> None:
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

    def then(self, job: Callable[[], object]) -> None:
        """A job that needs no Copilot, in its turn."""
        self._thread.submit(job)

    def reopen(self, home: Path, model: Runtime | str = "none") -> None:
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


def _settings(copilot: Copilot) -> dict[str, str]:
    return {str(name): str(value) for name, value in copilot.private.db.execute("SELECT name, value FROM app_settings")}


def _get_ready(model: ModelHost, copilot: Copilot) -> None:
    model.start(copilot.store.pack if copilot.store.has_pack else None)
    if copilot.store.has_pack:
        copilot.linker.link("", copilot.session.clock().today)


class Device:
    """There is a lane for each kind of wait, so that a draft never waits for a query, nor a chip for the model."""

    def __init__(self, home: Path, model: str | None, today: date | None) -> None:
        # Opened here first, so that a home that cannot be used is an error on the command line.
        with Copilot(home, model="none") as copilot:
            model = model or ("none" if _settings(copilot).get(WITHOUT_MODEL) else None)
        self.own_home = self.home = home
        self.today = today
        self.private, self.reading, self.surveying, self.writing = Lane(home), Lane(home), Lane(home), Lane(home)
        # Set to stop each answer that is being written.
        self.stops: set[Event] = set()
        self._on_screen = Event()
        self.syncer, self.model = Syncer(home, self._on_screen), ModelHost(model)
        self.asking = Lane(home, self.model.runtime or "none")

    @property
    def fictional(self) -> bool:
        """An empty home becomes so when it syncs with a demo."""
        return is_fictional(self.home)

    @property
    def demo_home(self) -> Path:
        """For the first start's demo. The name "demo" is taken by the file that marks a home as fictional."""
        return self.own_home / "demo-home"

    @property
    def in_demo(self) -> bool:
        return self.home != self.own_home

    def open(self, home: Path) -> None:
        self.home = home
        for lane in (self.private, self.reading, self.surveying, self.writing):
            lane.reopen(home)
        self.asking.reopen(home, self.model.runtime or "none")
        self.syncer.stop()
        self.syncer = Syncer(home, self._on_screen)

    def use_model(self, choice: str | None) -> None:
        old, self.model = self.model, ModelHost(choice)
        # Behind any answer that is being written, and never with two models in memory.
        self.asking.then(old.close)
        self.asking.reopen(self.home, self.model.runtime or "none")
        self.warm_up()

    def read_ahead(self) -> None:
        """What the first page needs, while its window is loading."""
        self.reading.submit(lambda copilot: copilot.store.has_pack and copilot.session.names)

    def warm_up(self) -> None:
        """All that can wait until the first page is up, and would have held it back."""
        self._on_screen.set()
        self.asking.submit(partial(_get_ready, self.model))

    async def settings(self) -> dict[str, str]:
        return await self.private(_settings)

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
        self.model.close()
