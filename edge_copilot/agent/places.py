"""Where a question's answer is to be looked for, before the records."""

from enum import Flag, auto

from edge_copilot.agent.document_cues import (
    asks_documents,
    asks_what_is_named,
    asks_what_is_said,
    is_any_such_case,
    lists_things,
)
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.planner import Reading
from edge_copilot.query.session import Session


class Place(Flag):
    RECORDS = 0
    NOTICES = auto()
    DOCUMENTS = auto()


def where_to_look(linked: Linked, best: Reading | None, session: Session) -> Place:
    """`best` is the likeliest plan, if there is one. Words of obligation occur in questions about records too."""
    places = Place.DOCUMENTS if asks_what_is_said(linked) else Place.RECORDS
    names_document = any(span.sense.kind == "document" for span in linked.likeliest())
    if names_document and not (best and lists_things(linked, session)):
        places |= Place.NOTICES
    if asks_what_is_named(linked, session.pack):
        places |= Place.NOTICES
    if session.book.editions and is_any_such_case(linked):
        places |= Place.DOCUMENTS
    if not asks_documents(linked, session):
        return places
    flags = best.flags if best else frozenset()
    judges = best is not None and any(span.sense.kind == "outcome" for span in best.path)
    of_cases = "past" in flags or any(token.word == "which" for token in linked.tokens)
    if not ("lists" in flags or (judges and of_cases)):
        places |= Place.DOCUMENTS
    if not (judges or "names_records" in flags):
        places |= Place.NOTICES
    return places
