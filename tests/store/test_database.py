import threading
from contextlib import closing

import apsw

from edge_copilot.store.database import open_database


def test_a_file_that_another_program_is_making_is_waited_for(tmp_path):
    other = apsw.Connection(str(tmp_path / "new.db"))
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.2, other.close).start()
    with closing(open_database(tmp_path / "new.db", ["CREATE TABLE t (x)"])) as db:
        assert [db.pragma(name) for name in ("journal_mode", "user_version", "fullfsync")] == ["wal", 1, 1]
