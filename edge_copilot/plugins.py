"""Packs, file readers and rule kinds that other packages offer through entry points. See `docs/plugins.md`."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from edge_copilot.errors import CopilotError

Group = Literal["packs", "readers", "rule_kinds"]


@cache
def offered(group: Group) -> dict[str, EntryPoint]:
    """Nothing is imported. It reads every installed package's metadata, so look among our own first."""
    return {point.name: point for point in entry_points(group=f"edge_copilot.{group}")}


def load(group: Group, name: str) -> Any:
    point = offered(group)[name]
    try:
        return point.load()
    except Exception as error:
        raise CopilotError(f"The plug-in {point.value} cannot be loaded: {error!r}. Repair or uninstall it.") from error
