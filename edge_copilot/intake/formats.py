"""Which reader takes which file. Each is imported when first needed."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name

from edge_copilot import plugins
from edge_copilot.errors import InputError
from edge_copilot.intake.sheets import Kind, Options, Sheet

_SHEET_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited:read_delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".geojson"), "nested:read_json"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbooks:read_workbook"),
}
_DOCUMENT_READERS = {
    **dict.fromkeys((".md", ".markdown"), "read_markdown"),
    ".txt": "read_plain",
    ".pdf": "read_pdf",
    ".docx": "read_docx",
}
SHEET_SUFFIXES = tuple(_SHEET_READERS)
DOCUMENT_SUFFIXES = tuple(_DOCUMENT_READERS)
_NO_OPTIONS = Options()


def is_sheet_suffix(suffix: str) -> bool:
    """Whether a reader of tables, ours or a plug-in's, takes files with this ending."""
    suffix = suffix.lower()
    return suffix in _SHEET_READERS or (suffix not in _DOCUMENT_READERS and suffix in plugins.offered("readers"))


def looks_like_table(path: Path | str) -> bool:
    """Whether a .txt file is a table, as Excel's "Unicode text" and many public files are, and no document."""
    from edge_copilot.intake.delimited import is_delimited

    return Path(path).suffix.lower() == ".txt" and Path(path).is_file() and is_delimited(Path(path))


def read_sheets(
    path: Path | str, options: Options = _NO_OPTIONS, kinds: Mapping[str, Kind] | None = None
) -> list[Sheet]:
    """The tables in a file. A kind fixed by `kinds` only widens: integer to number, or date to time."""
    from edge_copilot.intake.cleaning import clean
    from edge_copilot.intake.surveys import untangle

    path = Path(path)
    suffix = ".csv" if looks_like_table(path) else path.suffix.lower()
    if not is_sheet_suffix(suffix):
        raise InputError(f"{path} is not a table that can be read. Save it as one of {', '.join(SHEET_SUFFIXES)}.")
    ours = _SHEET_READERS.get(suffix)
    read = resolve_name(f"{__package__}.{ours}") if ours else plugins.load("readers", suffix)
    sheets = clean(untangle(read(path, options)), options, kinds or {})
    if sheets and not any(sheet.rows for sheet in sheets):
        sheets[0].notes.append(f"{path} has no rows.")
    return sheets


def read_document(path: Path | str, options: Options = _NO_OPTIONS, notes: list[str] | None = None) -> str:
    """A manual as Markdown. What the user should know of how it was read is added to `notes`."""
    from edge_copilot.intake import manuals

    path = Path(path)
    if path.suffix.lower() not in _DOCUMENT_READERS:
        raise InputError(f"{path} is not a document that can be read. Save it as {', '.join(DOCUMENT_SUFFIXES)}.")
    text: str = getattr(manuals, _DOCUMENT_READERS[path.suffix.lower()])(path, options, [] if notes is None else notes)
    if not text.strip():
        raise InputError(f"{path} has no text.")
    return text
