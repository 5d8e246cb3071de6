"""The field's fixed setting and its stock of words, read from the data files."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Area:
    id: str
    name: str
    team: str
    lat: float
    lon: float


@dataclass(frozen=True)
class Task:
    """A kind of job. Those with `causes` get a report."""

    type: str
    equipment: str
    issue: str
    action: str
    cost: int
    hours: int
    contractor: str
    weight: float = 0  # how often it happens by chance
    causes: list[list[str]] = field(default_factory=list)  # pairs of failure class and text
    finding: str = ""
    steps: list[str] = field(default_factory=list)
    part: str = ""
    advice: str = ""


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / name).read_text(encoding="utf-8"))


FIELD = _load("field.toml")
WORDING: dict[str, list[str]] = _load("wording.toml")
TASKS = {name: Task(**values) for name, values in _load("tasks.toml").items()}
AREAS = [Area(**values) for values in FIELD["areas"]]
NAMES: dict[str, str] = {user["user_id"]: user["name"] for user in FIELD["users"]}
LEADS: dict[str, str] = {team["team_id"]: team["lead_user_id"] for team in FIELD["teams"]}


def staff(role: str, team: str | None = None) -> list[str]:
    return [user["user_id"] for user in FIELD["users"] if user["role"] == role and team in (None, user["team_id"])]
