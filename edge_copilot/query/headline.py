"""The sentence that answers a plan, written by code from its result."""

import re

from edge_copilot.formatting import format_cell
from edge_copilot.packs import Topic
from edge_copilot.query.describe import counted, listed
from edge_copilot.query.plan import Plan
from edge_copilot.query.result import Cell, Result

MOST_TOLD = 5


def headline(result: Result, plan: Plan, topic: Topic) -> str:
    rows, reading = result.rows, result.reading
    if plan.measure and (plan.overall or not plan.groups):
        return f"{reading}: {'nothing on record' if rows[0][0] is None else _cell(result, rows[0], 0)}."
    if not rows:
        return f"{reading}: none."
    if plan.measure:
        size = len(plan.groups)
        told = [
            f"{' / '.join(_cell(result, row, i) for i in range(size))} ({_cell(result, row, size)})" for row in rows[:8]
        ]
        return f"{reading}: {listed(told + [''] * (len(rows) - len(told)), most=8)}."
    if len(rows) <= MOST_TOLD and topic.card in plan.show:
        return " ".join(_filled(topic.card_text, result, row) for row in rows)
    asked = [*plan.show, *([plan.order.field] if plan.order else [])]
    if len(rows) == 1 or (asked and len(rows) <= MOST_TOLD):
        # One row is told whole. Of a few, only what was asked.
        shown = [i for i, column in enumerate(result.columns) if i and (column.name in asked or len(rows) == 1)]
        shown.sort(key=lambda index: result.columns[index].name not in asked)
        return f"{reading}: {'; '.join(_told(result, row, shown, asked) for row in rows)}."
    keys = listed([_cell(result, row, 0) for row in rows[:12]] + [""] * (len(rows) - 12))
    return f"{reading}: {counted(len(rows), topic)}, {keys}.{_shared(result, asked)}"


def _shared(result: Result, asked: list[str]) -> str:
    """What was asked is the answer, where every row has the same."""
    same = [
        f"{column.label} {_cell(result, result.rows[0], index)}"
        for index, column in enumerate(result.columns)
        if column.name in asked and column.kind in ("date", "time", "number")
        if len(cells := {row[index] for row in result.rows}) == 1 and None not in cells
    ]
    return f" Each has {listed(same)}." if same else ""


def _cell(result: Result, row: list[Cell], index: int) -> str:
    cell, column = row[index], result.columns[index]
    if cell is None and column.role == "group":
        return f"no {column.label}"
    name = result.names.get(str(cell), "") if column.kind == "id" else ""
    # A name that only spells out the id adds nothing.
    if name and not re.search(r"\d", name):
        return f"{name} ({cell})" if column.role != "group" else name
    return format_cell(cell, column, result)


def _told(result: Result, row: list[Cell], shown: list[int], asked: list[str]) -> str:
    columns = result.columns
    parts = [
        f"{columns[i].label} {'not on record' if row[i] is None else _cell(result, row, i).rstrip('.')[:300]}"
        for i in shown
        if columns[i].name in asked or (row[i] is not None and columns[i].kind not in ("lat", "lon"))
    ]
    return ", ".join([_cell(result, row, 0), *parts])


def _filled(template: str, result: Result, row: list[Cell]) -> str:
    """A pack's sentence. A part in square brackets is dropped where a value in it is missing."""
    cells = {
        c.name: format_cell(cell, c, result) for c, cell in zip(result.columns, row, strict=True) if cell is not None
    }

    def optional(part: re.Match[str]) -> str:
        return part[1] if all(name in cells for name in re.findall(r"{(\w+)}", part[1])) else ""

    text = re.sub(r"{(\w+)}", lambda slot: cells.get(slot[1], "unknown"), re.sub(r"\[([^]]*)]", optional, template))
    return text if text.endswith(".") else f"{text}."
