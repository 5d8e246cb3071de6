"""A pack worked out from a user's own tables, and extended as more of them come."""

from edge_copilot.inference.inferring import Inference

__all__ = ["Inference"]
