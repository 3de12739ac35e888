"""Each way to start the dashboard, from another directory, with no model and no network."""

import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from tests.support.server import SCRIPTS_DIRECTORY
from tests.support.waiting import wait_until
from xai_core.access.identity import IDENTITY_HEADER
from xai_core.storage.bundled import read_example_texts

ROOT_DIRECTORY = Path(__file__).parents[2]


@pytest.fixture
def offline_environment(tmp_path):
    return {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), "XAI_AUDIT_CORPUS": ""}


@pytest.fixture
def wheel_directory(tmp_path):
    """The built wheel, unpacked."""
    command = [SCRIPTS_DIRECTORY / "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT_DIRECTORY, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site-packages")
    return tmp_path / "site-packages"


def assert_private(server):
    connections = psutil.Process(server.pid).net_connections()
    listeners = [connection for connection in connections if connection.status == "LISTEN"]
    assert {listener.laddr.ip for listener in listeners} == {"127.0.0.1"}
    assert httpx.get(server.url).status_code == 401


def test_streamlit_run_opens_browser_without_token_in_arguments(
    page, start_server, offline_environment, tmp_path
):
    browser_path, arguments_path = tmp_path / "record-arguments", tmp_path / "arguments.txt"
    browser_path.write_text('#!/bin/sh\necho "$@" >partial.txt && mv partial.txt arguments.txt\n')
    browser_path.chmod(0o700)
    command = [SCRIPTS_DIRECTORY / "streamlit", "run", ROOT_DIRECTORY / "dashboard.py"]
    with start_server(
        [*command, "--server.port"],
        authenticate=False,
        BROWSER=str(browser_path),
        HOME=str(tmp_path),
        STREAMLIT_SERVER_HEADLESS="false",
        **offline_environment,
    ) as server:
        assert_private(server)
        wait_until(arguments_path.exists)
        browser_argument = arguments_path.read_text().strip()
        assert server.printed_url.rpartition("=")[2] not in browser_argument
        page.goto(browser_argument, wait_until="commit")
        expect(page.get_by_role("link", name="Performance")).to_be_visible()
        assert "token" not in page.url


def test_wheel_serves_every_page_outside_checkout(
    page, start_server, offline_environment, wheel_directory
):
    command = [sys.executable, "-c", "from xai_core.cli.main import main; main()", "--port"]
    with start_server(command, PYTHONPATH=str(wheel_directory), **offline_environment) as server:
        script_path = wheel_directory / "xai_core" / "app" / "dashboard.py"
        assert str(script_path) in psutil.Process(server.pid).cmdline()
        assert_private(server)

        page.goto(f"{server.url}/about")  # a deep link as a fresh server's first request
        expect(page.get_by_text("not a diagnostic device")).to_be_visible()
        for name, expected_text in [("Performance", "1,000 cases"), ("Agreement", "Its AUROC is")]:
            page.get_by_role("link", name=name).click()
            expect(page.get_by_text(expected_text)).to_be_visible()
            expect(page.get_by_role("button", name="Download the corpus")).to_be_visible()
        page.get_by_role("link", name="Explain").click()
        for title, text in read_example_texts().items():
            page.get_by_role("radio", name=title).click()
            expect(page.locator(".panels .text")).to_have_text(text)
            expect(page.get_by_text("adjusted agreement of")).to_be_visible()
            expect(page.locator(".verdict")).to_contain_text("of labels like this one")

        page.get_by_role("radio", name="paper").click()
        expect(page.get_by_role("alert")).to_contain_text("could not be downloaded")


def test_page_script_without_gate_shows_no_data(page, start_server, example_case_id):
    command = [SCRIPTS_DIRECTORY / "streamlit", "run", ROOT_DIRECTORY / "pages" / "review.py"]
    # Streamlit finds no config.toml beside a page script.
    options = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    page.set_extra_http_headers({IDENTITY_HEADER: "forged:reviewer"})
    with start_server([*command, *options, "--server.port"], authenticate=False) as server:
        page.goto(f"{server.url}/?case={example_case_id}")
        expect(page.get_by_role("heading", name="cannot run alone")).to_be_visible()
        expect(page.locator(".view, .js-plotly-plot, textarea, input")).to_have_count(0)
