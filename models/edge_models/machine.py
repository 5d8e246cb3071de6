"""How much memory and how many cores this device offers."""

import ctypes
import os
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
    cores = _physical_cores()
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
        return path.read_text(encoding="ascii").strip()
    except OSError:
        return ""
