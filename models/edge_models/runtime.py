"""The runtime over llama.cpp, in this process."""

import codecs
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from random import Random
from threading import Event, Lock
from typing import NamedTuple

from edge_models import llama
from edge_models.chat import Chat
from edge_models.choosing import common_start, weigh
from edge_models.library import Model
from edge_models.llama import Engine, Logits, Run, Tokens
from edge_models.lookup import guess
from edge_models.prefixes import DEFAULT_LIMIT, PrefixStore
from edge_models.reader import Reader, check_cancelled
from edge_models.requests import Choice, Choose, Generate, Generation, ModelError, Prompt, Usage
from edge_models.tuning import Settings, settings_for
from edge_models.wording import Follower

CONTEXT_SIZE = 4096
_MAX_CHARACTERS_PER_TOKEN = 32


class Timing(NamedTuple):
    """Seconds to read a prompt, which is the time to the first token, and then to write the rest."""

    prefill: float
    decode: float


class LlamaRuntime:
    """Requests from several threads are served one at a time. With no `cache`, every prompt is read whole."""

    def __init__(
        self,
        model: Model,
        cache: Path | None,
        context_size: int = CONTEXT_SIZE,
        cache_limit: int = DEFAULT_LIMIT,
        settings: Settings | None = None,
    ) -> None:
        self._model = model
        self._lock = Lock()
        self._closed = False
        self._engine = _start_engine(model.path, context_size, settings or settings_for(model.path))
        self._vocabulary = self._engine.vocabulary
        try:
            self._chat = Chat(self._vocabulary)
            self._store = PrefixStore(cache, self._engine, model.path, cache_limit) if cache else None
        except BaseException:
            self._engine.close()
            raise
        self._reader = Reader(self._engine, self._store)

    @property
    def name(self) -> str:
        return self._model.label

    @property
    def context_size(self) -> int:
        return self._engine.context_size

    @property
    def settings(self) -> Settings:
        """Those in force. There are no GPU layers if the GPU is absent or has failed."""
        return self._engine.tuned

    @property
    def quantization(self) -> str:
        return self._engine.quantization

    @property
    def layers(self) -> int:
        return self._engine.layers

    @property
    def seconds_preparing(self) -> float:
        """Spent so far on prefixes that were new to the cache."""
        return self._reader.seconds_preparing

    def choose(self, request: Choose, cancel: Event | None = None) -> Choice:
        if not request.options:
            raise ModelError("There are no options to choose from.")
        with self._serving(cancel):
            self._check_size(request.prompt, max(request.options, key=len))
            encoded = self._chat.encode(request.prompt)
            options = [self._chat.complete(encoded, request.prompt.lead + option) for option in request.options]
            longest = max(map(len, options))
            self._check_fits(len(encoded.head) + longest)
            forced = common_start(options)
            tokens = encoded.head + forced
            usage = Usage()

            def logits_after(paths: list[Tokens]) -> list[Logits]:
                nonlocal usage
                check_cancelled(cancel)
                if paths != [forced]:
                    return self._reader.explore([path[len(forced) :] for path in paths])
                logits, cached = self._reader.read(tokens, encoded.fixed, cancel, longest - len(forced))
                usage = Usage(len(tokens), cached)
                return [logits]

            probabilities = weigh(options, logits_after, self._endings)
        index = probabilities.index(max(probabilities))
        return Choice(index, tuple(probabilities), usage + Usage(generated=len(options[index]) - len(forced)))

    def generate(self, request: Generate, cancel: Event | None = None) -> Generation:
        """The text that follows the prompt's `lead`, without the lead."""
        with self._serving(cancel):
            self._check_size(request.prompt, request.likely_start)
            encoded = self._chat.encode(request.prompt)
            # A space belongs to the next word's token, so the model has to write it itself.
            lead = request.prompt.lead.rstrip(" ")
            tokens = encoded.head + self._chat.complete(encoded, lead)
            self._check_fits(len(tokens) + 1)
            limit = min(request.max_tokens, self.context_size - len(tokens))
            logits, cached = self._reader.read(tokens, encoded.fixed, cancel, limit)
            start = self._vocabulary.plain(request.likely_start)
            follower = Follower(request.wording, self._vocabulary, lead, request.stop) if request.wording else None
            reply = self._tokens(logits, limit, tokens[encoded.fixed :], start, follower)
            written = self._write(reply, request.stop, cancel)
        text = written.text.removeprefix(" ") if lead != request.prompt.lead else written.text
        return replace(written, text=text, usage=written.usage + Usage(len(tokens), cached))

    def count(self, text: str) -> int:
        with self._serving(None):
            return len(self._vocabulary.plain(text))

    def time_tokens(self, depth: int, prompt: int, reply: int, scratch: Path) -> Timing:
        """Read and write as `generate` does, after a prefix of `depth` tokens that is cached in `scratch`.

        The tokens are random, as llama-bench's are. None is guessed, and none ends the reply.
        """
        with self._serving(None):
            self._check_fits(depth + prompt + reply)
            tokens = tuple(Random(0).choices(range(self._vocabulary.size), k=depth + prompt))
            own, self._reader = self._reader, Reader(self._engine, PrefixStore(scratch, self._engine, self._model.path))
            try:
                self._reader.prepare(tokens[:depth], prompt, reply)
                started = time.perf_counter()
                logits, _ = self._reader.read(tokens, depth, None, reply)
                first = time.perf_counter()
                for token in self._tokens(logits, reply + 1):
                    self._vocabulary.spell(token)
                return Timing(first - started, time.perf_counter() - first)
            finally:
                self._reader = own
                own.forget()
                self._engine.make_room()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._engine.close()

    def _tokens(
        self, logits: Logits, limit: int, source: Tokens = (), start: Tokens = (), follower: Follower | None = None
    ) -> Iterator[int]:
        """The likeliest token, again and again. Where they copy from `source`, several are checked at a time."""
        written: list[int] = []
        known = [logits]
        while len(written) < limit:
            if not known:
                guesses = guess(source, written, start)[: limit - len(written) - 1] if self._engine.rewinds else ()
                guesses = follower.allowed(guesses) if follower else guesses
                known = self._reader.check(written[-1], guesses) if guesses else [self._reader.append(written[-1])]
            written.append(follower.pick(known.pop(0)) if follower else int(known.pop(0).argmax()))
            yield written[-1]

    def _write(self, tokens: Iterator[int], stop: tuple[str, ...], cancel: Event | None) -> Generation:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")  # a token may end in the middle of a character
        text, count = "", 0
        for count, token in enumerate(tokens, 1):
            check_cancelled(cancel)
            if self._vocabulary.ends_reply(token):
                return Generation(text, True, Usage(generated=count))
            if not self._vocabulary.is_control(token):
                text += decoder.decode(self._vocabulary.spell(token))
            if ends := [(text.index(ending), ending) for ending in stop if ending and ending in text]:
                end, ending = min(ends)
                return Generation(text[:end], True, Usage(generated=count), ending)
        return Generation(text, False, Usage(generated=count))

    @cached_property
    def _endings(self) -> list[int]:
        """The tokens with which the model would end an option: the end of its turn, or of the line."""
        return sorted({*self._vocabulary.reply_endings(), *self._vocabulary.plain("\n")[-1:]})

    @contextmanager
    def _serving(self, cancel: Event | None) -> Iterator[None]:
        while not self._lock.acquire(timeout=0.05):
            check_cancelled(cancel)
        try:
            if self._closed:
                raise ModelError("The model has been closed.")
            check_cancelled(cancel)
            yield
        finally:
            self._lock.release()

    def _check_size(self, prompt: Prompt, option: str = "") -> None:
        """Refuse a huge text before spending time on tokenising it."""
        size = sum(len(message.content) for message in prompt.prefix + prompt.turns) + len(prompt.lead + option)
        if size > self.context_size * _MAX_CHARACTERS_PER_TOKEN:
            raise ModelError(
                f"The prompt is too long: {size:,} characters, for a context of {self.context_size:,} tokens."
            )

    def _check_fits(self, length: int) -> None:
        if length > self.context_size:
            raise ModelError(f"The prompt is too long: {length:,} tokens, for a context of {self.context_size:,}.")


def _start_engine(path: Path, context_size: int, settings: Settings) -> Engine:
    if settings.gpu_layers and llama.gpu_available():
        engine = None
        try:
            engine = Engine(path, context_size, gpu=True, tuned=settings)
            engine.feed([Run(0, 0, (0,))])  # some drivers fail only once they are given work
            engine.clear()
            return engine
        except ModelError:
            if engine is not None:
                engine.close()
    return Engine(path, context_size, gpu=False, tuned=settings)
