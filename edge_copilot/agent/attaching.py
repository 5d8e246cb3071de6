"""Giving each filter, name and bound to the records that it is said of."""

from dataclasses import replace

from edge_copilot.agent.conditions import through
from edge_copilot.agent.mentions import IMPLIED, LINKED, Mention, Unread
from edge_copilot.agent.scopes import Scope, Scopes, link_to
from edge_copilot.agent.subject import declared, modified, phrase_of
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.query import plan as p


class Attaching:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.all, self.root, self.paths = scopes, scopes.all, scopes.root, scopes.paths
        self.request, self.items, self.subject, self.pack = scopes.request, scopes.items, scopes.subject, scopes.pack

    def attach(self) -> None:
        for item in self.items:
            self._attach(item)

    def _attach(self, item: Mention) -> None:
        sense = item.sense
        if item.kind in ("entity", "set", "record"):
            self._attach_ids(item)
        elif item.kind == "outcome":
            scope = self.scopes.nearest(item, [scope for scope in self.all if scope.topic.name == sense.topic])
            if scope is None:
                raise Unread(item.text)
            scope.outcomes.append(item)
        elif item.kind == "filter" and sense.condition:
            scope, link = self.scopes.home(item, sense.topic, sense.field)
            # In "faults at sites that are open", the state is the sites' own.
            before = self.items[self.items.index(item) - 1]
            asset = self.pack.assets.topic
            follows_asset = before.kind == "topic" and before.sense.topic == asset != sense.topic
            self.request.cost += LINKED * (follows_asset and "that" in item.lead and not (sense.field or sense.role))
            # In "jobs at sites with a lift", it is the sites that have one.
            # So it is in "jobs at lift sites".
            noun = modified(self.items, item)
            precedes_asset = noun is not None and noun.kind == "topic" and noun.sense.topic == asset != sense.topic
            of_asset = bool(precedes_asset and sense.field) or (follows_asset and "with" in item.lead)
            had = of_asset and sense.field not in self.pack.assets.carried
            self.request.cost += 2 * IMPLIED * (had and scope is self.root)
            scope = self._second_value(scope, item)
            self._count(scope, item)
            condition = sense.condition
            if item.negation and not self.scopes.negates_scope(scope, item):
                condition = sense.opposite or p.negated(condition)
            scope.conditions.append((through(link, condition), item))
        elif item.kind == "field":
            self._attach_field(item)
        elif item.kind == "topic":
            scope = next((scope for scope in self.all if item in scope.members), None)
            if scope and item.negation and self.scopes.is_rule(item):
                scope.outcomes.append(item)
            elif item.negation and not (scope and self.scopes.negates_scope(scope, item)):
                raise Unread(item.text)
            self._count(scope, item)

    def _count(self, scope: Scope | None, item: Mention) -> None:
        if item.bounds and scope is None:
            raise Unread(item.text)
        if scope:
            scope.totals += [(p.Measure("count"), bound, item) for bound in item.bounds]

    def _second_value(self, scope: Scope, item: Mention) -> Scope:
        """One record has one value, so "has a lift and a boiler" speaks of two."""
        again = item.sense.field and any(
            m.sense.field == item.sense.field and m.kind == "filter" for _, m in scope.conditions
        )
        # So does "went from fair in 2024 to poor in 2025".
        dated = self.items[self.items.index(item) - 1].kind == "period" and "at" in item.lead
        if (
            scope is self.root
            or not again
            or not (item.lead & {"and", "but"} or dated)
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
            scope, link = self.scopes.home(item, item.via_topic, item.via)
            path = ".".join(filter(None, (link, item.via)))
        else:
            reaching = [scope for scope in self.all if link_to(pack, scope.topic, wanted)]
            # A person is whoever made the records, before they are whoever is in charge.
            makers = [scope for scope in reaching if not scope.topic.entity] if wanted == pack.people else []
            own = [self.root] if self.root in reaching and pack.topics[wanted].entity else []
            scope = self.scopes.nearest(item, makers or own or reaching) or self.scopes.home(item, wanted, "id")[0]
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
        scope, link = self.scopes.home(item, item.sense.topic, item.sense.field)
        path = ".".join(filter(None, (link, declaration.name)))
        if not item.bounds:
            above = [f.name for f in self.root.topic.fields.values() if f.link == scope.topic.name]
            if scope is not self.root and above and not scope.negated and declaration.type == "category":
                path = f"{above[0]}.{path}"
            elif scope is not self.root:
                raise Unread(item.text)
            self.paths[item] = path
            return
        negated = item.negation and not self.scopes.negates_scope(scope, item)
        # The first word of "total cost" may be its heading's.
        totalled = item.total and not (item.total == "sum" and ENGLISH["total"] in declaration.title.split())
        if totalled or (declaration.additive and not self._one_at_a_time(scope, item)):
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
            counted = self.scopes.names_topic(noun) and noun.sense.role not in ("verb", "mass")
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
                    or {"at", "a"} <= phrase_of(self.items, noun)[0].lead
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
