"""Five devices and two remotes, put through a random schedule of work and of mishaps."""

import json
import random
import shutil
from datetime import UTC, datetime, timedelta

import apsw
from edge_sync import objects, segments
from edge_sync.errors import Damaged, SyncError
from edge_sync.exchange import Exchange
from edge_sync.notes import Note
from edge_sync.remotes.folder import FolderRemote
from sync.devices import files_in, survey

from edge_copilot.store.blobs import blob_path, put_blob
from edge_copilot.store.exporter import export
from edge_copilot.store.log import RECORD, Change
from edge_copilot.store.shared import Store
from edge_copilot.store.versions import standing

DEVICES = 5
STEPS = 30
SOURCE = "surveys"
MOST_ROUNDS_TO_SETTLE = 5


class Killed(BaseException):
    pass


class Unlucky(FolderRemote):
    """A real folder, where fate gets a turn before and after each request."""

    def __init__(self, root, fate, delayed):
        super().__init__(root)
        self.fate, self.delayed = fate, delayed

    def count(self, sent=0, received=0):
        self.fate()

    def write(self, key, data):
        self._store(lambda remote: FolderRemote.write(remote, key, data))

    def create(self, key, data):
        return self._store(lambda remote: FolderRemote.create(remote, key, data))

    def _store(self, request):
        try:
            outcome = request(self)
            self.fate()
        except Killed:
            # The request is still on its way, or will be repeated, long after its sender has gone.
            self.delayed.append(lambda: request(FolderRemote(self.root)))
            raise
        return outcome


def copy_database(source, target):
    with target.backup("main", source, "main") as backup:
        backup.step()


class Fleet:
    """The homes stay open from one schedule to the next, which is most of what makes a schedule cheap."""

    def __init__(self, root, pack_entry):
        self.root, self.pack_entry = root, pack_entry
        self.stores = [Store(root / f"home-{number}") for number in range(DEVICES)]
        for store in self.stores:
            store.db.pragma("synchronous", "off")
        self.empty = apsw.Connection(":memory:")
        copy_database(self.stores[0].db, self.empty)

    def close(self):
        for store in self.stores:
            store.close()

    def run(self, seed):
        for store in self.stores:
            copy_database(self.empty, store.db)
            for name in ("blobs", "incoming"):
                shutil.rmtree(store.home / name, ignore_errors=True)
        scratch = self.root / "schedule"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        schedule = Schedule(self, scratch, seed)
        try:
            schedule.run()
        except Exception as error:
            raise AssertionError(f"Schedule {seed} failed after: {', '.join(schedule.done)}") from error
        return schedule.done


class Schedule:
    def __init__(self, fleet, scratch, seed):
        self.stores, self.pack_entry, self.scratch = fleet.stores, fleet.pack_entry, scratch
        self.random = random.Random(seed)
        self.remotes = [scratch / "base", scratch / "stick"]
        for root in self.remotes:
            root.mkdir()
            FolderRemote(root).open(may_create=True)
        self.skew = dict.fromkeys(self.stores, timedelta())
        self.done, self.delayed, self.busy = [], [], set()
        self.home_backups, self.remote_backups, self.damaged = [], [], set()
        # The versions and photos that must be everywhere in the end.
        self.saved, self.photos = set(), set()
        self.serial = 0

    def run(self):
        self.import_export(self.stores[0])
        weights = {
            self.record: 12,
            self.edit: 6,
            self.import_export: 2,
            self.sync: 9,
            self.troubled_sync: 12,
            self.deliver_late: 3,
            self.set_clock: 1,
            self.copy_home: 2,
            self.back_up_home: 1,
            self.restore_home: 2,
            self.back_up_remote: 1,
            self.restore_remote: 2,
            self.damage: 2,
        }
        for step in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            store = self.random.choice(self.stores)
            self.done.append(f"{step.__name__} {self.stores.index(store)}")
            step(store)
        self.settle()
        self.check()

    def save(self, store, key, content, blobs=()):
        self.serial += 1
        history = store.log.histories(SOURCE, [key]).get(key)
        meta = json.dumps({"act": self.serial, "blobs": list(blobs)})
        parents = standing(history).parents if history else ""
        self.saved.update(store.write([Change(RECORD, SOURCE, key, content, parents, meta)]))

    def record(self, store):
        blobs = [put_blob(store.home, self.random.randbytes(20))] if self.random.random() < 0.15 else []
        self.photos.update(blobs)
        self.save(store, f"SV-{self.serial}", survey(f"SV-{self.serial}", 0), blobs)

    def edit(self, store):
        if keys := sorted(store.log.keys(SOURCE)):
            key = self.random.choice(keys)
            self.save(store, key, None if self.random.random() < 0.1 else survey(key, self.serial + 1))

    def import_export(self, store):
        """Devices import overlapping exports of one system of record."""
        store.use_pack(self.pack_entry)
        keys = [f"OLD-{number}" for number in range(self.random.randint(1, 4))]
        new = [key for key in keys if key not in store.log.histories(SOURCE, keys)]
        self.saved.update(store.write([Change(RECORD, SOURCE, key, survey(key, 0)) for key in new]))

    def exchange(self, store, remote):
        self.busy.add(store)
        try:
            remote.open(may_create=False)
            now = datetime(2026, 6, 1, tzinfo=UTC) + self.skew[store]
            return Exchange(store, remote, clock=lambda: now).run()
        finally:
            self.busy.remove(store)

    def sync(self, store):
        root = self.random.choice(self.remotes)
        self.exchange(store, FolderRemote(root))
        if root not in self.damaged:
            assert self.versions_in(store) <= self.versions_on(root), "something counts as sent, but is not there"

    def troubled_sync(self, store):
        root = self.random.choice(self.remotes)

        def fate():
            roll = self.random.random()
            if roll < 0.05:
                self.done.append("killed")
                raise Killed
            if roll < 0.07 and len(self.busy) < 3:
                self.done.append("overtaken")
                self.exchange(self.random.choice([s for s in self.stores if s not in self.busy]), FolderRemote(root))
            elif roll < 0.09:
                self.deliver_late(store)
            elif roll < 0.11 and not store.db.in_transaction:
                self.record(store)

        try:
            self.exchange(
                store,
                Unlucky(root, fate, self.delayed),
            )
        except Killed:
            assert not store.db.in_transaction

    def deliver_late(self, _):
        if self.delayed:
            self.delayed.pop(self.random.randrange(len(self.delayed)))()

    def set_clock(self, store):
        self.skew[store] = timedelta(days=self.random.uniform(-9000, 9000))

    def backup_of(self, store):
        database, blobs = apsw.Connection(":memory:"), store.home / "blobs"
        copy_database(store.db, database)
        return database, list(files_in(blobs).values())

    def overwrite(self, store, backup):
        copy_database(backup[0], store.db)
        shutil.rmtree(store.home / "blobs", ignore_errors=True)
        for data in backup[1]:
            put_blob(store.home, data)
        self.excuse_what_was_destroyed()

    def copy_home(self, store):
        self.overwrite(store, self.backup_of(self.random.choice(self.stores)))

    def back_up_home(self, store):
        self.home_backups.append(self.backup_of(store))

    def restore_home(self, store):
        if self.home_backups:
            self.overwrite(store, self.random.choice(self.home_backups))

    def back_up_remote(self, _):
        backup = self.scratch / f"backup-{len(self.remote_backups)}"
        root = self.random.choice(self.remotes)
        self.remote_backups.append((shutil.copytree(root, backup), root in self.damaged))

    def restore_remote(self, _):
        """Either remote gets any backup, as when a stick is copied or two sticks are swapped."""
        if self.remote_backups:
            root, (backup, damaged) = self.random.choice(self.remotes), self.random.choice(self.remote_backups)
            shutil.rmtree(root)
            shutil.copytree(backup, root)
            if damaged:
                self.damaged.add(root)
            self.delayed.clear()
            self.excuse_what_was_destroyed()

    def damage(self, _):
        root = self.random.choice(self.remotes)
        # By age, since names are random and the seed must give the same schedule every time.
        notes = self.notes_on(root)
        keys = [*notes, *(key for note in notes.values() for key in note.added if (root / key).exists())]
        if keys:
            path = root / self.random.choice(keys)
            data = path.read_bytes()
            how = self.random.choice(["cut", "changed", "removed"])
            if how == "removed":
                shutil.rmtree(path.parent) if path.name == "note" else path.unlink()
            else:
                path.write_bytes(data[:-5] if how == "cut" else data[:12] + b"\0\xff\0\xff" + data[16:])
            self.damaged.add(root)
            self.delayed.clear()
            self.excuse_what_was_destroyed()

    def notes_on(self, root):
        notes = {}
        for key, data in FolderRemote(root).read(FolderRemote(root).names(objects.JOURNAL)):
            try:
                notes[key] = Note.decode(data)
            except Damaged:
                continue
        return notes

    def intact_on(self, root):
        keys = {key for note in self.notes_on(root).values() for key in note.added}
        return {key: data for key, data in FolderRemote(root).read(sorted(keys)) if data}

    def versions_on(self, root):
        found = set()
        for key, data in self.intact_on(root).items():
            try:
                if objects.is_segment(key):
                    found.update(entry.version for entry in segments.decode(key, data))
                elif objects.part_of(key).check(data):
                    found.add(objects.part_of(key).blob)
            except Damaged:
                continue
        return found

    def versions_in(self, store):
        return {version for (version,) in store.db.execute("SELECT version FROM entries")}

    def excuse_what_was_destroyed(self):
        """Only a thing whose last copy this schedule itself has destroyed may be missing in the end."""
        left = set().union(*map(self.versions_in, self.stores), *map(self.versions_on, self.remotes))
        self.saved &= left
        self.photos = {p for p in self.photos if p in left or any(blob_path(s.home, p).exists() for s in self.stores)}

    def settle(self):
        """Everyone reaches the base. Only one device ever sees the stick again."""
        visits = [(self.stores[0], self.remotes[1]), *((store, self.remotes[0]) for store in self.stores)]
        for _ in range(MOST_ROUNDS_TO_SETTLE):
            moved = 0
            for store, root in visits:
                remote = FolderRemote(root)
                report = self.exchange(store, remote)
                moved += remote.bytes_sent + report.records_received
            if not moved:
                return
        raise SyncError("The devices never stop sending.")

    def check(self):
        exports = []
        for number, store in enumerate(self.stores):
            assert self.saved <= self.versions_in(store), "a saved record is missing"
            listed = segments.blobs_in(
                e for h in store.log.histories(SOURCE, store.log.keys(SOURCE)).values() for e in h
            )
            assert all(blob_path(store.home, photo).exists() for photo in self.photos & listed), "a photo is missing"
            assert not store.db.execute("SELECT 1 FROM entries WHERE meta <> '' GROUP BY meta HAVING count(*) > 1").get
            if not store.has_pack:
                store.use_pack(self.pack_entry)
            export(store, self.scratch / f"export-{number}")
            tables = [sorted(store.db.execute(f"SELECT * FROM {name}")) for name in ("conflicts", f"rows_{SOURCE}")]
            exports.append((files_in(self.scratch / f"export-{number}"), tables))
        assert all(other == exports[0] for other in exports), "the devices disagree"
        lines = [line for data in exports[0][0].values() for line in data.splitlines()]
        histories = self.stores[0].log.histories(SOURCE, self.stores[0].log.keys(SOURCE))
        current = [key for key, history in histories.items() if standing(history).current.content is not None]
        assert sorted(json.loads(line)["ref"] for line in lines) == sorted(current)
