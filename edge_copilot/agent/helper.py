"""The model, for the length of one answer. Without one, or once stopped, code goes on alone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event

from edge_models.requests import Cancelled, Choose, Generate, Message, Prompt, Runtime, Usage

from edge_copilot.agent.writer import write
from edge_copilot.datafiles import wording
from edge_copilot.query.result import Result

# The budget of steps for one message, and the most characters of anyone's words in one request.
MOST_REQUESTS, MOST_CHARACTERS = 6, 500
_REPLY_TOKENS = 12


def examples(name: str) -> tuple[tuple[Message, ...], dict[str, str]]:
    """A prompt's fixed prefix, and its other wording."""
    prompt = wording(__package__, "prompts.toml")[name]
    shots = [
        message
        for said, reply in prompt["examples"]
        for message in (Message("user", said), Message("assistant", reply))
    ]
    return (Message("system", prompt["instruction"]), *shots), prompt


def warm_up(runtime: Runtime) -> None:
    """Have the prefix that most questions use worked out and kept, which takes seconds the first time."""
    runtime.generate(Generate(_prompt(examples("synonyms")[0], "-"), 1))


class Helper:
    def __init__(self, runtime: Callable[[], Runtime | None], cancel: Event | None = None) -> None:
        self._runtime, self._cancel = runtime, cancel
        self.usage, self._requests = Usage(), 0

    def weigh(self, prefix: tuple[Message, ...], request: str, options: Sequence[str]) -> dict[str, float] | None:
        """How likely the model finds each reply, or None if it can't be asked."""
        if runtime := self._for(request):
            with suppress(Cancelled):
                choice = runtime.choose(Choose(_prompt(prefix, request), tuple(options)), self._cancel)
                self.usage += choice.usage
                return dict(zip(options, choice.probabilities, strict=True))
        return None

    def reply(self, prefix: tuple[Message, ...], request: str) -> str:
        """A few words, for code to read. They are never shown as they stand."""
        if runtime := self._for(request):
            with suppress(Cancelled):
                written = runtime.generate(Generate(_prompt(prefix, request), _REPLY_TOKENS, ("\n",)), self._cancel)
                self.usage += written.usage
                return written.text if written.finished else written.text.rpartition(",")[0]
        return ""

    def _for(self, request: str) -> Runtime | None:
        self._requests += 1
        return self._runtime() if self._requests <= MOST_REQUESTS and len(request) <= MOST_CHARACTERS else None

    def summary(self, question: str, result: Result) -> str:
        """A few sentences that the verifier has passed, or none."""
        if runtime := self._runtime():
            with suppress(Cancelled):
                written = write(question, result, runtime, self._cancel)
                self.usage += written.usage
                return written.text
        return ""


def _prompt(prefix: tuple[Message, ...], request: str) -> Prompt:
    return Prompt(prefix, (Message("user", request),))
