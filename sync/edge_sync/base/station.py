"""A base on disk: an ordinary home, with its identity, its devices and the objects that it serves in `base/`."""

import shutil
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Self

from edge_copilot import Copilot, fiction
from edge_copilot.errors import InputError
from edge_copilot.store.shared import Store
from edge_sync import objects
from edge_sync.backup import copy_database
from edge_sync.base.identity import Identity, create_identity
from edge_sync.base.registry import Registry
from edge_sync.device import LOCK_WAIT_MILLISECONDS, locked
from edge_sync.errors import SyncError
from edge_sync.exchange import Exchange
from edge_sync.files import trouble
from edge_sync.pairing import Code
from edge_sync.remotes.folder import FolderRemote
from edge_sync.report import Report
from edge_sync.staging import home_disk


class Station:
    def __init__(self, home: Path, *, create: bool = False) -> None:
        self.home, self.folder = home, home / "base"
        key = self.folder / "identity.pem"
        self.objects = self._objects()
        with home_disk(home):
            if not key.exists():
                self._create(key, create)
            self.identity = Identity(key)
            self.objects.root.mkdir(exist_ok=True)
        self.objects.open(may_create=True)
        self.registry = Registry(self.folder / "devices.db")

    def _create(self, key: Path, allowed: bool) -> None:
        if (self.folder / "devices.db").exists():
            raise SyncError(f"{key} is missing. Restore it from the base's backup.")
        if not allowed:
            raise InputError(f"{self.home} is not a base. Start one there with `base`.")
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder / "setup.lock", LOCK_WAIT_MILLISECONDS):
            if not key.exists():
                create_identity(key)

    def _objects(self) -> FolderRemote:
        remote = FolderRemote(self.folder / "objects")
        # Not the path, which changes when a home is moved.
        remote.address = "the base's store"
        return remote

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.registry.close()

    def issue_codes(self, names: list[str], valid: timedelta) -> list[Code]:
        return [Code(secret, self.identity.pin) for secret in self.registry.issue(names, valid)]

    def absorb(self, *, check: bool = False) -> Report:
        """Sync the base's own home with what it serves, as a device would."""
        with closing(Store(self.home)) as store, locked(self.home / "sync.lock", LOCK_WAIT_MILLISECONDS):
            return Exchange(store, self._objects()).run(verify=check)

    def export(self, folder: Path) -> tuple[int, Report]:
        report = self.absorb()
        with Copilot(self.home, model="none") as copilot:
            return copilot.export(folder), report

    def back_up(self, target: Path) -> None:
        """Copy the base, which may be running. The copy is a home, and `base` runs in it."""
        target = target.resolve()
        if target.is_relative_to(self.home.resolve()):
            raise InputError(f"{target} is inside the base's home. Name a folder on another disk.")
        try:
            if target.exists() and any(target.iterdir()):
                raise InputError(f"{target} is not empty. Name a new folder for each backup.")
            (target / "base" / "objects").mkdir(parents=True)
            # Whatever names a thing is copied before the thing, so the copy never names what it lacks.
            for name in ("shared.db", "base/devices.db"):
                if (self.home / name).exists():
                    copy_database(self.home / name, target / name)
            served = [f"base/objects/{name}" for name in (objects.JOURNAL, objects.SEGMENTS, objects.BLOBS)]
            for name in ("blobs", *served):
                if (self.home / name).is_dir():
                    shutil.copytree(self.home / name, target / name, ignore=shutil.ignore_patterns(".*"))
            if fiction.is_fictional(self.home):
                fiction.mark_fictional(target)
            # The identity is last, so a backup that was cut short refuses to run.
            for name in (f"base/objects/{objects.MARKER}", "base/identity.pem"):
                shutil.copy(self.home / name, target / name)
        except OSError as error:
            raise SyncError(f"{trouble(target, error)} The backup is not complete.") from error
