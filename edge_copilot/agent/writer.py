"""A few sentences by the model about a result's prose. Nothing that the verifier refuses is returned."""

from dataclasses import dataclass, field
from threading import Event

from edge_models import Generate, Message, Prompt, Runtime, Usage, Wording

from edge_copilot.agent.abridging import abridgements
from edge_copilot.agent.excerpts import Passage, Record, excerpt, records, without_instructions
from edge_copilot.datafiles import wording
from edge_copilot.query.result import Result
from edge_copilot.verifier import verify
from edge_copilot.verifier.lexer import sentences

_PROMPT = wording(__package__, "writer.toml")
# In tokens. Reading 100 costs about a second on two cores.
_RECORD, _QUESTION, _REASONS, _REPLY = 170, 60, 60, 72
_PER_MESSAGE, _OPENING = 8, 12
_MOST_SENTENCES, _MOST_DRAFTS, _MOST_CITED = 3, 2, 4


@dataclass
class Written:
    """`text` is empty when no draft passed. `refusals` holds the verifier's reasons, which may quote a draft."""

    text: str = ""
    usage: Usage = field(default_factory=Usage)
    refusals: list[str] = field(default_factory=list)
    drafts: int = 0
    refused: int = 0


def write(
    question: str, result: Result, runtime: Runtime, cancel: Event | None = None, *, verified: bool = True
) -> Written:
    """Answer from the result's quotations. A refused draft goes back once, with the reasons.

    Each of several records gets a request and a sentence of its own, and code cites it. Shown several at once, a small
    model gives one's cause to another. `verified` is turned off only by benchmarks.
    """
    writer = _Writer(question, without_instructions(result), runtime, cancel, verified)
    found = records(writer.result)
    several = sum(len(record.citations) for record in found) > 1
    said = [text for record in found[:_MOST_SENTENCES] for text in writer.about(record, cited=several)]
    writer.written.text = " ".join(said)
    return writer.written


class _Writer:
    def __init__(self, question: str, result: Result, runtime: Runtime, cancel: Event | None, verified: bool) -> None:
        self.result, self.written = result, Written()
        self._runtime, self._cancel, self._verified = runtime, cancel, verified
        self._question, self._prefix = self._clipped(question, _QUESTION), _prefix()
        fixed = sum(runtime.count(message.content) + _PER_MESSAGE for message in self._prefix)
        wrapping = runtime.count(" ".join(_PROMPT["wording"].values())) + 4 * _PER_MESSAGE + _OPENING
        self._room = min(_RECORD, runtime.context_size - fixed - wrapping - _QUESTION - _REASONS - 2 * _REPLY)

    def about(self, record: Record, *, cited: bool) -> list[str]:
        passages = excerpt(record, self._question, self._runtime.count, self._room)
        if not passages:
            return []
        turns: tuple[Message, ...] = (_request("\n".join(map(_labelled, passages)), self._question),)
        lead, allowed = "", abridgements(passages)
        for _ in range(_MOST_DRAFTS):
            draft, said = self._draft(turns, lead, allowed)
            said = [_with_citations(text, record) for text in said[:1]] if cited else said[:_MOST_SENTENCES]
            kept, reasons = _supported_opening(said, self.result) if self._verified else (said, [])
            self.written.refusals += reasons
            self.written.refused += bool(reasons)
            if kept or not reasons:
                return kept
            again = _PROMPT["wording"]["again"].format(reasons=self._clipped(" ".join(reasons), _REASONS))
            turns += Message("assistant", self._clipped(draft, _REPLY)), Message("user", again)
            # Told only the reasons, a small model repeats its draft. Started on the record's words, it keeps to them.
            words = _standing_alone(passages[0].sentences[0]).rstrip(". ").split()
            lead = self._clipped(" ".join(words[:3]), _OPENING)
        return []

    def _draft(self, turns: tuple[Message, ...], lead: str, allowed: Wording) -> tuple[str, list[str]]:
        """The model's reply, and its whole sentences."""
        request = Generate(Prompt(self._prefix, turns, lead), _REPLY, ("\n",), wording=allowed)
        reply = self._runtime.generate(request, self._cancel)
        self.written.usage += reply.usage
        self.written.drafts += 1
        said = sentences(lead + reply.text)
        return lead + reply.text, list(dict.fromkeys(map(_standing_alone, said if reply.finished else said[:-1])))

    def _clipped(self, text: str, tokens: int) -> str:
        text = " ".join(text[: tokens * 12].split())
        while self._runtime.count(text) > tokens:
            text = text[: len(text) * 3 // 4]
        return text


def _supported_opening(said: list[str], result: Result) -> tuple[list[str], list[str]]:
    """The sentences before the first that is refused. Later ones may lean on that one, so they go with it."""
    for count in range(1, max(1, len(said)) + 1):
        verdict = verify(" ".join(said[:count]), result)
        if not verdict.supported:
            return said[: count - 1], verdict.reasons
    return said, []


def _standing_alone(sentence: str) -> str:
    """A semicolon also parts sentences, and leaves them with no full stop or no capital."""
    ended = sentence.rstrip('"”').endswith((".", "!", "?"))
    return sentence[0].upper() + sentence[1:] + ("" if ended else ".")


def _with_citations(sentence: str, record: Record) -> str:
    citations = ", ".join(record.citations[-_MOST_CITED:])
    return str(_PROMPT["wording"]["cited"].format(sentence=sentence.rstrip(".!"), citations=citations))


def _labelled(passage: Passage) -> str:
    text = " ".join(map(_standing_alone, passage.sentences))
    return f"{passage.heading}: {text}" if passage.heading[:1].isalpha() else text


def _request(record: str, question: str) -> Message:
    return Message("user", _PROMPT["wording"]["request"].format(record=record, question=question))


def _prefix() -> tuple[Message, ...]:
    shown = ((_request(e["record"], e["question"]), Message("assistant", e["answer"])) for e in _PROMPT["examples"])
    return Message("system", _PROMPT["system"]), *(message for pair in shown for message in pair)
