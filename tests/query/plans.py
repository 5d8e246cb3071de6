"""Random plans over a small random set of the bridges pack's records."""

import json
from datetime import UTC, date, datetime, timedelta
from random import Random

from hypothesis import strategies as st

from edge_copilot.query import plan as p
from edge_copilot.query.periods import Period

TODAY = date(2026, 4, 20)
EARLIER = {"R-1": ["B1", "B3", "S2", "S5", "R1", None]}
LINKS = {"bridge": "bridges", "survey": "surveys"}
FIELDS = {
    "bridges": {"id": "id", "name": "text", "design": "category", "span": "number", "opened": "date"},
    "surveys": {"id": "id", "bridge": "id", "at": "time", "crack": "number", "closed": "bool", "finding": "text"},
    "repairs": {"id": "id", "bridge": "id", "survey": "id", "at": "date", "firm": "category", "cost": "number"},
}
FIELDS["surveys"] |= {"design": "category", "bridge.span": "number", "bridge.opened": "date"}
FIELDS["repairs"] |= {"survey.crack": "number", "survey.at": "time", "survey.bridge.design": "category"}
NUMBERS = [0, 0.25, 1, 2, 2.5, 7]
FINDINGS = ["Deck cracked near the pier.", "Rust on bearings.\n\nCracks are stable", "rust", "100% dry; 'ok'"]
CATEGORIES = ["Arch", "Girder", "Acme", "O'Neil & Co"]
VALUES = {
    "id": st.sampled_from(["B1", "B2", "B9", "S1", "S2", "S3", "R1", "x' OR 1=1 --"]),
    "text": st.sampled_from([*FINDINGS, "RUST"]),
    "category": st.sampled_from([*CATEGORIES, "arch", "true"]),
    "number": st.sampled_from(NUMBERS),
    "bool": st.booleans(),
    "date": st.sampled_from(["2026-01-01", "2026-03-31", "2026-04-01", "2026-04-05", "2026-04-06"]),
}
VALUES["time"] = VALUES["date"] | st.sampled_from(["2026-04-04T12:00:00Z", "2026-04-05T00:00:00"])
# Each period with its first and last day, on TODAY.
PERIODS = {
    "2026": ("2026-01-01", "2026-12-31"),
    "2026-Q1": ("2026-01-01", "2026-03-31"),
    "2025-H2": ("2025-07-01", "2025-12-31"),
    "2026-04": ("2026-04-01", "2026-04-30"),
    "2026-04-05": ("2026-04-05", "2026-04-05"),
    "today": ("2026-04-20", "2026-04-20"),
    "this-week": ("2026-04-20", "2026-04-26"),
    "previous-month": ("2026-03-01", "2026-03-31"),
    "last-15-days": ("2026-04-05", "2026-04-20"),
    "last-4-months": ("2025-12-20", "2026-04-20"),
    "next-2-weeks": ("2026-04-20", "2026-05-04"),
    "2025-12..2026-Q1": ("2025-12-01", "2026-03-31"),
    "..<2026-04": ("0001-01-01", "2026-03-31"),
    ">previous-quarter..": ("2026-04-01", "9999-12-31"),
}
OPS = st.sampled_from(p.COMPARISONS)
BOUNDS = st.builds(p.Bound, OPS, st.sampled_from(NUMBERS))


def write_records(folder, seed):
    """Times cluster round the ends of days, months and daylight saving. Values are often absent or the same."""
    random = Random(seed)

    def maybe(values):
        return random.choice([None, *values])

    def moment():
        near = random.choice([(2025, 12, 31), (2026, 3, 31), (2026, 4, 4), (2026, 4, 5), (2026, 4, 20)])
        return datetime(*near, 11, tzinfo=UTC) + timedelta(seconds=random.choice([-1, 0, 3599, 3600, 86400]))

    bridges = [
        {"code": f"B{n}", "name": maybe(FINDINGS), "design": maybe(CATEGORIES[:2]), "span_m": maybe(NUMBERS)}
        | {"opened": maybe(["2026-04-05", "2025-12-31"])}
        for n in range(1, 7)
    ]
    owners = ["B1", "B1", "B2", "B3", "B4", "B9"]
    surveys = [
        {"ref": f"S{n}", "bridge": random.choice(owners), "when": moment().isoformat(), "crack_mm": maybe(NUMBERS)}
        | {"closed": maybe([True, False]), "finding": maybe(FINDINGS)}
        for n in range(1, 25)
    ]
    repairs = [
        {"ref": f"R{n}", "bridge": random.choice(owners), "day": str(moment().date()), "cost": maybe(NUMBERS)}
        | {"survey": maybe(["S1", "S2", "S3", "S4", "S99"]), "firm": maybe(CATEGORIES[2:])}
        for n in range(1, 17)
    ]
    (folder / "bridges.json").write_text(json.dumps({"bridges": bridges}), encoding="utf-8")
    for name, records in (("surveys", surveys), ("repairs", repairs)):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return bridges, surveys, repairs


def fields(topic, *kinds):
    return st.sampled_from([name for name, kind in FIELDS[topic].items() if not kinds or kind in kinds])


def several(things, least=0, most=2):
    return st.lists(things, min_size=least, max_size=most).map(tuple)


@st.composite
def simple_conditions(draw, topic):
    field = draw(fields(topic))
    kind = FIELDS[topic][field]
    options = [
        st.builds(p.Compare, st.just(field), st.just("=") if kind == "bool" else OPS, VALUES[kind]),
        st.builds(p.OneOf, st.just(field), several(VALUES[kind], 1, 3)),
        st.just(p.Missing(field)),
    ]
    if kind in ("date", "time"):
        options.insert(0, st.sampled_from([p.During(field, Period(text)) for text in PERIODS]))
    if kind == "text":
        words = ["crack", "cracking deck", "rust crack", "rusted bearing", "dry_ok", "pie"]
        options.insert(0, st.sampled_from([p.Matches(field, text) for text in words]))
    if kind == "id":
        options.append(st.just(p.InResult(field, "R-1")))
    return draw(st.one_of(options))


@st.composite
def related(draw, topic, depth):
    other = draw(st.sampled_from([name for name in FIELDS if (name, topic) != ("bridges", "bridges")]))
    both_dated = "bridges" not in (topic, other)
    via = draw(st.sampled_from(["", "bridge"])) if other != "bridges" else ""
    total = (draw(measures(other, 0, dates=False)), draw(BOUNDS)) if draw(st.booleans()) else ()
    return p.Has(other, draw(several(conditions(other, depth), 0, 1)), via, both_dated and draw(st.booleans()), *total)


@st.composite
def conditions(draw, topic, depth):
    form = draw(st.sampled_from(["simple", "simple", "not", "has", "has", "any", "all", "plan"])) if depth else "simple"
    if form == "simple":
        return draw(simple_conditions(topic))
    if form == "has":
        return draw(related(topic, depth - 1))
    if form == "plan":
        inner = draw(plans(depth - 1, inner=True))
        return p.InPlan(draw(fields(topic, "id")), inner)
    part = conditions(topic, depth - 1)
    return p.Not(draw(part)) if form == "not" else (p.AnyOf if form == "any" else p.AllOf)(draw(several(part, 2, 3)))


@st.composite
def measures(draw, topic, depth, dates=True):
    op = draw(st.sampled_from(p.AGGREGATES))
    if op == "count":
        return p.Measure(op)
    if op == "share":
        return p.Measure(op, draw(st.just("") | fields(topic, "number")), draw(several(conditions(topic, depth), 1)))
    kinds = () if op == "distinct" else ("number", "date", "time") if dates and op in ("min", "max") else ("number",)
    return p.Measure(op, draw(fields(topic, *kinds)))


@st.composite
def plans(draw, depth=2, inner=False):
    topic = draw(st.sampled_from(list(FIELDS)))
    parts = {"where": draw(several(conditions(topic, depth)))}
    if topic != "bridges" and not draw(st.integers(0, 3)):
        parts |= {"latest_per": draw(fields(topic)), "then": draw(several(conditions(topic, 0), 0, 1))}
    orderable = [draw(fields(topic))]
    if draw(st.booleans()):
        plain = st.builds(p.Group, fields(topic, "id") if inner else fields(topic))
        buckets = st.builds(p.Group, fields(topic, "date", "time"), st.sampled_from(p.BUCKETS))
        groups = draw(st.lists(plain if inner else plain | buckets, min_size=inner, max_size=2, unique_by=field_of))
        numeric = draw(st.booleans())
        parts |= {"measure": draw(measures(topic, 1, dates=not numeric)), "groups": tuple(groups)}
        orderable = ["", *map(field_of, groups)] if groups else []
        if groups and numeric:
            parts["having"] = draw(several(BOUNDS))
            if not inner and draw(st.booleans()):
                parts["overall"], orderable = draw(st.sampled_from(["count", "mean", "median", "min", "max"])), []
    else:
        parts["show"] = draw(several(fields(topic)))
    if orderable:
        parts["order"] = draw(st.none() | st.builds(p.Order, st.sampled_from(orderable), st.booleans()))
        parts["top"] = draw(st.none() | st.integers(1, 4))
    return p.Plan(topic, **parts)


def field_of(group):
    return group.field
