"""Trying each kind of change on a message, and writing the one that was read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError, StoreError
from edge_copilot.field.desk import Desk
from edge_copilot.field.statements.claims import read_claim
from edge_copilot.field.statements.corrections import read_correction
from edge_copilot.field.statements.gist import GistReader
from edge_copilot.field.statements.hearing import Hearing
from edge_copilot.field.statements.orders import read_order
from edge_copilot.field.statements.pieces import Piece, Statement, say
from edge_copilot.field.statements.proposed import Context, Proposed, Unconfirmed
from edge_copilot.field.statements.rules import read_rule_change
from edge_copilot.field.statements.vocabulary import mentions
from edge_copilot.field.values import NoSuchId

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot

LONGEST_STATEMENT = 1000
_OF_THE_TRADE = ("topic", "field", "filter", "entity", "record")
Reader = Callable[[Context, Statement], Proposed | None]
_CHANGES = (read_order, read_rule_change, read_correction)


def read(
    copilot: "Copilot", message: str, *, user: str = "", today: date | None = None, subject: str | None = None
) -> Proposed | Answer | None:
    """The change to confirm, or the reason why there can be none. It never writes."""
    if len(message) > LONGEST_STATEMENT or (hearing := Hearing(message)).supposes():
        return None
    halves = hearing.request_and_question()
    if not halves and not hearing.may_change_something():
        return None
    context = Context(Desk(copilot, user, today), message.strip(), subject or "")
    if halves and Hearing(halves[0]).may_change_something() and _asks_what_follows(copilot, halves[1], today):
        with suppress(InputError):
            # A claim before a question is only the reason for asking.
            if found := _read(copilot, Hearing(halves[0]), _CHANGES, replace(context, message=halves[0].strip())):
                return replace(found, rest=halves[1])
    try:
        return _read(copilot, hearing, (*_CHANGES, read_claim), context) if hearing.may_change_something() else None
    except InputError as error:
        return _unchanged(error)


def _read(copilot: "Copilot", hearing: Hearing, readers: Sequence[Reader], context: Context) -> Proposed | None:
    statements = list(hearing.statements(copilot.linker, context.desk.today))
    if any(_supposes(piece) for piece in statements[0].aside):
        return None
    conditional = any(_supposes(piece) for piece in statements[0].pieces)
    for statement in statements:
        for reader in (read_rule_change,) if conditional else readers:
            if proposed := reader(context, statement):
                # A hedge that one reading folds into a longer phrase is still a hedge.
                if (statement.unsure or statements[0].unsure) and not _vindicates(reader, hearing):
                    raise Unconfirmed(proposed.request)
                return proposed
    if not (hearing.asked or context.original) and (proposed := _by_gist(copilot, hearing, context)):
        return proposed
    if not conditional:
        _explain_unread(statements[0])
    return None


def _vindicates(reader: Reader, hearing: Hearing) -> bool:
    """Whether all that stands beside an undo is that the old value was right."""
    hedged = hearing.asked or any(span.sense.kind == "doubt" for span in hearing.cues)
    return reader is read_order and not hedged and mentions(hearing.message, "vindicating")


def _by_gist(copilot: "Copilot", hearing: Hearing, context: Context) -> Proposed | None:
    """A second try, for a request that has words which are not known."""
    gist = GistReader(context, next(hearing.cuts(copilot.linker, context.desk.today))).read()
    if gist is None:
        return None
    plain = Context(context.desk, gist.request, "", context.message)
    found = _read(copilot, Hearing(gist.request), _CHANGES, plain) if gist.request else None
    if found is None:
        raise InputError(say("unread_rule"))
    if not gist.sure:
        raise Unconfirmed(found.request)
    return found


def _asks_what_follows(copilot: "Copilot", question: str, today: date | None) -> bool:
    """Whether a question is about the records, and not about the words before it."""
    spans = copilot.linker.link(question, copilot.session.clock(today).today).likeliest()
    return mentions(question, "consequences") or any(span.sense.kind in _OF_THE_TRADE for span in spans)


def _supposes(piece: Piece) -> bool:
    """A "when" may only tell of the past, as in "I saw it when I drove by"."""
    return piece.has("condition") and piece.text.lower() != "when"


def apply(copilot: "Copilot", proposed: Proposed, *, user: str = "", today: date | None = None) -> Answer:
    """Write a change that was read. It is refused if what it changes has changed since."""
    try:
        answer = proposed.write(Desk(copilot, user, today))
    except InputError as error:
        return _unchanged(error)
    if answer.result:
        # The change is saved, which a failure to keep its reply must not hide.
        with suppress(StoreError):
            copilot.private.keep(answer.result, user)
    return answer


def _unchanged(error: InputError) -> Answer:
    offer = error.request if isinstance(error, Unconfirmed) else ""
    return Answer("no_data" if isinstance(error, NoSuchId) else "clarify", say("unchanged", why=error), offer=offer)


def _explain_unread(statement: Statement) -> None:
    """A request that plainly wants a change must not be answered as if it were a question."""
    pieces = [*statement.pieces, *statement.aside]
    values = sum(piece.has("quantity") for piece in pieces)
    contrast = values > 1 and any(piece.has("denied") for piece in pieces) and any(p.has("copula") for p in pieces)
    ordered = any(piece.commands or (piece.has("undo") and piece.opens) for piece in pieces)
    if not (ordered or contrast or (values and any(piece.has("insisted") for piece in statement.pieces))):
        return
    for piece in pieces:
        if piece.has("absent") and not piece.has("entity", "filter"):
            raise NoSuchId(say("absent", name=piece.text))
    for sense in (sense for piece in pieces for sense in piece.of("record")):
        raise InputError(say("unread", id=sense.ids[0]))
    if (
        ordered
        and values
        and any(piece.has("cue", "setting") for piece in pieces)
        and any(p.has("rule", "setting") for p in pieces)
    ):
        raise InputError(say("unread_rule"))
