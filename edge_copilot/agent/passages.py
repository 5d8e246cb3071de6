"""Answers that are quoted from documents and notes, rather than worked out from records."""

from datetime import date

from edge_copilot.agent.focus import focuses
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.phrasebook import Phrasebook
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
