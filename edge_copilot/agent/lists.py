"""Plans that list records: all that fit, the highest, or the latest."""

from dataclasses import replace

from edge_copilot.agent.conditions import Said, bare
from edge_copilot.agent.draft import Draft
from edge_copilot.agent.mentions import Mention, Unread
from edge_copilot.agent.scopes import link_to
from edge_copilot.agent.subject import phrase_of
from edge_copilot.query import plan as p


class Lists(Draft):
    def _shown(self) -> list[str]:
        shown = [path for item, path in self.paths.items() if not item.rank or self._type(item) == "number"]
        self.request.cost += sum(0.3 for item in self.paths if item not in (self.subject.head, self.subject.measure))
        worded = (self.pack.field(self.topic.name, path).type in ("text", "category") for path in shown)
        named = not self.pack.people and any(worded)
        if "who" in self.flags and not named and not any(self.pack.field(self.topic.name, path).link for path in shown):
            shown += [link for link in [self._person()] if link != "id"]
        if "when" in self.flags and not any(
            self.pack.field(self.topic.name, path).type in ("date", "time") for path in shown
        ):
            if not self.topic.dated:
                raise Unread("when")
            shown.append("at")
        if self.topic.text in self.topic.show and not self.topic.amount and self.subject.measure is None:
            shown.append(self.topic.text)
        if "why" in self.flags:
            shown += [field.name for field in self.topic.fields.values() if field.explains]
        if "place" in self.flags and self.topic.entity and not self.request.visual:
            shown += [field.name for field in self.topic.fields.values() if field.type in ("lat", "lon")]
        return list(dict.fromkeys(shown))

    def _list(self, plan: p.Plan) -> p.Plan:
        request, measure, head = self.request, self.subject.measure, self.subject.head
        if self.scopes.root.totals:
            raise Unread(self.scopes.root.totals[0][2].text)
        # "How many …" is never answered with a list of many things.
        many = "many" in self.flags and self.pack.inferred and not (self._one_asset() or request.direction)
        if ("count" in self.flags or (many and "each" not in self.flags)) and not self._singled_out():
            raise Unread("count")
        shown = self._shown()
        if self._singled_out() and not (head and head.asked and self._is_record(head) and head.plural):
            plan, shown = self._asked_of(plan, shown)
        if self.topic.entity and not self.topic.card and not shown and head is None:
            return self._assets_of(plan)
        ranked = self.paths.get(measure, "") if measure and (request.direction or "sort" in self.flags) else ""
        if (request.direction and not ranked) or (request.limit and not ranked):
            raise Unread()
        if ranked:
            several = head and head.plural and head.kind not in ("set", "field") and "one" not in self.flags
            top = request.limit or (None if "sort" in self.flags or several else 1)
            plan = replace(plan, order=p.Order(ranked, request.direction != "least"), top=top)
        elif request.by_date:
            plan = replace(plan, order=p.Order("at", request.by_date == "most"))
        elif self._readings() and not any(item.kind == "period" for item in self.items) and not self._singled_out():
            plan = self._current(plan)
        if measure in self.paths and "much" in self.flags and not (self._singled_out() or ranked):
            plan = replace(plan, where=(*plan.where, p.Not(p.Missing(self.paths[measure]))))
        return replace(plan, show=tuple(shown))

    def _current(self, plan: p.Plan) -> p.Plan:
        """A measurement with no period is the latest one, unless its history is asked for."""
        head = self.subject.head
        over_time = (
            self.flags & {"trend", "ever", "drawn", "list"}
            or (head and head.plural and self._is_record(head))
            or self.topic.extends
        )
        history = over_time and "now" not in self.flags
        return (
            plan
            if history or self.pack.assets.field not in self.topic.fields or not self.topic.dated
            else replace(plan, latest_per=self.thing)
        )

    def _asked_of(self, plan: p.Plan, shown: list[str]) -> tuple[p.Plan, list[str]]:
        """To ask whether a named thing is so is to ask how it is."""
        tests = [
            c
            for c, item in self.said
            if (item.kind == "filter" and not (isinstance(c, p.Matches) and item.sense.role != "noun"))
            or (item.kind in ("field", "entity") and not self.topic.entity and getattr(c, "field", "id") != "id")
        ]
        names = p.fields_in(tuple(tests))
        card = self.topic.card
        if card and (
            (not names and not shown and len(plan.where) == 1)
            or "why" in self.flags
            or any(card in (name, *self.pack.field(plan.topic, name).brings) for name in names)
        ):
            names = [card, *(name for name in names if self.pack.field(plan.topic, name).type != "bool")]
        if tests:
            self.flags.discard("yes_no")
        return replace(plan, where=tuple(c for c in plan.where if c not in tests)), list(
            dict.fromkeys([*shown, *names])
        )

    def _assets_of(self, plan: p.Plan) -> p.Plan:
        """To ask how a place is doing is to ask about its assets."""
        assets = self.pack.topics[self.pack.assets.topic]
        link = link_to(self.pack, assets, plan.topic)
        if (
            plan.topic in (self.pack.people, assets.name)
            or not link
            or len(plan.where) != 1
            or not isinstance(where := plan.where[0], p.Compare | p.OneOf)
        ):
            return plan
        return replace(
            plan,
            topic=assets.name,
            where=(replace(where, field=link),),
            show=(assets.card,) if assets.card and not plan.visual else (),
        )

    def _tested_after(self, newest: Mention) -> list[Said]:
        """What is asked of the latest records, as against what says which records to take the latest of."""
        picking = [] if "as they are" in self.flags else phrase_of(self.items, newest)[:-1]
        return [
            (condition, item)
            for condition, item in self.said
            if item.kind not in ("entity", "set", "record")
            and item.sense.topic not in (self.things, self.pack.assets.topic)
            if item not in picking
        ]

    def _total_of(self, measure: Mention) -> p.Measure:
        if measure.kind != "field":
            return p.Measure("count")
        return p.Measure("distinct" if measure.total == "count" else measure.total, self.paths.get(measure, ""))

    def _latest(self, plan: p.Plan, item: Mention, groups: list[p.Group]) -> p.Plan:
        request, head, asset, measure = self.request, self.subject.head, self.thing, self.subject.measure
        if not self.topic.dated or self.scopes.root.totals:
            raise Unread(item.text)
        picks = head is not None and not self._is_record(head) and head.kind != "field"
        several = any(isinstance(c, p.OneOf | p.InPlan | p.InResult) and c.field == asset for c in plan.where)
        each = [group.field for group in groups if any(o.by for o in self.items)]
        plural = any(o.sense.topic == self.things and o.plural for o in self.items)
        several = several or ("as they are" in self.flags and not self._one_asset())
        per = each[0] if each else asset if several or plural or "each" in self.flags else ""
        tested = picks and head is not None and bool(head.asked or head.total or head.plural)
        after = [
            pair
            for pair in self._tested_after(item)
            if (tested and per) or ("yes_no" in self.flags and pair[1].kind != "period")
        ]
        plan = replace(plan, where=bare([pair for pair in self.said if pair not in after]))
        total = measure.total if measure else ""
        # A total shows no fields, so one that is only named would be lost.
        idle = [o for o, path in self.paths.items() if total and o is not measure and path != "at" and not o.newest]
        if idle and self.pack.inferred:
            raise Unread(idle[0].text)
        others = [pair for pair in self.said if any(isinstance(leaf, p.Has) for leaf in p.leaves((pair[0],)))]
        if not per and self._one_asset() and any(pair in after for pair in others):
            return replace(plan, latest_per=asset, then=bare(after))
        if per and item.newest == "most" and not (request.limit and not request.direction):
            plan = replace(plan, latest_per=per, then=bare(after))
            if total and measure:
                return replace(plan, measure=self._total_of(measure))
            if request.direction:
                ranked = self.paths.get(measure, "") if measure else ""
                if not ranked:
                    raise Unread()
                plan = replace(plan, order=p.Order(ranked, request.direction == "most"), top=request.limit or 1)
            # An inferred id may be one that nobody knows the thing by.
            named = self.pack.inferred and picks and per == asset and "name" in self.pack.topics[self.things].fields
            part = [asset] * (asset != self.pack.assets.field)
            return replace(plan, show=(*part, *(self._shown() or ["at"]), *[f"{asset}.name"] * named))
        if (per and not (request.limit and tested)) or request.direction or "latest of each" in self.flags:
            raise Unread(item.text)
        plan = replace(
            plan,
            order=p.Order("at", item.newest == "most"),
            top=request.limit or (None if item.plural and item.kind == "topic" else 1),
        )
        # The number of the one latest record is no question, nor is its average.
        if plan.top == 1 and (
            total in ("mean", "median") or (total == "count" and measure and measure.kind != "field")
        ):
            raise Unread(item.text)
        if total and measure:
            inner = replace(plan, as_of=None, visual="")
            wanted = self._total_of(measure)
            return p.Plan(plan.topic, (p.InPlan("id", inner),), measure=wanted, as_of=plan.as_of, visual=plan.visual)
        self.flags.discard("yes_no")
        tests = list(p.fields_in(bare(after)))
        if any(isinstance(leaf, p.Has) for leaf in p.leaves(bare(after))):
            raise Unread(item.text)
        # "What did it get at the last check?" asks for the only number that a check has.
        numbers = [field.name for field in self.topic.fields.values() if field.type == "number"]
        implied = numbers if len(numbers) == 1 and "which" in self.flags and not (head and head.asked) else []
        return replace(plan, show=tuple(dict.fromkeys([*(self._shown() or implied), *tests])))
