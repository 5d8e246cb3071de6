"""Files in the styles of public exports, and questions that use their words loosely."""

import json
from datetime import date

import pytest

from edge_copilot import Copilot

KINDS = ["SAUNA/STEAM ROOM (INDOOR)", "SAUNA/STEAM ROOM (OUTDOOR)", "PLUNGE (INDOOR)", "Out of Use"]
BATHS = "_id,Check ID,Facility ID,Facility Name,Venue Type,Area,Heater,Check Date,Check Type,Check Passed,Handrail,"
BATHS += "No Trip Hazards,check_mins,Fine,Grade,Plan Posted\n"
BATHS += "".join(
    f"{900 + n},{5000 + 3 * n},{40 + n % 8},Works {'abcdefgh'[n % 8] * 3} Pool,{KINDS[n % 4]},"
    f"{['NJ', 'KY', 'TX', 'TX'][n % 4]},{['ELC', 'DSL', 'PRP', 'PRP'][n % 4]},2025-{n % 12 + 1:02}-14,"
    f"{['Annual', 'Annual', 'Site Re-Check'][n % 3]},{'ft'[n % 6 > 0]},{'ft'[n % 5 > 0]},{'ft'[n % 16 > 0]},"
    f"{10 + n},{50 * (n % 7 == 0)},{'ABC'[n // 16]},{['Yes', 'No', 'Exempt', 'Yes', 'Yes'][n % 5]}\n"
    for n in range(48)
)
WEIRS = ",,,,,,,,,SURVEY SCORE,,\n"
WEIRS += "ID,WEIR NAME,ROUTE,YEAR BUILT,LAST OVERHAUL,HEIGHT (FT),HAZARD CLASS,"
WEIRS += "LAST INSPECTION DATE,CURRENT SCORE,2024,2023,2022\n"
WEIRS += "".join(
    f"1 - {n}/,Weir {'abcdefghijkl'[n] * 4},{['7', '401', '401', 'Ring Road'][n % 4]},"
    f"{1951 + 2 * n},{2001 + n},{10 * n},"
    f"{['High', 'Low'][n % 2]},2024-05-{n + 13},{60 + n},{60 + n},{70 + n},{80 + n if n else ''}\n"
    for n in range(12)
)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    homes = {}
    for name, text in {"baths": BATHS, "weirs": WEIRS}.items():
        file = tmp_path_factory.mktemp("in") / ("weirs.csv" if name == "weirs" else "check_data.csv")
        file.write_text(text, encoding="utf-8")
        homes[name] = Copilot(tmp_path_factory.mktemp("home"), model="none")
        homes[name].import_files([file])
    yield lambda name, question: homes[name].ask(question, today=date(2026, 1, 1))
    for home in homes.values():
        home.close()


@pytest.mark.parametrize(
    ("name", "question", "value"),
    [
        ("baths", "how many pools are there", 8),
        ("baths", "how many checks failed", 8),
        ("baths", "how many checks failed the handrail", 10),
        ("baths", "how many checks found trip hazards", 3),
        ("baths", "how many pools have never failed a check", 4),
        ("baths", "how many pools have always passed", 4),
        ("baths", "annual checks in 2025", 32),
        ("baths", "how many steam rooms", 4),
        ("baths", "how many indoor saunas", 2),
        ("baths", "how many pools are out of use", 2),
        ("baths", "how many re-checks", 16),
        ("baths", "how many diesel pools", 2),
        ("baths", "how many pools in Texas", 4),
        ("baths", "how many checks got an A", 16),
        ("baths", "how many fines were there", 7),
        ("baths", "how long does a check take", 33.5),
        ("baths", "how long did annual checks take in total", 1056),
        ("baths", "how many checks had a plan posted", 28),
        ("weirs", "how many weirs on route 401", 6),
        ("weirs", "how many weirs were built in the 1960s", 5),
        ("weirs", "how many weirs had an overhaul after 2010", 2),
        ("weirs", "how many weirs are over 85 ft high", 3),
        ("weirs", "how many high hazard weirs", 6),
        ("weirs", "average score", 65.5),
        ("weirs", "average score in 2023", 75.5),
        ("weirs", "how many weirs were inspected in May 2024", 12),
    ],
)
def test_a_question_gets_the_number_in_the_file(ask, name, question, value):
    answer = ask(name, question)
    assert answer.result and answer.result.value == value, answer.text


def test_a_code_that_was_spelt_out_is_told(ask):
    assert "Read “Texas” as “TX”" in ask("baths", "how many pools in Texas").text


def test_bare_years_are_named_by_the_column_that_repeats_the_newest(trial):
    trial.load({"export.csv": "Dam ID,Current Seepage,2023,2024\nD-1,5,6,5\nD-2,8,7,8\nD-3,2,2,"})
    assert trial.groups("records mean seepage by year(at)") == {"2023": 5, "2024": 6.5}


@pytest.mark.parametrize("headers", ["Nov 2024,Dec 2024,January 2025", "2024-11,2024-12,2025-01"])
def test_a_column_for_each_month_and_another_month_later(trial, headers):
    trial.load({"turbidity.csv": f"Station ID,{headers}\nS1,1,2,3\nS2,3,,5"})
    trial.load({"turbidity.csv": "Station ID,Jan 2025,Feb 2025\nS1,3,6\nS2,5,8"})
    means = {"2024-11": 2, "2024-12": 2, "2025-01": 4, "2025-02": 7}
    assert trial.groups("records mean turbidity by month(at)") == means


def test_a_list_of_things_with_their_last_inspection_in_four_digits(trial):
    rows = [f"10{n:02},Mile {n // 2},{n % 12 + 1:02}{18 + n % 2}" for n in range(30)]
    trial.load({"bridge-inspections.csv": "\n".join(["structure_number,location,date_of_last_inspection", *rows])})
    assert trial.groups("bridges count by year(at)") == {"2018": 15, "2019": 15}


def test_findings_are_grouped_by_what_their_visit_has(trial):
    visits = [f"I{n},T{n % 3},2026-01-{n + 13},{['Routine', 'Complaint'][n % 2]}" for n in range(8)]
    defects = [f"D{n},I{n // 3},{['Rust', 'Leak'][n % 2]}" for n in range(9)]
    trial.load(
        {
            "inspections.csv": "\n".join(["Inspection ID,Tank ID,Date,Inspection Type", *visits]),
            "defects.csv": "\n".join(["Defect ID,Inspection ID,Cause", *defects]),
        }
    )
    assert dict(trial.copilot.ask("defects by inspection type").result.rows) == {"Routine": 6, "Complaint": 3}


def test_dated_things_with_their_visits_nested_in_them(trial):
    tests = [[{"date": f"2025-0{m}-15", "odometer": 900 * m + n} for m in (1, 2)] for n in range(3)]
    vans = [{"plate": f"AB{n}CD", "firstUsedDate": f"201{n}-01-20", "tests": each} for n, each in enumerate(tests)]
    trial.load({"history.jsonl": "\n".join(map(json.dumps, vans))})
    assert trial.copilot.ask("how many vehicles are there").result.value == 3
    assert trial.copilot.ask("highest odometer of AB1CD").result.value == 1801


def test_things_are_counted_once_in_each_period(ask):
    assert ask("baths", "how many pools failed per year").result.rows == [["2025", 4]]
