"""From a folder of another trade's files to an exported answer, in the browser."""

import csv
import io
from collections import Counter
from pathlib import Path

import apsw
import pypdf
import pytest

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "public-data" / "sf-restaurants"
QUESTION = "Number of inspections by postal code"


@pytest.fixture
def restaurants(tmp_path):
    """The public files where they are beside the checkout, and otherwise a few made-up rows of the same shape."""
    if PUBLIC.is_dir():
        return PUBLIC
    (folder := tmp_path / "restaurants").mkdir()
    places = [f"{n},DINER {n},{n} HIGH ST,{94100 + n % 3},37.7{n},-122.4{n}" for n in range(1, 31)]
    visits = [f"{n % 29 + 1},{70 + n % 31},2017{n % 12 + 1:02}{n % 28 + 1:02},routine" for n in range(100)]
    tables = {
        "businesses": ["business_id,name,address,postal_code,latitude,longitude", *places],
        "inspections": ["business_id,score,date,type", *visits],
    }
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(lines))
    return folder


def rows_of(path, encoding="cp1252"):
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


def download(app, *buttons):
    with app.page.expect_download() as started:
        app.tap(*buttons)
    return started.value


def test_importing_restaurants_asking_and_exporting(serve, restaurants, tmp_path):
    codes = {row["business_id"]: row["postal_code"] for row in rows_of(restaurants / "businesses.csv")}
    expected = Counter(codes[row["business_id"]] for row in rows_of(restaurants / "inspections.csv"))
    _, app = serve(tmp_path / "home")
    app.tap("Import files")
    app.type("Path", str(restaurants))
    app.tap("Use this folder")
    app.see("0 set aside")
    app.tap("Close", "Start", "Without a name", "Ask")
    app.ask(QUESTION)

    table = download(app, "Export", "CSV")
    assert table.suggested_filename.endswith(".csv")
    counted = [list(row.values()) for row in rows_of(table.path(), "utf-8-sig")]
    assert {row[0]: int(row[1]) for row in counted} == expected

    for buttons in [("Export", "PDF report"), ("Export chat",)]:
        page = pypdf.PdfReader(io.BytesIO(download(app, *buttons).path().read_bytes())).pages[0]
        assert QUESTION in page.extract_text()
        assert page.images

    app.tap("Sync")
    snapshot = apsw.Connection(str(download(app, "Save a snapshot").path()))
    assert snapshot.execute("SELECT count(*) FROM inspections").get == expected.total()
    snapshot.close()
