"""A base at work: serving devices, watching its inbox, and keeping its own home up to date."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from edge_copilot.errors import CopilotError
from edge_copilot.store.shared import Store
from edge_sync.base.inbox import Inbox
from edge_sync.base.server import Server
from edge_sync.base.service import Service
from edge_sync.base.station import Station
from edge_sync.device import locked

POLL_SECONDS, LONGEST_POLL_SECONDS = 0.5, 5
# The base's home is synced this often even when nothing has happened, so that its answers do not call it stale.
REFRESH_SECONDS = 3600


@contextmanager
def serving(station: Station, host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
    """Serve devices in the background. Yields the address to give them."""
    with locked(station.folder / "serving.lock", 0, "Another base"), Server(Service(station), host, port) as server:
        name = socket.gethostname() if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
        address = f"https://{name}:{server.server_address[1]}"
        station.registry.set_address(address)
        thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.shutdown()
            thread.join()


def tend(station: Station, inbox: Inbox, tell: Callable[[str], None], stop: threading.Event) -> None:
    """Import from the inbox and sync the base's own home, until `stop` is set. A fault is told once, and outlived."""
    told: set[str] = set()
    absorbed, top, wait = None, 0, 0.0
    with closing(Store(station.home)) as store:
        while not stop.wait(wait):
            faults: set[str] = set()
            started = time.monotonic()
            try:
                inbox.poll()
            except CopilotError as error:
                faults.add(str(error))
            # A large inbox is looked at less often.
            wait = max(POLL_SECONDS, min(5 * (time.monotonic() - started), LONGEST_POLL_SECONDS))
            try:
                top = max(station.objects.notes_from(top), default=0)
                if (state := (top, store.generation, started // REFRESH_SECONDS)) != absorbed:
                    faults.update(station.absorb().warnings)
                    absorbed = state
            except CopilotError as error:
                faults.add(str(error))
            for fault in faults - told:
                tell(fault)
            told = faults
