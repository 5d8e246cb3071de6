"""A copy of the shared data to ask a suite in, so that its chats and corrections never reach the real home."""

import logging
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import apsw

from edge_bench.grading import grade
from edge_bench.learning import causes
from edge_bench.learning.budget import Metered
from edge_bench.learning.scores import Outcome
from edge_bench.suites import Case
from edge_copilot import Copilot
from edge_copilot.agent.helper import Helper
from edge_copilot.lessons.book import Book
from edge_copilot.lessons.lesson import Lesson
from edge_copilot.lessons.traces import Traces
from edge_copilot.store.database import explained, transaction

_COPIED = ("shared.db", "vectors.db")
_PERSONAL = ("turns", "notes", "preferences", "results", "lessons")


class Scratch:
    def __init__(self, home: Path, model: Metered | None) -> None:
        self._home, self.model = home, model
        self._folder = tempfile.TemporaryDirectory(prefix="edge-copilot-rounds-")
        self._open()

    def _open(self) -> None:
        # Through SQLite, since closing a plain copy's source would drop the locks of connections to it.
        for name in (name for name in _COPIED if (self._home / name).exists()):
            with explained(Path(self._folder.name)):
                source, copy = (apsw.Connection(str(Path(place) / name)) for place in (self._home, self._folder.name))
                with closing(source), closing(copy), copy.backup("main", source, "main") as backup:
                    backup.step()
        self.copilot = Copilot(self._folder.name, model=self.model or "none")
        self._generation = self.copilot.store.generation

    def close(self) -> None:
        self.copilot.close()
        self._folder.cleanup()

    def reset(self, lessons: Sequence[Lesson]) -> None:
        """As a fresh home, where these lessons serve whoever asks."""
        if self.copilot.store.generation != self._generation:
            self.copilot.close()
            self._open()
        with transaction(self.copilot.private.db):
            for table in _PERSONAL:
                self.copilot.private.db.execute(f"DELETE FROM {table}")
            Book(self.copilot.private, "").put(*(replace(lesson, for_all=True) for lesson in lessons))

    def ask(self, case: Case, *, judging: bool = False) -> Outcome:
        """`judging` lets the model name a cause that the trace doesn't show."""
        refused, chat = self._refused, case.chat or secrets.token_hex(8)
        try:
            answer = self.copilot.ask(case.question, user=case.user, chat=chat, today=case.today)
        except Exception:  # a failing case never stops a round
            logging.getLogger(__name__).debug("The case %s failed", case.id, exc_info=True)
            return Outcome("right", "error") if case.expect.status == "error" else Outcome("failed", "error", "error")
        graded = grade(case, answer.to_json())
        (trace,) = Traces(self.copilot.private, case.user).latest(1, chat)
        outcome = Outcome(graded.outcome, answer.status, lessons=trace["lessons"])
        if graded.right:
            return outcome
        likely = causes.shown_by(trace, case, answer, graded, self._refused > refused)
        chosen = causes.judged(likely, case.question, answer.reading, self.helper()) if judging and likely[1:] else None
        return replace(outcome, cause=chosen or likely[0], judged=bool(chosen))

    def helper(self) -> Helper:
        return Helper(lambda: self.model)

    @property
    def _refused(self) -> int:
        return self.model.refused if self.model else 0
