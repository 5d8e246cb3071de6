"""What never leaves the device. Every row that comes from a person has an owner."""

import json
import secrets
from datetime import UTC, datetime
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.query.result import Result
from edge_copilot.store.database import open_database, transaction
from edge_copilot.times import stamp

MIGRATIONS = [
    """
    CREATE TABLE results (id TEXT PRIMARY KEY, owner TEXT NOT NULL, created TEXT NOT NULL, result TEXT NOT NULL);
    -- What a model read from a shared document. A NULL value means that it found none.
    CREATE TABLE model_facts (
        version TEXT, fact TEXT, model TEXT, path TEXT, value, quote TEXT, PRIMARY KEY (version, fact, model));
    -- `day` is the turn's own today. `turn` is a JSON object.
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, chat TEXT NOT NULL, at TEXT NOT NULL,
        day TEXT NOT NULL, turn TEXT NOT NULL);
    CREATE INDEX turns_by_chat ON turns (owner, chat, id);
    CREATE TABLE usage (
        owner TEXT, day TEXT, answers INTEGER, prompt INTEGER, cached INTEGER, generated INTEGER, seconds REAL,
        PRIMARY KEY (owner, day));
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, day TEXT NOT NULL, title TEXT NOT NULL,
        text TEXT NOT NULL);
    CREATE TABLE preferences (owner TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (owner, name));
    """,
    """
    CREATE TABLE pinned (owner TEXT, plan TEXT, title TEXT NOT NULL, PRIMARY KEY (owner, plan));
    CREATE TABLE drafts (owner TEXT, id TEXT, draft TEXT NOT NULL, PRIMARY KEY (owner, id));
    CREATE TABLE pins (
        kind TEXT, owner TEXT, salt BLOB NOT NULL, digest BLOB NOT NULL, failures INTEGER NOT NULL,
        failed_at REAL NOT NULL, PRIMARY KEY (kind, owner));
    CREATE TABLE app_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
    """
    -- `key` holds the stems of a lesson's words. `lesson`, `lessons`, `report`, `progress` and `trace` are JSON.
    CREATE TABLE lessons (
        owner TEXT, id TEXT, key TEXT NOT NULL, for_all INTEGER NOT NULL, lesson TEXT NOT NULL,
        PRIMARY KEY (owner, id));
    CREATE INDEX lessons_by_key ON lessons (key);
    CREATE TABLE rounds (
        owner TEXT, number INTEGER, lessons TEXT NOT NULL, report TEXT NOT NULL, PRIMARY KEY (owner, number));
    CREATE TABLE unfinished_runs (owner TEXT, suite TEXT, progress TEXT NOT NULL, PRIMARY KEY (owner, suite));
    CREATE TABLE traces (
        id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, chat TEXT NOT NULL, trace TEXT NOT NULL);
    CREATE INDEX traces_by_owner ON traces (owner, id);
    CREATE INDEX traces_by_chat ON traces (owner, chat);
    -- A trace repeats its chat's words, so it goes when they do.
    CREATE TRIGGER traces_go_with_chats AFTER DELETE ON turns BEGIN
        DELETE FROM traces WHERE owner = old.owner AND chat = old.chat;
    END;
    """,
]

# Each owner has this much for the results in their chats, and as much for the others, so that a program that asks
# all day crowds out no chat. The newest few of each stay whatever their size.
MOST_RESULT_BYTES, ALWAYS_KEPT = 50_000_000, 20
# Pruning reads every result's size, so it waits for this many results, or for one this large.
_PRUNE_EVERY, _LARGE_BYTES = 100, 1_000_000
_PRUNE = """
    DELETE FROM results WHERE rowid IN (
        SELECT number FROM (
            SELECT *, sum(size) OVER newer AS total, row_number() OVER newer AS place FROM (
                SELECT rowid AS number, id, owner, octet_length(result) AS size,
                    id IN (SELECT coalesce(turn ->> 'result_id', '') FROM turns) AS in_chat FROM results)
            WINDOW newer AS (PARTITION BY owner, in_chat ORDER BY number DESC)) r
        WHERE total > ? AND place > ? AND NOT EXISTS (SELECT 1 FROM pinned WHERE owner = r.owner AND instr(plan, r.id)))
"""


class PrivateStore:
    def __init__(self, home: Path) -> None:
        self.db = open_database(home / "private.db", MIGRATIONS)
        # A power cut may cost the last result, which can be asked for again, and no answer waits for the disk.
        self.db.pragma("synchronous", "normal")
        # What a person deletes must not linger in free pages.
        self.db.pragma("secure_delete", True)

    def close(self) -> None:
        self.db.close()

    def keep(self, result: Result, owner: str) -> None:
        """Store a result, giving it an id if it has none. The oldest make room, unless a pinned plan names them."""
        result.id = result.id or f"R-{secrets.token_hex(5)}"
        with transaction(self.db):
            row = result.id, owner, stamp(datetime.now(UTC)), json.dumps(result.to_json())
            self.db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", row)
            if self.db.last_insert_rowid() % _PRUNE_EVERY == 0 or len(row[-1]) > _LARGE_BYTES:
                self.db.execute(_PRUNE, (MOST_RESULT_BYTES, ALWAYS_KEPT))

    def result(self, result_id: str, owner: str) -> Result:
        found = self.db.execute("SELECT result FROM results WHERE id = ? AND owner = ?", (result_id, owner)).get
        if found is None:
            raise InputError(f"There is no result {result_id} for {owner or 'a user with no id'}.")
        return Result.from_json(json.loads(found))
