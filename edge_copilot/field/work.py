"""The part of `Copilot` that changes things. Each change is on disk when its method returns."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from edge_copilot.answer import Answer
from edge_copilot.field import conflicts, consequences, corrections, editing, history, recording, rule_changes, undoing
from edge_copilot.field.desk import Desk
from edge_copilot.field.lookup import find_record
from edge_copilot.query.session import Session
from edge_copilot.rules.settings import EVERYWHERE
from edge_copilot.store.shared import Store

Values = Mapping[str, object]
Photos = Sequence[str | os.PathLike[str]]


class FieldWork(ABC):
    """The first citation of each answer is the id of what was written. `today` stands in for the clock's date."""

    store: Store

    @property
    @abstractmethod
    def session(self) -> Session: ...

    def record(
        self, topic: str, values: Values, *, user: str = "", photos: Photos = (), today: date | None = None
    ) -> Answer:
        """Add a record, and say what the rules make of it."""
        return recording.record(Desk(self, user, today), topic, values, list(map(Path, photos)))

    def steps(self, record_id: str, *, today: date | None = None) -> Answer:
        """What a record calls for, and where each deadline stands."""
        return consequences.steps(Desk(self, "", today), record_id)

    def edit(self, record_id: str, values: Values, *, reason: str, user: str = "", photos: Photos = ()) -> Answer:
        """Write a new version of a record."""
        return editing.edit(Desk(self, user), record_id, values, reason, list(map(Path, photos)))

    def move(self, record_id: str, asset: str, *, reason: str, user: str = "") -> Answer:
        """File a record under another asset."""
        return editing.move(Desk(self, user), record_id, asset, reason)

    def void(self, record_id: str, *, reason: str, user: str = "") -> Answer:
        """Take a record out of every answer and export. Its history stays."""
        return editing.void(Desk(self, user), record_id, reason)

    def correct(
        self, record_id: str, values: Values, *, reason: str = "", user: str = "", today: date | None = None
    ) -> Answer:
        """Lay values over a record. Answers use them and say so."""
        desk = Desk(self, user, today)
        correction = corrections.prepare_correction(desk, find_record(self.store, record_id), values)
        return corrections.apply_corrections(desk, [correction], reason)

    def change_rule(
        self,
        setting: str,
        value: object,
        *,
        scope: str = "",
        start: date | None = None,
        end: date | None = None,
        reason: str = "",
        user: str = "",
        today: date | None = None,
    ) -> Answer:
        """Set a rule's value from `start` (today) to `end`. Without the role for that, propose it."""
        desk = Desk(self, user, today)
        within = rule_changes.find_scope(desk, scope) if scope else EVERYWHERE
        change = rule_changes.prepare_rule_change(desk, setting, value, within, start, end)
        return rule_changes.apply_rule_change(desk, change, reason)

    def proposals(self) -> Answer:
        """The rule changes that are waiting for approval."""
        return history.proposals(Desk(self))

    def decide(
        self, proposal_id: str, *, approve: bool, reason: str = "", user: str = "", today: date | None = None
    ) -> Answer:
        """Approve a proposed rule change, or reject it."""
        return rule_changes.decide(Desk(self, user, today), proposal_id, approve, reason)

    def undo(self, change_id: str = "", *, reason: str = "", user: str = "") -> Answer:
        """Take back a change, or with no id the user's last one on this device."""
        desk = Desk(self, user)
        return undoing.apply_undo(desk, undoing.prepare_undo(desk, change_id), reason)

    def history(self, record_id: str = "") -> Answer:
        """Every version and correction of a record, or with no id the latest changes of all."""
        return history.history(Desk(self), record_id)

    def conflicts(self) -> Answer:
        """A row for each choice in each conflict."""
        return conflicts.conflicts(Desk(self))

    def resolve(self, conflict_id: str, choice: int, *, reason: str = "", user: str = "") -> Answer:
        """Keep one of the choices that `conflicts` numbers."""
        return conflicts.resolve(Desk(self, user), conflict_id, choice, reason)
