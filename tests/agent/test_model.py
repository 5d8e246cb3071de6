"""What the model may do to an answer, and what it may not."""

import shutil
import socket
import sys
from threading import Event

import pytest
from edge_models import Generation, ModelError, Usage
from edge_models.scripted import ScriptedRuntime
from needs import need_embedder, need_model

from edge_copilot import Copilot


@pytest.fixture
def with_model(demo_original, demo_field):
    def ask(question, runtime, **options):
        with Copilot(demo_original, model=runtime) as copilot:
            return copilot.ask(question, today=demo_field.facts.today, **options)

    return ask


def test_synonyms_that_agree_stand_for_an_unknown_word(with_model):
    answer = with_model("total outgoings in 2025", ScriptedRuntime(generate=["", "expenditure, spending, outflow"]))
    assert answer.result.plan == "jobs where at during 2025 sum cost"
    assert "“outgoings” as “expenditure”" in answer.text
    assert (answer.model, answer.tokens.generated) == ("scripted", 3)


@pytest.mark.parametrize(
    ("question", "synonyms"),
    [
        ("how many bogus jobs in 2025", "done, performed, made"),
        ("how many jobs on the doohickey", "jobs, repairs, fixes"),
        ("how many jobs were botched", "corrective, scheduled, bad"),
        ("how many inspections were sudden", "unplanned, unscheduled"),
        ("how many jobs were botched", "not, never, no"),
        ("how many jobs were botched", "WELL-0001, 2025"),
    ],
)
def test_a_doubtful_synonym_is_at_most_offered(with_model, question, synonyms):
    assert with_model(question, ScriptedRuntime(generate=["", synonyms])).status == "clarify"


def rewriting(plainer, synonyms=""):
    return ScriptedRuntime(generate=[plainer, synonyms, "", ""])


@pytest.mark.parametrize(
    ("question", "plainer", "plan"),
    [
        ("Which wells were bereft of spills?", "Which wells had no spills?", "wells where not has spills"),
        ("how many jobs, lord help us, were in GM-01", "how many jobs were in GM-01", "jobs where area = GM-01 count"),
        # It drops a type and changes the year, and neither change is taken.
        (
            "count the R100 jobs that originated in 2025",
            "count the jobs that started in 2024",
            "jobs where well_type = R100 and at during 2025 count",
        ),
    ],
)
def test_a_plainer_question_stands_for_the_unknown_words_alone(with_model, question, plainer, plan):
    need_embedder()
    answer = with_model(question, rewriting(plainer, "without, began"))
    assert answer.result.plan == plan
    assert "The model" in answer.text


def test_a_rewording_is_stopped_once_it_rejoins_the_question(with_model):
    need_embedder()
    runtime = rewriting(Generation("Count the jobs that started", True, Usage(), " in 2025"), "began")
    answer = with_model("count the jobs that originated in 2025 in GM-01", runtime)
    assert (runtime.requests[0].likely_start, runtime.requests[0].stop) == ("Count the jobs that", ("\n", " in 2025"))
    assert answer.result.plan == "jobs where at during 2025 and area = GM-01 count"


def test_words_that_came_earlier_too_do_not_stop_a_rewording(with_model):
    runtime = rewriting("")
    with_model("count the jobs of well 3 that originated of well 3", runtime)
    assert runtime.requests[0].stop == ("\n",)


@pytest.mark.parametrize(
    ("question", "plainer"),
    [
        ("how many botched jobs in 2025", "how many jobs in 2025"),
        ("how many jobs, caused by lightning, were in GM-01", "how many jobs were in GM-01"),
        ("how many jobs on the doohickey", "how many jobs on WELL-0001"),
        ("how many jobs at yuletide", "how many jobs in December"),
        ("which wells were not quiescent", "which wells were down"),
        ("how many inspections were shepherded", "how many inspections were supervised"),
    ],
)
def test_a_plainer_question_that_says_something_else_is_at_most_offered(with_model, question, plainer):
    assert with_model(question, rewriting(plainer)).status == "clarify"


def test_a_known_question_costs_no_tokens(with_model):
    runtime = ScriptedRuntime()
    assert with_model("cost by area", runtime).status == "answered"
    assert runtime.requests == []


def test_a_false_draft_is_never_shown(with_model):
    runtime, seen = ScriptedRuntime(generate=lambda request: "A meteor hit WELL-0099."), []
    answer = with_model("why did the last corrective job on well 1 happen?", runtime, on_result=seen.append)
    assert len(runtime.requests) == 2
    assert answer.text == seen[0].text
    assert "meteor" not in answer.text


def test_a_model_that_fails_costs_no_answer(with_model):
    def fail(request):
        raise ModelError("Out of memory.")

    answer = with_model("why did the last corrective job on well 1 happen?", ScriptedRuntime(generate=fail))
    assert (answer.status, answer.text.endswith("Out of memory.")) == ("answered", True)


def test_stop_leaves_what_code_can_say(with_model):
    stop = Event()
    stop.set()
    assert (
        "root cause"
        in with_model("why did the last corrective job on well 1 happen?", ScriptedRuntime(), cancel=stop).text
    )


def test_a_fact_that_no_pattern_reads_is_read_once_on_demand(tmp_path, demo_field):
    field = shutil.copytree(demo_field.folder, tmp_path / "field")
    job = next(key for key, facts in demo_field.facts.report_facts.items() if "contained_hours" in facts)
    report = next(path for path in field.glob("assets/*/**/*.md") if job in path.read_text(encoding="utf-8")[:400])
    kept = [line for line in report.read_text(encoding="utf-8").splitlines() if "contain" not in line.lower()]
    report.write_text("\n".join([*kept, "", "Some 9.5 hours on, containing berms stood all round."]), encoding="utf-8")
    runtime, question = ScriptedRuntime(choose=["9.5 hours"]), "spills with containment time of 9.5 hours"
    with Copilot(tmp_path / "home", model="none") as copilot:
        copilot.import_files([field])
        assert copilot.ask(question).result.rows == []
    for _ in range(2):
        with Copilot(tmp_path / "home", model=runtime) as copilot:
            (row,) = copilot.ask(question).result.rows
            assert any("read by the model" in str(cell) for cell in row)
    assert len(runtime.requests) == 1


def test_a_real_model_gives_one_plan_ten_times_and_opens_no_connection(demo_home, demo_field):
    model, attempts, watching = need_model("smollm2-1.7b"), [], [True]
    sys.addaudithook(lambda event, _: attempts.append(event) if watching and event.startswith("socket.") else None)
    try:
        with Copilot(demo_home, model=str(model.path)) as copilot:
            answers = [
                copilot.ask("total outgoings on well 3 in 2025", today=demo_field.facts.today) for _ in range(10)
            ]
            why = copilot.ask("why did the last corrective job on well 1 happen?", today=demo_field.facts.today)
            assert copilot.ask("what does the R100 manual say about the alarm temperature?").citations
        seen_while_asking = list(attempts)
        socket.socket().close()
    finally:
        watching.clear()
    assert (seen_while_asking, attempts) == ([], ["socket.__new__"])
    assert {answer.result.plan for answer in answers} == {"jobs where well = WELL-0003 and at during 2025 sum cost"}
    assert answers[0].tokens.generated > 0
    assert why.tokens.generated > 0
