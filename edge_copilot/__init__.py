"""Edge Copilot: checked, cited answers about inspection records, offline."""

from edge_copilot.answer import Answer
from edge_copilot.copilot import Copilot
from edge_copilot.errors import CopilotError

__all__ = ["Answer", "Copilot", "CopilotError"]
