"""Learning rounds: run a suite, find lessons that put its failures right, and run it again."""
