"""Finding the field that each unit and each bound is about."""

from dataclasses import replace
from itertools import takewhile

from edge_copilot.agent.mentions import Mention, Request, Unread
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import ENGLISH, keys
from edge_copilot.documents.quantities import convert
from edge_copilot.packs import Field, Pack
from edge_copilot.query import plan as p
from edge_copilot.query.units import converted
from edge_copilot.rules.book import RuleBook

_TOLD_APART = {"and", "or", "but", "pause"}


class Amounts:
    def __init__(self, request: Request, pack: Pack, book: RuleBook, focus: str) -> None:
        self.request, self.items, self.pack, self.book = request, request.mentions, pack, book
        self.rule = pack.topics[focus] if focus and "outcome" in pack.topics[focus].fields else None

    def resolve(self) -> None:
        for item in [item for item in self.items if item.kind == "bound"]:
            following = self.items[self.items.index(item) + 1 :][:1]
            # "Within 7 days of a fault" is a time between records, which only a rule can tell.
            since = any(
                o.kind == "topic" and "of" in o.lead and not self.pack.topics[o.sense.topic].mass for o in following
            )
            if since and not self.rule and convert(1, item.sense.unit, "hours"):
                raise Unread(item.text)
            if not (self._of_rule(item) or self._as_count(item) or self._of_neighbour(item)):
                self._by_unit(item)
        for item in [item for item in self.items if item.kind == "unit"]:
            said = [other for other in self.items if self._fits(other, item.sense.unit) and not other.bounds]
            if said:
                self._merge(item, said[0])
            else:
                self._by_unit(item)
            if (declared := self._number(said[0] if said else item)) and declared.unit != item.sense.unit:
                self.request.unit = item.sense.unit

    def _number(self, item: Mention) -> Field | None:
        declared = self.pack.topics[item.sense.topic].fields[item.sense.field] if item.kind == "field" else None
        return declared if declared and declared.type == "number" else None

    def _fits(self, item: Mention, unit: str) -> bool:
        declared = self._number(item)
        return declared is not None and (not unit or converted(1, unit, declared) is not None)

    def _merge(self, item: Mention, into: Mention) -> None:
        if declared := self._number(into):
            into.bounds = into.bounds + self._bounds(item, declared)
        else:
            into.bounds = into.bounds + item.bounds
        if item.negation and into.negation:
            raise Unread(item.text)
        into.negation, into.total = into.negation or item.negation, into.total or item.total
        into.rank, into.by = into.rank or item.rank, into.by or item.by
        index = self.items.index(item)
        for following in self.items[index + 1 : index + 2]:
            if into.start > item.start:
                following.lead, following.tight = following.lead | item.lead, item.tight
        self.items.remove(item)

    @staticmethod
    def _bounds(item: Mention, declared: Field) -> list[p.Bound]:
        unit = item.sense.unit or declared.unit
        # Which way "or better" runs is for the pack to say.
        ways = dict.fromkeys(declared.least, "<=") | dict.fromkeys(declared.most, ">=")
        return [p.Bound(ways.get(b.op, b.op), converted(b.value, unit, declared) or 0) for b in item.bounds]

    def _of_rule(self, item: Mention) -> bool:
        """A question may spell out a rule's own value, or put another limit in its place."""
        if not self.rule or not self.rule.rule or len(item.bounds) > 1:
            return False
        rule, bound, measured = self.rule.rule, item.bounds[0], self.rule.fields["measured"]
        measures = bool(item.sense.unit and rule.unit and converted(1, item.sense.unit, measured) is not None)
        settings = [self.pack.settings[name] for name in self.rule.cites if name in self.pack.settings]
        own = [
            setting
            for setting in settings
            if setting.unit == item.sense.unit.replace("×", "")
            and (values := {v.value for v in self.book.values[setting.name]})
            if values == {bound.value} or (bound.value in values and (bound.op == "=" or not measures))
        ]
        within = (bound.op[0] == "<") == (rule.breach[0] == ">")
        if own and (not measures or bound.op == "="):
            self.items.remove(item)
            if item.negation:
                raise Unread(item.text)
        elif own:
            item.sense, item.bounds = Sense("outcome", self.rule.name, role="met" if within else "missed"), []
        elif measures and bound.op != "=":
            value = self._bounds(item, measured)[0].value
            told: p.Condition = p.Compare("measured", bound.op, value)
            other: p.Condition = p.Compare("measured", {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}[bound.op], value)
            # What was never done at all took longer than any limit.
            never = p.AllOf((p.Missing("measured"), p.Compare("outcome", "=", "missed")))
            told, other = (told, p.AnyOf((other, never))) if within else (p.AnyOf((told, never)), other)
            item.sense, item.bounds = Sense("filter", self.rule.name, "measured", condition=told, opposite=other), []
        return bool(own) or (measures and bound.op != "=")

    def _as_count(self, item: Mention) -> bool:
        """Take a bound for a number of records: "more than 3 jobs", "repaired at least twice"."""
        index = self.items.index(item)
        records = [
            other
            for other in self.items
            if other.kind == "topic" or (other.sense.role == "noun" and not other.sense.field)
        ]
        if item.sense.unit == "×":
            # In "failed twice", the verb stands for its records.
            states = [other for other in self.items if other.kind == "filter"]
            records = next(filter(None, map(self._of_records, (records, states))), [])
            # So does the number in "scored under 70 twice".
            for other in [o for o in self.items[:index] if o.bounds and o.kind == "field"][-1:] if not records else ():
                records = self._of_records([Mention(Sense("topic", other.sense.topic), other.text, other.start)])
                self.items[self.items.index(other) : self.items.index(other)] = records
            target = min(records, key=lambda other: abs(other.start - item.start), default=None)
            if target is None:
                raise Unread(item.text)
        elif item.sense.unit:
            return False
        else:
            target = None
            for other in self.items[index + 1 :]:
                if not other.tight or self._number(other) or (target and target.plural):
                    break
                target = other if other in records or other.sense.role == "noun" else target
        if target is None or self.pack.topics[target.sense.topic].mass:
            return False
        self._merge(item, target)
        return True

    def _of_records(self, items: list[Mention]) -> list[Mention]:
        return [item for item in items if not self.pack.topics[item.sense.topic].entity]

    def _of_neighbour(self, item: Mention) -> bool:
        index, unit = self.items.index(item), item.sense.unit
        following = takewhile(lambda other: not other.lead & _TOLD_APART, self.items[index + 1 : index + 3])
        after = [other for other in following if not other.lead - {"of", "at"} and not other.bounds]
        before = self.items[max(index - 1, 0) : index] if not item.lead & {"pause", "or"} else []
        # In "depth readings over 5", the noun for the rows stands between the number and its bound.
        if before and before[0].kind == "topic" and before[0].tight and index > 1 and self.pack.inferred:
            before += [other for other in self.items[index - 2 : index - 1] if not other.bounds]
        apart = [other for other in self.items if not other.bounds and unit and not other.rank and not other.total]
        choices = [*(other for other in after[:1] if other.tight), *before, *after]
        for other in choices:
            if self._fits(other, unit):
                self._merge(item, other)
                return True
        # A heading may leave its unit unsaid, and then the asker knows it better.
        for other in choices if self.pack.inferred else ():
            if (declared := self._number(other)) and not declared.unit and not other.bounds:
                item.sense = replace(item.sense, unit="")
                self.request.cost += 0.2
                self._merge(item, other)
                return True
        # The only number of its kind in the question is the one meant, unless it is what is asked for.
        apart = [other for other in apart if self._fits(other, unit) and other.start > self.items[0].start]
        described = [
            other for other in self.items[:index] if self._fits(other, unit) and not other.bounds and not other.rank
        ]
        if (
            described
            and "verb" in item.lead
            and any(other.lead & {"that", "with"} for other in self.items[: self.items.index(described[-1]) + 1])
        ):
            self._merge(item, described[-1])
            return True
        if apart and not self.request.flags & {"much", "total"} and not any(other.by for other in self.items):
            self._merge(item, apart[0])
            return True
        return False

    def _by_unit(self, item: Mention) -> None:
        """With no field named, the unit tells which is meant: of a topic in the question if one has it."""
        unit = item.sense.unit
        near = sorted((o for o in self.items if o.sense.topic), key=lambda other: abs(other.start - item.start))
        named = [self.pack.topics[other.sense.topic] for other in near]
        numbers = [(t, f) for t in self.pack.topics.values() for f in t.fields.values() if f.type == "number"]
        # With only one number on record, a bare figure can mean no other.
        anywhere = list(self.pack.topics.values()) if unit or len(numbers) == 1 else []
        sole = sum(converted(1, unit, field) is not None for _, field in numbers) == 1 and self.pack.inferred
        for cost, topics in ((0.0, named), (0.3, anywhere)):
            for topic in topics:
                own = [field for owner, field in numbers if owner is topic]
                usual = [topic.fields[topic.amount]] if topic.amount else own if len(own) == 1 else []
                others = [f for f in own if unit and not f.hidden and (sole or not cost)]
                for declared in [*usual, *sorted(others, key=lambda f: (f.unit != unit, not f.most))]:
                    if not unit or converted(1, unit, declared) is not None:
                        item.bounds = self._bounds(item, declared)
                        item.sense = replace(
                            item.sense, kind="field", topic=topic.name, field=declared.name, role="implied"
                        )
                        self.request.cost += cost + 0.4 * (not unit) + 0.2 * (declared not in usual)
                        return
        # Money is seldom headed with its currency.
        priced = [topic for topic in named if topic.amount and self._is_money(topic.fields[topic.amount])]
        if not (priced and unit in ENGLISH["numbers"]["currencies"].values()):
            raise Unread(item.text)
        item.sense = replace(item.sense, kind="field", topic=priced[0].name, field=priced[0].amount, role="implied")
        self.request.cost += 0.3

    def _is_money(self, field: Field) -> bool:
        return self.pack.inferred and not field.unit and not set(keys(field.title)).isdisjoint(keys(ENGLISH["money"]))
