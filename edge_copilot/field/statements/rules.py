"""Reading a rule change: which value, what it becomes, where and from when."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta

from edge_copilot.errors import InputError
from edge_copilot.field import rule_changes
from edge_copilot.field.statements.pieces import Piece, Statement, say
from edge_copilot.field.statements.proposed import Context, Proposed
from edge_copilot.field.statements.roles import MARKERS, Roles, roles
from edge_copilot.field.values import in_unit
from edge_copilot.formatting import format_number
from edge_copilot.packs import Pack
from edge_copilot.packs.schema import Setting
from edge_copilot.query.plan import Compare
from edge_copilot.rules.changes import RuleChange
from edge_copilot.rules.settings import EVERYWHERE, Scope
from edge_copilot.times import add_months

_IDLE = ("glue", "copula", "courtesy", "rule", "rule_glue", "decree", "everywhere", "immediately", "wrong", *MARKERS)


@dataclass
class _Parts:
    scopes: list[Scope] = field(default_factory=list)
    start: date | None = None
    last: date | None = None
    # The pieces that are neither a scope nor a date.
    rest: list[Piece] = field(default_factory=list)


def read_rule_change(context: Context, statement: Statement) -> Proposed | None:
    desk, parts = context.desk, _parts(context, statement.pieces)
    if parts is None or statement.has("past", "record"):
        return None
    pieces = parts.rest
    places = [index for index, piece in enumerate(pieces) if piece.has("quantity")]
    commanded = any(piece.commands for piece in pieces)
    if len(places) not in (1, 2) or not (commanded or statement.has("rule", "setting")):
        return None
    told = roles(pieces, places) or (Roles(None, pieces[places[0]], False) if _plain(pieces, places) else None)
    now = any(piece.text.lower() == "now" for piece in pieces)
    if not told or not (told.asked or now or parts.start or statement.has("decree", "immediately")):
        return None
    unit = next((s.unit for piece in (told.new, told.old) if piece for s in piece.of("quantity") if s.unit), "")
    setting = _setting(desk.pack, [piece for index, piece in enumerate(pieces) if index not in places], unit)
    if setting is None:
        return None
    if len(set(parts.scopes)) > 1:
        raise InputError(say("one_scope"))
    amount = f"{_amount(told.new, unit)[0]:f} {_amount(told.new, unit)[1]}"
    scope = parts.scopes[0] if parts.scopes else EVERYWHERE
    change = rule_changes.prepare_rule_change(desk, setting.name, amount, scope, parts.start, parts.last)
    old = None
    if told.old:
        old = in_unit(desk.pack, *_amount(told.old, unit or setting.unit), setting.unit), told.old.text
    _check(context, setting, change, old, scoped=bool(parts.scopes) or statement.has("everywhere"))
    described = rule_changes.describe_rule_change(desk.pack, change)
    request = say(
        "change_rule",
        label=setting.label,
        value=format_number(change.value, setting.unit),
        scope=f"for {scope[1]}" if scope[0] else say("everywhere"),
        start=f"{change.start} until {parts.last}" if parts.last else change.start,
    )
    # "Since May the limit is 5" may only be remembering it wrongly.
    recalled = not (told.asked or now or statement.has("decree")) and change.start < str(desk.today)
    # A scope or a date inside the reason may have been meant for the rule.
    if recalled or any(_scope(context, piece) or piece.has("period", "tomorrow") for piece in statement.aside):
        raise InputError(say("unsure", request=request))
    return Proposed(
        say("will_change" if rule_changes.may_change_rules(desk) else "will_propose", change=described),
        request,
        lambda desk: rule_changes.apply_rule_change(desk, change, context.message),
    )


def _plain(pieces: list[Piece], places: list[int]) -> bool:
    return len(places) == 1 and not any(piece.has("denied", "recorded", "from") for piece in pieces)


def _amount(piece: Piece, unit: str) -> tuple[float, str]:
    sense = piece.of("quantity")[0]
    return sense.number, sense.unit or unit


def _scope(context: Context, piece: Piece) -> list[Scope]:
    assets = context.desk.pack.assets
    links = {assets.topic: assets.field} | {f.link: name for name, f in assets.carried.items() if f.link}
    # A bare number is the rule's value, though an asset may have that number too.
    entities = [] if piece.has("quantity") else [s for s in piece.of("entity") if s.topic in links]
    conditions = [s.condition for s in piece.of("filter") if isinstance(s.condition, Compare)]
    found = [(links[sense.topic], key) for sense in entities for key in sense.ids]
    return found or [(c.field, str(c.value)) for c in conditions if c.field in assets.carried]


def _days(context: Context, piece: Piece) -> tuple[date, date] | None:
    """With no year, the nearest such date: a rule may begin in the future."""
    today = context.desk.today
    if piece.has("tomorrow"):
        return today + timedelta(days=1), today + timedelta(days=1)
    spans = {sense.period.days(today) for sense in piece.of("period") if sense.period}
    first, last = spans.pop() if len(spans) == 1 else (None, None)
    if not first or not last:
        return None
    if (today - last).days > 182 and not re.search(r"\d{4}|last|previous|ago", piece.text, re.IGNORECASE):
        return add_months(first, 12), add_months(last + timedelta(days=1), 12) - timedelta(days=1)
    return first, last


def _parts(context: Context, pieces: list[Piece]) -> _Parts | None:
    pack, parts = context.desk.pack, _Parts()
    nouns = {pack.assets.topic, *(carried.link for carried in pack.assets.carried.values())}
    for index, piece in enumerate(pieces):
        before = pieces[index - 1] if index else piece
        marked = before.has("starts", "ends") or (before.has("wanted") and parts.start is not None)
        days = _days(context, piece) if marked or not piece.has("quantity") else None
        if days:
            parts.rest = parts.rest[:-1] if marked else parts.rest
            ending = marked and not before.has("starts")
            if parts.last if ending else parts.start:
                return None
            # "On 1 May" is when it starts. "For May" is how long it lasts.
            lasting = not marked and (days[0] != days[1] or before.text.lower() == "for")
            parts.start, parts.last = parts.start if ending else days[0], days[1] if ending or lasting else parts.last
        elif scopes := _scope(context, piece):
            if before.has("denied"):
                return None
            parts.scopes += scopes
        elif piece.has("pointer") and context.subject in context.desk.session.names.get(pack.assets.topic, {}):
            following = pieces[index + 1 : index + 2]
            if not following or not any(s.topic == pack.assets.topic for s in following[0].of("topic")):
                return None
            parts.scopes.append((pack.assets.field, context.subject))
        elif not any(sense.topic in nouns for sense in piece.of("topic")) or piece.has("about", "cue"):
            parts.rest.append(piece)
    return parts


def _setting(pack: Pack, pieces: list[Piece], unit: str) -> Setting | None:
    """The one whose name or cues are there, and whose words account for all that is not plain English."""
    content = [piece for piece in pieces if not piece.commands and not piece.has(*_IDLE)]
    scored = []
    for setting in rule_changes.changeable(pack):

        def own(piece: Piece, *kinds: str, name: str = setting.name) -> set[float]:
            return {sense.number for sense in piece.senses if sense.kind in kinds and sense.field == name}

        words = pack.rule_words.get(setting.name)
        groups = {group for piece in pieces for group in own(piece, "cue")}
        named = any(own(piece, "setting") for piece in pieces)
        cued = len(groups) == len(words.cues) > 0 if words else any(own(piece, "about") for piece in content)
        fits = not unit or in_unit(pack, 1, unit, setting.unit) is not None
        if (named or cued) and fits and all(own(piece, "setting", "cue", "about") for piece in content):
            scored.append(((named, len(groups), unit == setting.unit), setting))
    best = [setting for score, setting in scored if score == max(score for score, _ in scored)]
    if len(best) > 1:
        raise InputError(say("which_rule", labels=" or the ".join(setting.label for setting in best)))
    return best[0] if best else None


def _check(
    context: Context, setting: Setting, change: RuleChange, old: tuple[float | None, str] | None, scoped: bool
) -> None:
    desk = context.desk
    values = rule_changes.values_in_scope(desk, change, change.start)
    amounts, said = (
        {value.value for value in values},
        {"label": setting.label, "values": rule_changes.listed(desk, values)},
    )
    if amounts == {change.value}:
        raise InputError(say("rule_already", **said))
    if not scoped and len(amounts) > 1:
        raise InputError(say("which_scope", **said))
    if old and old[0] not in amounts:
        raise InputError(say("rule_mismatch", old=old[1], **said))
