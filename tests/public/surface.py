"""The public surface, as lines that each state one fact. Run this file to pin the ones that are new.

An addition only adds lines. A new required argument changes one, since each callable has a line that lists them.
"""

import argparse
import asyncio
import dataclasses
import inspect
import re
import tempfile
import tomllib
from http import HTTPStatus
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import edge_models
import edge_sync
from edge_models.isolated import IsolatedRuntime
from edge_sync import wire
from edge_sync.base.service import Refusal, Service
from edge_sync.base.station import Station

import edge_copilot
from edge_copilot import plugins
from edge_copilot.answer import Status
from edge_copilot.cli import build_parser

PINNED = Path(__file__).with_name("surface.txt")
ROOT = Path(__file__).parents[2]
PRIVATE = {
    "Copilot": {"store", "private", "session", "linker", "searcher", "without", "runtime", "run"},
    "Memory": {"add_turn", "count", "passages", "owner"},
    "Answer": {"drafts", "drafts_refused", "offer"},
    "Result": {"sql", "from_json", "to_json"},
    "Turn": {"unclear", "options", "offered"},
    "ImportReport": {"binding_documents"},
    "Report": {"warn"},
    "RawSheet": {"column"},
    "IsolatedRuntime": {"pid", "begin_loading"},
}
# Callers make these. They only read the other classes, whose constructors are private.
MADE = {
    *("Copilot", "ImportOptions", "RawColumn", "RawSheet", "Visual", "IsolatedRuntime"),
    *("Message", "Prompt", "Choose", "Generate", "Choice", "Generation", "Usage"),
}
ROUTES = ("POST pair", "POST hello", "POST names", "POST exists", "POST read", "POST append", "POST finish")


def signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"{name} requires ({', '.join(p.name for p in parameters if p.default is p.empty)})"
    for position, parameter in enumerate(parameters, 1):
        default = (
            ""
            if parameter.default is parameter.empty
            else re.sub(r"<function .*>", "FUNCTION", f"={parameter.default!r}")
        )
        place = "by keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"at {position}"
        yield f"{name} takes {parameter.name}{default} {place}"


def members(name, shape, attributes=()):
    short = name.rpartition(".")[2]
    if short in MADE:
        yield from signature(name, shape)
    yield from (f"{name} is a {base.__name__}" for base in shape.__mro__[1:] if issubclass(base, Exception))
    fields = [field.name for field in dataclasses.fields(shape)] if dataclasses.is_dataclass(shape) else []
    ours = [base for base in shape.__mro__ if base.__module__.startswith("edge_")]
    for member in sorted({*fields, *attributes, *(member for base in ours for member in vars(base))}):
        if member not in PRIVATE.get(short, ()) and (member in ("__enter__", "__exit__") or member[0] != "_"):
            yield f"{name} has {member}"
            if member[0] != "_" and inspect.isfunction(getattr(shape, member, None)):
                yield from signature(f"{name}.{member}", getattr(shape, member))


def python(scratch):
    with edge_copilot.Copilot(scratch / "home", model="none") as copilot:
        attributes = {"Copilot": list(vars(copilot))}
    for package in (edge_copilot, edge_sync, edge_models):
        for short in package.__all__:
            name, value = f"{package.__name__}.{short}", getattr(package, short)
            yield f"{name} exists"
            if inspect.isclass(value):
                yield from members(name, value, attributes.get(short, ()))
            elif inspect.isfunction(value):
                yield from signature(name, value)
    yield from members("edge_models.isolated.IsolatedRuntime", IsolatedRuntime)
    for key, value in edge_copilot.Answer("answered", "").to_json().items():
        yield f"an answer's JSON has {key}"
        yield from (f"an answer's JSON has {key}.{inner}" for inner in (value if isinstance(value, dict) else ()))
    yield from (f"an answer's status can be {status}" for status in get_args(Status))


def commands(parser, name="edge-copilot"):
    actions = [action for action in parser._actions if not isinstance(action, argparse._HelpAction)]
    yield f"{name} requires {sum(action.required for action in actions)} arguments"
    for position, action in enumerate(action for action in actions if not action.option_strings):
        if isinstance(action, argparse._SubParsersAction):
            for command, inner in action.choices.items():
                yield from commands(inner, f"{name} {command}")
        else:
            yield from argument(f"{name} argument {position + 1}", action)
    for action in actions:
        for flag in action.option_strings:
            yield from argument(f"{name} {flag}", action)


def argument(name, action):
    repeats = ", may be repeated" * isinstance(action, argparse._AppendAction)
    yield f"{name} takes {1 if action.nargs is None else action.nargs}{repeats}, default {action.default!r}"
    yield from (f"{name} can be {choice}" for choice in action.choices or ())


def installation():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    yield from (f"script {name}" for name in project["scripts"])
    yield from (f"extra {name}" for name in project["optional-dependencies"] if name != "dev")
    yield from (f"entry points edge_copilot.{group}" for group in get_args(plugins.Group))
    for package in (edge_copilot, edge_sync, edge_models):
        for file in Path(package.__file__).parent.rglob("*.py"):
            yield from (f"variable {name}" for name in re.findall(r'"(EDGE_COPILOT_\w+)"', file.read_text("utf-8")))


def routes(scratch):
    """A route that exists refuses an empty request for another reason than not knowing it."""
    with Station(scratch / "base", create=True) as station:
        for method, name in map(str.split, (*ROUTES, "PUT objects/KEY")):
            try:
                Service(station).answer(method, wire.PREFIX + name, b"", "device", "peer")
            except Refusal as refusal:
                if refusal.status == HTTPStatus.NOT_FOUND:
                    continue
            yield f"route {method} {wire.PREFIX}{name}"
    yield f"route port {wire.DEFAULT_PORT}"


def tools():
    from edge_copilot.mcp.server import build_server

    for tool in asyncio.run(build_server(SimpleNamespace(writable=False), None).list_tools()):
        yield f"tool {tool.name} requires ({', '.join(tool.input_schema.get('required', ()))})"
        for name, schema in tool.input_schema["properties"].items():
            default = f"={schema['default']!r}" if "default" in schema else ""
            yield f"tool {tool.name} takes {name}{default} as {schema['type']}"


def surface(scratch):
    """The lines for tools and routes need the extras `mcp` and `base`."""
    return {*python(scratch), *commands(build_parser()), *installation(), *routes(scratch), *tools()}


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        PINNED.write_bytes("".join(f"{line}\n" for line in sorted(pinned() | surface(Path(folder)))).encode())
