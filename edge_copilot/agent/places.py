"""Where a question's answer is to be looked for, before the records."""

from enum import Flag, auto

from edge_copilot.agent.document_cues import asks_documents, asks_what_is_said, lists_things
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.planner import Reading
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Pack
from edge_copilot.query.session import Session


class Place(Flag):
    RECORDS = 0
    NOTICES = auto()
    DOCUMENTS = auto()


def _asks_what_is_named(linked: Linked, pack: Pack) -> bool:
    """Whether values are asked for, and no record or thing that has them: "which lots are in the recall?"."""
    senses = [span.sense for span in linked.likeliest() if span.sense.kind not in ("filler", "join")]
    kinds = [sense.kind for sense in senses]
    if kinds[:2] != ["which", "field"] or {"topic", "entity", "record", "now", "period"} & set(kinds):
        return False
    field = pack.field(senses[1].topic, senses[1].field)
    return field.type == "text" and not (field.link or field.explains or field.long)


def _is_any_such_case(linked: Linked) -> bool:
    """Whether it is about any such record, and so about what is laid down: "what class is a 12 kg load?"."""
    path = linked.likeliest()
    asks = any(span.sense.kind == "which" for span in (*path[:1], *path[-3:]))
    present = any(token.word in ENGLISH["is_or_would_be"].split() for token in linked.tokens)
    particular = any(span.sense.kind in ("entity", "record", "period", "set") for span in path)
    instance = any(
        first.sense.role == "a" and amount.sense.kind == "quantity" and amount.sense.unit and noun.sense.kind == "topic"
        for first, amount, noun in zip(path, path[1:], path[2:], strict=False)
    )
    return asks and present and instance and not particular


def where_to_look(linked: Linked, best: Reading | None, session: Session) -> Place:
    """`best` is the likeliest plan, if there is one. Words of obligation occur in questions about records too."""
    places = Place.DOCUMENTS if asks_what_is_said(linked) else Place.RECORDS
    names_document = any(span.sense.kind == "document" for span in linked.likeliest())
    if names_document and not (best and lists_things(linked, session)):
        places |= Place.NOTICES
    if _asks_what_is_named(linked, session.pack):
        places |= Place.NOTICES
    if session.book.editions and _is_any_such_case(linked):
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
