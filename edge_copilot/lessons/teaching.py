"""From a question and the plan that was meant, the most general lesson that would have given that plan."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Literal

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.message import read_message
from edge_copilot.agent.references import REFERENCE
from edge_copilot.agent.tokens import keys
from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.lessons.applying import Taught, told
from edge_copilot.lessons.book import Book
from edge_copilot.lessons.lesson import MOST_WORDS, Lesson, say
from edge_copilot.lessons.meanings import Meaning, catalogue
from edge_copilot.lessons.trying import Reader
from edge_copilot.memory import Turn
from edge_copilot.query import plan as p
from edge_copilot.query.text import format_condition, format_plan, parse_plan

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot

# A reading was picked after `clarify`, a chip was changed, or an answer was marked wrong.
How = Literal["picked", "chip", "wrong"]
# Someone is waiting, so only so many readings are tried.
MOST_TRIED = 150


def _gist(plan: p.Plan) -> tuple[object, ...]:
    """Equal for plans that differ only in their visual, or in the order of their conditions."""
    return frozenset(plan.where), replace(plan, where=(), visual="")


def _conditions(topic: str, where: Sequence[p.Condition]) -> str:
    return format_plan(p.Plan(topic, tuple(where)))


class Teacher:
    def __init__(self, copilot: "Copilot", user: str, today: date | None) -> None:
        self._reader, self._book = Reader(copilot, user, today), Book(copilot.private, user)
        self._copilot, self._tried = copilot, 0

    def learn(self, question: str, plan: p.Plan, how: How, suggested: str = "") -> Lesson | None:
        """None if there is nothing to learn, or the plan rests on an earlier result. `suggested` is tried first."""
        linked, self._tried = self._reader.link(question), 0
        readings = self._reader.planner.read(linked)
        read = [reading.plan for reading in readings.rivals] if readings.found else []
        if REFERENCE.search(f"{question} {format_plan(plan)}") or [_gist(each) for each in read] == [_gist(plan)]:
            return None
        # A chip is as often changed to look further as to put a reading right, and a pick may owe to small talk.
        meant = how == "wrong" or not read or (how == "picked" and plan in (each.plan for each in readings.found))
        general = self._meaning(question, linked, plan, suggested) or self._default(linked, read, plan)
        lesson = general or Lesson("example", " ".join(question.split()), format_plan(plan))
        origin = say(f"from_{how}", day=self._reader.day)
        try:
            return self._book.add(
                replace(lesson, state="on" if meant else "suggested", origin=origin, fixed=(question,))
            )
        except InputError:  # too long to be a lesson, which must not cost the answer
            return None

    def question_in(self, turn: Turn) -> str:
        """A turn's question in the asker's own words, standing alone. Empty if it can't be had so."""
        reader, taught = self._reader, Taught(self._copilot, self._reader.user)
        reworded = taught.reworded(turn.message)
        if len(read_message(self._copilot.linker.link(reworded, reader.day)).questions) > 1:
            return ""
        if reworded == turn.message:
            return turn.question
        # What was remembered has a lesson's words in it, and that lesson may be the fault.
        return turn.message if keys(reader.link(turn.message).text) == keys(turn.question) else ""

    def _gives(self, question: str, lesson: Lesson, plan: p.Plan) -> bool:
        self._tried += 1
        return self._tried <= MOST_TRIED and _gist(plan) in map(_gist, self._reader.plans(question, [lesson]))

    def _meaning(self, question: str, linked: Linked, plan: p.Plan, suggested: str) -> Lesson | None:
        written = set(re.findall(r"\w+", format_plan(plan).casefold()))
        likely = [each.words for each in catalogue(self._copilot.linker) if _may_give(each, written)]
        taught = Taught(self._copilot, self._reader.user).meanings(question)
        for words in dict.fromkeys([*self._suspects(linked), *(match.lesson.words for match in taught)]):
            nothing = Lesson("synonym", words, "")
            if self._gives(question, nothing, plan):
                # Leaving a word out once may mean only that the wider answer would do.
                others = [e for e in self._book.own() if e.kind == "example" and f" {nothing.key} " in f" {e.key} "]
                agreed = any(e.words != question and self._gives(e.words, nothing, e.plan) for e in others)
                return nothing if agreed else None
            synonyms = (Lesson("synonym", words, means) for means in dict.fromkeys([suggested, *likely]) if means)
            for lesson in (*synonyms, *self._groups(question, nothing, plan)):
                if self._gives(question, lesson, plan):
                    return lesson
        return None

    def _groups(self, question: str, nothing: Lesson, plan: p.Plan) -> Iterator[Lesson]:
        """The words may stand for whatever the plan has that the rest of the question doesn't say."""
        said = [condition for rest in self._reader.plans(question, [nothing])[:1] for condition in rest.where]
        extra = [each for each in plan.where if each not in said and not isinstance(each, p.During)]
        if len(extra) == 1 and isinstance(only := extra[0], p.Compare | p.OneOf):
            link = self._copilot.session.pack.field(plan.topic, only.field).link
            if link:
                yield Lesson("group", nothing.words, _conditions(link, [replace(only, field="id")]))
        if extra:
            yield Lesson("group", nothing.words, _conditions(plan.topic, extra))

    def _suspects(self, linked: Linked) -> Iterator[str]:
        """Unknown words, then with their neighbours. Failing any, a loosely linked word with its neighbours."""
        unknown = self._reader.unknown(linked)
        loose = [s for s in linked.likeliest() if s.spelt or (s.sense.kind in ("entity", "filter") and s.sense.cost)]
        for span in unknown if len(unknown) == 1 else [] if unknown else loose[:2]:
            for before, after in ((0, 0), (0, 1), (1, 0), (1, 1))[0 if unknown or span.spelt else 1 :]:
                start, end = span.start - before, span.end + after
                inside = start >= 0 and end <= len(linked.tokens) and end - start <= MOST_WORDS
                if inside and all(token.kind == "word" for token in linked.tokens[start:end]):
                    yield linked.said(replace(span, start=start, end=end))

    def _default(self, linked: Linked, read: list[p.Plan], plan: p.Plan) -> Lesson | None:
        """One condition was added, on a kind of record: a place or a period belongs to its own question."""
        extra = [each for each in plan.where if read and each not in read[0].where]
        if len(extra) != 1 or _gist(replace(read[0], where=(*read[0].where, *extra))) != _gist(plan):
            return None
        pack = self._copilot.session.pack
        kinds = {pack.field(plan.topic, name).type for name in p.fields_in(tuple(extra))}
        nouns = [s for s in linked.likeliest() if s.sense.kind in ("topic", "field") and s.sense.topic == plan.topic]
        if not nouns or not kinds or not kinds <= {"category", "bool"}:
            return None
        last = nouns[1] if len(nouns) > 1 and nouns[1].start == nouns[0].end else nouns[0]
        return Lesson("default", linked.said(replace(nouns[0], end=last.end)), _conditions(plan.topic, extra))


def _may_give(meaning: Meaning, written: set[str]) -> bool:
    """Whether all that a meaning would put in a plan is in this one."""
    sense = meaning.sense
    if sense.condition:
        return set(re.findall(r"\w+", format_condition(sense.condition).casefold())) <= written
    named = re.findall(r"\w+", (" ".join(sense.ids) or sense.field or sense.topic).casefold())
    return sense.kind != "period" and written.issuperset(named)


def learn_from_pick(
    copilot: "Copilot", user: str, today: date | None, question: str, answer: Answer, reply: str
) -> None:
    """After a reply to `clarify` has been answered, keep what it showed, and have the answer say so."""
    if question and answer.result and answer.result.plan:
        suggested = reply.strip(" .?!") if reply.isprintable() and any(map(str.isalpha, reply)) else ""
        lesson = Teacher(copilot, user, today).learn(question, parse_plan(answer.result.plan), "picked", suggested)
        if lesson and lesson.state == "on":
            answer.text += f" {say('learned', lesson=told(lesson, copilot.session))}"
