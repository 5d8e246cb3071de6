"""What must be said beside a result: the rules and values in force, what is unknown, and what was corrected."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from edge_copilot.field.history import value_change
from edge_copilot.packs import Topic
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler, relation
from edge_copilot.query.describe import counted
from edge_copilot.query.in_force import SAY, cautions, describe_values, on_day
from edge_copilot.query.result import Quotation, Result
from edge_copilot.query.session import Session
from edge_copilot.query.text import parse_conditions
from edge_copilot.store.database import quoted

MOST_CORRECTIONS = 5
MOST_NOTICES = 8


@dataclass(frozen=True)
class _Scope:
    """The rows of one topic that a plan looked at, before the conditions that can be unknown."""

    topic: Topic
    plan: p.Plan
    fields: list[str]
    uncertain: tuple[p.Condition, ...]
    # Given an alias for the rows, SQL that keeps those related to the plan around this one.
    within: Callable[[str], str]


class Remarks:
    def __init__(self, session: Session, compiler: Compiler, plan: p.Plan, result: Result) -> None:
        self.session, self.compiler, self.plan, self.result = session, compiler, plan, result
        self.pack, self.book = session.pack, session.book

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.session.fetch(sql, self.compiler.bindings)

    def say(self, name: str, **values: object) -> None:
        self.result.remarks.append(SAY[name].format(**values))

    def add(self) -> None:
        plan, result = self.plan, self.result
        for scope in self._scopes(plan):
            self._remark_on(scope)
        if plan.top and len(result.rows) > plan.top:
            self.say("ties")
        if plan.groups and (plan.overall or (plan.order and not plan.order.field and not plan.order.descending)):
            self.say("no_rows", nouns=self.pack.topics[plan.topic].nouns)
        self._corrections()
        result.remarks, result.sections = list(dict.fromkeys(result.remarks)), list(dict.fromkeys(result.sections))
        result.quotations = list(dict.fromkeys(result.quotations))

    def _scopes(self, plan: p.Plan, within: Callable[[str], str] = lambda row: "1") -> Iterator[_Scope]:
        topic = self.pack.topics[plan.topic]
        conditions = plan.where + plan.then + (plan.measure.where if plan.measure else ())
        used = [*p.fields_in(conditions), *plan.show, *(group.field for group in plan.groups)]
        used += [plan.measure.field if plan.measure else "", plan.order.field if plan.order else ""]
        uncertain = tuple(c for c in plan.where if self._may_be_unknown(topic, c))
        certain = replace(plan, where=tuple(c for c in plan.where if c not in uncertain), then=())
        scope = _Scope(topic, certain, [name for name in dict.fromkeys(used) if name], uncertain + plan.then, within)
        yield scope
        for leaf in p.leaves(conditions):
            if isinstance(leaf, p.InPlan):
                yield from self._scopes(leaf.plan)
            elif isinstance(leaf, p.Has):
                related = p.Plan(leaf.topic, leaf.where, measure=leaf.measure)
                yield from self._scopes(related, self._related(scope, leaf))

    def _related(self, scope: _Scope, has: p.Has) -> Callable[[str], str]:
        theirs, mine = relation(self.pack, scope.topic.name, has)

        def within(row: str) -> str:
            outer = self.compiler.alias()
            chosen = f"SELECT {outer}.{quoted(mine)} {self._rows(scope, outer)}"
            return f"{self.compiler.value(has.topic, row, theirs)} IN ({chosen})"

        return within

    def _rows(self, scope: _Scope, row: str, view: str = "") -> str:
        return f"{self.compiler.rows(scope.plan, row, view)} AND {scope.within(row)}"

    def _may_be_unknown(self, topic: Topic, condition: p.Condition) -> bool:
        fields = [self.pack.field(topic.name, path) for path in p.fields_in((condition,))]
        nested = any(isinstance(leaf, p.Has) for leaf in p.leaves((condition,)))
        ruled = {"outcome", "measured", "limit", "due"} if topic.rule else set()
        return nested or any(field.name in ruled or field.fact or field.cites or field.long for field in fields)

    def _remark_on(self, scope: _Scope) -> None:
        topic, row = scope.topic, self.compiler.alias()
        cited = [*topic.cites, *(name for path in scope.fields for name in self.pack.field(topic.name, path).cites)]
        names = list(dict.fromkeys(cited))
        ruled = topic.rule if "outcome" in topic.fields else None
        # One pass gathers it all: which values were in force, and which rows are unknown.
        tallied = {f"@{name}": self._position(topic, row, name) for name in names if self._varies(topic, name)}
        if ruled:
            counts = self.compiler.all(topic.name, row, scope.uncertain)
            tallied["outcome"] = f"""CASE {row}.outcome WHEN 'open' THEN 'open ' || coalesce({counts}, 0)
                WHEN 'unknown' THEN 'unknown ' || coalesce({counts}, 0) END"""
        else:
            tallied |= {f".{path}": self._lacks(topic, row, path) for path in self._may_lack(scope)}
        tallies = self._tally(tallied, self._rows(scope, row))
        if ruled:
            self.result.remarks.append(ruled.statement)
        for name in names:
            self._cite(scope, name, tallies.get(f"@{name}", {}))
        self._outcomes(scope, tallies.get("outcome", {}))
        for path in scope.fields:
            if missing := tallies.get(f".{path}", {}).get(1):
                self.say("no_value", count=counted(missing, topic), field=self.pack.field(topic.name, path).title)
        if topic.unsure:
            ((unsure,),) = self.fetch(f"SELECT count(*) {self._rows(scope, row, f'unsure_{topic.name}')}")
            if unsure:
                self.say("unsure", count=counted(unsure, self.pack.topics[topic.extends or topic.name]))

    def _tally(self, expressions: dict[str, str], rows: str) -> dict[str, dict[Any, int]]:
        """For each expression, how many rows give each of its values."""
        tallies: dict[str, dict[Any, int]] = {name: {} for name in expressions}
        places = ", ".join(str(place + 1) for place in range(len(expressions)))
        sql = f"SELECT {', '.join(expressions.values())}, count(*) {rows} GROUP BY {places}"
        for *values, count in self.fetch(sql) if expressions else ():
            for tally, value in zip(tallies.values(), values, strict=True):
                tally[value] = tally.get(value, 0) + count
        return tallies

    def _varies(self, topic: Topic, name: str) -> bool:
        values, assets = self.book.values.get(name, []), self.pack.assets
        scoped = assets.field in topic.fields or topic.name == assets.topic
        narrowed = any(value.scopes or value.excepted for value in values)
        return scoped and (narrowed or len({(value.value, value.citation) for value in values}) > 1)

    def _position(self, topic: Topic, row: str, name: str) -> str:
        return self.session.views.setting(name, row, None if topic.dated else ":now", position=True)

    def _may_lack(self, scope: _Scope) -> Iterator[str]:
        measured = scope.plan.measure.field if scope.plan.measure else ""
        for path in scope.fields:
            field = self.pack.field(scope.topic.name, path)
            derived = field.fact or field.long or field.expected or (field.cites and field.type == "bool")
            if derived or (path == measured and not field.link):
                yield path

    def _lacks(self, topic: Topic, row: str, path: str) -> str:
        expected = self.pack.field(topic.name, path).expected
        owner = path.rpartition(".")[0]
        conditions = parse_conditions(expected) if expected else ()
        if owner and conditions:
            conditions = (p.InPlan(owner, p.Plan(self.pack.field(topic.name, owner).link, conditions)),)
        return self.compiler.all(topic.name, row, (*conditions, p.Missing(path)))

    def _cite(self, scope: _Scope, name: str, positions: dict[int | None, int]) -> None:
        if name in self.pack.settings:
            self._setting(scope, name, positions)
        elif name in self.pack.notices:
            self._notices(name)
        elif classes := self.book.classes[name]:
            self.result.sections.append(classes.citation)
        else:
            self.say("value_missing", label=f"table of {self.pack.lookups[name].label}")
        self.result.remarks += cautions(self.book, name, self.pack.settings.get(name))

    def _setting(self, scope: _Scope, name: str, positions: dict[int | None, int]) -> None:
        setting, values = self.pack.settings[name], self.book.values[name]
        in_force = [value for position, value in enumerate(values) if position in positions]
        if not positions:
            in_force = on_day(values, str(self.compiler.clock.today))
        if not values:
            self.say("value_missing", label=setting.label)
        elif not setting.optional and (None in positions or (scope.topic.where and self._has_gaps(name))):
            self.say(
                "value_missing", label=f"{setting.label} for some {self.pack.topics[self.pack.assets.topic].nouns}"
            )
        self.result.remarks += describe_values(setting, in_force, values)
        self.result.sections += [value.citation for value in in_force]
        self.result.quotations += [Quotation(value.citation, value.quote) for value in in_force]

    def _has_gaps(self, name: str) -> bool:
        """Whether some asset has no value. A topic that picks its rows by the value has none of that asset's."""
        value = self.session.views.setting(name, "a", ":now")
        return bool(self.fetch(f"SELECT 1 FROM {quoted(self.pack.assets.topic)} a WHERE {value} IS NULL LIMIT 1"))

    def _notices(self, name: str) -> None:
        issued = [n for n in self.book.notices[name] if n.issued <= self.compiler.clock.horizon[:10]]
        if not issued:
            self.say("notice_missing", label=self.pack.notices[name].label)
        for notice in issued[-MOST_NOTICES:]:
            self.say("notice", document=notice.document, quote=notice.quote)
        self.result.sections += [notice.document for notice in issued]

    def _outcomes(self, scope: _Scope, tally: dict[str, int]) -> None:
        """Say how many rows are undecided, and whether the result counts them."""
        outcomes = ("unknown", "open") if "outcome" in scope.fields else ("unknown",)
        for counts, remark in enumerate(("apart", "among")):
            found = [(name, tally[key]) for name in outcomes if (key := f"{name} {counts}") in tally]
            if found:
                said = [SAY[name].format(count=counted(count, scope.topic)) for name, count in found]
                self.say(remark, counts=", and ".join(said))

    def _corrections(self) -> None:
        db, horizon = self.session.store.db, self.compiler.clock.horizon
        sources = set(self.result.sources)
        sql = "SELECT key, id, field, old, new, state, source FROM overlays WHERE since <= ? ORDER BY key, id"
        overlays = db.execute(sql, (horizon,))
        touching = [overlay for overlay in overlays if overlay[0] in sources and overlay[5] != "absorbed"]
        for record, by, field, old, new, state, source in touching[:MOST_CORRECTIONS]:
            name = "corrected" if state == "applied" else "correction_conflict"
            self.say(name, record=record, by=by, **value_change(self.pack, source, field, *map(json.loads, (old, new))))
        if len(touching) > MOST_CORRECTIONS:
            self.say("more_corrections", count=len(touching) - MOST_CORRECTIONS)
        self.result.sources += [overlay[1] for overlay in touching]
        conflicted = [key for (key,) in db.execute("SELECT key FROM conflicts") if key in sources]
        for record in conflicted[:MOST_CORRECTIONS]:
            self.say("conflict", record=record)
