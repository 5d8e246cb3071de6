"""What the system tells of itself. Each reading is None where it doesn't."""

import os
import platform
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from edge_models import machine

from edge_bench.device.results import Hardware

T = TypeVar("T")
# Those that llama.cpp has kernels for, as Linux names them on x86 and on ARM.
_USEFUL_SETS = re.compile(r"avx\w*|amx\w*|fma|f16c|sse4_2|neon|asimd\w*|sve2?|sme2?|i8mm|bf16")
_PACKAGES = ("edge-copilot", "llama-cpp-python", "apsw", "numpy")


class Battery(NamedTuple):
    percent: float
    plugged: bool


def _if_told(read: Callable[[Any], T | None]) -> Callable[[], T | None]:
    """psutil has no build for phones, lacks some readings on each system, and may be refused others."""

    @wraps(read)
    def reading() -> T | None:
        try:
            return read(import_module("psutil"))
        except Exception:
            return None

    return reading


@_if_told
def battery(psutil: Any) -> Battery | None:
    state = psutil.sensors_battery()
    return Battery(float(state.percent), state.power_plugged is not False) if state else None


@_if_told
def temperature(psutil: Any) -> float | None:
    """Of the hottest sensor. One that is absent often reads 0 or a huge number."""
    readings = [sensor.current for group in psutil.sensors_temperatures().values() for sensor in group]
    return max((float(degrees) for degrees in readings if 0 < degrees < 150), default=None)


@_if_told
def others_cpu_seconds(psutil: Any) -> float | None:
    """A running total of the time that went to other programs, or other virtual machines, on the cores we may use."""
    cores = psutil.cpu_times(percpu=True)
    ours = [cores[n] for n in os.sched_getaffinity(0)] if hasattr(os, "sched_getaffinity") else cores
    busy = sum(getattr(core, name, 0) for core in ours for name in ("user", "nice", "system", "steal"))
    return float(busy - time.process_time())


@_if_told
def _peak_on_windows(psutil: Any) -> int | None:
    return int(psutil.Process().memory_info().peak_wset)


def peak_memory() -> int | None:
    """The most bytes that this process has held, the mapped model among them."""
    if sys.platform == "win32":
        return _peak_on_windows()
    # On Linux, getrusage would count the parent's peak as this child's.
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text(errors="replace")):
            return int(found[1]) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def drop_from_memory(path: Path) -> bool:
    """Have the system forget its cached copy of a file, if it takes such advice."""
    if not hasattr(os, "posix_fadvise"):
        return False
    with suppress(OSError), path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return True
    return False


def hardware(device_id: str, name: str, gpus: tuple[str, ...]) -> Hardware:
    charge = battery()
    return Hardware(
        device_id,
        name or platform.node() or device_id,
        machine.processor(),
        machine.usable_cores(),
        _instruction_sets(),
        platform.platform(),
        gpus,
        machine.total_memory(),
        None if charge is None else "mains" if charge.plugged else "battery",
    )


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def _instruction_sets() -> tuple[str, ...]:
    if listed := machine.cpu_fact("flags", "Features").split():
        return tuple(sorted(filter(_USEFUL_SETS.fullmatch, listed)))
    import numpy as np

    found = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return tuple(name.lower() for name in (*found.get("baseline", ()), *found.get("found", ())))
