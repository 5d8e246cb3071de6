"""What a sync tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Stage = Literal[
    "sending records", "fetching records", "storing records", "sending photos", "fetching photos", "checking"
]
# Told the stage, the pieces done and their number. It may raise to stop the sync, which loses nothing.
Progress = Callable[[Stage, int, int], None]


@dataclass
class Report:
    """Records are counted as log entries: an edit is one more, and so is a document or a pack."""

    remote: str
    records_sent: int = 0
    records_received: int = 0
    photos_sent: int = 0
    photos_received: int = 0
    # Objects that could not be had, though the remote should hold them.
    damaged: int = 0
    requests: int = 0
    bytes_sent: int = 0
    bytes_received: int = 0
    warnings: list[str] = field(default_factory=list)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
