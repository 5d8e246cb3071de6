"""Reading the indexed reports and notes back."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from edge_copilot.query.session import Session
from edge_copilot.search.index import MAX_PARTS
from edge_copilot.search.passages import Passage, parts, readable
from edge_copilot.search.ranking import Candidate, sentences_of
from edge_copilot.search.terms import Lexicon, Phrase, Term
from edge_copilot.store.database import quoted
from edge_copilot.store.log import DOCUMENT
from edge_copilot.store.rows import column_name, table_name
from edge_copilot.times import END_OF_TIME, local_day


class Item(NamedTuple):
    """An indexed report or record. A record's shelf is its source. A report has its record's id and time."""

    collection: str
    key: str
    shelf: str
    folder: str
    parts: int
    citation: str
    at: str


_FEW_PIECES = 1000
# Given an item's number, the item if a search may return it.
Allowed = Callable[[int], Item | None]


def _holding(session: Session, form: Phrase, lexicon: Lexicon) -> list[int]:
    if not all(part in lexicon.spellings for part in form):
        return []
    either = (" OR ".join(f'"{word}"' for word in lexicon.spellings[part]) for part in form)
    wanted = " AND ".join(f"({words})" for words in either)
    sql = "SELECT json_group_array(rowid) FROM searched_words WHERE searched_words MATCH :wanted"
    return list(json.loads(session.fetch(sql, {"wanted": wanted})[0][0]))


class Stored:
    """Everything indexed that is not a binding document. Pieces go by their number in the index."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._holders = lru_cache(maxsize=256)(partial(_holding, session))

    @cached_property
    def items(self) -> dict[int, Item]:
        pack = self.session.pack
        found: dict[int, Item] = {}
        columns = "s.id, s.collection, s.key, s.shelf, s.folder, s.parts"
        for name, source in pack.sources.items():
            if source.searched:
                at = f"SELECT min(_from) FROM {table_name(name)} r WHERE r.{quoted(column_name(source.key))} = s.key"
                sql = f"SELECT {columns}, s.key, coalesce(({at}), '') FROM searched s WHERE collection = :name"
                found |= {row[0]: Item(*row[1:]) for row in self.session.fetch(sql, {"name": name})}
        subjects = dict(self._subjects())
        sql = f"SELECT {columns} FROM searched s WHERE collection = :name"
        for number, collection, path, shelf, folder, count in self.session.fetch(sql, {"name": DOCUMENT}):
            if not pack.shelves[shelf].binding:
                found[number] = Item(collection, path, shelf, folder, count, *subjects.get(path, (_name(path), "")))
        return found

    def _subjects(self) -> Iterator[tuple[str, tuple[str, str]]]:
        """Each report's path, with the id and time of the record that it is the report of."""
        for topic in reversed(self.session.pack.topics.values()):
            if "document" in topic.fields and topic.dated and not topic.extends and not topic.rule:
                sql = f"SELECT document, id, at FROM {quoted(topic.name)} WHERE document IS NOT NULL"
                yield from ((path, (key, at or "")) for path, key, at in self.session.fetch(sql))

    def versions(self) -> dict[int, str]:
        """For each item, something that changes when its text does."""
        sources = self.session.pack.sources
        places = {name: (table_name(name), quoted(column_name(s.key)), "_version") for name, s in sources.items()}
        found: dict[int, str] = {}
        for name, (table, key, version) in (places | {DOCUMENT: ("documents", "path", "version")}).items():
            sql = f"SELECT s.id, t.{version} FROM searched s JOIN {table} t ON t.{key} = s.key WHERE collection = :name"
            found |= {item: str(said) for item, said in self.session.fetch(sql, {"name": name}) if item in self.items}
        return found

    @cached_property
    def assets(self) -> Collection[str]:
        return {key for (key,) in self.session.fetch(f"SELECT id FROM {quoted(self.session.pack.assets.topic)}")}

    @cached_property
    def size(self) -> int:
        return sum(item.parts for item in self.items.values())

    def words(self) -> list[str]:
        return [word for (word,) in self.session.fetch("SELECT term FROM searched_vocabulary")]

    def holding(self, term: Term, lexicon: Lexicon) -> dict[int, float]:
        """The pieces that express a term, and how well."""
        found: dict[int, float] = {}
        for form, worth in sorted(term.forms.items(), key=lambda item: item[1]):
            found |= dict.fromkeys(self._holders(form, lexicon), worth)
        return found

    def pieces_of(self, assets: Collection[str]) -> list[int] | None:
        """These assets' pieces in order, if they are so few that a search should start from them."""
        items = {number for asset in assets for number in self._by_folder.get(asset, ())}
        if not assets or sum(self.items[number].parts for number in items) > _FEW_PIECES:
            return None
        return [number * MAX_PARTS + part for number in sorted(items) for part in range(self.items[number].parts)]

    @cached_property
    def _by_folder(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, item in self.items.items():
            for folder in item.folder.split("/"):
                found[folder].append(number)
        return found

    def allowed(self, names: Collection[str], assets: Collection[str], horizon: str) -> Allowed:
        """Admits the items recorded by `horizon`. Where names or assets are given, an item must match one of each."""

        @cache
        def admitted(number: int) -> Item | None:
            item = self.items.get(number)
            if item is None or item.at > horizon or (assets and set(assets).isdisjoint(item.folder.split("/"))):
                return None
            named = not names or any(name.lower() in names for name in (item.shelf, item.citation, _name(item.key)))
            return item if named else None

        return admitted

    def read(self, numbers: Iterable[int], horizon: str = END_OF_TIME) -> dict[int, Candidate]:
        """The pieces, as they stood at `horizon`."""
        wanted: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number in numbers:
            item = self.items[number // MAX_PARTS]
            wanted[item.collection][item.key].append(number)
        found = {}
        for collection, keys in wanted.items():
            for key, pieces in self._texts(collection, list(keys), horizon):
                for number in (number for number in keys[key] if number % MAX_PARTS < len(pieces)):
                    found[number] = self._candidate(self.items[number // MAX_PARTS], *pieces[number % MAX_PARTS])
        return found

    def _texts(self, collection: str, keys: list[str], horizon: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        table, columns = "documents", ["path", "text"]
        if source := self.session.pack.sources.get(collection):
            table, columns = f"source_{collection}", [quoted(column_name(p)) for p in (source.key, *source.searched)]
        sql = f"SELECT {', '.join(columns)} FROM {table} WHERE {columns[0]} IN (SELECT value FROM json_each(:keys))"
        for key, *cells in self.session.fetch(sql, {"keys": json.dumps(keys), "horizon": horizon}):
            text = "\n".join(str(cell) for cell in cells if cell)
            yield key, [("", text)] if source else parts(text)

    def _candidate(self, item: Item, heading: str, text: str) -> Candidate:
        assets = [folder for folder in item.folder.split("/") if folder in self.assets]
        day = local_day(item.at, self.session.pack.zone).isoformat() if "T" in item.at else item.at
        title = " · ".join(filter(None, (*assets, day, readable(heading))))
        passage = Passage(item.citation, readable(text) if item.collection == DOCUMENT else text, title)
        return Candidate(passage, sentences_of(heading, text), item.shelf, item.at)


def _name(path: str) -> str:
    return path.rpartition("/")[2].rsplit(".", 1)[0]
