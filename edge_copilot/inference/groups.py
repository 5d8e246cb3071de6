"""The rows of a flat file that share a key."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from edge_copilot.inference.columns import Column
from edge_copilot.inference.tables import Link, Table

MOST_PAIRS = 4000
# The share of a table's rows that repeat another's key: too few to mean anything, enough to, and about half.
FEW_REPEATS, REPEATS, MANY_REPEATS = 0.02, 0.15, 0.45
# With fewer rows than this, neither repeats nor the lack of them shows anything.
FEW_ROWS = 20


class Groups:
    """Rows that share a key, and the columns that stay the same among them."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self.table, self.names = table, names
        self.last: dict[Any, int] = {}
        pairs, earlier = [], defaultdict[Any, list[int]](list)
        for row, key in enumerate(table.keys_of(names)):
            if key is not None:
                # In a sorted file, neighbours agree on what the whole group does not.
                if rows := earlier[key]:
                    pairs.append((rows[len(rows) // 2], row))
                rows.append(row)
                self.last[key] = row
        self.repeats = len(pairs) / table.size
        if table.time and not any(name == table.time or table.columns[name].of_event for name in names):
            # The rows of one visit agree on nearly everything, so only other days can show what lasts.
            days = table.columns[table.time].values
            pairs = [(a, b) for a, b in pairs if days[a] != days[b]] or pairs
        self._pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]

    def steady(self, column: Column, tolerance: float = 0.06) -> bool | None:
        """Whether it differs within a group far less than chance would have it. None if there is too little to tell."""
        values = column.folded
        both = [(values[a], values[b]) for a, b in self._pairs if values[a] is not None and values[b] is not None]
        differing = sum(one != other for one, other in both)
        expected = len(both) * (1 - sum((count / column.filled) ** 2 for count in column.counts.values()))
        if differing > tolerance * expected:
            return False
        return True if expected >= 2 else None

    def varies(self, column: Column) -> bool:
        """Whether any row at all differs from the last of its group."""
        values, keys = column.folded, self.table.keys_of(self.names)
        return any(key is not None and value != values[self.last[key]] for key, value in zip(keys, values, strict=True))

    def drift(self, column: Column) -> float:
        """How much a number changes within a group, as a share of how much it differs between any two rows."""
        values = column.values
        both = [(values[a], values[b]) for a, b in self._pairs if values[a] is not None and values[b] is not None]
        across = sum(abs(one - other) for (one, _), (_, other) in zip(both, reversed(both), strict=True))
        return sum(abs(one - other) for one, other in both) / across if across and len(both) > FEW_ROWS else 1.0

    def table_of(self, columns: list[Column], noun: str, made_key: str) -> Table:
        """A table with one row for each group, to which the flat one then links."""
        flat, rows = self.table, list(self.last.values())
        named = [flat.columns[name] for name in self.names]
        taken = {c.name: _like(c, [c.values[row] for row in rows]) for c in [*named, *columns]}
        parent = Table(flat.title, flat.files, taken, len(rows), noun, key=self.names[0], split_from=flat)
        if len(named) > 1:
            parent.key, parent.identity = flat.free(made_key), self.names
            flat.columns[parent.key] = Column(parent.key, parent.key, "text", flat.keys_of(self.names))
            flat.columns[parent.key].role = "id"
        flat.links.append(Link(parent, {parent.key: parent.key}))
        flat.moved |= taken.keys() - {parent.key}
        return parent


def _like(column: Column, values: list[Any]) -> Column:
    copy = replace(column, values=values)
    copy.role, copy.heading = column.role, column.heading
    return copy
