"""Columns that say something in parts, in codes, or in words among numbers. All of the data is fictional."""

from datetime import date

import pytest

from edge_copilot import Copilot
from edge_copilot.inference.headings import read_heading

PEOPLE = ["Ana,Silva", "Tom,Reed", "Ana,Reed"]
STANDS = "Permit No,Permit Type,House No,Street Name,State,Country,Install Date,Floor Area (m2),Star Rating\n"
STANDS += "".join(
    f"{7000 + n},{['Fixed', 'Mobile'][n % 2]},{10 + n},{['Mill Lane', 'Quay Road'][n % 2]},"
    f"{['MO', 'MT', 'MO'][n % 3]},{['DK', 'FI', 'FI'][n % 3]},{1990 + n}-06-15,{5 + n},"
    f"{'Exempt' if n < 3 else n % 5}\n"
    for n in range(12)
)
SAMPLES = "Sample ID,Permit No,Date,Sampler First Name,Sampler Last Name,Purpose,Purpose Description,"
SAMPLES += "Listeria (CFU/100 mL),NO3,Minor Faults,Major Faults\n"
SAMPLES += "".join(
    f"S{n},{7000 + n % 12},2025-{n % 12 + 1:02}-14,{PEOPLE[n % 3]},{['RT,Routine', 'CM,Complaint'][n % 4 == 0]},"
    f"{['<1', '<1', '<1', '<1', '6', '>200'][n % 6]},{n}.25,{n % 4},{n % 2}\n"
    for n in range(24)
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in")
    (folder / "stalls.csv").write_text(STANDS, encoding="utf-8")
    (folder / "samples.csv").write_text(SAMPLES, encoding="utf-8")
    with Copilot(tmp_path_factory.mktemp("home"), model="none") as copilot:
        yield copilot, copilot.import_files([folder]), folder


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("how many permits are there", 12),
        ("how many stalls are in the register", 12),
        ("how many stalls in Montana", 4),
        ("how many stalls in Finland", 8),
        ("how many stalls are exempt", 3),
        ("how many stalls have a rating of 4", 2),
        ("how many stalls are more than 33 years old", 3),
        ("how many samples at 13 Quay Road", 2),
        ("how many samples did Ana Reed take", 8),
        ("how many samples were positive for listeria", 8),
        ("how many samples had listeria below 1", 16),
        ("highest NO3", 23.25),
        ("total major faults", 12),
    ],
)
def test_a_question_gets_the_number_in_the_files(home, question, value):
    answer = home[0].ask(question, today=date(2026, 1, 1))
    assert answer.result and answer.result.value == value, answer.text


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("samples by purpose", {"Routine": 18, "Complaint": 6}),
        ("samples by purpose code", {"RT": 18, "CM": 6}),
        ("samples by sampler", {"Ana Silva": 8, "Tom Reed": 8, "Ana Reed": 8}),
    ],
)
def test_groups_are_in_words(home, question, rows):
    assert dict(home[0].ask(question).result.rows) == rows


@pytest.mark.parametrize(("question", "permit"), [("oldest stall", "7000"), ("biggest stall", "7011")])
def test_things_are_ranked_by_their_age_and_size(home, question, permit):
    assert home[0].ask(question).result.rows[0][0] == permit


def test_the_reading_of_a_laboratorys_limits_is_told(home):
    assert "  a value such as <1 counts as 0, and >200 as 200, in: listeria" in home[1].understood


def test_a_column_of_marks_does_not_change_the_rows_at_the_next_import(home):
    copilot, _, folder = home
    assert copilot.import_files([folder]).counts() == {"added": 0, "updated": 0, "unchanged": 36, "rejected": 0}


@pytest.mark.parametrize(
    ("header", "label", "unit"),
    [
        ("STATICPSI", "static", "psi"),
        ("OPERABLE", "operable", ""),
        ("PayByDate", "pay by date", ""),
        ("xxcondition", "xx condition", ""),
        ("Hour Meter", "hour meter", ""),
        ("late_30_days", "late 30 days", ""),
        ("Taps > 5 ppb found", "taps over 5 ppb found", ""),
    ],
)
def test_headers(header, label, unit):
    heading = read_heading(header, measures=True)
    assert (heading.label, heading.unit) == (label, unit)


def test_text_between_apostrophes_and_times_with_a_local_zone(trial):
    trial.load(
        {"weirs.csv": "Weir ID,River,Checked\nW1,'ASH',2025-03-01 23:30:00 EST\nW2,'ELM ',2025-04-02 08:00:00 EDT"}
    )
    assert trial.groups("weirs count by river") == {"ASH": 1, "ELM": 1}
    assert trial.value("weirs where at during 2025-03-01 count") == 1
