"""Facts that exist only in prose, read by the pack's patterns, each with its quotation."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from edge_copilot.documents.outline import PROTOCOL, plain, split_sections, table_cells
from edge_copilot.documents.quantities import NUMBER, dates_in, number, pattern
from edge_copilot.packs.schema import Fact, Pack

Value = str | float | bool
_BREAK = re.compile(r"[.!?]\**\s|\n\s*(?:\n|[-|#]|\d+\. |\*\*[A-Z])")


def sentence_around(text: str, position: int) -> str:
    start = max(0, position - 300)
    for match in _BREAK.finditer(text, start, position):
        start = match.end()
    end = _BREAK.search(text, position)
    return plain(text[start : end.start() + 1 if end else None]).lstrip("-| ")


def sentences_with(cues: tuple[str, ...], text: str, lowered: str) -> Iterator[str]:
    # Looking for a plain word first is many times quicker than running each pattern over each report.
    for cue in cues:
        position = lowered.find(cue)
        while position >= 0:
            yield sentence_around(text, position)
            position = lowered.find(cue, position + len(cue))


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return pattern(source.replace("{number}", f"({NUMBER})"))


@lru_cache(maxsize=20_000)
def in_sentence(fact: Fact, sentence: str) -> Value | None:
    if fact.unless and _compiled(fact.unless).search(sentence):
        return None
    for source in fact.patterns:
        if match := _compiled(source).search(sentence):
            if fact.type == "date":
                return next((day.value for day in dates_in(match[1]) if day.unit == "date"), None)
            return True if fact.type == "bool" else number(match[1]) if fact.type == "number" else match[1]
    return None


def says(fact: Fact, text: str) -> bool:
    """Whether any clause of a short text fits the fact's patterns."""
    return any(in_sentence(fact, clause) is not None for clause in re.split(r"[.;]\s", text))


def checked(report: str | None, passage: str | None) -> bool | None:
    """What a report's own table says of the protocol that a passage lays down: met, not met, or neither."""
    protocol = PROTOCOL.search(passage or "")
    for line in (report or "").splitlines() if protocol else ():
        if protocol and line.startswith("|") and (cells := table_cells(line))[0] == protocol[0] and len(cells) > 1:
            return {"met": True, "not met": False}.get(cells[1].lower())
    return None


def read_facts(pack: Pack, shelf: str, text: str) -> Iterator[tuple[str, Value, str]]:
    """The name, value and quotation of each fact that the text gives."""
    facts = [fact for fact in pack.facts.values() if fact.shelf == shelf]
    if not facts:
        return
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = "".join(letter.lower()[0] for letter in text)
    sections = split_sections(text)
    for fact in facts:
        if fact.section:
            body = next((body for heading, body in sections if pattern(fact.section).search(heading)), "").strip()
            if body and fact.type == "table":
                yield fact.name, json.dumps([table_cells(line) for line in body.split("\n") if line[:1] == "|"][2:]), ""
            elif body:
                yield fact.name, plain(body), ""
            continue
        for sentence in sentences_with(fact.cues, text, lowered):
            if (value := in_sentence(fact, sentence)) is not None:
                yield fact.name, value, sentence
                break
