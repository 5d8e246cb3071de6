"""Everyday wording on files that no pack was written for: what is guessed, and what never is."""

from datetime import date

import pytest

from edge_copilot import Copilot
from edge_copilot.agent.kindred import meanings

STREETS = ("Alder Road", "Quay Street", "Mill Lane")
OVENS = (
    "oven_id,name,house number,street name,town,fuel type,maker,employees,flue height,permit no,opening date\n"
    + "".join(
        f"V{n:02},{name} Hill Bread Works,{10 + n},{STREETS[n % 3]},{('Hull', 'Leeds')[n % 2]},"
        f"{('Gas', 'Oil', 'Wood')[n // 3 % 3]},{('Acme', 'Birch')[n // 12]},{3 * n},{n % 7 + 2},PX/{7000 + n},"
        f"{2000 + n}-05-01\n"
        for n, name in enumerate(
            f"{a}{b}" for a in ("Ash", "Elm", "Fir", "Oak") for b in ("by", "ton", "ham", "wick", "den", "ley")
        )
    )
)
CHECKS = (
    "check_id,oven_id,date,result,inspector,score,door seal intact,chimney swept,pest seen,duration (minutes)\n"
    + "".join(
        f"{510000 + n},V{n % 24:02},{2023 + n // 24}-{n % 12 + 1:02}-15,{'Fail' if n % 5 == 0 else 'Pass'},"
        f"{('Ann Reed', 'Bob Shaw')[n % 7 < 3]},{60 + n * 7 % 40},{'NY'[n % 4 > 0]},{'NY'[n % 3 > 0]},"
        f"{('None', 'None', 'Mice', 'Moths')[n % 4]},{20 + n}\n"
        for n in range(72)
    )
)
DEFECTS = "defect_id,check_id,defect category,fine\n" + "".join(
    f"D{n},{510000 + n * 5 % 72},{('Wiring', 'Brickwork', 'Wiring', 'Flue')[n % 4]},{50 * (n % 6)}\n" for n in range(90)
)
LATEST = "checks latest per oven"

PLANS = {
    # Kindred words, and headings said loosely
    "how many ovens have more than 30 workers": "ovens where employees > 30 count",
    "how many checks found a broken door seal": "checks where door_seal_intact = false count",
    "on how many checks was the chimney unswept": "checks where chimney_swept = false count",
    "how many machines are in Hull": "ovens where town = Hull count",
    # Words that only tie the others together
    "how many ovens burn wood": "ovens where fuel_type = Wood count",
    "how many defects were written up in 2024": "defects where at during 2024 count",
    "how many ovens are in our inventory": "ovens count",
    "ovens with a flue height over 7 cubits": "ovens where flue_height > 7",
    "how many fossil (fuel type Oil) ovens are there": "ovens where fuel_type = Oil count",
    # Codes, addresses and parts of names
    "result of check 510007": 'checks where id = "510007" show result',
    "which oven has permit PX/7003": 'ovens where permit_number = "PX/7003"',
    "how many checks did Firton Bread have": "checks where oven = V13 count",
    # Things, and their records
    "how many ovens currently score below 70": f"{LATEST} then score < 70 count",
    "what share of ovens failed their last check": f"{LATEST} share (result = Fail)",
    "average latest score by town": f"{LATEST} mean score by oven.town",
    "how many defects did V05 have at its last check": (
        f"defects where oven = V05 and has checks (id among ({LATEST})) count"
    ),
    "how many ovens by inspector": "checks distinct oven by inspector",
    "how many times have we been to V03": "checks where oven = V03 count",
    "which check had the most defects": "defects where has checks count by check order desc top 1",
    "ovens with more than 1 defect at one check": "ovens where has checks (has defects with count > 1)",
    # Shapes
    "how many checks by score": "checks count by score",
    "how many ovens have always scored above 62": (
        "ovens where has checks (score > 62) and not has checks (not score > 62) count"
    ),
    "which town has the highest rate of failures": (
        "checks where not oven.town missing share (result = Fail) by oven.town order desc top 1"
    ),
    "pass rate in Hull": "checks where oven.town = Hull share (result = Pass)",
    "how many of each fuel type": "ovens count by fuel_type",
    "checks that took longer than an hour": "checks where duration > 60",
    "how many checks scored 70 to 80": "checks where score >= 70 and score <= 80 count",
    "ovens with a flue height of 3 or less and more than 40 employees": (
        "ovens where flue_height <= 3 and employees > 40"
    ),
    "how many ovens opened since 2020": "ovens where opening_date during 2020.. count",
    "how many checks found any pest": "checks where not (pest_seen missing or pest_seen in (None)) count",
    "the 2 most common defects": (
        "defects where not defect_category missing count by defect_category order desc top 2"
    ),
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    files = tmp_path_factory.mktemp("ovens")
    for name, text in (("ovens", OVENS), ("checks", CHECKS), ("defects", DEFECTS)):
        (files / f"{name}.csv").write_text(text, encoding="utf-8")
    with Copilot(tmp_path_factory.mktemp("home"), model="none") as copilot:
        copilot.import_files([files])
        yield lambda question: copilot.ask(question, today=date(2026, 1, 1))


@pytest.mark.parametrize(("question", "plan"), PLANS.items())
def test_a_question_gets_its_plan(ask, question, plan):
    answer = ask(question)
    assert answer.result and answer.result.plan == plan, answer.text


@pytest.mark.parametrize(
    "question",
    [
        "how many ovens exploded in 2024",
        "how many ovens exploded in Hull",
        "how many ovens were recalled by Acme",
        "how many ovens switched to gas",
        "how many ovens appealed wiring defects",
        "how many emergency checks were there",
        "how many ovens are operating in Hull",
        "which town has the most defects per oven",
        "which dispatcher found the most defects",
        "how many bakeries are there",
        "how many ovens passed their first check",
        "how many customers are in Hull",
        "how many buildings have ovens",
        "how many ovens have more than 3 chimneys",
        "what did we spend on wiring defects",
        "how many checks were about the door seal",
    ],
)
def test_a_word_that_may_narrow_is_never_passed_over(ask, question):
    assert ask(question).status in ("clarify", "no_data")


def test_each_guess_is_stated(ask):
    text = ask("how many machines burn wood").text
    assert "Read “machines” as “ovens”." in text and "Took “burn” to narrow nothing." in text


def test_one_who_does_a_thing_is_not_kin_to_the_thing():
    assert meanings("surveyor") & meanings("examiners") and not meanings("surveyor") & meanings("examination")
