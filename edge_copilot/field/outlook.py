"""What the rules make of a record, before or after it is saved, as parts that a screen can lay out."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from edge_copilot.answer import Answer
from edge_copilot.field import recording
from edge_copilot.field.desk import Desk, say
from edge_copilot.field.procedures import Checklist, Owed, checklists
from edge_copilot.field.telling import Teller
from edge_copilot.field.work import FieldWork
from edge_copilot.query.session import Session
from edge_copilot.store.database import transaction


@dataclass(frozen=True)
class Outlook:
    id: str
    lines: list[str]
    checklists: list[Checklist]
    # Whether a rule calls for action.
    triggered: bool
    now: datetime


def outlook(desk: Desk, answer: Answer) -> Outlook:
    """From the answer of `record` or `steps`, without its opening line."""
    assert answer.result
    key = answer.citations[0]
    lists = checklists(Teller(desk), key)
    listed = {line for checklist in lists for line in checklist.lines()}
    lines = [line for line in answer.result.remarks if line not in listed]
    return Outlook(key, lines, lists, bool(lists) or say("nobody_told") in lines, desk.now)


class _Rehearsal(FieldWork):
    """Holds on to one session, so that nothing is cached for a write that never happened."""

    def __init__(self, session: Session) -> None:
        self.store, self._session = session.store, session

    @property
    def session(self) -> Session:
        return self._session


class _Undone(Exception):
    pass


def rehearse(desk: Desk, topic: str, values: Mapping[str, object]) -> Outlook:
    """Record, look, and roll back: the verdict comes from the very code that saving runs."""
    trial = replace(desk, copilot=_Rehearsal(desk.session))
    with suppress(_Undone), transaction(desk.store.db):
        seen = outlook(trial, recording.record(trial, topic, values))
        raise _Undone
    lines = [line for line in seen.lines if line not in (say("nobody_told"), say("this_device"))]
    return replace(seen, id="", lines=[line.removeprefix(f"{seen.id}, ").replace(f" {seen.id}", "") for line in lines])


def close_duty(desk: Desk, owed: Owed) -> Answer:
    topic, *pairs = shlex.split(owed.record)
    return recording.record(desk, topic, dict(pair.split("=", 1) for pair in pairs))
