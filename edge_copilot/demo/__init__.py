"""A seeded, fictional oil field to try the product on, with the true answers beside it."""

from edge_copilot.demo.facts import Facts, Outcome, WellStatus
from edge_copilot.demo.generator import generate
from edge_copilot.demo.revision import revise
from edge_copilot.demo.rules import Rules

__all__ = ["Facts", "Outcome", "Rules", "WellStatus", "generate", "revise"]
