"""How soon `import` refuses files that are past its limits, with memory capped at 1 GB."""

import argparse
import io
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from edge_copilot import Copilot

MEMORY_BYTES = 1_000_000_000
MOST_SECONDS = 2
_MEGABYTE = 1_000_000
_SHEET = "xl/worksheets/sheet1.xml"


def _zip(members: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def _nested_zip(depth: int) -> bytes:
    return _zip({"inner.zip": _nested_zip(depth - 1)} if depth else {"rows.csv": b"a\n1\n"})


def _workbook(rows: bytes) -> bytes:
    from openpyxl import Workbook

    data = io.BytesIO()
    Workbook().save(data)
    with zipfile.ZipFile(data) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    space = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    return _zip(members | {_SHEET: b"<worksheet %b><sheetData>%b</sheetData></worksheet>" % (space, rows)})


def _docx(body: bytes) -> bytes:
    space = b'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return _zip({"word/document.xml": b"<w:document %b><w:body>%b</w:body></w:document>" % (space, body)})


def _pdf(content: bytes) -> bytes:
    from pypdf import PdfWriter
    from pypdf.generic import NameObject, StreamObject

    writer, stream, data = PdfWriter(), StreamObject(), io.BytesIO()
    stream.set_data(zlib.compress(content))
    stream[NameObject("/Filter")] = NameObject("/FlateDecode")
    writer.add_blank_page(100, 100)[NameObject("/Contents")] = writer._add_object(stream)
    writer.write(data)
    return data.getvalue()


# Each file's name, and its content or the size of a file that is all one hole.
CASES: dict[str, Callable[[], bytes | int]] = {
    "huge.csv": lambda: 5000 * _MEGABYTE,
    "huge.jsonl": lambda: 5000 * _MEGABYTE,
    "huge.xlsx": lambda: 5000 * _MEGABYTE,
    "long.csv": lambda: b"a,b\n" + b"1,2\n" * 5_000_000,
    "long.json": lambda: b"[" + b'{"a": 1}, ' * 2_000_000 + b"{}]",
    "wide.csv": lambda: (b"a," * 200_000 + b"\n") * 2,
    "one-cell.csv": lambda: b"a,b\n1," + b"x" * 20 * _MEGABYTE,
    "wide.jsonl": lambda: b"".join(b'{"k%d": 1}\n' % number for number in range(20_000)),
    "deep.json": lambda: b'{"a":' * 100_000 + b"1" + b"}" * 100_000,
    "deep.jsonl": lambda: b'{"a":' * 40 + b"1" + b"}" * 40,
    "crowded.json": lambda: b"[" + b"[]," * 5_000_000 + b"[]]",
    "bomb.zip": lambda: _zip({"rows.csv": b"0" * 60 * _MEGABYTE}),
    "bombs.zip": lambda: _zip(dict.fromkeys(map("{}.zip".format, range(99)), _zip({"a.csv": b"0" * 9 * _MEGABYTE}))),
    "deep.zip": lambda: _nested_zip(20),
    "crowded.zip": lambda: _zip({f"{number}.csv": b"" for number in range(51_000)}),
    "bomb.xlsx": lambda: _workbook(b"<row><c><v>1</v></c></row>" * 2_000_000),
    "wide.xlsx": lambda: _workbook(b'<row r="1"><c r="XFD1"><v>1</v></c></row>'),
    "far.xlsx": lambda: _workbook(b'<row r="2000000000"><c><v>1</v></c></row>'),
    "deep.xlsx": lambda: _workbook(b"<row>" * 500_000 + b"</row>" * 500_000),
    "bomb.docx": lambda: _docx(b"<w:p/>" * 2_000_000),
    "deep.docx": lambda: _docx(b"<w:ins>" * 100_000 + b"</w:ins>" * 100_000),
    "bomb.pdf": lambda: _pdf(b"q Q " * 10_000_000),
}


def write_case(folder: Path, name: str) -> Path:
    content, path = CASES[name](), folder / name
    with path.open("wb") as file:
        file.truncate(content) if isinstance(content, int) else file.write(content)
    return path


def begin_home(folder: Path) -> Path:
    """A home with records in it, since documents are taken only after those."""
    table = folder / "visits.csv"
    table.write_text("site,date,score\nNorth,2026-01-31,7\n")
    with Copilot(folder / "home", model="none") as copilot:
        copilot.import_files([table])
    return folder / "home"


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


class Refusal(NamedTuple):
    seconds: float
    processor_seconds: float
    message: str


def _processor_seconds() -> float:
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def refusal(path: Path, home: Path) -> Refusal:
    """One whole run of the command, from the start of Python."""
    command = [sys.executable, "-m", "edge_copilot", "--home", str(home), "import", str(path)]
    started, used = time.perf_counter(), _processor_seconds()
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_memory)
    message = run.stderr.strip().replace(f"{path.parent}/", "")
    return Refusal(time.perf_counter() - started, _processor_seconds() - used, message)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="count processor time, on a machine that is busy")
    by_processor, missed = parser.parse_args().cpu, 0
    for name in CASES:
        with tempfile.TemporaryDirectory() as folder:
            found = refusal(write_case(Path(folder), name), begin_home(Path(folder)))
        seconds = found.processor_seconds if by_processor else found.seconds
        met = seconds <= MOST_SECONDS and "limit" in found.message and "Traceback" not in found.message
        missed += not met
        print(f"{name:14} {seconds:5.2f} s  {'' if met else 'MISSED  '}{found.message[-150:]}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
