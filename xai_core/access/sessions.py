"""Server-side sessions. A cookie holds only a random ID, so the server can revoke it."""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection
from starlette.responses import Response

from xai_core.domain.user import Role


@dataclass(frozen=True, kw_only=True)
class Session:
    """One browser's authentication, shared by all of its tabs.

    Attributes:
        user_name: The name for the review log. None under token access.
        role: The user's role. The token's holder is an administrator.
        id_token: The provider's ID token, which its logout endpoint requires.
        expires_at: A Unix time. None lasts until the server stops.
    """

    user_name: str | None = None
    role: Role = Role.ADMINISTRATOR
    id_token: str | None = field(default=None, repr=False)
    expires_at: float | None = None
    _revoked: asyncio.Event = field(default_factory=asyncio.Event, init=False)

    @property
    def is_active(self) -> bool:
        is_expired = self.expires_at is not None and time.time() >= self.expires_at
        return not (is_expired or self._revoked.is_set())

    def revoke(self) -> None:
        """End the session, and wake every `wait_until_ended` call."""
        self._revoked.set()

    async def wait_until_ended(self) -> None:
        """Return once the session is revoked or expired."""
        while self.is_active:
            timeout = None if self.expires_at is None else self.expires_at - time.time()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._revoked.wait(), timeout)


class SessionStore:
    """The sessions of one server process. Only the event loop's thread may use it."""

    def __init__(self) -> None:
        self._sessions: dict[str, Session] = {}

    def get_session(self, connection: HTTPConnection, origin: str) -> Session | None:
        """Return the active session that `connection`'s cookie for `origin` names, if any."""
        session = self._sessions.get(connection.cookies.get(get_cookie_name(origin), ""))
        return session if session and session.is_active else None

    def add_session(self, session: Session, response: Response, origin: str) -> None:
        """Store `session`, and set its cookie for `origin` on `response`."""
        self._sessions = {key: value for key, value in self._sessions.items() if value.is_active}
        session_id = secrets.token_urlsafe()
        self._sessions[session_id] = session
        response.set_cookie(
            get_cookie_name(origin),
            session_id,
            secure=is_https(origin),
            httponly=True,
            samesite="lax",  # "strict" would omit it after a link from a report or the provider
        )

    def revoke_user_sessions(self, user_name: str | None) -> None:
        """Revoke every session of `user_name`, in every browser."""
        for session in self._sessions.values():
            if session.user_name == user_name:
                session.revoke()


def is_https(origin: str) -> bool:
    """Return whether the scheme of `origin` is HTTPS."""
    return origin.startswith("https://")


def get_cookie_name(origin: str, purpose: str = "session") -> str:
    """Return the name of the cookie for `purpose` at `origin`.

    Browsers share cookies among a host's ports. The port in the name keeps two dashboards from
    overwriting each other's. The `__Host-` prefix keeps a sibling subdomain from setting it.
    """
    port = origin.rpartition(":")[2]
    name = f"xai-audit-{purpose}-{port}" if port.isdecimal() else f"xai-audit-{purpose}"
    return f"__Host-{name}" if is_https(origin) else name
