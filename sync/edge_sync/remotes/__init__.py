"""The three remotes, and choosing one by its address."""

import re
from pathlib import Path

from edge_sync.errors import SyncError
from edge_sync.remotes.folder import FolderRemote
from edge_sync.remotes.https import BaseRemote
from edge_sync.remotes.remote import Remote


def remote_at(address: str, home: Path) -> Remote:
    scheme = match[1].lower() if (match := re.match(r"([A-Za-z][\w+.-]+)://", address)) else ""
    if scheme == "https":
        return BaseRemote(address, home)
    if scheme == "s3":
        from edge_sync.remotes.s3 import S3Remote

        return S3Remote(address)
    if scheme or not address.strip() or "\0" in address:
        raise SyncError(f"{address!r} is not a remote. Name a folder, a base (https://...) or a bucket (s3://...).")
    folder = Path(address).expanduser().resolve()
    if folder == home.resolve():
        raise SyncError(f"{folder} is this device's home. Name another folder.")
    return FolderRemote(folder)
