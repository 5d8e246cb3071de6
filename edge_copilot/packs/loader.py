"""From a pack's files to a checked `Pack`."""

import hashlib
import json
import tomllib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from edge_copilot import plugins
from edge_copilot.datafiles import build
from edge_copilot.errors import PackError
from edge_copilot.packs.schema import Field, Pack, Rule, Topic
from edge_copilot.packs.selects import with_selects
from edge_copilot.packs.validating import require_declared, validate

FORMAT = 1
MAX_PACK_BYTES = 2_000_000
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
    validate(pack)
    return pack


def _depth(pack: Pack, topic: Topic) -> int:
    """How many topics it is built on."""
    seen = [topic.name]
    while topic.extends:
        require_declared([topic.extends], pack.topics, f"topics.{topic.name}", "topic")
        if topic.extends in seen:
            raise PackError(f"These topics extend each other in a circle: {', '.join(seen)}.")
        topic = pack.topics[topic.extends]
        seen.append(topic.name)
    return len(seen)


def _resolved(field: Field, pack: Pack) -> Field:
    if field.like:
        topic, _, name = field.like.partition(".")
        require_declared([topic], pack.topics, f"The field {field.name}", "topic")
        require_declared([name], pack.topics[topic].fields, f"The field {field.name}", "field")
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
