"""The steps of inference, as an import takes them."""

from collections import defaultdict
from typing import Any

from edge_copilot.agent.tokens import phrases
from edge_copilot.documents.quantities import spellings
from edge_copilot.errors import InputError
from edge_copilot.inference.clues import add_marks, add_years, nouns_around, take_dictionaries
from edge_copilot.inference.declaring import Declaring
from edge_copilot.inference.gathering import add_columns, alike, stored_tables, table_of
from edge_copilot.inference.questions import questions_for
from edge_copilot.inference.splitting import move_new_details
from edge_copilot.inference.structure import arrange
from edge_copilot.inference.summary import SAY, summarise
from edge_copilot.inference.tables import Table, event_in, nouns_in
from edge_copilot.inference.vocabulary import ENGLISH, thing_in
from edge_copilot.inference.writing import COMMENTS, extended, new_pack, with_examples
from edge_copilot.intake import SHEET_SUFFIXES, Sheet
from edge_copilot.packs import Source
from edge_copilot.packs.loader import FORMAT
from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted
from edge_copilot.store.pack_folder import PackFolder
from edge_copilot.store.report import ImportReport
from edge_copilot.store.shared import Store
from edge_copilot.store.sheets import slug, source_for

MOST_TABLES = 100


class Inference:
    """`take` puts a pack for the sheets to use. `finish` is called once their rows are stored."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.pack = store.pack if store.has_pack else None
        # The source of each sheet, by the sheet's `id`.
        self.places: dict[int, str] = {}
        self._declaring: Declaring | None = None
        self._declared: dict[str, Any] = {}

    def source_for(self, sheet: Sheet) -> Source | None:
        source = source_for(sheet, self.pack) if self.pack else None
        # Repairs may have the very columns that inspections have.
        said = event_in(nouns_in(sheet.name))
        known = nouns_in(" ".join([source.name, *source.files])) if source else []
        synonyms = phrases(ENGLISH["events"].get(said, {}).get("words", ""))
        other = said and ENGLISH["events"][said] and event_in(known) and {said, *synonyms}.isdisjoint(known)
        return None if other and source and source.identity else source

    def take(self, sheets: list[Sheet]) -> None:
        add_years(sheets, self.pack)
        add_marks(sheets, self.pack)
        meanings = take_dictionaries(sheets)
        by_source: dict[str, list[Sheet]] = defaultdict(list)
        for sheet in (sheet for sheet in sheets if sheet.rows):
            by_source[source.name if (source := self.source_for(sheet)) else ""].append(sheet)
        groups = alike(by_source.pop("", []))
        if len(groups) > MOST_TABLES:
            raise InputError(f"The files hold more than the limit of {MOST_TABLES} different tables.")
        new = {table: group for group in groups if (table := table_of(group, meanings=meanings)).columns}
        new = {t: group for t, group in new.items() if not _is_stray(t, group)} or ({} if self.pack else new)
        if not new and not self.pack:
            causes = [note for sheet in sheets for note in sheet.notes]
            causes += [f"{sheet.file}, line {bad.line}: {bad.cause}." for sheet in sheets for bad in sheet.set_aside]
            formats = ", ".join(SHEET_SUFFIXES)
            raise InputError(" ".join([f"Found no table with rows. Import records first, as {formats}.", *causes[:3]]))
        self.places = {id(sheet): name for name, group in by_source.items() for sheet in group}
        known, grown = self._known(by_source, bool(new))
        if not new and not grown:
            return
        hints = nouns_around(sheets)
        taken = {*self.pack.sources, *self.pack.topics} if self.pack else set()
        tables = arrange(list(new), known, hints, taken) if new else known
        self.places |= {id(sheet): table.name for table, group in new.items() for sheet in group}
        self._declaring = Declaring(tables, hints, self.pack)
        self._declared = self._declaring.declared()
        files = self.store.pack_files if self.pack else new_pack(self._head(self._declaring, hints))
        self.store.use_pack_files(extended(files, self._declared | {"units": self._units()}, _notes(tables)))

    def _known(self, by_source: dict[str, list[Sheet]], with_values: bool) -> tuple[list[Table], bool]:
        """The stored tables, with any new columns, and whether there were any."""
        if not self.pack:
            return [], False
        known, grown = stored_tables(self.store, with_values), False
        for name, sheets in by_source.items():
            read = table_of(sheets, self.pack.sources[name])
            if added := add_columns(known[name], read, self.pack):
                grown = True
                for part in known.values():
                    if part.split_from is known[name] and part.part == "things":
                        move_new_details(read, added, known[name], part)
        return list(known.values()), grown

    @staticmethod
    def _head(declaring: Declaring, hints: list[str]) -> dict[str, Any]:
        things = declaring.things
        return {
            "name": slug(things.nouns),
            "title": things.nouns.capitalize()
            if thing_in([things.noun]) or not hints
            else " ".join(hints).capitalize(),
            "format": FORMAT,
            "inferred": True,
            "timezone": "UTC",
            "examples": [],
            "filler": declaring.phrasing.filler(),
            "assets": {"topic": things.name, "source": things.name, "field": declaring.asset},
            "shelves": {"documents": {"path": "documents/*.md", "binding": True, "default": "documents"}},
        }

    def _units(self) -> dict[str, str]:
        """The spellings of the units in use that the product does not know."""
        used = {field.get("unit") for topic in self._declared["topics"].values() for field in topic["fields"].values()}
        known = set(spellings({}).values())
        return {unit: words for unit, words in ENGLISH["units"].items() if unit in used and unit not in known}

    def finish(self, report: ImportReport) -> None:
        if self._declaring is None:
            return
        session, declaring = Session(self.store), self._declaring
        counts = {
            name: session.fetch(f"SELECT count(*) FROM {quoted(name)}")[0][0] for name in self._declared["topics"]
        }
        report.understood = summarise(
            declaring.tables, declaring.topics, self._declared["topics"], session.pack, counts
        )
        report.understood.append(SAY["saved"].format(path=PackFolder(self.store).path / "pack.toml"))
        if not session.pack.examples and (questions := questions_for(session)):
            report.questions = questions
            self.store.use_pack_files(with_examples(self.store.pack_files, questions))


def _is_stray(table: Table, sheets: list[Sheet]) -> bool:
    """A file's description of itself, or a page of notes."""
    return len(table.columns) == 1 or (table.size == 1 and sheets[0].file.endswith(".json"))


def _notes(tables: list[Table]) -> dict[tuple[str, ...], str]:
    notes: dict[tuple[str, ...], str] = {}
    for table in tables:
        origin = table.split_from.name if table.split_from else ""
        kind = "by_year" if table.by_year else "split_from" if origin else "source"
        notes["sources", table.name] = COMMENTS[kind].format(
            files=", ".join(table.files[:3]), noun=table.noun, source=origin
        )
        notes["sources", table.name, "identity"] = COMMENTS["identity"]
        notes["topics", table.name] = COMMENTS["topic"].format(nouns=table.nouns)
        notes["forms", table.name] = COMMENTS["form"]
    return notes
