"""Users' files as people save them, read into clean sheets and Markdown."""

from edge_copilot.intake.archives import Unpacked, unpacked
from edge_copilot.intake.formats import (
    DOCUMENT_SUFFIXES,
    SHEET_SUFFIXES,
    is_sheet_suffix,
    looks_like_table,
    read_document,
    read_sheets,
)
from edge_copilot.intake.sheets import Ambiguous, Column, Kind, Options, Row, SetAside, Sheet, Value

__all__ = [
    "DOCUMENT_SUFFIXES",
    "SHEET_SUFFIXES",
    "Ambiguous",
    "Column",
    "Kind",
    "Options",
    "Row",
    "SetAside",
    "Sheet",
    "Unpacked",
    "Value",
    "is_sheet_suffix",
    "looks_like_table",
    "read_document",
    "read_sheets",
    "unpacked",
]
