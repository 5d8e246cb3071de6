"""Putting together the answer to a change that is already on disk."""

from collections.abc import Iterator
from contextlib import contextmanager

from edge_copilot.answer import Answer
from edge_copilot.errors import CopilotError
from edge_copilot.field.desk import Desk, say
from edge_copilot.query.result import Column, Result


class Reply:
    """`ids` are what was written or changed, the main one first. They are the answer's rows."""

    def __init__(self, desk: Desk, *ids: str) -> None:
        self.desk, self.ids = desk, list(ids)
        self.lines: list[str] = []
        self.cited: list[str] = []

    def add(self, *lines: str) -> None:
        self.lines += filter(None, lines)

    @contextmanager
    def afterwards(self) -> Iterator[None]:
        """A failure after saving must not read as a failure to save."""
        try:
            yield
        except CopilotError as error:
            self.add(say("unchecked", error=error))

    def answer(self) -> Answer:
        result = Result(
            [Column("id", "id", "id", "key")],
            [[key] for key in self.ids],
            sources=self.ids,
            headline=self.lines[0],
            remarks=self.lines[1:],
            today=str(self.desk.today),
            timezone=self.desk.pack.timezone,
        )
        citations = list(dict.fromkeys([*self.ids, *self.cited]))
        return Answer("recorded", "\n".join(self.lines), self.lines[0], result, citations=citations)
