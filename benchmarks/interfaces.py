"""Drivers for the command line and the dashboard."""

import os
import subprocess
from contextlib import AbstractContextManager
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.timing import WARM_UP_TEXT, measure_seconds
from tests.support.browser import authenticate_context, submit_abstract
from tests.support.server import SCRIPTS_DIRECTORY, Server, run_server

_EXECUTABLE = SCRIPTS_DIRECTORY / "xai-audit"
_PAGE_TIMEOUT_MILLISECONDS = 900_000


def measure_command(home: Path, *arguments: str | Path, stdin: str = "") -> float:
    """Return the wall time of `xai-audit` on `arguments` and `stdin`, with its files in `home`."""
    return measure_seconds(
        lambda: subprocess.run(
            [_EXECUTABLE, *arguments],
            input=stdin.encode(),
            env=os.environ | {"XAI_AUDIT_HOME": str(home)},
            capture_output=True,
            check=True,
        )
    )


def run_dashboard(directory: Path, *options: str) -> AbstractContextManager[Server]:
    """Run the dashboard with the command-line `options`, and with its home under `directory`."""
    return run_server([_EXECUTABLE, *options, "--port"], directory)


def open_page(browser: Browser, server: Server) -> Page:
    """Return the first page of `server` in a new, authenticated context of `browser`."""
    page = browser.new_page()
    page.set_default_timeout(_PAGE_TIMEOUT_MILLISECONDS)
    authenticate_context(page.context, server)
    page.goto(server.url)
    return page


def warm_up_model(page: Page) -> None:
    """Explain WARM_UP_TEXT on `page`, so that the model and the methods are loaded."""
    submit_abstract(page, WARM_UP_TEXT)
    page.get_by_text("Too short to judge").wait_for()
