"""The binding documents, with the earlier editions that still govern earlier dates."""

from collections import defaultdict
from dataclasses import dataclass, replace

from edge_copilot.documents.outline import Document, read_document
from edge_copilot.documents.quantities import english
from edge_copilot.packs.schema import Shelf
from edge_copilot.store.log import DOCUMENT
from edge_copilot.store.shared import Store
from edge_copilot.store.versions import ancestors, standing


@dataclass(frozen=True)
class Edition:
    document: Document
    shelf: Shelf
    path: str
    # The effective date of the edition that replaced it; empty for the newest.
    until: str = ""

    @property
    def subject(self) -> str:
        """What a manual is named after, whichever revision its file holds."""
        return english("revision_in_name").sub("", self.document.name)

    @property
    def memo(self) -> bool:
        """Whether it amends the standing documents rather than being one of them."""
        document = self.document
        numbered = document.code and document.revision and not english("memo_title").search(document.title)
        return not (self.shelf.scope or numbered)


def binding_editions(store: Store) -> list[Edition]:
    shelves = {name: shelf for name, shelf in store.pack.shelves.items() if shelf.binding}
    sql = f"SELECT path, name, shelf FROM documents WHERE shelf IN ({','.join('?' * len(shelves))}) ORDER BY path"
    rows = [(str(path), str(name), str(shelf)) for path, name, shelf in store.db.execute(sql, tuple(shelves))]
    histories = store.log.histories(DOCUMENT, [path for path, _, _ in rows])
    series: dict[str, list[tuple[tuple[int, int, str], Edition]]] = defaultdict(list)
    for path, name, shelf in rows:
        current = standing(histories[path]).current
        lineage = [current, *ancestors(current, {entry.version: entry for entry in histories[path]})]
        documents = [read_document(name, entry.content) for entry in lineage if entry.content is not None]
        # A manual copied for a new type may keep the old code, and is no revision of it.
        first = Edition(documents[0], shelves[shelf], path)
        identity = f"{shelf}/{first.subject}" if first.shelf.scope else documents[0].code or path
        for age, document in enumerate(documents):
            series[identity].append(
                ((documents[0].revision, -age, document.effective), replace(first, document=document))
            )
    editions = []
    for members in series.values():
        newest, *older = [edition for _, edition in sorted(members, key=lambda member: member[0], reverse=True)]
        editions.append(newest)
        for edition in () if newest.memo else older:
            # With no later effective date, the newer text replaces the older for all dates.
            if edition.document.effective < (until := editions[-1].document.effective):
                editions.append(Edition(edition.document, edition.shelf, edition.path, until))
    return editions
