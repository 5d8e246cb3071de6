"""From what a question asks for to the shape of its plan: a list, a total, groups, a ranking or the latest."""

from dataclasses import replace

from edge_copilot.agent.conditions import Said
from edge_copilot.agent.mentions import Mention, Unread
from edge_copilot.agent.scopes import Scopes, link_to
from edge_copilot.agent.subject import declared, is_noun, modified, phrase_of
from edge_copilot.query import plan as p

_EXTREMES = {"most": "max", "least": "min"}
_DRAWS_GROUPS = ("bar", "stacked_bar", "heatmap")


class Shaper:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.request, self.pack = scopes, scopes.request, scopes.pack
        self.items, self.flags, self.subject = scopes.items, scopes.request.flags, scopes.subject
        self.said = scopes.conditions_of(scopes.root)
        self.topic = scopes.root.topic
        self.paths = dict(scopes.paths)

    def plan(self) -> p.Plan:
        self._check()
        plan = p.Plan(self.topic.name, _only(self.said), as_of=self.scopes.as_of, visual=self.request.visual)
        groups = self._groups()
        newest = next((item for item in self.items if item.newest), None)
        if newest:
            return self._latest(plan, newest, groups)
        measure = self._measure(groups)
        return self._totals(plan, measure, groups) if measure else self._list(plan)

    def _check(self) -> None:
        scopes, head = self.scopes, self.subject.head
        if "later" in self.flags and "followed" not in self.flags:
            raise Unread("later")
        known = {name for scope in scopes.all for name in self.pack.lineage(scope.topic.name)}
        if self.request.about - known:
            raise Unread()
        if "times" in self.flags and self.topic.entity and not scopes.all[1:]:
            raise Unread("times")
        if "ever" in self.flags and not any(scope.topic.dated for scope in scopes.all):
            self.request.cost += 1
        for scope in scopes.all[1:]:
            # "Faults and jobs" are two questions, not one narrowed by the other.
            first = phrase_of(self.items, min(scope.members, key=lambda member: member.start))[0]
            before = self.items[self.items.index(first) - 1]
            if (
                first.lead & {"and", "or"}
                and not first.lead & {"with", "that", "verb"}
                and before in (head, self.subject.root)
            ):
                raise Unread(first.text)

    def _is_record(self, item: Mention | None) -> bool:
        """Whether a mention names the root's own rows."""
        return item is not None and item.kind not in ("field", "bucket") and item in self.scopes.root.members

    def _singled_out(self) -> bool:
        """Whether the root's rows are given by id."""
        named = ("entity", "record", *(["set"] if "why" in self.flags else []))
        return any(item.kind in named and getattr(c, "field", "") == "id" for c, item in self.said)

    def _one_asset(self) -> bool:
        return any(isinstance(c, p.Compare) and c.field == self.pack.assets.field for c, _ in self.said)

    def _group(self, item: Mention) -> p.Group | None:
        if item.kind == "bucket":
            dates = [c.field for c in p.leaves(_only(self.said)) if isinstance(c, p.During)]
            dates += [self.paths.pop(o) for o in list(self.paths) if self._type(o) in ("date", "time") and not o.rank]
            if not (dates or self.topic.dated):
                raise Unread(item.text)
            return p.Group(dates[-1] if dates else "at", item.sense.role)
        if item.kind == "field":
            if self._type(item) in ("date", "time"):
                return p.Group(self.paths.pop(item), "day")
            return p.Group(self.paths.pop(item)) if self._type(item) not in ("number", "lat", "lon") else None
        topic = self.pack.topics[item.sense.topic]
        link = link_to(self.pack, self.topic, topic.name) if topic.entity else None
        return p.Group(link) if link and link != "id" else None

    def _type(self, item: Mention) -> str:
        field = declared(item, self.pack)
        return field.type if field else ""

    def _person(self) -> str:
        link = link_to(self.pack, self.topic, self.pack.people) if self.pack.people else None
        if link is None:
            raise Unread("who")
        return link

    def _groups(self) -> list[p.Group]:
        head, measure, flags = self.subject.head, self.subject.measure, self.flags
        wanted = [item for item in self.items if item.by and item is not measure]
        listed = self._singled_out() or any(item.newest for item in self.items)
        if head and head is not measure and head not in wanted and not self._is_record(head):
            alone = head.kind in ("field", "bucket") and not (listed or "when" in flags) and self._type(head) != "text"
            apart = head.asked or self.request.direction or flags & {"each", "sort", "drawn", "split"}
            if alone or (
                head.kind not in ("field", "bucket")
                and (apart or (head.plural and measure and not (measure.total or "much" in flags or wanted)))
            ):
                wanted.insert(0, head)
                self.request.cost += 0.15 * (alone and measure is None)
        groups = [group for item in wanted if (group := self._group(item))]
        for item in wanted:
            if (
                item.kind in ("topic", "filter")
                and not self._is_record(item)
                and not self._group(item)
                and item is not head
            ):
                if item.sense.topic != self.topic.name:
                    raise Unread(item.text)
        people = [
            item for item in self.paths if (field := declared(item, self.pack)) and field.link == self.pack.people
        ]
        if (
            "who" in flags
            and not listed
            and not people
            and self._person() != "id"
            and not any(self.pack.field(self.topic.name, g.field).link == self.pack.people for g in groups)
        ):
            groups.insert(0, p.Group(self._person()))
        if flags & {"versus", "split", "each"} or self.request.visual in _DRAWS_GROUPS:
            groups += self._compared(groups)
        timed = (
            "trend" in flags
            or ("when" in flags and measure and measure.kind != "field")
            or self.request.visual == "line"
        )
        if timed and self.topic.dated and not any(group.bucket for group in groups) and not self._readings():
            groups.append(p.Group("at", "month"))
        return list(dict.fromkeys(groups))

    def _readings(self) -> bool:
        """Whether single measurements are asked for, which are drawn as they are."""
        measure = self.subject.measure
        field = declared(measure, self.pack) if measure else None
        return field is not None and measure is not None and not field.additive and not measure.total

    def _compared(self, groups: list[p.Group]) -> list[p.Group]:
        """Where values are set side by side, each gets a row."""
        found = []
        for condition, _ in self.said:
            periods = condition.conditions if isinstance(condition, p.AnyOf) else ()
            if isinstance(condition, p.OneOf) and condition.field not in ("id", "outcome"):
                found.append(p.Group(condition.field))
            elif periods and all(isinstance(each, p.During) for each in periods) and not any(g.bucket for g in groups):
                during = [each for each in periods if isinstance(each, p.During)]
                lengths = [
                    (end - start).days
                    for each in during
                    for start, end in [each.period.days(self.scopes.today)]
                    if start and end
                ]
                bucket = next(
                    (
                        name
                        for name, days in (("day", 0), ("week", 6), ("month", 30), ("quarter", 91), ("year", 365))
                        if all(0 <= days - n <= 3 for n in lengths)
                    ),
                    "",
                )
                if not bucket:
                    raise Unread()
                found.append(p.Group(during[0].field, bucket))
        if "versus" in self.flags and "ranked" not in self.flags and not (found or groups or self._singled_out()):
            raise Unread("versus")
        return [group for group in found if group not in groups][: max(2 - len(groups), 0)]

    def _names_one_record(self) -> bool:
        """Whether a noun speaks of a single record, as in "the dearest job" and not "the highest job cost"."""
        for noun in self.scopes.root.members:
            following = modified(self.items, noun)
            compound = following is not None and following.kind == "field" and following.sense.role != "implied"
            counted = noun.kind != "field" and is_noun(self.items, noun) and noun.sense.role not in ("verb", "mass")
            if counted and not noun.plural and not compound and not self.topic.mass and "numerous" not in self.flags:
                return True
        return False

    def _measure(self, groups: list[p.Group]) -> p.Measure | None:
        item, head, flags, direction = self.subject.measure, self.subject.head, self.flags, self.request.direction
        field = declared(item, self.pack) if item else None
        if item and item.total == "share":
            return self._share(item)
        if item and item.total == "count" and item.kind == "field":
            return p.Measure("distinct", self.paths.pop(item)) if not self.scopes.root.totals else p.Measure("count")
        if item is None or field is None:
            counts = (
                (item and item.total)
                or groups
                or "count" in flags
                or (item and "total" in flags and "list" not in flags)
            )
            if not counts and (
                direction
                or ("much" in flags and not (head and head.asked))
                or any(flag.startswith("overall") for flag in flags)
            ):
                raise Unread(item.text if item else "")
            self.request.cost += 0.35 * bool(
                counts
                and not (item and item.total)
                and "count" not in flags
                and "numerous" not in flags
                and not (head and head.kind == "field")
            )
            amount = self.topic.amount if self.topic.mass and not (item and item.total) else ""
            return (
                (p.Measure("sum", amount) if amount else p.Measure("count"))
                if counts or self.request.visual == "card" and not self._singled_out()
                else None
            )
        self.request.cost += 0.3 * (
            not (item.total or item.rank or item.by or item is head or flags & {"much"} or direction or item.sense.role)
        )
        if not groups and not item.total and self._lists_records(item, field.additive):
            return None
        path = self.paths.pop(item)
        if item.total and not (self.topic.mass and item.total != "sum"):
            return p.Measure(item.total, path)
        if item.total:
            flags.add(f"overall {item.total}")
        ranks_groups = self._ranks_groups(groups)
        if (
            direction
            and (not field.additive or not ranks_groups or self._names_one_record())
            and not ("sort" in flags and field.additive)
        ):
            self.request.direction = direction if ranks_groups or "sort" in flags else ""
            return p.Measure(_EXTREMES[direction] if "ranked" in flags or item.rank else "mean", path)
        return p.Measure("sum" if field.additive else "mean", path)

    def _ranks_groups(self, groups: list[p.Group]) -> bool:
        head = self.subject.head
        picked = head is not None and head is not self.subject.measure and not self._is_record(head)
        return bool(groups) and bool(
            picked
            or self.flags & {"who", "when", "versus"}
            or self.request.limit
            or any(i.by == "every" for i in self.items)
        )

    def _lists_records(self, item: Mention, additive: bool) -> bool:
        head, flags = self.subject.head, self.flags
        if self._singled_out() or self.request.limit or flags & {"when", "who", "sort"}:
            return not (self.topic.mass and not self.request.direction)
        if self.request.direction:
            return self._is_record(head) or self._names_one_record()
        each = "each" in flags or any(other.by and self._is_record(other) for other in self.items)
        named = self._is_record(head) and head is not None and not self.topic.mass and "much" not in flags
        return each or not additive or (named and head is not None and (head.asked or head.plural))

    def _share(self, item: Mention) -> p.Measure:
        """The part is what follows the verb, or else the last thing said."""
        verb = next((other.start for other in self.items if other.start > item.start and other.lead & {"verb"}), None)
        parts = [pair for pair in self.said if verb is not None and pair[1].start >= verb]
        parts = [pair for pair in parts if pair[1].kind not in ("period", "entity")] or parts[:1]
        parts = parts or [pair for pair in self.said if pair[1].kind != "period"][-1:]
        field = declared(item, self.pack)
        if not parts or (field and not field.additive):
            raise Unread(item.text)
        self.said = [pair for pair in self.said if pair not in parts]
        return p.Measure("share", self.paths.pop(item) if field else "", _only(parts))

    def _totals(self, plan: p.Plan, measure: p.Measure, groups: list[p.Group]) -> p.Plan:
        request, flags, root = self.request, self.flags, self.scopes.root
        plan = replace(plan, where=_only(self.said) + self._left_over(groups), measure=measure)
        overall = next((flag.split()[1] for flag in flags if flag.startswith("overall")), "")
        if (
            measure.op in ("mean", "median")
            and any(item.by == "every" for item in self.items)
            and len(groups) == 1
            and "drawn" not in flags
        ):
            # "Average monthly cost" is one number, where a temperature has an average in each month.
            if self.pack.field(plan.topic, measure.field).additive:
                overall, plan = measure.op, replace(plan, measure=replace(measure, op="sum"))
        if root.totals:
            counted = self.subject.measure
            if counted and counted.total == "count" and counted.kind == "field":
                groups, overall = [p.Group(self.paths.pop(counted))], "count"
            if not groups or len({total for total, _, _ in root.totals}) > 1:
                raise Unread(root.totals[0][2].text)
            plan = replace(plan, measure=root.totals[0][0], having=tuple(bound for _, bound, _ in root.totals))
        if overall and not groups:
            raise Unread(overall)
        plan = replace(plan, groups=tuple(groups), overall=overall)
        if len(groups) > 2:
            raise Unread()
        if not groups and (request.direction or request.limit):
            return self._total_of_ranked(plan)
        direction = request.direction or ("most" if "sort" in flags and not any(g.bucket for g in groups) else "")
        if direction and not overall:
            only_first = flags & {"ranked"} or any(item.rank for item in self.items)
            top = request.limit or (1 if only_first and not flags & {"sort", "versus"} else None)
            if top and len(groups) > 1 and any(item.by == "each" for item in self.items):
                raise Unread("each")
            plan = replace(plan, order=p.Order(descending=direction == "most"), top=top)
        elif request.limit:
            raise Unread(str(request.limit))
        return plan

    def _total_of_ranked(self, plan: p.Plan) -> p.Plan:
        """As in "The total cost of the three dearest jobs"."""
        ranked = next((path for item, path in self.scopes.paths.items() if item.rank), "")
        if not ranked or not self.request.limit:
            raise Unread()
        order = p.Order(ranked, self.request.direction == "most")
        return replace(
            plan, where=(p.InPlan("id", p.Plan(plan.topic, plan.where, order=order, top=self.request.limit)),)
        )

    def _left_over(self, groups: list[p.Group]) -> tuple[p.Condition, ...]:
        """Every field that was named must have a part in a total."""
        found: list[p.Condition] = []
        measure = self.subject.measure
        used = self.scopes.paths.get(measure) if measure else None
        for item, path in list(self.paths.items()):
            field = self.pack.field(self.topic.name, path)
            if (
                path in ("at", used)
                or item is measure
                or path in p.fields_in(_only(self.said))
                or (used and self.pack.field(self.topic.name, used).part_of == path)
            ):
                continue
            if field.type in ("date", "time"):
                found.append(p.Not(p.Missing(path)))
            elif field.type in ("category", "id") and len(groups) < 2 and path != self.topic.card:
                groups.append(p.Group(path))
                self.request.cost += 0.5
            else:
                raise Unread(item.text)
        return tuple(found)

    def _shown(self) -> list[str]:
        shown = [path for item, path in self.paths.items() if not item.rank or self._type(item) == "number"]
        self.request.cost += sum(0.3 for item in self.paths if item not in (self.subject.head, self.subject.measure))
        if "who" in self.flags and not any(self.pack.field(self.topic.name, path).link for path in shown):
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
        shown = self._shown()
        if self._singled_out() and not (head and head.asked and self._is_record(head) and head.plural):
            plan, shown = self._asked_of(plan, shown)
        if self.topic.entity and not self.topic.card and not shown and head is None:
            return self._assets_of(plan)
        ranked = self.paths.get(measure, "") if measure and (request.direction or "sort" in self.flags) else ""
        if request.direction and not ranked or (request.limit and not ranked):
            raise Unread()
        if ranked:
            top = request.limit or (
                None if "sort" in self.flags or (head and head.plural and head.kind != "set") else 1
            )
            plan = replace(plan, order=p.Order(ranked, request.direction != "least"), top=top)
        elif request.by_date:
            plan = replace(plan, order=p.Order("at", request.by_date == "most"))
        elif self._readings() and not any(item.kind == "period" for item in self.items) and not self._singled_out():
            plan = self._current(plan)
        return replace(plan, show=tuple(shown))

    def _current(self, plan: p.Plan) -> p.Plan:
        """A measurement with no period is the latest one, unless its history is asked for."""
        head = self.subject.head
        history = (
            self.flags & {"trend", "ever", "drawn", "list"}
            or (head and head.plural and self._is_record(head))
            or self.topic.extends
        )
        history = history and "now" not in self.flags
        return (
            plan
            if history or self.pack.assets.field not in self.topic.fields or not self.topic.dated
            else replace(plan, latest_per=self.pack.assets.field)
        )

    def _asked_of(self, plan: p.Plan, shown: list[str]) -> tuple[p.Plan, list[str]]:
        """To ask whether a named thing is so is to ask how it is."""
        tests = [
            c
            for c, item in self.said
            if item.kind == "filter" and not (isinstance(c, p.Matches) and item.sense.role != "noun")
        ]
        names = p.fields_in(tuple(tests))
        card = self.topic.card
        if card and (
            (not names and not shown and len(plan.where) == 1)
            or "why" in self.flags
            or any(card in (name, *self.pack.field(plan.topic, name).brings) for name in names)
        ):
            names = [card, *(name for name in names if self.pack.field(plan.topic, name).type != "bool")]
        self.flags.discard("yes_no") if tests else None
        return replace(plan, where=tuple(c for c in plan.where if c not in tests)), list(
            dict.fromkeys([*shown, *names])
        )

    def _assets_of(self, plan: p.Plan) -> p.Plan:
        """To ask how a place is doing is to ask about its assets."""
        assets = self.pack.topics[self.pack.assets.topic]
        link = link_to(self.pack, assets, plan.topic)
        if (
            plan.topic == self.pack.people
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

    def _latest(self, plan: p.Plan, item: Mention, groups: list[p.Group]) -> p.Plan:
        request, head, asset, measure = self.request, self.subject.head, self.pack.assets.field, self.subject.measure
        if not self.topic.dated or self.scopes.root.totals:
            raise Unread(item.text)
        picks = head is not None and not self._is_record(head) and head.kind != "field"
        several = any(isinstance(c, p.OneOf | p.InPlan | p.InResult) and c.field == asset for c in plan.where)
        each = [group.field for group in groups if any(o.by for o in self.items)]
        plural = any(o.sense.topic == self.pack.assets.topic and o.plural for o in self.items)
        per = each[0] if each else asset if several or plural or "each" in self.flags else ""
        tested = picks and head is not None and bool(head.asked or head.total or head.plural)
        after = [
            pair
            for pair in self.said
            if pair[1].kind not in ("entity", "set", "record")
            and pair[1].sense.topic != self.pack.assets.topic
            and pair[1] not in phrase_of(self.items, item)[:-1]
            if (tested and per) or ("yes_no" in self.flags and pair[1].kind != "period")
        ]
        plan = replace(plan, where=_only([pair for pair in self.said if pair not in after]))
        total = measure.total if measure else ""
        others = [pair for pair in self.said if any(isinstance(leaf, p.Has) for leaf in p.leaves((pair[0],)))]
        if not per and self._one_asset() and any(pair in after for pair in others):
            return replace(plan, latest_per=asset, then=_only(after))
        if per and item.newest == "most" and not (request.limit and not request.direction):
            plan = replace(plan, latest_per=per, then=_only(after))
            if total and measure:
                return replace(
                    plan,
                    measure=p.Measure(total, self.paths.get(measure, ""))
                    if measure.kind == "field"
                    else p.Measure("count"),
                )
            if request.direction:
                ranked = self.paths.get(measure, "") if measure else ""
                if not ranked:
                    raise Unread()
                plan = replace(plan, order=p.Order(ranked, request.direction == "most"), top=request.limit or 1)
            return replace(plan, show=tuple(self._shown() or ["at"]))
        if (per and not (request.limit and tested)) or request.direction:
            raise Unread(item.text)
        plan = replace(
            plan,
            order=p.Order("at", item.newest == "most"),
            top=request.limit or (None if item.plural and item.kind == "topic" else 1),
        )
        if total and measure:
            inner = replace(plan, as_of=None, visual="")
            wanted = p.Measure(total, self.paths.get(measure, "")) if measure.kind == "field" else p.Measure("count")
            return p.Plan(plan.topic, (p.InPlan("id", inner),), measure=wanted, as_of=plan.as_of, visual=plan.visual)
        self.flags.discard("yes_no")
        tests = [name for name in p.fields_in(_only(after))]
        if any(isinstance(leaf, p.Has) for leaf in p.leaves(_only(after))):
            raise Unread(item.text)
        return replace(plan, show=tuple(dict.fromkeys([*self._shown(), *tests])))


def _only(said: list[Said]) -> tuple[p.Condition, ...]:
    """The conditions alone, with none nested needlessly."""
    return tuple(dict.fromkeys(inner for c, _ in said for inner in (c.conditions if isinstance(c, p.AllOf) else (c,))))
