import pytest
from starlette.websockets import WebSocketDisconnect

from tests.support.access import create_gated_client
from xai_core.access.identity import IDENTITY_HEADER, Identity, encode_identity
from xai_core.access.token_policy import TokenPolicy

URL = "http://127.0.0.1:8501"
WEBSOCKET_URL = "ws://127.0.0.1:8501/_stcore/stream"
OTHER_PORT_URL = "http://127.0.0.1:9000"


@pytest.fixture
def anonymous_client():
    return create_gated_client(TokenPolicy(), URL)


@pytest.fixture
def client():
    policy = TokenPolicy()
    client = create_gated_client(policy, URL)
    client.get("/", params={"token": policy.token})
    return client


@pytest.mark.parametrize("path", ["/", "/new-route", "/_stcore/health/x", "/media/_stcore/health"])
def test_gate_without_session_refuses_http(anonymous_client, path):
    assert anonymous_client.get(path).status_code == 401


@pytest.mark.parametrize("url", [WEBSOCKET_URL, "ws://127.0.0.1:8501/_stcore/health"])
def test_gate_without_session_refuses_websocket(anonymous_client, url):
    with pytest.raises(WebSocketDisconnect), anonymous_client.websocket_connect(url):
        pass


@pytest.mark.parametrize("base_path", ["", "/audit"])
def test_gate_without_session_passes_health_check(base_path):
    client = create_gated_client(TokenPolicy(), URL, base_path=base_path)
    assert client.get(f"{base_path}/_stcore/health").status_code == 200


def test_gate_with_session_passes_websocket(client):
    with client.websocket_connect(WEBSOCKET_URL, headers={"Origin": URL}) as websocket:
        websocket.send_text("ping")
        assert websocket.receive_text() == "ping"


@pytest.mark.parametrize("origin", [OTHER_PORT_URL, "https://example.org", "null"])
def test_gate_other_origin_refuses_websocket(client, origin):
    connection = client.websocket_connect(WEBSOCKET_URL, headers={"Origin": origin})
    with pytest.raises(WebSocketDisconnect), connection:
        pass


@pytest.mark.parametrize(
    ("method", "headers", "expected_status"),
    [
        ("PUT", {"Origin": URL}, 200),
        ("PUT", {"Origin": OTHER_PORT_URL}, 403),
        ("PUT", {"Origin": OTHER_PORT_URL, "Sec-Fetch-Dest": "document"}, 403),
        ("GET", {"Origin": OTHER_PORT_URL}, 403),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_gate_other_origin_allows_only_navigation(client, method, headers, expected_status):
    assert client.request(method, "/", headers=headers).status_code == expected_status


def test_gate_replaces_client_identity_header(client):
    headers = {IDENTITY_HEADER: encode_identity(Identity("other@example.org"))}
    assert client.get("/", headers=headers).json()["user_name"] is None


def test_gate_removes_verified_origin_header(client):
    """Without the header, Streamlit never looks up the machine's public IP address."""
    assert client.get("/", headers={"Origin": URL}).json()["origin"] is None


def test_gate_allows_caching_of_static_assets_only(client):
    assert client.get("/media/report.html").headers["Cache-Control"] == "no-store"
    assert "Cache-Control" not in client.get("/static/js/index.js").headers


def test_gate_forbids_framing_and_referrer_to_other_origins(client):
    headers = client.get("/").headers
    assert headers["X-Frame-Options"] == "SAMEORIGIN"
    assert headers["Referrer-Policy"] == "same-origin"
