"""How much memory and how many cores this device offers."""

import ctypes
import os
import platform
import struct
import sys
from pathlib import Path

from edge_models.requests import ModelError

_CGROUP = Path("/sys/fs/cgroup")
_CPUS = Path("/sys/devices/system/cpu")


def total_memory() -> int | None:
    """Bytes of RAM, within a container's limit, or None if the system does not say."""
    if sys.platform == "win32":
        status = ctypes.create_string_buffer(struct.pack("I", 64), 64)  # MEMORYSTATUSEX starts with its own size
        known = ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(struct.unpack_from("Q", status, 8)[0]) if known else None
    try:
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (ValueError, OSError):
        return None
    limit = _read(_CGROUP / "memory.max")
    return min(installed, int(limit)) if limit.isdigit() else installed


def threads() -> int:
    """One for each physical core that we may use: llama.cpp's threads spin, so any more slow it down."""
    if wanted := os.environ.get("EDGE_COPILOT_THREADS"):
        if not wanted.isdecimal() or not 1 <= int(wanted) <= 512:
            raise ModelError(f"EDGE_COPILOT_THREADS must be a number from 1 to 512, not {wanted!r}.")
        return int(wanted)
    return _within_quota(_physical_cores())


def usable_cores() -> int:
    """The logical cores that this process may use."""
    return _within_quota(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def processor() -> str:
    """The CPU's name, as far as the system tells it without another program being run."""
    return cpu_fact("model name", "Hardware") or os.environ.get("PROCESSOR_IDENTIFIER") or platform.machine()


def cpu_fact(*names: str) -> str:
    """The first line of Linux's description of the CPU that has one of these names."""
    lines = (line.partition(":") for line in _read(Path("/proc/cpuinfo")).splitlines())
    return next((value.strip() for name, _, value in lines if name.strip() in names), "")


def _within_quota(cores: int) -> int:
    quota, _, period = _read(_CGROUP / "cpu.max").partition(" ")
    if quota.isdigit() and period.isdigit():
        cores = min(cores, int(quota) // int(period))
    return max(1, cores)


def _physical_cores() -> int:
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        return len({_read(_CPUS / f"cpu{cpu}/topology/thread_siblings_list") or cpu for cpu in allowed})
    # Above four, half of the logical cores are usually hyper-threads or efficiency cores.
    logical = os.cpu_count() or 1
    return max(min(logical, 4), logical // 2)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="ascii", errors="replace").strip()
    except OSError:
        return ""
