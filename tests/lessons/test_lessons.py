import json
from datetime import date

import edge_sync
import pytest
from edge_models.scripted import ScriptedRuntime
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.lessons import markdown, traces
from edge_copilot.lessons.lesson import Lesson
from edge_copilot.lessons.library import Lessons, Listed
from edge_copilot.lessons.teaching import Teacher
from edge_copilot.lessons.traces import Traces
from edge_copilot.query.text import parse_plan
from edge_copilot.store.log import LESSON, Change

TODAY = date(2026, 6, 30)
NOOR, FELIPE, INES, ANDERS = "U-212", "U-213", "U-111", "U-211"


def test_a_word_works_at_once_in_any_form_and_for_its_author_alone(copilot, ask):
    lesson = Lessons(copilot, NOOR).teach("weeper", "spill")
    taught, plain = ask("list the weepers in 2025"), ask("list the spills in 2025")
    assert taught.result.rows == plain.result.rows != []
    assert "Lesson used: “weeper” means “spill”." in taught.text
    assert (taught.to_json()["lessons"], plain.lessons) == ([lesson.id], [])
    assert ask("list the weepers in 2025", FELIPE).status != "answered"
    assert Lessons(copilot, FELIPE).all() == []


def test_a_group_is_worked_out_afresh_and_carries_into_a_follow_up(copilot, ask):
    Lessons(copilot, NOOR).teach("the twins", "wells where id in (WELL-0002, WELL-0005)", "group")
    ask("how many jobs at the twins in 2025", chat="c")
    wanted = copilot.query("jobs where well in (WELL-0002, WELL-0005) and at during 2026 count", today=TODAY)
    followed = ask("and in 2026?", chat="c")
    assert followed.result.value == wanted.result.value > 0
    assert followed.lessons


def test_a_default_yields_to_what_the_question_says(copilot, ask):
    Lessons(copilot, NOOR).teach("repair cost", "jobs where maintenance_type = corrective", "default")
    assert "corrective" in ask("total repair cost in 2025").result.plan
    for question in ("total scheduled repair cost in 2025", "total repair cost by maintenance type"):
        answer = ask(question)
        assert "corrective" not in answer.result.plan and not answer.lessons


def test_a_lesson_leaves_longer_names_and_quotations_alone(copilot, ask):
    Lessons(copilot, NOOR).teach("north", "Salt Lagoon Shore")
    assert "GM-01" in ask("how many wells in Guanaco Mesa North").result.plan
    assert not ask('notes that mention "north gate"').lessons
    assert "SL-11" in ask("how many wells up north").result.plan


def test_no_lesson_turns_a_question_into_a_change(copilot, ask):
    change = "the wellhead temperature on INS-0001-0109 should be 41"
    Lessons(copilot, NOOR).book.put(Lesson("synonym", "abracadabra", change))
    before = copilot.store.generation
    assert ask("abracadabra").status != "recorded"
    assert copilot.store.generation == before
    assert ask(change).status == "recorded"


def test_a_reply_to_clarify_teaches_the_word(copilot, ask):
    assert ask("how many nodding donkey jobs in 2025", chat="c").status == "clarify"
    assert "Learned for next time" in ask("pump jack", chat="c").text
    assert ask("total cost of nodding donkey repairs").result.plan == ask("total cost of pump jack repairs").result.plan


def test_a_word_is_dropped_only_after_two_different_questions(copilot, ask):
    teacher = Teacher(copilot, NOOR, TODAY)
    first = teacher.learn("how many bloody spills in 2025", parse_plan("spills where at during 2025 count"), "picked")
    assert first.kind == "example"
    assert ask("How many bloody spills in 2025?").result.value == ask("how many spills in 2025").result.value
    second = teacher.learn("how many bloody jobs", parse_plan("jobs count"), "picked")
    assert (second.kind, second.words, second.means) == ("synonym", "bloody", "")


def test_what_is_derived_from_a_plan(copilot):
    def learn(question, plan, how):
        lesson = Teacher(copilot, NOOR, TODAY).learn(question, parse_plan(plan), how)
        return lesson and (lesson.kind, lesson.words, lesson.means, lesson.state)

    dear, corrective = "jobs where cost > 9000", "jobs where maintenance_type = corrective"
    assert learn("how many whopper jobs", f"{dear} count", "wrong") == ("group", "whopper", dear, "on")
    chip = learn("total repair cost", f"{corrective} sum cost", "chip")
    assert chip == ("default", "repair cost", corrective, "suggested")
    assert learn("how many spills", "spills count", "wrong") is None
    assert learn("how many whoppers", "spills where id among R-0123456789 count", "wrong") is None


def test_marking_an_answer_wrong_mends_the_lesson_and_not_the_plain_question(copilot, ask):
    Lessons(copilot, NOOR).teach("weeper", "job")
    ask("how many weepers in 2025", chat="c")
    teacher = Teacher(copilot, NOOR, TODAY)
    question = teacher.question_in(copilot.memory(NOOR).turns("c")[0])
    teacher.learn(question, parse_plan("spills where at during 2025 count"), "wrong")
    assert [ask(f"how many {noun} in 2025").result.noun for noun in ("weepers", "jobs")] == ["spills", "jobs"]
    assert ask("list the weepers").result.noun == "spills"


def test_only_hints_that_bear_reach_the_prompt_and_the_trace_shows_it(demo_home):
    model = ScriptedRuntime(generate=lambda request: "", choose=lambda request: 0)
    with Copilot(demo_home, model=model) as copilot:
        lessons = Lessons(copilot, NOOR)
        hint = lessons.teach("whopper", "A whopper is a kind of leak.", "hint")
        lessons.teach("blip", "A blip is a short stop.", "hint")
        answer = copilot.ask("how many whopper jobs", user=NOOR, today=TODAY)
        prompts = "".join(request.prompt.turns[-1].content for request in model.requests)
        assert "kind of leak" in prompts and "short stop" not in prompts
        assert answer.lessons == [hint.id]
        (trace,) = Traces(copilot.private, NOOR).latest()
        calls = [step for step in trace["steps"] if step["step"] == "model"]
        assert "kind of leak" in calls[0]["prompt"]
        assert sum(step["tokens"]["prompt"] for step in calls) == trace["tokens"]["prompt"] > 0
        model.requests.clear()
        copilot.ask("how many whopper jobs", user=FELIPE, today=TODAY)
        assert model.requests and "kind of leak" not in repr(model.requests)


def test_traces_are_private_and_bounded_and_go_with_their_chat(copilot, ask, monkeypatch):
    monkeypatch.setattr(traces, "MOST_TRACES", 3)
    own, other = Traces(copilot.private, NOOR), Traces(copilot.private, FELIPE)
    ask("how many wells", FELIPE)
    answers = [ask(f"how many spills in {year}", chat=str(year)) for year in range(2022, 2027)]
    assert [json.loads(line)["chat"] for line in own.as_json_lines().splitlines()] == ["2024", "2025", "2026"]
    assert [step["step"] for step in own.find(answers[-1].result.id)["steps"]] == ["read", "run"]
    with pytest.raises(InputError):
        other.find(answers[-1].result.id)
    copilot.memory(NOOR).forget("2026")
    assert (len(own.latest()), len(other.latest())) == (2, 1)
    own.keep("big", {"steps": [{"prompt": "é" * 9000}] * 400})
    assert len(json.dumps(own.latest(1)[0])) < traces.MOST_BYTES + 100


def test_duplicates_merge_and_contradictions_are_flagged(copilot, ask):
    lessons = Lessons(copilot, NOOR)
    lessons.teach("weeper", "spill", question="one")
    assert lessons.teach("Weepers", "Spill", question="two").fixed == ("one", "two")
    lessons.teach("weeper", "job")
    assert [(each.state, bool(each.flags)) for each in lessons.all()] == [("off", True), ("on", True)]
    lessons.replace_with(lessons.as_markdown().replace("state: off", "state: on"))
    assert [each.state for each in lessons.all()] == ["not used", "not used"]
    assert ask("how many weepers").status != "answered"


@pytest.mark.parametrize(
    ("words", "means", "kind", "cause"),
    [
        ("whopper", "flibbertigibbet", "synonym", "don't know"),
        ("whopper", "WELL-9999", "synonym", "don't know"),
        ("?!", "spill", "synonym", "needs a word"),
        ("whopper", "jobs count", "group", "topic and its conditions"),
        ("whopper", "jobs where colour = red", "group", "colour"),
        ("whopper", "jobs where id among R-0123456789", "example", "holds an answer"),
        ("whopper\x1b", "spill", "synonym", "plain text"),
    ],
)
def test_a_bad_lesson_is_refused(copilot, words, means, kind, cause):
    with pytest.raises(CopilotError, match=cause):
        Lessons(copilot, NOOR).teach(words, means, kind)


def test_a_shared_lesson_needs_approval_and_travels_without_the_chat(copilot, demo_home, tmp_path):
    stick, tablet = tmp_path / "stick", tmp_path / "tablet"
    stick.mkdir()

    def synced():
        for home in (demo_home, tablet, demo_home):
            edge_sync.sync(home, stick)

    own = Lessons(copilot, NOOR)
    lesson = own.teach("weeper", "spill", question="my secret weepers")
    own.share("weeper")
    with pytest.raises(InputError, match="Only a production supervisor"):
        own.decide(lesson.id, approve=True)
    copilot.store.write([Change(LESSON, LESSON, "weeper|junk", '{"lesson": {"format": 1, "kind": 7}, "after": 3}')])
    synced()
    with Copilot(tablet, model="none") as other:

        def works(user=FELIPE):
            return bool(other.ask("how many weepers", user=user).lessons)

        assert "secret" not in str(other.store.db.execute("SELECT * FROM entries WHERE kind = ?", (LESSON,)).fetchall())
        assert not works()
        Lessons(copilot, INES).decide(lesson.id, approve=True)
        synced()
        Lessons(other, FELIPE).turn("weeper", on=False)
        assert works(INES) and not works(FELIPE)
        Lessons(other, FELIPE).turn("weeper", on=True)
        # Two supervisors disagree while apart: the refusal stands, and nobody has a conflict to settle.
        Lessons(copilot, INES).decide(lesson.id, approve=False)
        Lessons(other, ANDERS).decide(lesson.id, approve=True)
        synced()
        assert not works(FELIPE)
        assert other.store.db.execute("SELECT count(*) FROM conflicts").get == 0


def test_the_markdown_file_is_edited_whole_or_not_at_all(demo_home, tmp_path, capsys):
    def run(*arguments):
        status = main(["--home", str(demo_home), "lessons", *arguments, "--user", NOOR])
        return status, "".join(capsys.readouterr())

    run("teach", "weeper", "spill")
    run("teach", "look-see", "inspection")
    text, file = run("export")[1], tmp_path / "lessons.md"
    file.write_text(f"{text}\n## synonym: bird\n- mean: drone\n", encoding="utf-8")
    status, said = run("import", str(file))
    assert status == 2 and f"Line {len(text.splitlines()) + 3}" in said and run("export")[1] == text
    edited = text.replace("means: spill", "means: job") + "\n## Synonym: bird\n* means:\u00a0drone\n"
    file.write_text(edited, encoding="utf-16", newline="\r\n")
    run("import", str(file))
    run("off", "look-see")
    listed = {each["words"]: (each["means"], each["state"]) for each in json.loads(run("--json")[1])}
    assert listed == {"weeper": ("job", "on"), "look-see": ("inspection", "off"), "bird": ("drone", "on")}


_LINE = st.text("ab #>-:*<!é`", max_size=20).map(lambda text: " ".join(text.split()))


@settings(max_examples=60)
@given(words=_LINE, means=_LINE, fixed=st.text(max_size=30))
def test_any_lesson_survives_markdown(words, means, fixed):
    lesson = Lesson("synonym", f"z{words[:6]}".strip(), means, origin=fixed, fixed=(fixed,))
    ((_, read),) = markdown.read(markdown.written([Listed(lesson, "own", "", True)]))
    assert (read.words, read.means) == (lesson.words, lesson.means)
