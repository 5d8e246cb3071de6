"""What must hold when the soak ends."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from edge_bench.soak.work import HOMES, Receipt, Site
from edge_copilot import Copilot
from edge_copilot.doctor.home import store as examine_store
from edge_copilot.store.database import quoted
from edge_copilot.store.shared import Store

# Caches fill, and the data itself grows.
ALLOWED_MEGABYTES, ALLOWED_HANDLES = 5, 4
# The log, and what a device notes for itself.
_NOT_DERIVED = ("entries", "device", "imported_files", "set_aside")


class Sample(NamedTuple):
    seconds: float
    # Resident memory apart from mapped files, and the part of it that is SQLite's page cache, which has a fixed limit.
    megabytes: float
    sqlite_megabytes: float
    handles: int


class Growth(NamedTuple):
    """Medians for each quarter of the run. The first is the warm-up."""

    megabytes: list[float]
    outside_sqlite: list[float]
    handles: list[float]

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "Growth":
        quarters = [samples[len(samples) * n // 4 : len(samples) * (n + 1) // 4] or samples for n in range(4)]
        return cls(
            [round(statistics.median(s.megabytes for s in quarter), 1) for quarter in quarters],
            [round(statistics.median(s.megabytes - s.sqlite_megabytes for s in quarter), 1) for quarter in quarters],
            [statistics.median(s.handles for s in quarter) for quarter in quarters],
        )

    @property
    def is_steady(self) -> bool:
        """Whether something rose in each of the later quarters, by more than is allowed in all."""
        limits = (self.outside_sqlite, ALLOWED_MEGABYTES), (self.handles, ALLOWED_HANDLES)
        return any(second < third < last and last - second > most for (_, second, third, last), most in limits)


class _RolledBack(Exception):
    pass


def derived(store: Store) -> dict[str, Counter[tuple[Any, ...]]]:
    """Each derived table's rows, without the numbers that depend on the order of arrival."""
    tables = {}
    for name in _derived_tables(store):
        sql = "SELECT name FROM pragma_table_info(?) WHERE NOT (pk AND type = 'INTEGER')"
        columns = ", ".join(quoted(column) for (column,) in store.db.execute(sql, (name,)))
        tables[name] = Counter(store.db.execute(f"SELECT {columns} FROM {quoted(name)}"))
    return tables


def _derived_tables(store: Store) -> list[str]:
    sql = """SELECT name FROM pragma_table_list WHERE schema = 'main' AND (type = 'table' OR name GLOB '*_vocabulary')
        AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'sync_*'"""
    return [name for (name,) in store.db.execute(sql) if name not in _NOT_DERIVED]


def unlike_a_rebuild(store: Store) -> list[str]:
    """The names of the tables that a rebuild would change. The home is left as it was."""
    before = derived(store)
    with suppress(_RolledBack), store.writing():
        store.tables.rebuild()
        after = derived(store)
        raise _RolledBack
    return _differing(before, after)


def _differing(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def lost(copilot: Copilot, receipts: Iterable[Receipt]) -> list[str]:
    """Those that the log lacks, or that a query does not find."""
    found = {row[0] for row in copilot.query("inspections show id").to_json()["rows"]}
    sql = "SELECT 1 FROM entries WHERE collection = 'inspections' AND key = ? AND instr(content, ?)"
    return [each.id for each in receipts if each.id not in found or not copilot.store.db.execute(sql, each).get]


def faults_in(site: Site, receipts: Sequence[Receipt]) -> Iterator[str]:
    """Call this once the homes have synced."""
    tables = []
    for name in HOMES:
        yield from (f"{name}: {found.detail}" for found in examine_store(site.home(name)) if found.state != "ok")
        with Copilot(site.home(name), model="none") as copilot:
            if missing := lost(copilot, receipts):
                yield f"{name} has lost {len(missing)} records, such as {missing[0]}."
            if stale := unlike_a_rebuild(copilot.store):
                yield f"{name}'s tables differ from a rebuild: {', '.join(stale)}."
            tables.append(derived(copilot.store))
            again = copilot.import_files([site.export])
            if again.added or again.updated:
                yield f"{name} lacked {again.added + again.updated} versions that were imported."
    if differing := _differing(*tables):
        yield f"The two homes' tables differ: {', '.join(differing)}."
