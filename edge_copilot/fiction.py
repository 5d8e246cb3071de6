"""The mark that tells a home of the demo's fictional records from a real one."""

from pathlib import Path

MARK = "demo"


def is_fictional(home: Path) -> bool:
    return (home / MARK).is_file()


def mark_fictional(home: Path) -> None:
    (home / MARK).write_text("This home holds a fictional field.\n", encoding="utf-8")
