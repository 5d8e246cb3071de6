import pytest
from edge_models.scripted import ScriptedRuntime

from edge_copilot import Copilot


@pytest.fixture
def job(copilot):
    return copilot.query("jobs where not root_cause missing").result.rows[0][0]


def test_a_summary_is_written_from_the_reports_story_and_can_be_verified_again(demo_original, demo_field, job):
    def copy_the_work_done(request):
        return request.prompt.turns[0].content.partition("Work done: ")[2].partition(".")[0] + "."

    with Copilot(demo_original, model=ScriptedRuntime(generate=copy_the_work_done)) as copilot:
        answer = copilot.ask(f"Summarise the report for {job}", today=demo_field.facts.today)
        work = next(said.text for said in answer.result.quotations if said.citation == f"{job} §Work done")
        assert answer.text.endswith(work.partition(".")[0] + ".")
        assert {f"{job} §What happened", f"{job} §Root cause"} <= set(answer.citations)
        assert copilot.verify(answer.result.id, answer.text).supported


def test_why_reads_only_the_cause(ask, job):
    assert ask(f"Why was {job} needed?").citations == [job]
