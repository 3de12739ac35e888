"""Token access, against Streamlit's real routes."""

from urllib.parse import parse_qs, urlsplit

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

ROUTES = [
    ("GET", "/"),
    ("GET", "/review"),
    ("GET", "/_stcore/metrics"),
    ("GET", "/_stcore/host-config"),
    ("PUT", "/_stcore/upload_file/session/file"),
    ("GET", "/media/report.html"),
]


def test_routes_without_cookie_return_401(dashboard):
    with httpx.Client(base_url=dashboard.url) as client:
        for method, path in ROUTES:
            assert client.request(method, path).status_code == 401, path
        assert client.get("/_stcore/health").text == "ok"
    with pytest.raises(InvalidStatus, match="403"):
        connect(dashboard.url.replace("http", "ws") + "/_stcore/stream", proxy=None)


def test_download_url_requires_cookie(page, dashboard):
    page.goto(f"{dashboard.url}/performance")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").last.click()
    assert page.request.get(download.value.url).status == 200
    assert httpx.get(download.value.url).status_code == 401


def test_token_is_absent_from_process_arguments_and_environment(dashboard):
    (token,) = parse_qs(urlsplit(dashboard.printed_url).query)["token"]
    process = psutil.Process(dashboard.pid)
    assert token not in " ".join([*process.cmdline(), *process.environ().values()])


def test_case_link_without_cookie_opens_after_token_prompt(page, dashboard, example_case_id):
    page.context.clear_cookies()
    page.goto(f"{dashboard.url}/review?case={example_case_id}")
    expect(page.get_by_role("heading", name="This dashboard is private")).to_be_visible()
    page.get_by_label("Address or token").fill(dashboard.printed_url)
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_role("button", name="Escalate")).to_be_visible()
    assert page.url.startswith(f"{dashboard.url}/review?case={example_case_id}")
    assert "token" not in page.url
    script_names = {pair.split("=")[0] for pair in page.evaluate("document.cookie").split("; ")}
    assert {name for name in script_names if "xai-audit" in name} <= {
        "xai-audit-review",
        "xai-audit-reviewer",
    }
