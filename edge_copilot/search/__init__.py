"""One search over manuals, reports and notes."""
