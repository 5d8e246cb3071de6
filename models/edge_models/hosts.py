"""Where a model runs: in a child process or, where none can start, in the caller's thread."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

from edge_models.child import OUT_OF_MEMORY, Request, Server
from edge_models.library import Model, models_folder
from edge_models.requests import Cancelled, ModelError

POLL_SECONDS = 0.05
_NO_MEMORY = "it ran out of memory"
_ENDED = (-1, None)
_DEFAULT_ENVIRONMENT = {
    "GGML_NO_BACKTRACE": "1",  # or a failed assertion starts a debugger
    # glibc then asks for huge pages, in which the weights load and are read faster.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "OPENBLAS_NUM_THREADS": "1",  # numpy's own threads would only compete with llama.cpp's
}


class Crashed(ModelError):
    """The model is gone, and cannot serve another request. The message says why."""


def can_start_children() -> bool:
    """In a packaged app, `sys.executable` is the app itself, or nothing."""
    return sys.platform not in ("android", "ios") and Path(sys.executable or "").name.lower().startswith("python")


def child_environment() -> dict[str, str]:
    """For a process that will run a model. These are read only as it starts."""
    return _DEFAULT_ENVIRONMENT | dict(os.environ)


class InChild:
    """The model loads from the moment that this is made. `load` waits for that."""

    def __init__(self, model: Model) -> None:
        self._printed = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the child
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "edge_models.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._printed,
                env=child_environment(),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except BaseException:
            self._printed.close()
            raise
        self.pid: int | None = self._process.pid
        self._number = 0
        self._replies: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()
        self._send(model)

    def load(self, cancel: Event | None) -> int:
        """Gives the size of the context."""
        return int(self._reply(cancel))

    def serve(self, request: Request, cancel: Event | None) -> Any:
        self._number += 1
        self._send(request)
        return self._reply(cancel)

    def _reply(self, cancel: Event | None) -> Any:
        while not (cancel and cancel.is_set()):
            with suppress(Empty):
                number, reply = self._replies.get(timeout=POLL_SECONDS)
                if (number, reply) == _ENDED:
                    raise Crashed(self._cause())
                # A reply with another number is to a request that was cancelled.
                if number == self._number:
                    if isinstance(reply, ModelError):
                        raise reply
                    return reply
        self._send(None)
        raise Cancelled("The request was cancelled.")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()
        self._printed.close()

    def _send(self, request: Request | None) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # the listener reports a child that has ended
            self._process.stdin.write(pickle.dumps((self._number, request)))
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        try:
            with self._process.stdout as source, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self._replies.put(pickle.load(source))
        finally:
            self._replies.put(_ENDED)

    def _cause(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        code = self._process.returncode or 0
        self._printed.seek(max(0, self._printed.seek(0, os.SEEK_END) - 2000))
        last = "".join(self._printed.read().decode(errors="replace").strip().splitlines()[-1:]).strip()[:200]
        if code == OUT_OF_MEMORY or "bad_alloc" in last:
            return _NO_MEMORY
        if code == -getattr(signal, "SIGKILL", 9):
            return "the system ended it, most likely for lack of memory"
        how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return f"llama.cpp crashed ({': '.join(filter(None, [how, last]))})"


class InThread:
    """A crash here does end the app. A mark on disk outlives it, so that the next start does not crash in turn."""

    pid = None

    def __init__(self, model: Model) -> None:
        self._model, self._server, self._mark = model, Server(), models_folder() / f"{model.name}.working"

    def load(self, cancel: Event | None) -> int:
        return int(self.serve(self._model, cancel))

    def serve(self, request: Request, cancel: Event | None) -> Any:
        try:
            if isinstance(request, Model) and self._mark.exists():
                raise Crashed("the app was ended while it was working, perhaps for lack of memory")
            with suppress(OSError):
                self._mark.touch()
            return self._server.serve(request, cancel)
        except MemoryError as error:
            raise Crashed(_NO_MEMORY) from error
        finally:
            with suppress(OSError):
                self._mark.unlink()

    def close(self) -> None:
        if self._server.runtime:
            self._server.runtime.close()


def host_for(model: Model) -> InChild | InThread:
    if can_start_children():
        with suppress(OSError):
            return InChild(model)
    return InThread(model)
