"""Follow-ups that keep the records of the last plan and change what is made of them: "which is highest?", "list them".

They change the plan and not the question's words, which could then be read as another measure.
"""

from dataclasses import replace

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.pointers import POINTERS, after_opening
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Field, Pack
from edge_copilot.query import plan as p

_QUIET = ("filler", "join", "only", "times", "now")
_SHAPING = (
    "which",
    "who",
    "list",
    "count",
    "much",
    "total",
    "rank",
    "sort",
    "quantity",
    "visual",
    "by",
    "ungroup",
    "reverse",
)
_DIRECTIONS = {"most": "most", "more": "most", "least": "least", "less": "least", "fewer": "least"}
_ORDERED = ("number", "date", "time")


class Reshaper:
    def __init__(self, linked: Linked, plan: p.Plan, pack: Pack) -> None:
        self.plan, self.pack, self.topic = plan, pack, pack.topics[plan.topic]
        self.words = {token.word for token in linked.tokens}
        marks = [(mark.start, mark.sense.kind) for mark in POINTERS.marks(linked.tokens)]
        opening = after_opening(linked)
        self.continues = bool(opening)
        self.points = bool(marks) or not self.words.isdisjoint(ENGLISH["stand_ins"].split())
        self.senses = [
            self._own_sense(linked, span.start, span.end) or span.sense
            for span in linked.likeliest()
            if span.end > opening and span.sense.kind not in _QUIET
        ]
        # "The average per job" is the average of the jobs, and no grouping.
        if len(self.senses) == 3 and self.senses[0].role == "mean" and self.senses[1].kind in ("by", "each"):
            own = self.senses[2].kind == "topic" and self.senses[2].topic == plan.topic
            self.senses = self.senses[:1] if own else self.senses
        self.kinds = {sense.kind for sense in self.senses}

    def _own_sense(self, linked: Linked, start: int, end: int) -> Sense | None:
        """Of the senses of some words, one that the plan has a place for."""
        senses = sorted((s.sense for s in linked.spans if (s.start, s.end) == (start, end)), key=lambda s: s.cost)
        ranks = [sense for sense in senses if sense.kind == "rank" and self.plan.groups]
        return next(iter(ranks + [s for s in senses if self._names_group(s) or self._field(s)]), None)

    def _field(self, sense: Sense) -> Field | None:
        mine = sense.kind == "field" and sense.topic in self.pack.lineage(self.plan.topic)
        field = self.topic.fields[sense.field] if mine else None
        return field if field and field.type in _ORDERED else None

    def _names_group(self, sense: Sense) -> bool:
        return any(
            group.bucket == sense.role
            if sense.kind == "bucket"
            else self.pack.field(self.plan.topic, group.field).link == sense.topic
            if sense.kind == "topic"
            else sense.kind == "field" and not group.bucket and group.field.endswith(sense.field)
            for group in self.plan.groups
        )

    def reshaped(self) -> p.Plan | None:
        named = [sense for sense in self.senses if sense.kind not in _SHAPING and not self._names_group(sense)]
        fields = [self._field(sense) for sense in named]
        # With a noun of its own and nothing that points back, it is a new question.
        alone = any(not sense.role for sense in named) and not self.points
        if not self.senses or alone or None in fields or len(set(map(id, fields))) > 1 or self.plan.overall:
            return None
        field = fields[0] if fields else None
        directions = {_DIRECTIONS[s.role] for s in self.senses if s.role in _DIRECTIONS}
        if "reverse" in self.kinds:
            order = self.plan.order
            return replace(self.plan, order=replace(order, descending=not order.descending)) if order else None
        if self.kinds <= {"quantity", "list"} and "quantity" in self.kinds:
            return self._with_number([sense for sense in self.senses if sense.kind == "quantity"])
        if directions or "sort" in self.kinds:
            plan = self._ranked(field, directions == {"least"}) if len(directions) < 2 else None
        elif self.kinds & {"quantity", "by", "who"} or self.plan.top or any(map(self._names_group, self.senses)):
            plan = None
        else:
            plan = self._ungrouped(field) if self.plan.groups else self._measured(field)
        visual = next((sense.role for sense in self.senses if sense.kind == "visual"), "")
        return plan and replace(plan, visual=visual or (plan.visual if "sort" in self.kinds else ""))

    def _with_number(self, numbers: list[Sense]) -> p.Plan | None:
        """A number alone takes the place of the plan's only one: how many it ranks, or a bound."""
        plan, number = self.plan, numbers[0].number
        bounds = [
            c for c in plan.where if isinstance(c, p.Compare) and c.op[0] in "<>" and not isinstance(c.value, str)
        ]
        if len(numbers) > 1 or len(bounds) + len(plan.having) + bool(plan.top) != 1:
            return None
        if plan.top:
            return replace(plan, top=number) if isinstance(number, int) and number > 0 and not numbers[0].unit else None
        if plan.having:
            return None if numbers[0].unit else replace(plan, having=(replace(plan.having[0], value=number),))
        if numbers[0].unit not in ("", self.pack.field(plan.topic, bounds[0].field).unit):
            return None
        return replace(plan, where=tuple(replace(c, value=number) if c is bounds[0] else c for c in plan.where))

    def _ranked(self, field: Field | None, least: bool) -> p.Plan | None:
        plan = self.plan
        numbers = [sense for sense in self.senses if sense.kind == "quantity"]
        if self.kinds & {"total", "ungroup"} or any(n.unit or not isinstance(n.number, int) for n in numbers):
            return None
        measured = plan.measure.field if plan.measure else ""
        if plan.groups:
            if (field and field.name != measured) or (
                "sort" in self.kinds and any(map(self._names_group, self.senses))
            ):
                return None
            order = p.Order(descending=not least)
        else:
            usual = plan.order.field if plan.order and plan.order.field != "at" else measured or self.topic.amount
            # "Max?" after an average asks for a number.
            if measured and not field and self.words & set(ENGLISH["extremes"].split()) and not self.topic.mass:
                return replace(plan, measure=p.Measure("min" if least else "max", measured))
            if self.topic.mass or not (field or usual) or self.kinds & {"who", "count"}:
                return None
            order = p.Order(field.name if field else usual, not least)
            plan = replace(plan, measure=None, show=tuple(dict.fromkeys([*plan.show, order.field])))
        # After a top three, "the lowest" is the last of those, where "and the lowest" starts again.
        if plan.top and plan.order != order and (not self.continues if plan.top > 1 else "sort" in self.kinds):
            return None
        top = int(numbers[0].number) if numbers else plan.top if "sort" in self.kinds or "ones" in self.words else 1
        return replace(plan, order=order, top=top) if top is None or top > 0 else None

    def _ungrouped(self, field: Field | None) -> p.Plan | None:
        plan = self.plan
        summed = {sense.role for sense in self.senses if sense.kind == "total"} == {"sum"}
        adds_up = plan.measure is not None and plan.measure.op in ("count", "sum") and not field
        if not self.words.isdisjoint(ENGLISH["swapping"].split()) and "ungroup" not in self.kinds:
            measure = p.Measure("count") if "count" in self.kinds and not field else None
            totals = [sense.role for sense in self.senses if sense.kind == "total"]
            if totals and not field and not measure and plan.measure and plan.measure.field and not self.topic.mass:
                field = self.pack.field(plan.topic, plan.measure.field)
            if field and field.type == "number" and (totals or field.additive):
                measure = p.Measure(next(iter(totals), "sum"), field.name)
            return replace(plan, measure=measure, having=()) if measure else None
        if plan.having or not ("ungroup" in self.kinds or (summed and adds_up)):
            return None
        return replace(plan, groups=(), order=None)

    def _measured(self, field: Field | None) -> p.Plan | None:
        plan = self.plan
        totals = [sense.role for sense in self.senses if sense.kind == "total"]
        if plan.measure and plan.measure.op in ("share", "distinct"):
            return None
        if not field and not totals and self.kinds & {"which", "list"} and self.kinds <= {"which", "list", "visual"}:
            drawn = "visual" in self.kinds
            return replace(plan, measure=None) if plan.measure and not (self.topic.mass or drawn) else None
        bare = replace(plan, show=(), order=None)
        if "count" in self.kinds:
            counts = not field and totals in ([], ["sum"]) and not self.topic.mass
            return replace(bare, measure=p.Measure("count")) if counts else None
        name = field.name if field else (plan.measure.field if plan.measure else "") or self.topic.amount
        if not name or len(totals) != 1 or (declared := self.pack.field(plan.topic, name)).type != "number":
            return None
        # After a count, a bare "total" may be that count or the records' amount.
        unclear = not field and plan.measure is not None and not plan.measure.field
        fits = (totals[0] != "sum" or declared.additive) and not unclear and not self.topic.mass
        return replace(bare, measure=p.Measure(totals[0], name)) if fits else None
