"""Checks every request before Streamlit sees it, and tells browsers where a page may fetch from."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from dashboard.access.gate import Gate
from dashboard.access.sign_in import LOOPBACK

BASE_MAP_HOSTS = "https://basemaps.cartocdn.com https://*.basemaps.cartocdn.com"
SERVICES = ("/media/", "/_stcore/")
"""Downloads, uploads and Streamlit's other services. Every other path gives only its own scripts and styles."""
NEEDED_TO_SIGN_IN = ("/_stcore/health", "/_stcore/host-config", "/_stcore/stream")


@dataclass(frozen=True)
class Door:
    """Streamlit would check only its WebSocket, and would ask the internet for this machine's address to do it."""

    app: ASGIApp
    public_origin: str | None
    gate: Gate | None
    has_base_map: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._policy)
            await send(message)

        if scope["type"] == "lifespan" or not (objection := self._objection(HTTPConnection(scope))):
            await self.app(scope, receive, send_with_policy)
        else:
            refusal = PlainTextResponse(objection, 403) if scope["type"] == "http" else WebSocketClose()
            await refusal(scope, receive, send)

    def _objection(self, request: HTTPConnection) -> str | None:
        host, origin, path = request.headers.get("host", ""), request.headers.get("origin"), request.scope["path"]
        if _name_in(host) not in {*LOOPBACK, urlsplit(self.public_origin or "").hostname}:
            return "Faregate does not answer under this name. To serve a team, start it with --sign-in."
        if origin not in (None, self.public_origin, f"http://{host}", f"https://{host}"):
            return "Faregate does not answer other sites' pages."
        needs_sign_in = path.startswith(SERVICES) and path not in NEEDED_TO_SIGN_IN
        if self.gate and needs_sign_in and not self.gate.has_admitted(request.cookies):
            return "Sign in to Faregate first."
        return None

    @property
    def _policy(self) -> dict[str, str]:
        # Plotly and deck.gl need inline styles, and compile code as they run.
        sources = f"'self' data: blob: 'unsafe-inline' 'unsafe-eval' {BASE_MAP_HOSTS * self.has_base_map}"
        return {
            "Content-Security-Policy": f"default-src {sources.strip()}; frame-ancestors 'self'",
            "Referrer-Policy": "strict-origin",
            "X-Content-Type-Options": "nosniff",
        }


def _name_in(host: str) -> str:
    """`::1` in `[::1]:8501`."""
    return re.sub(r":\d+$", "", host).strip("[]").lower()
