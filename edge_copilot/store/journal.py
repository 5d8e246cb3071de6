"""Reading what was changed in the field. An undo is a version too, and stands for the one that it restores."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from edge_copilot.store.log import Entry, Log
from edge_copilot.store.versions import Standing, ancestors, standing


def as_object(text: str | None) -> dict[str, Any]:
    """An entry's meta or content. Another device wrote it, so it may be anything."""
    try:
        said = json.loads(text or "{}")
    except ValueError:
        return {}
    return said if isinstance(said, dict) else {}


@dataclass(frozen=True)
class Thing:
    """A record, correction, rule change, proposal or claim, with every version of it."""

    entries: list[Entry]

    @cached_property
    def standing(self) -> Standing:
        return standing(self.entries)

    @cached_property
    def versions(self) -> dict[str, Entry]:
        return {entry.version: entry for entry in sorted(self.entries, key=lambda entry: (entry.meta, entry.hash))}

    @property
    def current(self) -> Entry:
        return self.standing.current

    @property
    def id(self) -> str:
        return self.current.key

    @property
    def content(self) -> dict[str, Any]:
        return as_object(self.current.content)

    @property
    def last_content(self) -> dict[str, Any]:
        """What it says, or what it said before it was withdrawn."""
        lineage = [self.current, *ancestors(self.current, self.versions)]
        return as_object(next((entry.content for entry in lineage if entry.content is not None), None))

    @property
    def in_effect(self) -> Entry | None:
        """The version whose act stands, if not all have been undone."""
        return self._restored(self.current)

    @property
    def meta(self) -> dict[str, Any]:
        return as_object(self.in_effect.meta) if self.in_effect else {}

    def before(self, entry: Entry) -> Entry | None:
        """The version that was in effect when another was written."""
        earlier = ancestors(entry, self.versions)
        return self._restored(standing(earlier).current) if earlier else None

    def _restored(self, entry: Entry) -> Entry | None:
        meta = as_object(entry.meta)
        if "restores" not in meta:
            return entry
        # Sync may not have brought the restored version yet.
        return self.versions.get(str(meta["restores"]), entry) if meta["restores"] else None


def thing(log: Log, collection: str, key: str) -> Thing | None:
    entries = log.histories(collection, [key]).get(key)
    return Thing(entries) if entries else None


def things(log: Log, collection: str, withdrawn: bool = False) -> list[Thing]:
    """All in a small collection, in the order of their ids."""
    found = [Thing(entries) for _, entries in sorted(log.histories(collection, log.keys(collection)).items())]
    return [item for item in found if withdrawn or item.current.content is not None]
