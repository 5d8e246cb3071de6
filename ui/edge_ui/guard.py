"""Flet's web server has no login and no check of origin. This stands in front of it."""

import secrets
from urllib.parse import parse_qs

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edge_ui.words import Words

say = Words("frame")
HOST = "127.0.0.1"
_REFUSAL = say("wrong_address")


def _same(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode())


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._host = app, f"{HOST}:{port}"
        self._token, self._pass = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        # Cookies are shared between ports, and two homes may be open at once.
        self._cookie = f"edge-copilot-{port}"
        self.url = f"http://{self._host}/?token={self._token}"
        # Even with no_cdn the page asks a CDN for a script and for fonts. The policy stops that.
        policy = (
            "default-src 'self' blob: data: 'unsafe-inline' 'wasm-unsafe-eval'; "
            f"connect-src 'self' blob: data: ws://{self._host}; frame-ancestors 'none'"
        )
        self._headers = [(b"content-security-policy", policy.encode()), (b"referrer-policy", b"same-origin")]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *self._headers]}
            await send(message)

        request, is_socket, own = HTTPConnection(scope), scope["type"] == "websocket", f"http://{self._host}"
        # The host is checked because a web page can point a name of its own at this address.
        local = request.headers.get("host") == self._host
        local = local and request.headers.get("origin", None if is_socket else own) == own
        token = parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0]
        if local and not is_socket and _same(token, self._token):
            response = RedirectResponse("/", 303, {"cache-control": "no-store"})
            response.set_cookie(self._cookie, self._pass, httponly=True, samesite="strict")
            await response(scope, receive, send_with_policy)
        elif local and _same(request.cookies.get(self._cookie, ""), self._pass):
            await self._app(scope, receive, send_with_policy)
        elif is_socket:
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send_with_policy)
