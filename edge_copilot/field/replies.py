"""Putting together the answer to a change that is already on disk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from edge_copilot.answer import Answer, Status
from edge_copilot.errors import CopilotError
from edge_copilot.field.desk import Desk, say
from edge_copilot.field.findings import Survey
from edge_copilot.field.procedures import checklists
from edge_copilot.field.telling import Teller
from edge_copilot.query.result import Column, Result

MOST_EFFECTS = 10


class Reply:
    """`ids` are what was written or changed, the main one first. They are the answer's rows."""

    def __init__(self, desk: Desk, *ids: str) -> None:
        self.desk, self.ids = desk, list(dict.fromkeys(ids))
        self.lines: list[str] = []
        self.teller = Teller(desk)

    def add(self, *lines: str) -> None:
        self.lines += filter(None, lines)

    @contextmanager
    def afterwards(self) -> Iterator[None]:
        """A failure to check the rules must neither stop a change nor read as a failure to save it."""
        try:
            yield
        except CopilotError as error:
            self.add(say("unchecked", error=error))

    @contextmanager
    def effects(self, look: Callable[[], Survey]) -> Iterator[None]:
        """Tell how the rules' outcomes differ after the change that is made inside."""
        try:
            before = look()
        except CopilotError:
            before = Survey()
        yield
        with self.afterwards():
            after = look()
            differences = list(self.teller.differences(before, after))
            self.add(say("effects" if differences else "no_effects"))
            self.add(*(f"- {tell()}" for tell in differences[:MOST_EFFECTS]))
            if len(differences) > MOST_EFFECTS:
                self.add(say("more_effects", count=len(differences) - MOST_EFFECTS))
            opened = [
                finding
                for key, finding in after.findings.items()
                if finding.outcome == "open" and key not in before.findings and finding.id in self.ids
            ]
            for key in dict.fromkeys(finding.id for finding in opened):
                self.add(*(line for checklist in checklists(self.teller, key) for line in checklist.lines()))
            owed = {key for key, finding in before.findings.items() if finding.calls_for_action}
            triggered = any(finding.calls_for_action and key not in owed for key, finding in after.findings.items())
            self.add(say("nobody_told") if triggered else "")

    def answer(self, status: Status = "recorded") -> Answer:
        result = Result(
            [Column("id", "id", "id", "key")],
            [[key] for key in self.ids],
            sources=self.ids,
            sections=list(dict.fromkeys(self.teller.cited)),
            headline=self.lines[0],
            remarks=self.lines[1:],
            today=str(self.desk.today),
            timezone=self.desk.pack.timezone,
        )
        return Answer(status, "\n".join(self.lines), self.lines[0], result, citations=[*self.ids, *result.sections])
