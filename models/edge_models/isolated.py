"""A runtime that outlives its model: after a crash it says what happened, and goes on with a smaller one or none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock
from typing import cast

from edge_models.child import Request
from edge_models.hosts import POLL_SECONDS, Crashed, InChild, InThread, host_for
from edge_models.library import Model, installed, resolve
from edge_models.requests import Cancelled, Choice, Choose, Generate, Generation, ModelError


class IsolatedRuntime:
    """The model is loaded by `load`, or at first use. The request that meets a failure raises a `ModelError`.

    `on_change` is then given the name of the model that takes over, which is empty if none does, and what happened.
    """

    def __init__(self, spec: str | None = None, on_change: Callable[[str, str], None] | None = None) -> None:
        self._model: Model | None = resolve(spec)
        self._on_change = on_change
        self._host: InChild | InThread | None = None
        self._context_size = 0  # until the host has loaded the model
        self._lock = Lock()
        self._closed = False
        self.problem = ""

    @property
    def name(self) -> str:
        return self._model.label if self._model else ""

    @property
    def pid(self) -> int | None:
        """The child process, if there is one."""
        return self._host.pid if self._host else None

    @property
    def context_size(self) -> int:
        with self._serving(None):
            return self._context_size

    def begin_loading(self) -> None:
        """Return at once, leaving a child process to load the model. Any failure is told at first use."""
        with self._lock:
            if self._model and not self._closed:
                self._host = self._host or host_for(self._model)

    def load(self) -> None:
        """Load the first model that will. Raises if none does."""
        while True:
            try:
                with self._serving(None):
                    return
            except ModelError:
                if self._closed or self._model is None:
                    raise

    def choose(self, request: Choose, cancel: Event | None = None) -> Choice:
        return cast(Choice, self._serve(request, cancel))

    def generate(self, request: Generate, cancel: Event | None = None) -> Generation:
        return cast(Generation, self._serve(request, cancel))

    def count(self, text: str) -> int:
        return cast(int, self._serve(text, None))

    def close(self) -> None:
        self._closed = True
        with self._lock:
            self._release()

    def _serve(self, request: Request, cancel: Event | None) -> object:
        with self._serving(cancel) as host:
            return host.serve(request, cancel)

    @contextmanager
    def _serving(self, cancel: Event | None) -> Iterator[InChild | InThread]:
        while not self._lock.acquire(timeout=POLL_SECONDS):
            if cancel and cancel.is_set():
                raise Cancelled("The request was cancelled.")
        try:
            yield self._host if self._host and self._context_size else self._start(cancel)
        except Crashed as error:
            raise self._step_down(f"stopped: {error}.") from error
        finally:
            self._lock.release()

    def _start(self, cancel: Event | None) -> InChild | InThread:
        if self._closed or self._model is None:
            raise ModelError("The model has been closed." if self._closed else self.problem)
        self._host = host = self._host or host_for(self._model)
        try:
            self._context_size = host.load(cancel)
        except BaseException as error:
            self._release()
            if isinstance(error, ModelError) and not isinstance(error, Crashed | Cancelled):
                raise self._step_down(f"did not start. {str(error).rstrip('.')}.") from error
            raise
        return host

    def _step_down(self, event: str) -> ModelError:
        assert self._model is not None
        self._release()
        failed, self._model = self._model, _next_smaller(self._model)
        self.problem = f"{failed.label} {event} Going on with {self.name or 'no model'}."
        if self._on_change:
            self._on_change(self.name, self.problem)
        return ModelError(self.problem)

    def _release(self) -> None:
        if self._host:
            self._host.close()
        self._host, self._context_size = None, 0


def _next_smaller(failed: Model) -> Model | None:
    with suppress(OSError):
        limit = failed.path.stat().st_size
        sizes = {model: size for model in installed() if (size := model.path.stat().st_size) < limit}
        return max(sizes, key=sizes.__getitem__, default=None)
    return None
