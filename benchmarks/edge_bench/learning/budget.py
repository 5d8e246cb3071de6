"""The model and the clock, for the length of a run."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Any, TypeVar, cast

from edge_models.requests import Choice, Choose, Generate, Generation, ModelError, Runtime

from edge_bench.learning.scores import say

T = TypeVar("T")


@dataclass(frozen=True)
class Budget:
    rounds: int = 3
    calls: int = 1000
    minutes: float = 28


class Stopped(Exception):
    """The run ends here for now. What it has done is kept."""


class OutOfCalls(ModelError):
    pass


class Clock:
    def __init__(self, minutes: float, cancel: Event | None) -> None:
        self._end, self._cancel = time.monotonic() + 60 * minutes, cancel

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        if self._cancel and self._cancel.is_set():
            raise Stopped(say("stopped"))
        if self.seconds_left <= 0:
            raise Stopped(say("out_of_time"))


class Metered:
    """A runtime with a budget. At temperature 0 a request has one reply, so a repeated one costs nothing."""

    def __init__(self, runtime: Runtime, most_calls: int) -> None:
        self._runtime, self._most = runtime, most_calls
        self.name, self.context_size = runtime.name, runtime.context_size
        self._replies: dict[Choose | Generate, Any] = {}
        self.calls = self.refused = 0

    def choose(self, request: Choose, cancel: Event | None = None) -> Choice:
        return self._reply(request, lambda: self._runtime.choose(request, cancel))

    def generate(self, request: Generate, cancel: Event | None = None) -> Generation:
        return self._reply(request, lambda: self._runtime.generate(request, cancel))

    def _reply(self, request: Choose | Generate, ask: Callable[[], T]) -> T:
        if request not in self._replies:
            if self.calls >= self._most:
                self.refused += 1
                raise OutOfCalls(say("no_calls", calls=self._most))
            self.calls += 1
            self._replies[request] = ask()
        return cast(T, self._replies[request])

    def count(self, text: str) -> int:
        return self._runtime.count(text)

    def close(self) -> None:
        """The runtime is its owner's to close."""
