"""What each person has said, noted and prefers. It stays on the device, and reaches nobody else's answers."""

from edge_copilot.memory.own import Memory, Note, Thread
from edge_copilot.memory.turns import Turn

__all__ = ["Memory", "Note", "Thread", "Turn"]
