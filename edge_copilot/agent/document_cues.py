"""Telling a question about what is laid down from one about what happened."""

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Pack
from edge_copilot.query.session import Session

_ABOUT_RECORDS = ("record", "set", "newest", "share", "visual", "ever")


def asks_documents(linked: Linked, session: Session) -> bool:
    """Whether a question is about what is laid down, rather than about what happened."""
    path, pack = linked.likeliest(), session.pack
    kinds = [span.sense.kind for span in path]
    if not session.book.editions:
        return False
    # A word that the pack has for a field asks for that field.
    known = [s for s in path if s.sense.kind in ("topic", "field") and (s.end > s.start + 1 or pack.inferred)]
    inside = {index for span in known for index in range(span.start, span.end)}
    hints = [
        h for h in linked.hints if h.sense.kind == "asks_documents" and not inside.issuperset(range(h.start, h.end))
    ]
    # A word that is also a value, as "manual" is, names a document only where no record follows it.
    hints = [
        h
        for h in hints
        if not any(s.start == h.start and s.sense.kind == "filter" for s in path) or not _names_records(linked, session)
    ]
    if not (hints or "document" in kinds) or any(kind in _ABOUT_RECORDS for kind in kinds):
        return False
    if any(span.sense.period and span.sense.period.text != "today" for span in path) and "document" not in kinds:
        return False
    named = any(span.sense.kind == "entity" and span.sense.topic == pack.assets.topic for span in path)
    happened = linked.tokens[0].word in ENGLISH["happened"].split()
    return not (lists_things(linked, session) or happened or (named and path[0].sense.role == "verb"))


def asks_what_is_said(linked: Linked) -> bool:
    """Whether it is put as "what does the SOP say …"."""
    named = {span.end for span in [*linked.hints, *linked.spans] if span.sense.kind in ("source", "document")}
    says = any(token.word in ENGLISH["saying"].split() for index, token in enumerate(linked.tokens) if index in named)
    return says and linked.tokens[0].word == "what"


def asks_what_is_named(linked: Linked, pack: Pack) -> bool:
    """Whether values are asked for, and no record or thing that has them: "which lots are in the recall?"."""
    senses = [span.sense for span in linked.likeliest() if span.sense.kind not in ("filler", "join")]
    kinds = [sense.kind for sense in senses]
    if kinds[:2] != ["which", "field"] or {"topic", "entity", "record", "now", "period"} & set(kinds):
        return False
    field = pack.field(senses[1].topic, senses[1].field)
    return field.type == "text" and not (field.link or field.explains or field.long)


def is_any_such_case(linked: Linked) -> bool:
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


def _names_records(linked: Linked, session: Session) -> bool:
    return any(
        s.sense.kind == "topic" and s.sense.role != "verb" and session.pack.topics[s.sense.topic].dated
        for s in linked.likeliest()
    )


def lists_things(linked: Linked, session: Session) -> bool:
    """Whether things are asked for: "which sites", "how many faults", or a terse "sites with"."""
    path = [span for span in linked.likeliest() if span.sense.kind != "filler"]
    cues = {index for hint in linked.hints if hint.sense.kind == "cue" for index in range(hint.start, hint.end)}
    for index, span in enumerate(path):
        word = linked.tokens[span.end - 1].word
        plural = word.endswith("s") and not word.endswith("ss")
        if (
            (span.sense.kind == "topic" and not span.sense.role)
            or (
                (
                    span.sense.role == "noun"
                    or (span.sense.kind == "field" and session.pack.field(span.sense.topic, span.sense.field).long)
                )
                and plural
            )
            or (span.start in cues and plural and span.sense.kind == "unknown")
        ):
            lead = [
                s
                for s in path[:index]
                if s.sense.kind not in ("filter", "entity", "topic", "period", "unknown")
                and s.sense.role not in ("a", "of")
                and s.start not in cues
            ]
            if (
                lead
                and lead[-1].sense.kind in ("which", "count", "list")
                and (plural or linked.said(lead[-1]).lower() == "which")
            ):
                return True
            if (
                plural
                and all(s.sense.kind == "join" for s in lead)
                and index + 1 < len(path)
                and not any(s.sense.kind in ("which", "how") for s in path[index:])
            ):
                return True
    return False
