"""Feeding prompts to the model while computing as little as possible twice.

llama.cpp's arithmetic depends slightly on how tokens are batched. So a prompt is always cut into the same batches,
and only whole batches are reused: a request gives the very same logits, whatever was asked before it.
"""

import time
from threading import Event

from edge_models.chat import shared_length
from edge_models.llama import LANES, Engine, Logits, Run, Tokens, Work
from edge_models.prefixes import PrefixStore
from edge_models.requests import Cancelled


def check_cancelled(cancel: Event | None) -> None:
    if cancel is not None and cancel.is_set():
        raise Cancelled("The request was cancelled.")


class Reader:
    """Without a store, nothing is reused from one prompt to the next."""

    def __init__(self, engine: Engine, store: PrefixStore | None) -> None:
        self._engine, self._store = engine, store
        # Spent on prefixes that are now on disk, and so never spent again.
        self.seconds_preparing = 0.0
        self._step = engine.tuned.batch
        self._prefix: Tokens | None = None
        self._batches: list[Tokens] = []
        self._logits: Logits | None = None  # what follows the last of the batches, if known
        self._lanes: list[Tokens] = []  # what lanes 1 and up hold after the prompt
        self._length = self._free_cells = 0

    def read(self, tokens: Tokens, fixed: int, cancel: Event | None, reply: int = 0) -> tuple[Logits, int]:
        """The logits after `tokens`, and how many of them were cached.

        The first `fixed` are kept on disk, and up to `reply` more may follow.
        """
        fixed = min(fixed, len(tokens) - 1)
        self._make_room(Work(fixed, len(tokens) - fixed, reply))
        prefix, wanted = tokens[:fixed], _cut(tokens[fixed:], self._step)
        self._length = len(tokens)
        self._drop_lanes()
        kept = shared_length(self._batches, wanted) if prefix == self._prefix else 0
        known = self._logits if kept == len(wanted) == len(self._batches) else None
        if known is None:
            kept = min(kept, len(wanted) - 1)
        position = cached = fixed + sum(map(len, wanted[:kept]))
        # Never trim into the prefix: a restored sliding-window state lacks the cells that this would need.
        if prefix != self._prefix or not self._engine.trim(0, position):
            kept, position, known = 0, fixed, None
            cached = self._start(prefix, cancel)
        self._batches, self._logits = wanted[:kept], known
        while self._logits is None:
            check_cancelled(cancel)
            batch = wanted[len(self._batches)]
            last = len(self._batches) + 1 == len(wanted)
            logits = self._engine.feed([Run(0, position, batch)], logits=last)
            self._batches.append(batch)
            self._logits = logits[0] if last else None
            position += len(batch)
        return self._logits, cached

    def prepare(self, prefix: Tokens, fresh: int, reply: int) -> None:
        """Do for a prompt all that can be done before its `fresh` tokens are known."""
        self._make_room(Work(len(prefix), fresh, reply))
        self._start(prefix, None)
        self._batches, self._logits, self._lanes = [], None, []

    def forget(self) -> None:
        """Something else has used the engine's memory."""
        self._prefix = None

    def append(self, token: int) -> Logits:
        """Continue the prompt that was just read by one token."""
        self._length += 1
        return self._engine.feed([Run(0, self._length - 1, (token,))])[0]

    def check(self, token: int, guesses: Tokens) -> list[Logits]:
        """Append a token and the guesses that the model agrees with. Gives the logits after each that was kept."""
        runs = [Run(0, self._length + offset, (each,)) for offset, each in enumerate((token, *guesses))]
        logits = self._engine.feed(runs)
        kept = 1 + shared_length(guesses, [int(each.argmax()) for each in logits])
        self._length += kept
        self._engine.trim(0, self._length)
        return logits[:kept]

    def explore(self, paths: list[Tokens]) -> list[Logits]:
        """The logits after each of several continuations of the prompt that was just read, in one batch."""
        if not self._has_room(paths):
            self._drop_lanes()
        if len(paths) > 1 and not self._has_room(paths):
            return [logits for path in paths for logits in self.explore([path])]
        runs = []
        for path, (source, done) in zip(paths, [self._nearest(path) for path in paths], strict=True):
            self._lanes.append(path)
            self._engine.fork(source, len(self._lanes))
            runs.append(Run(len(self._lanes), self._length + done, path[done:]))
            self._free_cells -= len(path) - done
        return self._engine.feed(runs)

    def _make_room(self, work: Work) -> None:
        if self._engine.make_room(work) or self._store is None:
            self.forget()

    def _start(self, prefix: Tokens, cancel: Event | None) -> int:
        """Leave exactly `prefix` in memory, and say how much of it was cached."""
        self._prefix, store = None, self._store if prefix else None
        restored = store is not None and store.restore(prefix)
        if not restored:
            started = time.perf_counter()
            self._compute(prefix, cancel)
            # Restoring lays a sliding window's cells out afresh. Do so now, so that this run matches later ones.
            if store and store.save(prefix):
                if store.restore(prefix):
                    self.seconds_preparing += time.perf_counter() - started
                else:
                    self._compute(prefix, cancel)
        self._prefix = prefix
        return len(prefix) if restored else 0

    def _compute(self, prefix: Tokens, cancel: Event | None) -> None:
        self._engine.clear()
        for number, batch in enumerate(_cut(prefix, self._step)):
            check_cancelled(cancel)
            self._engine.feed([Run(0, number * self._step, batch)], logits=False)

    def _nearest(self, path: Tokens) -> tuple[int, int]:
        """The lane that holds the most of `path`, and how much."""
        starts = [
            (lane, len(held))
            for lane, held in enumerate([(), *self._lanes])
            if len(held) < len(path) and path[: len(held)] == held
        ]
        return max(starts, key=lambda start: start[1])

    def _has_room(self, paths: list[Tokens]) -> bool:
        cells = sum(len(path) - self._nearest(path)[1] for path in paths)
        return len(self._lanes) + len(paths) < LANES and cells <= self._free_cells

    def _drop_lanes(self) -> None:
        for lane in range(len(self._lanes)):
            self._engine.trim(lane + 1, 0)
        self._lanes = []
        self._free_cells = self._engine.room - self._length


def _cut(tokens: Tokens, step: int) -> list[Tokens]:
    return [tokens[start : start + step] for start in range(0, len(tokens), step)]
