"""The query language: plans, their text form, and their results."""
