"""A runtime that answers from a script, for tests that need no model."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from threading import Event
from typing import TypeVar

from edge_models.requests import Cancelled, Choice, Choose, Generate, Generation, ModelError, Prompt, Usage

Picked = int | str | Mapping[str, float] | Choice
Written = str | Generation
_Reply = TypeVar("_Reply")


class ScriptedRuntime:
    """Each script is a function of the request, or replies to give in order. `requests` records what was asked.

    A choice is an option, its index, or weights by option. A token is a word.
    """

    def __init__(
        self,
        choose: Callable[[Choose], Picked] | Iterable[Picked] = (),
        generate: Callable[[Generate], Written] | Iterable[Written] = (),
        name: str = "scripted",
        context_size: int = 4096,
    ) -> None:
        self.name, self.context_size = name, context_size
        self.requests: list[Choose | Generate] = []
        self.closed = False
        self._choose: Callable[[Choose], Picked] = choose if callable(choose) else _in_order(choose)
        self._generate: Callable[[Generate], Written] = generate if callable(generate) else _in_order(generate)

    def choose(self, request: Choose, cancel: Event | None = None) -> Choice:
        usage = self._accept(request, cancel)
        picked = self._choose(request)
        if isinstance(picked, Choice):
            return picked
        if isinstance(picked, int):
            picked = request.options[picked]
        by_option = {picked: 1.0} if isinstance(picked, str) else picked
        if unknown := set(by_option) - set(request.options):
            raise AssertionError(f"The script chose {sorted(unknown)}, but the options are {request.options}.")
        weights = [by_option.get(option, 0.0) for option in request.options]
        index, total = weights.index(max(weights)), sum(weights)
        usage += Usage(generated=self.count(request.options[index]))
        return Choice(index, tuple(weight / total for weight in weights), usage)

    def generate(self, request: Generate, cancel: Event | None = None) -> Generation:
        usage = self._accept(request, cancel)
        written = self._generate(request)
        if isinstance(written, Generation):
            return written
        return Generation(written, True, usage + Usage(generated=self.count(written)))

    def count(self, text: str) -> int:
        return len(text.split())

    def close(self) -> None:
        self.closed = True

    def _accept(self, request: Choose | Generate, cancel: Event | None) -> Usage:
        if cancel is not None and cancel.is_set():
            raise Cancelled("The request was cancelled.")
        self.requests.append(request)
        length = self._length(request.prompt)
        if length > self.context_size:
            raise ModelError(f"The prompt is too long: {length:,} tokens, for a context of {self.context_size:,}.")
        return Usage(prompt=length)

    def _length(self, prompt: Prompt) -> int:
        return sum(self.count(message.content) for message in prompt.prefix + prompt.turns) + self.count(prompt.lead)


def _in_order(replies: Iterable[_Reply]) -> Callable[[object], _Reply]:
    queue = deque(replies)

    def next_reply(request: object) -> _Reply:
        if not queue:  # not a ModelError, which the code under test might handle
            raise AssertionError(f"The script has no reply left for {request}.")
        return queue.popleft()

    return next_reply
