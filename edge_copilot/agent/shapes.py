"""From what a question asks for to the shape of its plan: a list, a total, groups, a ranking or the latest."""

from dataclasses import replace

from edge_copilot.agent.conditions import bare
from edge_copilot.agent.groups import Groups
from edge_copilot.agent.lists import Lists
from edge_copilot.agent.mentions import Mention
from edge_copilot.agent.scopes import Scopes
from edge_copilot.agent.totals import Totals
from edge_copilot.query import plan as p


def shape(scopes: Scopes) -> p.Plan:
    return _Shaper(scopes).plan()


class _Shaper(Groups, Totals, Lists):
    def plan(self) -> p.Plan:
        self._check()
        plan = p.Plan(self.topic.name, bare(self.said), as_of=self.scopes.as_of, visual=self.request.visual)
        groups = self._groups()
        inner = [member for scope in self.scopes.all[1:] for member in scope.members]
        newest = next((item for item in self.items if item.newest and item not in inner), None)
        if newest and not self._totals_latest(newest, groups):
            return self._latest(plan, newest, groups)
        measure = self._measure(groups)
        if newest and measure:
            tested = self._tested_after(newest)
            self.said = [pair for pair in self.said if pair not in tested]
            return replace(self._totals(plan, measure, groups), latest_per=self.thing, then=bare(tested))
        return self._totals(plan, measure, groups) if measure else self._list(plan)

    def _totals_latest(self, newest: Mention, groups: list[p.Group]) -> bool:
        """Whether the latest records of all the assets are shared out, or totalled in groups."""
        measure, asset = self.subject.measure, self.thing
        if not (measure and measure.total and newest.newest == "most" and asset in self.topic.fields):
            return False
        apart = measure.total == "share" or any(group.field != asset for group in groups)
        return (apart or "as they are" in self.flags) and not (self._one_asset() or self.request.limit)
