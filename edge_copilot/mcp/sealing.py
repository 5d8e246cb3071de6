"""Making an open home read-only. SQLite enforces it, so it holds whatever a question is taken to mean."""

import re

import apsw

from edge_copilot.copilot import Copilot

_WRITES = (apsw.SQLITE_INSERT, apsw.SQLITE_UPDATE, apsw.SQLITE_DELETE)
# What any conversation writes, each with the rows that it starts from.
_CONVERSATION = {
    "results": "owner = :owner ORDER BY rowid DESC LIMIT 100",
    "turns": "owner = :owner",
    "lessons": "owner = :owner OR for_all",
    "usage": "false",
    "traces": "false",
}
_CACHE = "model_facts"


def seal(copilot: Copilot, owner: str) -> None:
    """From now on, a change to the log or to anyone's private memory raises `apsw.AuthError`.

    Chats and results go to temporary tables, which hide the real ones of the same names and end with the process.
    """
    private = copilot.private.db
    for table, rows in _CONVERSATION.items():
        sql = "SELECT sql FROM main.sqlite_schema WHERE tbl_name = ? AND type <> 'trigger' AND sql NOT NULL"
        for (schema,) in private.execute(sql, (table,)).fetchall():
            private.execute(re.sub(r"TABLE |INDEX ", r"\g<0>temp.", str(schema), count=1))
        private.execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table} WHERE {rows}", {"owner": owner})
    private.authorizer = lambda action, table, _, database, __: _verdict(
        action in _WRITES and database == "main" and table != _CACHE
    )
    # The tables derived from the log stay writable, since an upgrade has to rebuild them.
    copilot.store.db.authorizer = lambda action, table, *_: _verdict(action in _WRITES and table == "entries")


def _verdict(refused: bool) -> int:
    return apsw.SQLITE_DENY if refused else apsw.SQLITE_OK
