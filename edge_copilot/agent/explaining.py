"""The prose behind a result: what its notes and reports say, for a question that asks why."""

import json
from datetime import date

from edge_copilot.answer import Answer
from edge_copilot.datafiles import wording
from edge_copilot.documents.outline import read_document
from edge_copilot.documents.quantities import pattern
from edge_copilot.query.result import Quotation, Result
from edge_copilot.query.session import Session
from edge_copilot.query.text import parse_plan
from edge_copilot.search.searcher import Searcher
from edge_copilot.store.database import quoted

MOST_ROWS, MOST_NOTES = 5, 4
_RELEVANT = 0.34
_PATTERNS = wording(__package__, "writer.toml")["patterns"]


def add_prose(answer: Answer, searcher: Searcher, why: str = "") -> list[Quotation]:
    """Quote the notes that a status or a "why" rests on, and return all the prose that explains the result.

    `why` is the question, if it asks why.
    """
    result, session = answer.result, searcher.session
    assert result is not None
    plan = parse_plan(result.plan)
    if plan.measure or not (why or session.pack.topics[plan.topic].card in plan.show):
        return []
    notes = _notes_behind(result, plan.topic, session)
    causes = _causes_in(result, plan.topic, session)
    # The cause of a fault doesn't tell why a rule was broken, but its report may.
    if why and len(result.rows) == 1 and "outcome" in session.pack.topics[plan.topic].fields:
        notes += [passage for passage in _passages_about(why, result, searcher) if passage not in notes]
    asks_for_story = len(result.rows) == 1 and pattern(_PATTERNS["asks_for_the_story"]).search(why)
    story = _story_of(str(result.rows[0][0]), plan.topic, session) if asks_for_story else []
    result.quotations += [*notes, *story]
    answer.text = " ".join([answer.text, *(f"{note.citation}: “{note.text}”" for note in notes)])
    return [*notes, *(story or causes)]


def _story_of(key: str, name: str, session: Session) -> list[Quotation]:
    """The sections of a record's report that tell what happened, why, and what was done."""
    found = []
    for field in (field for field in session.pack.topics[name].fields.values() if field.long):
        for (text,) in session.fetch(f"SELECT {quoted(field.name)} FROM {quoted(name)} WHERE id = :id", {"id": key}):
            for section in read_document(key, text).sections[1:] if text else ():
                said = " ".join(statement.text for statement in section.statements if not statement.cells)
                if said and pattern(_PATTERNS["tells_the_story"]).search(section.heading):
                    found.append(Quotation(section.citation, said))
    return found


def _passages_about(question: str, result: Result, searcher: Searcher) -> list[Quotation]:
    session, topic = searcher.session, searcher.session.pack.topics[parse_plan(result.plan).topic]
    links = [quoted(f.name) for f in topic.fields.values() if f.link and session.pack.topics[f.link].text]
    sql = f"SELECT {', '.join(['id', *links])} FROM {quoted(topic.name)} WHERE id = :id"
    ids = [str(key) for row in session.fetch(sql, {"id": str(result.rows[0][0])}) for key in row if key]
    hits = searcher.search(question, within=ids, today=date.fromisoformat(result.today), limit=2)
    return [Quotation(hit.citation, hit.text) for hit in hits if hit.citation in ids and hit.score >= _RELEVANT]


def _notes_behind(result: Result, name: str, session: Session) -> list[Quotation]:
    """The words of the notes that a few rows rest on."""
    pack, found = session.pack, []
    own = pack.lineage(name)
    for topic in pack.topics.values() if len(result.rows) <= MOST_ROWS else ():
        if topic.text in topic.show and not topic.extends and topic.name not in own:
            cited = "id IN (SELECT value FROM json_each(:ids))"
            sql = f"SELECT id, {quoted(topic.text)} FROM {quoted(topic.name)} WHERE {cited}"
            rows = session.fetch(sql, {"ids": json.dumps(result.sources)})
            found += [Quotation(key, text) for key, text in rows if text]
    return found[:MOST_NOTES]


def _causes_in(result: Result, name: str, session: Session) -> list[Quotation]:
    """The cells that the pack says explain their row."""
    fields = session.pack.topics[name].fields
    places = {column.name: index for index, column in enumerate(result.columns)}
    # A bare value such as "a crew" is no cause without the sentence that it was read from.
    causes = [name for name in places if name in fields and fields[name].explains]
    explaining = [places.get(f"{name}_quote", places[name]) for name in causes]
    return [Quotation(str(row[0]), str(row[index])) for row in result.rows for index in explaining if row[index]]
