"""The checksums of a folder's files, for a backup or a kit."""

import json
from pathlib import Path
from typing import Any

from edge_models.download import digest

from edge_copilot.errors import InputError
from edge_sync.files import write_whole

FORMAT = 1


def write_manifest(path: Path, **facts: object) -> None:
    """Written last, so that a folder that was cut short has none."""
    files = sorted(file for file in path.parent.rglob("*") if file.is_file())
    sums = {file.relative_to(path.parent).as_posix(): digest(file) for file in files}
    write_whole(path, [json.dumps({"format": FORMAT, **facts, "files": sums}, indent=1).encode()])


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        said: dict[str, Any] = json.loads(path.read_bytes())
        if said["format"] > FORMAT:
            raise InputError(f"{path.parent} was written by a newer release. Upgrade Edge Copilot.")
        said["files"] = dict(said["files"])
        if any(not (path.parent / name).resolve().is_relative_to(path.parent.resolve()) for name in said["files"]):
            raise ValueError("it names a file outside its folder")
    except OSError as error:
        raise InputError(f"{path} cannot be read, so that is the wrong folder or it was cut short.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}.") from error
    return said
