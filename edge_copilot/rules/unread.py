"""Passages that look like rules but were not understood."""

from typing import NamedTuple

from edge_copilot.documents.editions import Edition
from edge_copilot.documents.outline import PROTOCOL, Statement
from edge_copilot.documents.quantities import english, mentions_in, pattern
from edge_copilot.packs.schema import Notice, Setting
from edge_copilot.rules.sentences import in_unit
from edge_copilot.rules.settings import Value, has_cues


class Unread(NamedTuple):
    edition: Edition
    statement: Statement


def unread_passages(
    editions: list[Edition], understood: set[Statement], notices: set[str], units: dict[str, str]
) -> list[Unread]:
    found = []
    for edition in editions:
        statements = () if edition.until else edition.document.statements
        read = [statement for statement in statements if statement in understood]
        known = {(s.citation, m.value, m.unit) for s in read for m in mentions_in(s.text, units)}
        sections = {statement.citation for statement in read}
        amending = edition.memo and edition.path not in notices
        for statement in statements:
            if statement in understood or english("subject").match(statement.text):
                continue
            quantities = [m for m in mentions_in(statement.text, units) if m.unit and not isinstance(m.value, str)]
            new = any((statement.citation, m.value, m.unit) not in known for m in quantities)
            # Beside a rule that was read, a sentence with no quantity of its own only explains it.
            beside = statement.citation in sections or edition.path in notices
            obliges = english("obliges").search(statement.text) or statement.protocol
            if (amending and (new or (english("amends").search(statement.text) and not read))) or (
                obliges and (new or not beside)
            ):
                found.append(Unread(edition, statement))
    return found


def may_change(setting: Setting, values: list[Value], unread: Unread, units: dict[str, str]) -> bool:
    """Whether a memo's passage seems to be about a setting."""
    statement, document = unread.statement, unread.edition.document
    context = f"{document.about} {statement.lead} {statement.context}"
    protocols = {name for value in values for name in PROTOCOL.findall(value.citation)}
    if not setting.cues or setting.unit in ("passage", "emphasis"):
        return bool(protocols.intersection(PROTOCOL.findall(context)))
    alike = {in_unit(mention, setting.unit) for mention in mentions_in(statement.text, units)} - {None}
    if alike and not document.unclear_date and alike <= {value.value for value in values}:
        return False
    named = pattern(setting.cues[0]).search(context) or protocols.intersection(PROTOCOL.findall(context))
    return has_cues(setting.cues, context) or bool(named and alike)


def may_be_notice(notice: Notice, unread: Unread) -> bool:
    document = unread.edition.document
    return has_cues(notice.cues, f"{document.name} {document.about} {unread.statement.text}")
