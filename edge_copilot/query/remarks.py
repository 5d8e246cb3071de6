"""What must be said beside a result: the rules and values in force, what is unknown, and what was corrected."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from edge_copilot.formatting import format_number
from edge_copilot.packs import Topic
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler, relation
from edge_copilot.query.describe import WORDS, capitalised, counted
from edge_copilot.query.result import Quotation, Result
from edge_copilot.query.session import Session
from edge_copilot.rules.settings import EVERYWHERE, Value
from edge_copilot.store.database import quoted

MOST_CORRECTIONS = 5
SAY: dict[str, str] = WORDS["remarks"]


@dataclass(frozen=True)
class _Scope:
    """The rows of one topic that a plan looked at, before the conditions that can be unknown."""

    topic: Topic
    row: str
    sql: str
    fields: list[str]


def describe_value(value: Value, label: str, unit: str) -> str:
    amount = value.value if isinstance(value.value, str) else format_number(value.value, unit)
    last = date.fromisoformat(value.until) - timedelta(days=1) if value.until else None
    return SAY["value"].format(
        label=capitalised(label),
        value=f"“{amount}”" if unit == "quote" else amount,
        scope="" if value.scope == EVERYWHERE else f" for {value.scope[1]}",
        dates=(f" from {value.start}" if value.start else "") + (f" until {last}" if last else ""),
        citation=value.citation,
    )


class Remarks:
    def __init__(self, session: Session, compiler: Compiler, plan: p.Plan, result: Result) -> None:
        self.session, self.compiler, self.plan, self.result = session, compiler, plan, result
        self.pack = session.pack

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.session.fetch(sql, self.compiler.bindings)

    def say(self, name: str, **values: object) -> None:
        self.result.remarks.append(SAY[name].format(**values))

    def add(self) -> None:
        plan, result = self.plan, self.result
        for scope in self._scopes(plan):
            self._rules(scope)
            self._unknowns(scope)
        if plan.top and len(result.rows) > plan.top:
            self.say("ties")
        if plan.groups and (plan.overall or (plan.order and not plan.order.field and not plan.order.descending)):
            self.say("no_rows", nouns=self.pack.topics[plan.topic].nouns)
        self._corrections()
        result.remarks, result.sections = list(dict.fromkeys(result.remarks)), list(dict.fromkeys(result.sections))
        result.quotations = list(dict.fromkeys(result.quotations))

    def _scopes(self, plan: p.Plan, within: str = "") -> Iterator[_Scope]:
        compiler, topic, row = self.compiler, self.pack.topics[plan.topic], self.compiler.alias()
        conditions = plan.where + plan.then + (plan.measure.where if plan.measure else ())
        used = [*p.fields_in(conditions), *plan.show, *(group.field for group in plan.groups)]
        used += [plan.measure.field if plan.measure else "", plan.order.field if plan.order else ""]
        certain = tuple(c for c in plan.where if not self._may_be_unknown(topic, c))
        sql = compiler.rows(replace(plan, where=certain, then=()), row) + within.replace("{row}", row)
        yield _Scope(topic, row, sql, [name for name in dict.fromkeys(used) if name])
        for leaf in p.leaves(conditions):
            if isinstance(leaf, p.InPlan):
                yield from self._scopes(leaf.plan)
            elif isinstance(leaf, p.Has):
                theirs, mine = relation(self.pack, plan.topic, leaf)
                related = f" AND {compiler.value(leaf.topic, '{row}', theirs)} IN (SELECT {row}.{quoted(mine)} {sql})"
                yield from self._scopes(p.Plan(leaf.topic, leaf.where, measure=leaf.measure), related)

    def _may_be_unknown(self, topic: Topic, condition: p.Condition) -> bool:
        fields = [self.pack.field(topic.name, path) for path in p.fields_in((condition,))]
        nested = any(isinstance(leaf, p.Has) for leaf in p.leaves((condition,)))
        return nested or any(field.name == "outcome" or field.fact or field.cites or field.long for field in fields)

    def _rules(self, scope: _Scope) -> None:
        topic = scope.topic
        names = [*topic.cites, *(name for path in scope.fields for name in self.pack.field(topic.name, path).cites)]
        if topic.rule and "outcome" in topic.fields:
            self.result.remarks.append(topic.rule.statement)
        for name in dict.fromkeys(names):
            if name in self.pack.settings:
                self._setting(scope, name)
            elif name in self.pack.notices:
                self._notices(name)
            elif classes := self.session.book.classes[name]:
                self.result.sections.append(classes.citation)
            else:
                self.say("value_missing", label=f"table of {self.pack.lookups[name].label}")

    def _setting(self, scope: _Scope, name: str) -> None:
        setting, values = self.pack.settings[name], self.session.book.values[name]
        scoped = self.pack.assets.field in scope.topic.fields or scope.topic.name == self.pack.assets.topic
        positions: list[int | None] = []
        if scoped and len({(value.value, value.citation) for value in values}) + any(v.scope[0] for v in values) > 1:
            which = self.session.views.setting(name, scope.row, None if scope.topic.dated else ":now", position=True)
            positions = [position for (position,) in self.fetch(f"SELECT DISTINCT {which} {scope.sql} ORDER BY 1")]
        in_force = [values[position] for position in positions if position is not None]
        if not positions:
            today: dict[tuple[str, str], Value] = {}
            for value in values:
                if value.holds_on(str(self.compiler.clock.today)):
                    today.setdefault(value.scope, value)
            in_force = list(today.values())
        if not values or (None in positions and not setting.optional):
            self.say("value_missing", label=setting.label + (" for some of these" if values else ""))
        for value in in_force:
            # Dates matter only where they tell two values apart.
            changed = any(other.scope == value.scope and other.value != value.value for other in values)
            shown = value if changed else replace(value, start="", until="")
            if setting.unit != "passage" and (changed is False or not self._repeats(shown, in_force)):
                self.result.remarks.append(describe_value(shown, setting.label, setting.unit))
            self.result.sections.append(value.citation)
            self.result.quotations.append(Quotation(value.citation, value.quote))

    @staticmethod
    def _repeats(value: Value, others: list[Value]) -> bool:
        """Whether the same value is also in force from further back."""
        return any((o.value, o.scope) == (value.value, value.scope) and o.start < value.start for o in others)

    def _notices(self, name: str) -> None:
        issued = [n for n in self.session.book.notices[name] if n.issued <= self.compiler.clock.horizon[:10]]
        if not issued:
            self.say("notice_missing", label=self.pack.notices[name].label)
        for notice in issued[-8:]:
            self.say("notice", document=notice.document, quote=notice.quote)
        self.result.sections += [notice.document for notice in issued]

    def _unknowns(self, scope: _Scope) -> None:
        topic, row = scope.topic, scope.row
        if "outcome" in topic.fields and topic.rule:
            counts = dict(self.fetch(f"SELECT {row}.outcome, count(*) {scope.sql} GROUP BY 1"))
            apart = [
                SAY[name].format(count=counted(counts[name], topic)) for name in ("unknown", "open") if name in counts
            ]
            if apart and any(name != "at" and topic.fields.get(name) for name in scope.fields):
                self.say("apart", counts=", and ".join(apart))
            return
        measured = self.plan.measure.field if self.plan.measure and topic.name == self.plan.topic else ""
        for path in scope.fields:
            field = self.pack.field(topic.name, path)
            if (
                field.fact
                or field.long
                or (field.cites and field.type == "bool")
                or (path == measured and not field.link)
            ):
                value = self.compiler.value(topic.name, row, path)
                ((missing,),) = self.fetch(f"SELECT count(*) {scope.sql} AND {value} IS NULL")
                if missing:
                    self.say("no_value", count=counted(missing, topic), field=field.title)

    def _corrections(self) -> None:
        db, horizon = self.session.store.db, self.compiler.clock.horizon
        sources = set(self.result.sources)
        overlays = db.execute("SELECT key, id, field, old, new, state FROM overlays WHERE since <= ?", (horizon,))
        touching = [overlay for overlay in overlays if overlay[0] in sources and overlay[5] != "absorbed"]
        for record, by, field, old, new, state in touching[:MOST_CORRECTIONS]:
            name = "corrected" if state == "applied" else "correction_conflict"
            self.say(name, record=record, by=by, field=field, old=json.loads(old), new=json.loads(new))
        self.result.sources += [overlay[1] for overlay in touching]
        conflicted = [key for (key,) in db.execute("SELECT key FROM conflicts") if key in sources]
        for record in conflicted[:MOST_CORRECTIONS]:
            self.say("conflict", record=record)
