"""The model, for the length of one answer. Without one, or if it fails or is stopped, code goes on alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event

from edge_models.requests import Cancelled, Choose, Generate, Generation, Message, ModelError, Prompt, Runtime, Usage

from edge_copilot.agent.rewording import Kept
from edge_copilot.datafiles import wording
from edge_copilot.packs import Pack
from edge_copilot.query.result import Result

# The budget of steps for one message, and the most characters of anyone's words in one request.
MOST_REQUESTS, MOST_CHARACTERS = 6, 500
_REPLY_TOKENS, _MOST_TERMS = 12, 48


def examples(name: str) -> tuple[tuple[Message, ...], dict[str, str]]:
    """A prompt's fixed prefix, and its other wording."""
    prompt = wording(__package__, "prompts.toml")[name]
    shots = [
        message
        for said, reply in prompt["examples"]
        for message in (Message("user", said), Message("assistant", reply))
    ]
    return (Message("system", prompt["instruction"]), *shots), prompt


def rewriter(pack: Pack) -> tuple[Message, ...]:
    """The prefix that asks for a plainer question, in a pack's main words."""
    topics = [topic for topic in pack.topics.values() if (topic.words or topic.entity) and not topic.rule]
    fields = [field for topic in topics for field in topic.fields.values() if field.words and not field.fact]
    values = [value.replace("_", " ") for field in fields if len(field.values) < 3 for value in field.values]
    words = dict.fromkeys([*(next(iter(t.words), t.noun) for t in topics), *values, *(f.words[0] for f in fields)])
    (instruction, *shots), _ = examples("plainer")
    return Message("system", instruction.content.format(vocabulary=", ".join(list(words)[:_MOST_TERMS]))), *shots


class Helper:
    def __init__(self, runtime: Callable[[], Runtime | None], cancel: Event | None = None) -> None:
        self._runtime, self._cancel = runtime, cancel
        self.usage, self._requests = Usage(), 0
        self.failure = ""
        self.drafts = self.drafts_refused = 0

    def weigh(self, prefix: tuple[Message, ...], request: str, options: Sequence[str]) -> dict[str, float] | None:
        """How likely the model finds each reply, or None if it can't be asked."""
        with self._going_on():
            if runtime := self._for(request):
                choice = runtime.choose(Choose(_prompt(prefix, request), tuple(options)), self._cancel)
                self.usage += choice.usage
                return dict(zip(options, choice.probabilities, strict=True))
        return None

    def reply(self, prefix: tuple[Message, ...], request: str, tokens: int = _REPLY_TOKENS) -> str:
        """A few words, for code to read. They are never shown as they stand."""
        return _whole_part(self._generated(request, Generate(_prompt(prefix, request), tokens, ("\n",))))

    def rewritten(self, prefix: tuple[Message, ...], request: str, tokens: int, kept: Kept) -> str:
        """As `reply`, where only the middle is wanted: once the model is back among the kept words, it is stopped."""
        stop = ("\n", *filter(None, [kept.rejoining]))
        written = self._generated(request, Generate(_prompt(prefix, request), tokens, stop, kept.start))
        return written.text + kept.end if written and written.stopped_at in stop[1:] else _whole_part(written)

    def summary(self, question: str, result: Result, *, verified: bool = True) -> str:
        """A few sentences that the verifier has passed, or none."""
        from edge_copilot.agent.writer import write  # the verifier takes a tenth of a second to import

        with self._going_on():
            if runtime := self._runtime():
                written = write(question, result, runtime, self._cancel, verified=verified)
                self.drafts += written.drafts
                self.drafts_refused += written.refused
                self.usage += written.usage
                return written.text
        return ""

    def warm_up(self, pack: Pack | None) -> None:
        """Load the model and the prefixes that unknown words need, which takes seconds the first time."""
        self.reply(examples("synonyms")[0], "-", 1)
        if pack:
            self.reply(rewriter(pack), "-", 1)

    def _generated(self, request: str, asked: Generate) -> Generation | None:
        with self._going_on():
            if runtime := self._for(request):
                written = runtime.generate(asked, self._cancel)
                self.usage += written.usage
                return written
        return None

    def _for(self, request: str) -> Runtime | None:
        self._requests += 1
        return self._runtime() if self._requests <= MOST_REQUESTS and len(request) <= MOST_CHARACTERS else None

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        try:
            yield
        except Cancelled:
            pass
        except ModelError as error:
            self.failure = str(error)


def _whole_part(written: Generation | None) -> str:
    if written is None:
        return ""
    return written.text if written.finished else written.text.rpartition(",")[0]


def _prompt(prefix: tuple[Message, ...], request: str) -> Prompt:
    return Prompt(prefix, (Message("user", request),))
