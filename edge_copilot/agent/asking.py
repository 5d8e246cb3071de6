"""One message, from its words to its answer."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from threading import Event
from typing import TYPE_CHECKING

from edge_copilot.agent.conversation import Conversation, lent
from edge_copilot.agent.explaining import add_prose
from edge_copilot.agent.facts import read_missing_facts
from edge_copilot.agent.followups import FollowUp
from edge_copilot.agent.helper import Helper
from edge_copilot.agent.inheriting import Heir
from edge_copilot.agent.interpreter import Interpreter
from edge_copilot.agent.leaning import Leaning
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.message import read_message
from edge_copilot.agent.pairs import halves, pointer_back, sharing
from edge_copilot.agent.planner import Planner, Reading
from edge_copilot.agent.pointers import NAMES, Earlier, NoReferent, Rewritten
from edge_copilot.agent.recalling import recalled
from edge_copilot.agent.references import in_words
from edge_copilot.agent.remembering import Remembering
from edge_copilot.agent.replies import Replies
from edge_copilot.agent.resolver import Resolved, Resolver
from edge_copilot.agent.speaker import speaker_of
from edge_copilot.agent.tokens import SAY
from edge_copilot.answer import Answer
from edge_copilot.field import statements
from edge_copilot.lessons.applying import Taught
from edge_copilot.lessons.teaching import learn_from_pick
from edge_copilot.lessons.traces import Trace, Traces
from edge_copilot.memory import Turn
from edge_copilot.query import plan as p
from edge_copilot.query.result import Quotation
from edge_copilot.query.text import format_plan
from edge_copilot.visuals import fitting_visuals

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot

# The words are those of one question, less its small talk. The ways to read it grow quickly with their number.
MOST_QUESTIONS, MOST_WORDS = 6, 80


@dataclass(frozen=True)
class _Part:
    question: Rewritten
    resolved: Resolved


def _past_the_limits(questions: list[str]) -> str:
    if len(questions) > MOST_QUESTIONS:
        return SAY["too_many"].format(most=MOST_QUESTIONS)
    too_long = any(len(text.split()) > MOST_WORDS for text in questions)
    return SAY["too_long"].format(most=MOST_WORDS) if too_long else ""


def _is_to_come(plan: p.Plan, today: date) -> bool:
    """Whether the records would be dated after today, so that "none" would pass for a forecast."""
    conditions = [*plan.where, *(each for c in plan.where if isinstance(c, p.Has) for each in c.where)]
    firsts = [c.period.days(today)[0] for c in conditions if isinstance(c, p.During) and c.field == "at"]
    return any(first and first > today for first in firsts)


def _unreferred(text: str, error: NoReferent) -> _Part:
    return _Part(Rewritten(text), Resolved(answer=Answer("clarify", SAY["no_referent"].format(words=error.words))))


@dataclass(frozen=True)
class Listeners:
    on_result: Callable[[Answer], None] | None = None
    confirm: Callable[[str], bool] | None = None
    cancel: Event | None = None


class Asking:
    def __init__(self, copilot: "Copilot", user: str, chat: str, today: date | None, listeners: Listeners) -> None:
        self.listeners, self.model_name = listeners, copilot.model_name
        self.copilot, self.user, self.chat, self.today = copilot, user, chat, today
        self.started, session = time.perf_counter(), copilot.session
        self.day, self.memory = session.clock(today).today, copilot.memory(user)
        self.taught, self.trace = Taught(copilot, user), Trace()
        self.conversation = Conversation(
            copilot.linker,
            self.memory,
            lambda name: copilot.result(name, user=user),
            chat,
            self.day,
            self.taught.senses,
        )
        self.replies = Replies(self.conversation)
        self.background = self.rest = ""
        self.recalled: tuple[str, ...] = ()
        self.history = cache(self.conversation.history)
        self.remembering = Remembering(self.memory, copilot.linker, self.day)
        self.model = Helper(self.trace.watching(copilot.runtime), listeners.cancel)
        self.interpreter = Interpreter(self.model, copilot.searcher, self.conversation.link)
        planner = Planner(session, self.day, speaker_of(session, user))
        self.resolver = Resolver(
            planner,
            copilot.linker.lexicon,
            copilot.searcher,
            self.remembering,
            self.interpreter,
            lambda plan: copilot.run(plan, user=user, today=today),
            today,
            checks="check" not in copilot.without,
        )

    def answer(self, message: str) -> Answer:
        answer = self._answer(message)
        Traces(self.copilot.private, self.user).keep(self.chat, self.trace.to_json(message, answer))
        return answer

    def _answer(self, message: str) -> Answer:
        message = self.replies.confirmed(message)
        linked = self.conversation.link(message)
        if (
            direct := self._picked(linked)
            or self.remembering.respond(linked, self.replies.last)
            or self._stated(message)
        ):
            names = [linked.said(span) for span in linked.likeliest() if span.sense.kind in ("record", "entity")]
            question = self.replies.question if direct.status == "answered" else " ".join(names[:1])
            self._keep(message, direct, direct.offer or question)
            return self._then_asked(direct) if self.rest else self._finished([direct])
        answers, completed = [], self.replies.completed(linked)
        # Lessons come after `_stated`, so that none can turn a question into a change.
        for part, answer in self._answered(self.conversation.link(self.taught.reworded(completed.text))):
            if completed is not linked:
                self._learn(answer, message)
            self._keep(message, answer, part.question.text, part.resolved.unclear)
            answers.append(answer)
        return self._finished(answers)

    def _stated(self, message: str) -> Answer | None:
        """A correction, a rule change or a claim."""
        subject = None
        for before in self.history()[:1]:
            only = [ids[0] for ids in list(before.members.values())[:1] if len(ids) == 1 and before.listed]
            subject = next(iter([*only, *(span.sense.ids[0] for span in before.spans("record", "entity"))]), None)
        found = statements.read(self.copilot, message, user=self.user, today=self.today, subject=subject)
        if not isinstance(found, statements.Proposed):
            return found
        if self.listeners.confirm and not self.listeners.confirm(found.text):
            return Answer("clarify", SAY["not_confirmed"])
        answer = statements.apply(self.copilot, found, user=self.user, today=self.today)
        self.rest = found.rest if answer.status == "recorded" else ""
        return answer

    def _then_asked(self, change: Answer) -> Answer:
        """The question after a change is asked afresh, so that it sees the change."""
        answer = Asking(self.copilot, self.user, self.chat, self.today, self.listeners).answer(self.rest)
        return replace(
            answer,
            status=change.status,
            text=f"{change.text}\n{answer.text}",
            citations=list(dict.fromkeys([*change.citations, *answer.citations])),
            parts=[change, *(answer.parts or [answer])],
            seconds=time.perf_counter() - self.started,
        )

    def _picked(self, linked: Linked) -> Answer | None:
        if (plan := self.replies.picked(linked)) is None:
            return None
        answer = self._run(Reading(plan, 0))
        self._learn(answer, "")
        return answer

    def _learn(self, answer: Answer, reply: str) -> None:
        if not self.replies.points:
            learn_from_pick(self.copilot, self.user, self.today, self.replies.last.question, answer, reply)

    def _answered(self, linked: Linked) -> Iterator[tuple[_Part, Answer]]:
        try:
            whole = recalled(linked, self.conversation)
        except NoReferent as error:
            yield (part := _unreferred(linked.text, error)), self._deliver(part)
            return
        linked, self.recalled = self.conversation.link(whole.text), whole.carried
        message = read_message(linked)
        questions = list(zip(message.questions, message.run_on, strict=True)) or [(linked.text, False)]
        if refusal := _past_the_limits([text for text, _ in questions]):
            yield _Part(Rewritten(""), Resolved()), Answer("clarify", refusal)
            return
        self.background = " ".join(message.background)
        background = [Earlier(self.conversation.link(text)) for text in reversed(message.background)]
        nearby, follows = background, None if self.recalled else self._followed()
        unanswered = False
        while questions:
            text, _ = questions.pop(0)
            if questions and questions[0][1]:
                text = sharing(self.conversation.link(text), self.conversation.link(questions[0][0]))
            parts = self._with_rider(text, questions, nearby, follows) or self._parts(text, nearby, follows)
            if unanswered and (word := pointer_back(self.conversation.link(text))):
                parts = [_unreferred(text, NoReferent(word))]
            for part in parts:
                if nearby is background:
                    part = self._unless_after_failure(self._unless_lent(part, background), text)
                    part = part if follows and follows.plan else self._unless_dangling(part, text)
                answer = self._deliver(part)
                yield part, answer
                unanswered = answer.status != "answered"
                follows = self.conversation.earlier(part.question.text, answer.result.id if answer.result else "")
                nearby = [follows, *nearby] if follows else nearby

    def _followed(self) -> Earlier | None:
        """The question that a fragment would change: the last one, unless nothing could be made of it."""
        turn = next((t for t in self.conversation.turns[:2] if t.status != "clarify" or t.options), None)
        return self.conversation.earlier(turn.question, turn.result_id) if turn and turn.question else None

    def _with_rider(
        self, text: str, rest: list[tuple[str, bool]], nearby: list[Earlier], follows: Earlier | None
    ) -> list[_Part]:
        """A rider such as "…, and how many each?" asks for one more column of the same answer."""
        if not rest or not rest[0][1]:
            return []
        path = self.conversation.link(rest[0][0]).likeliest()
        pack = self.copilot.session.pack
        own = any(
            s.sense.kind in (*NAMES, "period", "filter", "rank")
            or (s.sense.kind == "topic" and not s.sense.role and not pack.topics[s.sense.topic].entity)
            for s in path
        )
        first = None if own else self._part(text, nearby, follows)
        if first is None or not first.resolved.reading:
            return []
        whole = replace(first.question, text=f"{first.question.text} {rest[0][0]}")
        resolved = self.resolver.planned(self.conversation.link(whole.text))
        if resolved.reading:
            rest.pop(0)
        return [_Part(whole, resolved) if resolved.reading else first]

    def _parts(self, text: str, nearby: list[Earlier], follows: Earlier | None) -> list[_Part]:
        part = self._part(text, nearby, follows)
        if part.resolved.understood or (
            part.resolved.answer and len(part.resolved.answer.options) > 1 and not part.resolved.unclear
        ):
            return [part]
        # "Faults and jobs in 2026" is two questions.
        for pair in halves(self.conversation.link(part.question.text)):
            both = [
                _Part(replace(part.question, text=half), self.resolver.planned(self.conversation.link(half)))
                for half in pair
            ]
            if all(each.resolved.reading for each in both):
                return both
        return [part]

    def _part(self, text: str, nearby: list[Earlier], follows: Earlier | None) -> _Part:
        first = None
        try:
            for question in self.conversation.readings(text, nearby, self.history, follows):
                part = _Part(question, self._resolved(question))
                part = self._inheriting(part, text, follows) if follows and follows.plan else part
                if part.resolved.understood or (
                    part.resolved.answer and (part.resolved.answer.status == "no_data" or part.resolved.answer.options)
                ):
                    return part
                first = first or part
                # A fragment that can't be fitted to the question before would mislead if it were answered alone.
                if question.carried and not any(
                    s.sense.kind == "topic" for s in self.conversation.link(text).likeliest()
                ):
                    break
        except NoReferent as error:
            return _unreferred(text, error)
        assert first is not None
        return first

    def _resolved(self, question: Rewritten) -> Resolved:
        linked = self.conversation.link(question.text)
        with self.trace.reading(linked, self.taught.guidance):
            known = question.plan or self.taught.example(linked.text)
            return Resolved(Reading(known, 0)) if known else self.resolver.resolve(linked, self.background)

    def _inheriting(self, part: _Part, said: str, follows: Earlier) -> _Part:
        """With what the words that were `said` leave to the last plan."""
        question, reading, pack = part.question, part.resolved.reading, self.copilot.session.pack
        if reading is None or question.plan:
            return part
        heir, linked = Heir(follows, pack), self.conversation.link(said)
        leaning, plan = Leaning(linked, pack), heir.spelt_out(reading.plan)
        if question.changed is not None:
            if worded := self.resolver.planned(follows.linked).reading:
                plan = heir.rebased(plan, worded.plan, question.changed)
            plan = heir.continued(plan, question.changed, leaning.lifted)
        elif leaning.swaps or (leaning.leans and plan == reading.plan and not (question.carried and leaning.nouns)):
            narrowed = heir.narrowed(plan, leaning, FollowUp(linked, follows, pack).slots)
            if narrowed is None:
                return _Part(question, Resolved(answer=self.resolver.asking(SAY["unconnected"], [reading])))
            carried = (*question.carried, follows.linked.text) if narrowed != plan else question.carried
            plan, question = narrowed, replace(question, carried=carried)
        return _Part(question, replace(part.resolved, reading=replace(reading, plan=plan)))

    def _unless_after_failure(self, part: _Part, said: str) -> _Part:
        """A follow-up to a message that wasn't understood may count on what that one asked for."""
        last, reading = self.replies.last, part.resolved.reading
        if not reading or last.status != "clarify" or last.offered:
            return part
        if part.question.carried or Leaning(self.conversation.link(said), self.copilot.session.pack).leans:
            return _Part(part.question, Resolved(answer=self.resolver.asking(SAY["after_failure"], [reading])))
        return part

    def _unless_dangling(self, part: _Part, said: str) -> _Part:
        """With nothing for "it" to stand for, "is it running?" would be answered for everything."""
        reading = part.resolved.reading
        if not reading or part.question.carried or self.recalled:
            return part
        if words := Leaning(self.conversation.link(said), self.copilot.session.pack).dangling(reading.plan):
            asked = self.resolver.asking(SAY["no_referent"].format(words=words), [reading])
            return _Part(part.question, Resolved(answer=asked, unclear=words))
        return part

    def _unless_lent(self, part: _Part, background: list[Earlier]) -> _Part:
        """Ask back where small talk names a place or period that the question may be about."""
        reading, text = part.resolved.reading, part.question.text
        words = lent(self.conversation.link(text), background) if reading and background else []
        other = self.resolver.planned(self.conversation.link(", ".join([text, *words]))).reading if words else None
        if reading and other and other.plan != reading.plan:
            return _Part(part.question, Resolved(answer=self.resolver.asking(SAY["several"], [other, reading])))
        return part

    def _deliver(self, part: _Part) -> Answer:
        reading, answer, question = part.resolved.reading, part.resolved.answer, part.question
        prose: list[Quotation] = []
        if reading:
            answer = self._run(replace(reading, plan=self.taught.with_defaults(question.text, reading.plan)))
            if answer.result and not answer.result.sources and _is_to_come(reading.plan, self.day):
                return Answer("no_data", SAY["not_yet"])
            prose = add_prose(answer, self.copilot.searcher, question.text if "why" in reading.flags else "")
            notes = (
                [] if reading.plan.measure else self.remembering.fitting(self.conversation.link(question.text), 0.75)
            )
            own = [SAY["note"].format(day=note.day, text=text) for note, text in notes]
            answer.text = " ".join([answer.text, *part.resolved.said, *own])
        assert answer is not None
        self.taught.declare(answer, question.text)
        answer.citations = list(dict.fromkeys([*answer.citations, *(quotation.citation for quotation in prose)]))
        if answer.result and (prose or not answer.result.id):
            self.copilot.private.keep(answer.result, self.user)
        if (question.carried or self.recalled) and answer.reading:
            carried = ", ".join(dict.fromkeys(map(in_words, (*self.recalled, *question.carried))))
            answer.reading += f" ({SAY['carried'].format(words=carried)})"
        answer.seconds_to_result = time.perf_counter() - self.started
        if self.listeners.on_result:
            self.listeners.on_result(replace(answer))
        if reading and "why" in reading.flags and prose and answer.result:
            told, verified = replace(answer.result, quotations=prose), "verifier" not in self.copilot.without
            with self.trace.step("write"):
                answer.text = f"{answer.text} {self.model.summary(question.text, told, verified=verified)}".strip()
        return answer

    def _run(self, reading: Reading) -> Answer:
        plan, preferred = reading.plan, self.memory.preferences()
        units = [unit for unit in (reading.unit or preferred.get("unit"),) if unit]
        read_missing_facts(plan, self.copilot, self.model, self.today)
        with self.trace.step("run", plan=format_plan(plan)):
            answer = self.copilot.query(plan, user=self.user, today=self.today, units=units)
        assert answer.result is not None
        if not plan.visual and "visual" in preferred:
            fitting = {visual.type: visual for visual in fitting_visuals(answer.result)}
            answer.visual = fitting.get(preferred["visual"], answer.visual)
        plain = not (plan.measure or plan.show or any(isinstance(condition, p.Not) for condition in plan.where))
        if "yes_no" in reading.flags and plain:
            answer.text = f"{SAY['yes' if answer.result.rows else 'no']} {answer.text}"
        return answer

    def _keep(self, message: str, answer: Answer, question: str, unclear: str = "") -> None:
        result = answer.result
        options = [(option.reading, option.plan) for option in answer.options]
        turn = Turn(
            message,
            answer.status,
            answer.text,
            question,
            result.plan if result else "",
            result.id if result else "",
            options,
            unclear,
            bool(answer.offer),
        )
        self.memory.add_turn(replace(turn, chat=self.chat, day=str(self.day)))

    def _finished(self, answers: list[Answer]) -> Answer:
        answer = answers[-1]
        if len(answers) > 1:
            citations = list(dict.fromkeys(citation for part in answers for citation in part.citations))
            answer = replace(answer, text="\n".join(part.text for part in answers), citations=citations, parts=answers)
        answer.model, answer.tokens = self.model_name, self.model.usage
        answer.drafts, answer.drafts_refused = self.model.drafts, self.model.drafts_refused
        if self.model.failure:
            answer.text += f" {SAY['model_failed'].format(cause=self.model.failure)}"
        answer.seconds = time.perf_counter() - self.started
        answer.seconds_to_result = answer.seconds_to_result or answer.seconds
        self.memory.count(self.day, answer.tokens, answer.seconds)
        return answer
