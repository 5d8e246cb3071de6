"""Packs, file readers and rule kinds that other packages offer through entry points. See `docs/plugins.md`."""

from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from edge_copilot.errors import CopilotError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Group = Literal["packs", "readers", "rule_kinds"]


@cache
def offered(group: Group) -> dict[str, "EntryPoint"]:
    """Nothing is imported. It reads every installed package's metadata, so look among our own first."""
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=f"edge_copilot.{group}")}


def load(group: Group, name: str) -> Any:
    point = offered(group)[name]
    try:
        return point.load()
    except Exception as error:
        raise CopilotError(f"The plug-in {point.value} cannot be loaded: {error!r}. Repair or uninstall it.") from error
