"""What was understood, in a few lines for the person who imported the files."""

from collections import defaultdict
from typing import Any

from edge_copilot.inference.tables import Table
from edge_copilot.inference.vocabulary import ENGLISH
from edge_copilot.packs import Pack

SAY: dict[str, Any] = ENGLISH["summary"]
MOST_NAMED = 10


def _listed(names: list[str], most: int = MOST_NAMED) -> str:
    shown = ", ".join(names[:most])
    return str(SAY["more"].format(shown=shown, count=len(names) - most)) if len(names) > most else shown


def summarise(
    tables: list[Table], topics: dict[Table, str], added: dict[str, Any], pack: Pack, counts: dict[str, int]
) -> list[str]:
    lines = []
    for table in tables:
        if not (name := topics[table]):
            explained = [
                f.title for t in pack.topics.values() for f in t.fields.values() if f" source_{table.name} " in f.sql
            ]
            if not table.known and not any(other.split_from is table for other in tables):
                lines.append(SAY["lookup"].format(files=_listed(table.files, 3), fields=_listed(explained) or "-"))
            continue
        topic = pack.topics[name]
        fields = [
            topic.fields[field] for field in added.get(name, {}).get("fields", ()) if not topic.fields[field].hidden
        ]
        if table.known:
            titles = [field.title for field in fields]
            lines += [SAY["extended"].format(nouns=topic.nouns.capitalize(), columns=_listed(titles))] * bool(titles)
            continue
        lines.append(_opening(table, topic.nouns, counts[name]))
        groups: dict[str, list[str]] = defaultdict(list)
        for field in fields:
            if not field.link and field.name != "at":
                groups[SAY["groups"][field.type]].append(f"{field.title} ({field.unit})" if field.unit else field.title)
        if bounded := [column.heading.label for column in table.own if column.as_measured]:
            groups[SAY["bounded"]] = bounded
        lines += [f"  {group}: {_listed(names)}" for group, names in groups.items()]
    return lines


def _opening(table: Table, nouns: str, count: int) -> str:
    key = table.columns.get(table.key)
    identified = SAY["by_column"].format(column=key.header) if key else SAY["made"]
    parts = [
        SAY["topic"].format(nouns=nouns.capitalize(), count=count, files=_listed(table.files, 3), identified=identified)
    ]
    if table.time:
        parts.append(SAY["dated"].format(column=table.columns[table.time].header))
    for link in table.links:
        if link.parent.part not in ("lookup", "range"):
            names = [
                n
                for name in link.pairs
                for n in (link.parent.identity if link.parent.split_from and link.parent.identity else [name])
            ]
            headers = " and ".join(table.columns[name].header for name in names if name in table.columns)
            parts.append(SAY["linked"].format(nouns=link.parent.nouns, columns=headers))
    return "; ".join(parts)
