"""A stand-in application behind the access gate, login settings, and a mock provider."""

import re
from contextlib import contextmanager
from operator import attrgetter

import oidc_provider_mock
from authlib.oauth2 import OAuth2Request
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient

from xai_core.access.gate import AccessGate
from xai_core.access.identity import IDENTITY_HEADER, decode_identity

ENTRA_SUBJECT = "AAAAAAAAAAAAAAAAAAAAAk3x_Jq7-TestSubject0001"
PROVIDER_USERS = {
    "listed": {"email": "listed@example.org", "email_verified": True},
    "second": {"email": "second@example.org", "email_verified": True},
    "unlisted": {"email": "unlisted@example.org", "email_verified": True},
    # Microsoft Entra ID sends no `email_verified`, and a different subject to each application.
    ENTRA_SUBJECT: {
        "email": "listed@example.org",
        "preferred_username": "listed@example.org",
        "oid": "00000000-0000-0000-0000-000000000001",
        "tid": "00000000-0000-0000-0000-000000000002",
        "ver": "2.0",
    },
}
LOGIN_FILE_TEMPLATE = """[auth]
redirect_uri = "{url}/oauth2callback"
cookie_secret = "0123456789abcdef0123456789abcdef"
client_id = "xai-audit"
client_secret = "secret"
server_metadata_url = "{provider_url}/.well-known/openid-configuration"

[xai_audit]
allowed_users = ["listed@example.org", "second@example.org"]
"""

# oidc-provider-mock 0.4 reads these from the request. Authlib 1.10 has them only on its `payload`.
for name in ("data", "redirect_uri", "scope"):
    if not hasattr(OAuth2Request, name):
        setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")))


@contextmanager
def run_provider(**options):
    """Yield the URL of a mock OpenID Connect provider that has `PROVIDER_USERS`."""
    users = [
        oidc_provider_mock.User(sub=subject, claims=claims)
        for subject, claims in PROVIDER_USERS.items()
    ]
    with oidc_provider_mock.run_server_in_thread(user_claims=users, **options) as server:
        server.app.after_request(_remove_stylesheets)
        yield f"http://127.0.0.1:{server.server_port}"


def _remove_stylesheets(response):
    """The provider's pages link to a stylesheet on an external host."""
    response.set_data(re.sub(rb"<link[^>]*>", b"", response.get_data()))
    return response


def create_gated_client(policy, url, *, client_host="127.0.0.1", base_path=""):
    """Return an in-process client at `url` for an application behind the gate with `policy`.

    Every HTTP route describes its request, and every WebSocket echoes.
    """

    async def describe_request(request):
        identity = decode_identity(request.headers.get(IDENTITY_HEADER))
        return JSONResponse(
            {
                "user_name": identity and identity.user_name,
                "role": identity and identity.role.display_name,
                "origin": request.headers.get("origin"),
            }
        )

    async def echo_messages(websocket):
        await websocket.accept()
        async for text in websocket.iter_text():
            await websocket.send_text(text)

    app = Starlette(
        routes=[
            Route("/{path:path}", describe_request, methods=["GET", "PUT"]),
            WebSocketRoute("/{path:path}", echo_messages),
        ],
        middleware=[Middleware(AccessGate, policy=policy, base_path=base_path)],
    )
    return TestClient(app, url, client=(client_host, 50000), follow_redirects=False)
