"""Reading a rule change: which value, what it becomes, where and from when."""

from dataclasses import replace
from datetime import date
from itertools import takewhile

from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.errors import InputError
from edge_copilot.field import rule_changes
from edge_copilot.field.statements.bounds import bounded_aside, first_day, read_bounds
from edge_copilot.field.statements.pieces import Piece, Statement, say
from edge_copilot.field.statements.proposed import Context, Proposed, Unconfirmed
from edge_copilot.field.statements.roles import MARKERS, Roles, roles
from edge_copilot.field.values import in_unit
from edge_copilot.formatting import format_number
from edge_copilot.packs import Pack
from edge_copilot.packs.schema import Setting
from edge_copilot.rules.changes import ALWAYS, RuleChange
from edge_copilot.rules.settings import EVERYWHERE

_DECREES = ("decree", "announces", "immediately", "retroactive")
_IDLE = ("glue", "copula", "courtesy", "rule", "rule_glue", "everywhere", "wrong", "condition", *_DECREES, *MARKERS)


def read_rule_change(context: Context, statement: Statement) -> Proposed | None:
    desk, parts = context.desk, read_bounds(context, statement)
    if parts is None or statement.has("past", "record"):
        return None
    pieces = _affirmed(parts.rest)
    places = [index for index, piece in enumerate(pieces) if piece.has("quantity")]
    if len(places) not in (1, 2):
        return None
    announced = any(piece.has("announces") for piece in (*pieces, *statement.heading))
    now = any(piece.text.lower() == "now" for piece in pieces)
    # "In past records it is 5" only describes them, where "it is 5, for past records too" sets it.
    backdated = any(piece.has("retroactive") for piece in pieces[places[0] :])
    decreed = announced or now or backdated or statement.has("decree", "immediately")
    ordered = any(piece.commands and piece.has("absolute") for piece in pieces)
    told = roles(pieces, places) or (Roles(None, pieces[places[0]], ordered) if _plain(pieces, places) else None)
    if not told or not _states_a_rule(pieces, places[0], announced or bool(parts.start)):
        return None
    conditional = statement.has("condition")
    meant = decreed or bool(parts.start) or (told.asked and not conditional)
    # "S-1 is now open when it is 5" may be news of that one asset.
    if conditional and any(field == desk.pack.assets.field for field, _ in parts.scopes):
        meant &= announced or statement.has("rule") or (parts.start or date.min) >= desk.today
    if not (meant or conditional):
        return None
    unit = next((s.unit for piece in (told.new, told.old) if piece for s in piece.of("quantity") if s.unit), "")
    setting = _setting(desk.pack, [piece for index, piece in enumerate(pieces) if index not in places], unit)
    if setting is None:
        return None
    scopes = list(dict.fromkeys(parts.scopes))
    # One type in one area is a scope. Two areas, or a type "and" an area, are two.
    nested = len(dict(scopes)) == len(scopes) and all(field in desk.pack.assets.carried for field, _ in scopes)
    if len(scopes) > 1 and not (
        nested and {"and", "or", "&", "also", "plus"}.isdisjoint(context.message.lower().split())
    ):
        raise InputError(say("one_scope"))
    amount = f"{_amount(told.new, unit)[0]:f} {_amount(told.new, unit)[1]}"
    scope = parts.scopes[0] if parts.scopes else EVERYWHERE
    change = rule_changes.prepare_rule_change(
        desk, setting.name, amount, scope, first_day(context, statement, parts), parts.last
    )
    change, old = replace(change, also=tuple(scopes[1:])), None
    if told.old:
        old = in_unit(desk.pack, *_amount(told.old, unit or setting.unit), setting.unit), told.old.text
    try:
        _check(context, setting, change, old, scoped=bool(parts.scopes) or statement.has("everywhere"))
    except InputError:
        if meant:
            raise
        return None
    described = rule_changes.describe_rule_change(desk.pack, change)
    start = say("all_dates") if change.start == str(ALWAYS) else say("from_day", day=change.start)
    request = say(
        "change_rule",
        label=setting.label,
        value=format_number(change.value, setting.unit),
        scope=f"for {' in '.join(key for _, key in scopes)}" if scope[0] else say("everywhere"),
        start=f"{start} until {parts.last}" if parts.last else start,
    )
    # "Since May the limit is 5" may only be remembering it wrongly, where "From 1 May" lays it down.
    laid_down = context.message.lower().split()[0] in ENGLISH["laying_down"].split() and not statement.has("past")
    recalled = not (told.asked or decreed or laid_down) and change.start < str(desk.today)
    if recalled or not meant or bounded_aside(context, statement, parts):
        raise Unconfirmed(request)
    return Proposed(
        say("will_change" if rule_changes.may_change_rules(desk) else "will_propose", change=described),
        request,
        lambda desk: rule_changes.apply_rule_change(desk, change, context.reason),
    )


def _affirmed(pieces: list[Piece]) -> list[Piece]:
    """Without a "not" and an "under" that cancel each other."""
    before = list(takewhile(lambda piece: not piece.has("quantity"), pieces))
    negatives = [piece for piece in before if piece.has("denied", "under")]
    if len(negatives) == 2 and negatives[0].has("denied") and negatives[1].has("under"):
        return [piece for piece in pieces if piece not in negatives or piece.has("condition")]
    return pieces


def _states_a_rule(pieces: list[Piece], value: int, announced: bool) -> bool:
    """Whether it speaks of a rule, rather than of a reading or of something that may happen."""
    for index, piece in enumerate(pieces):
        # A rule's own condition leads to its value, within one clause.
        if piece.has("condition"):
            between = pieces[index:value]
            return (
                index < value
                and not any(other.closes or other.has("setting") for other in between)
                and not any(other.has("condition") for other in pieces[index + 1 :])
                and (not piece.opens or any(other.has("announces") for other in pieces[:index]))
            )
    if any(piece.commands for piece in pieces):
        return True
    # "It is now due in 10 days" is about one job.
    if value and pieces[value - 1].text.lower() == "in" and not announced:
        return False
    return any(piece.has("rule", "setting") or (announced and piece.has("bound")) for piece in pieces)


def _plain(pieces: list[Piece], places: list[int]) -> bool:
    return len(places) == 1 and not any(piece.has("denied", "recorded", "from") for piece in pieces)


def _amount(piece: Piece, unit: str) -> tuple[float, str]:
    sense = piece.of("quantity")[0]
    return sense.number, sense.unit or unit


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
        if (named or cued) and fits and all(own(p, "setting", "cue", "about") or _within(p, setting) for p in content):
            scored.append(((named, len(groups), unit == setting.unit), setting))
    best = [setting for score, setting in scored if score == max(score for score, _ in scored)]
    if len(best) > 1:
        raise InputError(say("which_rule", labels=" or the ".join(setting.label for setting in best)))
    return best[0] if best else None


def _within(piece: Piece, setting: Setting) -> bool:
    """Whether a phrase with a meaning of its own is also a part of the setting's label."""
    return f" {piece.text.lower()} " in f" {setting.label.lower()} "


def _check(
    context: Context, setting: Setting, change: RuleChange, old: tuple[float | None, str] | None, scoped: bool
) -> None:
    desk = context.desk
    values = rule_changes.values_in_scope(desk, change, rule_changes.compared_on(desk, change))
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
