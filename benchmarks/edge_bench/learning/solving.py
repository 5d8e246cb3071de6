"""Working back from an expected answer to the values, the things or the limit that some words stand for.

The words are read as a condition on one field, with a made-up value. The plan that results is then run without that
condition and with the field in view, which shows what the condition must have been.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edge_bench.grading import TOLERANCE, grade
from edge_bench.learning.screening import Screener
from edge_bench.suites import Case
from edge_copilot.agent.lexicon import own_fields
from edge_copilot.agent.tokens import tokenise
from edge_copilot.lessons.lesson import Lesson
from edge_copilot.packs import Field, Pack
from edge_copilot.query import plan as p
from edge_copilot.query.result import Cell
from edge_copilot.query.text import format_plan

_TEXT, _NUMBER = "?", 7654321
# Sums of two are tried only among this few values, or one would always fit by chance.
_MOST_PAIRED, _MOST_FOUND, _MOST_MEMBERS, _MOST_CASES, _MOST_ROWS = 12, 6, 100, 3, 200_000


def slots(pack: Pack, *, numbers: bool) -> Iterator[tuple[str, Field]]:
    for topic in pack.topics.values():
        if topic.entity and not numbers:
            yield topic.name, topic.fields["id"]
        for field in own_fields(pack, topic) if not topic.rule or topic.entity else ():
            if field.type == "number" if numbers else field.type == "category" or field.describes:
                yield topic.name, field


def group(words: str, topic: str, *conditions: p.Condition) -> Lesson:
    return Lesson("group", words, format_plan(p.Plan(topic, conditions)))


def solve(screener: Screener, words: str, topic: str, field: Field, cases: Sequence[Case]) -> list[p.Condition]:
    """Conditions on a field that would each put at least one of the cases right."""
    numeric = field.type == "number"
    made_up = _NUMBER if numeric else _TEXT
    probe = group(words, topic, p.Compare(field.name, ">" if numeric else "=", made_up))
    found: list[p.Condition] = []
    members: set[Cell] = set()
    for case in cases[:_MOST_CASES]:
        for plan in screener.plans(case, probe)[:1]:
            for probed in (c for c in plan.where if isinstance(c, p.Compare) and c.value == made_up):
                rest = replace(plan, where=tuple(c for c in plan.where if c != probed), visual="")
                if numeric:
                    found += _limits(screener, case, rest, probed.field, field.name)
                elif case.expect.rows:
                    members |= (values := _of_rows(screener, case, rest, probed.field))
                    found += [*_one_of(field.name, values), *_one_of(field.name, members)]
                else:
                    found += _of_total(screener, case, rest, probed.field, field)
    return list(dict.fromkeys(found))


def _one_of(field: str, cells: set[Cell]) -> list[p.Condition]:
    values = tuple(sorted((cell for cell in cells if cell is not None), key=str))
    if not 0 < len(values) <= _MOST_MEMBERS:
        return []
    return [p.OneOf(field, values) if values[1:] else p.Compare(field, "=", values[0])]


def _with(screener: Screener, case: Case, plan: p.Plan, path: str) -> list[tuple[Cell, list[Cell]]]:
    """A plan's rows, uncut, each with its value of a field."""
    grouped = plan.groups if p.Group(path) in plan.groups else (*plan.groups, p.Group(path))
    plan = replace(plan, top=None, order=None, having=(), overall="")
    plan = replace(plan, groups=grouped) if plan.measure else replace(plan, show=(*plan.show, path))
    result = screener.run(plan, case.today) if len(plan.groups) <= 2 else None
    names = [column.name for column in result.columns] if result else []
    return [(row[names.index(path)], row) for row in result.rows] if result and path in names else []


def _of_rows(screener: Screener, case: Case, plan: p.Plan, path: str) -> set[Cell]:
    rows, wanted, values = _with(screener, case, plan, path), case.expect.rows or [], set[Cell]()
    for cells in wanted[: _MOST_ROWS // (len(rows) or 1)]:
        one = replace(case, expect=replace(case.expect, rows=[cells], value=None))
        fitting = {value for value, row in rows if grade(one, {"status": "answered", "rows": [row]}).result}
        if not fitting:
            return set()
        values |= fitting if len(fitting) == 1 else set()
    return values


def _of_total(screener: Screener, case: Case, plan: p.Plan, path: str, field: Field) -> list[p.Condition]:
    wanted = case.expect.value
    if not wanted or not plan.measure or plan.groups:
        return []
    totals = {value: row[1] for value, row in _with(screener, case, plan, path) if value is not None}
    amounts: dict[Cell, float] = {value: total for value, total in totals.items() if isinstance(total, int | float)}
    options: dict[p.Condition, list[Cell]] = {_one_of(field.name, {value})[0]: [value] for value in amounts}
    if plan.measure.op in ("count", "sum"):
        sharing: dict[str, list[Cell]] = defaultdict(list)
        for value in amounts if field.type != "id" else ():
            for word in {token.word for token in tokenise(str(value)) if token.kind == "word" and token.word[3:]}:
                sharing[word].append(value)
        options |= {p.Matches(field.name, word): values for word, values in sorted(sharing.items()) if values[1:]}
        for pair in itertools.combinations(amounts, 2) if len(amounts) <= _MOST_PAIRED else ():
            options[_one_of(field.name, set(pair))[0]] = list(pair)
    fitting = [c for c, values in options.items() if abs(sum(amounts[v] for v in values) - wanted) <= TOLERANCE]
    return fitting[:_MOST_FOUND]


def _limits(screener: Screener, case: Case, plan: p.Plan, path: str, field: str) -> Iterator[p.Condition]:
    """Limits above or below which lie as many rows as are expected, or their total."""
    measure, wanted = plan.measure or p.Measure("count"), case.expect.value
    wanted = wanted if plan.measure else len(case.expect.rows or ())
    if not wanted or plan.groups or plan.top or measure.op not in ("count", "sum"):
        return
    rows = _with(screener, case, replace(plan, measure=measure, show=()), path)
    totals = sorted((v, row[1]) for v, row in rows if isinstance(v, int | float) and isinstance(row[1], int | float))
    for ordered, strict in ((totals, "<"), (totals[::-1], ">")):
        for index, total in enumerate(itertools.accumulate(amount for _, amount in ordered[:-1])):
            if abs(total - wanted) <= TOLERANCE:
                inner, outer = ordered[index][0], ordered[index + 1][0]
                for limit in _roundest(min(inner, outer), max(inner, outer)):
                    yield from [p.Compare(field, f"{strict}=", limit)] if limit != outer else []
                    yield from [p.Compare(field, strict, limit)] if limit != inner else []


def _roundest(low: float, high: float) -> list[float]:
    """People set limits at round numbers."""
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    for step in (size * 10.0**power for power in range(largest, largest - 4, -1) for size in (5, 1)):
        if found := [round(n * step, 9) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]:
            return [int(limit) if limit == int(limit) else limit for limit in found[:3]]
    return []
