"""What the rules make of some records, and how that differs after a change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from edge_copilot.field.desk import Desk, say
from edge_copilot.field.values import when
from edge_copilot.formatting import format_number
from edge_copilot.packs import Topic
from edge_copilot.query.describe import capitalised
from edge_copilot.rules.settings import Value
from edge_copilot.store.database import quoted
from edge_copilot.times import stamp

OUTCOME_COLUMNS = ("t.id", "t.outcome", "t.measured", 't."limit"', "t.due", "t.evidence")


class Finding(NamedTuple):
    """One row of a rule's topic."""

    topic: Topic
    id: str
    outcome: str
    measured: float | None
    limit: float | None
    due: str | None
    evidence: str | None

    @property
    def calls_for_action(self) -> bool:
        """A threshold with nothing measured has triggered nothing, but a deadline with no evidence has."""
        assert self.topic.rule
        unsure = self.topic.rule.kind == "deadline" or self.measured is not None
        return self.outcome in ("open", "missed") or (self.outcome == "unknown" and unsure)


class Verdict(NamedTuple):
    """One derived value of one row."""

    topic: Topic
    id: str
    field: str
    value: Any


@dataclass
class Survey:
    findings: dict[tuple[str, str], Finding] = field(default_factory=dict)
    verdicts: dict[tuple[str, str, str], Verdict] = field(default_factory=dict)


def finding_from(desk: Desk, topic: Topic, row: tuple[Any, ...]) -> Finding:
    """A record dated ahead of the clock must not make a deadline look missed while there is still time."""
    found = Finding(topic, *row)
    followed = topic.rule and topic.rule.kind == "deadline" and not topic.rule.measure
    if followed and found.outcome == "missed" and (found.due or "") >= stamp(desk.now):
        return found._replace(outcome="open", measured=None, evidence=None)
    return found


def survey(desk: Desk, where: str, setting: str = "", **bindings: str) -> Survey:
    """Outcomes and verdicts for the assets' rows that fit `where`, or only those that rest on one setting."""
    pack, found = desk.pack, Survey()
    routine = {name for form in pack.forms.values() for name in form.routine}
    for topic in pack.topics.values():
        relevant = setting in topic.cites if setting else topic.name not in routine
        if relevant and topic.rule and "outcome" in topic.fields and pack.assets.field in topic.fields:
            for row in desk.rows(topic.name, where, OUTCOME_COLUMNS, **bindings):
                found.findings[topic.name, row[0]] = finding_from(desk, topic, row)
    for path in dict.fromkeys(path for form in pack.forms.values() for path in form.verdicts):
        name, _, column = path.rpartition(".")
        if not setting or setting in pack.field(name, column).cites:
            for key, value in desk.rows(name, where, ["t.id", f"t.{quoted(column)}"], **bindings):
                found.verdicts[name, key, column] = Verdict(pack.topics[name], key, column, value)
    return found


def survey_assets(desk: Desk, *assets: str) -> Survey:
    named = {f"asset{index}": asset for index, asset in enumerate(dict.fromkeys(filter(None, assets)))}
    where = f"t.{quoted(desk.pack.assets.field)} IN ({', '.join(f':{name}' for name in named)})"
    return survey(desk, where, "", **named) if named else Survey()


def in_force(desk: Desk, topic: Topic, key: str, settings: tuple[str, ...]) -> list[Value]:
    """The values of some settings that hold for one row."""
    session = desk.session
    names = [name for name in settings if name in desk.pack.settings]
    columns = [session.views.setting(name, "t", None if topic.dated else ":now", position=True) for name in names]
    rows = desk.rows(topic.name, "t.id = :id", columns, id=key) if names else []
    return [session.book.values[n][at] for row in rows for n, at in zip(names, row, strict=True) if at is not None]


class Teller:
    """Puts findings into words, and keeps the sections that it cites."""

    def __init__(self, desk: Desk, cited: list[str]) -> None:
        self.desk, self.cited = desk, cited

    def basis(self, finding: Finding) -> list[Value]:
        """The value that is the finding's limit, or else all that its rule rests on."""
        assert finding.topic.rule
        values = in_force(self.desk, finding.topic, finding.id, finding.topic.cites)
        limits = [v for v in values if v.value == finding.limit and f"@{v.setting}(" in finding.topic.rule.limit]
        return limits[:1] or values

    def aside(self, values: list[Value], *details: str) -> str:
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
