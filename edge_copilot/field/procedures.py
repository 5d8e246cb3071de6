"""A procedure's steps, in the order and the words of its document, with what is owed under each."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from edge_copilot.documents.outline import Section
from edge_copilot.documents.quantities import pattern
from edge_copilot.field.desk import say
from edge_copilot.field.findings import OUTCOME_COLUMNS, finding_from, in_force
from edge_copilot.field.telling import Teller
from edge_copilot.field.values import when
from edge_copilot.packs.form_schema import Duty, Procedure
from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted


@dataclass(frozen=True)
class Owed:
    label: str
    # Where it stands, in words, with its deadline and citation.
    state: str
    # The arguments of `record` that close it; empty once it is done.
    record: str
    due: str | None = None


@dataclass
class Step:
    text: str
    duties: list[Owed] = field(default_factory=list)


@dataclass(frozen=True)
class Checklist:
    id: str
    # The section that the steps come from; empty if no document lists any.
    citation: str
    steps: list[Step]
    # The rules' topics that it speaks for.
    covers: frozenset[str]

    def lines(self) -> Iterator[str]:
        yield say("steps", id=self.id, citation=self.citation) if self.citation else say("no_steps", id=self.id)
        for number, step in enumerate(self.steps, 1):
            if step.text:
                yield f"{number}. {step.text}"
            for owed in step.duties:
                yield f"   - {owed.label}: {owed.state}." + (
                    say("when_done", record=owed.record) if owed.record else ""
                )


def checklists(teller: Teller, key: str) -> list[Checklist]:
    """The procedures that a record sets in motion."""
    desk, found = teller.desk, []
    for procedure in desk.pack.procedures.values():
        day = "local_day(t.at)" if desk.pack.topics[procedure.topic].dated else ":today"
        for asset, on in desk.rows(procedure.topic, "t.id = :id", [f"t.{quoted(desk.pack.assets.field)}", day], id=key):
            section = section_of(desk.session, procedure, on)
            steps = [Step(text) for text in _steps(section)] if section else []
            rest = Step("")
            for duty in procedure.duties.values():
                under = next((step for step in steps if pattern(duty.under).search(step.text)), rest)
                under.duties += _owed(teller, duty, key, asset)
            teller.cited += [section.citation] if section else []
            if rest.duties and steps:
                rest.text = say("other_duties")
            covers = frozenset(duty.topic for duty in procedure.duties.values())
            found.append(Checklist(key, section.citation if section else "", [*steps, rest], covers))
    return found


def section_of(session: Session, procedure: Procedure, day: str) -> Section | None:
    """From the edition in force on that day, or failing that the newest."""
    editions = [e for e in session.book.editions if pattern(procedure.title).search(e.document.title)]
    editions.sort(key=lambda e: (e.document.effective <= day < (e.until or "z"), e.document.effective), reverse=True)
    sections = (section for edition in editions for section in edition.document.sections[1:])
    fitting = (s for s in sections if pattern(procedure.heading).search(s.heading) and not s.narrative)
    return next((section for section in fitting if section.statements), None)


def _steps(section: Section) -> list[str]:
    """List items, table rows or sentences, without the words that introduce a list."""
    leads = {statement.lead for statement in section.statements}
    return [statement.text for statement in section.statements if statement.text not in leads]


def _owed(teller: Teller, duty: Duty, key: str, asset: str) -> Iterator[Owed]:
    desk, topic = teller.desk, teller.desk.pack.topics[duty.topic]
    where = f"t.id = :id AND ({duty.where})"
    record = duty.record.replace("{id}", shlex.quote(key)).replace("{asset}", shlex.quote(asset))
    if not duty.done:
        for row in desk.rows(duty.topic, where, OUTCOME_COLUMNS, id=key):
            finding = finding_from(desk, topic, row)
            yield Owed(duty.label, teller.state(finding), record if finding.measured is None else "", finding.due)
        return
    first = f"(SELECT at || ' ' || id FROM ({duty.done}) ORDER BY at LIMIT 1)"
    values = in_force(desk, topic, key, duty.cites)
    for (done,) in desk.rows(duty.topic, where, [first], id=key) if values else ():
        moment, _, by = (done or "").partition(" ")
        state = say("done", at=when(desk.pack, moment), id=by) if done else say("at_once")
        yield Owed(duty.label, state + teller.aside(values), "" if done else record)
