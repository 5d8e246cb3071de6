"""From a pack's files to a checked `Pack`."""

import hashlib
import json
import re
import tomllib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

from edge_copilot import plugins
from edge_copilot.datafiles import build
from edge_copilot.errors import PackError
from edge_copilot.packs.schema import Field, Pack, Rule, Topic
from edge_copilot.packs.selects import with_selects

FORMAT = 1
MAX_PACK_BYTES = 2_000_000
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_RULE_NEEDS = {
    "threshold": ("measure", "limit"),
    "deadline": (),
    "permit": ("notice", "measure"),
    "recurrence": ("among", "limit"),
    "precedence": ("among",),
    "requirement": ("holds",),
}
_BUILTIN = Path(__file__).parent


def builtin_names() -> list[str]:
    return [*_shipped(), *sorted(set(plugins.offered("packs")) - set(_shipped()))]


def _shipped() -> list[str]:
    return sorted(file.parent.name for file in _BUILTIN.glob("*/pack.toml"))


def builtin_files(name: str) -> dict[str, str]:
    if name in _shipped():
        return read_pack_folder(_BUILTIN / name)
    if name not in plugins.offered("packs"):
        raise PackError(f"This release has no pack {name!r}. It has: {', '.join(builtin_names())}.")
    return read_pack_folder(Path(plugins.load("packs", name)))


def read_pack_folder(folder: Path) -> dict[str, str]:
    if not (folder / "pack.toml").is_file():
        raise PackError(f"{folder} is not a pack: it has no pack.toml.")
    paths = sorted([*folder.glob("*.toml"), *folder.glob("sql/*.sql")])
    if sum(path.stat().st_size for path in paths) > MAX_PACK_BYTES:
        raise PackError(f"The pack in {folder} is over the limit of {MAX_PACK_BYTES:,} bytes.")
    try:
        return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8-sig") for path in paths}
    except (OSError, UnicodeDecodeError) as error:
        raise PackError(f"The pack in {folder} cannot be read as UTF-8 text: {error}") from error


def load_pack(files: dict[str, str]) -> Pack:
    return _load(json.dumps(files, sort_keys=True))


@lru_cache(maxsize=4)
def _load(serialised: str) -> Pack:
    data: dict[str, Any] = {"sql": {}}
    for name, text in sorted(json.loads(serialised).items(), key=lambda file: file[0] != "pack.toml"):
        if name.endswith(".sql"):
            data["sql"][PurePosixPath(name).stem] = text
            continue
        try:
            declared = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise PackError(f"{name}: {error}") from error
        for key, value in declared.items():
            data[key] = {**data.get(key, {}), **value} if isinstance(value, dict) else value
    if data.get("format") != FORMAT:
        raise PackError(f"The pack has format {data.get('format')!r}, and this release reads format {FORMAT}.")
    pack = build(Pack, {**data, "fingerprint": hashlib.sha256(serialised.encode()).hexdigest()}, "pack")
    topics: dict[str, Topic] = {}
    for topic in sorted(pack.topics.values(), key=lambda topic: _depth(pack, topic)):
        topics[topic.name] = _complete(topic, topics, pack)
    pack = replace(pack, topics=topics)
    pack = with_selects(pack)
    _check(pack)
    _check_rules(pack)
    _check_forms(pack)
    return pack


def _depth(pack: Pack, topic: Topic) -> int:
    """How many topics it is built on."""
    seen = [topic.name]
    while topic.extends:
        _known([topic.extends], pack.topics, f"topics.{topic.name}", "topic")
        if topic.extends in seen:
            raise PackError(f"These topics extend each other in a circle: {', '.join(seen)}.")
        topic = pack.topics[topic.extends]
        seen.append(topic.name)
    return len(seen)


def _resolved(field: Field, pack: Pack) -> Field:
    if field.like:
        topic, _, name = field.like.partition(".")
        _known([topic], pack.topics, f"The field {field.name}", "topic")
        _known([name], pack.topics[topic].fields, f"The field {field.name}", "field")
        field = replace(pack.topics[topic].fields[name], name=field.name, sql=field.sql, column=field.column)
    return replace(field, type="id") if field.link else field


def _complete(topic: Topic, earlier: dict[str, Topic], pack: Pack) -> Topic:
    """Add what a topic gets from the topic it extends, from its asset and from its rule."""
    own = {name: _resolved(field, pack) for name, field in topic.fields.items()}
    if not topic.extends:
        carries = pack.assets.field in own or topic.name == pack.assets.topic
        carried = {name: replace(_resolved(f, pack), sql="") for name, f in pack.assets.carried.items() if carries}
        return replace(topic, fields={"id": Field("id", "id", topic.noun), **own, **carried})
    parent = earlier[topic.extends]
    if topic.rule and "outcome" in parent.fields:
        raise PackError(f"topics.{topic.name} has a rule, so it cannot extend {parent.name}, which has one too.")
    inherited = {name: replace(field, sql="") for name, field in parent.fields.items()}
    outcome = _outcome_fields(topic.rule) if topic.rule else {}
    shown = topic.show or parent.show
    if topic.rule:
        shown = tuple(
            dict.fromkeys((*shown, "outcome", *(("measured", "limit") if topic.rule.unit else ()), "evidence"))
        )
    return replace(
        topic,
        fields={**inherited, **outcome, **own},
        show=shown,
        text=topic.text or parent.text,
        amount=topic.amount or parent.amount,
        evidence=(*topic.evidence, *(["evidence"] if topic.rule else [])),
    )


def _outcome_fields(rule: Rule) -> dict[str, Field]:
    fields = [
        Field("outcome", "category"),
        Field("measured", "number", unit=rule.unit),
        Field("limit", "number", unit=rule.unit),
        Field("due", "time"),
        Field("evidence", "text"),
    ]
    return {field.name: field for field in fields}


def _check(pack: Pack) -> None:
    try:
        ZoneInfo(pack.timezone)
    except (KeyError, ValueError, OSError) as error:
        raise PackError(f"The pack's time zone {pack.timezone!r} is unknown.") from error
    names = [*pack.sources, *pack.topics, *pack.settings, *pack.facts, *pack.notices, *pack.sql, *pack.assets.carried]
    names += [name for topic in pack.topics.values() for name in topic.fields]
    if bad := [name for name in names if not _NAME.fullmatch(name)]:
        raise PackError(f"The name {bad[0]!r} must be lower-case letters, digits and underscores.")
    _known([pack.assets.topic, pack.people], pack.topics, "The pack", "topic")
    _known([pack.assets.source], pack.sources, "assets", "source")
    for source in pack.sources.values():
        used = [source.key, source.time, *source.required, *source.searched, *re.findall(r"{(\w+)}", source.path)]
        used += [column for index in source.indexes for column in index.split()]
        _known([*used, *source.identity, *source.headers], source.columns, f"sources.{source.name}", "column")
        _known([source.split_from], pack.sources, f"sources.{source.name}", "source")
        if source.name in ("document", "pack", "correction"):
            raise PackError(f"A source cannot be named {source.name}: the store uses that name itself.")
        if source.columns[source.key] != "text" or source.columns.get(source.time, "time") not in ("date", "time"):
            raise PackError(f"In sources.{source.name}, the key must be a text column, and the time a date or a time.")
    for path in [*(source.path for source in pack.sources.values()), *(s.path for s in pack.shelves.values())]:
        if re.search(r"^/|\.\.|[\\:]", path):
            raise PackError(f"The path {path!r} must stay inside the folder that is imported.")
    for topic in pack.topics.values():
        where = f"topics.{topic.name}"
        if not topic.extends and topic.name not in pack.sql:
            raise PackError(f"{where} needs sql/{topic.name}.sql, a source, or a topic to extend.")
        _known([field.link for field in topic.fields.values()], pack.topics, where, "topic")
        _known([field.fact for field in topic.fields.values()], pack.facts, where, "fact")
        _known([*topic.show, topic.card, *topic.evidence, topic.amount], topic.fields, where, "field")
        _known([name for field in topic.fields.values() for name in field.brings], topic.fields, where, "field")
        cited = [*topic.cites, *(name for field in topic.fields.values() for name in field.cites)]
        _known(cited, {**pack.settings, **pack.notices, **pack.lookups}, where, "setting")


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
        _known([rule.notice] if rule else [], pack.notices, where, "notice")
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
    _known(list(pack.forms), pack.sources, "forms", "source")
    _known(list(pack.rule_words), pack.settings, "rule_words", "setting")
    for form in pack.forms.values():
        where, inputs = f"forms.{form.name}", form.inputs.values()
        needed = [column for item in inputs for columns in item.needs.values() for column in columns]
        implied = [column for item in inputs for column in item.implies]
        columns = [form.author, form.saved, *form.inputs, *needed, *implied, *(item.after for item in inputs)]
        _known(columns, pack.sources[form.name].columns, where, "column")
        for path in [*(item.field for item in inputs if item.field), *form.verdicts]:
            topic, _, name = path.rpartition(".")
            _known([form.topic, topic], pack.topics, where, "topic")
            _known([name], pack.topics[topic or form.topic].fields, where, "field")
    for procedure in pack.procedures.values():
        where, duties = f"procedures.{procedure.name}", procedure.duties.values()
        _known([procedure.topic], pack.topics, where, "topic")
        _known([duty.topic for duty in duties], {n: t for n, t in pack.topics.items() if t.rule}, where, "rule")
        _known([name for duty in duties for name in duty.cites], pack.settings, where, "setting")


def _known(names: list[str], declared: dict[str, Any], where: str, what: str) -> None:
    if missing := [name for name in names if name and name not in declared]:
        raise PackError(f"{where} names the {what} {missing[0]!r}, which is not declared.")
