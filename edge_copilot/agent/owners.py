"""Whose a value is, where several fields of a topic have it or it is too slight to stand alone."""

from collections import defaultdict

from edge_copilot.agent.names import PARTIAL
from edge_copilot.agent.senses import Span
from edge_copilot.agent.tokens import ENGLISH, Token, keys
from edge_copilot.packs import Pack
from edge_copilot.query.plan import Compare

_GRAMMAR = ("join", "not", "only", "which", "compare", "quantity")


def _is_number(span: Span, pack: Pack) -> bool:
    return pack.topics[span.sense.topic].fields[span.sense.field].type == "number"


def _is_letter(text: str, tokens: list[Token], index: int) -> bool:
    """As in "got an A", which is no article."""
    token, before = tokens[index], tokens[index - 1]
    capital = text[token.start].isupper() and not text.isupper() and before.kind == "word"
    return index > 0 and token.word == "a" and (capital or before.word == "an")


def _stands_alone(tokens: list[Token], index: int) -> bool:
    """Whether it is too long to be grammar, or has nothing left to govern: "which are missing"."""
    word = tokens[index].word
    return len(word) > 3 and (word.isdigit() or all(token.kind == "mark" for token in tokens[index + 1 :]))


def _is_part(span: Span) -> bool:
    """Whether its words are only some of a value's."""
    condition = span.sense.condition
    longer = isinstance(condition, Compare) and len(keys(str(condition.value))) > span.end - span.start
    return span.sense.kind == "filter" and (span.sense.cost >= PARTIAL or longer)


def with_owned_values(spans: list[Span], text: str, tokens: list[Token], pack: Pack) -> list[Span]:
    """In a checklist, "failed" is said of the item that is named, and else of the result that lists show."""
    fields = [span for span in spans if span.sense.kind == "field"]
    values: dict[tuple[int, int, str], list[Span]] = defaultdict(list)
    for span in spans:
        if span.sense.kind == "filter" and span.sense.field:
            values[span.start, span.end, span.sense.topic].append(span)
    grammar = {(span.start, span.end) for span in spans if span.sense.kind in _GRAMMAR}
    # In "a rating of 4", the number is no thing's id.
    measured = {f.end + gap for f in fields for gap in (0, 1, 2) if _is_number(f, pack)}
    dropped = {
        span
        for span in spans
        if span.sense.kind == "entity" and span.start in measured and (span.start, span.end) in grammar
        if len(tokens[span.start].word) < 3
    }
    # Nor is a long id an amount, unless something is compared with it.
    ids = {span.end for span in spans if span.sense.kind == "entity" and len(tokens[span.end - 1].word) > 4}
    compared = {span.end for span in spans if span.sense.kind in ("compare", "between", "versus")}
    dropped |= {
        span
        for span in spans
        if span.sense.kind == "quantity" and span.end in ids and span.start not in compared and not span.sense.unit
        if tokens[span.start].word.isdigit()
    }
    # In "Kent county", the second word names the field of the first, and is no part of some other value.
    labels = {
        (field.start, field.end)
        for field in fields
        for (start, end, topic), rivals in values.items()
        if end == field.start or start == field.end
        if any((topic, rival.sense.field) == (field.sense.topic, field.sense.field) for rival in rivals)
    }
    dropped |= {s for s in spans if pack.inferred and _is_part(s) and (s.start, s.end) in labels}
    # Nor is it a value in "which county has".
    asking = {span.end for span in spans if span.sense.kind in ("which", "each") and pack.inferred}
    nouns = {span.start for span in spans if span.sense.kind in ("topic", "field", "filter")}
    asked = {(f.start, f.end) for f in fields if f.start in asking and f.end not in nouns and not _is_number(f, pack)}
    dropped |= {span for span in spans if span.sense.kind == "filter" and (span.start, span.end) in asked}
    amounts = {span.end for span in spans if span.sense.kind == "quantity" and span.sense.unit}
    for (start, end, topic), rivals in values.items():
        # A word for an extent is that in "40 ft high", and a value in "high risk".
        extents = [field for field in fields if (field.start, field.end) == (start, end) and _is_number(field, pack)]
        if extents and pack.inferred and tokens[start].word in ENGLISH["extents"].split():
            dropped.update(rivals if start in amounts else extents)
        gaps = {
            rival: min(gaps)
            for rival in rivals
            if (
                gaps := [
                    max(field.start - end, start - field.end)
                    for field in fields
                    if (field.sense.topic, field.sense.field) == (topic, rival.sense.field)
                    and (field.end <= start or end <= field.start)
                ]
            )
        }
        if end == start + 1 and _is_letter(text, tokens, start):
            dropped.update(span for span in spans if (span.start, span.end) == (start, end) and not span.sense.topic)
        elif (start, end) in grammar and end == start + 1 and not _stands_alone(tokens, start):
            # "A", "IN" and "5" are values only beside their field, as in "grade A" and "district is 5".
            dropped.update(rival for rival in rivals if gaps.get(rival, 9) > 1)
        elif len({rival.sense.field for rival in rivals}) > 1:
            shown = [name for name in pack.topics[topic].show if any(r.sense.field == name for r in rivals)]
            main = shown[0] if shown and set(ENGLISH["verdicts"].split()) & set(shown[0].split("_")) else ""
            kept = [rival for rival in gaps if gaps[rival] == min(gaps.values())]
            kept = kept or [rival for rival in rivals if rival.sense.field == main] or rivals
            dropped.update(set(rivals) - set(kept))
    return [span for span in spans if span not in dropped]
