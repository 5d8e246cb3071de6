"""Questions about files that no pack was written for."""

import json
from contextlib import contextmanager
from datetime import date

import pytest

from edge_copilot import Copilot

KILNS = "kiln_id,name,district,flue draught class,height_m\n" + "".join(
    f"{n},{name},{district},{draught},{height}\n"
    for n, (name, district, draught, height) in enumerate(
        [
            *[("Acme Clay", "3", "Strong", 12), ("Acme Clay", "5", "Weak", 20), ("Birch Pots", "3", "Weak", 31)],
            *[
                (f"Works {word}", "5", "Strong", 8)
                for word in ("ash", "elm", "fir", "oak", "yew", "box", "bay", "fig", "gum")
            ],
        ],
        1,
    )
)
CHECKS = "check_id,kiln_id,date,result,no_of_cracks\n" + "".join(
    f"C{n},{n % 12 + 1},2025-{n % 12 + 1:02}-15,{'Fail' if n % 4 == 0 else 'Pass'},{2 * (n % 12 == 2)}\n"
    for n in range(48)
)


@contextmanager
def imported(file, text):
    file.write_text(text, encoding="utf-8")
    with Copilot(file.parent / "home", model="none") as copilot:
        copilot.import_files([file])
        yield copilot


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    files = tmp_path_factory.mktemp("kilns")
    (files / "kilns.csv").write_text(KILNS, encoding="utf-8")
    (files / "checks.csv").write_text(CHECKS, encoding="utf-8")
    with Copilot(tmp_path_factory.mktemp("home"), model="none") as copilot:
        copilot.import_files([files])
        yield lambda question: copilot.ask(question, today=date(2026, 1, 1))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("how many kilns have a weak draught", 2),
        ("how many checks did Acme Clay have", 8),
        ("how many kilns are 20 m or taller", 2),
        ("how many kilns are in district 3", 2),
        ("how many kilns had cracks", 1),
        ("how many kilns failed more than twice", 3),
        ("combined height of the kilns in district 3", 43),
        ("how many height readings are under 10 m", 9),
        ("failure rate in 2025", 25),
        ("checks from 3/1/2025 to 4/20/2025, how many?", 8),
    ],
)
def test_a_question_gets_the_number_in_the_files(ask, question, value):
    answer = ask(question)
    assert answer.result and answer.result.value == value, answer.text


def test_things_are_ranked_by_their_number_of_records(ask):
    plan = ask("top 3 kilns by number of failed checks").result.plan
    assert plan == "checks where result = Fail count by kiln order desc top 3"


@pytest.mark.parametrize("question", ["kilns with incidents", "which kilns got a fine", "who had cracks in 2025"])
def test_what_the_files_lack_is_never_dropped(ask, question):
    assert ask(question).status in ("clarify", "no_data")


def test_things_are_named_by_the_whole_of_their_id_column(tmp_path):
    rows = "".join(f"S{n % 9},2025-03-{n + 1:02},{n}\n" for n in range(27))
    with imported(tmp_path / "feed checks.csv", f"Feed trough ID,Date of check,Moisture\n{rows}") as copilot:
        assert copilot.ask("how many feed troughs are there?").result.value == 9


def test_an_id_that_a_state_issued_is_no_place(tmp_path):
    rows = "".join(f"2025-{n // 120 + 1:02}-01,KS{n % 120:04},Yard {n % 12},{n % 120 * 7 % 50}\n" for n in range(480))
    with imported(tmp_path / "tank inspections.csv", f"Date,State ID,Location Name,Capacity\n{rows}") as copilot:
        assert copilot.ask("how many tanks are there?").result.value == 120


def test_a_map_programs_row_number_is_no_things_id(tmp_path):
    features = [
        {
            "type": "Feature",
            "id": n,
            "geometry": {"type": "Point", "coordinates": [5 + n / 100, 50]},
            "properties": {"OBJECTID": n, "DRAIN_ID": f"DR-{700 + 3 * n}", "DEPTH_M": n % 7},
        }
        for n in range(1, 31)
    ]
    with imported(
        tmp_path / "survey.geojson", json.dumps({"type": "FeatureCollection", "features": features})
    ) as copilot:
        answer = copilot.ask("depth of DR-715")
    assert answer.result.rows[0][:2] == ["DR-715", 5]


def test_things_known_by_a_permit_are_its_holders(tmp_path):
    stalls = [n % 9 * (n % 2) for n in range(27)]
    rows = "".join(f"P-90{n},Stall {'ABCDEFGHI'[n]},{'XY'[n % 2]},2025-03-{d:02}\n" for d, n in enumerate(stalls, 1))
    with imported(tmp_path / "inspections.csv", f"Permit No,Name,License Type,Inspection Date\n{rows}") as copilot:
        assert copilot.ask("which licensee has the most inspections").result.rows[0][0] == "P-900"


def test_a_total_of_charges_is_their_sum_and_a_flag_goes_by_its_noun(tmp_path):
    rows = "".join(
        f"S{n % 5},2025-03-{n + 1:02},{'Fee' if n % 3 else 'Warning'},{10 * n},{'YN'[n % 4 > 0]}\n" for n in range(24)
    )
    with imported(tmp_path / "inspections.csv", f"Shop ID,Date,Type,Amount ($),Arrears Exist\n{rows}") as copilot:
        assert copilot.ask("total fees in 2025").result.value == sum(10 * n for n in range(24) if n % 3)
        assert copilot.ask("how many inspections had arrears").result.value == 6
