"""What a newly installed release does for the installer: a trial on a copy of the home, then the real thing."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import Any

import edge_models
from edge_models import ModelError, models_folder, tuning
from edge_models.download import digest

from edge_copilot import Copilot, portable
from edge_copilot.copilot import default_home
from edge_copilot.doctor import examine
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.pins import Pins
from edge_copilot.store.database import transaction
from edge_sync.backup import copy_database, copy_file
from edge_sync.device import remember
from edge_sync.exchange import Exchange
from edge_sync.kit.install import MANIFEST, say
from edge_sync.manifest import read_manifest
from edge_sync.remotes.folder import FolderRemote

Manifest = dict[str, Any]
_MODELS = "EDGE_COPILOT_MODELS"


def _waiting_room() -> Path:
    """Where the kit's models stay until they have passed. It is on the same disk as those in use."""
    return models_folder() / "from-kit"


@contextmanager
def _models_in(folder: Path) -> Iterator[None]:
    usual, os.environ[_MODELS] = os.environ.get(_MODELS, ""), str(folder)
    try:
        yield
    finally:
        os.environ[_MODELS] = usual


def try_out(kit: Path, manifest: Manifest, home: Path) -> None:
    """Raises unless this release works with this device, the kit's model and a copy of the home."""
    waiting = _waiting_room()
    shutil.rmtree(waiting, ignore_errors=True)
    try:
        _copy_models(kit, manifest, waiting)
        _add_client(kit, manifest)
        import_module("edge_ui.shell")
        home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch, _models_in(waiting):
            for name in ("shared.db", "private.db"):
                if (home / name).exists():
                    copy_database(home / name, Path(scratch, name))
            _configure(kit, manifest, Path(scratch))
            # The copy has no photos, so its warnings would mislead.
            found = [f for f in examine(Path(scratch)) if f.state == "problem" or f.check != "store"]
            for finding in found:
                say(f"{finding.state}: {finding.detail} {finding.remedy}".replace(scratch, str(home)))
            if any(finding.state == "problem" for finding in found):
                raise InputError("The checks found a problem.")
    except BaseException:
        shutil.rmtree(waiting, ignore_errors=True)
        raise


def _models_of(manifest: Manifest) -> dict[str, str]:
    """The sha256 of each file, by its path within the folder of models."""
    files = manifest["files"].items()
    return {name.removeprefix("models/"): expected for name, expected in files if name.startswith("models/")}


def _copy_models(kit: Path, manifest: Manifest, waiting: Path) -> None:
    for name, expected in _models_of(manifest).items():
        copy_file(kit / "models" / name, waiting / name)
        if digest(waiting / name) != expected:
            raise InputError(f"{kit / 'models' / name} was damaged in copying. Check the stick and the disk.")


def _move_in(source: Path, target: Path, expected: str) -> None:
    target.parent.mkdir(exist_ok=True)
    try:
        portable.rename(source, target)
    except PermissionError as error:
        # Windows does not replace a model that a running app has loaded.
        if digest(target) != expected:
            raise InputError(f"{target} is in use or read-only. Close the app, and install again.") from error


def _add_client(kit: Path, manifest: Manifest) -> None:
    """Flet unpacks an archive that it finds in its own package, in place of downloading one."""
    if manifest["client"]:
        flet = import_module("flet_desktop")
        copy_file(kit / manifest["client"], Path(flet.get_package_bin_dir(), flet.get_artifact_filename()))


def _configure(kit: Path, manifest: Manifest, home: Path) -> None:
    """What a home has already, it keeps: its records, its remote and IT's passcode."""
    with Copilot(home, model="none") as copilot:
        store = copilot.store
        if (kit / "data").is_dir() and not store.has_pack:
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                # A copy, since a sync may write to its remote.
                remote = FolderRemote(
                    shutil.copytree(kit / "data", Path(scratch, "data"), copy_function=shutil.copyfile)
                )
                remote.address = "the kit"
                remote.open(may_create=False)
                # The records are as old as the kit, and answers will say so.
                Exchange(store, remote, clock=lambda: datetime.fromisoformat(manifest["made"])).run(with_photos=False)
        if manifest["base"] and not store.log.setting("remote"):
            remember(store, manifest["base"])
        if manifest["passcode"] and not Pins(copilot.private).required:
            with transaction(copilot.private.db):
                sql = "INSERT INTO pins VALUES ('it', '', ?, ?, 0, 0)"
                copilot.private.db.execute(sql, tuple(map(bytes.fromhex, manifest["passcode"])))


def apply(kit: Path, manifest: Manifest, home: Path) -> None:
    waiting = _waiting_room()
    with _models_in(waiting):
        # They hold only for the processor that they were measured on.
        tuned = tuning.tuned_settings(edge_models.resolve(manifest["model"]).path)
    for name, expected in _models_of(manifest).items():
        if name != "tuning.json":
            _move_in(waiting / name, models_folder() / name, expected)
    shutil.rmtree(waiting)
    model = edge_models.use(manifest["model"])
    if tuned and not tuning.tuned_settings(model.path):
        tuning.keep_settings(model.path, tuned)
    _configure(kit, manifest, home)


def main(step: str, kit: Path) -> int:
    try:
        {"try": try_out, "apply": apply}[step](kit, read_manifest(kit / MANIFEST), default_home())
    except (CopilotError, ModelError, OSError) as error:
        say(str(error))
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
