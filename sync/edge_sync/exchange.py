"""One sync: the device and the remote each gain the objects that only the other has."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial

from edge_copilot import fiction, freshness
from edge_copilot.errors import PackError
from edge_copilot.store.log import Entry
from edge_copilot.store.shared import Store
from edge_sync import objects, photos, segments
from edge_sync.clocks import clock_warning
from edge_sync.errors import Damaged, SyncError, Unusable
from edge_sync.holdings import Holdings
from edge_sync.journal import Journal
from edge_sync.ledger import PRESENT, TRIED, Ledger
from edge_sync.objects import BLOBS, SEGMENTS
from edge_sync.remotes.remote import Remote, fetch
from edge_sync.report import Progress, Report, Stage
from edge_sync.staging import Staging, home_disk

# Photos are announced as they go, so that others can have the first ones while the rest wait for more signal.
PARTS_A_NOTE = 32


def _now() -> datetime:
    return datetime.now(UTC)


def pack_name(store: Store) -> str:
    try:
        return store.pack.name if store.has_pack else ""
    except PackError:
        return ""


def _author(store: Store) -> tuple[str, str, bool]:
    return store.log.setting("writer") or "", pack_name(store), fiction.is_fictional(store.home)


def check(key: str, data: bytes) -> bytes:
    if objects.is_segment(key):
        segments.check(key, data)
    else:
        objects.part_of(key).check(data)
    return data


class Exchange:
    """The caller has opened the remote, and sees to it that a home has one exchange at a time."""

    def __init__(
        self, store: Store, remote: Remote, progress: Progress | None = None, clock: Callable[[], datetime] = _now
    ) -> None:
        self.store, self.remote, self.clock = store, remote, clock
        self.progress: Progress = progress or (lambda *_: None)
        self.report = Report(remote.address)
        self.holdings, self.staging = Holdings(store), Staging(store.home)
        self.holdings.create()
        self.ledger = Ledger(store.db, remote.address)
        self.ledger.open()
        self.journal = Journal(remote, self.ledger, self.report, partial(_author, store), clock)

    def run(self, *, with_photos: bool = True, verify: bool = False) -> Report:
        started = self.clock()
        self.journal.catch_up()
        self._require_same_fleet()
        if fiction.is_fictional(self.store.home) and not self.journal.top:
            self.report.warn(
                f"This home holds the demo's fictional records. {self.remote.address} was empty and is now the "
                "demo's, so homes with real records will refuse it."
            )
        if verify:
            self._verify()
        # Field work goes first, since the link may not last. An import waits to see what others have imported.
        self.holdings.seal("recorded")
        self._send_records()
        self._fetch_records()
        self.holdings.seal()
        self._send_records()
        freshness.note_sync(self.store, started, complete=not self.report.damaged)
        if with_photos:
            self._send_photos()
            self._fetch_photos()
        if warning := clock_warning(self.clock(), self.remote.clock_ahead, self.journal.latest):
            self.report.warn(warning)
        return self.report

    def _require_same_fleet(self) -> None:
        """Checked until the home and the remote have a segment in common."""
        address, theirs, fictional = self.remote.address, self.journal.pack, self.journal.fictional
        if (not theirs and fictional is None) or self.ledger.has_in_common(SEGMENTS):
            return
        objection = "" if fictional is None else self._mixing(fictional)
        if theirs and (ours := pack_name(self.store)) not in ("", theirs):
            objection = f"{address} holds records of the pack {theirs!r}, and this home's pack is {ours!r}."
        if objection:
            self.ledger.forget()
            raise SyncError(f"{objection} Nothing was exchanged. Use another remote, or another home.")
        if fictional and not fiction.is_fictional(self.store.home):
            with home_disk(self.store.home):
                fiction.mark_fictional(self.store.home)
            self.report.warn(f"{address} holds a demo's fictional records, so this home is now a demo too.")

    def _mixing(self, remote_is_fictional: bool) -> str:
        """Why fictional and real records would mix, if they would. An empty home takes the remote's side."""
        home, address = self.store.home, self.remote.address
        if fiction.is_fictional(home) == remote_is_fictional:
            return ""
        if not remote_is_fictional:
            return f"This home holds the demo's fictional records, and {address} holds real ones."
        # The app keeps its demo in a folder of the mark's name, inside a real home.
        if self.store.has_pack or (home / fiction.MARK).exists():
            return f"{address} holds a demo's fictional records, and this home is for real ones."
        return ""

    def _send_records(self) -> None:
        waiting = self.ledger.to_send(SEGMENTS)
        states = {key: state for key, (state, _) in waiting.items()}
        own = self.store.log.setting("writer")
        # Each of the two has one note, so that an import appears whole or not at all.
        for ours in (True, False):
            keys = [key for key in waiting if (objects.writer_of(key) == own) == ours]
            sent = list(self._upload("sending records", keys, states))
            self.journal.announce(added=sent)
            self.report.records_sent += sum(waiting[key][1] for key in sent)

    def _upload(self, stage: Stage, keys: list[str], states: dict[str, str | None]) -> Iterator[str]:
        """Yields each key once the remote has the object."""
        if keys:
            self.ledger.mark_tried(keys)
        for done, key in enumerate(keys):
            self.progress(stage, done, len(keys))
            if states[key] == TRIED and self.remote.exists(key):
                yield key
            elif (data := self._own_copy(key)) is not None:
                self.remote.write(key, data)
                yield key

    def _own_copy(self, key: str) -> bytes | None:
        if objects.is_segment(key):
            if (data := self.holdings.segment(key)) is None:
                self.report.warn(f"This device's copy of {key} is damaged, so it was not sent.")
            return data
        part = objects.part_of(key)
        if (data := photos.read_part(self.store.home, part)) is None:
            self._lose_blob(part.blob)
        return data

    def _lose_blob(self, blob: str) -> None:
        self.report.warn(f"This device's copy of photo {blob[:12]} is damaged or gone, so it was not sent.")
        self.holdings.lose_blob(blob)

    def _download(self, stage: Stage, wanted: dict[str, str]) -> Iterator[str]:
        """Yields each key once its object is staged."""
        missing, lost = [], []
        for key in wanted:
            if self.staging.has(key, check):
                yield key
            else:
                missing.append(key)
        for done, (key, data) in enumerate(fetch(self.remote, missing, check), len(wanted) - len(missing) + 1):
            if data is None:
                lost.append(key)
            else:
                self.staging.put(key, data)
                yield key
            self.progress(stage, done, len(wanted))
        if lost:
            self.report.damaged += len(lost)
            self._report_lost(lost, "Another device that has a copy will send it again at its next sync.")
            self.journal.announce(lost=[key for key in lost if wanted[key] == PRESENT])

    def _report_lost(self, keys: list[str], remedy: str) -> None:
        more = f" and {len(keys) - 1:,} more" if len(keys) > 1 else ""
        self.report.warn(f"Damaged or missing on {self.remote.address}: {keys[0]}{more}. {remedy}")

    def _fetch_records(self) -> None:
        wanted = self.ledger.to_fetch(SEGMENTS)
        if self.store.log.setting("writer") in map(objects.writer_of, wanted):
            self.holdings.change_writer()
            self.report.warn(
                "This home was copied, or restored from a backup. It now writes under a new device id, "
                "and the records of both copies are kept."
            )
            wanted = {key: state for key, state in self.ledger.to_fetch(SEGMENTS).items() if key in wanted}
        arrived = list(self._download("fetching records", wanted))
        stored: list[str] = []

        def decoded() -> Iterator[tuple[str, list[Entry]]]:
            for done, key in enumerate(arrived):
                self.progress("storing records", done, len(arrived))
                try:
                    yield key, segments.decode(key, self.staging.get(key))
                    stored.append(key)
                except (Unusable, Damaged) as error:
                    self.report.damaged += 1
                    self.report.warn(f"{key} was left out, because {error}.")

        if arrived:
            try:
                self.report.records_received += self.holdings.receive(decoded())
            except PackError as error:
                raise SyncError(
                    f"This release cannot read the pack on {self.remote.address}: {error} What was recorded here "
                    "has been sent, but nothing was received. Upgrade Edge Copilot, or have the pack put right."
                ) from error
            for key in stored:
                self.staging.drop(key)
            if unknown := self.holdings.not_understood:
                self.report.warn(
                    f"{unknown:,} of the entries received come from a newer release. They are kept and passed on, "
                    "but answers leave them out until Edge Copilot is upgraded."
                )

    def _send_photos(self) -> None:
        for blob in self.holdings.blobs_not_held():
            try:
                if parts := photos.parts_in(self.store.home, blob):
                    self.holdings.hold_blob(parts)
            except Damaged:
                self._lose_blob(blob)
        states = {key: state for key, (state, _) in self.ledger.to_send(BLOBS).items()}
        # A photo that was cut off is finished before another is begun.
        sent: list[str] = []
        unannounced = 0
        for key in self._upload("sending photos", sorted(states), states):
            sent.append(key)
            if (unannounced := unannounced + 1) == PARTS_A_NOTE:
                self.journal.announce(added=sent[-unannounced:])
                unannounced = 0
        self.journal.announce(added=sent[len(sent) - unannounced :])
        self.report.photos_sent += len({objects.part_of(key).blob for key in sent})

    def _fetch_photos(self) -> None:
        wanted: dict[str, str] = {}
        lacking: dict[str, set[str]] = {}
        sets: dict[str, list[objects.Part]] = {}
        for blob in self.holdings.blobs_not_held():
            named = self.ledger.named(objects.blob_folder(blob))
            if parts := photos.complete_set(list(named)):
                sets[blob], lacking[blob] = parts, {part.key for part in parts}
                wanted |= {part.key: named[part.key] for part in parts}
        for key in self._download("fetching photos", wanted):
            blob = objects.part_of(key).blob
            lacking[blob].discard(key)
            if not lacking[blob]:
                self._store_photo(sets[blob])
        if not self.report.damaged:
            self.staging.clear()

    def _store_photo(self, parts: list[objects.Part]) -> None:
        try:
            photos.assemble(self.staging, parts)
        except Damaged as error:
            self.report.damaged += 1
            self.report.warn(f"Photo {parts[0].blob[:12]} was left out, because {error}.")
            return
        self.holdings.hold_blob(parts)
        self.report.photos_received += 1
        for part in parts:
            self.staging.drop(part.key)

    def _verify(self) -> None:
        """Read the remote from the start, and mark what is damaged so that it is sent again."""
        self.ledger.forget()
        self.journal.catch_up()
        named = self.ledger.named(SEGMENTS) | self.ledger.named(BLOBS)
        present, lost = [key for key, state in named.items() if state == PRESENT], []
        for done, (key, data) in enumerate(fetch(self.remote, present, check), 1):
            self.progress("checking", done, len(present))
            if data is None:
                lost.append(key)
        if lost:
            self._report_lost(lost, "Whatever this device has a copy of is sent again.")
            self.journal.announce(lost=lost)
