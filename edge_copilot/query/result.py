"""The rows that a plan produced, with everything needed to draw, cite and verify them."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Cell = str | int | float | bool | None
# `date` and `time` cells are ISO text. A `bucket` is "2026", "2026-Q3", "2026-09" or a day (a week is its Monday).
Kind = Literal["id", "text", "category", "number", "bool", "date", "time", "bucket", "lat", "lon"]
# A list has one `key` column. A total has up to two `group` columns and one `measure`. In a list, `measure` marks
# the number that was asked about, if any.
Role = Literal["key", "group", "measure", "detail"]
# A total over more records than this names only so many, and any others that were corrected or are disputed.
MOST_SOURCES = 10_000


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    kind: Kind
    role: Role = "detail"
    unit: str | None = None
    # Whether cells can be added up (sums and counts can, means cannot).
    additive: bool = False


@dataclass(frozen=True)
class Quotation:
    citation: str
    text: str


@dataclass
class Result:
    columns: list[Column]
    rows: list[list[Cell]]
    id: str = ""
    plan: str = ""
    # A short name for the result, such as "Total cost by area", and the whole plan in plain words.
    title: str = ""
    reading: str = ""
    # The plural name of what a row is about.
    noun: str = "records"
    value: int | float | None = None
    # The ids of the records that the rows came from, and the document sections that were applied to them.
    sources: list[str] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    quotations: list[Quotation] = field(default_factory=list)
    # Sentences written by code: the headline, then the values in force and any caveats.
    headline: str = ""
    remarks: list[str] = field(default_factory=list)
    # Display names for the ids in the rows and filters.
    names: dict[str, str] = field(default_factory=dict)
    today: str = ""
    timezone: str = "UTC"
    sql: str = ""
    # Whether there are more records than `sources` names.
    more_sources: bool = False

    def to_json(self) -> dict[str, Any]:
        # Not asdict(self), which would copy every cell.
        parts = {name: [asdict(item) for item in getattr(self, name)] for name in ("columns", "quotations")}
        return vars(self) | parts

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        columns = [Column(**column) for column in data["columns"]]
        quotations = [Quotation(**quotation) for quotation in data["quotations"]]
        return cls(**{**data, "columns": columns, "quotations": quotations})
