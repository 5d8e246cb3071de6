"""Plans that count, total or take a share."""

from dataclasses import replace

from edge_copilot.agent.conditions import bare
from edge_copilot.agent.draft import Draft
from edge_copilot.agent.mentions import Mention, Unread
from edge_copilot.agent.subject import declared, is_noun, modified, phrase_of
from edge_copilot.agent.tokens import ENGLISH, keys
from edge_copilot.query import plan as p

_EXTREMES = {"most": "max", "least": "min"}


class Totals(Draft):
    def _names_one_record(self) -> bool:
        """Whether a noun speaks of a single record, as in "the dearest job" and not "the highest job cost"."""
        for noun in self.scopes.root.members:
            following = modified(self.items, noun)
            compound = following is not None and following.kind == "field" and following.sense.role != "implied"
            # "The biggest fault by cost" is still one fault.
            compound = compound and not (
                following and following.by and following.start > noun.start + len(keys(noun.text))
            )
            counted = noun.kind != "field" and is_noun(self.items, noun) and noun.sense.role not in ("verb", "mass")
            # With no article, as in "to repair" and "on repair", it is the work as a whole.
            one = "a" in noun.lead if "at" in noun.lead else "numerous" not in self.flags
            if counted and one and not noun.plural and not compound and not self.topic.mass:
                return True
        return False

    def _measure(self, groups: list[p.Group]) -> p.Measure | None:
        item, head, flags, direction = self.subject.measure, self.subject.head, self.flags, self.request.direction
        field = declared(item, self.pack) if item else None
        if item and item.total == "share":
            return self._share(item)
        if item and item.total == "count" and item.kind == "field":
            if item not in self.paths or (self._type(item) in ("date", "time") and "distinct" not in flags):
                raise Unread(item.text)
            return p.Measure("distinct", self.paths.pop(item)) if not self.scopes.root.totals else p.Measure("count")
        if item is None or field is None:
            counts = (
                (item and item.total)
                or groups
                or "count" in flags
                or (item is None and "many" in flags)
                or (
                    item
                    and "total" in flags
                    and "list" not in flags
                    and not (item.asked and item.plural and self.topic.entity)
                )
            )
            if not counts and (
                direction
                or ("much" in flags and not (head and head.asked))
                or any(flag.startswith("overall") for flag in flags)
            ):
                raise Unread(item.text if item else "")
            if self.pack.inferred and "height" in flags and "count" not in flags:
                raise Unread()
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
                if counts or (self.request.visual == "card" and not self._singled_out())
                else None
            )
        self.request.cost += 0.3 * (
            not (item.total or item.rank or item.by or item is head or flags & {"much"} or direction or item.sense.role)
        )
        # A total doesn't say why, where the records do.
        explained = "why" in flags and any(each.explains for each in self.topic.fields.values())
        if not groups and not item.total and (explained or self._lists_records(item, field.additive)):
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
        # "How long does it take" asks what is usual.
        usual = item.text.lower() == ENGLISH["how_long"] and "past" not in flags and not self.topic.mass
        return p.Measure("sum" if field.additive and not usual else "mean", path)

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
            # "The most faults in a single check" asks for the number.
            within = head is item and any({"at", "a"} <= other.lead for other in self.scopes.root.members)
            return self._is_record(head) or (self._names_one_record() and not within)
        each = "each" in flags or any(other.by and self._is_record(other) for other in self.items)
        named = (
            self._is_record(head)
            and head is not None
            and head.sense.role != "mass"
            and not self.topic.mass
            and "much" not in flags
        )
        return each or not additive or (named and head is not None and (head.asked or head.plural))

    def _share(self, item: Mention) -> p.Measure:
        """The part is what follows the verb, or else the last thing said."""
        verb = next((other.start for other in self.items if other.start > item.start and other.lead & {"verb"}), None)
        parts = [pair for pair in self.said if verb is not None and pair[1].start >= verb]
        parts = [pair for pair in parts if pair[1].kind not in ("period", "entity")] or parts[:1]
        # In "the pass rate in Hull", the place says which records are shared out.
        parts = [pair for pair in parts if pair is parts[0] or not self._only_places(pair[1])]
        parts = parts or [pair for pair in self.said if pair[1].kind != "period"][-1:]
        field = declared(item, self.pack)
        if not parts or (field and not field.additive):
            raise Unread(item.text)
        self.said = [pair for pair in self.said if pair not in parts]
        return p.Measure("share", self.paths.pop(item) if field else "", bare(parts))

    def _only_places(self, item: Mention) -> bool:
        lead = phrase_of(self.items, item)[0].lead
        return item.kind == "filter" and "at" in lead and not lead & {"and", "or", "verb"}

    def _totals(self, plan: p.Plan, measure: p.Measure, groups: list[p.Group]) -> p.Plan:
        request, flags, root = self.request, self.flags, self.scopes.root
        plan = replace(plan, where=bare(self.said) + self._left_over(groups), measure=measure)
        # Records with no firm are not the firm with most.
        head = self.subject.head
        if (
            head
            and head.kind == "field"
            and groups
            and groups[0].field.endswith(head.sense.field)
            and self._type(head) in ("category", "text")
        ):
            present = p.Not(p.Missing(groups[0].field))
            plan = (
                replace(plan, where=tuple(dict.fromkeys([*plan.where, present])))
                if request.direction or root.totals
                else plan
            )
        overall = next((flag.split()[1] for flag in flags if flag.startswith("overall")), "")
        # "Average monthly cost" is one number, where a temperature has an average in each month.
        periodic = any(item.by == "every" for item in self.items) and len(groups) == 1 and "drawn" not in flags
        if periodic and measure.op in ("mean", "median") and self.pack.field(plan.topic, measure.field).additive:
            overall, plan = measure.op, replace(plan, measure=replace(measure, op="sum"))
        if root.totals:
            counted = self.subject.measure
            if counted and counted.total == "count" and counted.kind == "field":
                groups, overall = [p.Group(self.paths.pop(counted))], "count"
            if not groups or len({total for total, _, _ in root.totals}) > 1:
                raise Unread(root.totals[0][2].text)
            plan = replace(plan, measure=root.totals[0][0], having=tuple(bound for _, bound, _ in root.totals))
        # One figure over all the groups would leave a ranking of them out.
        if overall and (not groups or (request.direction and not root.totals)):
            raise Unread(overall)
        # Nor is "the average … by sort" one figure.
        if overall in ("mean", "median") and self.pack.inferred and any(item.by == "by" for item in self.items):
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
        """A total over ranked records: "the total cost of the three dearest jobs"."""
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
                or path in p.fields_in(bare(self.said))
                or (used and self.pack.field(self.topic.name, used).part_of == path)
            ):
                continue
            if field.type in ("date", "time"):
                found.append(p.Not(p.Missing(path)))
            elif field.type in ("category", "id") and len(groups) < 2 and path != self.topic.card:
                # "How many had a leak" asks for one number.
                leads = {"verb", "a", "that", "at"} if self.pack.inferred else {"verb", "a", "that"}
                if measure and measure.total == "count" and item.lead & leads:
                    raise Unread(item.text)
                # Nor is a word that only describes what is counted, as in "how many axle groups", a sort.
                if (
                    self.pack.inferred
                    and measure
                    and measure.total == "count"
                    and modified(self.items, item) is measure
                ):
                    raise Unread(item.text)
                before = self.items[: self.items.index(item)]
                # "By roof type" is one sort, whatever else has a type.
                if self.pack.inferred and item.tight and any(o.kind == "field" for o in before[-1:]):
                    raise Unread(item.text)
                groups.append(p.Group(path))
                self.request.cost += 0.5
            else:
                raise Unread(item.text)
        return tuple(found)
