"""The base's HTTPS server: a thread for each connection, up to a limit."""

import socket
import socketserver
import sys
import threading
from collections import Counter
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from edge_copilot.errors import CopilotError, InputError
from edge_sync.base.service import Refusal, Service
from edge_sync.errors import SyncError
from edge_sync.files import is_full

MAX_CONNECTIONS = 400
# Until a connection has shown a token, it gets little time, and its address may have only so many like it.
STRANGER_SECONDS, MAX_STRANGERS_AN_ADDRESS = 15, 64
SILENCE_SECONDS = 60


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256
    # On Windows this option would let a second program take over the port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, service: Service, host: str, port: int) -> None:
        self.service = service
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._lock = threading.Lock()
        self._open: set[socket.socket] = set()
        self._strangers: Counter[str] = Counter()
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError, TypeError) as error:
            raise InputError(f"Cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}.") from error

    def finish_request(self, request: Any, client_address: Any) -> None:
        peer = client_address[0]
        with self._lock:
            if len(self._open) >= MAX_CONNECTIONS or self._strangers[peer] >= MAX_STRANGERS_AN_ADDRESS:
                return
            # The handshake is left to this connection's thread, where a slow one holds up nobody else.
            context = self.service.station.identity.context
            secured = context.wrap_socket(request, server_side=True, do_handshake_on_connect=False)
            self._open.add(secured)
            self._strangers[peer] += 1
        handler = _Handler(secured, client_address, self)
        with self._lock:
            self._open.discard(secured)
        if handler.is_stranger:
            self.no_longer_stranger(peer)
        secured.close()

    def no_longer_stranger(self, peer: str) -> None:
        with self._lock:
            self._strangers -= Counter([peer])

    def server_close(self) -> None:
        super().server_close()
        with self._lock:
            for connection in self._open:
                with suppress(OSError):
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = STRANGER_SECONDS
    disable_nagle_algorithm = True
    server: Server
    is_stranger = True

    def __init__(self, request: Any, client_address: Any, server: Server) -> None:
        try:
            super().__init__(request, client_address, server)
        except OSError:
            # Devices drop out of range all day.
            pass
        except Exception:
            server.handle_error(request, client_address)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _serve(self) -> None:
        try:
            self._send(HTTPStatus.OK, self._answer())
        except Refusal as refusal:
            self._send(refusal.status, str(refusal).encode())
        except CopilotError as error:
            print(f"edge-copilot: {error}", file=sys.stderr, flush=True)
            cause = error.__cause__
            if isinstance(cause, OSError) and is_full(cause):
                self._send(HTTPStatus.INSUFFICIENT_STORAGE, b"The base's disk is full. Your records are still waiting.")
            else:
                # Any other message may name the base's own paths.
                said = str(error) if type(error) is SyncError and cause is None else "The base cannot use its disk."
                self._send(HTTPStatus.SERVICE_UNAVAILABLE, said.encode())

    do_GET = do_POST = do_PUT = do_DELETE = _serve

    def _answer(self) -> bytes:
        service, peer = self.server.service, self.client_address[0]
        device, limit = service.admit(self.path, self.headers.get("Authorization", ""))
        if device and self.is_stranger:
            self.is_stranger = False
            self.server.no_longer_stranger(peer)
            self.connection.settimeout(SILENCE_SECONDS)
        length = self.headers.get("Content-Length", "0")
        if not (length.isascii() and length.isdigit() and len(length) < 12) or "Transfer-Encoding" in self.headers:
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "The request must give its length.")
        if int(length) > limit:
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The request is over the limit of {limit:,} bytes.")
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            raise ConnectionAbortedError
        return service.answer(self.command, self.path, body, device, peer)

    def _send(self, status: HTTPStatus, body: bytes) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", "application/octet-stream" if status == HTTPStatus.OK else "text/plain")
        self.send_header("Content-Length", str(len(body)))
        # After a refusal the body may be unread.
        if status != HTTPStatus.OK or self.is_stranger:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
