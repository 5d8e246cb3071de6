import csv
import io
import json
import subprocess
import sys
import zipfile
from datetime import datetime

import openpyxl
import pypdf
import pytest

from edge_copilot import Answer, Copilot
from edge_copilot.cli import main
from edge_copilot.query.result import Column, Result
from edge_copilot.reports import Exports, export_answer, fonts

FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1", '=HYPERLINK("x")']
BY_AREA = "jobs sum cost by area"


def exported(format, columns, rows, text="", **more):
    return export_answer(Answer("answered", text, result=Result(columns, rows, **more)), format)


def csv_rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def pdf_text(data):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages).split())


def test_text_never_becomes_a_formula():
    columns = [Column("note", "=header", "text"), Column("change", "change", "number")]
    rows = [[text, -1.5] for text in FORMULAS]
    assert csv_rows(exported("csv", columns, rows).data) == [
        ["'=header", "Change"],
        *([f"'{text}", "-1.5"] for text in FORMULAS),
    ]
    data = io.BytesIO(exported("xlsx", columns, rows).data)
    cells = [row[0] for row in openpyxl.load_workbook(data).active.iter_rows()]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=header", *FORMULAS]]
    assert b"<f>" not in zipfile.ZipFile(data).read("xl/worksheets/sheet1.xml")


def test_units_names_and_the_time_zone_go_with_the_rows():
    columns = [
        Column("id", "site", "id", "key"),
        Column("at", "seen", "time"),
        Column("d", "depth", "number", unit="m"),
    ]
    table = columns, [["007", "2026-01-31T20:00:00Z", 1 / 3]]
    more = {"names": {"007": "North"}, "timezone": "Pacific/Auckland"}
    assert csv_rows(exported("csv", *table, **more).data) == [
        ["Site", "Site name", "Seen", "Depth (m)"],
        ["007", "North", "2026-02-01T09:00:00+13:00", str(1 / 3)],
    ]
    header, row = openpyxl.load_workbook(io.BytesIO(exported("xlsx", *table, **more).data)).active.values
    assert (header[2], row) == ("Seen (Pacific/Auckland)", ("007", "North", datetime(2026, 2, 1, 9), 1 / 3))


def test_a_cell_too_long_for_a_workbook_is_told():
    assert "1 were cut short" in exported("xlsx", [Column("a", "a", "text")], [["x" * 40_000]]).warnings[0]


def test_geojson_has_longitude_first_and_says_when_there_is_no_place():
    columns = [Column("id", "site", "id", "key"), Column("y", "y", "lat"), Column("x", "x", "lon")]
    placed = exported("geojson", columns, [["A", 51.5, -0.1], ["B", None, None]])
    first, second = json.loads(placed.data)["features"]
    assert (first["geometry"]["coordinates"], first["properties"]) == ([-0.1, 51.5], {"Site": "A"})
    assert (second["geometry"], placed.warnings) == (None, [])
    assert "no coordinates" in exported("geojson", columns[:1], [["A"]]).warnings[0]


def test_a_report_keeps_other_scripts_and_takes_no_text_for_markup(monkeypatch):
    monkeypatch.setattr(fonts, "device_fonts", lambda: iter(()))
    said = "Трещина ρωγμή Łódź **bold** {nb} <b>x</b>"
    report = exported("pdf", [Column("a", "note", "text")], [["橋"], ["橋" * 5000]] * 2, said, plan="notes")
    assert said in pdf_text(report.data)
    assert "[U+6A4B]" in pdf_text(report.data)
    assert "such as 橋" in report.warnings[0]


def test_a_report_takes_what_its_font_lacks_from_another(monkeypatch):
    other = fonts.REGULAR.with_name("STIXGeneral.ttf")
    letter = min(filter(str.isalpha, fonts.characters(other) - fonts.characters(fonts.REGULAR)))
    monkeypatch.setattr(fonts, "device_fonts", lambda: iter([other]))
    report = exported("pdf", [], [], f"Mark {letter}")
    assert (letter in pdf_text(report.data), report.warnings) == (True, [])


def test_a_long_result_says_what_the_report_left_out():
    text = pdf_text(exported("pdf", [Column("id", "id", "id")], [[f"V-{n}"] for n in range(201)], plan="visits").data)
    assert "V-199 The first 200 of 201 rows" in text


@pytest.fixture
def run(demo_home, capsys):
    def command(*arguments, status=0):
        assert main(["--home", str(demo_home), *map(str, arguments)]) == status
        return capsys.readouterr()

    return command


def test_saving_an_answer_and_then_its_kept_result(run, tmp_path):
    answer = json.loads(run("query", BY_AREA, "--json", "--user", "A", "--save", tmp_path / "a.csv").out)
    rows = csv_rows((tmp_path / "a.csv").read_bytes())
    assert [(row[0], float(row[1])) for row in rows[1:]] == [tuple(row[:2]) for row in answer["rows"]]
    run("save", answer["result_id"], tmp_path / "b.CSV", "--user", "A")
    assert (tmp_path / "b.CSV").read_bytes() == (tmp_path / "a.csv").read_bytes()
    assert "There is no result" in run("save", answer["result_id"], tmp_path / "c.csv", "--user", "B", status=2).err
    assert "Cannot write" in run("save", answer["result_id"], tmp_path / "no" / "d.csv", "--user", "A", status=2).err
    assert "must end in" in run("save", answer["result_id"], tmp_path / "e.doc", "--user", "A", status=2).err


def test_a_chat_as_a_report_with_its_charts_and_citations(run, tmp_path):
    questions = ["Total maintenance cost by area", "How many spills were there?"]
    answers = [json.loads(run("ask", text, "--chat", "c", "--model", "none", "--json").out) for text in questions]
    run("save", "--chat", "c", tmp_path / "c.pdf")
    text = pdf_text((tmp_path / "c.pdf").read_bytes())
    assert text.index(questions[0]) < text.index(questions[1])
    for answer in answers:
        assert " ".join(answer["text"].split()) in text
        assert answer["citations"][0] in text
    assert sum(len(page.images) for page in pypdf.PdfReader(tmp_path / "c.pdf").pages) == 1
    assert "There is no chat" in run("save", "--chat", "c", tmp_path / "d.pdf", "--user", "B", status=2).err


def test_sqlite_utils_reads_a_snapshot_that_holds_nothing_private(run, demo_home, demo_field, tmp_path):
    today, path = demo_field.facts.today, tmp_path / "snapshot.db"
    with Copilot(demo_home, model="none") as copilot:
        copilot.memory("A").add_note("my-private-words", today)
        expected = {row[0]: pytest.approx(row[1]) for row in copilot.query(BY_AREA, today=today).result.rows}
        counts = Exports(copilot).snapshot(path, today)
    sql = "SELECT areas.id, sum(cost) AS cost, count(*) AS n FROM jobs JOIN areas ON areas.id = jobs.area GROUP BY 1"
    # In a process of its own: its copy of SQLite must never meet apsw's.
    rows = json.loads(subprocess.check_output([sys.executable, "-m", "sqlite_utils", "query", path, sql]))
    assert {row["id"]: row["cost"] for row in rows} == expected
    assert sum(row["n"] for row in rows) == counts["jobs"]
    assert b"my-private-words" not in path.read_bytes()
    assert "among the live databases" in run("snapshot", demo_home / "shared.db", status=2).err
