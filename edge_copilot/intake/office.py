"""xlsx and docx files are zips of XML. They are measured here before a library parses them."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.intake import limits
from edge_copilot.intake.archives import Allowance
from edge_copilot.intake.text import read_bytes

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_CHUNK_BYTES = 100_000


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Around a library's parser, which may raise anything on a damaged file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except InputError:
        raise
    except RecursionError as error:
        raise InputError(f"{path} is nested deeper than the limit of its reader.") from error
    except Exception as error:
        raise InputError(
            f"{path} is damaged, or is not {kind} ({str(error)[:120] or type(error).__name__})."
        ) from error


def measure(path: Path, most_bytes: int, most_tags: int) -> None:
    data = read_bytes(path)
    if data.startswith(_OLD_OR_LOCKED):
        raise InputError(f"{path} has a password, or is in Office's old format. Save it again without one.")
    allowance, tags, size = Allowance(str(path), max(1, len(data))), 0, 0
    with allowance.open(path) as archive:
        allowance.spend(archive.infolist())
        for member in archive.infolist():
            depth = 0
            for chunk in chunks(archive, member.filename):
                if not (depth or b"<" in chunk.lstrip()[:4]):
                    break  # a picture, or other than XML
                if b"<!ENTITY" in chunk:
                    raise InputError(f"{path} declares XML entities, which no office program writes.")
                tags, size = tags + chunk.count(b"<"), size + len(chunk)
                depth += chunk.count(b"<") - 2 * chunk.count(b"</") - chunk.count(b"/>")
                limits.check(str(path), depth, limits.XML_DEPTH, "XML tags inside each other")
                limits.check(str(path), tags, most_tags, "XML tags")
                limits.check_size(str(path), size, most_bytes, "when unzipped")


def chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A member in pieces that end where a tag does."""
    with archive.open(name) as member:
        tail = b""
        while chunk := member.read(_CHUNK_BYTES):
            end = chunk.rfind(b">") + 1 or len(chunk)
            yield tail + chunk[:end]
            tail = chunk[end:]
