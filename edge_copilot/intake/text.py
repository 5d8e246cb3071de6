"""A file's bytes as text."""

import codecs
import re
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.intake import limits
from edge_copilot.store import reading
from edge_copilot.store.rows import BadRecord

_CODE_PAGES = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "gb18030", "cp949", "big5"]
_SAMPLE_BYTES = 200_000
_FENCE = re.compile(r"\A```\w*(?=[\r\n])|(?<=[\r\n])```\s*\Z")


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        return reading.read_bytes(str(path), limit)
    except BadRecord as error:
        raise InputError(f"{path}: {error}.") from error


def read_text(path: Path, encoding: str, notes: list[str], limit: int = limits.FILE_BYTES) -> str:
    """The text. An encoding that had to be guessed is told in `notes`."""
    data = read_bytes(path, limit)
    try:
        text, guessed = reading.decode(data)
        if encoding and (guessed or "\0" in text[:100]):
            text = data.decode(encoding).removeprefix("\ufeff")
        elif guessed:
            code_page = _other_script(data)
            text = data.decode(code_page, errors="replace") if code_page else text
            notes.append(
                f"{path} is not UTF-8, and was read as {code_page or 'Windows-1252'}. "
                "If letters look wrong, name its encoding with --encoding."
            )
    except BadRecord as error:
        raise InputError(f"{path}: {error}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not in the encoding {encoding}. Name another with --encoding.") from error
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")) or _is_binary(text[:4000]):
        raise InputError(f"{path} is not text, though its name says so.")
    return text


def unfenced(text: str) -> str:
    """Data without the code fence that it was copied with. Its lines keep their numbers."""
    return _FENCE.sub("", text) if text.startswith("```") else text


def _is_binary(sample: str) -> bool:
    return len(re.findall(r"[\x00-\x08\x0e-\x19]", sample)) > max(8, len(sample) // 20)


def _other_script(data: bytes) -> str:
    """The code page of text that is not in Latin letters, where bytes above ASCII come in runs."""
    lines = b"\n".join(line for line in data[: 25 * _SAMPLE_BYTES].splitlines() if not line.isascii())
    sample = lines[:_SAMPLE_BYTES].rpartition(b"\n")[0] if len(lines) > _SAMPLE_BYTES else lines
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    if 2 * sum(length for length in runs if length > 2) <= sum(runs):
        return ""
    import chardet

    found = chardet.detect(sample, include_encodings=[*_CODE_PAGES, "cp1252"])["encoding"]
    return codecs.lookup(found).name if found else ""
