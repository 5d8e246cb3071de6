"""Reading a question by code alone, as it would be read with other lessons. Nothing is run or stored."""

import logging
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from edge_copilot.agent.interpreter import unknown_phrases
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.message import read_message
from edge_copilot.agent.planner import Planner
from edge_copilot.agent.senses import Span
from edge_copilot.agent.speaker import speaker_of
from edge_copilot.lessons.applying import Taught
from edge_copilot.lessons.lesson import Lesson
from edge_copilot.query import plan as p

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot


class Reader:
    def __init__(self, copilot: "Copilot", user: str, today: date | None) -> None:
        self.copilot, self.user, self.day = copilot, user, copilot.session.clock(today).today
        self.planner = Planner(copilot.session, self.day, speaker_of(copilot.session, user))

    def link(self, text: str, trying: Sequence[Lesson] = ()) -> Linked:
        """The last question of a message, without its small talk."""
        taught, linker = Taught(self.copilot, self.user, trying), self.copilot.linker
        reworded = taught.reworded(text)
        linked = linker.link(reworded, self.day, taught.senses(reworded))
        question = (read_message(linked).questions or [reworded])[-1]
        return linked if question == reworded else linker.link(question, self.day, taught.senses(question))

    def plans(self, text: str, trying: Sequence[Lesson] = ()) -> list[p.Plan]:
        """The likeliest plan, and any that are as likely."""
        try:
            readings = self.planner.read(self.link(text, trying))
        except Exception:  # most meanings that are tried make nonsense, and none may cost an answer or a round
            logging.getLogger(__name__).debug("A reading failed", exc_info=True)
            return []
        return [reading.plan for reading in readings.rivals] if readings.found else []

    def unknown(self, linked: Linked) -> list[Span]:
        return unknown_phrases(linked, self.planner)
