"""Giving each period to the records that it is said of."""

from dataclasses import replace
from datetime import date

from edge_copilot.agent.mentions import Mention, Unread
from edge_copilot.agent.scopes import Scope, Scopes
from edge_copilot.agent.subject import modified
from edge_copilot.agent.tokens import ENGLISH, keys
from edge_copilot.query import plan as p


class Dating:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.all, self.root, self.today = scopes, scopes.all, scopes.root, scopes.today
        self.request, self.items, self.pack = scopes.request, scopes.items, scopes.pack

    def attach(self) -> None:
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
                if item.negation or last is None or self.scopes.as_of or not stated:
                    raise Unread(item.text)
                self.scopes.as_of = last
            else:
                self._attach_period(item, periods, dated)

    def _follows_state(self, item: Mention) -> bool:
        before = self.items[self.items.index(item) - 1]
        return before.kind == "filter" and not before.sense.field and self.pack.topics[before.sense.topic].entity

    def _attach_period(self, item: Mention, periods: list[Mention], dated: list[Scope]) -> None:
        assert item.sense.period is not None
        scope, link = (
            self.scopes.home(item, item.via_topic, item.via) if item.via else (self.scopes.nearest(item, dated), "")
        )
        if scope is None:
            raise Unread(item.text)
        # What was "completed in May" is not what was reported then.
        finished = self.pack.inferred and "finished" in self.request.flags and not item.via
        if finished and not set(keys(scope.topic.fields["at"].title)).isdisjoint(keys(ENGLISH["opening"])):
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
        negated = item.negation and not (item.via and self.scopes.negates_scope(scope, item))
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
