"""Import: files in, new versions out, all in one transaction."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from edge_copilot.errors import InputError
from edge_copilot.intake import DOCUMENT_SUFFIXES, Options, Sheet, read_document, read_sheets, unpacked
from edge_copilot.packs import Source, builtin_files, builtin_names, load_pack, read_pack_folder
from edge_copilot.store.finding import (
    NOT_READ,
    Found,
    identify,
    is_mostly_declared,
    is_table,
    list_files,
    matching_builtin,
)
from edge_copilot.store.ingest import Ingest
from edge_copilot.store.pack_folder import PACK_FOLDER, PackFolder
from edge_copilot.store.report import ImportReport, SetAside
from edge_copilot.store.shared import Store
from edge_copilot.store.sheet_records import SheetRecords
from edge_copilot.store.sheets import column_names, kinds_in, source_for

if TYPE_CHECKING:
    from edge_copilot.inference import Inference

__all__ = ["ImportReport", "SetAside", "import_paths"]

Progress = Callable[[int, int], None]
_ABOUT_THE_FILES = re.compile(r"/(?:read_?me|licen[cs]e|copying|changelog)\.\w+$", re.IGNORECASE)


def import_paths(
    store: Store,
    paths: Sequence[Path],
    *,
    pack: Path | None = None,
    replace: bool = False,
    force: bool = False,
    progress: Progress | None = None,
    options: Options | None = None,
) -> ImportReport:
    files = list_files(paths)
    # Looking for zip files takes another walk through every folder.
    zipped = any(file.endswith((".zip", ".ZIP", ".Zip")) for file in files)
    with unpacked(paths if zipped else ()) as given:
        if zipped:
            files = [file for file in list_files(given.paths) if not file.lower().endswith(".zip")]
        named = set(list_files(path for path in paths if path.is_file()))
        work = _Import(store, files, named, options or Options())
        with store.writing():
            work.choose_pack(pack)
            work.run(replace, force, progress)
        if work.saves_pack and store.pack.inferred:
            PackFolder(store).save()
    report = work.report
    report.warnings = [given.shown(warning) for warning in [*given.notes, *report.warnings]]
    report.set_aside = [item._replace(file=given.shown(item.file)) for item in report.set_aside]
    return report


class _Import:
    def __init__(self, store: Store, files: list[str], named: set[str], options: Options) -> None:
        self.store, self.files, self.named, self.options = store, files, named, options
        self.report = ImportReport()
        self.sheets: dict[str, list[Sheet]] = {}
        self.found: dict[str, Found | None] = {}
        self.saves_pack = True

    def choose_pack(self, given: Path | None) -> None:
        from edge_copilot.packs.checking import use_checked

        store, folder = self.store, PackFolder(self.store)
        edits = folder.edits()
        if given is None and not store.has_pack:
            given = next((Path(file).parent for file in self.files if file.endswith(f"/{PACK_FOLDER}/pack.toml")), None)
        if given is not None:
            self.files = [file for file in self.files if not file.endswith((".toml", ".sql"))]
            use_checked(store, read_pack_folder(given), given)
            self.saves_pack = not edits or edits == store.pack_files
        elif edits and folder.overtaken:
            self.saves_pack = False
            self.report.warnings.append(
                f"Your edits in {folder.path} are not in use, since the pack has changed from elsewhere. "
                "`pack save DIR` writes the one in use, and `pack use` puts yours in its place."
            )
        elif edits:
            use_checked(store, edits, folder.path)
        elif not store.has_pack and (name := matching_builtin(self.files) or self._builtin_for_sheets()):
            store.use_pack(json.dumps({"builtin": name}))
            self.sheets.clear()

    def _builtin_for_sheets(self) -> str | None:
        self.sheets = {path: read_sheets(path, self.options) for path in self.files if is_table(path)}
        sheets = [sheet for sheets in self.sheets.values() for sheet in sheets if sheet.rows]
        for name in builtin_names() if sheets else ():
            pack = load_pack(builtin_files(name))
            sources = [(sheet, source_for(sheet, pack)) for sheet in sheets]
            if all(
                source and is_mostly_declared(source, column_names(sheet, source)) for sheet, source in sources
            ) and any(source and len(sheet.columns) > 5 for sheet, source in sources):
                return name
        return None

    def run(self, replace: bool, force: bool, progress: Progress | None) -> None:
        inference = self._read_tables()
        pack = self.store.pack
        sheets = [sheet for sheets in self.sheets.values() for sheet in sheets]
        self.report.warnings += [note for sheet in sheets for note in sheet.notes]
        places = inference.places if inference else {}
        pairs = [(s, pack.sources[places[id(s)]] if id(s) in places else source_for(s, pack)) for s in sheets if s.rows]
        # What is linked to comes first, so that its spelling of an id is the one kept.
        placed = sorted(((s, to) for s, to in pairs if to), key=lambda pair: list(pack.sources).index(pair[1].name))
        found = self._documents_and_records(
            {s.file for s, _ in placed} | {s.file for s in sheets if pack.inferred and not s.rows}
        )
        self.report.warnings += [
            f"{sheet.file}: the sheet {sheet.name} fits nothing in the pack, so it was not read."
            for sheet, source in pairs
            if source is None and any(other.file == sheet.file for other, _ in placed)
        ]
        ingest = Ingest(self.store, self.report, self.options, replace, force)
        records = SheetRecords(ingest)
        # Other records copy from their asset's, and would be written twice if it came after them.
        found.sort(key=lambda file: pack.assets.source not in file.collections)
        items: list[tuple[Sheet, Source] | Found] = [*placed, *found]
        with ingest.tables.series.in_bulk():
            for done, item in enumerate(items, 1):
                if isinstance(item, Found):
                    ingest.read(item)
                else:
                    records.load(*item)
                if progress:
                    progress(done, len(items))
        records.finish()
        if replace:
            ingest.note_absent_documents([file for file in found if file.path not in self.named])
        ingest.finish()
        if inference:
            inference.finish(self.report)

    def _read_tables(self) -> "Inference | None":
        """Read the files that are not laid out as the pack says, and make or extend a pack for them."""
        store = self.store
        pack = store.pack if store.has_pack else None
        self.found = {path: identify(pack, path) for path in self.files} if pack else {}
        tables = [path for path in self.files if not self.found.get(path) and is_table(path)]
        for path in tables if pack else ():
            assert pack
            try:
                self.sheets[path] = read_sheets(path, self.options, kinds_in(pack))
            except InputError as error:
                # One stray file must not cost an export.
                if pack.inferred or path in self.named or not any(self.found.values()):
                    raise
                self.report.set_aside.append(SetAside(path, 0, str(error).replace(path, "it").rstrip(".")))
        if pack and not (pack.inferred and tables):
            return None
        # What is wrong with a document says more than that records must come first.
        for path in self.named if not pack and not tables else ():
            if path.lower().endswith(DOCUMENT_SUFFIXES):
                read_document(path, self.options)
        from edge_copilot.inference import Inference

        inference = Inference(store)
        for path, sheets in self.sheets.items() if pack else ():
            # What the pack says of a header holds only for the files that it knows.
            if any(sheet.rows and not inference.source_for(sheet) for sheet in sheets):
                plain = read_sheets(path, self.options)
                sheets[:] = [
                    one if inference.source_for(one) else other for one, other in zip(sheets, plain, strict=True)
                ]
        inference.take([sheet for sheets in self.sheets.values() for sheet in sheets])
        self.found = {path: identify(store.pack, path) for path in self.files}
        return inference

    def _documents_and_records(self, read: set[str]) -> list[Found]:
        pack, read = self.store.pack, {file.replace("\\", "/") for file in read}
        found = {path: file for path, file in self.found.items() if path not in read and not path.endswith(NOT_READ)}
        documents = {path.rpartition("/")[2]: path for (path,) in self.store.db.execute("SELECT path FROM documents")}
        # In an export, a stray document is no manual. In a folder of nothing else, documents are what was meant.
        loose = pack.inferred or not (read or any(found.values()))
        for path in [path for path, file in found.items() if not file]:
            if path in self.named or (loose and not _ABOUT_THE_FILES.search(path)):
                found[path] = identify(pack, path, documents)
            elif pack.inferred:
                del found[path]
        if not read and not any(found.values()):
            if pack.inferred and self.sheets:
                return []
            layout = ", ".join(dict.fromkeys(source.path for source in pack.sources.values()))
            advice = " Records of another trade need a home of their own: add --home DIR." if self.sheets else ""
            raise InputError(f"Found nothing that the pack {pack.name} reads. It expects {layout}.{advice}")
        if unread := [path for path, file in found.items() if not file and not path.endswith((".toml", ".sql"))]:
            more = f" and {len(unread) - 1} more" if len(unread) > 1 else ""
            self.report.warnings.append(f"Not part of this pack's layout, so not read: {unread[0]}{more}.")
        return [file for file in found.values() if file]
