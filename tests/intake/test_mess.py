"""Each form of ordinary mess, in each format that it can occur in, gives what the clean file gives."""

from datetime import date, datetime

import pytest
from intake.saving import as_text, delimited, save, workbook

from edge_copilot.errors import InputError
from edge_copilot.intake import Options, looks_like_table, read_sheets

TEXT = ["csv", "tsv", "json", "jsonl", "geojson"]
GRIDS = ["csv", "tsv", "xlsx"]
EVERY = [*TEXT, "xlsx"]
HEADER = ["site id", "site name", "visited", "cost", "result", "open"]
ROWS = [
    ["007", "Café Nord", "2024-01-02", "1234.5", "Pass", "yes"],
    ["008", "Süd – “old”", "2024-03-25", "17.25", "Pass", "no"],
    ["010", "West, upper", "2024-11-05", "2500", "Fail", "yes"],
    ["011", "East", "2024-12-01", "", "Pass", "no"],
]
KINDS = ["text", "text", "date", "number", "text", "yes_no"]
CLEAN = [
    ("007", "Café Nord", "2024-01-02", 1234.5, "Pass", True),
    ("008", "Süd – “old”", "2024-03-25", 17.25, "Pass", False),
    ("010", "West, upper", "2024-11-05", 2500, "Fail", True),
    ("011", "East", "2024-12-01", None, "Pass", False),
]


def changed(header, cells):
    index = HEADER.index(header)
    return [HEADER, *([*row[:index], cell, *row[index + 1 :]] for row, cell in zip(ROWS, cells, strict=True))]


def assert_clean(path, options=None):
    (sheet,) = read_sheets(path, options or Options())
    assert [(column.header, column.kind) for column in sheet.columns] == list(zip(HEADER, KINDS, strict=True))
    assert [row.values for row in sheet.rows] == CLEAN
    assert (sheet.name, sheet.set_aside, [row.odd for row in sheet.rows if row.odd]) == ("visits", [], [])
    return sheet


def column(folder, cells, header="reading", format="tsv", options=None, kinds=None):
    """One column's kind and values, and its sheet."""
    rows = [["site", header], *([f"Site {number}", cell] for number, cell in enumerate(cells))]
    (sheet,) = read_sheets(save(folder, format, rows), options or Options(), kinds)
    return sheet.columns[1].kind, [row.values[1] for row in sheet.rows], sheet


@pytest.mark.parametrize("format", EVERY)
def test_a_clean_file_needs_no_note(tmp_path, format):
    assert assert_clean(save(tmp_path, format, [HEADER, *ROWS])).notes == []


@pytest.mark.parametrize("format", TEXT)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_marks_and_encodings(tmp_path, format, encoding):
    sheet = assert_clean(save(tmp_path, format, [HEADER, *ROWS], encoding))
    assert ("--encoding" in "".join(sheet.notes)) == (encoding == "cp1252")


@pytest.mark.parametrize("format", TEXT)
@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1251", ["Трещина в опоре моста", "Замечаний нет", "Требуется ремонт ограждения"]),
        ("cp932", ["橋脚にひび割れがあります", "異常はありません", "手すりの補修が必要です"]),
    ],
)
def test_windows_encodings_of_other_scripts(tmp_path, format, encoding, texts):
    (sheet,) = read_sheets(save(tmp_path, format, [["id", "note"], *enumerate(texts)], encoding))
    assert [row.values[1] for row in sheet.rows] == texts
    assert encoding in sheet.notes[0]


def test_a_named_encoding_is_used(tmp_path):
    path = save(tmp_path, "csv", [["id", "town"], [1, "Łódź"]], "cp1250")
    (sheet,) = read_sheets(path, Options(encoding="cp1250"))
    assert (sheet.rows[0].values, sheet.notes) == ((1, "Łódź"), [])
    with pytest.raises(InputError, match="--encoding rot13 is not known"):
        Options(encoding="rot13")


@pytest.mark.parametrize("format", TEXT)
@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\n", "\r\r\n"])
def test_line_endings(tmp_path, format, ending):
    assert_clean(save(tmp_path, format, [HEADER, *ROWS], ending=ending))


@pytest.mark.parametrize("format", EVERY)
@pytest.mark.parametrize("inside", ["\u2028", "\u2029", "\x85", "\r\n", "\n"])
def test_a_line_break_inside_a_value_ends_no_record(tmp_path, format, inside):
    assert column(tmp_path, [f"one{inside}two", "three"], format=format)[1] == ["one\ntwo", "three"]


@pytest.mark.parametrize("declared", ["", "sep=;\n"])
def test_semicolons_with_decimal_commas(tmp_path, declared):
    path = tmp_path / "visits.csv"
    path.write_bytes((declared + delimited(changed("cost", ["1.234,5", "17,25", "2.500", ""]), ";")).encode())
    assert_clean(path)


@pytest.mark.parametrize("format", GRIDS)
@pytest.mark.parametrize(
    "above",
    [
        [["Visits in 2024"], []],
        [["Visits in 2024", "", "", "", "", ""], ["North district"]],
        [["Exported by:", "A. Tester"], ["Date:", "2024-12-31"], []],
        [["Site", "", "Visit", "", "", ""]],
    ],
)
def test_rows_above_the_header(tmp_path, format, above):
    sheet = assert_clean(save(tmp_path, format, [*above, HEADER, *ROWS]))
    assert f"starts on line {len(above) + 1}" in sheet.notes[0]
    assert sheet.rows[0].line == len(above) + 2


@pytest.mark.parametrize("format", EVERY)
def test_line_breaks_and_spaces_in_a_header(tmp_path, format):
    assert_clean(save(tmp_path, format, [["site\nid", " site \r\n name ", *HEADER[2:]], *ROWS]))


@pytest.mark.parametrize("format", GRIDS)
def test_empty_rows_and_columns(tmp_path, format):
    rows = [[], HEADER, ROWS[0], [], [""] * 6, ["  "], *ROWS[1:], [""] * 6]
    assert_clean(save(tmp_path, format, [["", *row, ""] if row else row for row in rows]))


@pytest.mark.parametrize("format", ["json", "jsonl", "geojson"])
def test_empty_records(tmp_path, format):
    assert_clean(save(tmp_path, format, [HEADER, ROWS[0], [None] * 6, [""] * 6, *ROWS[1:]]))


@pytest.mark.parametrize("format", GRIDS)
def test_totals_footnotes_and_a_repeated_header(tmp_path, format):
    below = [["Total", "", "", "3751.75", "", ""], [], ["Costs are before tax"]]
    sheet = assert_clean(save(tmp_path, format, [HEADER, *ROWS[:2], HEADER, *ROWS[2:], *below]))
    assert len(sheet.notes) == 2


def test_a_record_named_total_is_kept(tmp_path):
    (sheet,) = read_sheets(save(tmp_path, "csv", [["test", "ppm"], ["Free", 1.5], ["Bound", 0.2], ["Total", 1.9]]))
    assert len(sheet.rows) == 3


@pytest.mark.parametrize("format", EVERY)
def test_letter_case(tmp_path, format):
    assert_clean(save(tmp_path, format, changed("result", ["Pass", "PASS", "Fail", "Pass "])))
    path = save(tmp_path, format, changed("open", ["YES", "No", "True", "n"]))
    assert_clean(path.rename(path.with_suffix(path.suffix.upper())))


def test_keys_in_another_case_are_one_column_and_made_ids_keep_theirs(tmp_path):
    path = tmp_path / "visits.jsonl"
    path.write_text('{"Ref": "a0B5e00000Kx"}\n{"REF": "a0B5e00000kX"}\n')
    assert read_sheets(path)[0].records() == [{"Ref": "a0B5e00000Kx"}, {"Ref": "a0B5e00000kX"}]


@pytest.mark.parametrize("format", EVERY)
@pytest.mark.parametrize(
    "costs",
    [
        ["1,234.5", "17.25", "2,500"],
        ["1.234,5", "17,25", "2.500"],
        ["1\xa0234,5", "17,25", "2\u202f500"],
        ["1'234.5", "17.25", "2'500"],
        ["$1,234.50", "$17.25", "$ 2,500.00"],
        ["1.2345E3", "１７.２５", "+2500"],
    ],
)
def test_thousands_separators_and_other_spellings(tmp_path, format, costs):
    assert_clean(save(tmp_path, format, changed("cost", [*costs, ""])))


@pytest.mark.parametrize("format", EVERY)
@pytest.mark.parametrize("absent", ["N/A", "n/a", "NA", "#N/A", "-", "null", "NaN", None])
def test_marks_for_no_value(tmp_path, format, absent):
    assert_clean(save(tmp_path, format, changed("cost", ["1234.5", "17.25", "2500", absent])))
    assert column(tmp_path, ["Loose rail", absent], format=format)[1] == ["Loose rail", None]


def test_none_and_na_can_be_values(tmp_path):
    assert column(tmp_path, ["None", "Rust"])[1] == ["None", "Rust"]
    assert column(tmp_path, ["NA", "EU"])[1] == ["NA", "EU"]


@pytest.mark.parametrize("format", EVERY)
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("zip", ["02134", "94110"]),
        ("stand", ["101", "102", "103", "103A"]),
        ("code", ["4.1", "4.10"]),
        ("tag", ["12345678901234567890", "12345678901234567891"]),
        ("permit no", ["1.2.10", "1.3.11"]),
    ],
)
def test_ids_stay_as_written(tmp_path, format, header, cells):
    assert column(tmp_path, cells, header, format)[:2] == ("text", cells)


@pytest.mark.parametrize("format", EVERY)
@pytest.mark.parametrize(
    "days",
    [
        ["45293", "45376", "45601", "45627"],
        [45293, 45376, "5 Nov 2024", 45627],
        ["02/01/2024", "25/03/2024", "05/11/2024", "01/12/2024"],
        ["1/2/24", "3/25/24", "11/5/24", "12/1/24"],
        ["02.01.2024", "25.03.2024", "5.11.2024", "1.12.2024"],
        ["2024 Jan 02 12:00:00 AM", "25MAR2024:00:00:00", "2024年11月5日", "Dec. 1, 2024"],
        ["20240102", "20240325", "20241105", "20241201"],
        ["2024/01/02", "Monday, March 25th, 2024", "05-NOV-24", "1 December 2024"],
        ["01/02/2024 12:00:00 AM", "03/25/2024 12:00:00 AM", "2024-11-05T00:00:00.000", "2024-12-01 00:00"],
        [1704153600000, 1711324800000, 1730764800000, 1733011200000],
    ],
)
def test_serial_dates_and_other_spellings(tmp_path, format, days):
    if all(str(day).isdigit() and len(str(day)) != 8 for day in days):
        kind, values, sheet = column(tmp_path, days, "Visit Date", format)
        assert (kind, values) == ("date", [row[2] for row in CLEAN])
        assert "read as dates" in sheet.notes[0]
        assert column(tmp_path, days, "cost", format)[0] == "integer"
    else:
        assert_clean(save(tmp_path, format, changed("visited", days)))


def test_times(tmp_path):
    cells = ["2024-01-02 3:05 PM", "2024-01-02T10:30:00.250+0530", "2024-01-02 10:30:00 UTC", "2024-01-02"]
    times = ["2024-01-02T15:05:00", "2024-01-02T10:30:00+05:30", "2024-01-02T10:30:00Z", "2024-01-02T00:00:00"]
    assert column(tmp_path, cells)[:2] == ("time", times)


@pytest.mark.parametrize("format", EVERY)
def test_day_and_month_that_cannot_be_told_apart(tmp_path, format):
    cells = ["01/02/2024", "03/04/2024"]
    with pytest.raises(InputError, match=rf"visits.{format}, column \"seen\": '01/02/2024' on line \d.*--dates dmy"):
        column(tmp_path, cells, "seen", format)
    assert column(tmp_path, cells, "seen", format, Options("dmy"))[1] == ["2024-02-01", "2024-04-03"]
    assert column(tmp_path, cells, "seen", format, Options("mdy"))[1] == ["2024-01-02", "2024-03-04"]


def test_the_order_is_taken_from_the_file_only_where_it_agrees_with_itself(tmp_path):
    (sheet,) = read_sheets(save(tmp_path, "csv", [["seen", "due"], ["01/02/2024", "25/02/2024"]]))
    assert sheet.rows[0].values == ("2024-02-01", "2024-02-25")
    assert "like the rest of the file" in sheet.notes[0]
    with pytest.raises(InputError, match="has both '"):
        column(tmp_path, ["13/01/2024", "01/13/2024", "01/02/2024"])


@pytest.mark.parametrize("format", ["tsv", "xlsx"])
def test_a_mark_that_may_be_for_thousands(tmp_path, format):
    with pytest.raises(InputError, match=r"'1.234' on line 2 can be read in two ways.*--decimal ,"):
        column(tmp_path, ["1.234", "5"], format=format)
    assert column(tmp_path, ["1.234", "5"], format=format, options=Options(decimal=","))[1] == [1234, 5]


def test_commas_between_cells_speak_for_a_decimal_point(tmp_path):
    _, values, sheet = column(tmp_path, ["1,234", "5"], format="csv")
    assert values == [1234, 5]
    assert "--decimal" in sheet.notes[0]


@pytest.mark.parametrize("format", ["json", "xlsx"])
def test_a_number_of_the_format_is_never_in_doubt(tmp_path, format):
    assert column(tmp_path, [1.234, 5], format=format, options=Options(decimal=","))[1] == [1.234, 5]


@pytest.mark.parametrize("format", EVERY)
def test_an_odd_cell_is_kept_and_told(tmp_path, format):
    kind, values, sheet = column(tmp_path, ["1.5", "about 2", "3"], format=format)
    assert (kind, values, sheet.rows[1].odd) == ("number", [1.5, None, 3], (("reading", "about 2"),))
    assert f"'about 2' on line {sheet.rows[1].line}" in sheet.notes[0]
    kind, values, sheet = column(tmp_path, ["2024-02-28", "2024-02-30", "2024-03-01"], format=format)
    assert (kind, values[1], sheet.rows[1].odd) == ("date", None, (("reading", "2024-02-30"),))


def test_units_beside_numbers_or_under_the_header(tmp_path):
    kind, values, sheet = column(tmp_path, ["12 kg", "3.5kg"])
    assert (kind, values, sheet.columns[1].unit) == ("number", [12, 3.5], "kg")
    assert column(tmp_path, ["12 kg", "3 lb"])[:2] == ("text", ["12 kg", "3 lb"])
    sheet = assert_clean(save(tmp_path, "csv", [HEADER, ["", "", "", "(EUR)", "", ""], *ROWS]))
    assert sheet.columns[3].unit == "EUR"
    assert_clean(save(tmp_path, "csv", [HEADER, ["", "", "", "-", "", ""], *ROWS]))


def test_a_fixed_kind_holds_and_only_widens(tmp_path):
    assert column(tmp_path, ["7", "8"], kinds={"Reading": "text"})[:2] == ("text", ["7", "8"])
    assert column(tmp_path, ["1", "0"], kinds={"reading": "yes_no"})[:2] == ("yes_no", [True, False])
    assert column(tmp_path, ["", ""], kinds={"reading": "date"})[:2] == ("date", [None, None])
    assert column(tmp_path, ["7.5", "high"], kinds={"reading": "integer"})[:2] == ("number", [7.5, None])


def test_a_header_of_two_rows(tmp_path):
    rows = [["site", "Depth", "", "Width", ""], ["", "min", "max", "min", "max"], ["North", 1, 2, 3, 4]]
    (sheet,) = read_sheets(save(tmp_path, "xlsx", rows))
    assert sheet.records() == [{"site": "North", "Depth min": 1, "Depth max": 2, "Width min": 3, "Width max": 4}]


def test_years_are_a_header_and_a_row_of_data_is_not(tmp_path):
    (sheet,) = read_sheets(save(tmp_path, "csv", [["site", 2022, 2023], ["North", 7, 6]]))
    assert sheet.records() == [{"site": "North", "2022": 7, "2023": 6}]
    (sheet,) = read_sheets(save(tmp_path, "csv", ROWS))
    assert [row.values for row in sheet.rows] == CLEAN
    assert "no header row" in sheet.notes[0]


def test_a_damaged_line_costs_only_itself(tmp_path):
    lines = as_text("csv", [HEADER, *ROWS * 2]).splitlines()
    lines[1:1] = ['012,"Open quote,2024-01-01,1,Pass,no', "013,North, upper,2024-01-01,1,Pass,no", "014,Cut"]
    path = tmp_path / "visits.csv"
    path.write_bytes("\n".join(lines).encode())
    (sheet,) = read_sheets(path)
    assert [row.values for row in sheet.rows] == CLEAN * 2
    assert [each[:2] for each in sheet.set_aside] == [
        (2, "a quotation mark is not closed"),
        (3, "it has 7 cells, and the header has 6"),
        (4, "it has 2 cells, and the header has 6"),
    ]


def test_text_between_apostrophes(tmp_path):
    (path := tmp_path / "visits.csv").write_text("id,place\n1,'North, upper'\n2,'South'\n")
    assert [row.values for row in read_sheets(path)[0].rows] == [(1, "North, upper"), (2, "South")]


@pytest.mark.parametrize("format", GRIDS)
@pytest.mark.parametrize("title", [[], [["By result"]]])
def test_a_second_table_does_not_pass_for_records(tmp_path, format, title):
    second = [*title, ["outcome", "visits", "share"], ["Pass", 3, 0.75], ["Fail", 1, 0.25]]
    (sheet,) = read_sheets(save(tmp_path, format, [HEADER, *ROWS, [], *second]))
    assert [row.values for row in sheet.rows] == CLEAN
    assert ["second table" in each.cause for each in sheet.set_aside] == [True] * len(second)


def test_only_the_last_word_of_a_header_makes_an_id(tmp_path):
    assert column(tmp_path, ["$4.10", "$5"], "Permit Fee")[:2] == ("number", [4.1, 5])
    assert column(tmp_path, ["45293"], "Permit Date")[:2] == ("date", ["2024-01-02"])


def test_a_column_that_is_only_partly_numbers_says_why_it_is_text(tmp_path):
    kind, _, sheet = column(tmp_path, ["1.5", "too deep", "3", "dry"])
    assert kind == "text"
    assert "since 'too deep' on line 3 is not a number" in sheet.notes[0]


@pytest.mark.parametrize(("format", "encoding"), [("csv", "utf-8"), ("tsv", "utf-16")])
def test_a_table_saved_as_txt_is_told_from_prose(tmp_path, format, encoding):
    assert_clean(path := save(tmp_path, format, [HEADER, *ROWS], encoding).rename(tmp_path / "visits.txt"))
    for prose in ["First, shake it.\nThen, paint it.\n", "Guide\n\nOne line.\nAnother.\n", "|a|b|\n|-|-|\n", ""]:
        path.write_text(prose)
        assert not looks_like_table(path)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    def formatted(book):
        page = book["Spans"]
        page.merge_cells("A2:A3")
        for cell, style in {"B2": "0000", "B3": "0000", "D2": "0.0%", "D3": "0.0%", "E2": '"$"#,##0.00'}.items():
            page[cell].number_format = style
        book["Lists"].sheet_state = "hidden"

    rows = [
        ["site", "ref", "seen", "worn", "fee", "at"],
        ["North", 7, date(2024, 1, 2), 0.07, 1.234, datetime(2024, 1, 2, 9, 30)],
        [None, 12, date(2024, 1, 3), 0.125, 5, None],
    ]
    path = workbook(
        tmp_path / "a.xlsx", {"Spans": rows, "Empty": [], "Lists": [["x"]], "Staff": [["name"], ["Ada"]]}, formatted
    )
    spans, staff = read_sheets(path)
    assert [row.values for row in spans.rows] == [
        ("North", "0007", "2024-01-02", 7, 1.234, "2024-01-02T09:30:00"),
        ("North", "0012", "2024-01-03", 12.5, 5, None),
    ]
    assert [column.unit for column in spans.columns[3:5]] == ["%", "$"]
    assert (spans.name, staff.name, staff.records()) == ("Spans", "Staff", [{"name": "Ada"}])
    assert "hidden sheets were left out: Lists" in spans.notes[0]


def test_a_formula_that_was_never_worked_out_is_told(tmp_path):
    assert "formulas with no saved result" in column(tmp_path, [1, "=1+1"], format="xlsx")[2].notes[0]


@pytest.mark.parametrize("format", TEXT)
def test_an_empty_file_is_told(tmp_path, format):
    (path := tmp_path / f"visits.{format}").touch()
    (sheet,) = read_sheets(path)
    assert (sheet.rows, sheet.notes) == ([], [f"{path} has no rows."])
