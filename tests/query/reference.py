"""What a plan means, in plain Python and with no SQL."""

import operator
import statistics
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from query.plans import EARLIER, FIELDS, LINKS, PERIODS

from edge_copilot.query import plan as p
from edge_copilot.words import stems

ZONE = ZoneInfo("Pacific/Auckland")
OPERATORS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
TOTALS = {"mean": statistics.fmean, "median": statistics.median, "min": min, "max": max, "sum": sum}
# How one topic's rows are related to another's: the field of theirs, and the field of mine that it equals.
USUAL = {
    ("bridges", "surveys"): ("bridge", "id"),
    ("bridges", "repairs"): ("bridge", "id"),
    ("surveys", "repairs"): ("survey", "id"),
    ("surveys", "bridges"): ("id", "bridge"),
    ("repairs", "bridges"): ("id", "bridge"),
    ("repairs", "surveys"): ("id", "survey"),
}


def instant(text):
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or ZONE).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day(text):
    return text if len(text) == 10 else str(datetime.fromisoformat(text).astimezone(ZONE).date())


def bucket(text, size):
    at = datetime.fromisoformat(day(text)).date()
    monday, quarter = at - timedelta(at.weekday()), f"{at.year}-Q{(at.month + 2) // 3}"
    return str({"day": at, "week": monday, "month": f"{at:%Y-%m}", "quarter": quarter, "year": at.year}[size])


def compare(value, op, wanted, kind):
    if kind in ("date", "time"):
        value, wanted = (value, instant(wanted)) if "T" in wanted else (day(value), wanted)
    elif kind in ("text", "category"):
        value, wanted = value.lower(), wanted.lower()
    return OPERATORS[op](value, wanted)


def nulls_last(values):
    return [(value is None, value) for value in values]


class Reference:
    def __init__(self, bridges, surveys, repairs, today):
        designs = {bridge["code"]: bridge["design"] for bridge in bridges}
        timed = {
            "surveys": [s | {"at": instant(s["when"]), "crack": s["crack_mm"]} for s in surveys],
            "repairs": [r | {"at": r["day"]} for r in repairs],
        }
        self.rows = {"bridges": [b | {"id": b["code"], "span": b["span_m"]} for b in bridges]} | {
            topic: [
                r | {"id": r["ref"], "design": designs.get(r["bridge"])} for r in rows if day(r["at"]) <= str(today)
            ]
            for topic, rows in timed.items()
        }

    def owner(self, row, path):
        """The record that has the path's last field, or None where a link leads nowhere."""
        for link in path.split(".")[:-1]:
            row = row and next((other for other in self.rows[LINKS[link]] if other["id"] == row[link]), None)
        return row

    def value(self, row, path):
        owner = self.owner(row, path)
        return owner[path.rpartition(".")[2]] if owner else None

    def keep(self, topic, rows, conditions):
        return [row for row in rows if all(self.holds(topic, row, condition) for condition in conditions)]

    def holds(self, topic, row, condition):
        match condition:
            case p.Not(inner):
                return not self.holds(topic, row, inner)
            case p.AnyOf(options):
                return any(self.holds(topic, row, option) for option in options)
            case p.AllOf(conditions):
                return bool(self.keep(topic, [row], conditions))
            case p.Has():
                return self.has(topic, row, condition)
        value, kind = self.value(row, condition.field), FIELDS[topic][condition.field]
        if value is None or isinstance(condition, p.Missing):
            return value is None and isinstance(condition, p.Missing)
        match condition:
            case p.Compare(_, op, wanted):
                return compare(value, op, wanted, kind)
            case p.OneOf(_, values):
                return any(compare(value, "=", wanted, kind) for wanted in values)
            case p.During(_, period):
                return PERIODS[period.text][0] <= day(value) <= PERIODS[period.text][1]
            case p.Matches(_, text):
                return any(set(stems(text)) <= set(stems(passage)) for passage in value.split("\n\n"))
            case p.InResult(_, result_id):
                return value in EARLIER[result_id]
            case p.InPlan(_, plan):
                return value in [cells[0] for cells in self.run(plan)[0]]

    def has(self, topic, row, has):
        by_bridge = topic != "bridges" and (has.via or has.after or has.topic == topic)
        theirs, mine = ("bridge", "bridge") if by_bridge else USUAL[topic, has.topic]
        rows = [other for other in self.rows[has.topic] if row[mine] is not None and other[theirs] == row[mine]]
        if has.after:
            # A record with only a date is compared by day.
            same_kind = FIELDS[topic]["at"] == FIELDS[has.topic]["at"]
            rows = [r for r in rows if (r["at"] > row["at"] if same_kind else day(r["at"]) > day(row["at"]))]
        rows = self.keep(has.topic, rows, has.where)
        return self.within(self.total(has.topic, rows, has.measure), [has.bound]) if has.measure else bool(rows)

    def within(self, total, bounds):
        return all(total is not None and OPERATORS[bound.op](total, bound.value) for bound in bounds)

    def total(self, topic, rows, measure):
        if measure.op == "count" or (measure.op == "sum" and not rows):
            return len(rows)
        if measure.op == "share":
            amount = p.Measure("sum", measure.field) if measure.field else p.Measure("count")
            part, whole = (self.total(topic, some, amount) for some in (self.keep(topic, rows, measure.where), rows))
            return 100 * (part or 0) / whole if whole else None
        values = [value for row in rows if (value := self.value(row, measure.field)) is not None]
        return len(set(values)) if measure.op == "distinct" else TOTALS[measure.op](values) if values else None

    def run(self, plan):
        """The rows, as an id or as groups and their total, and the ids of the records behind them."""
        rows = self.keep(plan.topic, self.rows[plan.topic], plan.where)
        rows.sort(key=lambda row: (row.get("at"), row["id"]) if "at" in row else row["id"])
        if plan.latest_per:
            latest = {self.value(row, plan.latest_per): row["id"] for row in rows}
            rows = self.keep(plan.topic, [row for row in rows if row["id"] in latest.values()], plan.then)
        if plan.measure:
            lines = self.totals(plan, rows)
        else:
            lines = [([row["id"]], plan.order and self.value(row, plan.order.field), [row]) for row in rows]
        if plan.order:
            ranked = sorted(
                (line for line in lines if line[1] is not None),
                key=operator.itemgetter(1),
                reverse=plan.order.descending,
            )
            lines = ranked if plan.top else ranked + [line for line in lines if line[1] is None]
        if plan.top:
            last = [line[1] for line in lines[plan.top - 1 : plan.top] if plan.order]
            lines = lines[: plan.top] + [line for line in lines[plan.top :] if line[1] in last]
        sources = sorted(row["id"] for line in lines for row in line[2])
        if plan.overall:
            totals = [line[0][-1] for line in lines if line[0][-1] is not None]
            return [
                [len(totals) if plan.overall == "count" else TOTALS[plan.overall](totals) if totals else None]
            ], sources
        return [line[0] for line in lines], sources

    def totals(self, plan, rows):
        groups = {} if plan.groups else {(): []}
        for row in rows:
            values = ((self.value(row, group.field), group.bucket) for group in plan.groups)
            key = tuple(bucket(value, size) if size and value else value for value, size in values)
            groups.setdefault(key, []).append(row)
        names = [*(group.field for group in plan.groups), ""]
        lines = [
            ([*key, self.total(plan.topic, groups[key], plan.measure)], groups[key])
            for key in sorted(groups, key=nulls_last)
        ]
        return [
            (cells, plan.order and cells[names.index(plan.order.field)], members)
            for cells, members in lines
            if self.within(cells[-1], plan.having)
        ]
