"""The model, for the length of one answer. Without one, or once stopped, code goes on alone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event

from edge_models.requests import Cancelled, Choose, Message, Prompt, Runtime, Usage

from edge_copilot.agent.writer import write
from edge_copilot.datafiles import wording
from edge_copilot.query.result import Result

# The budget of steps for one message, and the most characters of anyone's words in one request.
MOST_CHOICES, MOST_CHARACTERS = 10, 400


def examples(name: str, **values: str) -> tuple[tuple[Message, ...], dict[str, str]]:
    """A prompt's fixed prefix, and its other wording."""
    prompt = wording(__package__, "prompts.toml")[name]
    shots = [
        message
        for said, reply in prompt["examples"]
        for message in (Message("user", said), Message("assistant", reply))
    ]
    return (Message("system", prompt["instruction"].format(**values)), *shots), prompt


class Helper:
    def __init__(self, runtime: Callable[[], Runtime | None], cancel: Event | None = None) -> None:
        self._runtime, self._cancel = runtime, cancel
        self.usage, self._choices = Usage(), 0

    def weigh(self, prefix: tuple[Message, ...], request: str, options: Sequence[str]) -> dict[str, float] | None:
        """How likely the model finds each reply, or None if it can't be asked."""
        self._choices += 1
        if self._choices <= MOST_CHOICES and len(request) <= MOST_CHARACTERS and (runtime := self._runtime()):
            with suppress(Cancelled):
                choice = runtime.choose(
                    Choose(Prompt(prefix, (Message("user", request),)), tuple(options)), self._cancel
                )
                self.usage += choice.usage
                return dict(zip(options, choice.probabilities, strict=True))
        return None

    def summary(self, question: str, result: Result) -> str:
        """A few sentences that the verifier has passed, or none."""
        if runtime := self._runtime():
            with suppress(Cancelled):
                written = write(question, result, runtime, self._cancel)
                self.usage += written.usage
                return written.text
        return ""
