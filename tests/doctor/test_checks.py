import json
import os
import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from edge_models import machine
from needs import need_model

from edge_copilot import Copilot, freshness
from edge_copilot.cli import main
from edge_copilot.store.blobs import blob_path, put_blob
from edge_copilot.store.log import RECORD, Change
from edge_copilot.store.shared import Store


@pytest.fixture(scope="module")
def real_model():
    return need_model("smollm2-135m").path


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("EDGE_COPILOT_THREADS", "1")
    (tmp_path / "models").mkdir()
    return tmp_path / "models"


@pytest.fixture
def doctor(bridges_home, models, capsys):
    def run(check, home=bridges_home):
        """The states, details and remedies of one check, as text."""
        code = main(["--home", str(home), "doctor", "--json"])
        said = json.loads(capsys.readouterr().out.splitlines()[-1])
        assert code == (not said["ok"]) == any(f["state"] == "problem" for f in said["findings"])
        assert all(bool(f["remedy"]) == (f["state"] != "ok") for f in said["findings"])
        return " ".join(f"{f['state']}: {f['detail']} {f['remedy']}" for f in said["findings"] if f["check"] in check)

    return run


def test_a_real_model_runs_and_its_decay_is_noticed(real_model, doctor, models):
    path = shutil.copy(real_model, models / "smollm2-135m.gguf")
    found = doctor(["install", "model", "backend", "memory", "clock", "store"])
    assert "ran the model" in found and "match their hashes" in found and "problem" not in found
    written = path.stat().st_mtime_ns
    os.truncate(path, 1000)
    os.utime(path, ns=(written, written))
    found = doctor(["model", "backend"])
    assert "does not match its sha256" in found and "did not run" in found


def test_a_wrong_gemma_on_a_small_full_device(doctor, models, monkeypatch):
    (models / "gemma-4-e2b.gguf").write_bytes(b"GGUF")
    usage = shutil.disk_usage(models)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(machine, "total_memory", lambda: 2**32)
    found = doctor(["model", "memory", "disk"])
    assert "does not match its sha256" in found and "wants 8 GB" in found and "Free some space now" in found


def test_checking_creates_no_home(doctor, tmp_path):
    assert "holds no records" in doctor(["store"], tmp_path / "absent")
    assert not (tmp_path / "absent").exists()


def test_faults_in_a_home_are_named(doctor, bridges_home):
    photo = put_blob(bridges_home, b"a photo")
    with closing(Store(bridges_home)) as store:
        store.write([Change(RECORD, "surveys", "S", None, "", json.dumps({"blobs": [photo, "0" * 64]}))])
        store.db.execute("UPDATE entries SET content = content || ' ' WHERE key = 'BR-1'")
        freshness.note_sync(store, datetime.now(UTC) + timedelta(days=2), complete=True)
    blob_path(bridges_home, photo).write_bytes(b"decayed")
    found = doctor(["store", "clock"])
    for fault in ("The first is of BR-1", "photos are damaged", "not on this device", "before the last sync"):
        assert fault in found
    (bridges_home / "vectors.db").write_bytes(b"garbage" * 1000)
    assert "only a cache" in doctor(["store"])


def test_rebuild_brings_back_the_derived_tables(doctor, bridges_home):
    with Copilot(bridges_home, model="none") as copilot:
        before = copilot.query("surveys").result.rows
        copilot.store.db.execute("DROP TABLE rows_surveys")
    assert "doctor rebuild" in doctor(["store"])
    assert main(["--home", str(bridges_home), "doctor", "rebuild"]) == 0
    assert doctor(["store"]).startswith("ok")
    with Copilot(bridges_home, model="none") as copilot:
        assert copilot.query("surveys").result.rows == before
