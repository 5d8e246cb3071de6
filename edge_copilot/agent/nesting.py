"""From scopes to conditions: each scope but the root becomes a `has`, with its rule's outcome and its defaults."""

from dataclasses import replace

from edge_copilot.agent.conditions import joined
from edge_copilot.agent.lexicon import condition_of
from edge_copilot.agent.mentions import IMPLIED, Mention, Unread, part_links
from edge_copilot.agent.outcomes import MET, MISSED, outcome_of
from edge_copilot.agent.scopes import Scope, Scopes
from edge_copilot.agent.subject import modified, phrase_of
from edge_copilot.query import plan as p


class Nesting:
    def __init__(self, scopes: Scopes) -> None:
        self.all, self.root, self.request, self.items, self.pack = (
            scopes.all,
            scopes.root,
            scopes.request,
            scopes.items,
            scopes.pack,
        )

    def conditions_of(self, scope: Scope) -> list[tuple[p.Condition, Mention]]:
        """A scope's own conditions and, for the root, the other scopes as `has`."""
        found = [*scope.conditions, *self._outcome(scope)]
        inner = [other for other in self.all if other is not self.root and self._parent(other) is scope]
        for other in inner:
            first = min(other.members, key=lambda member: member.start)
            found += [(condition, phrase_of(self.items, first)[0]) for condition in self._has(other, scope)]
        return joined(sorted(found, key=lambda pair: pair[1].start), self.items)

    def _parent(self, scope: Scope) -> Scope:
        """A scope hangs from the one before it where their records are linked and nothing parts them."""
        if tying := self._tying(scope):
            return tying
        earlier = [o for o in self.all[1:] if o.start < scope.start and not self._tying(o)]
        if not earlier:
            return self.root
        before = max(earlier, key=lambda other: other.start)
        parted = any(
            item.coordinated or (item.start == scope.start and "verb" in item.lead and "that" not in item.lead)
            for item in self.items
            if before.start < item.start <= scope.start
        )
        mine, theirs = self.pack.lineage(scope.topic.name), self.pack.lineage(before.topic.name)
        linked = any(f.link in theirs for f in scope.topic.fields.values()) or any(
            f.link in mine for f in before.topic.fields.values()
        )
        follows = "later" in self.request.flags and scope is max(self.all, key=lambda other: other.start)
        return before if follows or (linked and not parted and not before.negated and not scope.negated) else self.root

    def _tying(self, scope: Scope) -> Scope | None:
        """The later records that a scope is said of, as in "no routine citations"."""
        noun = modified(self.items, scope.members[-1])
        for other in self.all[1:] if self.pack.inferred else ():
            links = [field.link for field in other.topic.fields.values()]
            # A fridge is tied to a visit by the record that links to both, and not by being at the same clinic.
            part = any(field.link == scope.topic.name for field in part_links(self.pack, other.topic.name))
            between = part and self.root.topic.name in links and not self.root.topic.entity
            # "Three faults at one check" are counted for each check.
            within = scope.totals and any(field.link == other.topic.name for field in scope.topic.fields.values())
            within = within and any({"at", "a"} <= member.lead for member in other.members)
            if between or within or (scope.topic.name in links and noun in other.members):
                return other
        return None

    def _has(self, scope: Scope, parent: Scope) -> list[p.Condition]:
        where = tuple(condition for condition, _ in self.conditions_of(scope))
        asset = self.pack.assets.field
        where = (*self._newest(scope), *where)
        via = (
            asset
            if scope.of_asset and parent is self.root and asset in parent.topic.fields and asset in scope.topic.fields
            else ""
        )
        after = "later" in self.request.flags and scope is max(self.all, key=lambda other: other.start)
        has = p.Has(scope.topic.name, where, via, after and parent.topic.dated and scope.topic.dated)
        if has.after:
            self.request.flags.add("followed")
        tests: list[p.Condition] = [
            replace(has, measure=measure, bound=bound) for measure, bound, _ in scope.totals
        ] or [has]
        self.request.cost += 0.1
        # "Only by drone": there are such records, and no others.
        if alone := [condition for condition, item in scope.conditions if item.only and condition in where]:
            if scope.negated or scope.totals:
                raise Unread("only")
            tests.append(p.Not(replace(has, where=tuple(p.negated(c) if c in alone[:1] else c for c in where))))
        return [p.Not(tests[0] if len(tests) == 1 else p.AllOf(tuple(tests)))] if scope.negated else tests

    def _newest(self, scope: Scope) -> list[p.Condition]:
        """That its records are the latest: of each asset, unless it is the latest of some sort."""
        said = next((member for member in scope.members if member.newest), None)
        if said is None:
            return []
        plan, assets = p.Plan(scope.topic.name), self.pack.assets
        if said.newest != "most" or self.request.limit or assets.field not in scope.topic.fields:
            raise Unread(said.text)
        if not scope.conditions or any(item.sense.topic == assets.topic for item in self.items):
            return [p.InPlan("id", replace(plan, latest_per=assets.field))]
        where = tuple(condition for condition, _ in scope.conditions)
        return [p.InPlan("id", replace(plan, where=where, order=p.Order("at", True), top=1))]

    def _outcome(self, scope: Scope) -> list[tuple[p.Condition, Mention]]:
        """What is asked of a rule: kept, broken, or by default what the pack assumes."""
        topic, flags, first = scope.topic, self.request.flags, min(scope.members, key=lambda member: member.start)
        narrowed = p.fields_in(tuple(condition for condition, _ in scope.conditions))
        found: list[p.Condition] = []
        if "outcome" in topic.fields and not ("outcome" in narrowed and not any(o.negation for o in scope.outcomes)):
            condition, denied = outcome_of(topic, scope.outcomes, narrowed, self.request, first.start)
            if denied and scope is self.root and condition != MISSED:
                raise Unread(first.text)
            before = min(scope.outcomes, key=lambda word: word.start, default=first).start <= first.start
            if denied and (scope is self.root or not before):
                condition = MET
            scope.negated = scope.negated or (denied and condition != MET)
            found += [condition] if condition else []
        said = [*narrowed, *p.fields_in(tuple(found))]
        dated = any(item.kind == "period" for _, item in scope.conditions) or "ever" in flags
        past = bool(topic.past) and (dated or "past" in flags) and "now" not in flags
        for default, applies in (
            (topic.past if past else topic.assume, not found),
            (topic.current, "now" in flags and not dated),
        ):
            condition = condition_of(default) if default and applies else None
            if condition and not set(p.fields_in((condition,))) & set(said):
                found.append(condition)
                said += p.fields_in((condition,))
        # With no period, "down" is more likely a state than a history.
        if topic.mass and not dated and not flags & {"much", "total"}:
            self.request.cost += IMPLIED if flags & {"now", "why"} else 0.4
        if topic.extends and not any(
            member.kind == "topic" and member.sense.topic == topic.name for member in scope.members
        ):
            self.request.cost += 0.15
        last = max([*scope.members, *scope.outcomes], key=lambda member: member.start)
        return [(condition, replace(last, lead=set())) for condition in found]
