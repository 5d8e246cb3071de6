"""Checking a pack all the way to its SQL and its plans, and finding the line at fault."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_copilot.errors import PackError, PlanError
from edge_copilot.packs.loader import load_pack
from edge_copilot.packs.schema import Topic
from edge_copilot.query.compiler import Compiler
from edge_copilot.query.plan import Plan
from edge_copilot.query.session import Session
from edge_copilot.query.text import parse_conditions, parse_plan
from edge_copilot.store.shared import Store

_PART = r"""(?:[\w-]+|"[^"]*"|'[^']*')"""
_KEY = re.compile(rf"\s*(\[*)\s*({_PART}(?:\s*\.\s*{_PART})*)\s*[=\]]")
_SECTIONS = (
    "sources|topics|forms|shelves|assets|settings|notices|facts|lookups|procedures|rule_words|app|units|conversions"
)
_NAMED_KEY = re.compile(rf"\bpack\.([\w.-]*\w)|\b((?:{_SECTIONS})(?:\.[\w-]+)*)(?= |,|:)")
_NAMED_VALUE = re.compile(r"""(?<!\w)['"]([^'"]+)['"]|no such \w+: (?:\w+\.)?(\w+)|format (\d+)""")


def use_checked(store: Store, files: dict[str, str], folder: Path) -> None:
    """Put a pack to use, unless it has a fault. The error then starts with the file and the line."""
    with _located(files, folder), store.writing():
        load_pack(files)
        store.use_pack_files(files)
        _try(store)


def _try(store: Store) -> None:
    pack = store.pack
    session = Session(store)
    session.try_topics()
    for topic in pack.topics.values():
        for key, text in _conditions(topic):
            with _blamed(f"topics.{topic.name}.{key}", text):
                _compile(session, Plan(topic.name, where=parse_conditions(text)))
    views = pack.app
    for text in filter(
        None, [views.round, *(p.plan for p in (*views.attention, *views.asset_board, *views.group_board))]
    ):
        with _blamed("app", text):
            _compile(session, parse_plan(text))


def _conditions(topic: Topic) -> Iterator[tuple[str, str]]:
    said = [(key, getattr(topic, key)) for key in ("current", "assume", "past")]
    said += [("terms", text) for term in topic.terms for text in (term.where, term.opposite)]
    said += [(f"fields.{field.name}.expected", field.expected) for field in topic.fields.values()]
    return ((key, text) for key, text in said if text)


def _compile(session: Session, plan: Plan) -> None:
    Compiler(session.pack, session.clock(), lambda name: []).select(plan)


@contextmanager
def _blamed(where: str, text: str) -> Iterator[None]:
    try:
        yield
    except PlanError as error:
        raise PackError(f"{where} has {text!r}, which cannot be used. {error}") from error


@contextmanager
def _located(files: dict[str, str], folder: Path) -> Iterator[None]:
    try:
        yield
    except PackError as error:
        name, line = locate(files, error)
        raise PackError(f"{folder / name}, line {line}: {str(error).removeprefix(f'{name}: ')}") from error


def locate(files: dict[str, str], error: PackError) -> tuple[str, int]:
    """The line under the key that a message names which holds the value that it names."""
    message = str(error)
    if isinstance(error.__cause__, tomllib.TOMLDecodeError):
        name, line = message.partition(":")[0], re.search(r"at line (\d+)", message)
        return name, int(line[1]) if line else len(files[name].splitlines())
    named = _NAMED_KEY.search(message)
    path = tuple((named[1] or named[2]).split(".")) if named else ()
    values = [next(filter(None, groups)) for groups in _NAMED_VALUE.findall(message)][:1]
    patterns = [re.compile(rf"(?<!\w){re.escape(value)}(?!\w)") for value in values]

    def fit(line: tuple[str, int, tuple[str, ...], str]) -> tuple[int, bool, bool, int]:
        _, number, keys, text = line
        shared = next(
            (n for n, (a, b) in enumerate(zip(path, keys, strict=False)) if a != b), min(len(path), len(keys))
        )
        holds = any(pattern.search(text) for pattern in patterns) and not text.lstrip().startswith("#")
        return (
            shared,
            holds,
            holds and keys[-1:] not in (("words",), ("label",), ("examples",), ("statement",)),
            -number,
        )

    name, number, _, _ = max(_lines(files), key=fit, default=("pack.toml", 1, (), ""))
    return name, number


def _lines(files: dict[str, str]) -> Iterator[tuple[str, int, tuple[str, ...], str]]:
    """Every line, with the key that it stands under."""
    for name, content in sorted(files.items(), key=lambda file: file[0] != "pack.toml"):
        table: tuple[str, ...] = ()
        keys = ("topics", Path(name).stem) if name.endswith(".sql") else table
        quoting = name.endswith(".sql")
        for number, text in enumerate(content.split("\n"), 1):
            if not quoting and (found := _KEY.match(text)):
                parts = tuple(part.strip("\"'") for part in re.findall(_PART, found[2]))
                table, keys = (parts, parts) if found[1] else (table, table + parts)
            quoting ^= bool((text.count('"""') + text.count("'''")) % 2)
            yield name, number, keys, text
