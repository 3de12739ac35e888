"""A browser and dashboard servers. Each server fixture authenticates the test's `context`."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.browser import authenticate_context, launch_chromium
from tests.support.server import SCRIPTS_DIRECTORY, run_server
from xai_core.domain.request import compute_case_id
from xai_core.services.profiles import load_profile
from xai_core.storage.bundled import read_example_texts

TIMEOUT_MS = 60_000
LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:", "file:")

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="package")
def browser():
    """Not session-scoped: Playwright's event loop would block `asyncio.run` in other tests."""
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    """A browser profile. `context.new_page()` opens another tab, with the same checks as `page`."""
    context = browser.new_context(viewport={"width": 1366, "height": 900}, ignore_https_errors=True)
    context.set_default_timeout(TIMEOUT_MS)
    script_errors, request_urls = [], []
    context.on("weberror", lambda web_error: script_errors.append(web_error.error))
    context.on("request", lambda request: request_urls.append(request.url))
    yield context
    exception_count = sum(page.get_by_test_id("stException").count() for page in context.pages)
    context.close()
    assert exception_count == 0
    assert script_errors == []
    assert [url for url in request_urls if not url.startswith(LOCAL_URL_PREFIXES)] == []


@pytest.fixture
def page(context):
    """A tab that fails its test on a script error, or on a request that leaves the machine."""
    return context.new_page()


@pytest.fixture(scope="session")
def tiny_command(tiny_directory):
    return [SCRIPTS_DIRECTORY / "xai-audit", "--model", tiny_directory, "--budget", 16, "--port"]


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, tiny_command):
    with run_server(tiny_command, tmp_path_factory.mktemp("dashboard")) as server:
        yield server


@pytest.fixture
def dashboard(shared_server, context, home, monkeypatch):
    """This worker's server on the tiny model, emptied. The test process shares its `.home`."""
    for name in ("data", "cache"):
        shutil.rmtree(shared_server.home / name, ignore_errors=True)
    monkeypatch.setenv("XAI_AUDIT_HOME", str(shared_server.home))
    authenticate_context(context, shared_server)
    return shared_server


@pytest.fixture
def start_server(request, tmp_path, context):
    """Return a context manager for a separate server on this test's `home`.

    `command` ends in its port option, and defaults to `xai-audit` on the tiny model.
    """

    @contextmanager
    def start_authenticated_server(command=None, *, port=None, authenticate=True, **environment):
        command = command or request.getfixturevalue("tiny_command")
        with run_server(command, tmp_path, port, **environment) as server:
            if authenticate:
                authenticate_context(context, server)
            yield server

    return start_authenticated_server


@pytest.fixture
def example_case_id():
    """The ID of the first bundled example under the default profile."""
    text = next(iter(read_example_texts().values()))
    return compute_case_id(text, load_profile(), seed=0)
