"""Two processes on the same cores, by very short turns, so that a slow spell of the machine falls on both alike."""

import time
from contextlib import suppress
from importlib import import_module
from itertools import cycle
from threading import Event, Thread
from typing import Any, Self

TURN_SECONDS = 0.1


class Turns:
    """One is paused while the other runs, even after either has ended. So each sees half of its real speed."""

    def __init__(self, first: int, second: int) -> None:
        self._psutil = import_module("psutil")
        self._processes = [self._psutil.Process(pid) for pid in (first, second)]
        self._over, self._thread = Event(), Thread(target=self._alternate, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._over.set()
        self._thread.join()
        for process in self._processes:
            self._unless_ended(process.resume)

    def _alternate(self) -> None:
        ends = time.monotonic()
        for running, paused in cycle((self._processes, self._processes[::-1])):
            self._unless_ended(paused.suspend)
            self._unless_ended(running.resume)
            ends += TURN_SECONDS
            if self._over.wait(ends - time.monotonic()):
                return

    def _unless_ended(self, act: Any) -> None:
        with suppress(self._psutil.NoSuchProcess):
            act()
