"""Lessons in how to read a crew's words, and the traces that show how each answer was got."""
