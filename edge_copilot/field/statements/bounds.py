"""The scope and the dates of a rule change, from whichever sentence gives them."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import pairwise

from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.errors import InputError
from edge_copilot.field.statements.pieces import Piece, Statement, say
from edge_copilot.field.statements.proposed import Context
from edge_copilot.query.plan import Compare
from edge_copilot.rules.changes import ALWAYS
from edge_copilot.rules.settings import Scope
from edge_copilot.times import add_months


@dataclass
class Bounds:
    scopes: list[Scope] = field(default_factory=list)
    start: date | None = None
    last: date | None = None
    # The pieces that are neither a scope nor a date.
    rest: list[Piece] = field(default_factory=list)


def scopes_of(context: Context, piece: Piece) -> list[Scope]:
    assets = context.desk.pack.assets
    links = {assets.topic: assets.field} | {f.link: name for name, f in assets.carried.items() if f.link}
    # A bare number is the rule's value, though an asset may have that number too.
    entities = [] if piece.has("quantity", "cue") else [s for s in piece.of("entity") if s.topic in links]
    conditions = [s.condition for s in piece.of("filter") if isinstance(s.condition, Compare)]
    found = [(links[sense.topic], key) for sense in entities for key in sense.ids]
    return found or [(c.field, str(c.value)) for c in conditions if c.field in assets.carried]


def days_of(context: Context, piece: Piece) -> tuple[date, date] | None:
    """With no year, the nearest such date: a rule may begin in the future."""
    today = context.desk.today
    if piece.has("tomorrow"):
        return today + timedelta(days=1), today + timedelta(days=1)
    spans = {sense.period.days(today) for sense in piece.of("period") if sense.period}
    first, last = spans.pop() if len(spans) == 1 else (None, None)
    if not first or not last:
        return None
    if piece.text.lower() in ENGLISH["dates"]["weekdays"].split() and first < today:
        return first + timedelta(days=7), last + timedelta(days=7)
    if (today - last).days > 182 and not re.search(r"\d{4}|last|previous|ago", piece.text, re.IGNORECASE):
        return add_months(first, 12), add_months(last + timedelta(days=1), 12) - timedelta(days=1)
    return first, last


def _named_before(context: Context, statement: Statement) -> list[Scope]:
    """What "its" or "there" stands for: the scope in a remark, or else the asset that the chat is about."""
    assets = context.desk.pack.assets
    scopes = [scope for piece in statement.aside for scope in scopes_of(context, piece)]
    known = context.subject in context.desk.session.names.get(assets.topic, {})
    return scopes or ([(assets.field, context.subject)] if known else [])


def read_bounds(context: Context, statement: Statement) -> Bounds | None:
    pack, parts = context.desk.pack, Bounds()
    # "Starts on 1 May" is "starts 1 May".
    pieces = [
        piece
        for before, piece in pairwise([Piece("", ()), *statement.pieces])
        if not (before.has("starts", "ends") and piece.text.lower() in ("on", "in", "the"))
    ]
    scoped = any(scopes_of(context, piece) for piece in pieces)
    nouns = {pack.assets.topic, *(carried.link for carried in pack.assets.carried.values())}
    for index, piece in enumerate(pieces):
        before = pieces[index - 1] if index else piece
        marked = before.has("starts", "ends") or (before.has("wanted") and parts.start is not None)
        days = days_of(context, piece) if marked or not piece.has("quantity", "cue") else None
        if days:
            parts.rest = parts.rest[:-1] if marked else parts.rest
            ending = marked and not before.has("starts")
            if parts.last if ending else parts.start:
                return None
            # "On 1 May" is when it starts. "For May" is how long it lasts.
            edge = bool(parts.rest) and any(p.text.lower() in ("start", "beginning") for p in pieces[:index][-2:])
            lasting = not marked and not edge and (days[0] != days[1] or before.text.lower() == "for")
            parts.start, parts.last = parts.start if ending else days[0], days[1] if ending or lasting else parts.last
        elif scopes := scopes_of(context, piece):
            if before.has("denied"):
                return None
            parts.scopes += scopes
        elif piece.has("pointer", "elsewhere"):
            following = [sense.topic for other in pieces[index + 1 : index + 2] for sense in other.of("topic")]
            placed = piece.has("elsewhere") or before.text.lower() in ("for", "on") or not nouns.isdisjoint(following)
            # After the value, "it" is the change: "it starts on 1 May".
            if scoped or (not placed and any(other.has("quantity") for other in pieces[:index])):
                parts.rest += [replace(piece, senses=(Sense("glue"),))]
                continue
            scopes = _named_before(context, statement)
            nearby = any(scopes_of(context, other) for other in statement.aside)
            if not scopes or not (nearby or pack.assets.topic in following or piece.text.lower() == "its"):
                return None
            parts.scopes += scopes
        elif piece.has("retroactive") and any(other.has("denied") for other in pieces[max(index - 3, 0) : index]):
            return None
        elif not any(sense.topic in nouns for sense in piece.of("topic")) or piece.has("about", "cue"):
            parts.rest.append(piece)
    for before, piece in pairwise([Piece("", ()), *statement.heading]) if not parts.scopes else ():
        parts.scopes += [] if before.text.lower() in ("from", "by") else scopes_of(context, piece)
    return parts


def first_day(context: Context, statement: Statement, parts: Bounds) -> date | None:
    """A change that holds for past records has no first day, unless it is given one."""
    today = context.desk.today
    if not statement.has("retroactive") or (parts.start and parts.start < today):
        return parts.start
    if parts.last or (parts.start and parts.start > today):
        raise InputError(say("two_starts"))
    return ALWAYS


def bounded_aside(context: Context, statement: Statement, parts: Bounds) -> bool:
    """Whether a scope or a date in a remark may have been meant for the rule."""
    today, aside = context.desk.today, statement.aside
    if statement.bounded or (statement.spares_others and not parts.scopes):
        return True
    # "The ones by the river are old" may be who it is for.
    assets = context.desk.pack.assets.topic
    some = any(sense.topic == assets for piece in aside for sense in piece.of("topic"))
    if some and not parts.scopes and not statement.has("everywhere"):
        return True
    for before, piece in pairwise([Piece("", ()), *aside]):
        if not set(scopes_of(context, piece)) <= set(parts.scopes) or piece.has("absent", "condition"):
            return True
        if piece.has("period", "tomorrow") and not piece.has("quantity", "cue"):
            days = days_of(context, piece)
            marked = before.has("starts", "ends") or before.text.lower() == "for"
            if not days or days[1] > today or (marked and days[0] != today):
                return True
    return False
