"""Which combinations of a plan's clauses mean something."""

from edge_copilot.errors import PlanError
from edge_copilot.packs import Pack
from edge_copilot.query.plan import Measure, Plan


def check_shape(pack: Pack, plan: Plan) -> None:
    pack.topic(plan.topic)
    if len(plan.groups) > 2:
        raise PlanError("A plan can group by two fields at most.")
    if plan.groups and not plan.measure:
        raise PlanError("`by` needs a total before it, such as `count` or `sum FIELD`.")
    if (plan.having or plan.overall) and not plan.groups:
        raise PlanError("`having` and `overall` apply to groups, so they need `by`.")
    if plan.overall and (plan.top or plan.order):
        raise PlanError("`overall` gives one number, which cannot be ordered or cut.")
    if plan.order and not plan.measure and not plan.order.field:
        raise PlanError("A list needs a field to be ordered by.")
    if plan.order and plan.measure and plan.order.field not in ("", *(group.field for group in plan.groups)):
        raise PlanError(f"Totals can be ordered by a group or by the total, not by {plan.order.field}.")
    if plan.measure and (plan.having or plan.overall in ("mean", "median")):
        check_numeric(pack, plan.topic, plan.measure)


def check_numeric(pack: Pack, topic: str, measure: Measure) -> None:
    if measure.op in ("min", "max") and pack.field(topic, measure.field).type in ("date", "time"):
        raise PlanError(f"The {measure.op} of {measure.field} is a date, so it cannot be used as a number.")


def check_inner(plan: Plan) -> None:
    if plan.as_of:
        raise PlanError("`as of` applies to a whole plan, not to one inside it.")
    if plan.measure and (plan.overall or not plan.groups):
        raise PlanError("The plan after `among` gives one number. It must list records or groups.")
