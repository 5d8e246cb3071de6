"""A question about things, where only their records have the values and the dates."""

from dataclasses import replace

from edge_copilot.agent.mentions import IMPLIED, Mention, Step, holds_visits, only_visits
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import ENGLISH


class ThingsAndRecords(Step):
    def settle(self) -> None:
        self._dated_once()
        self._many_in_a_row()
        self._sorts_of_owners()
        self._times_visited()
        self._tallied_by_records()
        if self.pack.inferred and not any(item.newest or item.kind in ("period", "bucket") for item in self.items):
            self._as_they_are()
        self._different_ones()

    def _is_things(self, item: Mention) -> bool:
        named = item.kind == "topic" or (item.kind == "filter" and item.sense.role == "noun")
        return named and self.pack.topics[item.sense.topic].entity

    def _dated_once(self) -> None:
        """A thing with one date has only its last, so in "last inspected in May" the "last" picks nothing."""
        if any(item.kind == "period" for item in self.items) and not self.request.limit:
            for item in self.items:
                if item.newest == "most" and item.sense.topic == self.pack.assets.topic:
                    item.newest = ""

    def _many_in_a_row(self) -> None:
        """Where a column says how many each row stands for, "how many goats" is its sum."""
        for index, item in self._each("filter") if self.pack.inferred else ():
            topic = self.pack.topics[item.sense.topic]
            tally = topic.amount and topic.fields[topic.amount].title.lower() in ENGLISH["tallies"].split()
            if tally and item.plural and (item.total == "count" or item.rank):
                amount = Sense("field", topic.name, topic.amount, role="implied")
                self.items.insert(index + 1, Mention(amount, item.text, item.start, total="sum", rank=item.rank))
                item.total = item.rank = ""

    def _sorts_of_owners(self) -> None:
        """In a table of ovens, "how many bakeries" counts the shops that they are in."""
        for index, item in self._each("filter"):
            field = self.pack.topics[item.sense.topic].fields.get(item.sense.field)
            if field and field.sorts and (item.total == "count" or item.asked or item.by):
                owners = Sense("field", item.sense.topic, field.sorts)
                self.items.insert(index + 1, replace(item, sense=owners, lead=set(), tight=True, negation=""))
                item.sense, item.plural = replace(item.sense, role=""), False
                item.total, item.asked, item.by, item.rank = "", False, "", ""

    def _times_visited(self) -> None:
        """With no records named, "how many times" counts the visits."""
        topics = [self.pack.topics[item.sense.topic] for item in self.items if item.sense.topic]
        asked = "times" in self.request.flags and not self.request.direction
        if asked and topics and all(topic.entity for topic in topics) and (visits := only_visits(self.pack)):
            self.items.insert(0, Mention(Sense("topic", visits), "times", -1, plural=True, total="count"))

    def _tallied_by_records(self) -> None:
        """A bare "trees by risk" counts the trees, though only their visits have a risk."""
        if self.pack.inferred and len(self.items) == 2 and not self.request.direction:
            things, sort = self.items
            field = self._field(sort)
            if self._is_things(things) and things.plural and sort.by and field and field.type == "category":
                things.total = things.total or "count" * (sort.sense.topic != things.sense.topic)

    def _as_they_are(self) -> None:
        """How things "are", or are "now", is what the latest visit to each found."""
        flags, named = self.request.flags, {item.sense.topic for item in self.items if item.kind == "topic"}
        found = [
            item
            for item in self.items
            if item.kind in ("field", "filter") and item.sense.topic not in named and item.sense.role != "noun"
            if holds_visits(self.pack, item.sense.topic) and not self._adds_up(item)
        ]
        if not found or flags & {"ever", "never", "trend", "times"} or ("past" in flags and "now" not in flags):
            return
        first, things = found[0], [item for item in self.items if self._is_things(item)]
        stated = "is" in first.lead and (first.kind == "filter" or first.bounds) and not first.rank
        tallied = first.by and self._tells_condition(first) and any(item.total == "count" for item in things)
        if "now" in flags or (things and things[0].start < first.start and (stated or tallied)):
            first.newest = "most"
            flags.add("as they are")
            self.request.cost += IMPLIED * bool(things)

    def _adds_up(self, item: Mention) -> bool:
        declared = self._field(item)
        return declared is not None and (declared.additive or declared.type in ("date", "time"))

    def _tells_condition(self, item: Mention) -> bool:
        declared = self._field(item)
        return declared is not None and not set(declared.title.lower().split()).isdisjoint(
            ENGLISH["conditions"].split()
        )

    def _different_ones(self) -> None:
        """Things grouped by what only their records have are the different ones among those records."""
        assets = self.pack.assets
        if any(item.negation or item.newest for item in self.items):
            return
        records = [
            item
            for item in self.items
            if item.sense.topic and (topic := self.pack.topics[item.sense.topic]).dated and assets.field in topic.fields
        ]
        timed = (
            any(item.kind == "bucket" and item.by for item in self.items) and not self.pack.topics[assets.topic].dated
        )
        grouping = [o for o in records if o.kind == "field" and (o.by or o.asked) and not self._is_number(o)]
        grouping = grouping if self.pack.inferred else []
        for item in self.items if grouping or (records and timed) else ():
            counted = item.total == "count" or (grouping and item.rank and "numerous" in self.request.flags)
            if counted and (item.kind, item.sense.topic) == ("topic", assets.topic):
                item.sense = Sense("field", (grouping or records)[0].sense.topic, assets.field)
                item.total = "count"
                self.request.cost += IMPLIED * bool(grouping)
