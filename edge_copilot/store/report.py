"""What an import did."""

from dataclasses import dataclass, field
from typing import NamedTuple


class SetAside(NamedTuple):
    file: str
    line: int
    cause: str


@dataclass
class ImportReport:
    """The counts are of records and documents together."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    stale: int = 0
    retracted: int = 0
    set_aside: list[SetAside] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The paths of the manuals, procedures and memos that were new or different.
    binding_documents: list[str] = field(default_factory=list)
    # Where a pack was inferred or extended: what was understood, as lines to show, and questions to try.
    understood: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    @property
    def rejected(self) -> int:
        return len(self.set_aside)

    def counts(self) -> dict[str, int]:
        always = {name: getattr(self, name) for name in ("added", "updated", "unchanged", "rejected")}
        return always | {name: count for name in ("stale", "retracted") if (count := getattr(self, name))}
