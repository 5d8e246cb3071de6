"""From what a question asks for to the shape of its plan: a list, a total, groups, a ranking or the latest."""

from edge_copilot.agent.conditions import bare
from edge_copilot.agent.groups import Groups
from edge_copilot.agent.lists import Lists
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
        newest = next((item for item in self.items if item.newest), None)
        if newest:
            return self._latest(plan, newest, groups)
        measure = self._measure(groups)
        return self._totals(plan, measure, groups) if measure else self._list(plan)
