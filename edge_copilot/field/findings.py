"""What the rules make of some records."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from edge_copilot.field.desk import Desk
from edge_copilot.packs import Topic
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
