"""Reading users' files into records, one bad line at a time."""

import codecs
import io
import json
import os
import stat
from collections.abc import Iterator
from typing import Any

from edge_copilot.store.rows import BadRecord

MAX_FILE_BYTES = 200_000_000
MAX_DOCUMENT_BYTES = 5_000_000
MAX_RECORD_CHARACTERS = 1_000_000
MAX_DEPTH = 32
# UTF-32's mark begins with UTF-16's.
_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}

# A line number, the record's text, and the record or the reason why there is none.
Line = tuple[int, str, Any]


def read_bytes(path: str, limit: int) -> bytes:
    # Without pathlib or a buffer, which take longer than reading a small file does.
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise BadRecord("it is not an ordinary file")
        if status.st_size > limit:
            raise BadRecord(f"the file is over the limit of {limit // 1_000_000} MB")
        with io.FileIO(path) as file:
            return file.readall()
    except OSError as error:
        raise BadRecord(f"the file cannot be read: {error.strerror}") from error


def decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether some of it was not UTF-8 and was read as Windows-1252."""
    encoding = next((name for name, marks in _MARKS.items() if data.startswith(marks)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2] and len(data) > 1:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        return data.decode(encoding), False
    except UnicodeDecodeError as error:
        if not encoding.startswith("utf-8"):
            raise BadRecord(f"the file is not valid {encoding[:6].upper()} at byte {error.start}") from error
    lines = []
    for line in data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True):
        try:
            lines.append(line.decode())
        except UnicodeDecodeError:
            lines.append(line.decode("cp1252", errors="replace"))
    return "".join(lines), True


def _refuse_constant(name: str) -> None:
    raise BadRecord(f"{name} is not a JSON number")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)
# Data tools write NaN for a missing number. Where a record is not stored as it came, that can be taken as text.
LENIENT = json.JSONDecoder(parse_constant=str, strict=False)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        holders = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not (level := [child for holder in holders for child in holder]):
            break
    return bool(level)


def parse(text: str, decoder: json.JSONDecoder = _DECODER) -> Any:
    """The value in some stripped JSON text, or a `BadRecord` that says what is wrong."""
    try:
        value, end = decoder.raw_decode(text)
        if end < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()
        if text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(value):
            raise RecursionError
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}" if "\n" in text else f"column {error.colno}"
        return BadRecord(f"it is not valid JSON ({error.msg.removesuffix(' at')} at {where})")
    except RecursionError:
        return BadRecord(f"it is nested deeper than the limit of {MAX_DEPTH}")
    except UnicodeEncodeError:
        return BadRecord("it holds half of a Unicode character")
    except ValueError as error:
        return BadRecord(str(error))
    return value


def json_lines(text: str, decoder: json.JSONDecoder = _DECODER) -> Iterator[Line]:
    if text.lstrip().startswith("[") and isinstance(parse(text.strip(), decoder), list):
        yield from json_records(text, "", decoder)
        return
    # Not splitlines(): U+2028 may stand inside a JSON string.
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip(" \t\ufeff\x1a")
        if len(line) > MAX_RECORD_CHARACTERS:
            yield number, line, BadRecord(f"it is over the limit of {MAX_RECORD_CHARACTERS:,} characters")
        elif line:
            yield number, line, parse(line, decoder)


def json_records(text: str, array: str, decoder: json.JSONDecoder = _DECODER) -> Iterator[Line]:
    """The one record in a JSON file, or those in its named array, numbered by position."""
    value = parse(text.strip(), decoder)
    if isinstance(value, BadRecord):
        yield 1, text, value
        return
    if not array or isinstance(value, list):
        records = value if isinstance(value, list) else [value]
    else:
        records = value.get(array, []) if isinstance(value, dict) else value
    if not isinstance(records, list):
        yield 1, text, BadRecord(f"{array} must be a list")
        return
    for number, record in enumerate(records, 1):
        yield number, json.dumps(record, ensure_ascii=False), record
