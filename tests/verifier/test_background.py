"""Sentences about real answers, whose plan and pack say what the rows do not."""

import pytest
from edge_bench.verifier_cases import about_the_demo

from edge_copilot.verifier import verify

ANSWERS = {case.result.plan: case for case in about_the_demo("tables")}


@pytest.mark.parametrize(
    ("plan", "text", "reason"),
    [
        ("wells where has spills count", "There are 14 wells.", 'condition "spills"'),
        ("jobs order cost desc top 5 show cost", "Repairs cost $186,954 in total.", "part of the ranking"),
        ("jobs mean cost", "Repairs cost $2,956.17 in total.", "is the average cost"),
        ("spills where at during 2025 count", "Nine spills were not logged in 2025.", "what is denied"),
        ("downtime sum days by well_type", "R100 had the most wells.", "no one column"),
    ],
)
def test_a_claim_beyond_the_result_is_refused_with_the_reason(plan, text, reason):
    assert reason in " ".join(verify(text, ANSWERS[plan].result, ANSWERS[plan].pack).reasons)


def test_the_trades_words_come_from_the_pack():
    case = ANSWERS["wells where producing = false"]
    assert verify("No wells are offline.", case.result, case.pack).supported
    assert not verify("No wells are offline.", case.result).supported
