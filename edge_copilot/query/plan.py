"""A plan: one question about the records, as a typed value. Fields are dotted paths through links."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from edge_copilot.query.periods import Period

Scalar = str | int | float | bool
COMPARISONS = ("=", "<", "<=", ">", ">=")
AGGREGATES = ("count", "distinct", "sum", "mean", "median", "min", "max", "share")
BUCKETS = ("day", "week", "month", "quarter", "year")


@dataclass(frozen=True)
class Compare:
    field: str
    op: str
    value: Scalar


@dataclass(frozen=True)
class OneOf:
    field: str
    values: tuple[Scalar, ...]


@dataclass(frozen=True)
class Missing:
    field: str


@dataclass(frozen=True)
class Matches:
    """One passage of the field holds every word of `text`, in any form."""

    field: str
    text: str


@dataclass(frozen=True)
class During:
    field: str
    period: Period


@dataclass(frozen=True)
class Not:
    """Everything that the condition doesn't hold for, missing values included."""

    condition: "Condition"


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class AllOf:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class Measure:
    op: str
    field: str = ""
    # For `share`: the rows whose count, or total of `field`, is given as a percentage of all.
    where: tuple["Condition", ...] = ()


@dataclass(frozen=True)
class Bound:
    op: str
    value: float


@dataclass(frozen=True)
class Has:
    """Related records exist, or their `measure` is within `bound`. `via` names their link, where it isn't the usual."""

    topic: str
    where: tuple["Condition", ...] = ()
    via: str = ""
    after: bool = False
    measure: Measure | None = None
    bound: Bound | None = None


@dataclass(frozen=True)
class InPlan:
    """The field is among the values in the first column of another plan's result."""

    field: str
    plan: "Plan"


@dataclass(frozen=True)
class InResult:
    field: str
    result_id: str


Condition = Compare | OneOf | Missing | Matches | During | Not | AnyOf | AllOf | Has | InPlan | InResult


@dataclass(frozen=True)
class Group:
    field: str
    bucket: str = ""


@dataclass(frozen=True)
class Order:
    """By a field, or with none by the measure."""

    field: str = ""
    descending: bool = False


@dataclass(frozen=True)
class Plan:
    topic: str
    where: tuple[Condition, ...] = ()
    # Keep only the newest row for each value of this field, then only those that `then` holds for.
    latest_per: str = ""
    then: tuple[Condition, ...] = ()
    measure: Measure | None = None
    groups: tuple[Group, ...] = ()
    having: tuple[Bound, ...] = ()
    # One number from the groups' totals, such as their mean.
    overall: str = ""
    order: Order | None = None
    top: int | None = None
    show: tuple[str, ...] = ()
    as_of: date | None = None
    visual: str = ""


def records_of(plan: Plan) -> Plan:
    """The list of all the records that a total was made from."""
    return Plan(plan.topic, plan.where, plan.latest_per, plan.then, as_of=plan.as_of)


def negated(condition: Condition) -> Condition:
    return condition.condition if isinstance(condition, Not) else Not(condition)


def leaves(conditions: tuple[Condition, ...]) -> Iterator[Condition]:
    """The conditions inside any nesting of not, and, or."""
    for condition in conditions:
        if isinstance(condition, Not):
            yield from leaves((condition.condition,))
        elif isinstance(condition, AnyOf | AllOf):
            yield from leaves(condition.conditions)
        else:
            yield condition


def fields_in(conditions: tuple[Condition, ...]) -> list[str]:
    return list(dict.fromkeys(leaf.field for leaf in leaves(conditions) if hasattr(leaf, "field")))
