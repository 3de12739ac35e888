"""The request header by which the gate tells a page script who the visitor is."""

import secrets
from dataclasses import dataclass
from urllib.parse import quote, unquote

from xai_core.domain.user import Role

IDENTITY_HEADER = "x-xai-audit-identity"

# On a server without the gate, a client can send the header. It cannot know this value.
_PROCESS_SECRET = secrets.token_hex()


@dataclass(frozen=True)
class Identity:
    """An authenticated visitor.

    Attributes:
        user_name: The name for the review log. None under token access.
        role: The visitor's role. The token's holder is an administrator.
    """

    user_name: str | None = None
    role: Role = Role.ADMINISTRATOR


def encode_identity(identity: Identity) -> str:
    """Return the header value for `identity`. It is valid only within this process."""
    return f"{_PROCESS_SECRET}:{identity.role.name}:{quote(identity.user_name or '')}"


def decode_identity(header_value: str | None) -> Identity | None:
    """Return the identity in `header_value`, or None unless this process encoded it."""
    secret, _, payload = (header_value or "").partition(":")
    if not secrets.compare_digest(secret.encode(), _PROCESS_SECRET.encode()):
        return None
    role_name, _, user_name = payload.partition(":")
    return Identity(unquote(user_name) or None, Role[role_name])
