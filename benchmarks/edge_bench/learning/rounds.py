"""The rounds themselves. Their progress is saved after each step, so an interrupted run resumes."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from threading import Event
from typing import Any

from edge_bench.learning.budget import Budget, Clock, Metered, Stopped
from edge_bench.learning.scores import Outcome, held_out, say, scores
from edge_bench.learning.scratch import Scratch
from edge_bench.learning.screening import Screener
from edge_bench.learning.searching import Search, has_evidence
from edge_bench.learning.suspects import Suspect, suspects
from edge_bench.learning.trials import Effect, Trials
from edge_bench.suites import Case
from edge_copilot import Copilot
from edge_copilot.lessons.book import Book, in_force
from edge_copilot.lessons.lesson import Lesson, State
from edge_copilot.store.database import transaction

FORMAT = 1
# Phrases of known words are often innocent, so a round gives up on them after this many in vain.
_MOST_IN_VAIN = 6
_FIXED_FOR_EACH_MISLED = 3
_SHARE_TO_SEARCH = 0.6


@dataclass
class Progress:
    """Round 0 only asks the suite. Each later one first learns."""

    round: int = 0
    has_learned: bool = False
    # What became of each case in the last whole run, and in this one so far.
    last: dict[str, Outcome] = field(default_factory=dict)
    asked: dict[str, Outcome] = field(default_factory=dict)
    # The same as `last` for the cases that are learned from, kept up to date as lessons come and go.
    known: dict[str, Outcome] = field(default_factory=dict)
    # For each phrase, the cases that it was tried on. It is worth another try only with a new one.
    tried: dict[str, list[str]] = field(default_factory=dict)
    changed: dict[str, str] = field(default_factory=dict)
    reports: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Live:
    """Where a run stands, for showing. `lessons` are those that it has added, pruned or rejected."""

    round: int = 0
    doing: str = ""
    question: str = ""
    done: int = 0
    total: int = 0
    so_far: dict[str, Any] = field(default_factory=dict)
    lessons: tuple[Lesson, ...] = ()
    reports: tuple[dict[str, Any], ...] = ()
    resumed: bool = False
    # Why it ended early, if it did.
    stopped: str = ""


class Rounds:
    """With no `user`, its lessons serve everyone on the device. `show` is called on the run's own thread."""

    def __init__(
        self,
        copilot: Copilot,
        cases: Sequence[Case],
        name: str,
        *,
        user: str = "",
        budget: Budget | None = None,
        show: Callable[[Live], None] = lambda live: None,
        cancel: Event | None = None,
    ) -> None:
        self._copilot, self._cases, self._name, self._show = copilot, cases, name, show
        self._book, self._budget = Book(copilot.private, user), budget or Budget()
        self._held = held_out(cases)
        self._training = [case for case in cases if case.id not in self._held]
        self._clock = Clock(self._budget.minutes, cancel)
        self._key = user, sha256(repr((FORMAT, cases, copilot.model_name)).encode()).hexdigest()
        self._progress = self._saved() or Progress()
        self._live = Live(reports=tuple(self._progress.reports), resumed=bool(self._progress != Progress()))
        self._refused: dict[str, tuple[Suspect, Lesson]] = {}

    def run(self, *, afresh: bool = False) -> Live:
        if afresh:
            self._progress, self._live = Progress(), Live()
        self._copilot.session  # noqa: B018 - an empty home is refused by its own name, not its copy's
        runtime = self._copilot.runtime()
        model = Metered(runtime, self._budget.calls) if runtime else None
        with closing(Scratch(self._copilot.home, model)) as self._scratch:
            self._trials = Trials(self._scratch, self._training, lambda case: self._tell(question=case.question))
            try:
                while self._progress.round <= self._budget.rounds:
                    self._round()
            except Stopped as why:
                return replace(self._live, stopped=str(why))
        with transaction(self._copilot.private.db):
            self._copilot.private.db.execute("DELETE FROM unfinished_runs WHERE owner = ? AND suite = ?", self._key)
        return self._live

    def _round(self) -> None:
        progress, model = self._progress, self._scratch.model
        started, cpu, calls = time.monotonic(), time.process_time(), model.calls if model else 0
        self._tell(
            round=self._book.next_round(),
            doing=say("suspecting" if progress.round else "asking"),
            question="",
            done=0,
            total=0,
            so_far={},
        )
        if progress.round and not progress.has_learned:
            self._review()
            self._learn()
            progress.has_learned = True
        self._ask_all()
        while self._reject_breakers():
            self._ask_all()
        report = {
            "format": FORMAT,
            "round": self._book.next_round(),
            "suite": self._name,
            "baseline": not progress.round,
            "model": self._copilot.model_name,
            **scores(progress.asked, self._held),
            "lessons": progress.changed,
            "failures": {key: each.cause for key, each in progress.asked.items() if not each.right},
            "judged_by_model": [key for key, each in progress.asked.items() if each.judged],
            "calls": model.calls - calls if model else 0,
            "seconds": round(time.monotonic() - started, 1),
            "cpu_seconds": round(time.process_time() - cpu, 1),
        }
        known = {case.id: progress.asked[case.id] for case in self._training}
        reports = [*progress.reports, report]
        self._progress = Progress(progress.round + 1, False, progress.asked, {}, known, progress.tried, {}, reports)
        with transaction(self._copilot.private.db):
            self._book.end_round(report)
            self._save()
        self._live = replace(self._live, reports=tuple(reports))
        self._show(self._live)

    def _lessons(self) -> list[Lesson]:
        return in_force(self._book.own(), self._book.of_device())

    def _ask_all(self) -> None:
        asked = self._progress.asked
        self._scratch.reset(self._lessons())
        for done, case in enumerate(self._cases):
            # On resuming, whatever a later case may rest on is asked again.
            if case.id not in asked or case.chat or asked[case.id].status == "recorded":
                so_far = scores(asked, self._held)
                self._tell(
                    doing=say("asking"), question=case.question, done=done, total=len(self._cases), so_far=so_far
                )
                asked[case.id] = self._scratch.ask(case, judging=True)
                self._save()

    def _reject_breakers(self) -> bool:
        """A lesson can reach a case in ways that its trial didn't foresee."""
        progress, new = self._progress, {each.id: each for each in self._lessons() if each.id in self._progress.changed}
        for case in self._training if progress.round else ():
            now = progress.asked[case.id]
            if progress.last[case.id].right and not now.right and (used := new.keys() & set(now.lessons)):
                progress.asked = {}
                self._retire(new[min(used)], "rejected", "broke", question=case.question)
                return True
        return False

    def _review(self) -> None:
        """Reject the lessons that do harm, and prune those that no longer help. This run's own are just tried."""
        for lesson in in_force(self._book.own()):
            cases = self._trials.affected(lesson)
            if not cases or any(lesson.id in report["lessons"] for report in self._progress.reports):
                continue
            self._tell(doing=say("reviewing", words=lesson.words))
            effect = self._trials.of_keeping(lesson, self._lessons(), self._progress.known)
            helps = effect.fixed or any(
                before.misleading and not effect.with_it[key].misleading for key, before in effect.without_it.items()
            )
            if effect.broken or len(effect.misled) > len(effect.fixed):
                self._progress.known |= effect.without_it
                self._retire(lesson, "rejected", "harmed")
            elif not helps and len(cases) > 1:
                self._progress.known |= effect.without_it
                self._retire(lesson, "pruned", "idle", count=len(cases))

    def _learn(self) -> None:
        progress, in_vain = self._progress, 0
        # The rest is kept for asking the suite, and for later rounds.
        reserve = self._clock.seconds_left * (1 - _SHARE_TO_SEARCH)

        def going_on() -> bool:
            self._clock.check()
            return self._clock.seconds_left > reserve

        waiting = self._suspects()
        while waiting and in_vain < _MOST_IN_VAIN and going_on():
            suspect = waiting.pop(0)
            self._tell(doing=say("seeking", words=suspect.words), question=suspect.clean[0].question)
            self._scratch.reset(self._lessons())
            proposals = Search(Screener(self._scratch.copilot), suspect, self._scratch.helper(), going_on).proposals()
            kept = self._keep_best(suspect, proposals)
            # Once a meaning is found, a longer or shorter form of the phrase would only find it again.
            alike = [each for each in waiting if proposals and not kept and each.overlaps(suspect)]
            for each in (suspect, *alike) if going_on() else ():
                progress.tried[each.key] = [case.id for case in each.clean]
            self._save()
            in_vain += not kept and not suspect.unknown
            waiting = self._suspects()
        # What a lesson made wrong may have been the fault of another word, which is known by now.
        refused, self._refused = self._refused, {}
        for suspect, lesson in refused.values():
            if going_on() and lesson.claim not in (other.claim for other in self._lessons()):
                self._keep_best(suspect, [lesson])

    def _suspects(self) -> list[Suspect]:
        self._scratch.reset(self._lessons())
        found = suspects(self._scratch.copilot, self._training, self._progress.known)
        tried = self._progress.tried
        return [each for each in found if any(case.id not in tried.get(each.key, ()) for case in each.clean)]

    def _keep_best(self, suspect: Suspect, proposals: list[Lesson]) -> bool:
        origin, others = say("from_round", round=self._live.round, suite=self._name), self._lessons()
        refused: list[tuple[Lesson, str]] = []
        for proposal in proposals:
            lesson = replace(proposal, origin=origin, for_all=True)
            effect = self._trials.of_adding(lesson, others, self._progress.known)
            harmed = effect.broken or ([] if self._can_bear(effect) else effect.misled)
            if question := harmed[0].question if harmed else self._trials.bent_example(lesson, others):
                refused.append((lesson, question))
            elif has_evidence(lesson, suspect, effect.fixed):
                self._progress.known |= effect.with_it
                self._changed(self._book.add(replace(lesson, fixed=tuple(case.question for case in effect.fixed))))
                return True
        for lesson, question in refused[:1]:
            self._refused[suspect.key] = suspect, lesson
            if not any(each.id == lesson.id and each.state == "rejected" for each in self._book.own([lesson.key])):
                self._retire(lesson, "rejected", "broke", question=question)
        return False

    def _can_bear(self, effect: Effect) -> bool:
        """A true meaning can bare another fault in a question, but misleading answers may never rise in all."""
        after = sum(each.misleading for each in (self._progress.known | effect.with_it).values())
        at_first: int = self._progress.reports[0]["learning"]["misleading"]
        return after <= at_first and len(effect.fixed) >= _FIXED_FOR_EACH_MISLED * len(effect.misled)

    def _retire(self, lesson: Lesson, state: State, why: str, **details: object) -> None:
        lesson = replace(lesson, state=state, origin=say(why, origin=lesson.origin, round=self._live.round, **details))
        self._book.put(lesson)
        self._changed(lesson)

    def _changed(self, lesson: Lesson) -> None:
        self._progress.changed[lesson.id] = lesson.state
        self._save()
        self._tell(lessons=(*self._live.lessons, lesson))

    def _tell(self, **news: Any) -> None:
        self._live = replace(self._live, **news)
        self._show(self._live)
        self._clock.check()

    def _saved(self) -> Progress | None:
        sql = "SELECT progress FROM unfinished_runs WHERE owner = ? AND suite = ?"
        if (text := self._copilot.private.db.execute(sql, self._key).get) is None:
            return None
        said = json.loads(text)
        parts = {
            name: {key: Outcome(**each) for key, each in said[name].items()} for name in ("last", "asked", "known")
        }
        return Progress(**said | parts)

    def _save(self) -> None:
        text = json.dumps(vars(self._progress), default=asdict)
        with transaction(self._copilot.private.db):
            self._copilot.private.db.execute(
                "INSERT OR REPLACE INTO unfinished_runs VALUES (?, ?, ?)", (*self._key, text)
            )
