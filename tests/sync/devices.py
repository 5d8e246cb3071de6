"""Devices and remotes as the tests handle them."""

import json
import shutil
from contextlib import ExitStack, closing
from datetime import timedelta

import edge_sync
from edge_sync.base.running import serving
from edge_sync.base.station import Station
from edge_sync.remotes.folder import FolderRemote

from edge_copilot import Copilot
from edge_copilot.store.blobs import put_blob
from edge_copilot.store.log import RECORD, Change
from edge_copilot.store.shared import Store
from edge_copilot.store.versions import standing


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def survey(key, crack):
    return json.dumps({"ref": key, "bridge": "BR-1", "when": "2026-05-01T00:00:00Z", "crack_mm": crack})


class Device:
    """A home that holds the bridges pack, or will after its first sync."""

    def __init__(self, home, address):
        self.home, self.address = home, address

    def open(self):
        return closing(Store(self.home))

    def save(self, key, crack=0.1, photo=None):
        """Record a survey, or edit it if there is one. Returns the photo's hash."""
        with self.open() as store:
            blobs = [put_blob(self.home, photo)] if photo else []
            history = store.log.histories("surveys", [key]).get(key)
            meta = json.dumps({"by": self.home.name, "blobs": blobs})
            store.write(
                [Change(RECORD, "surveys", key, survey(key, crack), standing(history).parents if history else "", meta)]
            )
        return blobs[0] if blobs else None

    def sync(self, **options):
        return edge_sync.sync(self.home, self.address, **options)

    @property
    def status(self):
        return edge_sync.status(self.home)

    def rows(self, sql):
        with self.open() as store:
            return store.db.execute(sql).fetchall()

    @property
    def cracks(self):
        """Every survey that a test saved. One that is there twice fails."""
        rows = self.rows("SELECT ref, crack_mm FROM rows_surveys WHERE ref NOT LIKE 'SV-%'")
        assert len(rows) == len(dict(rows))
        return dict(rows)

    def exported(self):
        folder = self.home.with_name(f"{self.home.name}-export")
        shutil.rmtree(folder, ignore_errors=True)
        with Copilot(self.home, model="none") as copilot:
            copilot.export(folder)
        return files_in(folder)


class Place:
    """A remote under test. `raw` reaches its objects behind the protocol's back."""

    def __init__(self, root, address, raw):
        self.root, self.address, self.raw = root, address, raw

    def admit(self, home):
        """Only a base needs to."""

    def device(self, name):
        self.admit(self.root / name)
        return Device(self.root / name, self.address)

    def objects(self):
        keys = [key for folder in ("journal", "segments", "blobs") for key in self.raw.names(folder)]
        return dict(self.raw.read(keys))

    def remove(self, key):
        path = self.raw.root / key
        shutil.rmtree(path.parent) if path.name == "note" else path.unlink()

    def roll_back(self, earlier):
        for key in self.objects().keys() - earlier.keys():
            self.remove(key)


class Bucket(Place):
    def remove(self, key):
        self.raw.store.delete(key)


class Base(Place):
    def __init__(self, root):
        self.root, self._running = root, ExitStack()
        self.start(root / "base-home")

    def start(self, home, port=0):
        self.station = self._running.enter_context(Station(home, create=True))
        self.address = self._running.enter_context(serving(self.station, port=port))
        self.raw = FolderRemote(self.station.objects.root)

    def stop(self):
        self._running.close()

    @property
    def port(self):
        return int(self.address.rpartition(":")[2])

    def code(self, name="", valid=timedelta(days=1)):
        return self.station.issue_codes([name], valid)[0]

    def admit(self, home):
        edge_sync.pair(home, self.address, str(self.code(home.name)))

    def roll_back(self, earlier):
        self.stop()
        super().roll_back(earlier)
        self.start(self.station.home, self.port)
