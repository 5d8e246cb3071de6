"""A plan as chips that can be changed, removed or added, and the plan for the records behind a total."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

from edge_copilot.packs import Field
from edge_copilot.query import plan as p
from edge_copilot.query.describe import Describer, capitalised, outcome_words
from edge_copilot.query.periods import Period
from edge_copilot.query.result import Cell
from edge_copilot.query.session import Session
from edge_copilot.query.stored_values import stored_values

_PERIODS = (
    *("today", "this-week", "last-30-days", "this-month", "previous-month", "last-90-days"),
    *("this-quarter", "previous-quarter", "last-12-months", "this-year", "previous-year"),
)
_EARLIER_YEARS, _MOST_VALUES = 4, 2000
Rebuild = Callable[[p.Condition], p.Plan]


@dataclass(frozen=True)
class Choice:
    """It leads to one of: a plan, more choices, or a plan once a number has been given."""

    label: str
    plan: p.Plan | None = None
    more: Callable[[], list["Choice"]] | None = None
    with_number: Callable[[float], p.Plan] | None = None


class Chips:
    """Use it, and the `more` of its choices, on the session's own thread."""

    def __init__(self, session: Session, plan: p.Plan, today: date) -> None:
        self.session, self.plan, self.today = session, plan, today
        self.topic = session.pack.topic(plan.topic)
        self.words = Describer(session.pack, today, session.name_of)

    def all(self) -> list[Choice]:
        """Every part of the plan has a chip, so that nothing narrows a result unseen."""
        plan = self.plan
        total = capitalised(self.words.measure(plan.topic, plan.measure)) if plan.measure else "List"
        chips = [Choice(capitalised(self.topic.nouns), more=self._topics), Choice(total, more=self._measures)]
        chips += [self._condition_chip("where", index) for index in range(len(plan.where))]
        chips += [self._condition_chip("then", index) for index in range(len(plan.then))]
        chips += [Choice(self._by(g), more=partial(self._groups, index)) for index, g in enumerate(plan.groups)]
        chips += [Choice(label, more=partial(_removal, rest)) for label, rest in self._other_parts()]
        return [*chips, Choice("Add", more=self._additions)]

    def _other_parts(self) -> Iterator[tuple[str, p.Plan]]:
        plan = self.plan
        if plan.latest_per:
            rest = replace(plan, latest_per="", where=plan.where + plan.then, then=())
            yield f"Latest for each {self.words.label(plan.topic, plan.latest_per)}", rest
        if plan.having:
            yield "Total " + " and ".join(f"{b.op} {b.value:,.10g}" for b in plan.having), replace(plan, having=())
        if plan.overall:
            yield f"Overall {plan.overall}", replace(plan, overall="")
        if plan.top:
            yield f"First {plan.top}", replace(plan, top=None)
        if plan.as_of:
            yield f"As of {plan.as_of}", replace(plan, as_of=None)

    def _fields(self, *types: str) -> list[Field]:
        return [field for field in self.topic.fields.values() if field.type in types and not field.hidden]

    def _labels(self) -> list[Field]:
        """The fields that have few enough values to choose among."""
        topics = self.session.pack.topics
        return [
            f for f in self._fields("category", "bool", "id") if f.type != "id" or (f.link and topics[f.link].entity)
        ]

    def _topics(self) -> list[Choice]:
        plan, choices = self.plan, []
        for topic in self.session.pack.topics.values():
            # Another topic's `id` and `outcome` mean something else, though they have the same name.
            shared = (topic.fields.keys() & self.topic.fields.keys()) - {"id", "outcome", "measured", "limit", "due"}
            where = tuple(
                condition
                for condition in plan.where
                if all(getattr(leaf, "field", "").partition(".")[0] in shared for leaf in p.leaves((condition,)))
            )
            groups = tuple(group for group in plan.groups if group.field.partition(".")[0] in shared)
            measure = p.Measure("count") if plan.measure else None
            new = p.Plan(topic.name, where, measure=measure, groups=groups, as_of=plan.as_of)
            # Rules' topics share nouns, so those go by their own names.
            label = topic.name.replace("_", " ") if topic.rule and topic.extends else topic.nouns
            choices.append(Choice(capitalised(label), new))
        return choices

    def _measures(self) -> list[Choice]:
        plan, measures = self.plan, [p.Measure("count")]
        for field in self._fields("number"):
            measures += [
                p.Measure(op, field.name) for op in ("sum", "mean", "max", "min") if field.additive or op != "sum"
            ]
        choices = [Choice("List", p.records_of(plan))]
        for measure in measures:
            new = (
                replace(plan, measure=measure, having=())
                if plan.measure
                else replace(p.records_of(plan), measure=measure)
            )
            choices.append(Choice(capitalised(self.words.measure(plan.topic, measure)), new))
        return choices

    def _by(self, group: p.Group) -> str:
        return f"By {group.bucket or self.words.label(self.plan.topic, group.field)}"

    def _groups(self, index: int) -> list[Choice]:
        plan = self.plan if self.plan.measure else replace(p.records_of(self.plan), measure=p.Measure("count"))
        before, after = plan.groups[:index], plan.groups[index + 1 :]
        if plan.order and plan.order.field:
            plan = replace(plan, order=None, top=None)
        groups = [p.Group(field.name) for field in self._labels()]
        groups += [p.Group("at", bucket) for bucket in p.BUCKETS if self.topic.dated]
        taken = {group.field for group in before + after}
        choices = [
            Choice(self._by(group), replace(plan, groups=(*before, group, *after), visual=""))
            for group in groups
            if group.field not in taken
        ]
        rest = replace(plan, groups=before + after, visual="")
        rest = rest if rest.groups else replace(rest, having=(), overall="", order=None, top=None)
        return [*_removal(rest), *choices] if index < len(plan.groups) else choices

    def _condition_chip(self, clause: str, index: int) -> Choice:
        conditions: tuple[p.Condition, ...] = getattr(self.plan, clause)
        condition = conditions[index]

        def rebuilt(*new: p.Condition) -> p.Plan:
            changed = (*conditions[:index], *new, *conditions[index + 1 :])
            return replace(self.plan, where=changed) if clause == "where" else replace(self.plan, then=changed)

        def choices() -> list[Choice]:
            simple = isinstance(condition, p.Compare | p.OneOf | p.During)
            return _removal(rebuilt()) + (self._values(p.fields_in((condition,))[0], rebuilt) if simple else [])

        return Choice(capitalised(self.words.condition(self.plan.topic, condition)), more=choices)

    def _additions(self) -> list[Choice]:
        def added(condition: p.Condition) -> p.Plan:
            return _narrowed(self.plan, [condition])

        choices = [Choice("Period", more=partial(self._values, "at", added))] if self.topic.dated else []
        if len(self.plan.groups) < 2:
            choices.append(Choice("Grouping", more=partial(self._groups, len(self.plan.groups))))
        for field in (*self._labels(), *self._fields("number")):
            choices.append(Choice(f"Filter by {field.title}", more=partial(self._values, field.name, added)))
        return choices

    def _values(self, path: str, rebuilt: Rebuild) -> list[Choice]:
        pack = self.session.pack
        field = pack.field(self.plan.topic, path)
        if field.type in ("date", "time"):
            years = [str(self.today.year - back) for back in range(2, 2 + _EARLIER_YEARS)]
            periods = [Period(text) for text in (*_PERIODS, *years)]
            return [Choice(capitalised(x.text.replace("-", " ")), rebuilt(p.During(path, x))) for x in periods]
        if field.type == "number":
            unit = f" ({field.unit})" if field.unit else ""
            return [
                Choice(words + unit, with_number=partial(_compared, rebuilt, path, op))
                for op, words in ((">=", "At least"), (">", "More than"), ("<=", "At most"), ("<", "Less than"))
            ]
        owner = pack.field(self.plan.topic, path.rpartition(".")[0]).link if "." in path else self.plan.topic
        named: dict[p.Scalar, str] = {}
        if field.type == "bool":
            named = {True: "Yes", False: "No"}
        elif field.name == "outcome":
            named = {v: capitalised(outcome_words(pack.topics[owner], v)) for v in ("met", "missed", "open", "unknown")}
        elif field.type == "id":
            names = self.session.names.get(field.link or (owner if field.name == "id" else ""), {})
            named = {key: key if name == key else f"{name} ({key})" for key, name in names.items()}
        elif field.type == "category":
            values = stored_values(self.session, owner, field.name)[:_MOST_VALUES]
            named = {value: capitalised(value.replace("_", " ")) for value in values}
        return [Choice(label, rebuilt(p.Compare(path, "=", value))) for value, label in named.items()]


def _removal(rest: p.Plan) -> list[Choice]:
    return [Choice("Remove", rest)]


def _compared(rebuilt: Rebuild, path: str, op: str, number: float) -> p.Plan:
    return rebuilt(p.Compare(path, op, number))


def _narrowed(plan: p.Plan, conditions: Sequence[p.Condition]) -> p.Plan:
    """After `latest per`, so that the rows are fewer and never other ones."""
    if plan.latest_per:
        return replace(plan, then=(*plan.then, *conditions))
    return replace(plan, where=(*plan.where, *conditions))


def records_behind(session: Session, plan: p.Plan, cells: Sequence[Cell]) -> p.Plan:
    """The rows that went into one total. `cells` are its groups' values, or none for all rows."""
    conditions: list[p.Condition] = []
    for group, cell in zip(plan.groups, cells, strict=False):
        if cell is None:
            conditions.append(p.Missing(group.field))
        elif group.bucket == "week":
            sunday = date.fromisoformat(str(cell)) + timedelta(days=6)
            conditions.append(p.During(group.field, Period(f"{cell}..{sunday}")))
        elif group.bucket:
            conditions.append(p.During(group.field, Period(str(cell))))
        else:
            truth = session.pack.field(plan.topic, group.field).type == "bool"
            conditions.append(p.Compare(group.field, "=", bool(cell) if truth else cell))
    show = (plan.measure.field,) if plan.measure and plan.measure.field else ()
    return replace(_narrowed(p.records_of(plan), conditions), show=show, visual="table")
