from dataclasses import replace

import pytest
from edge_bench.verifier import MAX_REFUSED, MIN_CAUGHT, score
from edge_bench.verifier_cases import about_the_demo, cases, freestyle
from hypothesis import given
from hypothesis import strategies as st
from verifier import results

from edge_copilot.query.result import Column, Quotation, Result
from edge_copilot.verifier import verify

# "+" must pass, and "-" must be refused.
SENTENCES = {
    "RANKING": """
        + PUMP-0249 cost the most, at $115,368.
        + At about $115,000, pump 249 was the most expensive.
        + The highest cost was $115,368, at PUMP-0249.
        + Pump #336 cost $12.5k. It cost more than pump 7.
        + PUMP-0249 ($115,368) cost more than PUMP-0340 ($89,733.50).
        + PUMP-0336 cost $6,160 more than PUMP-0007.
        + Pumps 249 and 340 cost $115,368 and $89,734 respectively.
        + The two most expensive pumps are PUMP-0249 and PUMP-0340.
        + The top 2 pumps together cost $205,101.50.
        + PUMP-0249 cost more than any other pump.
        + PUMP-0249 cost 115,368 dollars in the last 4 months.
        + In Harbour East, four pumps cost nearly $225,000 in total.
        + The average cost was about $56,000.
        + Only PUMP-0249 cost over $100,000.
        + No pump cost more than $120,000.
        + Every pump cost at least $6,000.
        + PUMP-0340 is not the most expensive.
        + PUMP-0249 was above average.
        + Two jobs have no cost.
        + 0249 cost $115,368 (JOB-0249-018).
        - PUMP-0249 cost $100,000.
        - PUMP-0249 cost about $100,000.
        - PUMP-0249 cost nearly $115,000.
        - PUMP-0249 cost €115,368.
        - PUMP-0249 cost $115,368 (JOB-0249-019).
        - PUMP-0249 cost $115,368 in the last 6 months.
        - PUMP-0249 cost $115,368 in 2025.
        - PUMP-0249 cost $115,368 because of corrosion.
        - PUMP-0249 had 115,368 jobs.
        - PUMP-0249 had no cost.
        - PUMP-0249 is the lowest.
        - PUMP-0007 is highest at $115,368.
        - Pump 250 cost $115,368.
        - Pump 336 cost $12.5k. It cost more than pump 340.
        - Pumps 249 and 340 cost $89,734 and $115,368 respectively.
        - PUMP-0336 cost $7,000 more than PUMP-0007.
        - The two most expensive pumps are PUMP-0249 and PUMP-0336.
        - The highest cost was $89,733.50.
        - The average cost was $223,901.50.
        - Only PUMP-0249 cost over $50,000.
        - No pump cost more than $100,000.
        - Every pump cost at least $7,000.
        - Three jobs have no cost.
        - Two pumps have no cost.
        - PUMP-0007 was above average.
        - PUMP-0249 cost twice as much as PUMP-0340.
        - It is not true that PUMP-0249 cost the most.
        - PUMP-0249 cost the most, and so did PUMP-0007.
    """,
    "TOP": """
        + PUMP-0249 cost the most.
        + The top 3 pumps are PUMP-0249, PUMP-0340 and PUMP-0336.
        - PUMP-0336 cost the least.
        - After the flood, PUMP-0249 cost the most.
    """,
    "STATUS": """
        + PUMP-0330 is not running.
        + Pump 330 isn't running: its outlet is 4.4 °C above ambient.
        + PUMP-0330 was last inspected on January 13th, 2027 by Brenda Shaw.
        + Shaw inspected it on 13/01/2027 at 8:15 pm (INS-0330-0213).
        + PUMP-0330 is not running because it is only 4.4°C above ambient, below the 10 °C threshold (T200 §4.1).
        + Under section 4.1 of T200, a T200 is running at 10 °C or more above ambient.
        - PUMP-0330 is running.
        - PUMP-0330 is 4.4 °C below ambient.
        - PUMP-0330 is 4.4 °F above ambient.
        - PUMP-0330 is 10 °C above ambient.
        - PUMP-0330 was last inspected on 14 January 2027.
        - PUMP-0330 was inspected by Brenda Smith.
        - PUMP-0330 was not inspected by Brenda Shaw.
        - PUMP-0330 was never inspected.
        - PUMP-0330 is not running (T200 §3).
        - PUMP-0330 is not running (T350 §4.1).
        - PUMP-0330 is the coldest pump.
        - A T200 is running at 10 °C or less above ambient.
    """,
    "COUNT": """
        + Six pumps had a spill.
        + In 2026, spills were recorded at 6 pumps.
        - Seven pumps had a spill.
        - Six pumps had no spill.
        - There were six spills.
        - Six pumps had a fire.
        - All pumps had a spill.
        - Most pumps had a spill.
        - No pumps had a spill.
    """,
    "SPILLS": """
        + Three pumps had a spill of more than 5 barrels.
        + PUMP-0001, PUMP-0002 and PUMP-0003 had spills.
        + Top Field is in South Block 3.
        + Two of the three pumps are in North Block 12 and one is in South Block 3.
        + The spills were in two areas.
        + PUMP-0001 (Old Mill) had a spill.
        - Old Mill is in South Block 3.
        - PUMP-0001 (Quay Two) had a spill.
        - PUMP-0002 did not have a spill.
        - PUMP-0002 had a spill of 5 bbl.
        - PUMP-0002 had a spill under 5 bbl.
        - PUMP-0004 had a spill.
        - Only PUMP-0001 had a spill.
        - Two pumps had a spill.
        - The spills were in three areas.
    """,
    "JOBS": """
        + JOB-11 started on 2 March and finished on 20 March 2026.
        + JOB-11 had labour of $900 and parts of $400, and took 31 hours.
        + For JOB-12, parts cost more than labour.
        + JOB-13 was the longest job, at one hundred and twenty-three hours.
        + The most recent job to start was JOB-13.
        + JOB-11 started before JOB-12.
        + JOB-11 is overdue, but JOB-12 is not overdue.
        + PUMP-0001 had two jobs.
        + In JOB-12 the belt was worn.
        - JOB-11 started on 20 March.
        - JOB-11 had labour of $400.
        - JOB-11 had labour of 31 hours.
        - For JOB-11, parts cost more than labour.
        - JOB-13 took 120 hours.
        - JOB-13 took 123 days.
        - JOB-13 is not overdue.
        - JOB-12 is overdue.
        - JOB-11 is overdue, and JOB-12 is too.
        - JOB-12 started before JOB-11.
        - PUMP-0001 had three jobs.
        - JOB-13 was on PUMP-0001.
        - In JOB-11 the belt was worn.
        - JOB-12 started on 05/04/2026.
    """,
    "MONTHS": """
        + February had the most spills, with seven.
        + Spills rose from 3 in January to 7 in February.
        + There were 10 spills in Q1 2026.
        + There were 15 spills in 2026.
        - Spills fell from January to February.
        - Spills rose from 7 in January to 3 in February.
        - April had the most spills.
        - There were 7 spills in March.
        - There were three spills in February 2026.
    """,
    "WHY": """
        + PUMP-0330 failed because rainwater got into the terminal box and damaged the windings.
        + The motor stopped due to a winding fault caused by rainwater in the terminal box (JOB-21).
        + The root cause of the failure was normal gasket wear (JOB-22).
        + Normal gasket wear was the cause.
        + The motor failed after rainwater damaged the windings. It was replaced.
        + The repair was delayed because snow made the road impassable.
        + The air was at 29.2 °C, and no leak was found.
        + Work is expected to finish on February 2, 2027.
        - PUMP-0330 failed because of sabotage.
        - PUMP-0330 failed because of snow.
        - The motor failed because the road was impassable.
        - The motor failed due to rainwater and snow.
        - The motor was damaged by snow.
        - The motor stopped because of gasket wear.
        - The cause was that the motor was replaced.
        - Rainwater got into the box because the motor stopped.
        - The root cause was normal gasket wear (JOB-21).
        - The root cause was not rainwater.
        - Rainwater was not the cause.
        - The pump failed because of a leak.
        - The motor restarted.
        - The casing was at 29.2 °C.
        - The casing was at 28.7 °C because rainwater got into the terminal box.
        - Rainwater got into the terminal box, so the road was impassable.
        - The pump stayed idle 16 hours longer.
        - The work finished on 2 February 2027.
    """,
    "SIGNS": """
        + The pressure for spraying was too small.
        + The gauge read 2 psi, indicating too little pressure for spraying.
        + It was not spraying.
        + The gauge read 2 psi, indicating a lack of pressure for spraying.
        + No output is available.
        - It was spraying.
        - The lever moved.
        - Water was dripping at the seal, indicating a stopped pump.
        - Output is available.
        - Spares were available.
        - The crew was not available.
    """,
    "LOG": """
        + In JOB-40, the operators say there was dusty oil on the fan.
        + During CHK-9, the operator saw dust on the fan.
        + The crew aligned the pulleys.
        + The pulleys were aligned and the belts were tensioned.
        + The fins were cleaned.
        + The casing temperature was 61 °C.
        + The bearing must be greased before restarting.
        + It stayed idle 9 days longer.
        + The job was delayed by waiting for a hoist.
        + The crew waited for a hoist.
        - During JOB-40, the operator saw dust on the fan.
        - The crew shut the fan.
        - The belts were aligned.
        - The pulleys were tensioned.
        - The fan shut the operator down.
        - The pulleys must be aligned.
        - The bearing must not be greased.
        - The casing pressure was 61 °C.
        - It stayed idle for 9 days.
        - The job took 2 days.
        - The hoist was lost.
        - We lost 2 days because of a winding fault.
        - They waited for the crew.
        - The test caused the winding fault.
    """,
    "PARTS": """
        + The fan was turning, but the duct was cold.
        + The air flow had dropped and the line pressure had sagged.
        + The damper was stuck, probably because of soot or rust.
        + The crew drained the duct and replaced the fan seal.
        + The duct was drained, and the old rings were taken out.
        + The root cause was water lying in a bend, which caused deep pitting in the duct wall (JOB-50).
        + In JOB-51, the root cause was motor vibration, and in JOB-52, a bolt was left out of the flange.
        + The report says that the damper was stuck, most likely from soot or rust.
        + Staff reported a cold duct.
        + Motor vibration led to the repair (JOB-51).
        - The van led to the repair.
        - The fan was cold.
        - The duct had dropped.
        - The line had sagged.
        - The damper was stuck because of rust.
        - The fan was replaced.
        - The crew replaced the fan.
        - The crew replaced the old rings.
        - The van made the road impassable.
        - The job ran longer because of the van.
        - The root cause was the bend.
        - The root cause was a stuck damper.
        - The duct wall had caused deep pitting.
        - The damper was stuck, which sagged.
        - Motor vibration was caused by thread fatigue.
        - The root cause was vibration from thread fatigue.
        - The root cause was motor fatigue from thread vibration.
        - The wrap corroded.
        - Corrosion left one bolt in the flange.
        - Thread fatigue from motor vibration (JOB-52).
        - The root cause was thread fatigue (JOB-51, JOB-52).
        - In JOB-52, the root cause was motor vibration, and in JOB-51, a bolt was left out of the flange.
    """,
    "RULES": """
        + Stops of more than 14 days must be reported.
        + The manual says that a repair counts against the crew only when the cause is a fitting error.
        + For old lifts, the ropes must be checked weekly.
        - Stops must be reported to the supervisor.
        - Stops of more than 14 days were reported to the supervisor.
        - The supervisor must report stops of more than 14 days.
        - A repair counts against the crew.
        - The ropes must be checked weekly.
        - The door must not be opened.
    """,
    "EMPTY": """
        + No pumps had a spill in 2026.
        - One pump had a spill.
        - Some pumps had a spill.
        - There was a spill.
    """,
}
CASES = [(name, line.strip()) for name, lines in SENTENCES.items() for line in lines.strip().splitlines()]


@pytest.mark.parametrize(("name", "line"), CASES)
def test_sentences(name, line):
    verdict = verify(line[2:], getattr(results, name))
    assert verdict.supported == (line[0] == "+"), verdict.reasons
    assert verdict.supported != bool(verdict.reasons)


@pytest.mark.parametrize(
    ("note", "text"),
    [
        ("Fan rebalanced. Expect more noise. This is normal.", "The fan was rebalanced. This is normal."),
        ("Some lifts also carry a spare rope.", "Lifts carry a spare rope."),
        ("Paint crew on site, shut the lift for them.", "The paint crew shut the lift."),
        ("I think the stain was water, not oil.", "The stain was not oil."),
    ],
)
def test_a_notes_words_cannot_be_given_a_wider_or_another_subject(note, text):
    result = Result([], [], quotations=[Quotation("NOTE-1", note)])
    assert verify(note, result).supported and not verify(text, result).supported


def test_a_reason_gives_the_right_value():
    assert verify("PUMP-0007 cost $115,368.", results.RANKING).reasons == [
        '"$115,368" is wrong for PUMP-0007: the total cost is $6,320.'
    ]


@given(st.text(min_size=1).filter(str.strip), st.lists(st.text(), max_size=3))
def test_the_results_own_words_always_pass(headline, remarks):
    result = replace(results.RANKING, headline=headline, remarks=remarks)
    assert verify(" ".join([headline, *remarks]), result).supported


def test_the_headline_does_not_cover_what_is_added_to_it():
    headline = results.RANKING.headline
    assert verify(f"{headline}. PUMP-0336 cost $12,480.", results.RANKING).supported
    assert not verify(f"{headline}. PUMP-0336 cost $1.", results.RANKING).supported
    assert not verify(f"{headline} because of fraud.", results.RANKING).supported


@pytest.mark.parametrize("text", ["", "  ", "It is.", "...", "PUMP-0249 cost the most. " * 400])
def test_empty_and_overlong_texts_are_refused(text):
    assert not verify(text, results.RANKING).supported


_WORDS = sorted({word for _, line in CASES for word in line.split()})


@given(st.sampled_from(results.ALL), st.lists(st.sampled_from(_WORDS) | st.text(max_size=6), max_size=14))
def test_any_text_with_an_invented_word_is_refused(result, words):
    assert not verify(" ".join([*words, "zeppelin"]), result).supported


def test_the_generated_benchmark_meets_its_targets():
    found = score(cases(seed=7, rounds=1))
    assert found.caught_share >= MIN_CAUGHT and found.refused_share <= MAX_REFUSED, found.mistakes


@pytest.mark.parametrize(
    ("name", "refused"), [("freestyle", 0.07), ("tables", MAX_REFUSED), ("model", 0.07), ("writer", MAX_REFUSED)]
)
def test_the_labelled_sets_score_as_documented(name, refused):
    found = score(freestyle() if name == "freestyle" else about_the_demo(name))
    assert found.passed == 0 and found.refused_share <= refused, found.mistakes


def test_one_rows_cause_cannot_be_given_to_another():
    causes = {
        "JOB-0001-004": "A thick crust on the housing made the motor overheat.",
        "JOB-0001-009": "Water lying in a sag had caused deep pitting in the pipe.",
    }
    columns = [Column("id", "job", "id", "key"), Column("cause", "root cause", "text")]
    quotations = [Quotation(*cause) for cause in causes.items()]
    result = Result(columns, [list(cause) for cause in causes.items()], noun="jobs", quotations=quotations)
    assert verify("In JOB-0001-004, the crust made the motor overheat.", result).supported
    assert not verify("In JOB-0001-009, the crust made the motor overheat.", result).supported
    assert not verify("All the jobs were caused by water lying in a sag.", result).supported
    result.rows.append(["JOB-0001-011", None])
    assert not verify("The crust made the motor overheat (JOB-0001-011).", result).supported


def test_a_headline_does_not_join_a_rows_cells():
    columns = [Column("id", "job", "id", "key"), Column("cause", "root cause", "text"), Column("by", "fitter", "text")]
    row = ["JOB-1", "A seal had been wrongly fitted.", "a contractor crew"]
    result = Result(
        columns, [row], headline="JOB-1, root cause A seal had been wrongly fitted, waited on a contractor crew."
    )
    assert verify("The root cause was a wrongly fitted seal.", result).supported
    assert not verify("A seal waited on a contractor crew.", result).supported
