"""The shared store (a log, and tables derived from it) and the private one."""
