"""What a model can be asked. Requests are whole and serialisable, so a runtime may live in another process."""

from dataclasses import dataclass
from threading import Event
from typing import Literal, Protocol


class ModelError(Exception):
    """A model cannot be found, fetched, loaded or run. The message names the cause."""


class Cancelled(ModelError):
    """The caller stopped the request."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Prompt:
    """`prefix` is the same for many requests and is cached on disk. `lead` is forced as the start of the reply."""

    prefix: tuple[Message, ...]
    turns: tuple[Message, ...]
    lead: str = ""


@dataclass(frozen=True)
class Usage:
    """Token counts. `prompt` includes those that were `cached`."""

    prompt: int = 0
    cached: int = 0
    generated: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.prompt + other.prompt, self.cached + other.cached, self.generated + other.generated)


@dataclass(frozen=True)
class Choose:
    """Reply with exactly one of `options`, at temperature 0."""

    prompt: Prompt
    options: tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    """`probabilities` has one entry for each option, and sums to 1."""

    index: int
    probabilities: tuple[float, ...]
    usage: Usage


@dataclass(frozen=True)
class Wording:
    """The texts that a reply may be: the paths from state 0 to one of `ends`. A step is a state, a text and a state."""

    steps: tuple[tuple[int, str, int], ...]
    ends: tuple[int, ...]


@dataclass(frozen=True)
class Generate:
    """`likely_start` is a guess at how the reply begins. It forces nothing, and a right one saves time.

    With a `wording`, the reply keeps to it, counting the prompt's `lead`.
    """

    prompt: Prompt
    max_tokens: int = 96
    stop: tuple[str, ...] = ()
    likely_start: str = ""
    wording: Wording | None = None


@dataclass(frozen=True)
class Generation:
    """`finished` is false when `max_tokens` cut the text short. `stopped_at` is any `stop` that ended it."""

    text: str
    finished: bool
    usage: Usage
    stopped_at: str = ""


class Runtime(Protocol):
    @property
    def name(self) -> str:
        """The model's name as users see it, saying so if it is a stand-in."""

    @property
    def context_size(self) -> int: ...

    def choose(self, request: Choose, cancel: Event | None = None) -> Choice: ...

    def generate(self, request: Generate, cancel: Event | None = None) -> Generation: ...

    def count(self, text: str) -> int: ...

    def close(self) -> None: ...
