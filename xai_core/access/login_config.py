"""The login file: an OpenID Connect client, and the users of each role."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

from xai_core.access.addresses import parse_origin
from xai_core.domain.user import Role, User
from xai_core.errors import InputError

USERS_TABLE = "xai_audit"
CALLBACK_PATH = "/oauth2callback"

_SUBJECT_PREFIX = "sub:"

type _NonEmptyString = Annotated[str, msgspec.Meta(min_length=1)]


class ClientConfig(msgspec.Struct, frozen=True, kw_only=True):
    """The [auth] table. `client_kwargs` overrides the request's `scope` or `prompt`."""

    redirect_uri: str
    cookie_secret: Annotated[str, msgspec.Meta(min_length=32)]
    client_id: _NonEmptyString
    client_secret: _NonEmptyString
    server_metadata_url: str
    client_kwargs: dict[str, str] = {}

    def __post_init__(self) -> None:
        for name in ("redirect_uri", "server_metadata_url"):
            if parse_origin(url := getattr(self, name)) is None:
                raise ValueError(f"{name} must be an absolute HTTP or HTTPS URL; got {url!r}")
        if not urlsplit(self.redirect_uri).path.endswith(CALLBACK_PATH):
            raise ValueError(f"redirect_uri must end in {CALLBACK_PATH}; got {self.redirect_uri!r}")


class UsersConfig(msgspec.Struct, frozen=True):
    """The [xai_audit] table: email addresses and subjects. `allowed_users` are administrators."""

    allowed_users: list[_NonEmptyString] = []
    reviewers: list[_NonEmptyString] = []
    adjudicators: list[_NonEmptyString] = []
    administrators: list[_NonEmptyString] = []

    def __post_init__(self) -> None:
        if not self.get_roles():
            raise ValueError(
                "reviewers, adjudicators, administrators or allowed_users must list a user"
            )

    def get_roles(self) -> dict[str, Role]:
        """Return the highest role of each entry. Email addresses are in lower case."""
        entries_by_ascending_role = {
            Role.REVIEWER: self.reviewers,
            Role.ADJUDICATOR: self.adjudicators,
            Role.ADMINISTRATOR: [*self.administrators, *self.allowed_users],
        }
        return {
            entry if entry.startswith(_SUBJECT_PREFIX) else entry.lower(): role
            for role, entries in entries_by_ascending_role.items()
            for entry in entries
        }


class LoginConfig(msgspec.Struct, frozen=True):
    """The validated content of a login file."""

    auth: ClientConfig
    users: UsersConfig = msgspec.field(name=USERS_TABLE)

    def find_user(self, claims: Mapping[str, Any]) -> User | None:
        """Return the user with these ID token `claims`, or None if no list has that user.

        Some providers let users enter any email address, so only a verified one is matched. A user
        who is listed by address and by subject is named by the address, and has the higher role.
        """
        roles = self.users.get_roles()
        email = str(claims.get("email") or "").lower()
        is_verified = claims.get("email_verified") in (True, "true")
        is_address = "@" in email and not email.startswith(_SUBJECT_PREFIX)
        names = [email] if is_verified and is_address else []
        names = [name for name in (*names, format_subject(claims)) if name in roles]
        return User(names[0], max(roles[name] for name in names)) if names else None

    def list_user_names(self) -> list[str]:
        """Return the review log's name for each listed user, sorted."""
        return sorted(self.users.get_roles())


def format_subject(claims: Mapping[str, Any]) -> str:
    """Return the list entry for the subject in `claims`. No email address equals it."""
    return f"{_SUBJECT_PREFIX}{claims.get('sub')}"


def parse_login_config(tables: Mapping[str, Any], source: str) -> LoginConfig:
    """Validate the TOML `tables`. An InputError names `source` and the invalid key."""
    try:
        return msgspec.convert(tables, LoginConfig)
    except msgspec.ValidationError as error:
        raise InputError(f"The login settings in {source} are invalid: {error}.") from error


def load_login_config(path: Path) -> LoginConfig:
    """Read and validate the login file at `path`, or raise InputError."""
    try:
        tables = tomllib.loads(path.read_text("utf-8"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"The login settings in {path} cannot be read: {error}.") from error
    return parse_login_config(tables, str(path))
