"""A plan's text form. `parse_plan(format_plan(plan)) == plan`."""

import json
import math
import re
from collections.abc import Callable
from datetime import date
from typing import NoReturn, TypeVar

from edge_copilot.errors import PlanError
from edge_copilot.query import plan as p
from edge_copilot.query.periods import Period

MAX_LENGTH = 20_000
MAX_DEPTH = 12
T = TypeVar("T")
_TOKEN = re.compile(
    r'"(?:[^"\\]|\\.)*"|[(),]|[^\s(),"=<>!]*\.\.[^\s(),"]*|>[\w-]+\.\.[^\s(),"]*|[<>!]=|[^\s(),"=<>!]+|\S'
)
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?(e[-+]?\d+)?", re.ASCII)
_BARE = re.compile(r"[A-Za-z][\w-]*|\d{4}-\d\d-\d\d")


def parse_plan(text: str) -> p.Plan:
    parser = _Parser(text)
    return parser.whole(parser.plan)


def parse_conditions(text: str) -> tuple[p.Condition, ...]:
    parser = _Parser(text)
    return parser.whole(parser.conditions)


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise PlanError(f"The plan is over the limit of {MAX_LENGTH:,} characters.")
        if half := re.search("[\ud800-\udfff]", text):
            raise PlanError(f"The plan is not valid Unicode at character {half.end()}. Check the terminal's encoding.")
        self.tokens: list[str] = _TOKEN.findall(text)
        self.at = self.depth = 0

    def whole(self, part: Callable[[], T]) -> T:
        parsed = part()
        if self.at < len(self.tokens):
            self.fail("the end of the plan")
        return parsed

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else ""

    def fail(self, expected: str) -> NoReturn:
        found = repr(self.peek()[:40]) if self.peek() else "its end"
        place = f" after {' '.join(self.tokens[max(0, self.at - 3) : self.at])[-60:]!r}" if self.at else ""
        raise PlanError(f"The plan has {found}{place}, where {expected} was expected.")

    def take(self, *words: str) -> bool:
        found = tuple(self.tokens[self.at : self.at + len(words)]) == words
        self.at += len(words) if found else 0
        return found

    def next(self, fits: object, expected: str) -> str:
        if not fits:
            self.fail(expected)
        self.at += 1
        return self.tokens[self.at - 1]

    def one_of(self, words: tuple[str, ...]) -> str:
        return self.next(self.peek() in words, " or ".join(words))

    def name(self) -> str:
        return self.next(re.fullmatch(r"[A-Za-z_][\w.-]*", self.peek()), "a name")

    def number(self) -> float:
        fits = _NUMBER.fullmatch(self.peek()) and math.isfinite(float(self.peek()))
        number: float = json.loads(self.next(fits, "a number"))
        return number

    def scalar(self) -> p.Scalar:
        if _NUMBER.fullmatch(self.peek()):
            return self.number()
        token = self.next(self.peek() and self.peek()[0] not in "(),<>=!", "a value")
        if token[0] != '"':
            return {"true": True, "false": False}.get(token, token)
        try:
            return str(json.loads(token).encode().decode())
        except ValueError:
            raise PlanError(f"The quoted text {token[:40]!a} is not closed, or has a bad escape.") from None

    def separated(self, part: Callable[[], T], separator: str) -> tuple[T, ...]:
        parts = [part()]
        while self.take(separator):
            parts.append(part())
        return tuple(parts)

    def nested(self, part: Callable[[], T]) -> T:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise PlanError(f"The plan is nested deeper than the limit of {MAX_DEPTH}.")
        parsed = part()
        self.depth -= 1
        return parsed

    def bracketed(self, part: Callable[[], T]) -> T:
        self.one_of(("(",))
        parsed = self.nested(part)
        self.one_of((")",))
        return parsed

    def plan(self) -> p.Plan:
        return p.Plan(
            topic=self.name(),
            where=self.conditions() if self.take("where") else (),
            latest_per=self.name() if self.take("latest", "per") else "",
            then=self.conditions() if self.take("then") else (),
            measure=self.measure() if self.peek() in p.AGGREGATES else None,
            groups=self.separated(self.group, ",") if self.take("by") else (),
            having=self.separated(self.bound, "and") if self.take("having") else (),
            overall=self.one_of(("count", "mean", "median", "min", "max")) if self.take("overall") else "",
            order=self.order() if self.take("order") else None,
            top=int(self.next(re.fullmatch(r"[1-9]\d{0,8}", self.peek()), "a count")) if self.take("top") else None,
            show=self.separated(self.name, ",") if self.take("show") else (),
            as_of=self.day() if self.take("as", "of") else None,
            visual=self.name() if self.take("as") else "",
        )

    def day(self) -> date:
        try:
            day = date.fromisoformat(self.peek())
        except ValueError:
            self.fail("a date such as 2026-09-14")
        Period(day.isoformat())
        self.at += 1
        return day

    def measure(self) -> p.Measure:
        op = self.one_of(p.AGGREGATES)
        if op == "share":
            return p.Measure(op, "" if self.peek() == "(" else self.name(), self.bracketed(self.conditions))
        return p.Measure(op, "" if op == "count" else self.name())

    def group(self) -> p.Group:
        if self.peek() in p.BUCKETS and self.peek(1) == "(":
            return p.Group(bucket=self.name(), field=self.bracketed(self.name))
        return p.Group(self.name())

    def bound(self) -> p.Bound:
        return p.Bound(self.one_of(p.COMPARISONS), self.number())

    def order(self) -> p.Order:
        field = "" if self.peek() in ("asc", "desc") else self.name()
        return p.Order(field, not self.take("asc") and self.take("desc"))

    def conditions(self) -> tuple[p.Condition, ...]:
        options = self.separated(lambda: self.separated(self.condition, "and"), "or")
        return options[0] if len(options) == 1 else (p.AnyOf(tuple(map(_joined, options))),)

    def condition(self) -> p.Condition:
        if self.take("not"):
            return p.Not(self.nested(self.condition))
        if self.peek() == "(":
            return _joined(self.bracketed(self.conditions))
        if self.take("has"):
            return self.has()
        field = self.name()
        match op := self.one_of((*p.COMPARISONS, "!=", "in", "among", "missing", "matches", "during")):
            case "!=":
                return p.Not(p.Compare(field, "=", self.scalar()))
            case "in":
                return p.OneOf(
                    field, self.bracketed(lambda: () if self.peek() == ")" else self.separated(self.scalar, ","))
                )
            case "among":
                return (
                    p.InPlan(field, self.bracketed(self.plan)) if self.peek() == "(" else p.InResult(field, self.name())
                )
            case "missing":
                return p.Missing(field)
            case "matches":
                return p.Matches(field, str(self.scalar()))
            case "during":
                return p.During(field, Period(self.next(self.peek(), "a period")))
        return p.Compare(field, op, self.scalar())

    def has(self) -> p.Has:
        topic = self.name()
        where = self.bracketed(self.conditions) if self.peek() == "(" else ()
        via, after = self.name() if self.take("via") else "", self.take("after")
        if self.take("with"):
            return p.Has(topic, where, via, after, self.measure(), self.bound())
        return p.Has(topic, where, via, after)


def _joined(conditions: tuple[p.Condition, ...]) -> p.Condition:
    return conditions[0] if len(conditions) == 1 else p.AllOf(conditions)


def format_plan(plan: p.Plan) -> str:
    order = plan.order
    clauses = [
        ("where", _all(plan.where)),
        ("latest per", plan.latest_per),
        ("then", _all(plan.then)),
        ("", _measure(plan.measure) if plan.measure else ""),
        ("by", ", ".join(f"{g.bucket}({g.field})" if g.bucket else g.field for g in plan.groups)),
        ("having", " and ".join(f"{bound.op} {_scalar(bound.value)}" for bound in plan.having)),
        ("overall", plan.overall),
        ("order", f"{order.field} {'desc' if order.descending else 'asc'}".strip() if order else ""),
        ("top", str(plan.top or "")),
        ("show", ", ".join(plan.show)),
        ("as of", str(plan.as_of or "")),
        ("as", plan.visual),
    ]
    return " ".join([plan.topic, *(f"{word} {text}".strip() for word, text in clauses if text)])


def _all(conditions: tuple[p.Condition, ...]) -> str:
    return " and ".join(map(format_condition, conditions))


def _scalar(value: p.Scalar) -> str:
    bare = isinstance(value, str) and _BARE.fullmatch(value) and value not in ("true", "false")
    return str(value) if bare else json.dumps(value, ensure_ascii=False)


def _measure(measure: p.Measure) -> str:
    part = f" ({_all(measure.where)})" if measure.op == "share" else ""
    return f"{measure.op} {measure.field}".strip() + part


def format_condition(condition: p.Condition) -> str:
    match condition:
        case p.Compare(field, op, value):
            return f"{field} {op} {_scalar(value)}"
        case p.Not(p.Compare(field, "=", value)):
            return f"{field} != {_scalar(value)}"
        case p.Not(inner):
            return f"not {format_condition(inner)}"
        case p.OneOf(field, values):
            return f"{field} in ({', '.join(map(_scalar, values))})"
        case p.Missing(field):
            return f"{field} missing"
        case p.Matches(field, text):
            return f"{field} matches {json.dumps(text, ensure_ascii=False)}"
        case p.During(field, period):
            return f"{field} during {period.text}"
        case p.AnyOf(conditions):
            return f"({' or '.join(map(format_condition, conditions))})"
        case p.AllOf(conditions):
            return f"({_all(conditions)})"
        case p.InPlan(field, plan):
            return f"{field} among ({format_plan(plan)})"
        case p.InResult(field, result_id):
            return f"{field} among {result_id}"
        case p.Has(topic, where, via, after, measure, bound):
            total = f"with {_measure(measure)} {bound.op} {_scalar(bound.value)}" if measure and bound else ""
            parts = [where and f"({_all(where)})", via and f"via {via}", after and "after", total]
            return " ".join(["has", topic, *(part for part in parts if isinstance(part, str) and part)])
