"""Files that could be taken for another shape than theirs, and the answers that would then be wrong."""

import json
from datetime import date
from random import Random

import pytest

from edge_copilot import Copilot

TOWNS = ["Ashby", "Corley", "Denholm"]


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def named(n):
    return "".join("bcdfghklmnprst"[n // 14**place % 14] + "a" for place in range(2)).title() + "by"


def day(n):
    return f"2025-{n % 12 + 1:02}-{n % 14 + 14}"


def drawn(seed, choices, count):
    return Random(seed).choices(choices, k=count)


OVEN_CHECKS = [
    [
        *(f"C{n:04}", day(7 * n + n // 60), f"{700 + n % 20}", f"{named(n % 20)} Foods"),
        *(["Bake House", "Pizza Plant", "School Kitchen", "Bake House"][n % 4], TOWNS[n % 20 % 3]),
        *(f"SN{n % 60:05}", ["Deck", "Rack", "Tunnel"][n % 60 // 20], result, 40 + n % 50),
        "door seal torn" if n % 30 == 0 else f"fine on round {n}",
    ]
    for n, result in enumerate(drawn(1, ["Pass", "Pass", "Fail"], 180))
]
HOSTELS = [
    [
        *(f"L-{9000 + n}", day(n), f"{named(n)} {['Lodge', 'Mill House', 'Court'][n % 3]}", 10 + n, town),
        *(f"P-{n % 6}", f"{named(n % 6)} Lodging Trust", "X" * (n % 4 == 0), "X" * (n % 5 > 0), "Y" * (n % 10 == 0)),
    ]
    for n, town in enumerate(drawn(2, TOWNS, 120))
]
PIERS = [
    [f"S{n:05}", f"Route {n % 9}", day(n), condition, 1900 + n % 90, 3 + n]
    for n, condition in enumerate(drawn(3, ["Good", "Fair", "Poor"], 150))
]
BAYS = [
    [f"Yard {named(n // 5)}", f"{n % 5 + 1:02}", surface, 100 + 7 * n, 2000 + n % 20, day(n)]
    for n, surface in enumerate(drawn(4, ["Asphalt", "Gravel"], 60))
]
LEAKS = [
    [f"L{n:04}", f"{n % 25 + 1} {named(n % 25)} Road", "Denholm" if n == 0 else TOWNS[n % 25 % 2], day(n), *rest]
    for n, rest in enumerate(
        zip(
            drawn(5, [1, 2, 3], 100),
            drawn(6, ["Frost", "Rust", "Rust and frost"], 100),
            drawn(7, ["", "2025-12-30"], 100),
            strict=True,
        )
    )
]
AUDITS = [[day(n), f"Ward {'ABCD'[n % (4 if n % 12 < 6 else 2)]}", 50 + n % 47] for n in range(48)]
ROUNDS = [
    {
        "id": str(100 + n),
        "startTime": f"{day(n // 5)}T08:00:00Z",
        "vehicle": {"id": f"V{n % 5}00", "name": named(n % 5)},
    }
    | {"faults": [{"id": f"F{n}", "createdAt": f"{day(n // 5)}T09:00:00Z", "part": "Horn"}] * (n % 3 == 0)}
    for n in range(60)
]
FILES = {
    "ovens": {
        "oven_checks.csv": table(
            "Check ID,Check Date,Business ID,Business Name,Business Type,Town,Serial Number,Oven Type,Test Result,"
            "Score,Notes",
            OVEN_CHECKS,
        )
    },
    "hostels": {
        "active_locations.csv": table(
            "Location ID,Start date,Location Name,Beds,Location Town,Provider ID,Provider Name,Ramp,Alarm,Lift",
            HOSTELS,
        )
    },
    "piers": {
        "X26.csv": table("STRUCTURE_NUMBER,FACILITY_CARRIED,DATE_OF_INSPECT,PIER_CONDITION,MODEL_YEAR,SPAN", PIERS)
    },
    "bays": {"bay_condition.csv": table("Yard Name,Bay ID,Surface,sq_feet,Year Built,Last Inspection Date", BAYS)},
    "leaks": {"leak_survey.csv": table("LEAK_NO,ADDRESS,TOWN,DATE_REPORTED,GRADE,CAUSE,vdismissdate", LEAKS)},
    "wards": {"audits.csv": table("audit_date,ward,score", AUDITS)},
    "rounds": {"history.json": json.dumps({"data": ROUNDS})},
    "scanners": {
        "clinics.csv": table(
            "Clinic ID,Clinic Name,Town,Last Inspection Date",
            [[f"K{n}00", f"{named(n)} Clinic", TOWNS[n % 3], day(n)] for n in range(9)],
        ),
        "machine_inventory.csv": table(
            "Machine ID,Clinic ID,Machine Type,Capacity,Last Inspection Date,Deficiency",
            [
                [f"M{n}00", f"K{n % 9}00", ["Dental", "Mobile"][n % 2], n, day(n % 9), "Leak" * (n % 7 == 0)]
                for n in range(45)
            ],
        ),
    },
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    homes = {}

    def asked(name, question):
        if name not in homes:
            folder = tmp_path_factory.mktemp("data")
            for file, text in FILES[name].items():
                (folder / file).write_text(text, encoding="utf-8")
            homes[name] = Copilot(tmp_path_factory.mktemp("home"), model="none")
            homes[name].import_files([folder])
        return homes[name].ask(question, today=date(2026, 1, 1))

    yield asked
    for home in homes.values():
        home.close()


def count(rows, test):
    return sum(1 for row in rows if test(row))


@pytest.mark.parametrize(
    ("name", "question", "value"),
    [
        ("ovens", "how many ovens are there", 60),
        ("ovens", "how many businesses", 20),
        ("ovens", "how many bake houses", 10),
        ("ovens", "number of rack tests", 60),
        ("ovens", "how many ovens were tested last month", len({r[6] for r in OVEN_CHECKS if r[1] >= "2025-12"})),
        ("ovens", "how many scores are there", 180),
        ("ovens", "how many checks noted torn", 6),
        (
            "ovens",
            "how many ovens scored over 55 more than twice",
            count(range(60), lambda n: min(r[9] for r in OVEN_CHECKS[n::60]) > 55),
        ),
        ("hostels", "how many locations in Corley", count(HOSTELS, lambda r: r[4] == "Corley")),
        ("hostels", "how many providers", 6),
        ("hostels", "how many locations have a ramp", 30),
        ("hostels", "how many locations have no ramp", 90),
        ("hostels", "how many locations without a lift", 108),
        ("hostels", "how many locations with mill in the name", 40),
        ("piers", "how many structures are poor", count(PIERS, lambda r: r[3] == "Poor")),
        ("piers", "how many structures have model year 1909 or older", 20),
        ("bays", "how many bays are gravel", count(BAYS, lambda r: r[2] == "Gravel")),
        ("bays", "how many bays are over 500 square feet", 2),
        ("leaks", "how many grade 1 leaks", count(LEAKS, lambda r: r[4] == 1)),
        ("leaks", "how many leaks in Denholm", 1),
        ("leaks", "how many leaks mention frost", count(LEAKS, lambda r: "rost" in r[5])),
        ("leaks", "how many leaks have not been dismissed", count(LEAKS, lambda r: not r[6])),
        ("wards", "how many wards have not been audited since July 2025", 2),
        ("rounds", "how many vehicles", 5),
        ("scanners", "how many machines", 45),
        ("scanners", "how many dental machines in Ashby", 8),
        ("scanners", "average machine size", 22),
    ],
)
def test_what_is_counted_is_what_was_asked_about(ask, name, question, value):
    answer = ask(name, question).to_json()
    assert answer["value"] == value, answer["text"]


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("ovens", "how many plants are there"),
        ("ovens", "which officer did the most checks"),
        ("ovens", "how many ovens lost more than 10 score in 2025"),
        ("hostels", "how many courts are in Corley that have no ramp or kennels"),
        ("piers", "how many different spans"),
        ("leaks", "how many leaks by DNA rather than the cause"),
        ("scanners", "which towns have the highest dental results"),
    ],
)
def test_a_doubtful_noun_is_not_answered(ask, name, question):
    assert ask(name, question).status in ("clarify", "no_data")


def test_a_word_that_most_values_have_names_their_column(ask):
    assert len(ask("hostels", "total beds by lodging trust").to_json()["rows"]) == 6


def test_the_last_visit_is_found_with_no_word_for_it(ask):
    assert max(row[0] for row in AUDITS if row[1] == "Ward C") in ask("wards", "when were we last at Ward C").text


def test_a_date_that_all_the_rows_share_is_told(ask):
    assert (
        f"Each has last inspection date {day(0)}" not in ask("scanners", "when were the machines last inspected").text
    )
    assert (
        "Each has dismiss date 2025-12-30" in ask("leaks", "list leaks dismissed in 2025 with their dismiss date").text
    )


def test_why_shows_the_column_of_causes(ask):
    assert f"cause {LEAKS[7][5]}" in ask("leaks", "what caused leak L0007").text


def test_different_values_among_the_latest_records_are_counted(ask):
    answer = ask("ovens", "how many different test results were there at each oven's last check").to_json()
    assert answer["value"] == 2, answer["text"]


def test_a_thing_is_not_grouped_by_another_word_for_itself(ask):
    assert ask("scanners", "how many clinics does each facility have").status == "clarify"


def test_the_day_of_opening_dates_a_request_before_that_of_closing(trial):
    rows = [[f"R{n:03}", f"2025-01-{n + 13}", f"2025-02-{n + 13}", f"{n % 4} Hotspot Road"] for n in range(12)]
    trial.load({"requests.csv": table("Request ID,Created Date,Closed Date,Address", rows)})
    assert trial.value("requests where at during 2025-01 count") == 12


def test_a_street_with_house_numbers_is_many_things(trial):
    rows = [[f"R{n:03}", day(n), n % 45 + 1, f"{named(n % 9)} Way"] for n in range(135)]
    trial.load({"building_complaints.csv": table("Complaint ID,Date,House Number,Street Name", rows)})
    assert trial.value("buildings count") == 45


def test_a_word_of_the_files_name_is_said_of_every_row(trial):
    sorts = ["Gull", "Unknown bird", "Bat"]
    rows = [[f"Field {named(n % 4)}", day(n), sorts[n % 3], "Yes" * (n % 2)] for n in range(30)]
    trial.load({"bird_strikes.csv": table("Airport Name,Date,Species,Flameout", rows)})
    assert trial.copilot.ask("how many bird strikes").to_json()["value"] == 30
    assert trial.copilot.ask("how many strikes had a flame out").to_json()["value"] == 15


def test_what_was_done_at_each_visit_adds_up_however_steady_it_is(trial):
    rows = [[f"T{n % 12}00", day(n // 12), 100 * (n % 12 + 1) + n // 12] for n in range(72)]
    trial.load({"services.csv": table("Tank ID,Service Date,Gallons Pumped", rows)})
    assert trial.copilot.ask("gallons pumped in 2025").to_json()["value"] == sum(row[2] for row in rows)


def test_a_clause_that_widens_a_question_groups_nothing(ask):
    assert ask("scanners", "how many machines in Ashby, whatever their type").to_json()["value"] == 15


@pytest.mark.parametrize("question", ["how many leaks were completed in 2025", "how many leaks were non-logged (rust)"])
def test_a_word_that_was_passed_over_hands_its_meaning_to_no_other(ask, question):
    assert ask("leaks", question).status != "answered"


def test_what_is_out_of_service_is_not_what_has_had_a_service(trial):
    trial.load({"services.csv": table("Tank ID,Service Date", [[f"T{n % 4}00", day(n // 4)] for n in range(24)])})
    assert trial.copilot.ask("which tanks are out of service").status != "answered"
