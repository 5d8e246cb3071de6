"""What a total is grouped by."""

from edge_copilot.agent.conditions import bare
from edge_copilot.agent.draft import Draft
from edge_copilot.agent.mentions import Mention, Unread, only_begins_heading
from edge_copilot.agent.scopes import link_to
from edge_copilot.agent.subject import declared, is_scale
from edge_copilot.agent.tokens import ENGLISH, keys
from edge_copilot.query import plan as p

_DRAWS_GROUPS = ("bar", "stacked_bar", "heatmap")


class Groups(Draft):
    def _group(self, item: Mention) -> p.Group | None:
        if item.kind == "bucket":
            dates = [c.field for c in p.leaves(bare(self.said)) if isinstance(c, p.During)]
            dates += [self.paths.pop(o) for o in list(self.paths) if self._type(o) in ("date", "time") and not o.rank]
            if not (dates or self.topic.dated):
                raise Unread(item.text)
            return p.Group(dates[-1] if dates else "at", item.sense.role)
        if item.kind == "field":
            # In "per month, by issue date", the date has told what is cut into months.
            if item not in self.paths and self._type(item) in ("date", "time") and item in self.scopes.paths:
                return None
            if item not in self.paths:
                raise Unread(item.text)
            if self._type(item) in ("date", "time"):
                # "By rating" is not by the rating's date.
                if self.pack.inferred and set(keys(item.text)).isdisjoint(keys(ENGLISH["date_words"])):
                    raise Unread(item.text)
                return p.Group(self.paths.pop(item), "day")
            sorts = self._type(item) not in ("number", "lat", "lon") or is_scale(item, self.request, self.pack)
            return p.Group(self.paths.pop(item)) if sorts else None
        topic = self.pack.topics[item.sense.topic]
        link = link_to(self.pack, self.topic, topic.name) if topic.entity else None
        # A check with no faults has no group, so checks can be ranked by most faults, but not by fewest or averaged.
        if self.pack.inferred and item is self.subject.head and self.request.direction == "most" and not link:
            link = next((field.name for field in self.topic.fields.values() if field.link == topic.name), None)
        return p.Group(link) if link and link != "id" else None

    def _groups(self) -> list[p.Group]:
        head, measure, flags = self.subject.head, self.subject.measure, self.flags
        # In "the oldest by install date", the date says how they are ranked.
        ranked = (measure.sense.topic, measure.sense.field) if measure and measure.kind == "field" else None
        wanted = [i for i in self.items if i.by and i is not measure and (i.sense.topic, i.sense.field) != ranked]
        # "Who runs the team at Hull?" is answered by that team's row.
        whose = "who" in flags and self.topic.entity and self.topic.name != self.pack.assets.topic and not measure
        listed = self._singled_out() or whose or any(item.newest for item in self.items)
        # "What grade did it get in 2024?" is answered by that thing's records.
        one = self.pack.inferred and self._one_asset() and head is not None and head.asked and not head.plural
        one = one or ("who" in flags and any(item.kind == "set" for item in self.scopes.root.members))
        listed = listed or (one and not (measure or self.request.direction or "count" in flags))
        if head and head is not measure and head not in wanted and not self._is_record(head):
            alone = (
                head.kind in ("field", "bucket")
                and not (listed or "when" in flags)
                and (self._type(head) != "text" or self.request.direction)
            )
            apart = (
                head.asked
                or self.request.direction
                or flags & {"each", "sort"}
                or (flags & {"drawn", "split"} and not wanted)
            )
            if alone or (
                head.kind not in ("field", "bucket")
                and (apart or (head.plural and measure and not (measure.total or "much" in flags or wanted)))
            ):
                wanted.insert(0, head)
                self.request.cost += 0.15 * bool(alone and measure is None)
        # In "cost area by month", a sort of place that nothing names or describes can only be a group.
        for item in self.items if measure and wanted else ():
            alone = item.tight and not any(
                other is not item and other.sense.topic == item.sense.topic for other in self.items
            )
            if (
                item.kind == "topic"
                and self.pack.topics[item.sense.topic].entity
                and alone
                and not item.plural
                and item not in (*wanted, measure)
            ):
                following = self.items[self.items.index(item) + 1 :][:1]
                wanted[:0] = [item] if following and following[0].by else []
        if head in wanted and head and head.kind == "field":
            self._check_grouping(head)
        grouped = {item: group for item in dict.fromkeys(wanted) if (group := self._group(item))}
        groups = list(grouped.values())
        for item in wanted:
            if (
                item.kind in ("topic", "filter")
                and not self._is_record(item)
                and item not in grouped
                and item is not head
            ) and item.sense.topic != self.topic.name:
                raise Unread(item.text)
        # In "how many sites has each company", the two nouns are not one thing.
        counted = measure and measure.kind == "topic" and measure.total == "count" and self.topic.entity
        for item in wanted if counted else ():
            if item.by and item.kind == "topic" and item not in grouped:
                raise Unread(item.text)
        people = [
            item for item in self.paths if (field := declared(item, self.pack)) and field.link == self.pack.people
        ]
        if (
            "who" in flags
            and not listed
            and not people
            and (self.pack.people or not self.paths)
            and self._person() != "id"
            and not any(self.pack.field(self.topic.name, g.field).link == self.pack.people for g in groups)
        ):
            groups.insert(0, p.Group(self._person()))
        # A breakdown is by the one sort of value that is named.
        sorts = [item for item in self.paths if self._type(item) == "category"]
        if "split" in flags and not (groups or listed) and len(sorts) == 1 and self.pack.inferred:
            groups.append(p.Group(self.paths.pop(sorts[0])))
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

    def _check_grouping(self, head: Mention) -> None:
        # "Which wards have had no check" are not those with a check at some other time.
        denied = any(item.negation == "no" and item.kind in ("period", "topic") for item in self.items)
        if self.pack.inferred and head.asked and denied and not self.request.direction and not self.topic.entity:
            raise Unread(head.text)
        if only_begins_heading(head, self.pack):
            raise Unread(head.text)

    def _compared(self, groups: list[p.Group]) -> list[p.Group]:
        """Where values are set side by side, each gets a row."""
        found = []
        for condition, _ in self.said:
            periods = condition.conditions if isinstance(condition, p.AnyOf) else ()
            if isinstance(condition, p.OneOf) and condition.field not in ("id", "outcome"):
                found.append(p.Group(condition.field))
            elif periods and all(isinstance(each, p.Compare) and isinstance(each.value, bool) for each in periods):
                found += [p.Group(name) for name in p.fields_in(periods)][: len(p.fields_in(periods)) == 1]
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
        several = any(isinstance(condition, p.OneOf) for condition, _ in self.said)
        # In "which took more hours", with nothing to set it beside, more is most.
        head = self.subject.head
        if head and head.asked and self._is_record(head) and "ranked" in self.flags and not self._singled_out():
            self.flags.discard("versus")
        if "versus" in self.flags and not (found or groups or several):
            raise Unread("versus")
        return [group for group in found if group not in groups][: max(2 - len(groups), 0)]
