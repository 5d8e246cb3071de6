"""Export: every current record and document, whole, in the layout that import reads."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, starmap
from pathlib import Path

import apsw

from edge_copilot.errors import InputError
from edge_copilot.packs import Source
from edge_copilot.portable import local_path
from edge_copilot.store.database import explained
from edge_copilot.store.pack_folder import PACK_FOLDER
from edge_copilot.store.rows import BadRecord
from edge_copilot.store.shared import Store
from edge_copilot.store.versions import standing


def export(store: Store, folder: Path) -> int:
    """Write the files, and return how many records and documents they hold."""
    pack, count, out = store.pack, 0, _Folder(folder)
    arrays: dict[str, dict[str, list[object]]] = defaultdict(dict)
    with store.db:
        for source in pack.sources.values():
            for place, records in _files(store, source):
                count += len(records)
                if place.endswith(".jsonl"):
                    out.write(place, "".join(f"{record}\n" for record in records))
                elif source.array:
                    arrays[place][source.array] = [json.loads(record) for record in records]
                else:
                    out.write(place, _pretty(json.loads(records[0])))
        for place, content in arrays.items():
            out.write(place, _pretty(content))
        for path, text in store.db.execute("SELECT path, text FROM documents"):
            out.write(re.sub(r"[\\:]", "_", path), text)
            count += 1
        # Nothing else could read an inferred pack's records back as they are.
        for name, text in store.pack_files.items() if pack.inferred else ():
            if re.fullmatch(r"[\w -]+\.toml|sql/\w+\.sql", name):
                out.write(f"{PACK_FOLDER}/{name}", text)
    return count


def _current(store: Store, collection: str) -> Iterator[tuple[str, str]]:
    for keys in store.log.key_batches(collection):
        for key, entries in store.log.histories(collection, keys).items():
            if (content := standing(entries).current.content) is not None:
                yield key, content


def _files(store: Store, source: Source) -> Iterator[tuple[str, list[str]]]:
    """Each file with its records in order of time. A temporary database sorts them, on disk if they are many."""
    maker = store.tables.makers[source.name]

    def placed(key: str, content: str) -> tuple[str, str, str, str]:
        try:
            row = maker.row(json.loads(content))
        except BadRecord:
            return f"unreadable/{source.name}.jsonl", "", key, content
        return maker.file(row), row[-1], key, content

    with explained(store.path), closing(apsw.Connection("")) as db, db:
        db.execute("CREATE TABLE records (place, at, key, content, PRIMARY KEY (place, at, key))")
        db.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", starmap(placed, _current(store, source.name)))
        rows = db.execute("SELECT place, content FROM records ORDER BY place, at, key")
        for place, records in groupby(rows, lambda row: str(row[0])):
            yield place, [str(content) for _, content in records]


def _pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


class _Folder:
    """Most disks ignore the case of names. A file that would overwrite another goes under a folder `same-name-N`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._taken: Counter[str] = Counter()

    def write(self, place: str, text: str) -> None:
        path = local_path(self.root, place)
        self._taken[folded := str(path).casefold()] += 1
        if self._taken[folded] > 1:
            path = local_path(self.root / f"same-name-{self._taken[folded]}", place)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from error
