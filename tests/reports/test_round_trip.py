"""Import, export and import again gives the same values."""

import tempfile
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intake.saving import save

from edge_copilot import Answer, Copilot
from edge_copilot.intake import read_sheets
from edge_copilot.query.result import Column, Result
from edge_copilot.reports import export_answer

AWKWARD = [
    "=1+1",
    "'=x",
    "@home",
    "-dash",
    "+44 20",
    "#REF!",
    "007",
    'a "b", c;d',
    "two\nlines",
    "_x000A_",
    "Łódź 橋 🙂",
]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), max_size=12).map("note {}".format)
CELLS = {
    "text": TEXTS,
    "integer": st.integers(-(10**12), 10**12),
    "number": st.integers(-(10**9), 10**9).map(lambda number: number / 1000),
    "date": st.dates(date(1850, 1, 1), date(2100, 1, 1)).map(str),
    "time": st.datetimes(datetime(1970, 1, 1), datetime(2100, 1, 1)).map(lambda moment: f"{moment:%Y-%m-%dT%H:%M:%S}Z"),
    "yes_no": st.booleans(),
}
SHOWN_AS = {"integer": "number", "yes_no": "bool"}


@st.composite
def tables(draw):
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=5))
    rows = draw(st.lists(st.tuples(*(CELLS[kind] | st.none() for kind in kinds)), min_size=1, max_size=5))
    header = ["id", *(f"{kind} {letter}" for kind, letter in zip(kinds, "abcde", strict=False))]
    return [header, *([f"V-{number}", *row] for number, row in enumerate(rows))]


def comparable(sheet):
    """Times as instants, since a workbook keeps their zone in its header."""

    def instant(value):
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    timed = [column.kind == "time" for column in sheet.columns]
    return [
        [instant(value) if value and is_time else value for value, is_time in zip(row.values, timed, strict=True)]
        for row in sheet.rows
    ]


@pytest.mark.parametrize("format", ["csv", "xlsx", "geojson"])
@settings(max_examples=30)
@given(table=tables(), first=st.sampled_from(["csv", "jsonl"]))
def test_a_sheet_comes_back_from_its_export(format, table, first):
    with tempfile.TemporaryDirectory() as name:
        (sheet,) = read_sheets(save(Path(name), first, table))
        columns = [Column(c.header, c.header, SHOWN_AS.get(c.kind, c.kind)) for c in sheet.columns]
        result = Result(columns, [list(row.values) for row in sheet.rows])
        export_answer(Answer("answered", "", result=result), format).save(path := Path(name, f"out.{format}"))
        (again,) = read_sheets(path)
    assert len(sheet.rows) == len(table) - 1
    assert [column.kind for column in again.columns] == [column.kind for column in sheet.columns]
    assert comparable(again) == comparable(sheet)


def stored(copilot):
    topics = copilot.session.pack.topics
    return {name: copilot.session.fetch(f'SELECT * FROM "{name}" ORDER BY id') for name in topics}


@settings(max_examples=8)
@given(table=tables(), format=st.sampled_from(["csv", "json", "geojson"]))
def test_a_home_comes_back_from_its_export(table, format):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Copilot(folder / "first", model="none") as first, Copilot(folder / "second", model="none") as second:
            counts = first.import_files([save(folder, format, table)]).counts()
            assert (counts["added"], counts["rejected"]) == (len(table) - 1, 0)
            first.export(folder / "out")
            second.import_files([folder / "out"])
            assert stored(second) == stored(first)
            again = first.import_files([folder / "out", folder / f"visits.{format}"]).counts()
            assert (again["added"], again["updated"], again["rejected"]) == (0, 0, 0)
