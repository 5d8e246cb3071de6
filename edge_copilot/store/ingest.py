"""Comparing what was read with what is stored, and writing the new versions."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from edge_copilot.errors import InputError
from edge_copilot.intake import Options, read_document
from edge_copilot.store import reading
from edge_copilot.store.database import quoted
from edge_copilot.store.finding import Found
from edge_copilot.store.log import BATCH, DOCUMENT, RECORD, Change, Entry
from edge_copilot.store.report import ImportReport, SetAside
from edge_copilot.store.rows import BadRecord, column_name, table_name
from edge_copilot.store.shared import Store
from edge_copilot.store.shelves import shelf_of
from edge_copilot.store.versions import same_content, standing

# By key: a record's line, its text, the record and its row.
Valid = dict[str, tuple[int, str, Any, Any]]


class Ingest:
    def __init__(self, store: Store, report: ImportReport, options: Options, replace: bool, force: bool) -> None:
        self.store, self.tables, self.replace, self.force = store, store.tables, replace, force
        self.db, self.pack = store.db, self.tables.pack
        self.report, self.options = report, options
        self.known = {row[0]: row[1:] for row in self.db.execute("SELECT * FROM imported_files")}
        self.new_documents: dict[str, str] = {}
        # Updates wait for the end, when it is known whether the export as a whole is older than what is stored.
        self.updates: dict[tuple[str, str], Change] = {}
        self.retractions: list[Change] = []
        # The sources that were split off others, whose changes are not counted a second time.
        self.uncounted: set[str] = set()
        self.seen: set[tuple[str, str]] = set()
        self.digests: dict[str, tuple[bytes, int, str]] = {}
        # The time of the newest record in these files, and of the imported ones that come after a file's end.
        self.newest = ""
        self.absent_times: list[str] = []

    def read(self, file: Found) -> None:
        is_document = file.collections == (DOCUMENT,)
        try:
            plain = file.path.endswith((".md", ".MD"))
            limit = reading.MAX_DOCUMENT_BYTES if is_document and plain else reading.MAX_FILE_BYTES
            data = reading.read_bytes(file.path, limit)
            digest = sha256(data).digest()
            known_digest, count, newest = self.known.get(file.place, (b"", 0, ""))
            if digest == known_digest and not (self.force or self.replace):
                self.report.unchanged += count
                self.newest = max(self.newest, newest)
                return
            if is_document and not (plain and not self.options.encoding):
                text, guessed = read_document(file.path, self.options, self.report.warnings), False
            else:
                text, guessed = reading.decode(data)
        except (BadRecord, InputError) as error:
            self.set_aside(file.path, 0, str(error).replace(file.path, "it").rstrip("."), "")
            return
        if guessed:
            self.report.warnings.append(f"{file.path} is not UTF-8, and was read as Windows-1252.")
        self.db.execute("DELETE FROM set_aside WHERE file = ?", (file.path,))
        faults = self.report.rejected + self.report.stale
        count, latest = self._document(file, text) if is_document else self._records(file, text)
        self.newest = max(self.newest, latest)
        if file.place:
            clean = faults == self.report.rejected + self.report.stale
            self.digests[file.place] = digest if clean else b"", count, latest

    def _document(self, file: Found, text: str) -> tuple[int, str]:
        assert file.place
        if (shelf := shelf_of(self.pack, file.place)) and shelf.binding:
            self.report.binding_documents.append(file.place)
        if "\0" in text or not text.strip():
            self.set_aside(file.path, 0, "it is not text" if text.strip() else "it is empty", "")
        elif entries := self.store.log.histories(DOCUMENT, [file.place]).get(file.place):
            self._compare(Change(DOCUMENT, DOCUMENT, file.place, text), entries)
        else:
            self.new_documents[file.place] = text
            if len(self.new_documents) >= BATCH // 4:
                self._write_documents()
        return 1, ""

    def _write_documents(self) -> None:
        self.store.log.append(Change(DOCUMENT, DOCUMENT, path, text) for path, text in self.new_documents.items())
        self.tables.refresh(DOCUMENT, self.new_documents)
        self.report.added += len(self.new_documents)
        self.new_documents.clear()

    def _records(self, file: Found, text: str) -> tuple[int, str]:
        count, newest = 0, ""
        for name in file.collections:
            source = self.pack.sources[name]
            whole = file.path.lower().endswith(".json")
            rejected = self.report.rejected
            good = self.valid(
                file.path, name, reading.json_records(text, source.array) if whole else reading.json_lines(text)
            )
            histories = self.store.log.histories(name, good)
            self.take(name, good, histories)
            count += len(good)
            newest = max(newest, max((item[3][-1] for item in good.values()), default=""))
            # A line that was set aside may be the very record that seems to be gone.
            if file.place and (histories or self.replace) and rejected == self.report.rejected:
                self.note_absent(name, file.place, set(good), newest)
        return count, newest

    def take(self, name: str, good: Valid, histories: dict[str, list[Entry]]) -> None:
        for key, entries in histories.items():
            if key in good:
                self._compare(Change(RECORD, name, key, good[key][1]), entries)
        new = {key: item for key, item in good.items() if key not in histories} if histories else good
        if new:
            _, texts, records, rows = zip(*new.values(), strict=True)
            versions = self.store.log.append(Change(RECORD, name, *pair) for pair in zip(new, texts, strict=True))
            self.tables.add(name, list(rows), list(records), versions)
            self.report.added += len(new)

    def valid(self, path: str, name: str, lines: Iterable[reading.Line]) -> Valid:
        maker = self.tables.makers[name]
        good: Valid = {}
        for number, text, record in lines:
            try:
                if isinstance(record, BadRecord):
                    raise record
                row = maker.row(record)
                key = row[maker.key_index]
                if key not in good:
                    good[key] = number, text, record, row
                elif good[key][2] == record:
                    self.report.unchanged += 1
                else:
                    raise BadRecord(f"{key} is also on line {good[key][0]}, with other values")
            except BadRecord as error:
                self.set_aside(path, number, str(error), text)
        return good

    def _compare(self, change: Change, entries: list[Entry]) -> None:
        self.seen.add((change.collection, change.key))
        now = standing(entries)
        imported = [entry for entry in entries if not entry.meta]
        # An export builds on the last export, so an edit made in the field becomes its rival and is not lost.
        base = now if self.force or not imported else standing(imported)
        if any(same_content(change.kind, change.content, s.current.content) for s in (now, base)):
            self.report.unchanged += 1
        elif (
            not self.force
            and base.current.content is not None
            and any(same_content(change.kind, change.content, entry.content) for entry in entries)
        ):
            self.report.stale += 1
        else:
            self.updates[change.collection, change.key] = change._replace(parents=base.parents)

    def note_absent(self, name: str, place: str, present: set[str], newest: str) -> None:
        """Look at the imported records that belong in this file and are not in it."""
        source = self.pack.sources[name]
        parts = zip(source.records_path.split("/"), place.split("/"), strict=True)
        scope = {slot[1:-1]: value for slot, value in parts if slot.startswith("{")}
        where = "".join(f" AND {quoted(column_name(column))} = ?" for column in scope)
        sql = f"SELECT {quoted(column_name(source.key))}, min(_from) FROM {table_name(name)} WHERE 1{where} GROUP BY 1"
        times = {str(key): str(time) for key, time in self.db.execute(sql, tuple(scope.values())) if key not in present}
        for key, entries in self.store.log.histories(name, times).items():
            if any(entry.meta for entry in entries):
                continue
            # An earlier export of a file ends sooner, yet has more than the odd record that a hand-made patch has.
            if times[key] > newest and len(present) > 2:
                self.absent_times.append(times[key])
            if self.replace:
                self.retractions.append(Change(RECORD, name, key, None, standing(entries).parents))

    def note_absent_documents(self, files: list[Found]) -> None:
        """Retract the documents that are gone from the folders that these files are in."""
        present = {
            f.place
            for f in files
            if f.place and f.collections == (DOCUMENT,) and f.path.rpartition(".")[0].endswith(f.place[:-3])
        }
        folders = {place.rpartition("/")[0] for place in present}
        stored = (str(path) for (path,) in self.db.execute("SELECT path FROM documents"))
        absent = [path for path in stored if path.rpartition("/")[0] in folders and path not in present]
        for path, entries in self.store.log.histories(DOCUMENT, absent).items():
            if not any(entry.meta for entry in entries):
                self.retractions.append(Change(DOCUMENT, DOCUMENT, path, None, standing(entries).parents))

    def set_aside(self, path: str, line: int, cause: str, text: str) -> None:
        item = SetAside(path, line, cause)
        self.db.execute("INSERT OR IGNORE INTO set_aside VALUES (?, ?, ?, ?)", (*item, text[:10_000]))
        if self.db.changes() or not line:
            self.report.set_aside.append(item)

    def finish(self) -> None:
        self._write_documents()
        later = sum(time > self.newest for time in self.absent_times)
        # Where nothing else differs, one record fewer is a deletion and no sign of age.
        if later > (0 if self.updates else 1) and not self.force:
            self.report.stale += sum(
                c.collection not in self.uncounted for c in [*self.updates.values(), *self.retractions]
            )
            self.digests = {place: (b"", count, newest) for place, (_, count, newest) in self.digests.items()}
        else:
            # A record that moved from one asset's file to another's is not gone.
            gone = [change for change in self.retractions if (change.collection, change.key) not in self.seen]
            self.store.write([*self.updates.values(), *gone])
            self.report.updated = sum(name not in self.uncounted for name, _ in self.updates)
            self.report.retracted = sum(change.collection not in self.uncounted for change in gone)
        if self.report.stale:
            self.report.warnings.append(
                f"This export is stale: for {self.report.stale} records the store has something newer, which was kept. "
                "Import with --force to go back to the export's values."
            )
        rows = [(place, *facts) for place, facts in self.digests.items()]
        self.db.executemany("INSERT OR REPLACE INTO imported_files VALUES (?, ?, ?, ?)", rows)
