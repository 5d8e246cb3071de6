"""Two questions that share their words: "faults and jobs in 2026", "lowest and highest cost"."""

from collections.abc import Iterator

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.pointers import POINTERS, edited
from edge_copilot.agent.tokens import ENGLISH

_PAIRED = ("topic", "field", "total", "rank", "unit", "count", "filter")


def pointer_back(linked: Linked) -> str:
    """The word, if any, by which a question leans on the answer to the one before it."""
    said = (linked.said(mark) for mark in POINTERS.marks(linked.tokens) if mark.sense.kind in ("thing", "things"))
    return next((words for words in said if words.lower() not in ENGLISH["leaning"]["idle"].split()), "")


def sharing(first: Linked, second: Linked) -> str:
    """A first question with no verb, place or period of its own takes those of the one that runs on from it."""
    # One that points back is a second step, and its period is its own.
    if pointer_back(second):
        return first.text
    if any(
        s.sense.kind in ("period", "entity", "record", "now", "ever") or s.sense.role == "verb"
        for s in first.likeliest()
    ):
        return first.text
    return " ".join(
        [first.text, *(f"in {second.said(s)}" for s in second.likeliest() if s.sense.kind in ("period", "entity"))]
    )


def halves(linked: Linked) -> Iterator[tuple[str, str]]:
    """The ways to make two questions of one, at an "and"."""
    path = linked.likeliest()
    words = [span for span in path if span.sense.kind != "filler" and span.sense.role != "a"]
    for index, span in enumerate(words[1:-1], 1):
        if span.sense.role not in ("and", "pause"):
            continue
        before, after = words[index - 1], words[index + 1]
        if before.sense.kind == after.sense.kind == "entity" or after.sense.role == "verb":
            continue
        if (
            before.sense.kind in _PAIRED
            and after.sense.kind in _PAIRED
            and (before.sense.kind == after.sense.kind or "rank" in (before.sense.kind, after.sense.kind))
            and span.sense.role == "and"
        ):
            yield edited(linked, [(span.start, after.end, "")]), edited(linked, [(before.start, span.end, "")])
        left, right = words[:index], words[index + 1 :]
        asks = {any(each.sense.kind in ("which", "count", "much", "total") for each in side) for side in (left, right)}
        if (len(asks) == 1 or span.sense.role == "and") and all(
            any(each.sense.kind in ("topic", "field", "unit") for each in side) for side in (left, right)
        ):
            first, second = linked.text[: linked.tokens[span.start].start], linked.text[linked.tokens[span.start].end :]
            # A place or period said once is said of both.
            shared = [[s for s in side if s.sense.kind in ("period", "entity")] for side in (left, right)]
            lent = [
                " ".join(f"in {linked.said(s)}" for s in theirs if not mine) for mine, theirs in (shared, shared[::-1])
            ]
            yield f"{first} {lent[0]}", f"{second} {lent[1]}"
