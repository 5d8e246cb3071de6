"""The program that holds a model in a process of its own. Pickles go both ways over its standard input and output."""

import os
import pickle
import signal
import sys
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, BinaryIO

from edge_models.library import Model, models_folder
from edge_models.requests import Choose, Generate, ModelError, Runtime

OUT_OF_MEMORY = 12
# A model is loaded, and a text is counted.
Request = Model | Choose | Generate | str


class Server:
    """Runs requests, in whichever process it is in."""

    def __init__(self) -> None:
        self.runtime: Runtime | None = None

    def serve(self, request: Request, cancel: Event | None) -> Any:
        if isinstance(request, Model):
            from edge_models.runtime import LlamaRuntime

            self.runtime = LlamaRuntime(request, models_folder() / "prefixes")
            return self.runtime.context_size
        assert self.runtime is not None
        if isinstance(request, Choose):
            return self.runtime.choose(request, cancel)
        if isinstance(request, Generate):
            return self.runtime.generate(request, cancel)
        return self.runtime.count(request)


def _listen(source: BinaryIO, waiting: SimpleQueue[tuple[int, Request, Event]]) -> None:
    """Each message cancels the request before it. The pipe closes when the parent ends, however that comes about."""
    cancel = Event()
    try:
        while True:
            number, request = pickle.load(source)
            cancel.set()
            if request is not None:
                cancel = Event()
                waiting.put((number, request, cancel))
    finally:
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):
        # When memory runs out, Linux should end this process and not the app.
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")
    if hasattr(os, "nice"):
        os.nice(5)  # typing and drawing come first: llama.cpp's threads take every core
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what llama.cpp prints must not be taken for a reply
    waiting: SimpleQueue[tuple[int, Request, Event]] = SimpleQueue()
    Thread(target=_listen, args=(os.fdopen(os.dup(sys.stdin.fileno()), "rb"), waiting), daemon=True).start()
    server = Server()
    while True:
        number, request, cancel = waiting.get()
        try:
            reply = server.serve(request, cancel)
        except ModelError as error:
            reply = error
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        replies.write(pickle.dumps((number, reply)))
        replies.flush()


if __name__ == "__main__":
    main()
