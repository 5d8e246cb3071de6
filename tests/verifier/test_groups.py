"""Totals by group or period, cut rankings and rules' results, where each true sentence has false twins."""

import pytest

from edge_copilot.packs import builtin_files, load_pack
from edge_copilot.query.result import Column, Result
from edge_copilot.verifier import verify

PACK = load_pack(builtin_files("oilfield"))
COST = Column("sum_cost", "total cost", "number", "measure", "USD", additive=True)
WELL = Column("well", "well", "id", "group")


def counts(noun):
    return Column("count", f"number of {noun}", "number", "measure", additive=True)


def answer(plan, noun, columns, rows, reading="", **more):
    return Result(columns, rows, plan=plan, noun=noun, reading=reading, today="2027-01-15", **more)


def period(name):
    return Column(name, name, "bucket", "group")


RULE = "Jobs at the H2S stop-work level"
SENTENCES = [
    (
        answer(
            "spills where at during 2026-H1 count by month(at)",
            "spills",
            [period("month"), counts("spills")],
            [["2026-02", 4], ["2026-03", 1], ["2026-05", 4], ["2026-06", 3]],
        ),
        """
        + In all, 12 spills were found, and no month had more than four.
        + January had no spills.
        + Two months had no spills.
        + Spills were found in four months.
        + There were spills in February.
        + Q1 had 5 spills.
        + The average was 2 spills per month.
        + Every month had at most 4 spills.
        + The busiest months were February and May.
        - In all, 12 spills were found, and no month had more than three.
        - Spills were found in every month.
        - Spills occurred in all months.
        - Every month had spills, at most 4.
        - No month was without spills.
        - There was a spill in January.
        - Spills were found in six months.
        - March had the fewest spills.
        - The average was 3 spills per month.
        - The earliest month with a spill was January.
        - July had no spills.
        + There were no spills before February.
        - There were no spills.
        - There were no spills before March.
        - There have been no spills since March.
        - Spills were not found after March.
        - There were no spills from January to April.
        - There were 4 spills between February and May.
        + June was one spill behind May.
        - June was three spills behind May.
        - The busiest months were February and June.
        """,
    ),
    (
        answer(
            "spills where at during 2026-H1 count by month(at) having > 2",
            "spills",
            [period("month"), counts("spills")],
            [["2026-02", 4], ["2026-05", 4]],
        ),
        """
        + February had 4 spills.
        - March had no spills.
        - Every month had 4 spills.
        """,
    ),
    (
        answer(
            "jobs where (at during 2025 or at during 2026) sum cost by year(at)",
            "jobs",
            [period("year"), COST],
            [["2025", 20500], ["2026", 40200]],
        ),
        """
        + Repair costs rose from $20,500 in 2025 to $40,200 in 2026.
        + We spent $19,700 more in 2026 than in 2025.
        + The 2026 total was nearly double the 2025 total.
        + 2025 was far cheaper.
        + 2026 cost more than 2025.
        + Repairs cost $60,700 in 2025 and 2026 together.
        - Repair costs fell from $20,500 in 2025 to $40,200 in 2026.
        - Repair costs rose from $20,500 in 2026 to $40,200 in 2025.
        - We spent $19,700 more in 2025 than in 2026.
        - The 2026 total was more than double the 2025 total.
        - The 2025 total was nearly double the 2026 total.
        - 2026 was far cheaper.
        + Costs rose sharply in 2026.
        - Costs rose slightly in 2026.
        - 2026 was slightly more expensive than 2025.
        - Repairs were cheaper on average in 2025.
        - 2025 cost more than 2026.
        - 2025 exceeded 2026.
        - 2026 cost more than 2024.
        - Repairs cost $60,700 in 2026.
        - Repairs cost $40,200 in 2025 and 2026 together.
        """,
    ),
    (
        answer("jobs where (at during 2025 or at during 2026) sum cost", "jobs", [COST], [[60700]], value=60700),
        """
        + Repairs cost $60,700 in 2025 and 2026.
        - Repairs cost $60,700 in 2026.
        """,
    ),
    (
        answer(
            "wells count by year(installed_on)", "wells", [period("year"), counts("wells")], [["2018", 3], ["2020", 2]]
        ),
        """
        + 2018 was the busiest year, with three wells installed.
        + Two wells were drilled in 2020.
        + No wells were installed in 2019.
        - Three wells were decommissioned in 2018.
        - Three wells were not installed in 2018.
        - No wells were installed in 2020.
        - Wells were installed every year.
        """,
    ),
    (
        answer(
            "jobs sum cost by well order desc top 3",
            "wells",
            [WELL, COST],
            [["WELL-0001", 9000], ["WELL-0002", 5200], ["WELL-0003", 5000]],
            "Total cost by well, the 3 highest",
        ),
        """
        + Only WELL-0001 topped $8,000.
        + No well cost more than $9,500.
        + Two wells cost over $5,100.
        + Every well cost less than $9,500.
        + WELL-0002 was next, $3,800 behind WELL-0001.
        + WELL-0002 just edged out WELL-0003.
        + WELL-0003 was far cheaper than WELL-0001.
        - Only WELL-0001 topped $5,100.
        - Only WELL-0003 cost less than $5,100.
        - No well cost less than $4,000.
        - Three wells cost over $4,000.
        - Every well cost more than $4,000.
        - WELL-0003 was next, $4,000 behind WELL-0001.
        - WELL-0001 just edged out WELL-0003.
        - WELL-0003 just edged out WELL-0002.
        - WELL-0003 was far cheaper than WELL-0002.
        - The highest cost at WELL-0001 was $9,000.
        + WELL-0003 was close behind WELL-0002.
        - WELL-0003 was close behind WELL-0001.
        - WELL-0002 cost far more than WELL-0003.
        + The gap between WELL-0001 and WELL-0002 is $3,800.
        - The gap between WELL-0001 and WELL-0002 is $5,200.
        """,
    ),
    (
        answer(
            "jobs order cost desc top 1 show cost",
            "jobs",
            [
                Column("id", "job", "id", "key"),
                Column("well", "well", "id"),
                Column("cost", "cost", "number", "measure", "USD", additive=True),
            ],
            [["MNT-0001-001", "WELL-0001", 7400]],
            "Jobs, the highest by cost",
        ),
        """
        + No single repair has cost more than $7,500.
        - No single repair has cost more than $7,000.
        - No repair has cost less than $7,000.
        - No well has cost more than $7,500.
        """,
    ),
    (
        answer("spills count by well", "wells", [WELL, counts("spills")], [["WELL-0001", 2], ["WELL-0002", 1]]),
        """
        + Every well had at most 2 spills.
        - Every well had at least 1 spill.
        """,
    ),
    (
        answer(
            "wells count by status",
            "wells",
            [Column("status", "status", "category", "group"), counts("wells")],
            [["not producing", 4], ["not producing (shut in)", 2], ["producing", 11], ["producing (unconfirmed)", 1]],
        ),
        """
        + Eleven wells are producing, and one more is producing but unconfirmed.
        + Twelve wells are producing.
        + Six wells are not producing.
        + Four wells are not producing, and two are shut in.
        - Twelve wells are producing, and one more is producing but unconfirmed.
        - Eleven wells are producing but unconfirmed.
        - Four wells are not producing.
        """,
    ),
    (
        answer(
            "events count by event_type",
            "regulatory events",
            [Column("event_type", "event type", "category", "group"), counts("regulatory events")],
            [["notice_of_violation", 3], ["site_inspection", 5]],
        ),
        """
        + Site inspections are the most common regulatory event, with 5.
        - Site inspections are the least common regulatory event.
        """,
    ),
    (
        answer(
            "inspections mean wellhead_temp by well_type",
            "inspections",
            [
                Column("well_type", "well type", "category", "group"),
                Column("mean_wellhead_temp", "average wellhead temperature", "number", "measure", "°C"),
            ],
            [["R100", 31.5], ["R200", 40.2]],
        ),
        """
        + R200 had the highest average temperature, 40.2 °C.
        + R200 was the hottest, at 40.2 °C.
        + The hottest type was R200, at 40.2 °C.
        - The highest temperature recorded on an R200 was 40.2 °C.
        - The highest temperature was 40.2 °C.
        - The lowest R100 temperature was 31.5 °C.
        - For R200, the highest temperature was 40.2 °C.
        - R200's highest temperature was 40.2 °C.
        - R200 reached 40.2 °C.
        - R200 was up to 40.2 °C.
        - All R200 wells were above 35 °C.
        """,
    ),
    (
        answer(
            "h2s_stops",
            RULE,
            [
                Column("id", "job at the H2S stop-work level", "id", "key"),
                Column("measured", "measured", "number", unit="ppm"),
                Column("limit", "limit", "number", unit="ppm"),
                Column("evidence", "evidence", "text"),
            ],
            [
                [
                    "MNT-0001-001",
                    23,
                    10,
                    "Work stopped for H2S: a monitor read 23 ppm, above the 10 ppm stop-work level.",
                ]
            ],
            RULE,
            title=RULE,
        ),
        """
        + The H2S stop-work level is 10 ppm.
        + The limit is 10 ppm.
        + The reading was 23 ppm.
        + The reading of 23 ppm exceeded the 10 ppm stop-work level.
        - The H2S stop-work level is 23 ppm.
        - H2S stop-work level: 23 ppm.
        - The limit was 23 ppm.
        - Work stops at 23 ppm.
        - The stop-work level is above 10 ppm.
        - The reading was 10 ppm.
        - The reading was above the 15 ppm stop-work level.
        """,
    ),
]
CASES = [(result, line.strip()) for result, lines in SENTENCES for line in lines.strip().splitlines()]


@pytest.mark.parametrize(("result", "line"), CASES, ids=[line for _, line in CASES])
def test_true_sentences_pass_and_their_false_twins_do_not(result, line):
    verdict = verify(line[2:], result, PACK)
    assert verdict.supported == line.startswith("+"), verdict.reasons
