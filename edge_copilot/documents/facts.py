"""Facts that exist only in prose, read by the pack's patterns, each with its quotation."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from edge_copilot.documents.outline import PROTOCOL, plain, split_sections, table_cells
from edge_copilot.documents.quantities import NUMBER, convert, dates_in, number, pattern, spellings
from edge_copilot.packs.schema import Fact, Pack

Value = str | float | bool
_UNITS = spellings({})
# Its first two cells. Starting from a line break, where `^` would do, lets the search leap from line to line.
_PROTOCOL_LINE = pattern(rf"\n(\|[ *]*{PROTOCOL.pattern}[ *]*\|[^|\n]*)")
_CLAUSE_END = re.compile(r"[,;] | but | \(| [-–—] ")
_BREAK = re.compile(
    r"[.!?\n](?:(?<!\n)(?<!\bCo\.)(?<!\bInc\.)(?<!\bNo\.)\**\s|(?<=\n)\s*(?:\n|[-|#]|\d+\. |\*\*[A-Z]))"
)


def sentence_around(text: str, position: int) -> str:
    start = max(0, position - 300)
    start = max(
        start,
        text.rfind("\n-", start, position),
        text.rfind("\n|", start, position),
        text.rfind("\n\n", start, position),
    )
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
    quantity = f"({NUMBER}|an?(?= ))[ -]?(?P<unit>{'|'.join(map(re.escape, _UNITS))})(?!\\w)"
    return pattern(source.replace("{number}", f"({NUMBER})").replace("{quantity}", quantity))


@lru_cache(maxsize=20_000)
def in_sentence(fact: Fact, sentence: str) -> Value | None:
    for source in fact.patterns:
        if match := _compiled(source).search(sentence):
            # What follows in another clause denies nothing: "smelled smoke, but could not find the fire".
            end = _CLAUSE_END.search(sentence, match.end())
            if not (fact.unless and _compiled(fact.unless).search(sentence[: end.start() if end else None])):
                return _value(fact, match)
    return None


def _value(fact: Fact, match: re.Match[str]) -> Value | None:
    if fact.type == "bool":
        return True
    if fact.type == "date":
        return next((day.value for day in dates_in(match[1]) if day.unit == "date"), None)
    if fact.type == "number":
        amount = 1 if match[1].lower() in ("a", "an") else number(match[1])
        return convert(amount, _UNITS[match["unit"].lower()], fact.unit) if "unit" in match.re.groupindex else amount
    text = match[1]
    for old, new in fact.rewrite:
        text = pattern(old).sub(new, text)
    return text


def says(fact: Fact, text: str) -> bool:
    """Whether any clause of a short text fits the fact's patterns."""
    return any(in_sentence(fact, clause) is not None for clause in re.split(r"[.;!]\s+", text.replace("’", "'")))


def read_verdicts(report: str) -> dict[str, bool]:
    """Whether each protocol was met, by the lines of a report's own tables. One "not met" decides."""
    verdicts: dict[str, bool] = {}
    for protocol, result in map(_line_cells, _PROTOCOL_LINE.findall(f"\n{report}")):
        if result in ("met", "not met"):
            verdicts[protocol] = verdicts.get(protocol, True) and result == "met"
    return verdicts


@lru_cache(maxsize=1024)
def _line_cells(line: str) -> tuple[str, str]:
    cells = table_cells(line)
    return cells[0].strip(" *").upper(), cells[-1].lower()


@lru_cache(maxsize=4096)
def checked(verdicts: str, passage: str) -> bool | None:
    """What stored verdicts say of the protocol that a passage lays down: met, not met, or neither."""
    protocol = PROTOCOL.search(passage)
    return dict[str, bool](json.loads(verdicts)).get(protocol[0]) if protocol else None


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
        if fact.type == "verdicts":
            if verdicts := read_verdicts(text):
                yield fact.name, json.dumps(verdicts), ""
            continue
        if fact.section:
            wanted = pattern(fact.section).search
            body = next((body for heading, body in sections if wanted(heading.strip("*_ "))), "").strip()
            if body and fact.type == "table":
                yield fact.name, json.dumps([table_cells(line) for line in body.split("\n") if line[:1] == "|"][2:]), ""
            elif body:
                yield fact.name, plain(body), ""
            continue
        for sentence in sentences_with(fact.cues, text, lowered):
            if (value := in_sentence(fact, sentence)) is not None:
                yield fact.name, value, sentence
                break
