"""What a record sets in motion, and what it closes."""

import re

from edge_copilot.answer import Answer
from edge_copilot.field.desk import Desk, say
from edge_copilot.field.findings import Finding, survey_assets
from edge_copilot.field.forms import Record, Sheet
from edge_copilot.field.lookup import find_record
from edge_copilot.field.procedures import checklists
from edge_copilot.field.replies import Reply
from edge_copilot.query.describe import capitalised
from edge_copilot.store.rows import dig


def tell_consequences(reply: Reply, sheet: Sheet, key: str, record: Record) -> bool:
    """Add them to a reply, and return whether any rule calls for action."""
    desk, teller = reply.desk, reply.teller
    asset = str(dig(record, sheet.asset) or "") if sheet.asset else ""
    found = survey_assets(desk, asset)
    for subject in (key, asset):
        verdicts = [
            verdict
            for verdict in found.verdicts.values()
            if verdict.id == subject and f"{verdict.topic.name}.{verdict.field}" in sheet.form.verdicts
        ]
        # A value that rests on a rule and cannot be worked out is worth saying. A blank is not.
        told = [teller.verdict(v) for v in verdicts if v.value is not None or v.topic.fields[v.field].cites]
        reply.add(say("verdicts", id=subject, verdicts="; ".join(told)) if told else "")

    follows = [str(dig(record, c)) for c, slot in sheet.slots.items() if slot.field.link and slot.input.required]
    lists = [checklist for subject in (key, *follows) for checklist in checklists(teller, subject)]
    covered = {(topic, checklist.id) for checklist in lists for topic in checklist.covers}
    triggered = any(checklist.id == key for checklist in lists)
    for place, finding in found.findings.items():
        if place in covered:
            continue
        if finding.id == key and finding.calls_for_action:
            triggered = True
            reply.add(teller.finding(finding), *_instructions(reply, finding))
        elif finding.id != key and key in re.split(r"[,:] ", finding.evidence or ""):
            reply.add(teller.finding(finding))
    reply.add(*(line for checklist in lists for line in checklist.lines()))
    return triggered


def _instructions(reply: Reply, finding: Finding) -> list[str]:
    quotes = [say("quote", citation=value.citation, text=value.quote) for value in reply.teller.basis(finding)[:1]]
    return [quote for quote in quotes if quote not in reply.lines]


def steps(desk: Desk, key: str) -> Answer:
    """Where the duties that follow from a record stand."""
    record = find_record(desk.store, key)
    reply = Reply(desk, record.id)
    reply.add(f"{capitalised(record.sheet.topic.noun)} {record.id}.")
    if not tell_consequences(reply, record.sheet, record.id, record.values()):
        reply.add(say("nothing_owed"))
    return reply.answer("answered")
