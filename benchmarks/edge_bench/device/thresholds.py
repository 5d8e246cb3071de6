"""The limits that IT can edit."""

import math
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from edge_bench.device.words import ENGLISH
from edge_copilot.datafiles import build, wording
from edge_copilot.errors import InputError, PackError
from edge_copilot.textfiles import read_unicode

FORMAT = 1
FILE_NAME = "bench-thresholds.toml"
_MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class Limit:
    ready: float
    marginal: float


@dataclass(frozen=True)
class Day:
    hours: float
    questions: float
    idle_percent_per_hour: float


@dataclass(frozen=True)
class Regression:
    share: float


@dataclass(frozen=True)
class Thresholds:
    format: int
    at_least: dict[str, Limit]
    at_most: dict[str, Limit]
    day: Day
    regression: Regression


def editable_copy(home: Path) -> Path:
    """The home's file of thresholds, made from the defaults if it has none."""
    path = home / FILE_NAME
    try:
        if not path.exists():
            path.write_bytes(files(__package__).joinpath("thresholds.toml").read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    return path


def read_thresholds(home: Path, chosen: Path | None = None) -> Thresholds:
    """The defaults, with the chosen file or else the home's laid over them."""
    path = chosen or home / FILE_NAME
    said = _parsed(path) if chosen or path.exists() else {}
    if said.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} has format {said['format']!r}, and this release knows {FORMAT}.")
    try:
        found = build(Thresholds, _laid_over(wording(__package__, "thresholds.toml"), said), path.name)
    except PackError as error:
        raise InputError(str(error)) from None
    for side, limits, sign in (("at_least", found.at_least, 1), ("at_most", found.at_most, -1)):
        for name, limit in limits.items():
            if name not in ENGLISH["figures"]:
                raise InputError(f"{path}: {name!r} is not a figure. They are: {', '.join(ENGLISH['figures'])}.")
            if not sign * limit.ready >= sign * limit.marginal:
                raise InputError(f"{path}: in {side}.{name}, `ready` must be as strict as `marginal`, or stricter.")
    if not all(0 <= number < math.inf for number in (*vars(found.day).values(), found.regression.share)):
        raise InputError(f"{path}: the numbers under [day] and [regression] must be 0 or more.")
    return found


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_unicode(path, _MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}") from None


def _laid_over(defaults: Any, said: Any) -> Any:
    if isinstance(defaults, dict) and isinstance(said, dict):
        return defaults | {key: _laid_over(defaults.get(key), value) for key, value in said.items()}
    return said
