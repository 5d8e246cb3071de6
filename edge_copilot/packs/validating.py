"""Checking that a pack's declarations fit together. `checking` goes on to try its SQL against a store."""

import re
from typing import Any
from zoneinfo import ZoneInfo

from edge_copilot import plugins
from edge_copilot.errors import PackError
from edge_copilot.packs.schema import Pack, Source

_NAME = re.compile(r"[a-z][a-z0-9_]*")
_RULE_NEEDS = {
    "threshold": ("measure", "limit"),
    "deadline": (),
    "permit": ("notice", "measure"),
    "recurrence": ("among", "limit"),
    "precedence": ("among",),
    "requirement": ("holds",),
}


def validate(pack: Pack) -> None:
    _check_records(pack)
    _check_rules(pack)
    _check_forms(pack)


def _check_records(pack: Pack) -> None:
    try:
        ZoneInfo(pack.timezone)
    except (KeyError, ValueError, OSError) as error:
        raise PackError(f"The pack's time zone {pack.timezone!r} is unknown.") from error
    names = [*pack.sources, *pack.topics, *pack.settings, *pack.facts, *pack.notices, *pack.sql, *pack.assets.carried]
    names += [name for topic in pack.topics.values() for name in topic.fields]
    if bad := [name for name in names if not _NAME.fullmatch(name)]:
        raise PackError(f"The name {bad[0]!r} must be lower-case letters, digits and underscores.")
    require_declared([pack.assets.topic, pack.people], pack.topics, "The pack", "topic")
    require_declared([pack.assets.source], pack.sources, "assets", "source")
    for source in pack.sources.values():
        used = [source.key, source.time, *source.required, *source.searched, *re.findall(r"{(\w+)}", source.path)]
        used += [column for index in source.indexes for column in index.split()]
        require_declared([*used, *source.identity, *source.headers], source.columns, f"sources.{source.name}", "column")
        require_declared([source.split_from], pack.sources, f"sources.{source.name}", "source")
        if source.name in ("document", "pack", "correction"):
            raise PackError(f"A source cannot be named {source.name}: the store uses that name itself.")
        if source.columns[source.key] != "text" or source.columns.get(source.time, "time") not in ("date", "time"):
            raise PackError(f"In sources.{source.name}, the key must be a text column, and the time a date or a time.")
        if source.series or source.falling or source.copies:
            _check_series(source, pack.sources[pack.assets.source])
    for path in [*(source.path for source in pack.sources.values()), *(s.path for s in pack.shelves.values())]:
        if re.search(r"^/|\.\.|[\\:]", path):
            raise PackError(f"The path {path!r} must stay inside the folder that is imported.")
    for topic in pack.topics.values():
        where = f"topics.{topic.name}"
        if not topic.extends and topic.name not in pack.sql:
            raise PackError(f"{where} needs sql/{topic.name}.sql, a source, or a topic to extend.")
        require_declared([field.link for field in topic.fields.values()], pack.topics, where, "topic")
        require_declared([field.fact for field in topic.fields.values()], pack.facts, where, "fact")
        require_declared([*topic.show, topic.card, *topic.evidence, topic.amount], topic.fields, where, "field")
        beside = [name for field in topic.fields.values() for name in (*field.brings, field.sorts)]
        require_declared(beside, topic.fields, where, "field")
        cited = [*topic.cites, *(name for field in topic.fields.values() for name in field.cites)]
        require_declared(cited, {**pack.settings, **pack.notices, **pack.lookups}, where, "setting")


def _check_series(source: Source, assets: Source) -> None:
    where = f"sources.{source.name}"
    require_declared([source.series, *source.falling], source.columns, where, "column")
    require_declared(list(source.copies), assets.columns, where, "asset's column")
    if source is assets:
        raise PackError(f"{where} lists the assets themselves, so it can have no series.")
    if source.columns.get(source.series) != "text":
        raise PackError(f"{where}.series must name the text column that holds the asset's id.")
    if source.columns.get(source.time) != "time" or source.undated:
        raise PackError(f"{where}.series needs every record to have a time of the type time.")
    if len(source.falling) > 2 or any(source.columns[name] != "number" for name in source.falling):
        raise PackError(f"{where}.falling must name one column of numbers, or two.")
    if taken := [name for name in source.columns if name.lower().startswith(("known_", "copied_"))]:
        raise PackError(f"{where} has a series, so a name such as {taken[0]!r} is kept for its own columns.")


def _check_rules(pack: Pack) -> None:
    for topic in pack.topics.values():
        rule, where = topic.rule, f"topics.{topic.name}.rule"
        if rule and rule.kind not in _RULE_NEEDS and rule.kind not in plugins.offered("rule_kinds"):
            known = ", ".join([*_RULE_NEEDS, *plugins.offered("rule_kinds")])
            raise PackError(f"{where}.kind must be one of {known}, not {rule.kind!r}.")
        if rule and rule.kind == "deadline" and rule.unit not in ("", "hours", "days"):
            raise PackError(f"{where} is a deadline, so its unit must be hours or days.")
        if rule and (lacking := [key for key in _RULE_NEEDS.get(rule.kind, ()) if not getattr(rule, key)]):
            raise PackError(f"{where} is a {rule.kind}, so it needs the key {lacking[0]!r}.")
        require_declared([rule.notice] if rule else [], pack.notices, where, "notice")
    patterns = [p for s in pack.settings.values() for p in (*s.cues, s.near, s.unless, s.before, s.after)]
    patterns += [p for n in pack.notices.values() for p in (*n.cues, n.start, n.end, n.items, n.excluding)]
    patterns += [p for n in pack.notices.values() for p in (n.amends, n.revokes)]
    patterns += [p for fact in pack.facts.values() for p in (*fact.patterns, fact.unless, fact.section)]
    patterns += [p for lookup in pack.lookups.values() for p in (lookup.result, lookup.keywords)]
    for source in patterns:
        try:
            re.compile(source, re.IGNORECASE)
        except re.error as error:
            raise PackError(f"The pack's pattern {source!r} is not a regular expression: {error}.") from error


def _check_forms(pack: Pack) -> None:
    require_declared(list(pack.forms), pack.sources, "forms", "source")
    require_declared(list(pack.rule_words), pack.settings, "rule_words", "setting")
    for form in pack.forms.values():
        where, inputs = f"forms.{form.name}", form.inputs.values()
        needed = [column for item in inputs for columns in item.needs.values() for column in columns]
        implied = [column for item in inputs for column in item.implies]
        columns = [form.author, form.saved, *form.inputs, *needed, *implied, *(item.after for item in inputs)]
        require_declared(columns, pack.sources[form.name].columns, where, "column")
        for path in [*(item.field for item in inputs if item.field), *form.verdicts]:
            topic, _, name = path.rpartition(".")
            require_declared([form.topic, topic], pack.topics, where, "topic")
            require_declared([name], pack.topics[topic or form.topic].fields, where, "field")
    for procedure in pack.procedures.values():
        where, duties = f"procedures.{procedure.name}", procedure.duties.values()
        require_declared([procedure.topic], pack.topics, where, "topic")
        require_declared(
            [duty.topic for duty in duties], {n: t for n, t in pack.topics.items() if t.rule}, where, "rule"
        )
        require_declared([name for duty in duties for name in duty.cites], pack.settings, where, "setting")


def require_declared(names: list[str], declared: dict[str, Any], where: str, what: str) -> None:
    if missing := [name for name in names if name and name not in declared]:
        raise PackError(f"{where} names the {what} {missing[0]!r}, which is not declared.")
