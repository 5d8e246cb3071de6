"""Checks a text against a result, so that no unverified word is shown."""

from edge_copilot.verifier.check import Verdict, verify

__all__ = ["Verdict", "verify"]
