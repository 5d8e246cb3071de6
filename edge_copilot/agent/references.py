"""Earlier results as things that a question can name. "R-1a2b3c4d5e_sites" stands for the sites in that result."""

import re
from collections.abc import Callable

from edge_copilot.agent.senses import Sense
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p
from edge_copilot.query.result import Result
from edge_copilot.query.text import parse_plan

REFERENCE = re.compile(r"\b(R-[0-9a-f]{10})(?:_(\w+))?")
# A few ids are spelt out in the reading. More are given by their result.
MOST_SPELT_OUT = 12


def members(result: Result, pack: Pack) -> dict[str, tuple[str, ...]]:
    """The ids in a result by topic: first those of the things that it is about, then those that they are linked to."""
    if not result.plan:
        return {}
    plan = parse_plan(result.plan)
    found: dict[str, tuple[str, ...]] = {}
    for index, column in enumerate(result.columns):
        if column.kind == "id" and column.role != "measure":
            topic = plan.topic if column.role == "key" else pack.field(plan.topic, column.name).link
            found.setdefault(
                topic, tuple(dict.fromkeys(str(row[index]) for row in result.rows if row[index] is not None))
            )
    found.setdefault(plan.topic, tuple(result.sources))
    return {topic: ids for topic, ids in found.items() if topic}


def in_words(text: str) -> str:
    return REFERENCE.sub(lambda match: f"the {(match[2] or 'rows').replace('_', ' ')} of {match[1]}", text)


def references_in(text: str, pack: Pack, result_of: Callable[[str], Result]) -> dict[str, Sense]:
    found = {}
    for match in REFERENCE.finditer(text):
        result = result_of(match[1])
        things = members(result, pack)
        topic = match[2] or next(iter(things), "")
        if topic in things:
            first = result.rows and result.columns[0].kind == "id" and topic == next(iter(things))
            whole: p.Condition | None = None
            if first and len(things[topic]) > MOST_SPELT_OUT:
                whole = p.InResult("id", result.id)
            if not first and result.more_sources and (plan := parse_plan(result.plan)).topic == topic:
                # Only some of its ids were kept, so its plan stands for them. No inner plan can have a day of its own.
                if plan.as_of:
                    continue
                whole = p.InPlan("id", p.records_of(plan))
            found[match[0]] = Sense("set", topic, ids=things[topic], condition=whole)
    return found
