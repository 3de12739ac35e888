import pytest

from tests.support.access import create_gated_client
from xai_core.access.token_policy import TokenPolicy

URL = "http://127.0.0.1:8501"


@pytest.fixture
def policy():
    return TokenPolicy()


@pytest.fixture
def client(policy):
    return create_gated_client(policy, URL)


def test_valid_token_redirects_to_url_without_token(policy, client):
    response = client.get(f"/review?case=abc&token={policy.token}&study=a+b")
    assert response.status_code == 303
    assert response.headers["Location"] == f"{URL}/review?case=abc&study=a+b"
    assert client.get("/review").status_code == 200


def test_valid_token_sets_http_only_cookie_without_token(policy, client):
    cookie = client.get("/", params={"token": policy.token}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert policy.token not in cookie


def test_valid_token_grants_administrator_role(policy, client):
    client.get("/", params={"token": policy.token})
    assert client.get("/").json()["role"] == "administrator"


def test_printed_url_as_token_authenticates(policy, client):
    client.get("/", params={"token": f" {URL}/?token={policy.token} "})
    assert client.get("/").status_code == 200


@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_invalid_token_shows_prompt_without_cookie(client, token):
    response = client.get("/", params={"token": token})
    assert response.status_code == 401
    assert "That token is not valid" in response.text
    assert not client.cookies


def test_stale_token_with_session_redirects(policy, client):
    client.get("/", params={"token": policy.token})
    assert client.get("/?token=stale").headers["Location"] == f"{URL}/"


def test_redirect_with_double_slash_path_keeps_origin(policy, client):
    response = client.get(f"{URL}//example.org/?token={policy.token}")
    assert response.headers["Location"] == f"{URL}//example.org/"


def test_prompt_escapes_query_parameters(policy, client):
    html = client.get("/review", params={"case": '"><b>'}).text
    assert 'name="case" value="&#34;&gt;&lt;b&gt;"' in html
    assert policy.token not in html


def test_cookie_after_restart_is_refused(policy, client):
    client.get("/", params={"token": policy.token})
    restarted_client = create_gated_client(TokenPolicy(), URL)
    restarted_client.cookies = client.cookies
    assert restarted_client.get("/").status_code == 401


def test_cookies_for_two_ports_coexist(policy, client):
    client.get("/", params={"token": policy.token})
    other_policy = TokenPolicy()
    other_client = create_gated_client(other_policy, "http://127.0.0.1:8502")
    other_client.cookies = client.cookies
    assert other_client.get("/").status_code == 401
    other_client.get("/", params={"token": other_policy.token})
    client.cookies = other_client.cookies
    assert client.get("/").status_code == 200
    assert other_client.get("/").status_code == 200


@pytest.mark.parametrize(
    ("client_host", "headers"),
    [
        ("192.0.2.1", {}),
        ("127.0.0.1", {"X-Forwarded-For": "192.0.2.1"}),
        ("127.0.0.1", {"Forwarded": "for=192.0.2.1"}),
        ("127.0.0.1", {"Host": "audit.example.org"}),
        ("127.0.0.1", {"Host": "["}),
    ],
)
def test_valid_token_from_remote_client_requires_login(policy, client_host, headers):
    client = create_gated_client(policy, URL, client_host=client_host)
    response = client.get("/", params={"token": policy.token}, headers=headers)
    assert response.status_code == 403
    assert "needs a login" in response.text
    assert not client.cookies
