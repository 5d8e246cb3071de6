"""A pack for lift inspections, a reader for a tester's INI files, and a rule kind for "within so much of zero"."""

import configparser
from pathlib import Path

from edge_copilot import ImportOptions, InputError, RawColumn, RawSheet, Rule

PACK = Path(__file__).parent / "pack"


def read_ini(path: Path, options: ImportOptions) -> list[RawSheet]:
    """Each section is a row, and its name is the row's `ref`. Types, dates and units are worked out afterwards."""
    file = configparser.ConfigParser(interpolation=None)
    try:
        file.read_string(path.read_text(encoding=options.encoding or "utf-8-sig"), path.name)
    except (OSError, UnicodeError, configparser.Error) as error:
        raise InputError(f"{path} cannot be read as an INI file: {error}") from error
    rows = [{"ref": name, **file[name]} for name in file.sections()]
    headers = dict.fromkeys(header for row in rows for header in row)
    columns = [RawColumn(header, [row.get(header) for row in rows]) for header in headers]
    return [RawSheet(path.stem, str(path), str(path), list(range(1, len(rows) + 1)), columns)]


def tolerance(rule: Rule) -> list[dict[str, str]]:
    """Layers of SQL columns over the rows `t`. Each layer can use those before it."""
    return [
        {"measured": rule.measure, "limit": rule.limit, "due": "NULL", "evidence": "NULL"},
        {"outcome": """CASE abs(t.measured) <= t."limit" WHEN 1 THEN 'met' WHEN 0 THEN 'missed' ELSE 'unknown' END"""},
    ]
