"""Access for listed users, by OpenID Connect login."""

import time
from contextlib import suppress
from urllib.parse import quote, urlencode, urlsplit

from starlette import status
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from xai_core.access.addresses import parse_origin
from xai_core.access.login_config import CALLBACK_PATH, LoginConfig, format_subject
from xai_core.access.provider import LoginError, Provider, ProviderUnavailableError
from xai_core.access.responses import render_page
from xai_core.access.sessions import Session, SessionStore, get_cookie_name, is_https

SESSION_LIFETIME_SECONDS = 8 * 3600
LOGIN_PATH = "/auth/login"
LOGOUT_PATH = "/auth/logout"

_LOGIN_TIMEOUT_SECONDS = 1800


class LoginPolicy:
    """Gives a session of `lifetime_seconds` to each user whom `config` allows.

    An ID token's `exp` is enforced at login. It does not shorten the session: it limits when the
    token may be presented, and many providers set it to a few minutes.
    """

    def __init__(
        self, config: LoginConfig, lifetime_seconds: float = SESSION_LIFETIME_SECONDS
    ) -> None:
        self.sessions = SessionStore()
        self._config = config
        self._lifetime_seconds = lifetime_seconds
        self._provider = Provider(config.auth)
        self._origin = str(parse_origin(config.auth.redirect_uri))
        self._base_path = urlsplit(config.auth.redirect_uri).path.removesuffix(CALLBACK_PATH)
        self.home_url = f"{self._origin}{self._base_path}/"

        routes = [
            Route(self._base_path + LOGIN_PATH, self._start_login),
            Route(self._base_path + CALLBACK_PATH, self._finish_login),
            Route(self._base_path + LOGOUT_PATH, self._log_out, methods=["POST"]),
        ]
        flow_cookie = Middleware(
            SessionMiddleware,
            secret_key=config.auth.cookie_secret,
            session_cookie=get_cookie_name(self._origin, "login"),
            max_age=_LOGIN_TIMEOUT_SECONDS,
            https_only=is_https(self._origin),
        )
        self._paths = {route.path for route in routes}
        self._app = Starlette(routes=routes, middleware=[flow_cookie])

    def get_origin(self, connection: HTTPConnection) -> str:
        """Return the origin of `redirect_uri`, whatever Host a proxy gives `connection`."""
        return self._origin

    def get_handler(self, connection: HTTPConnection, origin: str) -> ASGIApp | None:
        """Return the login application if `connection` requests one of its paths at `origin`."""
        return self._app if connection.scope["path"] in self._paths else None

    def render_prompt(self, connection: HTTPConnection) -> Response:
        """Return a page whose login link leads back to the URL of `connection`."""
        query = connection.scope["query_string"].decode("latin-1")
        next_path = quote(connection.scope["path"]) + (f"?{query}" if query else "")
        return self._render_page("login_prompt", status.HTTP_401_UNAUTHORIZED, next_path)

    async def _start_login(self, request: Request) -> Response:
        next_path = request.query_params.get("next", "")
        if not next_path.startswith("/"):  # anything else could extend the origin's host name
            next_path = f"{self._base_path}/"
        request.session["next"] = next_path
        try:
            return await self._provider.start_login(request)
        except (LoginError, ProviderUnavailableError) as error:
            return self._render_error(error, next_path)

    async def _finish_login(self, request: Request) -> Response:
        if not request.query_params.keys() & {"code", "error"}:  # the provider's logout ends here
            return RedirectResponse(self.home_url, status.HTTP_303_SEE_OTHER)
        next_path = request.session.pop("next", f"{self._base_path}/")
        try:
            id_token = await self._provider.finish_login(request)
        except (LoginError, ProviderUnavailableError) as error:
            return self._render_error(error, next_path)
        if previous_session := self.sessions.get_session(request, self._origin):
            previous_session.revoke()  # its open tabs would keep the previous user's name
        if (user := self._config.find_user(id_token.claims)) is None:
            return self._render_page(
                "no_access",
                status.HTTP_403_FORBIDDEN,
                next_path,
                subject=format_subject(id_token.claims),
                account=id_token.claims.get("email") or id_token.claims.get("preferred_username"),
            )
        response = RedirectResponse(self._origin + next_path, status.HTTP_303_SEE_OTHER)
        expires_at = time.time() + self._lifetime_seconds
        session = Session(
            user_name=user.name, role=user.role, id_token=id_token.encoded, expires_at=expires_at
        )
        self.sessions.add_session(session, response, self._origin)
        return response

    async def _log_out(self, request: Request) -> Response:
        logout_url = None
        if session := self.sessions.get_session(request, self._origin):
            self.sessions.revoke_user_sessions(session.user_name)
            with suppress(LoginError, ProviderUnavailableError):
                logout_url = await self._provider.get_logout_url(session.id_token)
        return RedirectResponse(logout_url or self.home_url, status.HTTP_303_SEE_OTHER)

    def _render_error(self, error: Exception, next_path: str) -> Response:
        if isinstance(error, ProviderUnavailableError):
            return self._render_page("provider_unavailable", status.HTTP_502_BAD_GATEWAY, next_path)
        return self._render_page(
            "login_failed", status.HTTP_401_UNAUTHORIZED, next_path, reason=str(error)
        )

    def _render_page(
        self, template_name: str, status_code: int, next_path: str, **context: object
    ) -> Response:
        login_url = f"{self._origin}{self._base_path}{LOGIN_PATH}?{urlencode({'next': next_path})}"
        return render_page(template_name, status_code, login_url=login_url, **context)
