"""Collecting the real wheels needs an index and minutes, so these kits hold pip and at most one tiny package."""

import ensurepip
import io
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import edge_models
import edge_sync
import pytest
from edge_models import tuning
from edge_sync.kit import install, packages, settling
from edge_sync.manifest import write_manifest
from needs import need_app, need_model

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.pins import Pins


@pytest.fixture
def write(tmp_path, bridges_home, monkeypatch):
    """Runs `kit` at a base that has one small model, tuned."""
    need_app()
    model = need_model("smollm2-135m")
    (models := tmp_path / "base-models").mkdir()
    shutil.copy(model.path, models)
    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(models))
    tuning.keep_settings(models / model.path.name, tuning.Settings(1, 1, 64))
    monkeypatch.setattr(packages, "collect_wheels", lambda *_: None)
    monkeypatch.setenv("EDGE_COPILOT_IT_PASSCODE", "a long passcode")
    return lambda kit, *options: main(["--home", str(bridges_home), "kit", str(kit), *map(str, options)])


def test_a_kit_sets_a_device_up_and_the_next_keeps_its_home(write, tmp_path, monkeypatch, capsys):
    kit, later, home = tmp_path / "kit", tmp_path / "later", Path(os.environ["EDGE_COPILOT_HOME"])
    assert write(kit, "--no-client") == 2 and "--stand-in" in capsys.readouterr().err
    assert write(kit, "--stand-in", "--client", __file__) == 2 and not any(kit.iterdir())
    assert write(kit, "--stand-in", "--no-client", "--data", "--base", "https://localhost", "--require-pins") == 0
    assert write(later, "--stand-in", "--no-client") == 0
    assert "Apache License" in (kit / "models" / "smollm2-135m.LICENSE.txt").read_text()
    assert "a long passcode" not in (kit / "kit.json").read_text()

    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(tmp_path / "device-models"))
    assert settling.main("try", kit) == 0
    assert not home.exists() and not edge_models.installed()
    assert settling.main("apply", kit) == 0
    assert install.checked_manifest(kit)
    assert tuning.settings_for(edge_models.resolve().path).batch == 64

    sound = (model := later / "models" / "smollm2-135m.gguf").replace(tmp_path / "sound")
    model.write_bytes(b"GGUF, but it will not load")
    reseal(later)
    assert settling.main("try", later) == 2 and "did not run" in capsys.readouterr().err
    assert edge_models.resolve().path.stat().st_size == sound.stat().st_size
    sound.replace(model)
    reseal(later)
    assert settling.main("try", later) == settling.main("apply", later) == 0
    assert edge_sync.status(home).remote == "https://localhost:8765"
    with Copilot(home, model="none") as copilot:
        assert copilot.query("bridges count").result.value == 4
        assert Pins(copilot.private).required
        Pins(copilot.private).make_optional("a long passcode")

    monkeypatch.setenv("EDGE_COPILOT_HOME", str(tmp_path / "second"))
    settling._configure(later, install.checked_manifest(later), tmp_path / "second")
    with Copilot(model="none") as copilot:
        assert copilot.query("bridges count").result.value == 0


def reseal(kit):
    facts = settling.read_manifest(kit / "kit.json")
    (kit / "kit.json").unlink()
    write_manifest(kit / "kit.json", **{name: value for name, value in facts.items() if name != "files"})


@pytest.mark.skipif(sys.platform != "linux", reason="the archive is Linux's")
def test_flet_unpacks_the_kits_client_and_downloads_none(tmp_path, monkeypatch):
    need_app()
    import flet_desktop

    with tarfile.open(tmp_path / "client.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("flet/flet"), io.BytesIO())
    client = packages.collect_client(tmp_path / "client", tmp_path / "client.tar.gz")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("FLET_CLIENT_URL", (tmp_path / "absent").as_uri())
    monkeypatch.setattr(flet_desktop, "get_package_bin_dir", lambda: str(tmp_path / "package"))
    settling._add_client(tmp_path, {"client": client.relative_to(tmp_path)})
    assert (flet_desktop.ensure_client_cached() / "flet" / "flet").is_file()


def tiny_kit(kit, version, passes=True):
    """Its one package prints its version, and passes its trial or fails it."""
    (kit / "wheels").mkdir(parents=True)
    pip = next((Path(ensurepip.__file__).parent / "_bundled").glob("pip-*.whl"), None)
    shutil.copy(pip or pytest.skip("this Python bundles no pip"), kit / "wheels")
    with zipfile.ZipFile(kit / "wheels" / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("edge_copilot/__main__.py", f"import sys; print({version}, *sys.argv[1:])")
        wheel.writestr("edge_sync/kit/settling.py", f"raise SystemExit({int(not passes)})")
        wheel.writestr(f"tiny-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
        wheel.writestr(f"tiny-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"tiny-{version}.dist-info/RECORD", "")
    write_manifest(kit / "kit.json", version=str(version), machine=install.this_machine(), client=None)
    return kit


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would add to the real menu")
def test_a_failed_upgrade_leaves_the_old_release_working(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    prefix = tmp_path / "José's programs"

    def launched():
        return subprocess.check_output([prefix / "edge-copilot", "two words"], text=True).strip()

    install.install(tiny_kit(tmp_path / "1", 1), prefix)
    assert f'Exec="{prefix}/edge-copilot" app' in (tmp_path / "applications" / "edge-copilot.desktop").read_text()
    with pytest.raises(install.InstallError, match="Checking the new release failed"):
        install.install(tiny_kit(tmp_path / "2", 2, passes=False), prefix)
    assert launched() == "1 two words" and len(list((prefix / "releases").iterdir())) == 1
    (prefix / "releases" / "left by a power cut").mkdir()
    install.install(tiny_kit(tmp_path / "3", 3), prefix)
    assert launched() == "3 two words"
    assert sorted(release.name[0] for release in (prefix / "releases").iterdir()) == ["1", "3"]


def test_a_damaged_or_foreign_kit_installs_nothing(tmp_path, monkeypatch):
    kit = tiny_kit(tmp_path / "kit", 1)

    def refused(why):
        with pytest.raises(install.InstallError, match=why):
            install.install(kit, tmp_path / "prefix")

    (wheel := kit / "wheels" / "tiny-1-py3-none-any.whl").write_bytes(b"cut short")
    refused("does not match its checksum")
    wheel.unlink()
    refused("incomplete")
    monkeypatch.setattr(install, "this_machine", lambda: "Python 3.99 on Plan 9")
    refused("This kit is for Python")
    (kit / "kit.json").write_text("[]")
    refused("damaged")
    assert not (tmp_path / "prefix").exists()
