"""Teaching from an answer, and opening its trace."""

from collections.abc import Callable
from functools import partial
from typing import Any

import flet as ft

from edge_copilot import Copilot
from edge_copilot.errors import InputError
from edge_copilot.lessons.applying import told
from edge_copilot.lessons.lesson import Lesson
from edge_copilot.lessons.library import Lessons
from edge_copilot.lessons.teaching import How, Teacher
from edge_copilot.lessons.traces import Traces
from edge_copilot.lessons.trying import Reader
from edge_copilot.memory import Turn
from edge_copilot.query.plan import Plan
from edge_copilot.query.text import parse_plan
from edge_ui import dialogs
from edge_ui import widgets as w
from edge_ui.answers import AnswerView, Rework
from edge_ui.visit import Visit
from edge_ui.words import Words

say = Words("learning")


def _asked(copilot: Copilot, view: AnswerView) -> Turn | None:
    """The turn as it was remembered, with its question made to stand alone."""
    turns = copilot.memory(view.visit.user).turns(view.turn.chat) if view.turn else []
    return next((turn for turn in turns if view.turn and turn.message == view.turn.message), None)


def _unknown_words(copilot: Copilot, view: AnswerView) -> str:
    reader = Reader(copilot, view.visit.user, view.visit.device.today)
    linked = reader.link(view.turn.message if view.turn else "")
    return next(map(linked.said, reader.unknown(linked)), "") if linked.tokens else ""


def _learn(copilot: Copilot, view: AnswerView, plan: Plan, how: How) -> Lesson | None:
    turn = _asked(copilot, view)
    teacher = Teacher(copilot, view.visit.user, view.visit.device.today)
    question = teacher.question_in(turn) if turn else ""
    return teacher.learn(question, plan, how) if question else None


async def _announce(view: AnswerView, lesson: Lesson) -> None:
    text = await view.visit.device.reading(lambda copilot: told(lesson, copilot.session))
    view.control.controls.append(w.note(say("teach.learned", lesson=text)))


async def reworked(view: AnswerView, how: Rework) -> None:
    if view.answer.result:
        plan = parse_plan(view.answer.result.plan)
        lesson = await view.visit.device.surveying(lambda copilot: _learn(copilot, view, plan, how))
        if lesson and lesson.state == "on":
            await _announce(view, lesson)


async def teach(view: AnswerView) -> None:
    visit, result = view.visit, view.answer.result
    unknown = await visit.device.reading(lambda copilot: _unknown_words(copilot, view))
    dialog = dialogs.Dialog[Lesson](visit.page, say("teach.title"))
    words = w.field(say("teach.words"), unknown, autocorrect=False)
    means = w.field(say("teach.means"), autocorrect=False)

    def from_plan(plan: Plan, copilot: Copilot) -> Lesson:
        if lesson := _learn(copilot, view, plan, "wrong"):
            return lesson
        raise InputError(say("teach.nothing"))

    def from_words(copilot: Copilot) -> Lesson:
        if words.value.strip():
            question = view.turn.message if view.turn else ""
            return Lessons(copilot, visit.user, visit.device.today).teach(words.value, means.value, question=question)
        if plans := means.value.strip() and Reader(copilot, visit.user, visit.device.today).plans(means.value[:500]):
            return from_plan(plans[0], copilot)
        raise InputError(say("teach.no_plan"))

    async def save(job: Callable[[Copilot], Lesson]) -> None:
        await dialog.close(await visit.device.reading(job))

    dialog.offer(say("teach.save"), partial(save, from_words))
    shown = partial(from_plan, parse_plan(result.plan)) if view.changed and result and view.turn else None
    as_shown = [w.button(say("teach.as_shown"), partial(save, shown), kind="tonal")] if shown else []
    if lesson := await dialog.show(*as_shown, w.text(say("teach.advice")), words, means):
        await _ask_again(view)
        await _announce(view, lesson)


async def _ask_again(view: AnswerView) -> None:
    visit, turn = view.visit, view.turn
    if turn and not view.changed:
        ask = partial(Copilot.ask, user=visit.user, chat=turn.chat, today=visit.device.today, confirm=lambda _: False)
        answer = await visit.device.reading(lambda copilot: ask(copilot, turn.message))
        turn.text, turn.result_id, turn.options = answer.text, answer.result.id if answer.result else "", []
        view.answered_on = ""
        await view.show(answer)


async def open_trace(view: AnswerView) -> None:
    result, turn = view.answer.result, view.turn
    traces = await view.visit.device.private(lambda copilot: Traces(copilot.private, view.visit.user).latest())
    own = [trace for trace in traces if result and result.id in trace["results"]]
    own += [trace for trace in traces if turn and (trace["chat"], trace["message"]) == (turn.chat, turn.message)]
    if not own:
        raise InputError(say("traces.gone"))
    await show_trace(view.visit, own[0])


async def show_trace(visit: Visit, trace: dict[str, Any]) -> None:
    lines = [w.text(trace["message"]), w.small(trace_detail(trace)), w.small(say("traces.tokens", **trace["tokens"]))]
    steps = [w.labelled(say("traces.step", **step), _step_text(step)) for step in trace["steps"]]
    dialogs.Dialog[None](visit.page, say("traces.button"), width=760).show(ft.SelectionArea(w.column([*lines, *steps])))


def trace_detail(trace: dict[str, Any]) -> str:
    return say("traces.detail", at=trace["at"], status=trace["status"], seconds=trace["seconds"]["total"])


def _step_text(step: dict[str, Any]) -> str:
    links = ", ".join(f"“{said}” {kind} {name}".strip() for said, kind, name in step.get("links", []))
    tokens = say("traces.tokens", **step["tokens"]) if "tokens" in step else ""
    texts = [step.get(name) for name in ("question", "plan", "prefix", "prompt", "reply", "error")]
    return "\n".join(filter(None, [*texts, links, tokens]))
