"""Everything that was understood from the binding documents."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from edge_copilot.documents.editions import Edition, binding_editions
from edge_copilot.documents.quantities import spellings
from edge_copilot.packs import Pack
from edge_copilot.rules.changes import with_changes
from edge_copilot.rules.notices import Classes, Issued, read_classes, read_notices
from edge_copilot.rules.reader import SettingReader
from edge_copilot.rules.settings import Names, Scope, Value
from edge_copilot.rules.unread import Unread, may_be_notice, may_change, unread_passages
from edge_copilot.store.shared import Store


@dataclass(frozen=True)
class RuleBook:
    editions: list[Edition]
    values: dict[str, list[Value]]
    notices: dict[str, list[Issued]]
    classes: dict[str, Classes | None] = field(default_factory=dict)
    # For a setting: the value that is used, and another that is stated for the same case.
    disagreements: dict[str, list[tuple[Value, Value]]] = field(default_factory=dict)
    unread: list[Unread] = field(default_factory=list)
    # For a setting or a notice: the passages of memos that seem to be about it, but were not understood.
    doubts: dict[str, list[Unread]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Grounds:
    """All that a reading of the documents depends on."""

    pack: Pack = field(compare=False)
    fingerprint: str
    editions: tuple[Edition, ...]
    known: tuple[tuple[str, Scope], ...]


def read_book(store: Store, known: dict[str, Scope]) -> RuleBook:
    """`known` holds the ids and names that documents may use, with the field and value that each stands for."""
    pack = store.pack
    book = _read(_Grounds(pack, pack.fingerprint, tuple(binding_editions(store)), tuple(known.items())))
    return replace(book, values=with_changes(store, book.values))


# Every write begins a new session, and few of them change a binding document.
@lru_cache(maxsize=2)
def _read(grounds: _Grounds) -> RuleBook:
    pack, editions, known = grounds.pack, list(grounds.editions), dict(grounds.known)
    manuals = {e.subject: (e.shelf.scope, e.subject) for e in editions if e.shelf.scope}
    names, units = Names(known | manuals), spellings(pack.units)
    notices = {name: read_notices(notice, editions, names, units) for name, notice in pack.notices.items()}
    paths = {issued.path for found in notices.values() for issued in found}
    reader = SettingReader(editions, names, units, paths)
    values = {name: reader.read(setting) for name, setting in pack.settings.items()}
    classes = {name: read_classes(lookup, editions) for name, lookup in pack.lookups.items()}
    quotes = {issued.quote for found in notices.values() for issued in found}
    tables = {table.citation for table in classes.values() if table}
    used = {s for e in editions for s in e.document.statements if s.text in quotes or s.citation in tables}
    unread = unread_passages(editions, reader.understood | used, paths, units)
    memos = [passage for passage in unread if passage.edition.memo and passage.edition.path not in paths]
    doubts = {name: [u for u in memos if may_change(s, values[name], u, units)] for name, s in pack.settings.items()}
    doubts |= {name: [u for u in memos if may_be_notice(notice, u)] for name, notice in pack.notices.items()}
    return RuleBook(editions, values, notices, classes, dict(reader.disagreements), unread, doubts)
