"""How much a file may hold. Each limit is checked before the work that it bounds."""

from edge_copilot.errors import InputError

MEGABYTE = 1_000_000
FILE_BYTES = 100 * MEGABYTE
ROWS = 1_000_000
SPARE_ROWS = 50_000
COLUMNS = 1_000
CELLS = 10_000_000
CELL_CHARACTERS = 1_000_000
SHEETS = 200
TOTALS = 10_000
JSON_CONTAINERS = 3_000_000
UNZIPPED_BYTES = 500 * MEGABYTE
ZIP_RATIO = 200
# Below this size any ratio is harmless.
ZIP_RATIO_FROM = 20 * MEGABYTE
ZIP_FILES = 50_000
ZIP_DEPTH = 3
ZIP_FOLDER_DEPTH = 32
# The most that an entry in the list of a real zip file takes, on average.
ZIP_LISTING_BYTES = 200
PAGES = 3_000
PAGE_BYTES = 10 * MEGABYTE
XML_DEPTH = 1_000
DOCUMENT_TAGS = 1_000_000
# A cell takes about four.
WORKBOOK_TAGS = 20_000_000


def check(label: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{label} is over the limit of {limit:,} {things}.")


def check_size(label: str, size: int, limit: int, state: str = "") -> None:
    check(label, -(-size // MEGABYTE), limit // MEGABYTE, f"MB {state}".strip())


def check_table(label: str, rows: int, columns: int) -> None:
    check(label, columns, COLUMNS, "columns")
    check(label, rows, ROWS, "rows")
    check(label, rows * columns, CELLS, "cells")
