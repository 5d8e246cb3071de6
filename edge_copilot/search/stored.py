"""Reading the indexed reports and notes back."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from edge_copilot.query.session import Session
from edge_copilot.search.index import MAX_PARTS
from edge_copilot.search.passages import Passage, gist, parts, readable
from edge_copilot.search.terms import Lexicon, Phrase, Term
from edge_copilot.store.database import quoted
from edge_copilot.store.log import DOCUMENT
from edge_copilot.store.rows import column_name
from edge_copilot.times import END_OF_TIME


class Item(NamedTuple):
    """An indexed document or record. A record's shelf is its source."""

    collection: str
    key: str
    shelf: str
    folder: str
    parts: int


@dataclass(frozen=True)
class Candidate:
    """A passage to rank: `words` are matched, and `meaning` is what the embedding model reads."""

    passage: Passage
    words: str
    meaning: str
    source: str = ""
    at: str = ""


class Stored:
    """Everything indexed that is not a binding document. Pieces go by their number in the index."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._holders = lru_cache(maxsize=512)(self._holding)

    @cached_property
    def items(self) -> dict[int, Item]:
        binding = {name for name, shelf in self.session.pack.shelves.items() if shelf.binding}
        rows = self.session.fetch("SELECT id, collection, key, shelf, folder, parts FROM searched")
        return {row[0]: Item(*row[1:]) for row in rows if row[1] != DOCUMENT or row[3] not in binding}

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

    def _holding(self, form: Phrase, lexicon: Lexicon) -> list[int]:
        if not all(part in lexicon.spellings for part in form):
            return []
        either = (" OR ".join(f'"{word}"' for word in lexicon.spellings[part]) for part in form)
        wanted = " AND ".join(f"({words})" for words in either)
        sql = "SELECT json_group_array(rowid) FROM searched_words WHERE searched_words MATCH :wanted"
        return list(json.loads(self.session.fetch(sql, {"wanted": wanted})[0][0]))

    def allowed(self, sources: Collection[str], names: Collection[str], assets: Collection[str]) -> Collection[int]:
        """The items in any of the sources or with any of the names, that belong to any of the assets."""
        if not (sources or names or assets):
            return self.items
        return {
            number
            for number, item in self.items.items()
            if (not assets or any(folder in assets for folder in item.folder.split("/")))
            and (not (sources or names) or item.shelf in sources or name_of(item).lower() in names)
        }

    def read(self, numbers: Iterable[int], horizon: str = END_OF_TIME) -> dict[int, Candidate]:
        """Those of the pieces that had been recorded by `horizon`."""
        wanted: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number in numbers:
            item = self.items[number // MAX_PARTS]
            wanted[item.collection][item.key].append(number)
        found: dict[int, Candidate] = {}
        for collection, keys in wanted.items():
            found |= (
                self._documents(keys, horizon) if collection == DOCUMENT else self._records(collection, keys, horizon)
            )
        return found

    def _records(self, collection: str, keys: dict[str, list[int]], horizon: str) -> dict[int, Candidate]:
        source = self.session.pack.sources[collection]
        key, *columns = (quoted(column_name(path)) for path in (source.key, *source.searched))
        at = quoted(column_name(source.time)) if source.time else "''"
        sql = f"""SELECT {key}, {at}, {", ".join(columns)} FROM source_{collection}
            WHERE {key} IN (SELECT value FROM json_each(:keys))"""
        found = {}
        for name, moment, *cells in self.session.fetch(sql, {"keys": json.dumps(list(keys)), "horizon": horizon}):
            number, text = keys[name][0], " ".join(str(cell) for cell in cells if cell)
            title = " · ".join(filter(None, (self.items[number // MAX_PARTS].folder, moment[:10])))
            found[number] = Candidate(Passage(name, text, title), text, gist(text), collection, moment)
        return found

    def _documents(self, paths: dict[str, list[int]], horizon: str) -> dict[int, Candidate]:
        sql = "SELECT path, name, shelf, text FROM documents WHERE path IN (SELECT value FROM json_each(:paths))"
        found = {}
        for path, name, shelf, text in self.session.fetch(sql, {"paths": json.dumps(list(paths))}):
            record, at = self._subjects.get(path, (name, ""))
            if at > horizon:
                continue
            pieces = parts(text)
            assets = [folder for folder in path.split("/") if folder in self.assets]
            for number in paths[path]:
                heading, body = (readable(said) for said in pieces[number % MAX_PARTS])
                passage = Passage(record, body, " · ".join(filter(None, (*assets, at[:10], heading))))
                found[number] = Candidate(passage, f"{heading} {body}", gist(f"{heading}: {body}"), shelf, at)
        return found

    @cached_property
    def assets(self) -> Collection[str]:
        topic = quoted(self.session.pack.assets.topic)
        return {key for (key,) in self.session.fetch(f"SELECT id FROM {topic}")}

    @cached_property
    def _subjects(self) -> dict[str, tuple[str, str]]:
        """For a report's path, the id and time of the record that it is the report of."""
        found = {}
        for topic in self.session.pack.topics.values():
            if "document" in topic.fields and topic.dated and not topic.extends and not topic.rule:
                sql = f"SELECT document, id, at FROM {quoted(topic.name)} WHERE document IS NOT NULL"
                found = {path: (key, at or "") for path, key, at in self.session.fetch(sql)} | found
        return found


def name_of(item: Item) -> str:
    """A document's name without its folder and ending, or a record's id."""
    return item.key.rpartition("/")[2].rpartition(".")[0] if item.collection == DOCUMENT else item.key
