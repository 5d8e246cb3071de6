"""Values that people have set in place of the documents' own, each for a scope and from a date."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from edge_copilot.packs import Pack
from edge_copilot.rules.settings import EVERYWHERE, Scope, Value
from edge_copilot.store.journal import things
from edge_copilot.store.log import RULE_CHANGE
from edge_copilot.store.shared import Store

# The first day of a change that holds for all past records.
ALWAYS = date(1900, 1, 1)


@dataclass(frozen=True)
class RuleChange:
    setting: str
    value: float
    scope: Scope
    # ISO dates: the first day on which it holds, and the first on which it doesn't, if there is one.
    start: str
    until: str = ""
    # Further scopes that an asset must be in, as for one type within one area.
    also: tuple[Scope, ...] = ()

    @property
    def scopes(self) -> tuple[Scope, ...]:
        return () if self.scope == EVERYWHERE else (self.scope, *self.also)


def read_rule_change(pack: Pack, content: dict[str, Any]) -> RuleChange | None:
    """Nothing, if it was written for another pack or is malformed."""
    try:
        field, value = map(str, content["scope"])
        also = tuple((str(name), str(key)) for name, key in content.get("also", ()))
        start, until = (
            date.fromisoformat(day).isoformat() if day else "" for day in (content["start"], content["until"])
        )
        fits = content["setting"] in pack.settings and field in ("", pack.assets.field, *pack.assets.carried)
        fits = fits and all(name in pack.assets.carried for name, _ in also)
    except (KeyError, TypeError, ValueError):
        return None
    if not fits or type(content.get("value")) not in (int, float) or not abs(content["value"]) <= 1e15:
        return None
    return RuleChange(content["setting"], content["value"], (field, value), start, until, also)


def _in_order(store: Store) -> Iterator[tuple[Value, str]]:
    """Each change with the day that it was made: the oldest first, and of one date the widest first."""
    pack = store.pack
    found = [(c, item) for item in things(store.log, RULE_CHANGE) if (c := read_rule_change(pack, item.content))]
    found.sort(key=lambda pair: (pair[0].start, pair[0].scope[0] == pack.assets.field, len(pair[0].scopes)))
    for change, item in found:
        quote = str(item.meta.get("reason", ""))
        start = "" if change.start == str(ALWAYS) else change.start
        value = Value(change.setting, change.value, item.id, quote, change.scope, start, change.until, also=change.also)
        yield value, str(item.meta.get("day", ""))


def with_changes(store: Store, values: dict[str, list[Value]]) -> dict[str, list[Value]]:
    """A change outranks what was in force when it was made, and yields to a document that takes effect later."""
    merged = {name: list(found) for name, found in values.items()}
    placed: set[Value] = set()
    for change, made in _in_order(store):
        tried = merged[change.setting]
        yields = (i for i, other in enumerate(tried) if other in placed or other.start <= max(change.start, made))
        tried.insert(next(yields, len(tried)), change)
        placed.add(change)
    return merged
