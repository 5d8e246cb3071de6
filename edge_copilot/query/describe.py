"""A plan in plain words."""

from collections.abc import Callable
from datetime import date

from edge_copilot.datafiles import wording
from edge_copilot.formatting import format_number
from edge_copilot.packs import Field, Pack, Topic
from edge_copilot.query import plan as p
from edge_copilot.query.periods import Period

WORDS = wording(__package__, "english.toml")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: list[str], joiner: str = "and", most: int = 12) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, topic: Topic) -> str:
    return f"{count:,} {topic.noun if count == 1 else topic.nouns}"


def outcome_words(topic: Topic, outcome: object) -> str:
    own = {"met": topic.rule.met, "missed": topic.rule.missed} if topic.rule else {}
    return str((WORDS["outcomes"] | own).get(outcome, outcome))


class Describer:
    def __init__(self, pack: Pack, today: date, name_of: Callable[[str, str], str]) -> None:
        self.pack, self.today, self.name_of = pack, today, name_of

    def reading(self, plan: p.Plan) -> str:
        parts = [self.title(plan, whole=True)]
        if plan.having:
            unit = self.unit(plan.topic, plan.measure)
            parts.append("where the total " + " and ".join(self._bound(bound, unit) for bound in plan.having))
        if plan.order:
            parts.append(self._order(plan, plan.order))
        elif plan.top:
            parts.append(f"the first {plan.top}")
        if plan.as_of:
            parts.append(f"as of {plan.as_of}")
        return ", ".join(parts)

    def title(self, plan: p.Plan, *, whole: bool = False) -> str:
        nouns = self.pack.topics[plan.topic].nouns
        narrowing = self.narrowing(plan) if whole else ""
        if not plan.measure:
            return capitalised(nouns + narrowing)
        measure = self.measure(plan.topic, plan.measure)
        groups = " and ".join(group.bucket or self.label(plan.topic, group.field) for group in plan.groups)
        if plan.overall:
            measure, groups = WORDS["overall"][plan.overall].format(measure=measure, group=groups), ""
        plain_count = plan.measure.op == "count" and not plan.overall
        scope = narrowing if plain_count or not whole else f", for {'' if narrowing else 'all '}{nouns}{narrowing}"
        return capitalised(f"{measure}{scope}{',' if scope and groups else ''}{' by ' if groups else ''}{groups}")

    def narrowing(self, plan: p.Plan) -> str:
        text = f" where {self.all(plan.topic, plan.where)}" if plan.where else ""
        if plan.latest_per:
            text += f", taking the latest for each {self.label(plan.topic, plan.latest_per)}"
        return text + (f", where {self.all(plan.topic, plan.then)}" if plan.then else "")

    def _order(self, plan: p.Plan, order: p.Order) -> str:
        dated = order.field and self.pack.field(plan.topic, order.field).type in ("date", "time")
        way = (("earliest", "latest") if dated else ("lowest", "highest"))[order.descending]
        by = f" by {self.label(plan.topic, order.field)}" if order.field and order.field != "at" else ""
        return f"{way} first{by}" if not plan.top else f"the {f'{plan.top} ' if plan.top > 1 else ''}{way}{by}"

    def label(self, topic: str, path: str) -> str:
        name, _, rest = path.partition(".")
        field = self.pack.field(topic, name)
        return f"{field.title}'s {self.label(field.link, rest)}" if rest else field.title

    def unit(self, topic: str, measure: p.Measure | None) -> str:
        if not measure or measure.op in ("count", "distinct"):
            return ""
        return "%" if measure.op == "share" else self.pack.field(topic, measure.field).unit

    def measure(self, topic: str, measure: p.Measure) -> str:
        link = self.pack.field(topic, measure.field).link if measure.field else ""
        special = {"distinct": link and "distinct_link", "share": measure.field and "share_of_total"}
        template: str = WORDS["measures"][special.get(measure.op) or measure.op]
        return template.format(
            nouns=self.pack.topics[topic].nouns,
            field=self.label(topic, measure.field) if measure.field else "",
            linked=self.pack.topics[link].nouns if link else "",
            where=self.all(topic, measure.where),
        )

    def period(self, period: Period) -> str:
        start, end = period.days(self.today)
        if start and end:
            if period.text[:4].isdigit() and ".." not in period.text:
                return f"{'on' if start == end else 'in'} {period.text}"
            return f"on {start}" if start == end else f"from {start} to {end}"
        return f"on or after {start}" if start else f"on or before {end}"

    def all(self, topic: str, conditions: tuple[p.Condition, ...]) -> str:
        return " and ".join(self.condition(topic, condition) for condition in conditions)

    def _value(self, topic: str, field: Field, value: p.Scalar) -> str:
        if field.name == "outcome":
            return outcome_words(self.pack.topics[topic], value)
        if field.type == "number" and not isinstance(value, str):
            return format_number(value, field.unit)
        if field.link and field.link == self.pack.people:
            return self.name_of(field.link, str(value))
        return str(value).replace("_", " ") if field.type == "category" else str(value)

    def _bound(self, bound: p.Bound, unit: str) -> str:
        return f"{WORDS['operators'][bound.op]} {format_number(bound.value, unit)}"

    def condition(self, topic: str, condition: p.Condition, negated: bool = False) -> str:
        no = "not " if negated else ""
        match condition:
            case p.Not(inner):
                return self.condition(topic, inner, not negated)
            case p.AnyOf(options):
                return f"{no}({' or '.join(self.condition(topic, option) for option in options)})"
            case p.AllOf(conditions):
                return f"{no}({self.all(topic, conditions)})"
            case p.Has():
                return self._has(condition, negated)
        field, label = self.pack.field(topic, condition.field), self.label(topic, condition.field)
        or_missing = " (or is missing)" if negated and condition.field not in ("id", "at") else ""
        match condition:
            case p.Missing():
                return f"{label} is {'' if negated else 'not '}on record"
            case p.Matches(_, text):
                return f"the {label} {'does not mention' if negated else 'mentions'} “{text}”"
            case p.During(_, period):
                return f"{no}{label} {self.period(period)}{or_missing}"
            case p.Compare(_, "=", bool(value)):
                return f"{no}{'' if value else 'not '}{label}{or_missing}".removeprefix("not not ")
            case p.Compare(_, op, value) if field.type in ("date", "time"):
                return f"{no}{label} {WORDS['dates'][op]} {value}{or_missing}"
            case p.Compare(_, op, value):
                verb = WORDS["operators"][op].replace("is", f"is {no}".strip(), 1)
                return f"{label} {verb} {self._value(topic, field, value)}{or_missing}"
            case p.OneOf(_, values):
                said = listed([self._value(topic, field, value) for value in values], "or") or "one of none"
                return f"{label} is {no}{said}{or_missing}"
            case p.InPlan(_, plan):
                return f"{label} is {no}among ({self.reading(plan)})"
            case p.InResult(_, result_id):
                return f"{label} is {no}in the result {result_id}"

    def _has(self, has: p.Has, negated: bool) -> str:
        nouns = self.pack.topics[has.topic].nouns
        which = f"{'later ' if has.after else ''}{nouns}" + (
            f" ({self.all(has.topic, has.where)})" if has.where else ""
        )
        place = f" at the same {has.via}" if has.via == self.pack.assets.field else ""
        if has.measure and has.bound:
            bound = self._bound(has.bound, self.unit(has.topic, has.measure))
            return f"{'not ' if negated else ''}the {self.measure(has.topic, has.measure)} {bound}, over its {which}"
        return f"there are {'no ' if negated else ''}{which}{place}"
