"""What is made of files of each shape. All of the data is fictional."""

import json
import zipfile

import pytest

from edge_copilot.errors import InputError
from edge_copilot.inference.headings import read_heading

HYDRANTS = """hyd_id,dist,mfr,inst_yr,lat,lng
    H01,North,Acme,1962,45.51,-122.61
    H02,North,Brill,1988,45.52,-122.62
    H03,South,Acme,0,45.53,-122.63
    H04,South,Acme,2004,45.54,-122.64"""
TESTS = """insp_id,hyd_id,insp_dt,inspr_id,static_psi,rslt,leak_flg,defect_cd
    1,H01,2025-03-01,1,60,P,0,
    2,H01,2026-03-01,2,40,F,1,D2
    3,h02,2026-03-02,2,80,P,0,D1
    4,H03,2026-03-03,2,70,P,0,
    5,H04,,1,50,F,1,D2"""
FINDINGS = """Permit No,Facility Name,Borough,Inspection Date,Score,Violation Code,Violation Description
    501,Blue Fox,East,2026-01-15,30,04A,Food left uncovered in the store room
    501,Blue Fox,East,2026-01-15,30,06B,No soap at the hand basin
    501,Blue Fox,East,2026-03-20,2,,
    502,Olive Tree,West,2026-01-15,12,06B,No soap at the hand basin
    502,Olive Tree,West,2026-01-15,12,09C,Floor drain blocked in the kitchen
    502,Olive Tree,West,2026-01-15,12,04A,Food left uncovered in the store room
    503,Heron,West,2026-02-17,4,06B,No soap at the hand basin"""


@pytest.mark.parametrize(
    ("header", "label", "unit"),
    [
        ("insp_dt", "inspection date", ""),
        ("Free Chlorine, Deep (mg/L)", "free chlorine deep", "mg/L"),
        ("MAX_SPAN_LEN_MT_048", "maximum span length", "m"),
        ("YEARBUILT", "year built", ""),
        ("waterTempF", "water temperature", "°F"),
        ("Water Temp (°F)", "water temperature", "°F"),
        ("Height in feet", "height", "ft"),
        ("# of Critical Violations", "number of critical violations", ""),
        ("No Smoking Sign", "no smoking sign", ""),
        ("pH", "ph", ""),
    ],
)
def test_headers(header, label, unit):
    heading = read_heading(header, measures=True)
    assert (heading.label, heading.unit) == (label, unit)


def test_linked_files_with_codes_and_people(trial):
    report = trial.load(
        {
            "insp.csv": TESTS,
            "hydrants.csv": HYDRANTS,
            "inspectors.csv": "inspr_id,name\n1,Ana Silva\n2,Tom Reed",
            "defect_codes.csv": "code,description,severity\nD1,Cap missing,Minor\nD2,Stem seized,Major",
        }
    )
    assert report.counts() == {"added": 13, "updated": 0, "unchanged": 0, "rejected": 0}
    assert trial.groups("inspections mean static by hydrant.district") == {"North": 60, "South": 60}
    assert [trial.fields("hydrants")[name].type for name in ("latitude", "longitude")] == ["lat", "lon"]
    for question, value in {
        "how many inspections failed": 2,
        "how many inspections in 2026 had a leak": 1,
        "lowest static pressure": 40,
        "how many inspections did Tom Reed do": 3,
        "how many inspections had major severity": 2,
        "how many hydrants were installed before 1990": 2,
    }.items():
        assert trial.copilot.ask(question).result.value == value, question
    assert len(report.questions) >= 3
    assert {trial.copilot.ask(question).status for question in report.questions} == {"answered"}


def test_a_flat_list_of_findings_has_three_levels(trial):
    trial.load({"restaurant_inspections.csv": FINDINGS})
    assert [trial.value(f"{topic} count") for topic in ("restaurants", "inspections", "violations")] == [3, 4, 6]
    assert trial.value("inspections mean score") == 12
    assert trial.value("inspections where not has violations count") == 1
    assert trial.groups("violations count by restaurant.borough") == {"East": 2, "West": 4}
    assert trial.copilot.ask("how many violations did olive tree have").result.value == 3
    # Most scores are near zero, so they are demerits.
    assert trial.fields("inspections")["score"].most == ("worst",)


def test_branches_of_a_chain_are_told_apart_by_address(trial):
    rows = [f"Fry Up,{n % 3 + 1} Main St,2026-01-{n + 13},{80 + n}" for n in range(9)]
    trial.load({"cafe_inspections.csv": "\n".join(["Name,Address,Date,Score", *rows, "Heron,9 Elm St,2026-02-20,70"])})
    assets = trial.copilot.store.pack.assets
    assert sorted(trial.groups(f"inspections count by {assets.field}").values()) == [1, 3, 3, 3]


def test_findings_link_by_thing_and_day_and_bands_name_a_score(trial):
    notes = ["Worn cable on the drum", "Door sensor out of line"]
    found = [f"7,2026-01-15,{notes[n % 2]} [fixed on day {n}]" for n in range(5)] + [f"8,2026-01-15,{notes[0]}"]
    trial.load(
        {
            "lifts.csv": "lift_id,name\n7,North Tower\n8,Depot",
            "inspections.csv": "lift_id,date,score\n7,2026-01-15,55\n7,2026-02-15,95\n8,2026-01-15,90",
            "defects.csv": "\n".join(["lift_id,date,description", *found]),
            "key.csv": "min_score,max_score,label\n0,60,Poor\n61,100,Good",
        }
    )
    assert trial.groups("defects count by inspection.score_category") == {"Good": 1, "Poor": 5}
    assert trial.groups("defects count by description") == {notes[0]: 4, notes[1]: 2}


def test_a_column_for_each_year_and_another_year_later(trial):
    trial.load({"dam_ratings.csv": "Dam ID,Name,2023,2024\nD-1,Alder,6,5\nD-2,Birch,,8"})
    assert trial.groups("records mean rating by year(at)") == {"2023": 6, "2024": 6.5}
    trial.load({"dam_ratings.csv": "Dam ID,Name,2024,2025\nD-1,Alder,5,4\nD-2,Birch,7,7"})
    assert trial.groups("records mean rating by year(at)") == {"2023": 6, "2024": 6, "2025": 5.5}
    assert trial.copilot.ask("average rating in 2025").result.value == 5.5


def test_a_row_for_each_measurement(trial):
    rows = [
        f"WS{n},2026-01-2{n},{what},{n * size},{unit}"
        for n in (1, 2, 3)
        for what, size, unit in (("Nitrate", 2, "mg/L"), ("Turbidity", 5, "NTU"))
    ]
    trial.load({"samples.csv": "\n".join(["Site Code,Sampled,Parameter,Value,Units", *rows])})
    assert trial.copilot.ask("average turbidity").result.value == 10
    assert trial.fields("samples")["nitrate"].unit == "mg/L"


def test_a_zipped_form_export_with_a_repeat_group(trial):
    main = ["SubmissionDate,visit_date,site-playground,meta-instanceID,KEY,SubmitterID,SubmitterName"]
    main += [
        f"2026-03-20T10:00:00Z,2026-0{n}-15,{name},uuid:{n},uuid:{n},4,Ana"
        for n, name in enumerate(["Elm", "Oak", "Elm"], 1)
    ]
    repeat = ["item,repair_cost,PARENT_KEY,KEY"]
    repeat += [f"swing,{cost},uuid:{n},uuid:{n}/defect[{k}]" for n, k, cost in ((1, 1, 10), (1, 2, 20), (2, 1, 5))]
    with zipfile.ZipFile(trial.folder / "export.zip", "w") as archive:
        archive.writestr("playground_check.csv", "\n".join(main))
        archive.writestr("playground_check-defect.csv", "\n".join(repeat))
    trial.copilot.import_files([trial.folder / "export.zip"])
    assert trial.groups("defects sum repair_cost by playground") == {"Elm": 30, "Oak": 5}
    assert trial.groups("defects count by month(at)") == {"2026-01": 2, "2026-02": 1}


def test_a_file_for_each_year(trial):
    trial.load({f"culverts {year}.csv": f"Culvert ID,Rating\nC1,{year - 2020}\nC2,8" for year in (2022, 2024)})
    trial.load({"culverts 2026.csv": "Culvert ID,Rating\nC1,6\nC2,8"})
    assert trial.groups("inspections mean rating by year(at)") == {"2022": 5, "2024": 6, "2026": 7}


def test_a_dictionary_of_columns_and_a_table_saved_as_text(trial):
    visits = "FACID\tINSPDT\tPTSDED\n11\t2026-01-15\t4\n11\t2026-02-15\t8\n12\t2026-01-20\t0"
    meanings = "Field,Meaning\nFACID,Facility number\nINSPDT,Date of inspection\nPTSDED,Points deducted"
    assert trial.load({"export.txt": visits, "layout.csv": meanings}).added == 3
    assert trial.copilot.ask("average points deducted").result.value == 4


def test_several_choices_in_a_cell_are_each_found(trial):
    found = ["oil leak", "worn pads", "oil leak; worn pads", "horn; oil leak", "horn", "oil leak"] * 2
    rows = [f"V{n % 3},2026-01-{n + 13},{text}" for n, text in enumerate(found)]
    trial.load({"checks.csv": "\n".join(["Vehicle,Date,Defects found", *rows])})
    assert trial.copilot.ask("how many checks found an oil leak").result.value == 8


def test_a_position_in_one_cell(trial):
    trial.load({"trees.csv": 'Tree ID,Where\nT1,"(41.9001, -87.6002)"\nT2,"(41.8003, -87.7004)"'})
    assert trial.copilot.query("trees where id = T2 show latitude, longitude").result.rows[0][-2:] == [
        41.8003,
        -87.7004,
    ]


def test_names_that_clash_with_the_product_stay_usable(trial):
    trial.load({"documents.csv": 'id,count,"a""b; --",Größe,高さ,order\nA1,1,2,3,4,5\nA2,2,3,4,5,6'})
    (topic,) = trial.copilot.store.pack.topics.values()
    numbers = [name for name, field in topic.fields.items() if field.type == "number"]
    assert [trial.value(f"{topic.name} sum {name}") for name in numbers] == [3, 5, 7, 9, 11]


def test_a_file_is_not_taken_for_a_shipped_pack_by_its_name(trial):
    rows = [
        {"inspection_id": n, "asset_id": "B1", "inspected_at": f"2026-01-1{n}", "deck": n, "scour": "low"}
        for n in (1, 2)
    ]
    folder = trial.folder / "in"
    (folder / "assets" / "B1").mkdir(parents=True)
    (folder / "assets" / "B1" / "inspections.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "README.md").write_text("# Our bridges")
    assert trial.copilot.import_files([folder]).added == 2
    assert trial.copilot.store.pack.inferred
    assert trial.value("inspections sum deck") == 3


@pytest.mark.parametrize("files", [{"README.md": "# Hello"}, {"visits.csv": "site,date"}])
def test_files_without_rows_leave_the_home_empty(trial, files):
    with pytest.raises(InputError, match="Found no table with rows"):
        trial.load(files)
    assert not trial.copilot.store.has_pack


def test_the_public_restaurants(trial, shared):
    trial.copilot.import_files([shared / "public-data" / "sf-restaurants"])
    assert [trial.value(f"{topic} count") for topic in ("businesses", "inspections", "violations")] == [
        1288,
        3205,
        9657,
    ]


def test_a_file_of_years_beside_a_register(trial):
    register = "Dam no.,Name,ZIP5,Limit (t)\nD-1,Alder,45801,7\nD-2,Birch,45801,9"
    trial.load({"dam_register.csv": register, "ratings.csv": "Dam no.,2021,2022,2023,2024\nD-1,1,2,3,4\nD-2,3,4,5,6"})
    assert trial.groups("records where at during 2024 mean rating by dam.name") == {"Alder": 4, "Birch": 6}
    assert [(f.type, f.unit) for f in trial.fields("dams").values()][-2:] == [("category", ""), ("number", "t")]
