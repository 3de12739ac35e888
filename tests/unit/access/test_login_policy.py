import html
import re
import time
import tomllib
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from starlette.websockets import WebSocketDisconnect

from tests.support.access import (
    ENTRA_SUBJECT,
    LOGIN_FILE_TEMPLATE,
    create_gated_client,
    run_provider,
)
from xai_core.access.login_config import parse_login_config
from xai_core.access.login_policy import LoginPolicy

URL = "https://audit.example.org"
WEBSOCKET_URL = "wss://audit.example.org/_stcore/stream"
HOUR_SECONDS = 3600


@pytest.fixture(scope="module")
def provider_url():
    with run_provider(require_nonce=True) as url:
        yield url


@pytest.fixture
def client(provider_url):
    with create_client(provider_url) as client:
        yield client


def create_client(provider_url, *, url=URL, users=None, **policy_options):
    tables = tomllib.loads(LOGIN_FILE_TEMPLATE.format(url=url, provider_url=provider_url))
    if users:
        tables["xai_audit"] = users
    policy = LoginPolicy(parse_login_config(tables, "login.toml"), **policy_options)
    return create_gated_client(policy, URL)


def follow_login_link(client, path="/"):
    link = re.search(r'href="([^"]+)"', client.get(path).text)[1]
    return client.get(html.unescape(link))


def submit_provider_form(redirect, **form):
    """Return the callback URL that the provider responds with."""
    return httpx.post(redirect.headers["Location"], data=form).headers["Location"]


def log_in(client, subject, path="/"):
    return client.get(submit_provider_form(follow_login_link(client, path), sub=subject))


def test_login_listed_user_returns_to_requested_url(client):
    path = "/review?case=abc&study=a%26b"
    assert log_in(client, "listed", path).headers["Location"] == URL + path
    assert client.get(path).json()["user_name"] == "listed@example.org"


def test_login_under_base_path_returns_to_requested_url(provider_url):
    client = create_client(provider_url, url=f"{URL}/audit")
    assert log_in(client, "listed", "/audit/review").headers["Location"] == f"{URL}/audit/review"


def test_login_over_https_sets_secure_cookies(client):
    redirect = follow_login_link(client)
    callback = client.get(submit_provider_form(redirect, sub="listed"))
    for response in (redirect, callback):
        cookie = response.headers.get_list("Set-Cookie")[0].lower()
        assert cookie.startswith("__host-")
        assert "; secure" in cookie
        assert "; httponly" in cookie


def test_login_request_uses_pkce(client):
    query = parse_qs(urlsplit(follow_login_link(client).headers["Location"]).query)
    assert query["code_challenge_method"] == ["S256"]


@pytest.mark.parametrize("next_path", ["https://example.com/", ".example.com", "//example.com"])
def test_login_with_external_next_parameter_keeps_origin(client, next_path):
    redirect = client.get("/auth/login", params={"next": next_path})
    callback = client.get(submit_provider_form(redirect, sub="listed"))
    assert callback.headers["Location"].startswith(f"{URL}/")


@pytest.mark.parametrize("subject", ["unlisted", ENTRA_SUBJECT])
def test_login_unlisted_user_shows_subject(client, subject):
    response = log_in(client, subject)
    assert response.status_code == 403
    assert f"<code>sub:{subject}</code>" in response.text
    assert client.get("/").status_code == 401


def test_login_entra_user_listed_by_subject_succeeds(provider_url):
    client = create_client(provider_url, users={"allowed_users": [f"sub:{ENTRA_SUBJECT}"]})
    log_in(client, ENTRA_SUBJECT)
    assert client.get("/").json()["user_name"] == f"sub:{ENTRA_SUBJECT}"


def test_login_listed_reviewer_passes_role_to_dashboard(provider_url):
    client = create_client(provider_url, users={"reviewers": ["listed@example.org"]})
    log_in(client, "listed")
    assert client.get("/").json()["role"] == "reviewer"


def test_login_with_expired_id_token_fails():
    with run_provider(access_token_max_age=timedelta(minutes=-5)) as provider_url:
        client = create_client(provider_url)
        assert "expired" in log_in(client, "listed").text
    assert client.get("/").status_code == 401


def test_login_denied_at_provider_shows_reason(client):
    response = client.get(submit_provider_form(follow_login_link(client), action="deny"))
    assert response.status_code == 401
    assert "access_denied" in response.text


def test_login_callback_in_other_browser_fails(client):
    callback_url = submit_provider_form(follow_login_link(client), sub="listed")
    client.cookies.clear()
    assert "did not finish" in client.get(callback_url).text
    assert client.get("/").status_code == 401


def test_login_with_provider_down_shows_message_and_keeps_link():
    with run_provider() as provider_url:
        client = create_client(provider_url)
        callback_url = submit_provider_form(follow_login_link(client, "/review"), sub="listed")
    for response in (client.get(callback_url), follow_login_link(client, "/review")):
        assert response.status_code == 502
        assert "login service is not answering" in response.text
        assert "next=%2Freview" in response.text


def test_login_as_other_user_closes_previous_websocket(client):
    log_in(client, "listed")
    with client.websocket_connect(WEBSOCKET_URL) as websocket:
        client.get(submit_provider_form(client.get("/auth/login"), sub="second"))
        with pytest.raises(WebSocketDisconnect):
            websocket.receive_text()


@pytest.mark.parametrize(("elapsed_hours", "expected_status"), [(7.9, 200), (8.1, 401)])
def test_session_expires_after_eight_hours(client, monkeypatch, elapsed_hours, expected_status):
    log_in(client, "listed")  # the ID token expires after one hour
    later_time = time.time() + elapsed_hours * HOUR_SECONDS
    monkeypatch.setattr(time, "time", lambda: later_time)
    assert client.get("/").status_code == expected_status


def test_session_expiry_closes_idle_websocket(provider_url):
    with create_client(provider_url, lifetime_seconds=1.5) as client:
        log_in(client, "listed")
        with (
            client.websocket_connect(WEBSOCKET_URL) as websocket,
            pytest.raises(WebSocketDisconnect),
        ):
            websocket.receive_text()


def test_logout_ends_every_session_of_that_user_only(client):
    cookies, websockets = [], []
    with ExitStack() as stack:
        for subject in ("second", "listed", "listed"):
            client.cookies.clear()
            log_in(client, subject)
            cookies.append(dict(client.cookies))
            websockets.append(stack.enter_context(client.websocket_connect(WEBSOCKET_URL)))
        client.post("/auth/logout")
        for websocket in websockets[1:]:
            with pytest.raises(WebSocketDisconnect):
                websocket.receive_text()
        websockets[0].send_text("ping")
        assert websockets[0].receive_text() == "ping"
    for cookie, expected_status in zip(cookies, (200, 401, 401), strict=True):
        client.cookies = cookie
        assert client.get("/").status_code == expected_status


def test_logout_redirects_to_provider_logout(client, provider_url):
    log_in(client, "listed")
    location = client.post("/auth/logout").headers["Location"]
    assert location.startswith(f"{provider_url}/oauth2/end_session?")
    (return_url,) = parse_qs(urlsplit(location).query)["post_logout_redirect_uri"]
    assert client.get(return_url).headers["Location"] == f"{URL}/"


def test_logout_with_provider_down_ends_session():
    with run_provider() as provider_url:
        client = create_client(provider_url)
        log_in(client, "listed")
    assert client.post("/auth/logout").headers["Location"] == f"{URL}/"
    assert client.get("/").status_code == 401


def test_logout_from_other_origin_keeps_session(client):
    log_in(client, "listed")
    assert client.post("/auth/logout", headers={"Origin": "https://example.com"}).status_code == 403
    assert client.get("/auth/logout").status_code == 405
    assert client.get("/").status_code == 200
