"""What a message that cannot stand alone takes over from the last plan.

Answered by itself, "cost?" would be the cost of everything, which is the surest way for a follow-up to mislead.
"""

from collections.abc import Iterator
from dataclasses import replace

from edge_copilot.agent.leaning import PERIOD, PLACE, Leaning
from edge_copilot.agent.pointers import Earlier
from edge_copilot.agent.scopes import link_to
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p
from edge_copilot.query.result import MOST_SOURCES

_MEASURING = {"ask", "records", "number", "unit", "total", "field", "entities"}


class Heir:
    def __init__(self, earlier: Earlier, pack: Pack) -> None:
        assert earlier.plan is not None
        self.earlier, self.last, self.pack = earlier, earlier.plan, pack

    def _family(self, topic: str, condition: p.Condition) -> str:
        """Conditions of one family take each other's place. One that excludes only adds to them."""
        leaf = next(p.leaves((condition,)))
        if isinstance(leaf, p.Has):
            return f"has {leaf.topic}"
        field = p.fields_in((leaf,))[0]
        link = topic if field == "id" else self.pack.field(topic, field).link
        placed = link and self.pack.topics[link].entity and link != self.pack.people
        name = PERIOD if isinstance(leaf, p.During) and field == "at" else PLACE if placed else field
        if isinstance(condition, p.Not) or (isinstance(condition, p.Compare) and condition.op == "!="):
            return f"not {condition}" if name in (PLACE, PERIOD) else name
        return f"{name} {condition.op[0]}" if isinstance(condition, p.Compare) and condition.op[0] in "<>" else name

    def lifting(self, lifted: set[str]) -> p.Plan | None:
        kept = tuple(c for c in self.last.where if self._family(self.last.topic, c) not in lifted)
        return replace(self.last, where=kept) if kept != self.last.where else None

    def _conditions(self) -> tuple[p.Condition, ...]:
        """What picks out the records of the last answer."""
        last, ids = self.last, self.earlier.members
        if last.groups and (last.top or last.having) and self.earlier.picked:
            return (*last.where, p.OneOf(last.groups[0].field, self.earlier.picked))
        if not last.groups and (last.top or last.latest_per):
            return (p.OneOf("id", ids[last.topic]),)
        return last.where

    def _kin(self, plan: p.Plan) -> str:
        """The narrower of the two topics, where one extends the other."""
        first, second = self.last.topic, plan.topic
        return first if second in self.pack.lineage(first) else second if first in self.pack.lineage(second) else ""

    def spelt_out(self, plan: p.Plan) -> p.Plan:
        """With the last plan's conditions for the list of its records, so that a later "and in 2025?" can work."""
        ids = self.earlier.members.get(self.last.topic, ())
        own = (p.OneOf("id", ids), p.InResult("id", self.earlier.result_id), p.InPlan("id", p.records_of(self.last)))
        plain = not (self.last.top or self.last.latest_per or self.last.having or self.last.as_of)
        if not (plain and self._kin(plan) and self.pack.topics[plan.topic].dated):
            return plan
        where = [each for condition in plan.where for each in (self.last.where if condition in own else (condition,))]
        return (
            plan
            if tuple(where) == plan.where
            else replace(plan, topic=self._kin(plan), where=tuple(dict.fromkeys(where)))
        )

    def rebased(self, plan: p.Plan, worded: p.Plan, slots: frozenset[str]) -> p.Plan:
        """With what "top 5" or "the max" changed in the last plan, and not in its words, whose plan is `worded`."""
        last = self.last
        if not (plan.topic == worded.topic == last.topic and plan.measure and worded.measure and last.measure):
            return plan
        if not slots & {"total", "ask"} and plan.measure.field and plan.measure.op == worded.measure.op:
            fits = last.measure.op != "sum" or self.pack.field(plan.topic, plan.measure.field).additive
            if fits and last.measure.field and last.measure.field == worded.measure.field:
                plan = replace(plan, measure=replace(plan.measure, op=last.measure.op))
        ranking = (worded.groups, worded.order, worded.top)
        if not slots & {"rank", "sort", "quantity", "by"} and (plan.groups, plan.order, plan.top) == ranking:
            plan = replace(plan, groups=last.groups, order=last.order, top=last.top)
        return plan

    def continued(self, plan: p.Plan, slots: frozenset[str], lifted: set[str]) -> p.Plan:
        """The last question with a fragment worked into its words: what those words no longer hold is put back."""
        if plan.topic != self.last.topic:
            return plan
        # Its words may still name a list of records that the last plan has spelt out.
        listed = [c for c in plan.where if isinstance(c, p.OneOf | p.InResult) and c.field == "id"]
        if self.pack.topics[plan.topic].dated and PLACE not in slots:
            plan = replace(plan, where=tuple(c for c in plan.where if c not in listed or c in self.last.where))
        spoken = {self._family(plan.topic, c) for c in plan.where} | lifted | (slots & {PLACE, PERIOD})
        kept = [c for c in self.last.where if self._family(plan.topic, c) not in spoken and not isinstance(c, p.Has)]
        return self._shaped(replace(plan, where=(*plan.where, *kept)), slots)

    def _shaped(self, plan: p.Plan, slots: frozenset[str]) -> p.Plan:
        """With the parts of the last plan's shape that the follow-up did not speak of."""
        last = self.last
        if "list" in slots and not (last.groups or self.pack.topics[plan.topic].mass):
            return replace(plan, measure=None)
        if slots & _MEASURING:
            regrouped = "instead" in slots and plan.measure and not plan.groups
            return replace(plan, groups=last.groups) if regrouped else plan
        if slots & {"by", "split", "trend", "versus"} or ("visual" in slots and plan.groups and not last.groups):
            return replace(plan, measure=last.measure) if plan.measure and last.measure else plan
        plan = replace(plan, measure=last.measure, groups=last.groups, overall=last.overall, show=last.show)
        if slots & {"rank", "newest", "sort", "by_date", "quantity"}:
            return plan
        return replace(
            plan,
            order=last.order,
            top=last.top,
            visual=plan.visual if "visual" in slots else last.visual,
            having=last.having,
        )

    def narrowed(self, plan: p.Plan, leaning: Leaning, slots: frozenset[str]) -> p.Plan | None:
        """A plan that was read alone, about the last answer's records. None if the two can't be joined."""
        if "id" in p.fields_in(plan.where):
            return plan
        # Read alone, "the northern ones" are assets. Here they are the last records.
        own = set(p.fields_in(plan.where)) <= set(self.pack.topics[self.last.topic].fields)
        plain = plan.measure in (None, p.Measure("count"))
        if leaning.says("ones") and not leaning.nouns and plan.where and own and plain and not self._kin(plan):
            plan = p.Plan(self.last.topic, plan.where, measure=plan.measure)
        if topic := self._kin(plan):
            spoken = {self._family(topic, c) for c in plan.where} | leaning.lifted
            # "The April one" is among the last records, where "and in April" leaves them.
            kept = [c for c in self._conditions() if leaning.definite or self._family(topic, c) not in spoken]
            plan = replace(plan, topic=topic, where=tuple(dict.fromkeys([*kept, *plan.where])))
            # After a total of money, "what share was urgent?" is a share of that money.
            summed = self.last.measure.field if self.last.measure and self.last.measure.op == "sum" else ""
            if plan.measure and plan.measure.op == "share" and not (plan.measure.field or leaning.nouns):
                plan = replace(plan, measure=replace(plan.measure, field=summed))
            if leaning.swaps:
                wanted = p.Measure("sum", plan.show[0]) if self._adds_up(plan) else plan.measure
                return self._shaped(
                    replace(plan, measure=wanted, show=() if wanted else plan.show), slots | {"instead"}
                )
            return self._shaped(plan, slots - {"records"}) if "ask" not in slots else plan
        return self._linked(plan, leaning)

    def _adds_up(self, plan: p.Plan) -> bool:
        """Whether it lists one amount that the last plan's groups can total."""
        listing = not plan.measure and len(plan.show) == 1
        return bool(listing and self.last.groups and self.pack.field(plan.topic, plan.show[0]).additive)

    def _found_through(self, topic: str) -> Iterator[p.Condition]:
        """What picked out the records of a topic by which the last answer's things were found."""
        for each in self.last.where:
            if (
                isinstance(each, p.InPlan)
                and each.plan.topic == topic
                and each.plan.groups
                and not each.plan.latest_per
            ):
                yield from each.plan.where
            elif isinstance(each, p.Has) and each.topic == topic:
                yield from each.where

    def _linked(self, plan: p.Plan, leaning: Leaning) -> p.Plan | None:
        """The things that the last records belong to, or the records of another topic that belong with them."""
        last, pack, ids = self.last, self.pack, self.earlier.members
        topic, before = pack.topics[plan.topic], pack.topics[last.topic]
        if leaning.says("both") and not leaning.points:
            return None
        if topic.entity and (link := link_to(pack, before, topic.name)):
            inner = p.Plan(last.topic, self._conditions(), measure=p.Measure("count"), groups=(p.Group(link),))
            return replace(plan, where=(p.InPlan("id", inner), *plan.where))
        spoken = {self._family(plan.topic, c) for c in plan.where} | leaning.lifted
        # After "who did that job?", "what was the cause?" goes back to the job.
        if before.entity and not leaning.points and (leaning.definite or not leaning.nouns):
            kept = [c for c in self._found_through(plan.topic) if self._family(plan.topic, c) not in spoken]
            plan = replace(plan, where=(*kept, *plan.where))
        for field in topic.fields.values():
            if field.link in pack.lineage(last.topic) and (before.entity or leaning.definite or leaning.points):
                named = any(field.name in p.fields_in((condition,)) for condition in plan.where)
                theirs: p.Condition = p.OneOf(field.name, ids[last.topic])
                if len(ids[last.topic]) >= MOST_SOURCES and last.measure and not (last.top or last.having):
                    if last.as_of:
                        return None
                    theirs = p.InPlan(field.name, p.records_of(last))
                return plan if named else replace(plan, where=(*plan.where, theirs))
        if leaning.definite or last.top or before.entity:
            return None
        shared = [c for c in last.where if self._family(last.topic, c) in {PLACE, PERIOD} - spoken]
        fits = all(name.partition(".")[0] in topic.fields for name in p.fields_in(tuple(shared)))
        return replace(plan, where=(*plan.where, *shared)) if fits else None
