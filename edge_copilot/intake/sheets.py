"""What every reader delivers: sheets of typed columns and clean values."""

import codecs
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from edge_copilot.errors import InputError

Kind = Literal["text", "integer", "number", "date", "time", "yes_no"]
# What the format itself says of a column. "parent" holds the key of a row in another sheet, under the same header.
Role = Literal["", "key", "parent", "system"]
Value = str | int | float | bool | None


@dataclass(frozen=True)
class Options:
    """What the user has said of the files. The first two settle only what a file leaves open."""

    date_order: Literal["", "dmy", "mdy"] = ""
    decimal: Literal["", ".", ","] = ""
    encoding: str = ""

    def __post_init__(self) -> None:
        if self.date_order not in ("", "dmy", "mdy"):
            raise InputError(f"--dates must be dmy or mdy, not {self.date_order!r}.")
        if self.decimal not in ("", ".", ","):
            raise InputError(f"--decimal must be . or , and not {self.decimal!r}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError as error:
            raise InputError(f"--encoding {self.encoding} is not known. Try utf-8, cp1252 or cp1251.") from error


class Ambiguous(InputError):
    """A value that can be read in two ways. `choices` has the meaning of each value of the `option` that settles it."""

    def __init__(self, doubt: str, advice: str, option: str, choices: dict[str, str]) -> None:
        super().__init__(f"{doubt} {advice}")
        self.doubt, self.option, self.choices = doubt, option, choices


@dataclass(frozen=True)
class Column:
    header: str
    kind: Kind
    # As written beside its numbers or under its header.
    unit: str = ""
    role: Role = ""
    # The part of a form that it was in.
    group: str = ""


class Row(NamedTuple):
    line: int
    # In the order of the sheet's columns.
    values: tuple[Value, ...]
    # The header and text of each cell that does not fit its column. Its value is None.
    odd: tuple[tuple[str, str], ...] = ()


class SetAside(NamedTuple):
    line: int
    cause: str
    text: str


@dataclass
class Sheet:
    name: str
    file: str
    columns: list[Column]
    rows: list[Row]
    set_aside: list[SetAside] = field(default_factory=list)
    # Whole sentences for the user, which name the file.
    notes: list[str] = field(default_factory=list)

    def records(self) -> list[dict[str, Value]]:
        headers = [column.header for column in self.columns]
        return [dict(zip(headers, row.values, strict=True)) for row in self.rows]


@dataclass
class RawColumn:
    """Cells as a file holds them: text, or the numbers and booleans of a format that has its own."""

    header: str
    cells: list[Value]
    unit: str = ""
    role: Role = ""
    kind: Kind | None = None
    group: str = ""


@dataclass
class RawSheet:
    name: str
    file: str
    # What to call it in a message.
    label: str
    lines: list[int] = field(default_factory=list)
    columns: list[RawColumn] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The decimal mark that goes with the format, if one does.
    usual_decimal: str = ""

    def column(self, header: str) -> RawColumn | None:
        return next((column for column in self.columns if column.header == header), None)
