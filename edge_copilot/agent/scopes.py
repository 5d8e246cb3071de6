"""Giving each filter and period to the records that it is said of."""

from dataclasses import dataclass, field, replace
from datetime import date

from edge_copilot.agent.conditions import through
from edge_copilot.agent.mentions import Mention, Request, Unread
from edge_copilot.agent.subject import Subject, declared, is_noun, modified, phrase_of
from edge_copilot.packs import Pack, Topic
from edge_copilot.query import plan as p

# What it costs to bring in a topic that no word names, and to reach a linked one.
IMPLIED, LINKED = 0.7, 0.3


@dataclass(eq=False)
class Scope:
    """The records of one topic that a question speaks of. All but the root become `has`."""

    topic: Topic
    members: list[Mention]
    negated: bool = False
    # Whether it is said of the root's asset, rather than of the root's own records.
    of_asset: bool = False
    conditions: list[tuple[p.Condition, Mention]] = field(default_factory=list)
    totals: list[tuple[p.Measure, p.Bound, Mention]] = field(default_factory=list)
    outcomes: list[Mention] = field(default_factory=list)

    @property
    def start(self) -> int:
        return min(member.start for member in self.members)


def link_to(pack: Pack, topic: Topic, wanted: str) -> str | None:
    """The path from a topic's rows to the entity that each belongs to."""
    if wanted in pack.lineage(topic.name):
        return "id"
    links = [f for f in topic.fields.values() if f.link and pack.topics[f.link].entity]
    if direct := [f.name for f in links if f.link == wanted]:
        return direct[0]
    asset = pack.assets
    further = (
        link_to(pack, pack.topics[asset.topic], wanted)
        if asset.field in topic.fields and wanted != pack.people
        else None
    )
    return further and f"{asset.field}.{further}"


class Scopes:
    def __init__(self, request: Request, subject: Subject, pack: Pack, today: date) -> None:
        self.request, self.items, self.subject, self.pack, self.today = request, request.mentions, subject, pack, today
        self.root = Scope(pack.topics[subject.root.sense.topic], [subject.root])
        self.all = [self.root]
        # The fields to show, total or group by, each with its path from the root.
        self.paths: dict[Mention, str] = {}
        self.as_of: date | None = None
        # "What is down?" is about the assets, before it is about their records.
        named = subject.root.kind not in ("filter", "field") or subject.root.sense.role == "noun" or subject.measure
        if not named and self.root.topic.dated:
            request.cost += LINKED
        self._place_negations()
        self._open_scopes()
        for item in self.items:
            self._attach(item)
        self._attach_periods()

    def _related(self, first: str, second: str) -> str:
        """The narrower of two topics, where one extends the other."""
        return first if second in self.pack.lineage(first) else second if first in self.pack.lineage(second) else ""

    def _names_topic(self, item: Mention) -> bool:
        return item.kind in ("topic", "set", "record") or (item.kind == "filter" and is_noun(self.items, item))

    def _is_reached(self, item: Mention) -> bool:
        """Whether a noun names the root's own rows, or the entity that each belongs to."""
        topic = self.pack.topics[item.sense.topic]
        own = topic.name in self.pack.lineage(self.root.topic.name)
        return own or (topic.entity and link_to(self.pack, self.root.topic, topic.name) is not None)

    def _place_negations(self) -> None:
        for index, item in enumerate(self.items):
            noun = (
                modified(self.items, item)
                if item.negation == "no" and item.kind in ("filter", "period", "entity")
                else None
            )
            if noun and noun.kind == "topic" and not self._is_reached(noun) and not noun.negation:
                item.negation, noun.negation = "", "no"
            elif (
                item.negation and item.kind == "topic" and self._is_reached(item) and "later" not in self.request.flags
            ):
                # "Except jobs with no contractor": the noun only repeats the subject.
                following = self.items[index + 1] if index + 1 < len(self.items) else None
                if self._is_rule(item):
                    continue
                if following is None or following.by or (following.kind == "field" and not following.bounds):
                    raise Unread(item.text)
                following.negation, item.negation = "" if following.negation else item.negation, ""

    def _is_rule(self, item: Mention) -> bool:
        return "outcome" in self.pack.topics[item.sense.topic].fields

    def _open_scopes(self) -> None:
        root, asset = self.subject.root, self.pack.assets.topic
        after_asset = about_asset = False
        own_phrase = phrase_of(self.items, root)
        for item in self.items:
            if "pause" in item.lead or item in own_phrase:
                after_asset = about_asset = False
            about_asset = about_asset or (after_asset and bool(item.lead & {"with", "that"} or item.negation))
            if item.sense.topic == asset and self._names_topic(item) and self.root.topic.name != asset:
                after_asset = not item.by
            if item is root or not self._names_topic(item):
                continue
            topic = self.pack.topics[item.sense.topic]
            if topic.entity and self._is_reached(item):
                self.root.members += [item] if topic.name == self.root.topic.name else []
                continue
            scope = self._continued(item, about_asset)
            if scope is None:
                self.all.append(Scope(topic, [item], of_asset=about_asset))
            else:
                scope.topic = self.pack.topics[self._related(scope.topic.name, topic.name)]
                scope.members.append(item)

    def _continued(self, item: Mention, about_asset: bool) -> Scope | None:
        """The scope that a noun names again, if it doesn't begin another."""
        for scope in reversed(self.all):
            narrower = self._related(scope.topic.name, item.sense.topic)
            if not narrower or (item.negation == "no" and not self._is_rule(item)):
                continue
            if any(member in phrase_of(self.items, item) for member in scope.members):
                return scope
            if scope is self.root:
                # A share of some records, or the last of them, is taken before they are narrowed.
                part = narrower != scope.topic.name and (self.subject.root.total == "share" or self.subject.root.newest)
                if not (
                    (about_asset and not item.rank and not scope.topic.mass)
                    or part
                    or (item.negation and not self._is_rule(item))
                ):
                    return scope
            else:
                between = [o for o in self.items if scope.members[-1].start < o.start <= item.start]
                if (self._is_rule(item) and narrower == scope.topic.name) or not any(
                    other.coordinated for other in between
                ):
                    return scope
        return None

    def _nearest(self, item: Mention, fitting: list[Scope]) -> Scope | None:
        """The scope of the noun that it stands before, else the last one before it, else the next."""
        noun = modified(self.items, item)
        for scope in fitting:
            if item in scope.members or noun in scope.members:
                return scope
        before = [(m.start, scope) for scope in fitting for m in scope.members if m.start < item.start]
        if before:
            return max(before, key=lambda found: found[0])[1]
        return min(fitting, key=lambda scope: scope.start, default=None)

    def _home(self, item: Mention, owner: str, name: str) -> tuple[Scope, str]:
        """The scope that a field of `owner` is said of, and the path to the field's topic from there."""
        pack, entity = self.pack, self.pack.topics[owner].entity
        carried = owner == pack.assets.topic and name in pack.assets.carried
        if carried and name in self.root.topic.fields:
            return self.root, ""
        if scope := self._nearest(item, [s for s in self.all if owner in pack.lineage(s.topic.name)]):
            return scope, ""
        if scope := self._nearest(
            item, [s for s in self.all if self._related(s.topic.name, owner) and not s.topic.rule]
        ):
            scope.topic = pack.topics[owner]
            self.request.cost += LINKED * (item is not self.subject.root)
            return scope, ""
        for scope in self.all if entity else ():
            if carried and name in scope.topic.fields:
                return scope, ""
            if link := link_to(pack, scope.topic, owner):
                named = any(
                    other.sense.topic == owner
                    and (other.kind in ("topic", "set") or (other.kind == "entity" and item.kind != "filter"))
                    for other in self.items
                )
                # In a flat file, the thing's details stood in each row.
                near = item.sense.role == "noun" or (pack.inferred and item.kind == "field")
                self.request.cost += 0 if named or carried else LINKED if near else IMPLIED
                self.request.cost += LINKED * (owner == pack.people) + 0.12 * (item.kind == "filter" and not name)
                return scope, link
        above = [f.name for f in self.root.topic.fields.values() if f.link == owner]
        if above and item.kind == "field" and not item.bounds:
            self.request.cost += LINKED
            return self.root, above[0]
        # A topic that links to other records, as a line of a report does, is seldom meant without being named.
        topic = pack.topics[owner]
        detail = not (entity or topic.extends) and any(topic.fields[name].link for name in topic.evidence)
        self.request.cost += IMPLIED + 0.1 * topic.dated + 2 * detail
        self.all.append(Scope(topic, [item], of_asset=self._follows_asset(item)))
        return self.all[-1], ""

    def _follows_asset(self, item: Mention) -> bool:
        return any(
            o.sense.topic == self.pack.assets.topic and o.kind == "topic" and o.start < item.start for o in self.items
        )

    def _attach(self, item: Mention) -> None:
        sense = item.sense
        if item.kind in ("entity", "set", "record"):
            self._attach_ids(item)
        elif item.kind == "outcome":
            scope = self._nearest(item, [scope for scope in self.all if scope.topic.name == sense.topic])
            if scope is None:
                raise Unread(item.text)
            scope.outcomes.append(item)
        elif item.kind == "filter" and sense.condition:
            scope, link = self._home(item, sense.topic, sense.field)
            # In "faults at sites that are open", the state is the sites' own.
            before = self.items[self.items.index(item) - 1]
            of_asset = before.kind == "topic" and before.sense.topic == self.pack.assets.topic and "that" in item.lead
            self.request.cost += LINKED * (
                of_asset and not (sense.field or sense.role) and sense.topic != self.pack.assets.topic
            )
            scope = self._second_value(scope, item)
            self._count(scope, item)
            condition = sense.condition
            if item.negation and not self._negates_scope(scope, item):
                condition = sense.opposite or p.negated(condition)
            scope.conditions.append((through(link, condition), item))
        elif item.kind == "field":
            self._attach_field(item)
        elif item.kind == "topic":
            scope = next((scope for scope in self.all if item in scope.members), None)
            if scope and item.negation and self._is_rule(item):
                scope.outcomes.append(item)
            elif item.negation and not (scope and self._negates_scope(scope, item)):
                raise Unread(item.text)
            self._count(scope, item)

    def _count(self, scope: Scope | None, item: Mention) -> None:
        if item.bounds and scope is None:
            raise Unread(item.text)
        if scope:
            scope.totals += [(p.Measure("count"), bound, item) for bound in item.bounds]

    def _negates_scope(self, scope: Scope, item: Mention) -> bool:
        """A "no" before the first word of a scope denies the records, and not just one thing about them."""
        earlier = [m for m in scope.members if m.start < item.start and m not in phrase_of(self.items, item)]
        negates = scope is not self.root and not earlier and item in scope.members and "non" not in item.lead
        scope.negated = scope.negated or negates
        return negates

    def _second_value(self, scope: Scope, item: Mention) -> Scope:
        """One record has one value, so "has a lift and a boiler" speaks of two."""
        again = item.sense.field and any(
            m.sense.field == item.sense.field and m.kind == "filter" for _, m in scope.conditions
        )
        if (
            scope is self.root
            or not again
            or not item.lead & {"and", "but"}
            or scope.negated
            or item.negation == "except"
        ):
            return scope
        # What was said of the records before the first value is said of both.
        nouns = [member.start for member in scope.members if member.kind == "topic"]
        shared = [
            (c, m) for c, m in scope.conditions if m.sense.field != item.sense.field and nouns and m.start < nouns[0]
        ]
        self.all.append(Scope(scope.topic, [item], of_asset=scope.of_asset, conditions=shared))
        return self.all[-1]

    def _attach_ids(self, item: Mention) -> None:
        pack, wanted = self.pack, item.sense.topic
        if item.via:
            scope, link = self._home(item, item.via_topic, item.via)
            path = ".".join(filter(None, (link, item.via)))
        else:
            reaching = [scope for scope in self.all if link_to(pack, scope.topic, wanted)]
            # A person is whoever made the records, before they are whoever is in charge.
            makers = [scope for scope in reaching if not scope.topic.entity] if wanted == pack.people else []
            own = [self.root] if self.root in reaching and pack.topics[wanted].entity else []
            scope = self._nearest(item, makers or own or reaching) or self._home(item, wanted, "id")[0]
            path = link_to(pack, scope.topic, wanted) or "id"
            self.request.cost += LINKED * (wanted == pack.people and scope.topic.entity and path != "id")
        ids = item.sense.ids
        condition: p.Condition = p.Compare(path, "=", ids[0]) if len(ids) == 1 else p.OneOf(path, ids)
        if isinstance(item.sense.condition, p.InPlan | p.InResult):
            condition = replace(item.sense.condition, field=path)
        scope.conditions.append((p.Not(condition) if item.negation else condition, item))

    def _attach_field(self, item: Mention) -> None:
        declaration = declared(item, self.pack)
        assert declaration is not None
        scope, link = self._home(item, item.sense.topic, item.sense.field)
        path = ".".join(filter(None, (link, declaration.name)))
        if not item.bounds:
            above = [f.name for f in self.root.topic.fields.values() if f.link == scope.topic.name]
            if scope is not self.root and above and not scope.negated and declaration.type == "category":
                path = f"{above[0]}.{path}"
            elif scope is not self.root:
                raise Unread(item.text)
            self.paths[item] = path
            return
        negated = item.negation and not self._negates_scope(scope, item)
        if item.total or (declaration.additive and not self._one_at_a_time(scope, item)):
            if negated:
                raise Unread(item.text)
            scope.totals += [(p.Measure(item.total or "sum", path), bound, item) for bound in item.bounds]
            return
        tests = tuple(p.Compare(path, bound.op, bound.value) for bound in item.bounds)
        condition = tests[0] if len(tests) == 1 else p.AllOf(tests)
        scope.conditions.append((p.Not(condition) if negated else condition, item))

    def _one_at_a_time(self, scope: Scope, item: Mention) -> bool:
        """In "a job over $5,000" the amount bounds each record, where "spent over $5,000" bounds their total."""
        if scope.topic.mass:
            return False
        for noun in scope.members:
            counted = self._names_topic(noun) and noun.sense.role not in ("verb", "mass")
            following = modified(self.items, noun)
            compound = (
                following is not None
                and following.kind == "field"
                and following.sense.role != "implied"
                and "a" not in phrase_of(self.items, noun)[0].lead
            )
            if (
                counted
                and not compound
                and (
                    noun.start < item.start
                    or (item.sense.role == "implied" and "at" not in noun.lead and "of" not in noun.lead)
                )
            ):
                return True
        head = self.subject.head
        return (
            scope is self.root
            and not (head and head.kind in ("field", "bucket") and head is not self.subject.measure)
            and not any(o.by for o in self.items)
        )

    def _attach_periods(self) -> None:
        periods = [item for item in self.items if item.kind == "period"]
        dated = [scope for scope in self.all if scope.topic.dated]
        for item in periods:
            assert item.sense.period is not None
            first, last = item.sense.period.days(self.today)
            if (
                item.sense.period.text == "today"
                and not item.via
                and (not dated or self._follows_state(item) or any(s.topic.current or s.topic.rule for s in dated))
            ):
                self.request.flags.add("now")
            elif item.sense.role == "as_of" or (not dated and not item.via and first == last):
                # A day alone says "as it then was" only of some state.
                stated = item.sense.role == "as_of" or any(o.kind in ("filter", "field", "entity") for o in self.items)
                if item.negation or last is None or self.as_of or not stated:
                    raise Unread(item.text)
                self.as_of = last
            else:
                self._attach_period(item, periods, dated)

    def _follows_state(self, item: Mention) -> bool:
        before = self.items[self.items.index(item) - 1]
        return before.kind == "filter" and not before.sense.field and self.pack.topics[before.sense.topic].entity

    def _attach_period(self, item: Mention, periods: list[Mention], dated: list[Scope]) -> None:
        assert item.sense.period is not None
        scope, link = self._home(item, item.via_topic, item.via) if item.via else (self._nearest(item, dated), "")
        if scope is None:
            raise Unread(item.text)
        first, last = item.sense.period.days(self.today)
        # A state on one day is better told by the state than by that day's records.
        self.request.cost += 0.7 * (scope.topic.mass and first == last)
        condition = p.During(".".join(filter(None, (link, item.via or "at"))), item.sense.period)
        again = scope is not self.root and any(
            isinstance(c, p.During) and c.field == condition.field for c, _ in scope.conditions
        )
        if again and (
            item.negation == "no" or (item.lead & {"and", "but"} and not item.negation and not scope.negated)
        ):
            # "In 2025 but not in 2026" speaks of two sets of records.
            others = [(c, m) for c, m in scope.conditions if m.kind != "period"]
            self.all.append(
                replace(scope, members=[item], negated=bool(item.negation), conditions=[*others, (condition, item)])
            )
            return
        negated = item.negation and not (item.via and self._negates_scope(scope, item))
        if (
            not negated
            and not item.lead & {"and", "or", "pause"}
            and not item.tight
            and not self.request.flags & {"versus", "split"}
        ):
            self._check_overlap(scope, condition)
        scope.conditions.append((p.Not(condition) if negated else condition, item))
        if len(periods) > 1 or item.via not in ("", "at") or "ever" in self.request.flags:
            return
        # A period that opens the question, or closes a list, covers all of it.
        leading = all(item.start < other.start for other in dated) and not modified(self.items, item)
        for other in dated:
            listed = other is not self.root and scope is not self.root and other.start < scope.start < item.start
            if other is not scope and (leading or listed):
                other.conditions.append((condition, item))
                self.request.cost += 0.35 * (other.topic.mass and listed)

    def _check_overlap(self, scope: Scope, during: p.During) -> None:
        """No record is in two periods that don't meet, so one of them must be said of something else."""
        periods = [c.period for c, _ in scope.conditions if isinstance(c, p.During) and c.field == during.field]
        days = [period.days(self.today) for period in (*periods, during.period)]
        if max(first or date.min for first, _ in days) > min(last or date.max for _, last in days):
            raise Unread(during.period.text)
