"""Export: every current record and document, whole, in the layout that import reads."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.packs import Source
from edge_copilot.store.pack_folder import PACK_FOLDER
from edge_copilot.store.rows import BadRecord
from edge_copilot.store.shared import Store
from edge_copilot.store.tables import BATCH
from edge_copilot.store.versions import standing


def export(store: Store, folder: Path) -> int:
    """Write the files, and return how many records and documents they hold."""
    pack, count = store.pack, 0
    arrays: dict[str, dict[str, list[object]]] = defaultdict(dict)
    with store.db:
        for source in pack.sources.values():
            for place, records in _files(store, source).items():
                count += len(records)
                if place.endswith(".jsonl"):
                    _write(folder / place, "".join(f"{record}\n" for record in records))
                elif source.array:
                    arrays[place][source.array] = [json.loads(record) for record in records]
                else:
                    _write(folder / place, _pretty(json.loads(records[0])))
        for place, content in arrays.items():
            _write(folder / place, _pretty(content))
        for path, text in store.db.execute("SELECT path, text FROM documents"):
            _write(folder / re.sub(r"[\\:]", "_", path), text)
            count += 1
        # Nothing else could read an inferred pack's records back as they are.
        for name, text in store.pack_files.items() if pack.inferred else ():
            if re.fullmatch(r"[\w -]+\.toml|sql/\w+\.sql", name):
                _write(folder / PACK_FOLDER / name, text)
    return count


def _current(store: Store, collection: str) -> Iterator[tuple[str, str]]:
    keys = store.log.keys(collection)
    for start in range(0, len(keys), BATCH):
        for key, entries in store.log.histories(collection, keys[start : start + BATCH]).items():
            if (content := standing(entries).current.content) is not None:
                yield key, content


def _files(store: Store, source: Source) -> dict[str, list[str]]:
    maker = store.tables.makers[source.name]
    files: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for key, content in _current(store, source.name):
        try:
            row = maker.row(json.loads(content))
            files[maker.file(row)].append((row[-1], key, content))
        except BadRecord:
            files[f"unreadable/{source.name}.jsonl"].append(("", key, content))
    return {place: [content for _, _, content in sorted(records)] for place, records in files.items()}


def _pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
