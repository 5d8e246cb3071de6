"""A few sentences by the model about a result's prose. Nothing that the verifier refuses is returned."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from threading import Event

from edge_models import Generate, Message, Prompt, Runtime, Usage

from edge_copilot.datafiles import wording
from edge_copilot.documents.quantities import pattern
from edge_copilot.query.result import Quotation, Result
from edge_copilot.verifier import verify
from edge_copilot.verifier.lexer import sentences
from edge_copilot.words import stems

_PROMPT = wording(__package__, "writer.toml")
# In tokens. Reading 100 costs about a second on two cores.
_RECORDS, _QUESTION, _REASONS, _REPLY = 170, 60, 60, 56
_PER_MESSAGE, _OPENING = 8, 12
_MOST_SENTENCES, _MOST_DRAFTS = 3, 2
# Passages and characters beyond these could not reach the prompt anyway.
_MOST_PASSAGES, _LONGEST_PASSAGE = 40, 4000


@dataclass(frozen=True)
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
    """Answer from the result's quotations, or else its text cells. A refused draft goes back once, with the reasons.

    `verified` is turned off only by the benchmark, to show what the verifier is worth.
    """
    trusted, prefix = _without_instructions(result), _prefix()
    fixed = sum(runtime.count(message.content) + _PER_MESSAGE for message in prefix)
    wrapping = runtime.count(" ".join(_PROMPT["wording"].values())) + 4 * _PER_MESSAGE + _OPENING
    room = min(_RECORDS, runtime.context_size - fixed - wrapping - _QUESTION - _REASONS - 2 * _REPLY)
    records = _records(question, trusted, runtime, room)
    if not records:
        return Written()
    turns: tuple[Message, ...] = (_request(records, _clipped(question, runtime, _QUESTION)),)
    lead = _PROMPT["wording"]["several"] if "\n" in records and _sources(trusted) > 1 else ""
    usage, refusals = Usage(), list[str]()
    for drafts in range(1, _MOST_DRAFTS + 1):
        draft = runtime.generate(Generate(Prompt(prefix, turns, lead), _REPLY, stop=("\n",)), cancel)
        draft = replace(draft, text=lead + draft.text)
        usage += draft.usage
        if not verified:
            return Written(draft.text, usage, drafts=drafts)
        said = list(dict.fromkeys(sentences(draft.text)))
        text, reasons = _supported_opening((said if draft.finished else said[:-1])[:_MOST_SENTENCES], trusted)
        refusals += reasons
        if text:
            return Written(text, usage, refusals, drafts, drafts - (not reasons))
        again = _PROMPT["wording"]["again"].format(reasons=_clipped(" ".join(reasons), runtime, _REASONS))
        turns += Message("assistant", _clipped(draft.text, runtime, _REPLY)), Message("user", again)
        # Told only the reasons, a small model repeats its draft. Started on the records' own words, it keeps to them.
        lead = lead or _clipped(_opening(records), runtime, _OPENING)
    return Written("", usage, refusals, _MOST_DRAFTS, _MOST_DRAFTS)


def _supported_opening(said: list[str], result: Result) -> tuple[str, list[str]]:
    """The sentences before the first that is refused. Later ones may lean on that one, so they go with it."""
    for count in range(1, max(1, len(said)) + 1):
        verdict = verify(" ".join(said[:count]), result)
        if not verdict.supported:
            return " ".join(said[: count - 1]), verdict.reasons
    return " ".join(said), []


def _opening(records: str) -> str:
    """The first words of the first record's last field."""
    return " ".join(records.partition("\n")[0].rpartition(": ")[2].split()[:3])


def _request(records: str, question: str) -> Message:
    return Message("user", _PROMPT["wording"]["request"].format(records=records, question=question))


def _prefix() -> tuple[Message, ...]:
    shown = ((_request(e["records"], e["question"]), Message("assistant", e["answer"])) for e in _PROMPT["examples"])
    return Message("system", _PROMPT["system"]), *(message for pair in shown for message in pair)


def _clipped(text: str, runtime: Runtime, tokens: int) -> str:
    text = " ".join(text[: tokens * 12].split())
    while runtime.count(text) > tokens:
        text = text[: len(text) * 3 // 4]
    return text


def _without_instructions(result: Result) -> Result:
    """Checking against this, the verifier cannot take a note's orders as evidence for a draft that obeys them."""
    orders = pattern(_PROMPT["patterns"]["addresses_the_model"])

    def factual(text: str) -> str:
        if len(text) > _LONGEST_PASSAGE:
            text = " ".join(sentences(text[:_LONGEST_PASSAGE])[:-1])
        if not orders.search(text):
            return text
        said = sentences(text)
        return " ".join(said[: next((place for place, part in enumerate(said) if orders.search(part)), 0)])

    prose = [column.kind == "text" for column in result.columns]
    return replace(
        result,
        rows=[
            [
                factual(cell) if is_prose and isinstance(cell, str) else cell
                for cell, is_prose in zip(row, prose, strict=True)
            ]
            for row in result.rows
        ],
        quotations=[Quotation(quotation.citation, factual(quotation.text)) for quotation in result.quotations],
        headline=factual(result.headline),
        remarks=[factual(remark) for remark in result.remarks],
    )


def _sources(result: Result) -> int:
    return len({quotation.citation.partition("§")[0] for quotation in result.quotations}) or len(result.rows)


def _passages(result: Result) -> Iterator[tuple[str, str]]:
    """Each passage with its label. An id costs tokens, so it is given only where there are several."""
    several = _sources(result) > 1
    for quotation in result.quotations:
        source, _, heading = quotation.citation.partition("§")
        yield f"{source if several else ''}{heading}".strip(), quotation.text
    quoted = {quotation.text for quotation in result.quotations}
    for row in result.rows[:_MOST_PASSAGES]:
        cells = [(c.label, cell) for c, cell in zip(result.columns, row, strict=True) if c.kind == "text" and cell]
        if text := "; ".join(f"{label}: {cell}" for label, cell in cells if cell not in quoted):
            yield str(row[0]) if several else "", text


def _records(question: str, result: Result, runtime: Runtime, room: int) -> str:
    """Whole sentences, as many as fit, from the passages that explain or that share most words with the question."""
    asked, explains = set(stems(question[:_LONGEST_PASSAGE])), pattern(_PROMPT["patterns"]["explains"])
    passages = [(label[:80], text) for label, text in _passages(result)][:_MOST_PASSAGES]
    passages.sort(key=lambda p: (not explains.search(f"{p[0]} {p[1][:120]}"), -len(asked.intersection(stems(p[1])))))
    # "What was done?" is answered under "Work done", and other sections only lead a small model astray.
    passages = [p for p in passages if asked.intersection(stems(p[0])[-1:]) and p[0][-1].isalpha()] or passages
    kept: dict[int, str] = {}
    parts = [sentences(text) for _, text in passages]
    # Every passage gets its first sentence before any gets a second.
    for depth, place in sorted((depth, place) for place, said in enumerate(parts) for depth in range(len(said))):
        label = passages[place][0]
        addition = parts[place][depth] if depth or not label else f"{label}: {parts[place][depth]}"
        if (place in kept or not depth) and (cost := runtime.count(addition) + 1) <= room:
            kept[place] = f"{kept.get(place, '')} {addition}".strip()
            room -= cost
    return "\n".join(kept[place] for place in sorted(kept))
