"""The middleware in front of every route: pages, the WebSocket, uploads, downloads and metrics."""

import asyncio
from contextlib import suppress
from typing import Protocol

from starlette import status
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xai_core.access.identity import IDENTITY_HEADER, Identity, encode_identity
from xai_core.access.responses import render_page
from xai_core.access.sessions import Session, SessionStore

_HEALTH_PATH = "/_stcore/health"
_STATIC_PATH = "/static/"
_SECURITY_HEADERS = {"X-Frame-Options": "SAMEORIGIN", "Referrer-Policy": "same-origin"}
_CLOSE_MESSAGE = {"type": "websocket.close", "code": status.WS_1008_POLICY_VIOLATION}


class AccessPolicy(Protocol):
    """How a visitor obtains a session."""

    sessions: SessionStore

    def get_origin(self, connection: HTTPConnection) -> str | None:
        """Return the dashboard's origin, or None if `connection` requires a login to be set up."""

    def get_handler(self, connection: HTTPConnection, origin: str) -> ASGIApp | None:
        """Return the handler for `connection` if it is an authentication request to `origin`."""

    def render_prompt(self, connection: HTTPConnection) -> Response:
        """Return the page that tells the visitor on `connection` how to authenticate."""


class AccessGate:
    """Passes to `app` only the health check, and same-origin requests with a session of `policy`.

    `base_path` is the URL prefix of every route: empty, or with a leading slash.
    """

    def __init__(self, app: ASGIApp, policy: AccessPolicy, base_path: str = "") -> None:
        self._app = app
        self._policy = policy
        self._base_path = base_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_http = scope["type"] == "http"
        if scope["type"] == "lifespan" or (
            is_http and scope["path"] == self._base_path + _HEALTH_PATH
        ):
            await self._app(scope, receive, send)
            return
        match self._authenticate(HTTPConnection(scope)):
            case Session() as session if is_http:
                is_static = scope["path"].startswith(self._base_path + _STATIC_PATH)
                send = _add_security_headers(send, is_cacheable=is_static)
                await self._app(_attach_identity(scope, session), receive, send)
            case Session() as session:
                socket = _SessionSocket(session, receive, send)
                await self._app(_attach_identity(scope, session), socket.receive, socket.send)
            case handler if is_http:
                await handler(scope, receive, _add_security_headers(send, is_cacheable=False))
            case _:
                await send(_CLOSE_MESSAGE)

    def _authenticate(self, connection: HTTPConnection) -> Session | ASGIApp:
        """Return the session of `connection`, or else what responds in place of the dashboard."""
        origin = self._policy.get_origin(connection)
        if origin is None:
            return render_page("login_required", status.HTTP_403_FORBIDDEN)
        if _is_cross_origin(connection, origin):
            message = f"Requests are accepted only from pages of {origin}."
            return PlainTextResponse(message, status.HTTP_403_FORBIDDEN)
        return (
            self._policy.get_handler(connection, origin)
            or self._policy.sessions.get_session(connection, origin)
            or self._policy.render_prompt(connection)
        )


class _SessionSocket:
    """A WebSocket's ASGI channels. They close, and carry no more data, when `session` ends."""

    def __init__(self, session: Session, receive: Receive, send: Send) -> None:
        self._session = session
        self._receive = receive
        self._send = send

    async def receive(self) -> Message:
        message = asyncio.ensure_future(self._receive())
        session_end = asyncio.ensure_future(self._session.wait_until_ended())
        try:
            await asyncio.wait([message, session_end], return_when=asyncio.FIRST_COMPLETED)
        finally:
            message.cancel()
            session_end.cancel()
        if self._session.is_active:
            return message.result()
        with suppress(OSError):  # the client has disconnected already
            await self._send(_CLOSE_MESSAGE)
        return _CLOSE_MESSAGE | {"type": "websocket.disconnect"}

    async def send(self, message: Message) -> None:
        if self._session.is_active:
            await self._send(message)


def _is_cross_origin(connection: HTTPConnection, origin: str) -> bool:
    """SameSite ignores ports, so a page on another port of this host does send the cookie."""
    headers = connection.headers
    if connection.scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document":
        return False  # a followed link, whose response the other page cannot read
    if "origin" in headers:
        return headers["origin"] != origin
    return headers.get("sec-fetch-site") in ("same-site", "cross-site")


def _attach_identity(scope: Scope, session: Session) -> Scope:
    scope = dict(scope, headers=list(scope["headers"]))
    headers = MutableHeaders(scope=scope)
    headers[IDENTITY_HEADER] = encode_identity(Identity(session.user_name, session.role))
    # The origin is verified. Where a proxy rewrites Host, Streamlit's own origin check would
    # request this machine's public IP address from an external service.
    del headers["origin"]
    return scope


def _add_security_headers(send: Send, *, is_cacheable: bool) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_SECURITY_HEADERS)
            if not is_cacheable:  # keeps downloads out of the browser's and a proxy's disk cache
                headers["Cache-Control"] = "no-store"
        await send(message)

    return send_with_headers
