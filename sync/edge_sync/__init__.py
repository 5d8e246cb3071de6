"""Log exchange, remotes and the base station."""
