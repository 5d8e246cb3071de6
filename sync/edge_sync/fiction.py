"""Keeping the demo's fictional records and real ones apart."""

from pathlib import Path

from edge_copilot.store.shared import Store
from edge_sync.staging import home_disk

# The file that `demo` leaves in its home.
_MARK = "demo"


def is_fictional(home: Path) -> bool:
    return (home / _MARK).is_file()


def mark(home: Path) -> None:
    with home_disk(home):
        (home / _MARK).write_text("This home holds a fictional field.\n", encoding="utf-8")


def objection(store: Store, address: str, remote_is_fictional: bool) -> str:
    """Why a home must not join a remote that has records, if it must not. An empty home takes the remote's side."""
    if is_fictional(store.home) == remote_is_fictional:
        return ""
    if not remote_is_fictional:
        return f"This home holds the demo's fictional records, and {address} holds real ones."
    if store.has_pack or (store.home / _MARK).exists():
        return f"{address} holds a demo's fictional records, and this home is for real ones."
    mark(store.home)
    return ""
