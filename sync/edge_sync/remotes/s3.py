"""An S3 bucket as a remote. The usual AWS_ variables give the endpoint and keys."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from edge_sync import objects
from edge_sync.errors import SyncError, Unreachable
from edge_sync.remotes.remote import PlainRemote

try:
    import obstore
    from obstore import exceptions
    from obstore.store import S3Store
except ImportError as missing:
    raise SyncError("Syncing with S3 needs an extra: pip install 'edge-copilot[s3]'") from missing

READS_AT_ONCE = 16
NAMES_A_REQUEST = 1000
ROLE_VARIABLE = "EDGE_COPILOT_S3_USE_ROLE"
_ADDRESS = re.compile(r"s3://([a-z0-9][a-z0-9._-]{1,62})((?:/[\w=+-][\w.=+-]*)*)/?", re.IGNORECASE | re.ASCII)


def settings_from_environment() -> dict[str, Any]:
    found = {
        "access_key_id": os.environ.get("AWS_ACCESS_KEY_ID"),
        "secret_access_key": os.environ.get("AWS_SECRET_ACCESS_KEY"),
        "endpoint": next(
            filter(None, map(os.environ.get, ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"))), None
        ),
    }
    # Given no keys, obstore would ask the network for a cloud machine's metadata service.
    if not (found["access_key_id"] and found["secret_access_key"]) and os.environ.get(ROLE_VARIABLE) != "1":
        raise SyncError(
            "S3 needs keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. "
            f"To use a cloud machine's own role instead, set {ROLE_VARIABLE}=1."
        )
    if found["endpoint"] and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", found["endpoint"], re.ASCII):
        raise SyncError(f"The S3 endpoint {found['endpoint']!r} is not an address such as https://HOST:PORT.")
    return {name: value for name, value in found.items() if value}


class S3Remote(PlainRemote):
    def __init__(self, address: str) -> None:
        if not (match := _ADDRESS.fullmatch(address)):
            raise SyncError(f"{address!r} is not a bucket's address. Write it as s3://BUCKET or s3://BUCKET/FOLDER.")
        super().__init__(f"s3://{match[1]}{match[2]}")
        settings = settings_from_environment()
        self._counting = threading.Lock()
        with self._explained():
            self.store = S3Store(
                match[1],
                prefix=match[2].strip("/") or None,
                client_options={
                    "allow_http": settings.get("endpoint", "").startswith("http://"),
                    "connect_timeout": "10s",
                    "timeout": "300s",
                },
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=20)},
                **settings,
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.BaseError, OSError) as error:
            said = str(error).partition("\n\nDebug source")[0]
            code = match[1] if (match := re.search(r"<Code>(\w+)</Code>", said)) else ""
            if code == "RequestTimeTooSkewed":
                raise SyncError(f"{self.address} refused this device's clock. Check the date and time.") from error
            if code == "NoSuchBucket":
                raise SyncError(f"The bucket of {self.address} does not exist. Create it first.") from error
            if "403 Forbidden" in said or "401 Unauthorized" in said:
                raise SyncError(f"{self.address} refused these keys ({code or 'access denied'}).") from error
            reason = code or " ".join(said.rpartition(" - ")[2].split())[:200]
            raise Unreachable(f"{self.address} failed ({reason}). What was not sent is still waiting.") from error

    def count(self, sent: int = 0, received: int = 0) -> None:
        with self._counting:
            super().count(sent, received)

    def start(self) -> None:
        self.count()
        with self._explained():
            listing = obstore.list_with_delimiter(self.store)
        names = {item["path"] for item in listing["objects"]} | set(listing["common_prefixes"])
        if others := names - {"", objects.MARKER, objects.JOURNAL, objects.SEGMENTS, objects.BLOBS}:
            raise SyncError(
                f"{self.address} is not a remote, and not empty: it holds {min(others)}. "
                f"Name an unused folder in it, such as {self.address}/sync."
            )
        if self.create(objects.MARKER, self.marker()) and self.create(objects.MARKER, self.marker()):
            with self._explained():
                obstore.delete(self.store, objects.MARKER)
            raise SyncError(f"{self.address} ignores conditional writes (If-None-Match), which sync depends on.")

    def names(self, folder: str, after: str = "") -> list[str]:
        with self._explained():
            keys = [item["path"] for item in obstore.list(self.store, folder, offset=after or None).collect()]
        self.requests += len(keys) // NAMES_A_REQUEST
        self.count(received=sum(map(len, keys)))
        return keys

    def read(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
        with ThreadPoolExecutor(READS_AT_ONCE) as pool:
            for start in range(0, len(keys), READS_AT_ONCE):
                some = keys[start : start + READS_AT_ONCE]
                yield from zip(some, pool.map(self._read, some), strict=True)

    def _read(self, key: str) -> bytes | None:
        with self._explained():
            try:
                found = obstore.get(self.store, key)
                data = bytes(found.bytes()) if found.meta["size"] <= objects.MAX_OBJECT_BYTES else b""
            except FileNotFoundError:
                data = None
        self.count(received=len(data or b""))
        return data

    def exists(self, key: str) -> bool:
        self.count()
        with self._explained():
            try:
                return bool(obstore.head(self.store, key))
            except FileNotFoundError:
                return False

    def write(self, key: str, data: bytes) -> None:
        self.count(sent=len(data))
        with self._explained():
            obstore.put(self.store, key, data, use_multipart=False)

    def create(self, key: str, data: bytes) -> bool:
        self.count(sent=len(data))
        with self._explained():
            try:
                obstore.put(self.store, key, data, mode="create")
            except (exceptions.AlreadyExistsError, exceptions.PreconditionError):
                return False
        return True
