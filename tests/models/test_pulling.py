import hashlib
import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import edge_models
import pytest
from edge_models import ModelError, catalog, machine


def test_the_catalog_is_pinned_and_labels_its_stand_ins():
    entries = catalog.entries()
    unasked = [name for name, entry in entries.items() if not entry.by_name_only]
    assert unasked == ["gemma-4-e2b", "smollm2-1.7b", "smollm2-135m"]
    assert entries["smollm2-135m-q4_0"].files == entries["smollm2-135m"].files
    for name, entry in entries.items():
        assert re.fullmatch("[0-9a-f]{40}", entry.revision)
        assert all(re.fullmatch("[0-9a-f]{64}", file.sha256) and file.size for file in entry.files)
        assert ("stand-in" in entry.label) != name.startswith("gemma-4")


@pytest.fixture
def small_catalog(hub, folder, monkeypatch):
    """The real entries, each with one small file on the loopback hub."""
    entries = {}
    for name, entry in catalog.entries().items():
        body = hub.files[name] = b"GGUF" + name.encode()
        file = catalog.RemoteFile(name, len(body), hashlib.sha256(body).hexdigest())
        entries[name] = replace(entry, files=(file,), quantize="")
    monkeypatch.setattr(catalog, "entries", lambda: entries)
    monkeypatch.setattr(machine, "total_memory", lambda: 32 * 2**30)
    return entries


@pytest.mark.parametrize(
    ("gigabytes", "name"), [(32, "gemma-4-e2b"), (7.4, "gemma-4-e2b"), (5.8, "smollm2-1.7b"), (0.5, "smollm2-135m")]
)
def test_the_default_depends_on_memory(small_catalog, hub, monkeypatch, gigabytes, name):
    monkeypatch.setattr(machine, "total_memory", lambda: int(gigabytes * 2**30))
    model = edge_models.pull()
    entry = small_catalog[name]
    assert model == edge_models.resolve()
    assert model.path.read_bytes() == hub.files[name]
    assert hub.requests == [(f"/{entry.repository}/resolve/{entry.revision}/{name}", None)]


def test_a_refusal_is_reported_and_the_next_is_a_labelled_stand_in(small_catalog, hub, capsys):
    hub.files["gemma-4-e2b"] = 403
    assert edge_models.pull().label == "SmolLM2-1.7B-Instruct Q4_0 (stand-in for Gemma 4)"
    output = capsys.readouterr()
    assert re.search("refused Gemma 4 E2B.*403", output.err)
    assert output.out == ""

    hub.files["gemma-4-e2b"] = b"GGUFgemma-4-e2b"
    edge_models.pull()
    assert edge_models.resolve().name == "gemma-4-e2b"


def test_a_named_model_is_never_swapped_for_another(small_catalog, hub):
    hub.files["gemma-4-e2b"] = 403
    with pytest.raises(ModelError, match=r"refused Gemma 4 E2B.*with no name"):
        edge_models.pull("gemma-4-e2b")
    with pytest.raises(ModelError, match="no model 'gemma-5'"):
        edge_models.pull("gemma-5")
    assert edge_models.installed() == []


def test_an_outage_downloads_no_worse_model_but_keeps_one_that_is_here(small_catalog, hub):
    hub.files["gemma-4-e2b"] = 503
    with pytest.raises(ModelError, match="503"):
        edge_models.pull()
    assert edge_models.installed() == []
    assert edge_models.pull("smollm2-135m") == edge_models.pull()


def test_refusing_everything_points_to_add(small_catalog, hub):
    hub.files.clear()
    with pytest.raises(ModelError, match="models add"):
        edge_models.pull()


def test_a_full_disk_is_noticed_before_downloading(small_catalog, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3))
    with pytest.raises(ModelError, match="EDGE_COPILOT_MODELS"):
        edge_models.pull()
    assert hub.requests == []


def test_a_catalog_file_from_a_stick_is_known_by_its_hash(small_catalog, hub, tmp_path, monkeypatch):
    monkeypatch.setattr("edge_models.llama.is_installed", lambda: False)
    (tmp_path / "copy.gguf").write_bytes(hub.files["gemma-4-e2b"])
    assert edge_models.add(tmp_path / "copy.gguf").label == "Gemma 4 E2B Q4_0"
    (tmp_path / "gemma-4-e4b.gguf").write_bytes(b"GGUF of something else")
    with pytest.raises(ModelError, match="sha256"):
        edge_models.add(tmp_path / "gemma-4-e4b.gguf")


@pytest.mark.parametrize("value", ["0", "-1", "two", "9999"])
def test_a_bad_thread_count_is_refused(monkeypatch, value):
    monkeypatch.setenv("EDGE_COPILOT_THREADS", value)
    with pytest.raises(ModelError, match="EDGE_COPILOT_THREADS"):
        machine.threads()


def test_a_containers_limits_are_respected(tmp_path, monkeypatch):
    monkeypatch.delenv("EDGE_COPILOT_THREADS", raising=False)
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert machine.threads() == 1
    assert machine.total_memory() > 2**28
