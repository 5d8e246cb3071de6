"""Giving freed memory back to the system."""

import ctypes
import sys

# Only glibc has this. It keeps what was freed in the middle of its heap, so a process would stay at its highest peak.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_freed_memory() -> None:
    if _trim:
        _trim(ctypes.c_size_t(0))
