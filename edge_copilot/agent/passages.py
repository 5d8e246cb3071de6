"""Answers that are quoted from documents and notes, rather than worked out from records."""

from datetime import date

from edge_copilot.agent.focus import focuses
from edge_copilot.agent.lexicon import Phrasebook
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.tokens import ENGLISH, keys, phrases
from edge_copilot.answer import Answer
from edge_copilot.field.procedures import section_of
from edge_copilot.query.in_force import describe_value
from edge_copilot.query.result import Column, Quotation, Result
from edge_copilot.query.session import Session
from edge_copilot.search.searcher import Passage
from edge_copilot.store.database import quoted
from edge_copilot.words import passage_with

_COLUMNS = [Column("citation", "source", "text", "key"), Column("passage", "passage", "text")]
MOST_NAMED = 30
_ASKS_STEPS = Phrasebook.of({"steps": ENGLISH["steps"]})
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


def notice_passages(linked: Linked, session: Session, today: date) -> list[Passage]:
    """What a permit, recall or demand names and until when, if the question asks that of one."""
    if not {token.key for token in linked.tokens} & {
        key for word in phrases(ENGLISH["notice_words"]) for key in keys(word)
    }:
        return []
    named = {span.sense.role for span in linked.likeliest() if span.sense.kind == "document"}
    cues = [hint.sense for hint in linked.hints if hint.sense.kind == "cue" and not hint.sense.number]
    cued = {name for cue in cues for name in session.pack.topics[cue.topic].cites}
    issued = {name: [n for n in notices if n.issued <= str(today)] for name, notices in session.book.notices.items()}
    meant = [
        n for name, notices in issued.items() for n in notices if n.document in named or (not named and name in cued)
    ]
    meant += [later for notices in issued.values() for later in notices if named & set(later.amends)]
    found = []
    for notice in dict.fromkeys(meant):
        edition = next(edition for edition in session.book.editions if edition.path == notice.path)
        names = [
            said
            for item in notice.items
            for said in {item, *(known[item] for known in session.names.values() if item in known)}
        ]
        naming = [s.text for s in edition.document.statements if any(name in s.text for name in names)]
        found.append(Passage(notice.document, " ".join(dict.fromkeys([*naming[:MOST_NAMED], notice.quote]))))
    return found


def steps_asked_for(linked: Linked, session: Session, today: date) -> list[Passage]:
    """For "what do I do if …", the steps that a record of that kind would set in motion."""
    if not any(any(_ASKS_STEPS.at(linked.tokens, start)) for start in range(len(linked.tokens))):
        return []
    path = linked.likeliest()
    named = {
        span.sense.topic
        for span in path
        if span.sense.kind == "topic" and not session.pack.topics[span.sense.topic].entity
    }
    if any(
        span.sense.kind in ("unknown", "quantity", "field")
        and not any(h.start <= span.start < h.end for h in linked.hints if h.sense.kind == "asks_documents")
        for span in path
    ):
        return []
    sections = [
        section_of(session, each, str(today)) for each in session.pack.procedures.values() if {each.topic} == named
    ]
    return [Passage(section.citation, "\n".join(s.text for s in section.statements)) for section in sections if section]


def passages_of_record(linked: Linked, words: str, session: Session) -> list[Passage]:
    """The passage of each named record's text that holds these words."""
    found = []
    for sense in (span.sense for span in linked.likeliest() if span.sense.kind == "record"):
        topic = session.pack.topics[sense.topic]
        sql = f"SELECT {quoted(topic.text or 'id')} FROM {quoted(topic.name)} WHERE id = :id"
        for (text,) in session.fetch(sql, {"id": sense.ids[0]}) if words and topic.text else ():
            passage = passage_with(text or "", words) or passage_with(text or "", words.removesuffix(" number"))
            found += [Passage(sense.ids[0], passage)] if passage else []
    return found


def rule_citations(linked: Linked, session: Session) -> set[str]:
    """Where the values of the rules that a question names are laid down."""
    cited = {
        name for focus in focuses(linked, session) if focus.topic for name in session.pack.topics[focus.topic].cites
    }
    # So are the limits on a field that it names.
    fields = {f"t.{span.sense.field}" for span in linked.likeliest() if span.sense.kind == "field"}
    cited |= {
        name
        for topic in session.pack.topics.values()
        if topic.rule and topic.rule.measure in fields
        for name in topic.cites
    }
    return {value.citation for name in cited for value in session.book.values.get(name, [])}


def quoted_answer(passages: list[Passage], reading: str, session: Session, today: date) -> Answer:
    quotations = [Quotation(passage.citation, passage.text) for passage in passages]
    remarks, sections = _in_force(quotations, session, today)
    result = Result(
        list(_COLUMNS),
        [[quotation.citation, quotation.text] for quotation in quotations],
        title=reading,
        reading=reading,
        noun="passages",
        sections=list(dict.fromkeys([*(quotation.citation for quotation in quotations), *sections])),
        quotations=quotations,
        headline="\n".join(f"{quotation.citation}: “{quotation.text}”" for quotation in quotations),
        remarks=remarks,
        today=str(today),
        timezone=session.pack.timezone,
    )
    return Answer("answered", "\n".join([result.headline, *remarks]), reading, result, citations=result.sections)


def _in_force(quotations: list[Quotation], session: Session, today: date) -> tuple[list[str], list[str]]:
    """A passage may state a value that a memo or a rule change has since replaced."""
    cited = {quotation.citation for quotation in quotations}
    remarks, sections = [], []
    for name, values in session.book.values.items():
        setting = session.pack.settings[name]
        stated = [
            value
            for value in values
            if value.citation in cited
            and any(f"{value.value:g}" in q.text for q in quotations if not isinstance(value.value, str))
        ]
        for value in stated:
            for other in values[: values.index(value)]:
                overlaps = other.scope == value.scope or other.scope[0] != value.scope[0]
                if (
                    overlaps
                    and other.value != value.value
                    and other.citation not in cited
                    and other.holds_on(str(today))
                ):
                    remarks.append(f"In force instead. {describe_value(other, setting.label, setting.unit)}")
                    sections.append(other.citation)
    return list(dict.fromkeys(remarks)), sections
