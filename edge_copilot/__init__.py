"""Edge Copilot: checked, cited answers about inspection records, offline."""
