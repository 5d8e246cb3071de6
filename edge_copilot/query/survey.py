"""One pass over the rows that a plan looks at: which of them it keeps, and what must be said of them all."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from edge_copilot.packs import Topic
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler, relation
from edge_copilot.query.result import MOST_SOURCES, Cell
from edge_copilot.query.session import Session
from edge_copilot.query.text import parse_conditions
from edge_copilot.store.database import quoted

UNDECIDED = ("unknown", "open")
_CASES = list(product(UNDECIDED, (False, True)))


@dataclass(frozen=True)
class Scope:
    """The rows of one topic that a plan looked at, before the conditions that can be unknown."""

    topic: Topic
    plan: p.Plan
    fields: list[str]
    uncertain: tuple[p.Condition, ...]
    # Given an alias for the rows, SQL that keeps those related to the plan around this one.
    within: Callable[[str], str]

    def rows(self, compiler: Compiler, row: str, view: str = "") -> str:
        return f"{compiler.rows(self.plan, row, view)} AND {self.within(row)}"


@dataclass
class Tally:
    scope: Scope
    # For each setting, notice and lookup that it rests on, the positions in the book of the values that its rows were
    # under. None stands for rows under no value, and the list is empty where the value is the same for all.
    cited: dict[str, list[int | None]]
    # Rows by their undecided outcome and whether the plan keeps them, and by the field that they should have but lack.
    undecided: dict[tuple[str, bool], int] = field(default_factory=dict)
    lacking: dict[str, int] = field(default_factory=dict)
    # How many rows of the extended topic may belong to this one.
    unsure: int = 0


def _undecided_digits(row: str, kept: str) -> str:
    """A digit for each undecided row: its place in `_CASES`. The decided rows, which are most, pay for one test."""
    first, second = UNDECIDED
    digit = f"2 * ({row}.outcome = '{second}') + {kept}"
    return f"group_concat({digit}, '') FILTER (WHERE {row}.outcome IN ('{first}', '{second}'))"


class Survey:
    """A rule's outcome can take several searches for each row, so the rows are gone through once for everything."""

    def __init__(self, session: Session, compiler: Compiler, plan: p.Plan) -> None:
        self.session, self.compiler, self.pack = session, compiler, session.pack
        # The ids of the plan's records, if the pass came by them. One more than MOST_SOURCES means that there are more.
        self.ids: list[Cell] | None = None
        own, *nested = self._scopes(plan)
        self.certain = own.plan.where
        # The latest of the rows that fit some conditions need not be the latest of those that fit them all.
        gives_ids = not plan.latest_per or own.plan.where == plan.where
        self.tallies = [self._tally(own, gives_ids), *(self._tally(scope, False) for scope in nested)]
        if self.ids is None and plan.measure:
            row = compiler.alias()
            found = self._fetch(f"SELECT {row}.id {compiler.rows(plan, row)} LIMIT {MOST_SOURCES + 1}")
            self.ids = [key for (key,) in found]

    def _fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.session.fetch(sql, self.compiler.bindings)

    def _scopes(self, plan: p.Plan, within: Callable[[str], str] = lambda row: "1") -> Iterator[Scope]:
        topic = self.pack.topic(plan.topic)
        conditions = plan.where + plan.then + (plan.measure.where if plan.measure else ())
        used = [*p.fields_in(conditions), *plan.show, *(group.field for group in plan.groups)]
        used += [plan.measure.field if plan.measure else "", plan.order.field if plan.order else ""]
        uncertain = tuple(c for c in plan.where if self._may_be_unknown(topic, c))
        certain = replace(plan, where=tuple(c for c in plan.where if c not in uncertain), then=())
        scope = Scope(topic, certain, [name for name in dict.fromkeys(used) if name], uncertain + plan.then, within)
        yield scope
        for leaf in p.leaves(conditions):
            if isinstance(leaf, p.InPlan):
                yield from self._scopes(leaf.plan)
            elif isinstance(leaf, p.Has):
                related = p.Plan(leaf.topic, leaf.where, measure=leaf.measure)
                yield from self._scopes(related, self._related(scope, leaf))

    def _related(self, scope: Scope, has: p.Has) -> Callable[[str], str]:
        theirs, mine = relation(self.pack, scope.topic.name, has)
        compiler = self.compiler

        def within(row: str) -> str:
            outer = compiler.alias()
            chosen = f"SELECT {outer}.{quoted(mine)} {scope.rows(compiler, outer)}"
            return f"{compiler.value(has.topic, row, theirs)} IN ({chosen})"

        return within

    def _may_be_unknown(self, topic: Topic, condition: p.Condition) -> bool:
        fields = [self.pack.field(topic.name, path) for path in p.fields_in((condition,))]
        nested = any(isinstance(leaf, p.Has) for leaf in p.leaves((condition,)))
        ruled = {"outcome", "measured", "limit", "due"} if topic.rule else set()
        return nested or any(field.name in ruled or field.fact or field.cites or field.long for field in fields)

    def _tally(self, scope: Scope, gives_ids: bool) -> Tally:
        topic, row = scope.topic, self.compiler.alias()
        names = [*topic.cites, *(name for path in scope.fields for name in self.pack.field(topic.name, path).cites)]
        tally = Tally(scope, {name: [] for name in names})
        rows = scope.rows(self.compiler, row)
        kept = f"coalesce({self.compiler.all(topic.name, row, scope.uncertain)}, 0)"
        ruled = topic.rule and "outcome" in topic.fields
        varying = [name for name in tally.cited if self._varies(topic, name)]
        lackable = [] if ruled else list(self._may_lack(scope))
        totals = [f"json_group_array(DISTINCT {self._position(topic, row, name)})" for name in varying]
        totals += [_undecided_digits(row, kept)] if ruled else []
        totals += [f"count(*) FILTER (WHERE {self._lacks(topic, row, path)})" for path in lackable]
        if totals:
            totals.append(f"json_group_array({row}.id) FILTER (WHERE {kept})" if gives_ids else "NULL")
            chosen = ", ".join(totals)
            columns = dict.fromkeys(["id", *re.findall(rf'\b{row}\."?(\w+)', chosen)])
            used = ", ".join(f"{row}.{quoted(name)}" for name in columns)
            # OFFSET stops SQLite from writing a field's SQL out again at each use.
            (found,) = self._fetch(f"SELECT {chosen} FROM (SELECT {used} {rows} LIMIT -1 OFFSET 0) {row}")
            values = iter(found)
            tally.cited |= {name: json.loads(next(values)) for name in varying}
            if ruled:
                digits = next(values) or ""
                tally.undecided = {case: digits.count(str(index)) for index, case in enumerate(_CASES)}
            tally.lacking = {path: next(values) for path in lackable}
            if gives_ids:
                sql = f"SELECT value FROM json_each(:ids) LIMIT {MOST_SOURCES + 1}"
                self.ids = [key for (key,) in self.session.fetch(sql, {"ids": next(values)})]
        if topic.unsure:
            unsure = scope.rows(self.compiler, row, f"unsure_{topic.name}")
            ((tally.unsure,),) = self._fetch(f"SELECT count(*) {unsure}")
        return tally

    def _varies(self, topic: Topic, name: str) -> bool:
        values, assets = self.session.book.values.get(name, []), self.pack.assets
        scoped = assets.field in topic.fields or topic.name == assets.topic
        narrowed = any(value.scopes or value.excepted for value in values)
        return scoped and (narrowed or len({(value.value, value.citation) for value in values}) > 1)

    def _position(self, topic: Topic, row: str, name: str) -> str:
        return self.session.views.setting(name, row, None if topic.dated else ":now", position=True)

    def _may_lack(self, scope: Scope) -> Iterator[str]:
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
