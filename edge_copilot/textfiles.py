"""Reading a small text file that a person wrote: a note, a suite, lessons or limits."""

import codecs
from pathlib import Path

from edge_copilot.errors import InputError

# Windows PowerShell writes UTF-16 unless told otherwise.
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_unicode(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > most_bytes:
        raise InputError(f"{path} is over the limit of {most_bytes:,} bytes.")
    try:
        return data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (see byte {error.start:,}). Save it as UTF-8.") from None
