"""The part of a model's plainer question that stands for the unknown words.

Its other changes are thrown away, since a small model also drops and bends words that it was told to keep.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.senses import Span
from edge_copilot.agent.tokens import tokenise

LONGEST_EDIT = 7
# A rewording that has copied this many tokens after the last unknown word has nothing more to give.
REJOINED = 2
# A reply that has less in common with the question is no rewording of it.
LEAST_ALIKE = 0.4
# Only the asker may bring these into a question, or take them out.
_FIXED = ("entity", "record", "absent", "set", "period", "quantity", "my")
_CLAUSE_MARKS = (",", "-", "–", "—")


@dataclass(frozen=True)
class Edit:
    """`words` take the place of the tokens from `start` up to `end`."""

    start: int
    end: int
    words: str


@dataclass(frozen=True)
class Kept:
    """The text before the first unknown word and after the last. `rejoining` is enough of `end` to know it by."""

    start: str
    end: str
    rejoining: str


def kept_around(linked: Linked, unknown: list[Span]) -> Kept:
    text, tokens = linked.text, linked.tokens
    first, last = tokens[unknown[0].start].start, tokens[unknown[-1].end - 1].end
    start, after = text[:first].replace(" ,", ",").rstrip(), tokens[unknown[-1].end :]
    rejoining = text[last : after[REJOINED - 1].end] if len(after) > REJOINED else ""
    unique = rejoining.casefold() not in text[:last].casefold()
    return Kept(start[:1].upper() + start[1:], text[last:], rejoining if unique else "")


def edits_for(linked: Linked, unknown: list[Span], plainer: str) -> list[Edit] | None:
    """None unless every unknown phrase was changed."""
    tokens, theirs = linked.tokens, tokenise(plainer)
    matcher = SequenceMatcher(None, [t.key for t in tokens], [t.key for t in theirs], autojunk=False)
    if matcher.ratio() < LEAST_ALIKE:
        return None
    odd = {index for span in unknown for index in range(span.start, span.end)}
    fixed = {i for s in linked.likeliest() if s.sense.kind in _FIXED for i in range(s.start, s.end)}
    edits = []
    for change, start, end, first, last in matcher.get_opcodes():
        if change == "equal" or odd.isdisjoint(range(start, end)):
            continue
        # The model often moves a date to the end as well.
        moved = {tokens[i].key for i in fixed}
        while start in fixed:
            start += 1
        while end - 1 in fixed:
            end -= 1
        said = [t for t in theirs[first:last] if t.key not in moved and t.kind != "mark"]
        while said and len(said) < last - first and said[-1].word in ("in", "on", "at", "of"):
            said.pop()
        if end - start > LONGEST_EDIT or not fixed.isdisjoint(range(start, end)):
            return None
        edits.append(Edit(start, end, " ".join(token.word for token in said)))
    changed = all(any(edit.start < span.end and span.start < edit.end for edit in edits) for span in unknown)
    return edits if changed else None


def set_off(linked: Linked, start: int, end: int) -> bool:
    """Whether tokens are a clause of their own, between commas or dashes."""
    words = [index for index in range(start, end) if linked.tokens[index].word not in _CLAUSE_MARKS]
    if not words or words[-1] + 1 >= len(linked.tokens) or not words[0]:
        return False
    return all(linked.tokens[index].word in _CLAUSE_MARKS for index in (words[0] - 1, words[-1] + 1))
