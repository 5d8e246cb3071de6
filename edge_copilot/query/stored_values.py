"""The different values that a field has. Finding them reads every record, so they are cached until those change."""

import json
import re
from hashlib import sha256

from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted
from edge_copilot.store.log import DOCUMENT, RULE_CHANGE
from edge_copilot.store.rows import table_name

MOST_VALUES = 5000
# SQLite gives a result 2,000 columns at most.
_MOST_TOGETHER = 500


def stored_values(session: Session, topic: str, field: str) -> list[str]:
    """In order, and no more than MOST_VALUES."""
    together = _read_together(session, topic)
    fields = together if field in together else [field]
    lists = ", ".join(f"json_group_array(DISTINCT {quoted(name)})" for name in fields)
    sql = f"SELECT {lists} FROM {quoted(topic)}"

    def read() -> dict[str, list[str]]:
        (found,) = session.fetch(sql)
        return {name: _in_order(json.loads(listed)) for name, listed in zip(fields, found, strict=True)}

    # One transaction, so that the values are kept under the basis that they were read from.
    with session.store.db:
        values = session.store.cache.get(f"values of {topic}.{fields[0]}", _basis(session, sql), read)
    return values[field]


def _read_together(session: Session, topic: str) -> list[str]:
    """The topic's own categories and descriptions that take no working out, for which one pass will do."""
    pack = session.pack
    inherited = {
        *pack.assets.carried,
        *(name for parent in pack.lineage(topic)[1:] for name in pack.topics[parent].fields),
    }
    plain = (f for f in pack.topics[topic].fields.values() if not (f.sql or f.fact or f.name in inherited))
    return [field.name for field in plain if field.type == "category" or field.describes][:_MOST_TOGETHER]


def _in_order(values: list[str | float | None]) -> list[str]:
    return sorted(str(value) for value in values if value is not None)[:MOST_VALUES]


def _basis(session: Session, sql: str) -> str:
    """Changes whenever the rows of some SQL can: with the pack, the day, the documents or a table that it names."""
    whole, tables = session.complete(sql), session.store.tables
    words = set(re.findall(r"\w+", whole))
    read = [DOCUMENT, RULE_CHANGE, *(name for name in session.pack.sources if table_name(name) in words)]
    parts = [whole, session.pack.fingerprint, tables.layout, str(session.clock().today), *map(tables.stamp, read)]
    return sha256("\n".join(parts).encode()).hexdigest()
