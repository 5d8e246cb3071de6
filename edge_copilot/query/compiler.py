"""From a plan to parameterised SQL. No value from a plan is ever written into the SQL's text."""

import json
from collections.abc import Callable
from datetime import date
from itertools import count

from edge_copilot.errors import PlanError
from edge_copilot.packs import Field, Pack
from edge_copilot.query import plan as p
from edge_copilot.query.periods import Period
from edge_copilot.query.result import Cell
from edge_copilot.query.shape import check_inner, check_numeric, check_shape
from edge_copilot.query.views import Binding, clock_bindings
from edge_copilot.store.database import quoted
from edge_copilot.times import Clock, day_end, day_start, read_instant
from edge_copilot.words import root, stems

MAX_HOPS = 6
_FUNCTIONS = {"mean": "avg", "median": "median", "min": "min", "max": "max"}
_BUCKETS = {
    "day": "{}",
    "week": "date({}, '-6 days', 'weekday 1')",
    "month": "substr({}, 1, 7)",
    "quarter": "substr({0}, 1, 5) || 'Q' || ((substr({0}, 6, 2) + 2) / 3)",
    "year": "substr({}, 1, 4)",
}


def relation(pack: Pack, topic: str, has: p.Has) -> tuple[str, str]:
    """The field of the related topic, and the field of this one, that are equal."""
    other, mine, asset = pack.topic(has.topic), pack.lineage(topic), pack.assets.field
    if has.via:
        link = pack.field(has.topic, has.via).link
        if link in mine:
            return has.via, "id"
        if link and has.via in pack.topics[topic].fields:
            return has.via, has.via
        raise PlanError(f"The field {has.via} of {has.topic} does not lead to {topic}.")
    shares_asset = asset in other.fields and asset in pack.topics[topic].fields
    if has.after and shares_asset:
        return asset, asset
    if has.topic != topic and pack.lineage(has.topic)[-1] == mine[-1]:
        return "id", "id"
    inward = [field for field in other.fields.values() if field.link in mine]
    outward = [field for field in pack.topics[topic].fields.values() if field.link in pack.lineage(has.topic)]
    # A link that the records hold says more than one that is worked out.
    if inward and not (_all_derived(pack, has.topic, inward) and not _all_derived(pack, topic, outward)):
        return inward[0].name, "id"
    if outward:
        return "id", outward[0].name
    if shares_asset:
        return asset, asset
    raise PlanError(f"Nothing links {has.topic} to {topic}.")


def _all_derived(pack: Pack, topic: str, links: list[Field]) -> bool:
    declared = [pack.topics[name].fields for name in pack.lineage(topic)]
    return all(any(link.name in fields and fields[link.name].sql for fields in declared) for link in links)


class Compiler:
    def __init__(self, pack: Pack, clock: Clock, earlier: Callable[[str], list[Cell]]) -> None:
        self.pack, self.clock, self.earlier = pack, clock, earlier
        self.bindings = clock_bindings(clock)
        self._aliases = (f"r{number}" for number in count())
        # The aliases whose rows are those of one asset, or one record.
        self._few: set[str] = set()

    def bind(self, value: Binding) -> str:
        name = f"p{len(self.bindings)}"
        self.bindings[name] = value
        return f":{name}"

    def alias(self) -> str:
        return next(self._aliases)

    def rows(self, plan: p.Plan, row: str, view: str = "") -> str:
        """FROM and WHERE for the records that a plan is about, taken from `view` if that is not its topic's."""
        topic = self.pack.topic(plan.topic)
        where = self.all(plan.topic, row, plan.where)
        if plan.latest_per:
            if not topic.dated:
                raise PlanError(f"The topic {plan.topic} has no time, so none of its rows is the latest.")
            inner = self.alias()
            newest = f"""SELECT substr(max({inner}.at || ' ' || {inner}.id), instr({inner}.at || ' ', ' ') + 1)
                FROM {quoted(plan.topic)} {inner} WHERE {self.all(plan.topic, inner, plan.where)}
                GROUP BY {self.value(plan.topic, inner, plan.latest_per)}"""
            where = f"{row}.id IN ({newest})"
        return f"FROM {quoted(view or plan.topic)} {row} WHERE {where} AND {self.all(plan.topic, row, plan.then)}"

    def select(self, plan: p.Plan, extra: Callable[[str], list[str]] = lambda row: []) -> str:
        """The key or groups, then the measure, then `extra` columns of a list."""
        check_shape(self.pack, plan)
        row = self.alias()
        if plan.measure is None:
            keys = [f"{row}.id"]
            columns, tail = keys + extra(row), ""
            ranked = self.value(plan.topic, row, plan.order.field) if plan.order else ""
            keys = [f"{row}.at", *keys] if self.pack.topics[plan.topic].dated else keys
        else:
            keys = [self.group(plan.topic, row, group) for group in plan.groups]
            total = self.measure(plan.topic, row, plan.measure)
            columns = [*keys, total]
            bounds = " AND ".join(f"{total} {_operator(b.op)} {self.bind(b.value)}" for b in plan.having)
            tail = f" GROUP BY {', '.join(keys)} HAVING {bounds or '1'}" if keys else ""
            by_group = dict(zip((group.field for group in plan.groups), keys, strict=True))
            ranked = by_group.get(plan.order.field, total) if plan.order else ""
        direction = f"{ranked} {'DESC' if plan.order and plan.order.descending else 'ASC'} NULLS LAST"
        order = ", ".join([direction] * bool(ranked) + [f"{key} NULLS LAST" for key in keys])
        named = ", ".join(f"{column} AS c{index}" for index, column in enumerate(columns))
        body = f"{self.rows(plan, row)}{tail}"
        if plan.overall:
            function = _FUNCTIONS.get(plan.overall, "count")
            return f"SELECT {function}(c{len(keys)}) AS c0 FROM (SELECT {named} {body})"
        # A total with no groups is one row, even where it is of nothing.
        if plan.top is None or not keys:
            return f"SELECT {named} {body}" + (f" ORDER BY {order}" if order else "")
        if not ranked:
            return f"SELECT {named} {body} ORDER BY {order or 1} LIMIT {self.bind(plan.top)}"
        # Rows that tie with the last place are kept: dropping one would be a guess.
        places = f"{ranked} AS ranked, rank() OVER (ORDER BY {direction}) AS place"
        places += "".join(f", {key} AS k{index}" for index, key in enumerate(keys))
        outer = ", ".join(f"c{index}" for index in range(len(columns)))
        ties = [f"k{index} NULLS LAST" for index in range(len(keys))] or ["1"]
        return (
            f"SELECT {outer} FROM (SELECT {named}, {places} {body}) "
            f"WHERE place <= {self.bind(plan.top)} AND ranked IS NOT NULL ORDER BY place, {', '.join(ties)}"
        )

    def field(self, topic: str, path: str) -> Field:
        if path.count(".") > MAX_HOPS:
            raise PlanError(f"{path} follows more than the limit of {MAX_HOPS} links.")
        return self.pack.field(topic, path)

    def value(self, topic: str, row: str, path: str) -> str:
        self.field(topic, path)
        name, _, rest = path.partition(".")
        if not rest:
            return f"{row}.{quoted(name)}"
        linked, alias = self.pack.field(topic, name).link, self.alias()
        found = self.value(linked, alias, rest)
        return f"(SELECT {found} FROM {quoted(linked)} {alias} WHERE {alias}.id = {row}.{quoted(name)})"

    def group(self, topic: str, row: str, group: p.Group) -> str:
        value, field = self.value(topic, row, group.field), self.field(topic, group.field)
        if not group.bucket:
            return value
        if field.type not in ("date", "time") or group.bucket not in _BUCKETS:
            raise PlanError(f"{group.field} is not a date, so it cannot be grouped by {group.bucket}.")
        return _BUCKETS[group.bucket].format(self._day(value, field))

    def _day(self, value: str, field: Field) -> str:
        return (
            f"local_day({value})" if field.type == "time" and self.pack.timezone != "UTC" else f"substr({value}, 1, 10)"
        )

    def measure(self, topic: str, row: str, measure: p.Measure) -> str:
        if measure.op == "count":
            return "count(*)"
        if measure.op == "share" and not measure.field:
            return f"100.0 * avg(coalesce({self.all(topic, row, measure.where)}, 0))"
        value, kind = self.value(topic, row, measure.field), self.field(topic, measure.field).type
        if measure.op == "distinct":
            return f"count(DISTINCT {value})"
        if kind != "number" and not (measure.op in ("min", "max") and kind in ("date", "time")):
            raise PlanError(f"{measure.field} is not a number, so it has no {measure.op}.")
        if measure.op == "share":
            return f"100.0 * total(iif({self.all(topic, row, measure.where)}, {value}, 0)) / sum({value})"
        if measure.op == "sum":
            # Rounding away binary noise keeps a total of exactly 5 from failing a test for 5.
            return f"iif(count(*), round(sum({value}), 9), 0)"
        return f"{_FUNCTIONS[measure.op]}({value})"

    def all(self, topic: str, row: str, conditions: tuple[p.Condition, ...]) -> str:
        narrow = ("id", self.pack.assets.field)
        if any(isinstance(each, p.Compare) and each.op == "=" and each.field in narrow for each in conditions):
            self._few.add(row)
        return "(" + (" AND ".join(self.condition(topic, row, condition) for condition in conditions) or "1") + ")"

    def condition(self, topic: str, row: str, condition: p.Condition) -> str:
        match condition:
            case p.Not(inner):
                return f"NOT coalesce({self.condition(topic, row, inner)}, 0)"
            case p.AllOf(conditions):
                return self.all(topic, row, conditions)
            case p.AnyOf(conditions):
                return "(" + " OR ".join(self.condition(topic, row, option) for option in conditions) + ")"
            case p.Has():
                return self._has(topic, row, condition)
            case p.Missing(path):
                return f"{self.value(topic, row, path)} IS NULL"
        field = self.field(topic, condition.field)
        return self._through_links(topic, row, condition.field, lambda value: self._test(value, field, condition))

    def _through_links(self, topic: str, row: str, path: str, test: Callable[[str], str]) -> str:
        name, _, rest = path.partition(".")
        if not rest:
            return test(f"{row}.{quoted(name)}")
        linked, alias = self.pack.field(topic, name).link, self.alias()
        inner = self._through_links(linked, alias, rest, test)
        if row in self._few:
            return (
                f"EXISTS (SELECT 1 FROM {quoted(linked)} {alias} WHERE {alias}.id = {row}.{quoted(name)} AND {inner})"
            )
        return f"{row}.{quoted(name)} IN (SELECT {alias}.id FROM {quoted(linked)} {alias} WHERE {inner})"

    def _test(self, value: str, field: Field, condition: p.Condition) -> str:
        folded = f"{value} COLLATE NOCASE" if field.type in ("category", "text") else value
        match condition:
            case p.During(_, period):
                return self._during(value, field, period)
            case p.Compare(_, op, wanted) if field.type in ("date", "time") and "T" not in str(wanted):
                ranges = {"=": "{}", "<": "..<{}", "<=": "..{}", ">": ">{}..", ">=": "{}.."}
                return self._during(value, field, Period(ranges[_operator(op)].format(wanted)))
            case p.Compare(_, op, wanted):
                return f"{folded} {_operator(op)} {self.bind(self._typed(field, wanted))}"
            case p.OneOf(path, values) if values and field.type in ("date", "time"):
                return "(" + " OR ".join(self._test(value, field, p.Compare(path, "=", one)) for one in values) + ")"
            case p.OneOf(_, values):
                return self._among(folded, [self._typed(field, wanted) for wanted in values])
            case p.InResult(_, result_id):
                return self._among(value, self.earlier(result_id))
            case p.InPlan(_, plan):
                check_inner(plan)
                return f"{value} IN (SELECT c0 FROM ({self.select(plan)}))"
            case p.Matches(_, text):
                if not (words := stems(text)) or len(words) > 50:
                    raise PlanError("`matches` needs from 1 to 50 words.")
                quick = [f"{value} LIKE {self.bind(f'%{root(word)}%')} AND " for word in words if word.isascii()]
                return f"({''.join(quick)}passage_with({value}, {self.bind(text)}) IS NOT NULL)"
        raise PlanError(f"{condition!r} is not a condition.")

    def _among(self, value: str, values: list[Cell]) -> str:
        return f"{value} IN (SELECT value FROM json_each({self.bind(json.dumps(values))}))"

    def _typed(self, field: Field, value: p.Scalar) -> Cell:
        if field.type in ("number", "lat", "lon") and isinstance(value, str | bool):
            raise PlanError(f"{field.name} is a number, and {value!r} is not.")
        if field.type == "bool" and not isinstance(value, bool):
            raise PlanError(f"{field.name} is true or false, not {value!r}.")
        if field.type == "time":
            try:
                return read_instant(str(value), self.pack.zone)
            except (ValueError, OverflowError):
                raise PlanError(f"{field.name} is a time, and {value!r} is not.") from None
        return value if field.type in ("number", "lat", "lon", "bool") else str(value)

    def _during(self, value: str, field: Field, period: Period) -> str:
        if field.type not in ("date", "time"):
            raise PlanError(f"{field.name} is not a date, so it cannot be in a period.")
        start, end = period.days(self.clock.today)
        start, end = start or date(1000, 1, 1), end or date(9000, 1, 1)
        zone = self.pack.zone
        ends = (str(start), str(end)) if field.type == "date" else (day_start(start, zone), day_end(end, zone))
        return f"{value} BETWEEN {self.bind(ends[0])} AND {self.bind(ends[1])}"

    def related(self, topic: str, row: str, has: p.Has, alias: str) -> str:
        """FROM and WHERE for the records that `has` relates to one row."""
        theirs, mine = relation(self.pack, topic, has)
        tests = [
            f"{self.value(has.topic, alias, theirs)} = {row}.{quoted(mine)}",
            self.all(has.topic, alias, has.where),
        ]
        if has.after:
            if not (self.pack.topics[topic].dated and self.pack.topics[has.topic].dated):
                raise PlanError(f"`after` needs a time on both {topic} and {has.topic}.")
            later, earlier = f"{alias}.at", f"{row}.at"
            if self.field(topic, "at").type != self.field(has.topic, "at").type:
                later, earlier = (
                    self._day(later, self.field(has.topic, "at")),
                    self._day(earlier, self.field(topic, "at")),
                )
            tests.append(f"{later} > {earlier}")
        return f"FROM {quoted(has.topic)} {alias} WHERE {' AND '.join(tests)}"

    def _has(self, topic: str, row: str, has: p.Has) -> str:
        alias = self.alias()
        theirs, mine = relation(self.pack, topic, has)
        if has.measure and has.bound:
            check_numeric(self.pack, has.topic, has.measure)
            total = f"(SELECT {self.measure(has.topic, alias, has.measure)} {self.related(topic, row, has, alias)})"
            return f"{total} {_operator(has.bound.op)} {self.bind(has.bound.value)}"
        few = row in self._few and theirs in ("id", self.pack.assets.field)
        if has.after or topic == self.pack.assets.topic or few:
            return f"EXISTS (SELECT 1 {self.related(topic, row, has, alias)})"
        # Working out the set once spares a search for each of many rows.
        found = f"SELECT {self.value(has.topic, alias, theirs)} FROM {quoted(has.topic)} {alias}"
        return f"{row}.{quoted(mine)} IN ({found} WHERE {self.all(has.topic, alias, has.where)})"


def _operator(op: str) -> str:
    if op not in p.COMPARISONS:
        raise PlanError(f"{op!r} is not a comparison. Use one of {', '.join(p.COMPARISONS)}.")
    return op
