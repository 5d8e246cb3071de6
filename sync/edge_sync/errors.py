"""How a sync can fail."""

from edge_copilot.errors import CopilotError


class SyncError(CopilotError):
    """A sync stopped. What had not arrived is still waiting."""


class Unreachable(SyncError):
    """The remote is not there just now, and trying again later may work."""


class Damaged(ValueError):
    """An object's bytes are not the ones that its name promises."""


class Unusable(ValueError):
    """An object is as it was written, but this release cannot accept it."""
