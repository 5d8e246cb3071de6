"""Corrections lie over a record and leave its original alone."""

import copy
import json
from typing import Any, Literal, NamedTuple

from edge_copilot.store.rows import BadRecord, dig

State = Literal["applied", "absorbed", "conflict"]


class Overlay(NamedTuple):
    id: str
    field: str
    # JSON text.
    old: str
    new: str
    # The moment from which it counts; empty for always.
    since: str


def _equal(one: Any, other: Any) -> bool:
    try:
        return bool(one == other or float(one) == float(other))
    except (TypeError, ValueError, OverflowError):
        return False


def with_values(record: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """A copy of a record with some columns set. A dotted column is inside an object."""
    changed = copy.deepcopy(record)
    for column, value in values.items():
        holder = changed
        *parents, name = column.split(".")
        for parent in parents:
            holder[parent] = holder.get(parent) or {}
            holder = holder[parent]
        holder[name] = value
    return changed


def lay_over(record: dict[str, Any], overlays: list[Overlay]) -> tuple[list[tuple[Overlay, Any]], dict[str, State]]:
    """The record after each overlay that applies, in order, and the state of every overlay."""
    steps: list[tuple[Overlay, Any]] = []
    states: dict[str, State] = {}
    waiting = sorted(overlays, key=lambda overlay: (not overlay.since, overlay.since, overlay.id))

    def says(overlay: Overlay, value: str) -> bool:
        try:
            return _equal(dig(record, overlay.field), json.loads(value))
        except BadRecord:
            return False

    # A correction of a correction starts from the first one's value, whichever arrived first.
    while ready := next((overlay for overlay in waiting if says(overlay, overlay.old)), None):
        waiting.remove(ready)
        record = with_values(record, {ready.field: json.loads(ready.new)})
        steps.append((ready, record))
        states[ready.id] = "applied"
    for overlay in waiting:
        states[overlay.id] = "absorbed" if says(overlay, overlay.new) else "conflict"
    return steps, states
