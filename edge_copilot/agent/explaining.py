"""The prose behind a result: what its notes and reports say, for a question that asks why."""

import json

from edge_copilot.answer import Answer
from edge_copilot.query.result import Quotation, Result
from edge_copilot.query.session import Session
from edge_copilot.query.text import parse_plan
from edge_copilot.store.database import quoted

MOST_ROWS, MOST_NOTES = 5, 4


def add_prose(answer: Answer, session: Session, *, why: bool) -> list[Quotation]:
    """Quote the notes that a status or a "why" rests on, and return all the prose that explains the result."""
    result = answer.result
    assert result is not None
    plan = parse_plan(result.plan)
    if plan.measure or not (why or session.pack.topics[plan.topic].card in plan.show):
        return []
    notes = _notes_behind(result, plan.topic, session)
    result.quotations += notes
    answer.text = " ".join([answer.text, *(f"{note.citation}: “{note.text}”" for note in notes)])
    return [*_causes_in(result, plan.topic, session), *notes]


def _notes_behind(result: Result, name: str, session: Session) -> list[Quotation]:
    """The words of the notes that a few rows rest on."""
    pack, found = session.pack, []
    own = pack.lineage(name)
    for topic in pack.topics.values() if len(result.rows) <= MOST_ROWS else ():
        if topic.text in topic.show and not topic.extends and topic.name not in own:
            sql = f"SELECT id, {quoted(topic.text)} FROM {quoted(topic.name)} WHERE id IN (SELECT value FROM json_each(:ids))"
            rows = session.fetch(sql, {"ids": json.dumps(result.sources)})
            found += [Quotation(key, text) for key, text in rows if text]
    return found[:MOST_NOTES]


def _causes_in(result: Result, name: str, session: Session) -> list[Quotation]:
    """The cells that the pack says explain their row."""
    fields = session.pack.topics[name].fields
    explaining = [
        index for index, column in enumerate(result.columns) if column.name in fields and fields[column.name].explains
    ]
    return [Quotation(str(row[0]), str(row[index])) for row in result.rows for index in explaining if row[index]]
