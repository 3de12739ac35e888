"""The OpenID Connect client: the authorization code flow with PKCE, by Authlib."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from authlib.common.urls import add_params_to_uri
from authlib.integrations.starlette_client import OAuth, OAuthError
from joserfc.errors import JoseError
from starlette.requests import Request
from starlette.responses import Response

from xai_core.access.login_config import ClientConfig
from xai_core.errors import AuditError

_logger = logging.getLogger(__name__)

_CLOCK_SKEW_SECONDS = 60
_DEFAULT_CLIENT_KWARGS = {
    "scope": "openid email profile",
    "prompt": "select_account",
    "code_challenge_method": "S256",
    "timeout": 10,
}


class LoginError(AuditError):
    """The provider refused the login, or its response is invalid."""


class ProviderUnavailableError(AuditError):
    """The provider cannot be reached, or does not respond as an OpenID Connect provider."""


@dataclass(frozen=True)
class IdToken:
    """A verified ID token: its encoded form and its claims."""

    encoded: str
    claims: dict[str, Any]


class Provider:
    """The provider that `config` names. Requests need Starlette's SessionMiddleware."""

    def __init__(self, config: ClientConfig) -> None:
        self._config = config

    async def start_login(self, request: Request) -> Response:
        """Return the redirect to the provider, and store the flow's state in `request.session`."""
        with self._translate_errors():
            client = self._create_client()
            return await client.authorize_redirect(request, self._config.redirect_uri)

    async def finish_login(self, request: Request) -> IdToken:
        """Exchange the code in the callback `request` for an ID token, and verify it."""
        with self._translate_errors():
            client = self._create_client()
            tokens = await client.authorize_access_token(request, leeway=_CLOCK_SKEW_SECONDS)
        if "id_token" not in tokens or "userinfo" not in tokens:
            raise LoginError("The provider returned no ID token; the scope must include openid.")
        return IdToken(tokens["id_token"], dict(tokens["userinfo"]))

    async def get_logout_url(self, id_token: str | None) -> str | None:
        """Return the URL that ends the provider's session for `id_token`, if it offers one."""
        with self._translate_errors():
            metadata = await self._create_client().load_server_metadata()
        if not (endpoint := metadata.get("end_session_endpoint")):
            return None
        parameters = {
            "client_id": self._config.client_id,
            "id_token_hint": id_token,
            "post_logout_redirect_uri": self._config.redirect_uri,
        }
        return add_params_to_uri(endpoint, parameters)

    def _create_client(self) -> Any:
        """A client caches the metadata. A new one detects an outage before the redirect."""
        return OAuth().register(
            "provider",
            client_id=self._config.client_id,
            client_secret=self._config.client_secret,
            server_metadata_url=self._config.server_metadata_url,
            client_kwargs=_DEFAULT_CLIENT_KWARGS | self._config.client_kwargs,
        )

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (OAuthError, JoseError) as error:
            raise LoginError(str(error)) from error
        except Exception as error:  # Authlib selects its HTTP library, and so the types, at import
            url = self._config.server_metadata_url
            _logger.warning("The login provider at %s is unavailable: %r", url, error)
            raise ProviderUnavailableError(
                f"The login provider at {url} is unavailable."
            ) from error
