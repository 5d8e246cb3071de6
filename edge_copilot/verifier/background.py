"""What a result's plan and pack add to its rows: which records it covers, and other words for what it holds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from edge_copilot.errors import PlanError
from edge_copilot.packs import Field, Pack, Topic
from edge_copilot.query import plan as p
from edge_copilot.query.result import Result
from edge_copilot.query.text import parse_conditions, parse_plan
from edge_copilot.verifier import english, periods
from edge_copilot.verifier.values import Days


@dataclass
class Background:
    # Whether only the first few rows of an order were kept.
    is_cut: bool = False
    # The result's column that was ranked before that cut, and whether from the highest down.
    ranked_by: str = ""
    is_from_the_top: bool = False
    # Whether groups with no records have no row, and every period of a series where they are all known.
    omits_groups: bool = False
    series: list[str] = field(default_factory=list)
    # The dates that were grouped into periods: the "installed" of "lifts by year".
    dated_by: list[str] = field(default_factory=list)
    # The first and last day of each period that was asked about.
    periods: list[Days] = field(default_factory=list)
    # Each condition that a count cannot leave unsaid, in words: "not running".
    filters: list[str] = field(default_factory=list)
    # The plural of each thing that the question named one of, and words for all of them, such as "fleet".
    named: list[str] = field(default_factory=list)
    everywhere: tuple[str, ...] = ()
    # The values that the result's fields can have. Such a word always says something.
    values: list[str] = field(default_factory=list)
    # The plural of the records that were listed or totalled, and words that say nothing more about them.
    records: str = ""
    idle_words: tuple[str, ...] = ()
    # The fields that the records have, shown or not. Such a word is never idle.
    field_names: list[str] = field(default_factory=list)
    # For a total of only a part, the name of the whole: the "cost" of "parts cost".
    whole: str = ""
    # Phrases, each with the result's own wording for it. For a noun, that is its singular and its plural.
    glossary: dict[str, tuple[str, ...]] = field(default_factory=dict)


def background(result: Result, pack: Pack | None) -> Background:
    found = Background()
    # A pack may have lost a field since the result was kept. Less is then known, so more is refused.
    with suppress(PlanError):
        if result.plan and result.today:
            plan, today = parse_plan(result.plan), date.fromisoformat(result.today)
            asked = [leaf.period for leaf in _leaves(plan.where) if isinstance(leaf, p.During)]
            found.is_cut, found.periods = bool(plan.top), [period.days(today) for period in asked]
            found.omits_groups, found.series = bool(plan.groups), periods.series(plan, result, today)
            if plan.order and plan.top and len(plan.groups) < 2:
                measures = (column.name for column in result.columns if column.role == "measure")
                found.ranked_by, found.is_from_the_top = plan.order.field or next(measures, ""), plan.order.descending
            found.glossary = {phrase: (meant,) for phrase, meant in periods.wordings(asked, today)}
            if pack:
                _add_pack(found, result, plan, pack)
    return found


def _add_pack(found: Background, result: Result, plan: p.Plan, pack: Pack) -> None:
    topic = pack.topic(plan.topic)
    conditions = (*plan.where, *plan.then, *(plan.measure.where if plan.measure else ()))
    found.records, found.idle_words = topic.nouns, (*topic.about, *pack.filler, pack.topic(pack.assets.topic).nouns)
    found.everywhere = pack.filler if conditions else ()
    found.field_names = [each.title for each in topic.fields.values() if " " not in each.title and not each.link]
    found.filters = [said for condition in conditions if (said := _in_words(condition, topic, pack))]
    paths = [column.name for column in result.columns if column.name in topic.fields]
    measured = plan.measure.field if plan.measure else ""
    dates = [group.field for group in plan.groups if group.bucket]
    found.dated_by = [pack.field(topic.name, path).title for path in dates]
    paths += [*dates, *p.fields_in(conditions), *filter(None, [measured])]
    fields = [pack.field(topic.name, path) for path in paths]
    if measured and (whole := fields[-1].part_of):
        found.whole = pack.field(topic.name, whole).title
    found.values = [value for each in fields for value in each.values if "_" not in value]
    links = (pack.field(topic.name, c.field).link for c in conditions if isinstance(c, p.Compare) and c.op == "=")
    found.named = [pack.topic(link).nouns for link in links if link]
    related = [leaf.topic for leaf in _leaves(conditions) if isinstance(leaf, p.Has)]
    topics = [pack.topic(name) for name in (*filter(None, (f.link for f in fields)), *related, topic.name)]
    # Of two meanings, the later and narrower one stands.
    for each in topics:
        found.glossary |= dict.fromkeys((*each.verbs, *each.mass_words), (each.noun,))
        found.glossary |= dict.fromkeys(each.words, (each.noun, each.nouns))
    meanings = [pair for each in fields for pair in _field_words(each)] + list(_topic_words(topic, pack))
    found.glossary |= {phrase: (meant,) for phrase, meant in meanings}


def _leaves(conditions: tuple[p.Condition, ...]) -> Iterator[p.Condition]:
    for leaf in p.leaves(conditions):
        yield leaf
        yield from _leaves(leaf.where) if isinstance(leaf, p.Has) else ()


def _field_words(described: Field) -> Iterator[tuple[str, str]]:
    title = described.title
    top, bottom = ("newest", "oldest") if described.type in ("date", "time") else ("highest", "lowest")
    yield from ((phrase, title) for phrase in described.words)
    for operator, phrases in ((top, described.most), (bottom, described.least)):
        yield from ((phrase, f"{operator} {title}") for phrase in phrases)
    for value, phrases in described.values.items():
        yield from ((phrase, value.replace("_", " ")) for phrase in phrases)


def _topic_words(topic: Topic, pack: Pack) -> Iterator[tuple[str, str]]:
    """Words that stand for a condition, such as "down", and for a rule's outcomes."""
    for term in topic.terms:
        conditions = parse_conditions(term.where)
        if len(conditions) == 1 and (said := _in_words(conditions[0], topic, pack)):
            yield from ((phrase, f"{said} {topic.nouns}" if term.noun else said) for phrase in term.words)
    if topic.rule and "outcome" in topic.fields:
        for outcome, own in (("met", topic.rule.met), ("missed", topic.rule.missed)):
            yield from ((phrase, outcome) for phrase in (own, *english.OUTCOMES[outcome]))


def _in_words(condition: p.Condition, topic: Topic, pack: Pack) -> str:
    """Empty for a period or a named place or person, which a sentence may take as understood."""
    match condition:
        case p.Not(inner):
            said = _in_words(inner, topic, pack)
            return said and f"not {said}".removeprefix("not not ")
        case p.Has(name, bound=bound):
            return f"{f'{bound.op} {bound.value} ' if bound else ''}{pack.topic(name).nouns}"
        case p.Missing(path):
            return f"no {pack.field(topic.name, path).title}"
        case p.Compare(path, "=", bool(value)):
            return f"{'' if value else 'not '}{pack.field(topic.name, path).title}"
        case p.Compare(path, "=", str(value)) if pack.field(topic.name, path).type == "category":
            return value.replace("_", " ")
        case p.OneOf(path, values) if pack.field(topic.name, path).type == "category":
            return " or ".join(map(str, values)).replace("_", " ")
        case p.Compare(_, op, int(value) | float(value)) if op != "=":
            return f"{op} {value}"
    return ""
