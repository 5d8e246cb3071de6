"""Everything that was understood from the binding documents."""

from dataclasses import dataclass

from edge_copilot.documents.editions import Edition, binding_editions
from edge_copilot.documents.quantities import spellings
from edge_copilot.rules.notices import Classes, Issued, read_classes, read_notices
from edge_copilot.rules.settings import Names, Scope, SettingReader, Value
from edge_copilot.store.shared import Store


@dataclass(frozen=True)
class RuleBook:
    editions: list[Edition]
    values: dict[str, list[Value]]
    notices: dict[str, list[Issued]]
    classes: dict[str, Classes | None]
    disagreements: list[str]


def read_book(store: Store, known: dict[str, Scope]) -> RuleBook:
    """`known` holds the ids and names that documents may use, with the field and value that each stands for."""
    pack, editions = store.pack, binding_editions(store)
    manuals = {e.document.name: (e.shelf.scope, e.document.name) for e in editions if e.shelf.scope}
    names, units = Names(known | manuals), spellings(pack.units)
    notices = {name: read_notices(notice, editions, names, units) for name, notice in pack.notices.items()}
    reader = SettingReader(editions, names, units, {issued.path for found in notices.values() for issued in found})
    values = {name: reader.read(setting) for name, setting in pack.settings.items()}
    classes = {name: read_classes(lookup, editions) for name, lookup in pack.lookups.items()}
    return RuleBook(editions, values, notices, classes, reader.disagreements)
