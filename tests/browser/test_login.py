"""Login through a TLS proxy, against a mock OpenID Connect provider."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.access import ENTRA_SUBJECT, LOGIN_FILE_TEMPLATE, run_provider
from tests.support.server import SCRIPTS_DIRECTORY, find_free_port, run_server
from tests.support.tls_proxy import run_tls_proxy
from xai_core import api

# The server imports this at start-up. Its sessions are a day older while the marker file exists.
SITECUSTOMIZE = """
import pathlib, time, types
from xai_core.access import sessions

marker_path = pathlib.Path("next-day")
get_time = lambda: time.time() + (86400 if marker_path.exists() else 0)
sessions.time = types.SimpleNamespace(time=get_time)
"""


@pytest.fixture(scope="module")
def running_deployment(tmp_path_factory):
    directory, port = tmp_path_factory.mktemp("login"), find_free_port()
    (directory / "sitecustomize.py").write_text(SITECUSTOMIZE)
    command = [SCRIPTS_DIRECTORY / "xai-audit", "--login", "login.toml", "--port"]
    with run_provider() as provider_url, run_tls_proxy(port, directory) as url:
        login_text = LOGIN_FILE_TEMPLATE.format(url=url, provider_url=provider_url)
        (directory / "login.toml").write_text(login_text)
        with run_server(command, directory, port, PYTHONPATH=str(directory)) as server:
            yield SimpleNamespace(
                url=url, provider_url=provider_url, server=server, next_day=directory / "next-day"
            )


@pytest.fixture
def deployment(running_deployment, home, monkeypatch):
    monkeypatch.setenv("XAI_AUDIT_HOME", str(running_deployment.server.home))
    yield running_deployment
    running_deployment.next_day.unlink(missing_ok=True)


def assert_no_data(page, heading):
    expect(page.get_by_role("heading", name=heading)).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_count(0)


def log_in(page, url, subject):
    page.goto(url)
    assert_no_data(page, "Log in to xai-audit")
    page.get_by_role("link", name="Log in").click()
    page.locator("input[name=sub]").first.fill(subject)
    page.get_by_role("button", name="Authorize", exact=True).click()


def test_login_from_case_link_decision_and_logout(page, deployment, example_case_id):
    log_in(page, f"{deployment.url}/review?case={example_case_id}", "listed")
    expect(page.get_by_text("Reviewing as listed@example.org")).to_be_visible()
    expect(page.get_by_role("textbox", name="Your name")).to_have_count(0)
    page.get_by_role("button", name="Escalate").last.click()
    expect(page.get_by_text("Recorded: Escalated.")).to_be_visible()

    (entry,) = api.review_log()
    assert entry.reviewer == "listed@example.org"
    assert entry.case_id == example_case_id
    (cookie,) = [cookie for cookie in page.context.cookies() if "audit-session" in cookie["name"]]
    assert cookie["secure"]
    assert cookie["httpOnly"]

    other_page = page.context.new_page()
    other_page.goto(f"{deployment.url}/about")
    expect(other_page.get_by_text("not a diagnostic device")).to_be_visible()
    page.get_by_role("button", name="Log out").click()
    expect(page).to_have_url(re.compile(f"{deployment.provider_url}/oauth2/end_session"))
    assert_no_data(other_page, "Log in to xai-audit")


def test_login_with_entra_claims_shows_subject(page, deployment):
    log_in(page, deployment.server.printed_url, ENTRA_SUBJECT)
    assert_no_data(page, "No access")
    expect(page.get_by_text(f"sub:{ENTRA_SUBJECT}")).to_be_visible()


def test_session_expiry_clears_open_tab(page, deployment):
    log_in(page, f"{deployment.url}/about", "listed")
    expect(page.get_by_text("not a diagnostic device")).to_be_visible()
    deployment.next_day.touch()
    assert_no_data(page, "Log in to xai-audit")
