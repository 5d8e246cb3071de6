"""Where Windows and macOS treat files otherwise than Linux does."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

WINDOWS = os.name == "nt"
RENAME_WAITS = (0.01, 0.05, 0.1, 0.25, 0.5, 1)
_FORBIDDEN = re.compile(r'[\x00-\x1f\\:*?"<>|]|[. ]$')
# Windows takes these for devices, with any suffix: what is written to nul.md is thrown away.
_DEVICE = re.compile(r"^(?:CON|PRN|AUX|NUL|(?:COM|LPT)[0-9¹²³]|CONIN\$|CONOUT\$)(?= *(?:\.|$))", re.IGNORECASE)


def local_path(folder: Path, place: str) -> Path:
    """Where to write a file whose relative path, with slashes, came from data or from another system."""
    if not WINDOWS:
        return folder / place
    return folder.joinpath(*(_DEVICE.sub(r"\g<0>_", _FORBIDDEN.sub("_", part)) for part in place.split("/")))


def rename(source: Path, target: Path, *, replace: bool = True) -> None:
    """Windows refuses while either is open, as a new file often is for a virus scanner, so this tries again."""
    move = source.replace if replace else source.rename
    for wait in RENAME_WAITS if WINDOWS else ():
        with suppress(PermissionError):
            move(target)
            return
        time.sleep(wait)
    move(target)


def flush(descriptor: int) -> None:
    """Like `os.fsync`, which on macOS stops at the drive's own cache."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
