"""Reading a suite of questions with their expected answers: one JSON object a line."""

import json
import math
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, TypeAlias

from edge_copilot.errors import InputError
from edge_copilot.textfiles import read_unicode
from edge_copilot.visuals import VISUAL_TYPES

# A list in place of a cell or a phrase means that any of its members will do.
Cell: TypeAlias = str | float | list[str | float]
Phrase: TypeAlias = str | list[str]

STATUSES = ("answered", "no_data", "clarify", "recorded", "error")
MAX_BYTES = 50_000_000
_EXPECTATIONS = ("value", "rows", "says", "status")


@dataclass(frozen=True)
class Expected:
    status: Phrase = "answered"
    value: float | None = None
    rows: list[list[Cell]] | None = None
    ordered: bool = False
    says: tuple[Phrase, ...] = ()


@dataclass(frozen=True)
class Case:
    id: str
    kind: str
    question: str
    expect: Expected
    user: str = ""
    chat: str = ""
    today: date | None = None
    visual: str = ""
    cites: tuple[Phrase, ...] = ()


def read_suite(path: Path) -> list[Case]:
    """The cases in order. Any fault is an InputError that names its line, so nothing is scored on half a suite."""
    return parse_suite(read_unicode(path, MAX_BYTES), str(path))


def parse_suite(text: str, name: str = "The suite") -> list[Case]:
    cases: dict[str, Case] = {}
    # splitlines would also cut at separators that JSON allows inside a string.
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not line.strip():
            continue
        try:
            case = case_from(_decoded(line), f"line-{number}")
            _require(case.id not in cases, f"the id {case.id!r} is used twice")
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}.") from None
        cases[case.id] = case
    if not cases:
        raise InputError(f"{name} has no questions.")
    return list(cases.values())


def case_from(said: Any, default_id: str = "") -> Case:
    """One line's object as a case. Keys of its own, such as a comment, are passed over."""
    _require(isinstance(said, dict), "a case must be a JSON object")
    said = {key: value for key, value in said.items() if value is not None}
    names = {key: said.get(key, "") for key in ("id", "kind", "question", "user", "chat", "visual")}
    for key, value in names.items():
        _require(type(value) in (str, int), f'"{key}" must be text')
        names[key] = str(value)
    _require(names["question"].strip(), 'it needs a "question"')
    _require(names["visual"] in ("", *VISUAL_TYPES), f'"visual" must be one of {", ".join(VISUAL_TYPES)}')
    return Case(
        **names | {"id": names["id"] or default_id, "kind": names["kind"] or "other"},
        expect=_expected(said.get("expect")),
        today=_day(said["today"]) if "today" in said else None,
        cites=_phrases(said.get("cites", []), "cites"),
    )


def _expected(said: Any) -> Expected:
    keys = ", ".join(_EXPECTATIONS)
    _require(isinstance(said, dict), f'it needs "expect", an object with one or more of {keys}')
    unknown = sorted(said.keys() - {*_EXPECTATIONS, "ordered"})
    _require(not unknown, f'"expect" has the unknown key {unknown[:1]}; its keys are {keys} and ordered')
    _require(said.keys() & set(_EXPECTATIONS), f'"expect" needs one or more of {keys}')
    status, rows, ordered = said.get("status", "answered"), said.get("rows", []), said.get("ordered", False)
    _require(
        status and all(one in STATUSES for one in either(status)), f'"status" must be one of {", ".join(STATUSES)}'
    )
    _require(_is_number(said.get("value", 0)), '"value" must be a number')
    _require(isinstance(ordered, bool), '"ordered" must be true or false')
    _require(
        isinstance(rows, list) and all(isinstance(row, list) and all(map(_is_cell, row)) for row in rows),
        '"rows" must be a list of rows, each a list of texts and numbers',
    )
    return Expected(status, said.get("value"), said.get("rows"), ordered, _phrases(said.get("says", []), "says"))


def _phrases(said: Any, key: str) -> tuple[Phrase, ...]:
    _require(
        isinstance(said, list) and all(one and all(isinstance(x, str) for x in either(one)) for one in said),
        f'"{key}" must be a list of texts',
    )
    return tuple(said)


def either(wanted: Any) -> list[Any]:
    """The alternatives that a cell or a phrase stands for."""
    return wanted if isinstance(wanted, list) else [wanted]


def _is_cell(said: object) -> bool:
    return said != [] and all(isinstance(one, str) or _is_number(one) for one in either(said))


def _is_number(said: object) -> bool:
    return (type(said) is int and abs(said) < 1e300) or (type(said) is float and math.isfinite(said))


def _day(said: object) -> date:
    try:
        day = date.fromisoformat(str(said))
    except ValueError:
        day = date.min
    _require(1900 <= day.year <= 3000, '"today" must be a date such as 2026-09-14')
    return day


def _decoded(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON ({error})") from None


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise InputError(fault)
