"""What a newer release wrote is refused by name, and left as it is."""

import json
from contextlib import closing

import apsw
import edge_sync
import pytest
from edge_models import ModelError, tuning
from edge_sync import objects, segments
from edge_sync.base.registry import Registry
from edge_sync.errors import Unusable
from edge_sync.kit import install
from edge_sync.notes import Note
from edge_sync.pairing import Keyring
from edge_sync.restore import restore

from edge_copilot import Copilot, CopilotError
from edge_copilot.packs import load_pack
from edge_copilot.search import vectors
from edge_copilot.store.database import open_database

NEWER = json.dumps({"format": 1000}).encode()
REFUSALS = CopilotError, ModelError, Unusable, install.InstallError


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("shared.db", lambda path: Copilot(path.parent)),
        ("private.db", lambda path: Copilot(path.parent)),
        ("vectors.db", lambda path: open_database(path, vectors.MIGRATIONS)),
        ("devices.db", Registry),
    ],
)
def test_a_newer_database(tmp_path, name, read):
    with closing(apsw.Connection(str(tmp_path / name))) as db:
        db.pragma("user_version", 1000)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(CopilotError, match=f"{name} has format 1000, from a newer release"):
        read(tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("pairings.json", Keyring),
        ("backup.json", lambda folder: restore(folder, folder.parent / "home")),
        ("kit.json", install.checked_manifest),
        (objects.MARKER, lambda folder: edge_sync.sync(folder.parent / "home", folder)),
        ("tuning.json", lambda folder: tuning.keep_settings(folder / "tuning.json", None)),
    ],
)
def test_a_newer_file(tmp_path, monkeypatch, name, read):
    (folder := tmp_path / "folder").mkdir()
    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(folder))
    (folder / name).write_bytes(NEWER)
    with pytest.raises(REFUSALS, match="newer"):
        read(folder)
    assert (folder / name).read_bytes() == NEWER


def test_a_newer_note_segment_or_pack():
    with pytest.raises(CopilotError, match="newer release"):
        Note.decode(objects.pack(NEWER))
    with pytest.raises(Unusable, match="newer release"):
        segments.decode(objects.segment_key("0" * 16, NEWER), objects.pack(NEWER))
    with pytest.raises(CopilotError, match="has format 1000, and this release reads"):
        load_pack({"pack.toml": "format = 1000\na_later_key = true"})


def test_newer_tables_for_sync(tmp_path):
    with Copilot(tmp_path, model="none") as copilot:
        copilot.store.log.set_setting("sync schema", 1000)
    with pytest.raises(CopilotError, match="synced by a newer release"):
        edge_sync.status(tmp_path)
