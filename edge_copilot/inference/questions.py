"""Questions to try on a new pack. One is offered only if the planner reads it as it is meant."""

from dataclasses import replace

from edge_copilot.agent.linker import Linker
from edge_copilot.agent.planner import Planner
from edge_copilot.inference.vocabulary import ENGLISH, words_of
from edge_copilot.packs import Topic
from edge_copilot.query.session import Session
from edge_copilot.query.text import format_plan, parse_plan
from edge_copilot.store.database import quoted

MOST = 5


def questions_for(session: Session) -> list[str]:
    topics = sorted(session.pack.topics.values(), key=lambda topic: (not topic.dated, not _fields(topic, "number")))
    today = session.clock().today
    linker, planner = Linker(session), Planner(session, today)
    blanks = [_blanks(session, topic) for topic in topics[:3]]
    found: list[str] = []
    for template in ENGLISH["questions"]:
        for filling in blanks:
            try:
                question, plan = template["ask"].format_map(filling), template["plan"].format_map(filling)
            except KeyError:
                continue
            try:
                rivals = planner.read(linker.link(question, today)).rivals
            except LookupError:
                # A suggestion is not worth the import.
                continue
            if {format_plan(replace(reading.plan, visual="")) for reading in rivals} == {format_plan(parse_plan(plan))}:
                found.append(question)
                break
    return found[:MOST]


def _fields(topic: Topic, kind: str) -> list[str]:
    """Those that lists show come first."""
    fields = [topic.fields[name] for name in dict.fromkeys([*topic.show, *topic.fields])]
    return [
        field.name
        for field in fields
        if field.type == kind
        and not (field.hidden or field.describes)
        and (words_of("year") | words_of("counting") | {"average"}).isdisjoint(field.title.split())
    ]


def _blanks(session: Session, topic: Topic) -> dict[str, str]:
    pack, table = session.pack, quoted(topic.name)
    blanks = {"topic": topic.name, "records": topic.nouns}
    for name in _fields(topic, "number")[:1]:
        blanks |= {"number": topic.fields[name].title, "number_field": name}
    for name in _fields(topic, "category")[:6]:
        if 1 < session.fetch(f"SELECT count(DISTINCT {quoted(name)}) FROM {table}")[0][0] <= 30:
            blanks |= {"category": topic.fields[name].title, "category_field": name}
            break
    if pack.assets.field in topic.fields:
        blanks |= {"assets": pack.topics[pack.assets.topic].nouns, "link": pack.assets.field}
    if topic.dated and (latest := session.fetch(f"SELECT max(at) FROM {table} WHERE at <= :now")[0][0]):
        blanks["year"] = latest[:4]
    return blanks
