"""The runtime over llama.cpp, in this process."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Event, Lock

from edge_models import llama
from edge_models.chat import Chat
from edge_models.choosing import common_start, weigh
from edge_models.library import Model
from edge_models.llama import Engine, Logits, Run, Tokens
from edge_models.prefixes import DEFAULT_LIMIT, PrefixStore
from edge_models.reader import Reader, check_cancelled
from edge_models.requests import Choice, Choose, Generate, Generation, ModelError, Prompt, Usage

CONTEXT_SIZE = 4096
_MAX_CHARACTERS_PER_TOKEN = 32


class LlamaRuntime:
    """Requests from several threads are served one at a time."""

    def __init__(
        self, model: Model, cache: Path, context_size: int = CONTEXT_SIZE, cache_limit: int = DEFAULT_LIMIT
    ) -> None:
        self._model = model
        self._lock = Lock()
        self._closed = False
        self._engine = _start_engine(model.path, context_size)
        self._vocabulary = self._engine.vocabulary
        try:
            self._chat = Chat(self._vocabulary)
            self._store = PrefixStore(cache, self._engine, model.path, cache_limit)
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

    def choose(self, request: Choose, cancel: Event | None = None) -> Choice:
        if not request.options:
            raise ModelError("There are no options to choose from.")
        with self._serving(cancel):
            self._check_size(request.prompt, max(request.options, key=len))
            encoded = self._chat.encode(request.prompt)
            options = [self._chat.complete(encoded, request.prompt.lead + option) for option in request.options]
            self._check_fits(len(encoded.head) + max(map(len, options)))
            forced = common_start(options)
            tokens = encoded.head + forced
            usage = Usage()

            def logits_after(paths: list[Tokens]) -> list[Logits]:
                nonlocal usage
                check_cancelled(cancel)
                if paths != [forced]:
                    return self._reader.explore([path[len(forced) :] for path in paths])
                logits, cached = self._reader.read(tokens, encoded.fixed, cancel)
                usage = Usage(len(tokens), cached)
                return [logits]

            probabilities = weigh(options, logits_after, self._endings)
        index = probabilities.index(max(probabilities))
        return Choice(index, tuple(probabilities), usage + Usage(generated=len(options[index]) - len(forced)))

    def generate(self, request: Generate, cancel: Event | None = None) -> Generation:
        """The text that follows the prompt's `lead`, without the lead."""
        with self._serving(cancel):
            self._check_size(request.prompt)
            encoded = self._chat.encode(request.prompt)
            # A space belongs to the next word's token, so the model has to write it itself.
            lead = request.prompt.lead.rstrip(" ")
            tokens = encoded.head + self._chat.complete(encoded, lead)
            self._check_fits(len(tokens) + 1)
            logits, cached = self._reader.read(tokens, encoded.fixed, cancel)
            limit = min(request.max_tokens, self.context_size - len(tokens))
            text, finished, count = self._write(logits, limit, request.stop, cancel)
        if lead != request.prompt.lead:
            text = text.removeprefix(" ")
        return Generation(text, finished, Usage(len(tokens), cached, count))

    def count(self, text: str) -> int:
        with self._serving(None):
            return len(self._vocabulary.plain(text))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._engine.close()

    def _write(self, logits: Logits, limit: int, stop: tuple[str, ...], cancel: Event | None) -> tuple[str, bool, int]:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")  # a token may end in the middle of a character
        text, count = "", 0
        while count < limit:
            check_cancelled(cancel)
            token = int(logits.argmax())
            count += 1
            if self._vocabulary.ends_reply(token):
                return text, True, count
            if not self._vocabulary.is_control(token):
                text += decoder.decode(self._vocabulary.spell(token))
            if ends := [text.index(ending) for ending in stop if ending and ending in text]:
                return text[: min(ends)], True, count
            if count < limit:
                logits = self._reader.append(token)
        return text, False, count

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


def _start_engine(path: Path, context_size: int) -> Engine:
    if llama.gpu_available():
        engine = None
        try:
            engine = Engine(path, context_size, gpu=True)
            engine.feed([Run(0, 0, (0,))])  # some drivers fail only once they are given work
            engine.clear()
            return engine
        except ModelError:
            if engine is not None:
                engine.close()
    return Engine(path, context_size, gpu=False)
