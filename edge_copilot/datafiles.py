"""Reading TOML data files: as phrases, or as typed values with errors that name the key."""

import dataclasses
import tomllib
import types
from functools import cache
from importlib.resources import files
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from edge_copilot.errors import PackError

T = TypeVar("T")


@cache
def wording(package: str | None, name: str) -> dict[str, Any]:
    """A data file that ships inside a package."""
    return tomllib.loads(files(package or "edge_copilot").joinpath(name).read_text(encoding="utf-8"))


@dataclasses.dataclass(frozen=True)
class Phrases:
    """A file's phrases. `say("saved", name=name)` fills the phrase's {name}, and what fills it stays plain text."""

    package: str | None
    file: str = "english.toml"
    table: str = "say"

    def __call__(self, key: str, /, **values: object) -> str:
        """A dotted key is inside a table. A phrase that is a table of `one` and `other` is chosen by `count`."""
        phrase = wording(self.package, self.file)
        for part in filter(None, (self.table, *key.split("."))):
            phrase = phrase[part]
        if isinstance(phrase, dict) and "count" in values:
            phrase = phrase["one" if values["count"] == 1 else "other"]
        return str(phrase).format(**values)


def build(shape: type[T], data: object, where: str) -> T:
    """`data` as a dataclass or container of that shape. `where` is its name in errors."""
    return cast(T, _convert(shape, data, where))


@cache
def _hints(shape: type) -> dict[str, Any]:
    return get_type_hints(shape)


def _convert(shape: Any, data: object, where: str) -> object:
    origin, arguments = get_origin(shape), get_args(shape)
    if origin is types.UnionType:
        return _convert(arguments[0], data, where)
    if origin is Literal:
        if data not in arguments:
            raise PackError(f"{where} must be one of {', '.join(arguments)}, not {data!r}.")
        return data
    if origin is tuple:
        # Long word lists read better as one string with commas.
        if isinstance(data, str) and arguments[0] is str:
            return tuple(word.strip() for word in data.split(",") if word.strip())
        return tuple(_convert(arguments[0], item, where) for item in _expect(list, data, where))
    if origin is dict:
        named = dataclasses.is_dataclass(arguments[1]) and "name" in _hints(cast(type, arguments[1]))
        return {
            key: _convert(
                arguments[1], {"name": key, **_expect(dict, item, where)} if named else item, f"{where}.{key}"
            )
            for key, item in _expect(dict, data, where).items()
        }
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        return _record(shape, _expect(dict, data, where), where)
    if shape is float and type(data) is int:
        return data
    return _expect(shape, data, where)


def _record(shape: Any, table: dict[str, object], where: str) -> object:
    hints = _hints(shape)
    if unknown := table.keys() - hints.keys():
        raise PackError(f"{where} has an unknown key {min(unknown)!r}. The keys are: {', '.join(hints)}.")
    for field in dataclasses.fields(shape):
        if field.name not in table and field.default is field.default_factory is dataclasses.MISSING:
            raise PackError(f"{where} needs the key {field.name!r}.")
    return shape(**{key: _convert(hints[key], item, f"{where}.{key}") for key, item in table.items()})


def _expect(kind: type[T], data: object, where: str) -> T:
    if not isinstance(data, kind):
        raise PackError(f"{where} must be a {kind.__name__}, not {data!r}.")
    return data
