"""Finding a record or a change by its id, and a record's values with its corrections applied."""

from dataclasses import dataclass

from edge_copilot.errors import InputError
from edge_copilot.field.forms import Record, Sheet, sheet_of
from edge_copilot.field.values import NoSuchId
from edge_copilot.store.journal import Thing, thing, things
from edge_copilot.store.log import CLAIM, CORRECTION, PROPOSAL, RECORD, RULE_CHANGE
from edge_copilot.store.overlays import Overlay, lay_over
from edge_copilot.store.shared import Store

CHANGES = (CORRECTION, RULE_CHANGE, PROPOSAL, CLAIM)


def find_thing(store: Store, key: str) -> Thing:
    """Where two sources share an id, `source:id` says which."""
    collections = (*store.pack.sources, *CHANGES)
    named, _, rest = key.partition(":")
    if named in collections and rest:
        collections, key = (named,), rest
    for spelled in (key, key.upper()) if key.isprintable() else ():
        found = [item for name in collections if (item := thing(store.log, name, spelled))]
        if len(found) > 1:
            raise InputError(f"Write {' or '.join(f'{item.current.collection}:{spelled}' for item in found)}.")
        if found:
            return found[0]
    raise NoSuchId(f"There is no record {key[:60]!r}.")


def corrections_of(store: Store, record: Thing, *, withdrawn: bool = False) -> list[Thing]:
    """Records of two sources may share an id, so the source counts too."""
    return [
        correction
        for correction in things(store.log, CORRECTION, withdrawn)
        if (said := correction.last_content).get("record") == record.id
        and said.get("source") == record.current.collection
    ]


@dataclass(frozen=True)
class Stored:
    """A record that has not been voided."""

    store: Store
    sheet: Sheet
    thing: Thing

    @property
    def id(self) -> str:
        return self.thing.id

    def overlays(self) -> list[Overlay]:
        sql = "SELECT id, field, old, new, since FROM overlays WHERE source = ? AND key = ?"
        return [Overlay(*row) for row in self.store.db.execute(sql, (self.sheet.source.name, self.id))]

    def values(self, without: str = "") -> Record:
        """The record as answers see it, or as they would without one of its corrections."""
        steps, _ = lay_over(self.thing.content, [overlay for overlay in self.overlays() if overlay.id != without])
        return dict(steps[-1][1]) if steps else self.thing.content


def stored(store: Store, item: Thing) -> Stored:
    if item.current.kind != RECORD:
        raise InputError(f"{item.id} is a change, not a record. `undo {item.id}` takes it back.")
    if item.current.content is None:
        advice = f" `undo {item.id}` brings it back." if item.current.meta else ""
        raise InputError(f"{item.id} has been {'voided' if advice else 'retracted by an import'}.{advice}")
    return Stored(store, sheet_of(store.pack, item.current.collection), item)


def find_record(store: Store, key: str) -> Stored:
    return stored(store, find_thing(store, key))
