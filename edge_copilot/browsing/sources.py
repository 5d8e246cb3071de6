"""What a citation points at, and all that is on file for an asset."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from edge_copilot.documents.outline import PROTOCOL, Document, read_document
from edge_copilot.errors import InputError
from edge_copilot.field.forms import sheet_of
from edge_copilot.field.lookup import find_thing, stored
from edge_copilot.field.photos import photos_in
from edge_copilot.field.values import shown
from edge_copilot.query.session import Session
from edge_copilot.store.blobs import blob_path
from edge_copilot.store.database import quoted
from edge_copilot.store.journal import thing
from edge_copilot.store.log import DOCUMENT, RECORD
from edge_copilot.store.rows import BadRecord, column_name, dig

_MOST_VALUES = 2000


@dataclass(frozen=True)
class RecordView:
    id: str
    noun: str
    values: list[tuple[str, str]]
    asset: str = ""
    photos: list[Path] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    # Whether it is a dated record of an asset, which rules can follow from.
    has_steps: bool = False


@dataclass(frozen=True)
class DocumentView:
    # Newest first. An answer about the past may rest on an earlier one.
    editions: list[tuple[Document, int]]


def open_source(session: Session, citation: str) -> RecordView | DocumentView:
    """A document comes with the place of the cited section in each edition that has it."""
    name, marked, label = citation.partition(" §")
    if not marked:
        try:
            return _record(session, citation)
        except InputError:
            if not _documents(session, name):
                raise
    editions = []
    for document in _documents(session, name):
        # A statement's citation is its section's, and then perhaps its protocol.
        wanted = {citation, f"{name} §{PROTOCOL.sub('', label).strip()}"} if marked else {document.name}
        places = [index for index, section in enumerate(document.sections) if section.citation in wanted]
        editions += [(document, index) for index in places[:1]]
    if not editions:
        raise InputError(f"{citation[:80]} is not on this device now. Its document may have been revised.")
    return DocumentView(editions)


def _documents(session: Session, name: str) -> list[Document]:
    if binding := [e.document for e in session.book.editions if name in (e.document.name, e.path)]:
        return binding
    rows = session.store.db.execute("SELECT path, name FROM documents WHERE ?1 IN (name, path)", (name,)).fetchall()
    items = [(str(own), thing(session.store.log, DOCUMENT, str(path))) for path, own in rows]
    return [read_document(own, item.current.content or "") for own, item in items if item]


def _record(session: Session, key: str) -> RecordView:
    store, pack = session.store, session.pack
    item = find_thing(store, key)
    if item.current.kind != RECORD:
        said = item.last_content | {name: item.meta.get(name) for name in ("author", "at", "reason")}
        values = [(name, str(value)) for name, value in said.items() if value not in (None, "")]
        return RecordView(item.id, item.current.kind.replace("_", " "), values)
    record = stored(store, item)
    sheet, content, values = record.sheet, record.values(), []
    for column in sheet.source.columns:
        try:
            value, original = dig(content, column), dig(item.content, column)
        except BadRecord:
            continue
        if value in (None, "") or column == sheet.source.key:
            continue
        slot = sheet.slots.get(column)
        text = shown(pack, slot, value) if slot else value if isinstance(value, str) else json.dumps(value)
        if slot and (name := session.name_of(slot.field.link, str(value))) != str(value):
            text = f"{name} ({value})"
        if value != original:
            text += f" (corrected from {original})"
        values.append((slot.title if slot else column.replace("_", " "), text))
    asset = item.id if sheet.source.name == pack.assets.source else str(content.get(sheet.asset) or "")
    files = [value for value in content.values() if isinstance(value, str) and value.endswith(".md")]
    documents = [path for path in asset_documents(session, asset) if any(path.endswith(f"/{f}") for f in files)]
    photos = [blob_path(store.home, digest) for digest in photos_in(sheet, content).values()]
    return RecordView(
        item.id, sheet.topic.noun, values, asset, photos, documents, bool(sheet.asset and sheet.source.time)
    )


def asset_documents(session: Session, asset: str) -> list[str]:
    sql = "SELECT path FROM documents WHERE instr(path, '/' || ? || '/') ORDER BY path DESC"
    return [str(path) for (path,) in session.store.db.execute(sql, (asset,))]


def asset_topics(session: Session) -> list[str]:
    """The topics that make up an asset's history."""
    pack = session.pack
    sheets = [sheet_of(pack, name) for name in pack.sources]
    return [s.topic.name for s in sheets if s.topic.dated and pack.assets.field in s.topic.fields]


def asset_photos(session: Session, asset: str) -> list[tuple[str, Path]]:
    """Each photo after its record's id, newest first within each kind of record."""
    found = []
    for sheet in (sheet_of(session.pack, name) for name in session.pack.forms):
        if not (sheet.asset and sheet.source.time):
            continue
        key, link, time = (quoted(column_name(c)) for c in (sheet.source.key, sheet.asset, sheet.source.time))
        sql = f"SELECT {key} FROM source_{sheet.source.name} WHERE {link} = :asset ORDER BY {time} DESC"
        for (record,) in session.fetch(sql, {"asset": asset}):
            item = thing(session.store.log, sheet.source.name, record)
            digests = photos_in(sheet, item.content).values() if item else ()
            found += [(str(record), blob_path(session.store.home, digest)) for digest in digests]
    return found


def values_on_record(session: Session, topic: str, name: str) -> list[str]:
    """A field's values, the commonest first."""
    column = quoted(name)
    sql = f"SELECT {column} FROM {quoted(topic)} WHERE {column} NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
    return [str(value) for (value,) in session.fetch(f"{sql} LIMIT {_MOST_VALUES}")]
