"""What a check found."""

from dataclasses import dataclass
from typing import Literal

from edge_copilot.datafiles import wording


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""


def finding(name: str, /, **values: object) -> Finding:
    """The one that english.toml words under `check.case`."""
    check, case = name.split(".")
    state, *sentences = wording(__package__, "english.toml")[check][case]
    return Finding(check, state, *(sentence.format(**values) for sentence in sentences))
