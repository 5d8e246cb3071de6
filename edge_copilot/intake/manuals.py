"""Manuals as Markdown, with headings that an answer can cite."""

import io
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from edge_copilot.errors import InputError
from edge_copilot.intake import limits
from edge_copilot.intake.office import measure, parsing
from edge_copilot.intake.sheets import Options
from edge_copilot.intake.text import read_bytes, read_text
from edge_copilot.intake.words import tidy
from edge_copilot.store.reading import MAX_DOCUMENT_BYTES

_BULLET = re.compile(r"[•◦▪■●‣\uf0b7\uf0a7*–-]\s+")
_NUMBERED_ITEM = re.compile(r"\d{1,3}[.)]\s")
_NUMBERED_HEADING = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?\s+[^\W\d_].{0,70}(?<![.,;:])")
_RULE = re.compile(r"[=-]{3,}")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": ""})
# A line that stops this far short of the page's longest ends its paragraph.
_SHORT_LINE = 0.7
# A scanner's stamp or a page number is not the page's text.
_FEWEST_LETTERS = 20
_STYLES = "p.Title => h1:fresh\np[style-name='Title'] => h1:fresh"


def read_markdown(path: Path, options: Options, notes: list[str]) -> str:
    return read_text(path, options.encoding, notes, MAX_DOCUMENT_BYTES)


def read_plain(path: Path, options: Options, notes: list[str]) -> str:
    """Plain text. A line that is underlined, or stands apart with a number or in capitals, is a heading."""
    lines = [line.rstrip() for line in tidy(read_markdown(path, options, notes)).split("\n")]
    if not any(lines) or any(re.match(r"#{1,6} ", line) for line in lines):
        return "\n".join(lines) + "\n"
    marked = []
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        text = line.strip()
        listed = _NUMBERED_ITEM.match(after.strip())
        heading = _RULE.fullmatch(after) or (not before and not listed and _looks_like_a_heading(text))
        if not _RULE.fullmatch(text):
            marked.append(
                f"## {text}" if text and heading else _BULLET.sub("- ", text, 1) if _BULLET.match(text) else line
            )
    return _titled(path, marked)


def _looks_like_a_heading(text: str) -> bool:
    return bool(_NUMBERED_HEADING.fullmatch(text)) or (text.isupper() and len(text) < 70 and text[-1].isalnum())


def _titled(path: Path, lines: list[str]) -> str:
    """The first heading is cited as the document itself, so it must be the title and not the first section."""
    first = lines[0].strip("#* ") if lines else ""
    alone = len(lines) < 2 or not lines[1].strip() or lines[0].startswith("#")
    if first and alone and len(first) < 120 and not first[0].isdigit() and first[-1] not in ".|":
        return "\n".join([f"# {first}", *lines[1:]]) + "\n"
    return "\n".join([f"# {path.stem}", "", *lines]) + "\n"


def read_pdf(path: Path, options: Options, notes: list[str]) -> str:
    """A section for each page, numbered as a viewer numbers them."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    data = read_bytes(path)
    with parsing(path, "a PDF"):
        try:
            reader = pypdf.PdfReader(io.BytesIO(data))
            if reader.is_encrypted and not reader.decrypt(""):
                raise InputError(f"{path} needs a password. Save a copy without one.")
            limits.check(str(path), len(reader.pages), limits.PAGES, "pages")
            _measure_pages(path, reader)
            pages = [tidy(page.extract_text().encode(errors="replace").decode()) for page in reader.pages]
        except pypdf.errors.LimitReachedError as error:
            raise InputError(f"{path} is over a limit of the PDF reader: {error}") from error
        except pypdf.errors.DependencyError as error:
            raise InputError(f"{path} is encrypted. Print it to a new PDF, or install cryptography.") from error
        scanned = [number for number, text in enumerate(pages, 1) if _is_scan(reader.pages[number - 1], text)]
    if not any(text for number, text in enumerate(pages, 1) if number not in scanned):
        raise InputError(f"{path} is a scan with no text. Run it through text recognition (OCR), and import that.")
    if scanned:
        listed = ", ".join(map(str, scanned[:20])) + (" and others" if scanned[20:] else "")
        notes.append(f"{path}: scanned pages have no text, so they cannot be searched: {listed}.")
    title = next(filter(None, pages)).partition("\n")[0].strip("# ")
    sections = [f"## Page {number}\n\n{_paragraphs(text)}\n" for number, text in enumerate(pages, 1) if text]
    return _within_limit(path, "\n".join([f"# {title if 3 < len(title) < 120 else path.stem}\n", *sections]))


def _measure_pages(path: Path, reader: Any) -> None:
    total = 0
    for number, page in enumerate(reader.pages, 1):
        size = 0
        for stream in _streams(page):
            size += len(stream.get_data())
            limits.check_size(f"{path}, on page {number},", size, limits.PAGE_BYTES, "when unzipped")
        total += size
        limits.check_size(str(path), total, limits.FILE_BYTES, "when unzipped")


def _streams(page: Any) -> Iterator[Any]:
    """What is drawn on a page, and in the forms that it draws in turn. Pictures are never unzipped."""
    if (contents := page.get_contents()) is not None:
        yield contents
    holders, seen = [page], set()
    while holders:
        holder = holders.pop()
        resources = holder["/Resources"] if "/Resources" in holder else {}  # noqa: SIM401 (get() leaves a reference)
        for reference in resources["/XObject"].values() if "/XObject" in resources else ():
            drawn = reference.get_object()
            if drawn and drawn.get("/Subtype") == "/Form" and id(drawn) not in seen:
                seen.add(id(drawn))
                holders.append(drawn)
                yield drawn


def _is_scan(page: Any, text: str) -> bool:
    return sum(map(str.isalpha, text)) < _FEWEST_LETTERS and bool(page.images.keys())


def _paragraphs(page: str) -> str:
    """A PDF knows only lines. Headings and list items are set apart, and wrapped lines are left to run on."""
    lines = [" ".join(line.translate(_LIGATURES).split()) for line in page.split("\n")]
    longest, marked = max(map(len, lines)), []
    for line, after in zip(lines, [*lines[1:], ""], strict=True):
        line = line.lstrip("#> ")
        if _BULLET.match(line):
            line = _BULLET.sub("- ", line, 1)
        ends = len(line) < _SHORT_LINE * longest and not after[:1].islower()
        marked += [f"**{line}**" if ends and _looks_like_a_heading(line or ".") else line, *([""] if ends else [])]
    return "\n".join(marked).strip()


def read_docx(path: Path, options: Options, notes: list[str]) -> str:
    import mammoth
    from markdownify import markdownify

    with parsing(path, "a docx document"):
        measure(path, limits.FILE_BYTES, limits.DOCUMENT_TAGS)
        with path.open("rb") as file:
            html = mammoth.convert_to_html(file, style_map=_STYLES, convert_image=lambda image: []).value
        text = markdownify(
            html,
            heading_style="atx",
            bullets="-",
            strip=["a", "em"],
            escape_asterisks=False,
            escape_underscores=False,
            table_infer_header=True,
        )
    if not (text := tidy(text)):
        raise InputError(f"{path} has no text. If it holds scans, run it through text recognition (OCR).")
    lines = text.split("\n")
    if not any(line.startswith("#") for line in lines[1:]):
        # Many people make a heading by setting a line in bold.
        lines = [re.sub(r"^\*\*([^*]{1,80}(?<![.:]))\*\*$", r"## \1", line) for line in lines]
    return _within_limit(path, _titled(path, lines))


def _within_limit(path: Path, text: str) -> str:
    limits.check_size(str(path), len(text.encode()), MAX_DOCUMENT_BYTES, "of text")
    return text
