"""Grading an answer, as `Answer.to_json()` gives it, against a case. No number is ever taken from prose."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from edge_bench.suites import Case, Cell, Expected, Phrase, either

Outcome = Literal["right", "misleading", "abstained", "incomplete", "failed"]
TOLERANCE = 0.051
_DAY_OR_MONTH = re.compile(r"[0-9]{4}(-[0-9]{2}){1,2}")


@dataclass(frozen=True)
class Grade:
    """Each check is None where the case doesn't ask for it.

    An answer is `misleading` if it was given and its status, value, rows or words are wrong; `incomplete` if only its
    visual or citations are; `abstained` if it was wrongly declined; and `failed` after an error.
    """

    outcome: Outcome
    result: bool
    text: bool | None
    visual: bool | None
    citations: bool | None

    @property
    def right(self) -> bool:
        return self.outcome == "right"

    @property
    def misleading(self) -> bool:
        return self.outcome == "misleading"

    @property
    def faults(self) -> list[str]:
        """The names of the checks that did not hold."""
        return [name for name in ("result", "text", "visual", "citations") if getattr(self, name) is False]


def grade(case: Case, answer: Mapping[str, Any]) -> Grade:
    status, expect = answer.get("status"), case.expect
    result = status in either(expect.status) and _holds(expect, answer)
    text = _contains(answer.get("text") or "", expect.says) if expect.says else None
    visual = (answer.get("visual") or {}).get("type") == case.visual if case.visual else None
    citations = _contains("\n".join(answer.get("citations") or []), case.cites) if case.cites else None
    outcome: Outcome
    if result and text is not False:
        outcome = "incomplete" if False in (visual, citations) else "right"
    elif status in ("answered", "recorded"):
        outcome = "misleading"
    else:
        outcome = "abstained" if status in ("clarify", "no_data") else "failed"
    return Grade(outcome, result, text, visual, citations)


def _holds(expect: Expected, answer: Mapping[str, Any]) -> bool:
    if expect.value is not None and not _is(expect.value, answer.get("value")):
        return False
    return expect.rows is None or _rows_match(expect.rows, answer.get("rows") or [], expect.ordered)


def _contains(text: str, phrases: Sequence[Phrase]) -> bool:
    folded = text.casefold()
    return all(any(option.casefold() in folded for option in either(phrase)) for phrase in phrases)


def _rows_match(wanted: list[list[Cell]], rows: Sequence[Sequence[object]], ordered: bool) -> bool:
    if len(wanted) != len(rows):
        return False
    if ordered:
        return all(map(_is_in, wanted, rows))
    return _all_placed([[place for place, row in enumerate(rows) if _is_in(cells, row)] for cells in wanted])


def _is_in(cells: Sequence[Cell], row: Sequence[object]) -> bool:
    return all(any(_is(option, found) for option in either(cell) for found in row) for cell in cells)


def _is(wanted: str | float, found: object) -> bool:
    if isinstance(found, bool) or found is None:
        return False
    if not isinstance(wanted, str):
        return isinstance(found, int | float) and abs(found - wanted) <= TOLERANCE
    shown = str(found).strip()
    return shown.startswith(wanted) if _DAY_OR_MONTH.fullmatch(wanted) else shown.casefold() == wanted.casefold()


def _all_placed(fits: list[list[int]]) -> bool:
    """Whether each expected row can have a row of its own. Taking the first that fits could rob a later one."""
    holder: dict[int, int] = {}
    held: dict[int, int] = {}
    for first in range(len(fits)):
        reached_from: dict[int, int] = {}
        waiting, free = [first], None
        while waiting and free is None:
            wanting = waiting.pop()
            new = [place for place in fits[wanting] if place not in reached_from]
            reached_from.update(dict.fromkeys(new, wanting))
            free = next((place for place in new if place not in holder), None)
            waiting += (holder[place] for place in new if place in holder)
        if free is None:
            return False
        while free is not None:
            wanting = reached_from[free]
            holder[free], given_up = wanting, held.get(wanting)
            held[wanting], free = free, given_up
    return True
