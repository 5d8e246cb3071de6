"""What several rows belong to, where it has no table of its own: a device's business, a home's provider."""

from edge_copilot.inference.columns import Column
from edge_copilot.inference.groups import REPEATS, Groups
from edge_copilot.inference.tables import Table
from edge_copilot.inference.vocabulary import synonyms_of_thing


def identifies(column: Column, table: Table) -> bool:
    """Whether rows that share its value share something else, as they don't where each batch is numbered from 1."""
    groups = Groups(table, [column.name])
    others = [other for other in table.columns.values() if other is not column and other.filled]
    return groups.repeats < REPEATS or any(groups.steady(other) for other in others)


def owners_in(table: Table) -> list[Column]:
    """Columns such as "business id" and "provider name"."""
    linking = {table.key, *(name for link in table.links for name in link.pairs)}
    return [
        column
        for column in table.having("id", "name")
        if len(column.nouns) > 1 and column.name not in linking and not column.of_event
        if column.heading.ends("id") or column.heading.ends("name")
        if column.distinct <= (1 - REPEATS) * column.filled and identifies(column, table)
    ]


def owner_sorted_by(column: Column, table: Table) -> Column | None:
    """The column that tells businesses apart, for a "business type". Their name will do if none share one."""
    if column.role != "category" or len(column.nouns) < 2 or not column.heading.ends("sorting"):
        return None
    nouns = synonyms_of_thing(column.nouns[-2])
    if table.noun in nouns:
        return None
    owners = [o for o in owners_in(table) if o.nouns[-2] in nouns and Groups(table, [o.name]).steady(column)]
    return max(owners, key=lambda owner: (owner.distinct, owner.role == "name"), default=None)
