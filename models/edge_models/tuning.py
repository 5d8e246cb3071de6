"""How llama.cpp is run: the defaults, or what `bench tune` found best for one model on this machine."""

import json
import os
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from edge_models import machine
from edge_models.library import models_folder, whole_file
from edge_models.requests import ModelError

FORMAT = 1
ALL_LAYERS = -1
LARGEST_BATCH = 512
_FILE = "tuning.json"


@dataclass(frozen=True)
class Settings:
    """`batch` is the most tokens read at a time, and 0 leaves that to the backend. GPU layers count only in a build
    that has a GPU, and `flash_attention` only without one."""

    prefill_threads: int
    decode_threads: int
    batch: int = 0
    gpu_layers: int = ALL_LAYERS
    # For every request. Otherwise it is used for those that it is likely to suit.
    flash_attention: bool = False

    def __post_init__(self) -> None:
        sizes = self.prefill_threads, self.decode_threads, self.batch or 1
        whole = all(type(number) is int for number in (*sizes, self.batch, self.gpu_layers))
        if not whole or not all(1 <= size <= LARGEST_BATCH for size in sizes) or not -1 <= self.gpu_layers < 2**16:
            raise ValueError(f"These settings cannot be used: {self}")


def default_settings() -> Settings:
    return Settings(machine.threads(), machine.threads())


def tuned_settings(model: Path) -> Settings | None:
    """A damaged or newer file costs speed, never an answer."""
    with suppress(KeyError, TypeError, ValueError, OSError):
        return Settings(**_stored()[_key(model)])
    return None


def settings_for(model: Path) -> Settings:
    """The settings in force. EDGE_COPILOT_THREADS outranks tuning."""
    tuned, default = tuned_settings(model), default_settings()
    if tuned and os.environ.get("EDGE_COPILOT_THREADS"):
        return replace(tuned, prefill_threads=default.prefill_threads, decode_threads=default.decode_threads)
    return tuned or default


def keep_settings(model: Path, settings: Settings | None) -> None:
    """Use these from now on or, with None, the defaults again."""
    with suppress(KeyError, TypeError, ValueError, OSError, RecursionError):
        if json.loads((path := models_folder() / _FILE).read_bytes())["format"] > FORMAT:
            raise ModelError(f"{path} comes from a newer release. Upgrade Edge Copilot, or delete the file.")
    kept = {key: value for key, value in _stored().items() if key != _key(model)}
    if settings:
        kept[_key(model)] = asdict(settings)
    with whole_file(models_folder() / _FILE) as part:
        part.write_text(json.dumps({"format": FORMAT, "settings": kept}, indent=2), encoding="utf-8")


def _key(model: Path) -> str:
    """A folder that is copied to another machine, or a process held to fewer cores, must not inherit the threads."""
    where = f"{platform.machine()} {machine.processor()} with {machine.usable_cores()} cores"
    return f"{model.name} of {model.stat().st_size} bytes on {where}"


def _stored() -> dict[str, Any]:
    with suppress(KeyError, TypeError, ValueError, OSError, RecursionError):
        said = json.loads((models_folder() / _FILE).read_bytes())
        if said["format"] == FORMAT:
            return dict(said["settings"])
    return {}
