"""What an export holds besides records and documents: photos, and the changes that lie over the records."""

import shutil
from pathlib import Path

from edge_copilot.errors import InputError
from edge_copilot.field.desk import content_of
from edge_copilot.field.forms import sheet_of
from edge_copilot.field.lookup import CHANGES
from edge_copilot.field.photos import photos_in
from edge_copilot.store.blobs import blob_path
from edge_copilot.store.journal import thing, things
from edge_copilot.store.shared import Store

FORMAT = 1
CHANGES_FILE = "field-changes.jsonl"


def export_field_work(store: Store, folder: Path) -> None:
    lines = [
        content_of({"format": FORMAT, "kind": kind, "id": item.id, **item.content, **signed}) + "\n"
        for kind in CHANGES
        for item in things(store.log, kind)
        for signed in [{name: item.meta.get(name) for name in ("author", "at", "reason")}]
    ]
    sql = "SELECT DISTINCT collection, key FROM entries WHERE instr(meta, '\"blobs\"')"
    photos = {
        path: blob_path(store.home, digest)
        for source, key in store.db.execute(sql)
        if source in store.pack.sources and (item := thing(store.log, source, key))
        for path, digest in photos_in(sheet_of(store.pack, source), item.content).items()
    }
    try:
        # An earlier export to the same folder must not keep a change that has since been undone.
        if lines or (folder / CHANGES_FILE).exists():
            (folder / CHANGES_FILE).write_bytes("".join(lines).encode())
        # Records travel before photos, so some may not be here yet.
        for path, blob in photos.items():
            if blob.is_file():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(blob, folder / path)
    except OSError as error:
        raise InputError(f"{error.filename or folder} cannot be written: {error.strerror}.") from error
