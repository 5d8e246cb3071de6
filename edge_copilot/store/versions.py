"""Which of a thing's versions is current. The answer depends on the set of entries alone."""

import json
from dataclasses import dataclass

from edge_copilot.store.log import DOCUMENT, Entry


def same_content(kind: str, one: str | None, other: str | None) -> bool:
    """Whether two contents say the same, however they are spaced and ordered."""
    if one == other or one is None or other is None:
        return one == other
    if kind == DOCUMENT:
        return one.splitlines() == other.splitlines()
    return bool(json.loads(one) == json.loads(other))


@dataclass(frozen=True)
class Standing:
    current: Entry
    # Every version that nothing supersedes, and those among them that disagree with the current one.
    heads: tuple[Entry, ...]
    rivals: tuple[Entry, ...]

    @property
    def parents(self) -> str:
        """What a new version must name to supersede all of them."""
        return " ".join(sorted(entry.version for entry in self.heads))


def standing(entries: list[Entry]) -> Standing:
    if len(entries) == 1:
        return Standing(entries[0], (entries[0],), ())
    versions = {entry.version: entry for entry in sorted(entries, key=lambda entry: (entry.meta, entry.hash))}
    superseded = {parent for entry in entries for parent in entry.parents.split()}
    heads = [entry for version, entry in versions.items() if version not in superseded]
    past = {head.version: ancestors(head, versions) for head in heads}

    def overtaken(head: Entry) -> bool:
        # A device that began from a later export holds an old content under a version id of its own.
        return not head.meta and any(
            len(past[other.version]) > len(past[head.version]) and same_content(head.kind, head.content, old.content)
            for other in heads
            for old in past[other.version]
        )

    live = [head for head in heads if not overtaken(head)]
    current = max(live, key=lambda head: (head.content is not None, len(past[head.version]), head.version))
    rivals = [head for head in live if not same_content(head.kind, head.content, current.content)]
    return Standing(current, tuple(heads), tuple(sorted(rivals, key=lambda entry: entry.version)))


def ancestors(entry: Entry, versions: dict[str, Entry]) -> list[Entry]:
    """The versions that an entry supersedes, nearest first."""
    found: dict[str, Entry] = {}
    waiting = entry.parents.split()
    for version in waiting:
        if version in versions and version not in found:
            found[version] = versions[version]
            waiting.extend(versions[version].parents.split())
    return list(found.values())
