"""Changing a rule's value for a scope and from a date. Without the role for it, a change is a proposal."""

from dataclasses import asdict
from datetime import date, timedelta

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.field.desk import Desk, content_of, id_for, new_id, say
from edge_copilot.field.findings import Survey, survey
from edge_copilot.field.forms import spelling
from edge_copilot.field.lookup import find_thing
from edge_copilot.field.replies import Reply
from edge_copilot.field.values import YEARS, NoSuchId, find_id, read_quantity
from edge_copilot.formatting import format_number
from edge_copilot.packs import Pack
from edge_copilot.packs.schema import Setting
from edge_copilot.rules.changes import ALWAYS, RuleChange, read_rule_change
from edge_copilot.rules.settings import Scope, Value
from edge_copilot.store.database import quoted
from edge_copilot.store.journal import thing
from edge_copilot.store.log import PROPOSAL, RULE_CHANGE, Change

_NOT_NUMBERS = ("passage", "emphasis", "quote", "day")
_MAY_BE_NEGATIVE = ("°C", "°F")
_LARGEST = 100_000


def changeable(pack: Pack) -> list[Setting]:
    return [setting for setting in pack.settings.values() if setting.unit not in _NOT_NUMBERS]


def may_change_rules(desk: Desk) -> bool:
    """With no people on record, nobody has a role, and anyone may."""
    pack = desk.pack
    if not pack.people:
        return True
    if "role" not in pack.topics[pack.people].fields:
        return False
    return any(role in pack.rule_changers for (role,) in desk.rows(pack.people, "t.id = :id", ["t.role"], id=desk.user))


def require_role(desk: Desk, doing: str) -> None:
    if not may_change_rules(desk):
        raise InputError(f"Only {_roles(desk.pack)} may {doing}, and {desk.person(desk.user)} is not one.")


def _roles(pack: Pack) -> str:
    return " or ".join(f"a {role.replace('_', ' ')}" for role in pack.rule_changers) or say("no_role")


def find_scope(desk: Desk, text: str) -> Scope:
    """An asset, or a value of one of the fields that assets carry."""
    assets = desk.pack.assets
    for name, field in assets.carried.items():
        for (value,) in desk.rows(assets.topic, f"t.{quoted(name)} IS NOT NULL", [f"DISTINCT t.{quoted(name)}"]):
            if text.lower() in (str(value).lower(), desk.session.name_of(field.link, str(value)).lower()):
                return name, str(value)
    try:
        return assets.field, find_id(desk, assets.topic, text)
    except NoSuchId:
        kinds = [desk.pack.topics[assets.topic].noun, *(field.title for field in assets.carried.values())]
        raise NoSuchId(f"There is no {' or '.join(kinds)} {text[:60]!r}.") from None


def prepare_rule_change(
    desk: Desk, name: str, amount: object, scope: Scope, start: date | None = None, last: date | None = None
) -> RuleChange:
    settings = changeable(desk.pack)
    setting = next((s for s in settings if spelling(name) in (spelling(s.name), spelling(s.label))), None)
    if setting is None:
        raise InputError(f"There is no rule value {name[:60]!r}. They are: {', '.join(s.name for s in settings)}.")
    # A temperature here may be a difference, which converts otherwise than a reading does.
    value = read_quantity(desk.pack, str(amount), setting.unit, f"The {setting.label}", shifting=False)
    lowest, highest = -_LARGEST if setting.unit in _MAY_BE_NEGATIVE else 0, 100 if setting.unit == "%" else _LARGEST
    if not lowest <= value <= highest:
        raise InputError(f"The {setting.label} must be from {lowest:,} to {highest:,}, not {value:,}.")
    start = start or desk.today
    if start.year not in YEARS or (last and (last < start or last.year not in YEARS)):
        raise InputError(f"A rule change cannot run from {start}{f' to {last}' if last else ''}.")
    return RuleChange(setting.name, value, scope, str(start), str(last + timedelta(days=1)) if last else "")


def describe_rule_change(pack: Pack, change: RuleChange) -> str:
    setting, carried = pack.settings[change.setting], pack.assets.carried
    assets = pack.topics[pack.assets.topic]
    scopes = [f"{carried[field].title if field in carried else assets.noun} {key}" for field, key in change.scopes]
    last = date.fromisoformat(change.until) - timedelta(days=1) if change.until else None
    return say(
        "rule_value",
        label=setting.label,
        value=format_number(change.value, setting.unit),
        scope=" in ".join(scopes) or say("everywhere", nouns=assets.nouns),
        start=say("all_dates") if change.start == str(ALWAYS) else say("from_day", day=change.start),
        until=say("until", day=last) if last else "",
    )


def _in_scope(change: RuleChange) -> tuple[str, dict[str, str]]:
    tests = [f"t.{quoted(field)} = :scope{index}" for index, (field, _) in enumerate(change.scopes)]
    return " AND ".join(tests) or "1", {f"scope{index}": key for index, (_, key) in enumerate(change.scopes)}


def values_in_scope(desk: Desk, change: RuleChange, day: str) -> list[Value]:
    """The values that are in force on a day for the assets that a change covers."""
    where, bindings = _in_scope(change)
    which = desk.session.views.setting(change.setting, "t", ":day", position=True)
    rows = desk.rows(desk.pack.assets.topic, where, [f"DISTINCT {which}"], day=day, **bindings)
    return [desk.session.book.values[change.setting][at] for at in sorted(at for (at,) in rows if at is not None)]


def compared_on(desk: Desk, change: RuleChange) -> str:
    """The day whose values a change is said to replace."""
    return str(desk.today) if change.start == str(ALWAYS) else change.start


def survey_rule(desk: Desk, change: RuleChange) -> Survey:
    where, bindings = _in_scope(change)
    return survey(desk, where, change.setting, **bindings)


def listed(desk: Desk, values: list[Value]) -> str:
    told = (f"{format_number(float(v.value), desk.pack.settings[v.setting].unit)} ({v.citation})" for v in values)
    return ", ".join(dict.fromkeys(told)) or say("not_stated")


def apply_rule_change(desk: Desk, change: RuleChange, reason: str = "") -> Answer:
    if may_change_rules(desk):
        return _enact(desk, change, reason, [])
    key = new_id("PROP")
    desk.write("propose", [Change(PROPOSAL, PROPOSAL, key, content_of(asdict(change)))], reason)
    reply = Reply(desk, key)
    reply.add(say("proposed", id=key, change=describe_rule_change(desk.pack, change), roles=_roles(desk.pack)))
    reply.add(say("how_to_undo", id=key))
    return reply.answer()


def _enact(desk: Desk, change: RuleChange, reason: str, closing: list[Change]) -> Answer:
    key = id_for(
        "RULE", change.setting, *change.scope, *(part for scope in change.also for part in scope), change.start
    )
    earlier, old = thing(desk.store.log, RULE_CHANGE, key), values_in_scope(desk, change, compared_on(desk, change))
    parents, meta = earlier.standing.parents if earlier else "", content_of({"day": str(desk.today)})
    version = Change(RULE_CHANGE, RULE_CHANGE, key, content_of(asdict(change)), parents, meta)
    reply = Reply(desk, key, *(other.key for other in closing))
    with reply.effects(lambda: survey_rule(desk, change)):
        desk.write("approve" if closing else "change a rule", [version, *closing], reason)
        reply.add(say("rule_changed", id=key, change=describe_rule_change(desk.pack, change)))
        reply.add(say("rule_was", values=listed(desk, old)) if old else "", say("rule_bounds"))
        reply.teller.cited += [value.citation for value in old if value.citation != key]
        with reply.afterwards():
            reply.add(_overtaken(desk, change, key))
    reply.add(say("how_to_undo", id=key))
    return reply.answer()


def _overtaken(desk: Desk, change: RuleChange, key: str) -> str:
    """Say so if something else outranks it in part of its scope, now or later."""
    days = {change.start, *(value.start for value in desk.session.book.values[change.setting])}
    for day in sorted(day for day in days if change.start <= day < (change.until or "z")):
        if others := [value for value in values_in_scope(desk, change, day) if value.citation != key]:
            return say("rule_overtaken", day=day, values=listed(desk, others))
    return ""


def decide(desk: Desk, key: str, approve: bool, reason: str = "") -> Answer:
    proposal = find_thing(desk.store, key)
    change = read_rule_change(desk.pack, proposal.content) if proposal.current.kind == PROPOSAL else None
    if change is None:
        raise InputError(f"{proposal.id} is not a proposal that is waiting.")
    require_role(desk, "decide on a proposal")
    closing = Change(PROPOSAL, PROPOSAL, proposal.id, None, proposal.standing.parents)
    if approve:
        return _enact(desk, change, reason or str(proposal.meta.get("reason", "")), [closing])
    desk.write("reject", [closing], reason)
    reply = Reply(desk, proposal.id)
    reply.add(say("rejected", id=proposal.id, change=describe_rule_change(desk.pack, change)))
    return reply.answer()
