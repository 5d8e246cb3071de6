"""A rig in a process of its own, so that a crash or a hang costs one measurement, and memory is counted alone."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread, Timer
from typing import IO, Any, Concatenate, ParamSpec, Self, TypeVar, cast

from edge_models import Cancelled, ModelError
from edge_models.hosts import can_start_children, child_environment

from edge_bench.device.rig import Rig, Setup
from edge_copilot.errors import CopilotError

P = ParamSpec("P")
T = TypeVar("T")
PATIENCE_SECONDS = 900.0


class Crashed(CopilotError):
    """A measurement's process died, hung or raised something unforeseen."""


class Child:
    """After a crash, the next call starts a new process. Where none can be started, the rig runs in this one."""

    def __init__(self, setup: Setup, cancel: Event | None = None, *, as_ours: bool = True) -> None:
        self._environment = child_environment() if as_ours else None
        self.setup, self.seconds = setup, PATIENCE_SECONDS
        self._cancel = cancel or Event()
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[tuple[bool, Any] | None] = SimpleQueue()
        self._here = None if can_start_children() else Rig(setup)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._here:
            self._here.close()
        self._stop()

    def __call__(self, job: Callable[Concatenate[Rig, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a function of the rig, for at most `self.seconds`."""
        self._check_cancelled()
        worked, value = self._run_here(job, args, kwargs) if self._here else self._run_there(job, args, kwargs)
        if not worked:
            raise value
        return cast(T, value)

    def _run_here(self, *call: Any) -> tuple[bool, Any]:
        assert self._here
        timer = Timer(self.seconds, self._here.cancel.set)
        self._here.cancel.clear()
        timer.start()
        try:
            reply = _attempt(self._here, *call)
        finally:
            timer.cancel()
        return (False, self._timed_out()) if self._here.cancel.is_set() else reply

    def _run_there(self, *call: Any) -> tuple[bool, Any]:
        process = self._process or self._start()
        _send(process.stdin, call)
        deadline = time.monotonic() + self.seconds
        try:
            while time.monotonic() < deadline:
                self._check_cancelled()
                with suppress(Empty):
                    if reply := self._replies.get(timeout=min(0.25, self.seconds)):
                        return reply
                    raise Crashed(f"The process that ran the model died, with status {process.wait()}.")
            raise self._timed_out()
        except BaseException:
            self._stop()
            raise

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        self._process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=self._environment
        )
        self._replies = SimpleQueue()
        Thread(target=_listen, args=(process.stdout, self._replies), daemon=True).start()
        _send(process.stdin, self.setup)
        return process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def _timed_out(self) -> Crashed:
        return Crashed(f"There was no answer within {self.seconds:g} seconds.")

    def _check_cancelled(self) -> None:
        if self._cancel.is_set():
            raise Cancelled("The benchmark was stopped.")


def _send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    with suppress(OSError):  # a dead process is noticed by the listener
        pickle.dump(message, pipe)
        pipe.flush()


def _listen(pipe: IO[bytes], replies: "SimpleQueue[Any]") -> None:
    with pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)


def _attempt(rig: Rig, job: Callable[..., object], args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[bool, Any]:
    try:
        return True, job(rig, *args, **kwargs)
    except ModelError as error:
        return False, ModelError(str(error))
    except CopilotError as error:
        return False, CopilotError(str(error))
    except Exception as error:
        return False, Crashed(f"{type(error).__name__}: {error}")


def serve() -> None:
    """The child's side. It ends when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a driver that prints must not garble the replies
    with suppress(EOFError):
        rig = Rig(pickle.load(sys.stdin.buffer))
        while True:
            _send(replies, _attempt(rig, *pickle.load(sys.stdin.buffer)))
