import pytest

from xai_core.access.login_config import load_login_config, parse_login_config
from xai_core.domain.user import Role, User
from xai_core.errors import InputError

AUTH = {
    "redirect_uri": "https://audit.example.org/oauth2callback",
    "cookie_secret": "x" * 32,
    "client_id": "id",
    "client_secret": "secret",
    "server_metadata_url": "https://login.example.org/.well-known/openid-configuration",
}
USERS = {"allowed_users": ["Listed@example.org", "sub:123"]}


def make_tables(**auth_overrides):
    return {"auth": AUTH | auth_overrides, "xai_audit": USERS}


@pytest.mark.parametrize(
    ("claims", "expected_name"),
    [
        ({"sub": "1", "email": "listed@EXAMPLE.org", "email_verified": True}, "listed@example.org"),
        ({"sub": "1", "email": "listed@example.org", "email_verified": False}, None),
        ({"sub": "1", "email": "listed@example.org", "email_verified": "false"}, None),
        ({"sub": "1", "email": "listed@example.org"}, None),
        ({"sub": "1", "email": "other@example.org", "email_verified": True}, None),
        ({"sub": "123", "email": "listed@example.org"}, "sub:123"),
        ({"sub": "Listed@example.org"}, None),
        ({"sub": "1", "email": "sub:123", "email_verified": True}, None),
    ],
)
def test_find_user_requires_listed_subject_or_verified_email(claims, expected_name):
    user = parse_login_config(make_tables(), "login.toml").find_user(claims)
    assert (user and user.name) == expected_name


@pytest.mark.parametrize(
    ("users", "expected_role"),
    [
        ({"reviewers": ["A@example.org"]}, Role.REVIEWER),
        ({"adjudicators": ["a@example.org"], "reviewers": ["A@example.org"]}, Role.ADJUDICATOR),
        ({"administrators": ["a@example.org"], "allowed_users": []}, Role.ADMINISTRATOR),
        ({"allowed_users": ["a@example.org"], "reviewers": ["a@example.org"]}, Role.ADMINISTRATOR),
        ({"reviewers": ["a@example.org"], "adjudicators": ["sub:Id"]}, Role.ADJUDICATOR),
        ({"reviewers": ["a@example.org"], "adjudicators": ["sub:id"]}, Role.REVIEWER),
    ],
)
def test_find_user_listed_user_has_highest_role(users, expected_role):
    config = parse_login_config({"auth": AUTH, "xai_audit": users}, "login.toml")
    claims = {"sub": "Id", "email": "a@example.org", "email_verified": True}
    assert config.find_user(claims) == User("a@example.org", expected_role)


def test_list_user_names_several_lists_returns_each_log_name_once():
    users = {"reviewers": ["sub:Id", "B@example.org"], "allowed_users": ["b@example.org"]}
    config = parse_login_config({"auth": AUTH, "xai_audit": users}, "login.toml")
    assert config.list_user_names() == ["b@example.org", "sub:Id"]


@pytest.mark.parametrize(
    ("tables", "expected_message"),
    [
        ({"xai_audit": USERS}, "auth"),
        ({"auth": {}, "xai_audit": USERS}, "redirect_uri"),
        ({"auth": AUTH}, "xai_audit"),
        ({"auth": AUTH, "xai_audit": {}}, "allowed_users"),
        ({"auth": AUTH, "xai_audit": {"allowed_users": []}}, "allowed_users"),
        ({"auth": AUTH, "xai_audit": {"allowed_users": "a@example.org"}}, "array.*allowed_users"),
        (make_tables(cookie_secret="short"), "32.*cookie_secret"),
        (make_tables(client_secret=""), "client_secret"),
        (make_tables(redirect_uri="/oauth2callback"), "redirect_uri must be an absolute"),
        (make_tables(redirect_uri="https://[/oauth2callback"), "redirect_uri must be an absolute"),
        (make_tables(redirect_uri="https://audit.example.org/"), "must end in /oauth2callback"),
        (make_tables(server_metadata_url="login.example.org"), "server_metadata_url"),
    ],
)
def test_parse_login_config_invalid_tables_names_key(tables, expected_message):
    with pytest.raises(InputError, match=expected_message):
        parse_login_config(tables, "login.toml")


@pytest.mark.parametrize(
    "content",
    [None, b"[" * 5000, b"a = " + b"[" * 5000, b"\xff"],
    ids=lambda value: f"{value!r:.8}",
)
def test_load_login_config_unreadable_file_raises_input_error(tmp_path, content):
    path = tmp_path / "login.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"login\.toml cannot be read"):
        load_login_config(path)
