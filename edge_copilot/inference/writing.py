"""A pack as commented TOML. What its owner wrote is never changed: keys are only added."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from edge_copilot.inference.vocabulary import ENGLISH

COMMENTS: dict[str, str] = ENGLISH["comments"]
MAIN = "pack.toml"
# The tables that only hold others, and those whose entries each take one line.
_HOLDERS = ("sources", "topics", "forms", "shelves", "fields")
_ONE_LINE = ("inputs",)


def new_pack(head: Mapping[str, Any]) -> dict[str, str]:
    document = tomlkit.document()
    for line in COMMENTS["head"].splitlines():
        document.add(tomlkit.comment(line))
    for key, value in head.items():
        document[key] = _item(key, value, (), {(name,): COMMENTS[name] for name in ("inferred", "timezone")})
    return {MAIN: tomlkit.dumps(document)}


def extended(
    files: dict[str, str], additions: Mapping[str, Any], notes: Mapping[tuple[str, ...], str]
) -> dict[str, str]:
    """Each addition goes to the file that has its source, topic or form. `notes` are comments, by the path of a key."""
    documents = {name: tomlkit.parse(text) for name, text in files.items() if name.endswith(".toml")}
    for section, entries in additions.items():
        for name, entry in entries.items():
            home = next((each for each in documents.values() if name in each.get(section, {})), documents[MAIN])
            _merge(home, {section: {name: entry}}, (), notes)
    return files | {name: tomlkit.dumps(document) for name, document in documents.items()}


def with_examples(files: dict[str, str], examples: list[str]) -> dict[str, str]:
    document = tomlkit.parse(files[MAIN])
    document["examples"] = tomlkit.item(examples).multiline(True)
    return files | {MAIN: tomlkit.dumps(document)}


def _merge(
    table: Any, additions: Mapping[str, Any], path: tuple[str, ...], notes: Mapping[tuple[str, ...], str]
) -> None:
    for key, value in additions.items():
        if key not in table:
            inline = isinstance(table, tomlkit.items.InlineTable)
            table[key] = value if inline else _item(key, value, path, notes)
        elif key == "terms":
            table[key].extend(value)
        elif isinstance(value, dict) and isinstance(table[key], dict):
            _merge(table[key], value, (*path, key), notes)


def _item(key: str, value: Any, path: tuple[str, ...], notes: Mapping[tuple[str, ...], str]) -> Any:
    here = (*path, key)
    if not isinstance(value, dict):
        item = tomlkit.item(value)
    elif key == "match" or (len(path) == 3 and path[-1] in _ONE_LINE):
        item = tomlkit.inline_table()
        item.update(value)
    else:
        item = tomlkit.table(is_super_table=key in _HOLDERS and len(path) in (0, 2))
        for name, inner in value.items():
            item[name] = _item(name, inner, here, notes)
    if here in notes:
        item.comment(" ".join("".join(c if c.isprintable() else " " for c in notes[here]).split()))
    return item
