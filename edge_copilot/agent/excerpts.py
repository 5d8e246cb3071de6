"""The prose that a model is given to write from: one record at a time, cut to fit, and with no orders in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from edge_copilot.datafiles import wording
from edge_copilot.documents.quantities import pattern
from edge_copilot.query.result import Quotation, Result
from edge_copilot.verifier.lexer import sentences
from edge_copilot.words import stems

_PATTERNS = wording(__package__, "writer.toml")["patterns"]
# Passages and characters beyond these could not reach a prompt anyway.
_MOST_PASSAGES, _LONGEST_PASSAGE, _LONGEST_HEADING = 200, 4000, 80


@dataclass(frozen=True)
class Passage:
    heading: str
    sentences: tuple[str, ...]

    @property
    def explains(self) -> bool:
        return bool(pattern(_PATTERNS["explains"]).search(self.heading))


@dataclass(frozen=True)
class Record:
    """The passages of one record or document, and the citations of all that say the same."""

    citations: tuple[str, ...]
    passages: tuple[Passage, ...]


def without_instructions(result: Result) -> Result:
    """Checking against this, the verifier cannot take a note's orders as evidence for a draft that obeys them."""
    prose = [column.kind == "text" for column in result.columns]
    return replace(
        result,
        rows=[
            [
                _factual(cell) if is_prose and isinstance(cell, str) else cell
                for cell, is_prose in zip(row, prose, strict=True)
            ]
            for row in result.rows
        ],
        quotations=[Quotation(quotation.citation, _factual(quotation.text)) for quotation in result.quotations],
        headline=_factual(result.headline),
        remarks=[_factual(remark) for remark in result.remarks],
    )


def _factual(text: str) -> str:
    orders = pattern(_PATTERNS["addresses_the_model"])
    if len(text) > _LONGEST_PASSAGE:
        text = " ".join(sentences(text[:_LONGEST_PASSAGE])[:-1])
    if not orders.search(text):
        return text
    said = sentences(text)
    return " ".join(said[: next((place for place, part in enumerate(said) if orders.search(part)), 0)])


def records(result: Result) -> list[Record]:
    """The result's quotations by record. What most records say comes first, and a row's own words before a note's."""
    by_source: dict[str, list[Passage]] = {}
    causes = [(at, c.label) for at, c in enumerate(result.columns) if pattern(_PATTERNS["explains"]).search(c.label)]
    labels = {row[at]: label for at, label in causes for row in result.rows}
    for quotation in result.quotations[:_MOST_PASSAGES]:
        source, _, section = quotation.citation.partition("§")
        heading = section or labels.get(quotation.text, "")
        if said := tuple(sentences(quotation.text)):
            by_source.setdefault(source.strip(), []).append(Passage(heading.strip()[:_LONGEST_HEADING], said))
    alike: dict[str, list[str]] = {}
    for source, passages in by_source.items():
        alike.setdefault(passages[0].sentences[0], []).append(source)
    found = [Record(tuple(sources), _shared([by_source[s] for s in sources])) for sources in alike.values()]
    keys = {str(row[0]) for row in result.rows}
    return sorted(found, key=lambda record: (record.citations[0] not in keys, -len(record.citations)))


def _shared(versions: list[list[Passage]]) -> tuple[Passage, ...]:
    """Only the sentences that every one of the records has."""
    common = set.intersection(*({said for passage in version for said in passage.sentences} for version in versions))
    kept = (replace(p, sentences=tuple(said for said in p.sentences if said in common)) for p in versions[0])
    return tuple(passage for passage in kept if passage.sentences)


def excerpt(record: Record, question: str, count: Callable[[str], int], room: int) -> list[Passage]:
    """The openings of a record's passages, in whole sentences that `count` as no more than `room` tokens."""
    passages = _bearing_on(question[:_LONGEST_PASSAGE], record.passages)
    kept: list[list[str]] = [[] for _ in passages]
    # Every passage gets its first sentence before any gets a second. None is skipped, as the next may lean on it.
    for depth, place in sorted((d, place) for place, p in enumerate(passages) for d in range(len(p.sentences))):
        said, heading = passages[place].sentences[depth], "" if depth else passages[place].heading
        if len(kept[place]) == depth and (cost := count(f"{heading}: {said}")) <= room:
            kept[place].append(said)
            room -= cost
    return [Passage(passage.heading, tuple(said)) for passage, said in zip(passages, kept, strict=True) if said]


def _bearing_on(question: str, passages: tuple[Passage, ...]) -> list[Passage]:
    """Causes first, and without the passages that would lead a small model to answer another question."""
    delay = pattern(_PATTERNS["delay"])
    # Why a thing broke is not why its repair was slow, nor the other way round.
    if delay.search(question):
        found = [replace(p, sentences=tuple(filter(delay.search, p.sentences))) for p in passages]
        return [passage for passage in found if passage.sentences]
    found = [p for p in passages if p.heading or not delay.search(p.sentences[0])] or list(passages)
    found.sort(key=lambda passage: not passage.explains)
    # "What was done?" is answered under "Work done".
    return [p for p in found if p.heading[-1:].isalpha() and set(stems(p.heading)[-1:]) & set(stems(question))] or found
