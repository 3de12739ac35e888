"""Access for one user on this machine, by a secret token."""

import secrets
from urllib.parse import quote, urlencode, urlsplit

from starlette import status
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp

from xai_core.access.addresses import is_loopback, parse_origin
from xai_core.access.responses import render_page
from xai_core.access.sessions import Session, SessionStore

TOKEN_PARAMETER = "token"

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class TokenPolicy:
    """Exchanges `token` for a session. Connections from elsewhere than loopback are refused.

    The token and the sessions last for one process. An open tab keeps sending its cookie after the
    server stops, to whichever program binds the port next, so it must be invalid by then.
    """

    def __init__(self) -> None:
        self.token = secrets.token_hex(24)
        self.sessions = SessionStore()

    def get_origin(self, connection: HTTPConnection) -> str | None:
        """Return the origin that `connection` requests, if it is direct and on loopback."""
        headers = connection.headers
        scheme = "https" if connection.scope["scheme"] in ("https", "wss") else "http"
        origin = parse_origin(f"{scheme}://{headers.get('host', '')}")
        is_local = (
            origin is not None
            and is_loopback(urlsplit(origin).hostname)
            and connection.client is not None
            and is_loopback(connection.client.host)
            and not any(name in headers for name in _PROXY_HEADERS)
        )
        return origin if is_local else None

    def get_handler(self, connection: HTTPConnection, origin: str) -> ASGIApp | None:
        """If the URL of `connection` has a token, return a redirect to it at `origin` without."""
        if TOKEN_PARAMETER not in connection.query_params:
            return None
        query = urlencode(_get_other_parameters(connection))
        url = origin + quote(connection.scope["path"]) + (f"?{query}" if query else "")
        response = RedirectResponse(url, status.HTTP_303_SEE_OTHER)
        if self.sessions.get_session(connection, origin):
            return response
        # The prompt's field accepts the whole printed URL as well as the token.
        token = connection.query_params[TOKEN_PARAMETER].rpartition("=")[2].strip()
        if not secrets.compare_digest(token.encode(), self.token.encode()):
            return self.render_prompt(connection)
        self.sessions.add_session(Session(), response, origin)
        return response

    def render_prompt(self, connection: HTTPConnection) -> Response:
        """Return a form that requests the URL of `connection` again, with a token."""
        return render_page(
            "token_prompt",
            status.HTTP_401_UNAUTHORIZED,
            parameters=_get_other_parameters(connection),
            is_token_invalid=TOKEN_PARAMETER in connection.query_params,
        )


def _get_other_parameters(connection: HTTPConnection) -> list[tuple[str, str]]:
    parameters = connection.query_params.multi_items()
    return [(name, value) for name, value in parameters if name != TOKEN_PARAMETER]
