"""Ids for rows that have none. The same row gets the same id in every import, and a true repeat gets its own."""

from base64 import b32encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from edge_copilot.packs import Source
from edge_copilot.store.database import quoted
from edge_copilot.store.rows import BadRecord, column_name, table_name
from edge_copilot.store.shared import Store
from edge_copilot.store.sheets import id_prefix
from edge_copilot.times import END_OF_TIME

# Columns by name, each with a value for every row.
Frame = dict[str, list[Any]]
Values = Sequence[Any]
# Beyond this many comparisons for one thing and day, only rows that agree in every column are matched.
MOST_COMPARED = 10_000


def made_ids(source: Source, frame: Frame, size: int, numbered: bool = True) -> list[str]:
    columns = [_plain(frame.get(name, [None] * size)) for name in source.identity]
    prefix, ids = id_prefix(source.name), []
    seen: Counter[str] = Counter()
    for values in zip(*columns, strict=True):
        # The digit tells an id from a word.
        digest = sha256("\x1f".join(values).encode()).digest()
        made = f"{prefix}-{digest[-1] % 10}{b32encode(digest[:10]).decode()[:11]}"
        seen[made] += 1
        ids.append(f"{made}-{seen[made]}" if numbered and seen[made] > 1 else made)
    return ids


def _plain(values: list[Any]) -> list[str]:
    texts = {value: "" if value is None else str(value).casefold() for value in set(values)}
    return list(map(texts.__getitem__, values))


def with_stored_ids(store: Store, source: Source, frame: Frame, ids: list[str], taken: set[str]) -> list[str]:
    """A stored record keeps its id though a column has come or gone, or one value was put right in a new export."""
    names = [name for name in source.columns if name in frame and name != source.key and "." not in name]
    table, key = table_name(source.name), quoted(column_name(source.key))
    stored = {str(found) for (found,) in store.db.execute(f"SELECT {key} FROM {table}")}
    strangers = [row for row, made in enumerate(ids) if made not in stored]
    if not (names and strangers and (spare := stored.difference(ids, taken))):
        return ids
    anchor = [
        n for n in dict.fromkeys([*(source.indexes[0].split() if source.indexes else ()), source.time]) if n in names
    ]
    anchor = anchor or names[:1]
    names = [*anchor, *(name for name in names if name not in anchor)]
    old: dict[Values, list[tuple[str, Values]]] = defaultdict(list)
    sql = f"SELECT {key}, {', '.join(map(quoted, names))} FROM {table} WHERE _until = '{END_OF_TIME}' ORDER BY rowid"
    for found, *values in store.db.execute(sql):
        if found in spare and found.startswith(f"{id_prefix(source.name)}-"):
            old[_folded(values[: len(anchor)])].append((found, _folded(values)))
    new: dict[Values, list[tuple[int, Values]]] = defaultdict(list)
    maker, places = store.tables.makers[source.name], [list(source.columns).index(name) for name in names]
    for row in strangers:
        try:
            typed = maker.row({source.key: ids[row], **{name: frame[name][row] for name in names}})
        except BadRecord:
            continue
        said = _folded([typed[place] for place in places])
        new[said[: len(anchor)]].append((row, said))
    ids, leftovers = list(ids), []
    for visit in new.keys() & old.keys():
        _pair_agreeing(new[visit], old[visit], ids)
        if len(new[visit]) == len(old[visit]) == 1:
            leftovers.append((new[visit][0][0], old[visit][0][0]))
    # In a file that is mostly on record, the one changed row of a visit is an edit. In a new file it is another row.
    if sum(made in stored for made in ids) >= len(ids) / 2:
        for row, found in leftovers:
            ids[row] = found
    return ids


def _folded(values: Values) -> Values:
    return tuple(value.casefold() if isinstance(value, str) else value for value in values)


def _pair_agreeing(new: list[tuple[int, Values]], old: list[tuple[str, Values]], ids: list[str]) -> None:
    """Pair rows that agree wherever both have a value, and take them off both lists."""
    same: dict[Values, list[str]] = defaultdict(list)
    for found, values in reversed(old):
        same[values].append(found)
    unpaired = []
    for row, values in new:
        if same.get(values):
            ids[row] = same[values].pop()
        else:
            unpaired.append((row, values))
    new[:], old[:] = unpaired, [(found, values) for values, keys in same.items() for found in keys]
    for row, values in list(new) if len(new) * len(old) <= MOST_COMPARED else ():
        for found, theirs in old:
            if all(a == b or a is None or b is None for a, b in zip(values, theirs, strict=True)):
                ids[row] = found
                new.remove((row, values))
                old.remove((found, theirs))
                break
