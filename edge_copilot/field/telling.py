"""Findings in words, and how they differ after a change."""

from collections.abc import Callable, Iterator
from functools import partial

from edge_copilot.field.desk import Desk, say
from edge_copilot.field.findings import Finding, Survey, Verdict, in_force
from edge_copilot.field.values import when
from edge_copilot.formatting import format_number
from edge_copilot.query.describe import capitalised
from edge_copilot.rules.settings import Value


class Teller:
    """Puts findings into words, and keeps the sections that it cites."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.cited: list[str] = []

    def basis(self, finding: Finding) -> list[Value]:
        """The value that is the finding's limit, or else all that its rule rests on."""
        assert finding.topic.rule
        values = in_force(self.desk, finding.topic, finding.id, finding.topic.cites)
        limits = [v for v in values if v.value == finding.limit and f"@{v.setting}(" in finding.topic.rule.limit]
        return limits[:1] or values

    def aside(self, values: list[Value], *details: str) -> str:
        """The details and the values' citations, in brackets."""
        citations = list(dict.fromkeys(value.citation for value in values))
        self.cited += citations
        parts = [*filter(None, details), *citations]
        return f" ({', '.join(parts)})" if parts else ""

    def state(self, finding: Finding) -> str:
        rule = finding.topic.rule
        assert rule
        due = when(self.desk.pack, finding.due) if finding.due else ""
        if finding.outcome == "open":
            state = say("due_by", due=due)
        elif finding.outcome == "unknown":
            state = say("unknown_due", due=due) if due else say("unknown")
        else:
            state = rule.met if finding.outcome == "met" else rule.missed
            state += say("was_due", due=due) if due and finding.outcome == "missed" else ""
        measured = "" if finding.measured is None else format_number(finding.measured, rule.unit)
        limit = "" if finding.limit is None else say("limit", limit=format_number(finding.limit, rule.unit))
        return state + self.aside(self.basis(finding), measured, limit)

    def finding(self, finding: Finding) -> str:
        assert finding.topic.rule
        told = f"{capitalised(finding.topic.noun)} {finding.id}: {self.state(finding)}."
        return told if finding.outcome in ("met", "missed") else f"{told} {finding.topic.rule.statement}"

    def value(self, verdict: Verdict) -> str:
        field, value = verdict.topic.fields[verdict.field], verdict.value
        if value is None:
            return say("not_known", field=field.title)
        if field.type == "bool":
            return field.title if value else say("not", field=field.title)
        if field.type == "number":
            return f"{field.title} {format_number(value, field.unit)}"
        return f"{field.title}: {str(value).replace('_', ' ')}"

    def verdict(self, verdict: Verdict) -> str:
        field = verdict.topic.fields[verdict.field]
        values = in_force(self.desk, verdict.topic, verdict.id, field.cites)
        if len(values) == 1 and not isinstance(amount := values[0].value, str):
            setting = self.desk.pack.settings[values[0].setting]
            return self.value(verdict) + self.aside(values, f"{setting.label} {format_number(amount, setting.unit)}")
        return self.value(verdict) + self.aside(values)

    def differences(self, before: Survey, after: Survey) -> Iterator[Callable[[], str]]:
        """Each is put into words on demand: only the few that are shown need their citations looked up."""
        for place, new in sorted(after.verdicts.items(), key=lambda item: item[1].topic.dated):
            old = before.verdicts.get(place)
            if new.value != (old.value if old else None):
                yield partial(self._changed_verdict, old, new)
        for key, now in after.findings.items():
            was = before.findings.get(key)
            moved = (was.outcome, was.due) != (now.outcome, now.due) if was else True
            if moved and (now.calls_for_action or (was and was.calls_for_action)):
                yield partial(self.finding, now)
        for key, was in before.findings.items():
            if key not in after.findings and was.calls_for_action:
                yield partial(self._no_longer, was)

    def _changed_verdict(self, old: Verdict | None, new: Verdict) -> str:
        was = say("was", value=self.value(old).rpartition(": ")[2]) if old else ""
        return f"{capitalised(new.topic.noun)} {new.id}, {self.verdict(new)}.{was}"

    def _no_longer(self, finding: Finding) -> str:
        assert finding.topic.rule
        return say("no_longer", id=finding.id, rule=finding.topic.rule.statement)
