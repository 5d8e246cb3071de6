"""A record names each photo by its path in an export, which holds its hash."""

import re
from collections.abc import Sequence
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.field.desk import content_of
from edge_copilot.field.forms import Record, Sheet
from edge_copilot.store.blobs import put_blob, read_attachment

MAX_PHOTOS = 100
_SUFFIX = r"\.[a-z0-9]{1,5}"
_PATH = re.compile(rf"photos/([0-9a-f]{{64}})(?:{_SUFFIX})?")


def keep_photos(home: Path, photos: Sequence[Path]) -> list[str]:
    """Put them on disk, before any record names them, and return their paths."""
    if len(photos) > MAX_PHOTOS:
        raise InputError(f"At most {MAX_PHOTOS} photos can be added at once.")
    paths = []
    for photo in photos:
        suffix = photo.suffix.lower()
        paths.append(
            f"photos/{put_blob(home, read_attachment(photo))}{suffix if re.fullmatch(_SUFFIX, suffix) else ''}"
        )
    return list(dict.fromkeys(paths))


def photos_in(sheet: Sheet, record: Record) -> dict[str, str]:
    """The paths of the photos that were attached here, with their hashes."""
    paths = record.get(sheet.form.photos)
    matches = (_PATH.fullmatch(str(path)) for path in (paths if isinstance(paths, list) else ()))
    return {match[0]: match[1] for match in matches if match}


def photo_meta(photos: dict[str, str]) -> str:
    return content_of({"blobs": list(dict.fromkeys(photos.values()))}) if photos else ""
