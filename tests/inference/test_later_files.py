"""Importing again, extending the pack, and the round trip."""

import csv
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from edge_copilot import Copilot
from edge_copilot.errors import PackError

HEADER = "Pool,Town,Date,Chlorine,Result"
ROWS = [
    "Elm Lido,Ashby,2026-05-14,1.5,Pass",
    "Elm Lido,Ashby,2026-05-14,1.5,Pass",
    "Elm Lido,Ashby,2026-06-14,0.5,Fail",
    "Summit,Corley,2026-05-15,2.5,Pass",
    "Summit,Corley,2026-06-15,3.0,Pass",
]


def sheet(header=HEADER, rows=ROWS):
    return "\n".join([header, *rows])


def counts(report):
    return report.added, report.updated, report.unchanged


@pytest.fixture
def pools(trial):
    assert counts(trial.load({"pool_inspections.csv": sheet()})) == (5, 0, 0)
    return trial


def test_rows_without_ids_neither_double_nor_merge(pools):
    assert counts(pools.load({"pool_inspections.csv": sheet()})) == (0, 0, 5)
    assert counts(pools.load({"sorted (2).csv": sheet(rows=[row.upper() for row in ROWS[::-1]])})) == (0, 0, 5)
    assert counts(pools.load({"pool_inspections.csv": sheet(rows=[*ROWS, ROWS[0]])})) == (1, 0, 5)
    assert pools.value("inspections count") == 6


def test_a_changed_value_is_an_edit_but_a_second_visit_is_not(pools):
    edited = [*ROWS[:-1], ROWS[-1].replace("3.0", "3.2")]
    assert counts(pools.load({"pool_inspections.csv": sheet(rows=edited)})) == (0, 1, 4)
    assert counts(pools.load({"pool_inspections.csv": sheet(rows=edited)})) == (0, 0, 5)
    assert counts(pools.load({"extra.csv": sheet(rows=["Summit,Corley,2026-05-15,0.2,Fail"])})) == (1, 0, 0)


def test_a_longer_file_with_new_columns_beside_those_that_they_explain(trial):
    trial.load({"samples.csv": "Sample ID,Site ID,Date,Status,Units\nS1,A,2026-05-14,C,ppm\nS2,B,2026-05-15,O,ppm"})
    rows = [f"S{n},A,2026-06-{n + 10},{['C,ppm,Closed', 'O,ppm,Still open'][n % 2]},Zinc,{n}" for n in range(3, 9)]
    trial.load({"samples.csv": sheet("Sample ID,Site ID,Date,Status,Units,Status Text,Parameter,Value", rows)})
    assert trial.value("samples max zinc") == 8


def test_a_new_column_extends_the_pack_and_keeps_the_edits(pools):
    text = pools.pack_file.read_text().replace('words = "chlorine', '# Our word.\nwords = "bleach, chlorine')
    pools.pack_file.write_text(text)
    report = pools.load({"pool_inspections.csv": sheet(f"{HEADER},pH,Gate OK", [f"{row},7.5,no" for row in ROWS])})
    assert counts(report) == (0, 5, 0)
    assert report.understood[0] == "Inspections: new ph, gate ok"
    assert not Counter(text.splitlines()) - Counter(pools.pack_file.read_text().splitlines())
    assert [pools.copilot.ask(question).result.value for question in ("highest bleach", "average pH")] == [3, 7.5]


def test_a_missing_column_loses_nothing(pools):
    rows = [",".join(row.split(",")[:3] + row.split(",")[4:]) for row in [*ROWS, "Summit,Corley,2026-07-15,,FAIL"]]
    assert counts(pools.load({"july.csv": sheet("Pool,Town,Date,Result", rows)})) == (1, 0, 5)
    assert pools.value("inspections sum chlorine") == 9
    assert pools.groups("inspections count by result") == {"Fail": 2, "Pass": 4}


def test_the_newest_row_describes_a_thing_whatever_the_order_of_files(pools):
    pools.load({"pool_inspections_july.csv": sheet(rows=["Summit,Dunmore,2026-07-15,2,Pass"])})
    report = pools.load({"pool_inspections.csv": sheet()})
    assert (report.stale, pools.groups("pools count by town")) == (0, {"Ashby": 1, "Dunmore": 1})


def test_later_tables_link_to_what_is_there(pools):
    pools.load({"repairs.csv": "Pool,Date,Cost\nelm lido,2026-06-20,300\nElm Lido,2026-06-21,50"})
    pools.load({"pools.csv": "Pool,Length (m)\nElm Lido,25\nSummit,50\nQuay,12"})
    assert pools.groups("repairs sum cost by pool.length") == {25: 350}
    assert pools.groups("pools count by town") == {"Ashby": 1, "Corley": 1, None: 1}


def test_replace_retracts_what_the_table_no_longer_has(pools):
    assert pools.load({"pool_inspections.csv": sheet(rows=ROWS[1:])}, replace=True).retracted == 1
    assert pools.value("inspections count") == 4


def test_a_faulty_edit_stops_the_import_and_is_kept(pools):
    text = pools.pack_file.read_text().replace('type = "number"', 'type = "numbr"')
    pools.pack_file.write_text(text)
    with pytest.raises(PackError, match=r"pack.toml, line \d+"):
        pools.load({"more.csv": sheet()})
    assert pools.pack_file.read_text() == text


def test_edits_do_not_undo_a_pack_that_came_by_sync(pools):
    store = pools.copilot.store
    store.use_pack_files({"pack.toml": store.pack_files["pack.toml"].replace('title = "Pools"', 'title = "Theirs"')})
    text = pools.pack_file.read_text() + "# Mine.\n"
    pools.pack_file.write_text(text)
    assert "are not in use" in pools.load({"more.csv": sheet()}).warnings[0]
    assert (store.pack.title, pools.pack_file.read_text()) == ("Theirs", text)


def test_an_id_used_twice_keeps_both_rows(trial):
    rows = [f"T{n},{n}" for n in range(60)] + ["T7,100"]
    assert "'T7 (2)' is on line 62" in trial.load({"trees.csv": sheet("Tree ID,Height", rows)}).warnings[0]
    assert trial.value("trees count") == 61


def test_a_written_pack_reads_tables(bridges_home, tmp_path):
    path = tmp_path / "surveys May.csv"
    path.write_text("Ref;Bridge;When;Crack mm;Closed\nS-90;BR-1;2026-05-14 09:00;41,5;no\n")
    with Copilot(bridges_home, model="none") as copilot:
        assert counts(copilot.import_files([path])) == (1, 0, 0)
        assert copilot.query("surveys max crack").result.value == 41.5


def test_the_shipped_pack_reads_tables(tmp_path):
    path = tmp_path / "jobs.csv"
    header = "maintenance_id,asset_id,started_at,maintenance_type,issue,contractor,cost_usd.total"
    path.write_text(f'{header}\nM-1,W-1,2026-05-14 09:00,corrective,Leak,Acme,"1,250.50"\n')
    with Copilot(tmp_path / "home", model="none") as copilot:
        copilot.import_files([path])
        assert copilot.query("jobs sum cost").result.value == 1250.5


VISITS = st.lists(
    st.tuples(
        st.sampled_from(["007", "A-2", "Élan 3"]),
        st.dates(date(2020, 1, 1), date(2020, 1, 3)),
        st.none() | st.integers(-5, 500),
        st.text('ab ,;"=\n\u2028é', max_size=12),
    ),
    min_size=1,
    max_size=10,
)


@settings(max_examples=8, phases=[Phase.generate])
@given(VISITS)
def test_import_export_and_import_again(visits):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "inspections.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("Site ID", "Date", "Depth", "Notes"), *visits])
        with Copilot(folder / "one", model="none") as one, Copilot(folder / "two", model="none") as two:
            assert one.import_files([folder / "inspections.csv"]).added == len(visits)
            total = one.export(folder / "first")
            assert counts(one.import_files([folder / "first"])) == (0, 0, total)
            assert counts(two.import_files([folder / "first"])) == (total, 0, 0)
            assert counts(two.import_files([folder / "inspections.csv"])) == (0, 0, len(visits))
            assert two.query("inspections count").result.value == len(visits)
            two.export(folder / "second")
        first, second = (
            {path.name: path.read_bytes() for path in (folder / name).rglob("*.*")} for name in ("first", "second")
        )
        assert first == second
