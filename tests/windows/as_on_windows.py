"""Runs the command lines in a JSON file under Windows' rules, as far as Linux can keep them.

An open file cannot be renamed, replaced or removed, nor can a folder that holds one. Device names and some characters
cannot name a file. A folder cannot be opened. Unix's own modules and calls are absent.
"""

import json
import os
import re
import signal
import sys
import warnings
from contextlib import suppress
from pathlib import Path

BAD_NAME = re.compile(r'[<>:"|?*\\]|[^.][. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)', re.IGNORECASE)
ROOT = str(Path.cwd())
faults = []


def in_use(path):
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            held = descriptor.readlink()
            if held.is_relative_to(path) and not held.is_dir():
                return True
    return False


def windows_rules(event, arguments):
    if event not in ("open", "os.mkdir", "os.rename", "os.remove", "shutil.rmtree"):
        return
    for given in arguments[: 2 if event == "os.rename" else 1]:
        if isinstance(given, int) or not (path := Path(os.fsdecode(given)).absolute()).is_relative_to(ROOT):
            continue
        if BAD_NAME.search(str(path)):
            faults.append(f"{event} used the name {path}")
        elif event not in ("open", "os.mkdir") and in_use(path):
            faults.append(f"{event} while {path} is open")
        elif event == "open" and path.is_dir() and "edge_" in sys._getframe(1).f_code.co_filename:
            raise PermissionError(13, "Permission denied", str(path))


def main(script):
    from edge_copilot import portable
    from edge_copilot.cli import main as run

    portable.WINDOWS = True
    for name in ("fork", "nice"):
        vars(os).pop(name, None)
    del signal.SIGKILL
    sys.modules.update(dict.fromkeys(["fcntl", "resource", "readline", "termios", "pwd"]))
    # Windows' default is not UTF-8.
    warnings.filterwarnings("error", category=EncodingWarning, module="edge_")
    sys.addaudithook(windows_rules)
    for line in json.loads(Path(script).read_bytes()):
        if code := run(line):
            faults.append(f"{line} exited with {code}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(sys.argv[1])
