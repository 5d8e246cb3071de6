import json
from dataclasses import replace
from datetime import date
from threading import Event

import pytest
from edge_bench.learning.budget import Budget
from edge_bench.learning.rounds import Rounds
from edge_bench.learning.scores import held_out
from edge_bench.learning.screening import Screener
from edge_bench.learning.solving import solve
from edge_bench.suites import Case, Expected
from edge_models.scripted import ScriptedRuntime

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.lessons.library import Lessons
from edge_copilot.query.text import format_condition

TODAY = date(2026, 6, 30)
ONE_ROUND = Budget(rounds=1)


def case(copilot, question, plan):
    result = copilot.query(plan, today=TODAY).result
    expect = Expected(rows=[row[:1] for row in result.rows]) if result.value is None else Expected(value=result.value)
    return Case(question, "crew", question, expect, today=TODAY)


@pytest.fixture
def suite(copilot):
    periods = {"2025": "2025", "2026": "2026", "Q1 2025": "2025-Q1", "Q3 2025": "2025-Q3", "H2 2025": "2025-H2"}
    periods |= {"H1 2025": "2025-H1", "Q2 2026": "2026-Q2"}
    return [case(copilot, f"how many weepers in {a}", f"spills where at during {b} count") for a, b in periods.items()]


def states(copilot):
    return {(each.lesson.words, each.lesson.means): each.state for each in Lessons(copilot).all()}


def test_a_wrong_lesson_is_rejected_the_right_one_found_and_both_rolled_back(copilot, suite, ask):
    Lessons(copilot).teach("weepers", "job")
    change = "the wellhead temperature on INS-0001-0109 should be 41"
    suite += [
        Case("change", "", change, Expected("recorded"), "U-112", today=TODAY),
        Case("bad", "", "x" * 5000, Expected()),
    ]
    generation = copilot.store.generation
    before, after = Rounds(copilot, suite, "crew", budget=ONE_ROUND).run().reports
    assert states(copilot) == {("weepers", "job"): "rejected", ("weepers", "spill"): "on"}
    assert before["held_out"]["misleading"] > 0 == after["held_out"]["misleading"]
    assert after["failures"] == {"bad": "error"}
    assert copilot.store.generation == generation
    assert copilot.private.db.execute("SELECT (SELECT count(*) FROM turns) + (SELECT count(*) FROM traces)").get == 0
    assert ask("list the weepers").result.plan == "spills"
    Lessons(copilot).book.roll_back(0)
    assert states(copilot) == {("weepers", "job"): "on", ("weepers", "spill"): "off"}


def test_the_held_out_part_chooses_nothing(copilot, suite):
    held = held_out(suite)
    spoilt = [replace(each, expect=Expected(value=-1)) if each.id in held else each for each in suite]
    live = Rounds(copilot, spoilt, "crew", budget=ONE_ROUND).run()
    (lesson,) = live.lessons
    assert (lesson.means, lesson.state) == ("spill", "on") and not held & set(lesson.fixed)
    assert live.reports[-1]["held_out"]["misleading"] == len(held) > 0


def test_a_meaning_that_breaks_a_right_answer_is_not_kept(copilot, suite):
    held = held_out(suite)
    victim = next(each for each in suite if each.id not in held)
    status = copilot.ask(victim.question, today=TODAY).status
    suite[suite.index(victim)] = replace(victim, expect=Expected(status))
    stop = Event()
    live = Rounds(copilot, suite, "crew", cancel=stop, show=lambda live: live.lessons and stop.set()).run()
    assert [(each.means, each.state) for each in live.lessons] == [("spill", "rejected")]


def test_an_interrupted_run_resumes_within_its_budget_of_calls(demo_home, suite):
    stop, asked = Event(), []

    def show(live):
        asked.append(live.question)
        if live.done == 4:
            stop.set()

    model = ScriptedRuntime(generate=lambda request: "", choose=lambda request: 0)
    suite = [replace(each, question=each.question.replace("weepers", "whopper jobs")) for each in suite]
    with Copilot(demo_home, model=model) as copilot:
        budget = Budget(rounds=0, calls=1)
        assert Rounds(copilot, suite, "crew", budget=budget, show=show, cancel=stop).run().stopped
        asked.clear()
        live = Rounds(copilot, suite, "crew", budget=budget, show=show).run()
    assert live.resumed and set(asked) - {""} == {each.question for each in suite[4:]}
    assert len(model.requests) == 2
    assert len(live.reports[0]["failures"]) == len(suite) and "budget" in live.reports[0]["failures"].values()


def test_members_and_limits_are_solved_from_expected_answers(copilot):
    def solved(topic, field, question, plan):
        slot, cases = copilot.session.pack.field(topic, field), [case(copilot, question, plan)]
        return [format_condition(each) for each in solve(Screener(copilot), "whopper", topic, slot, cases)]

    twins = "in (WELL-0002, WELL-0005)"
    assert f"id {twins}" in solved("wells", "id", "list the jobs at whopper", f"jobs where well {twins}")
    assert "cost > 10000" in solved("jobs", "cost", "how many whopper jobs", "jobs where cost > 10000 count")
    assert solved("jobs", "cost", "how many whopper jobs", "jobs where cost > 99999999 count") == []


def test_the_command_prints_each_round(demo_home, suite, tmp_path, capsys):
    lines = [{"question": each.question, "today": str(TODAY), "expect": {"value": each.expect.value}} for each in suite]
    (tmp_path / "crew.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert main(["--home", str(demo_home), "learn", str(tmp_path / "crew.jsonl"), "--model", "none"]) == 0
    printed = capsys.readouterr().out
    assert "0/2 right, 0 misleading (linking 2)" in printed and "Learned: “weepers” means “spill”" in printed
    assert printed.count("held out:     2/2 right") == 3
