"""Chromium, for browser tests and benchmarks."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, BrowserContext, Locator, Page, sync_playwright

from tests.support.server import Server

_OFFLINE_ARGUMENTS = ["--disable-background-networking", "--disable-component-update"]
_LATENCY_TIMEOUT_SECONDS = 900


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Yield a headless Chromium: the system's if there is one, or else Playwright's."""
    with sync_playwright() as playwright:
        executable_path = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=executable_path, args=_OFFLINE_ARGUMENTS)


def authenticate_context(context: BrowserContext, server: Server) -> None:
    """Exchange `server`'s token for a session cookie in `context`, without loading a page."""
    context.request.get(server.printed_url, max_redirects=0)


def submit_abstract(page: Page, text: str) -> None:
    """Paste `text` into the Explain form on `page`, and submit it."""
    page.get_by_role("textbox", name="Abstract").fill(text)
    page.get_by_role("button", name="Explain", exact=True).click()


def measure_latency(action: Callable[[], object], locator: Locator) -> float:
    """Return the seconds from the end of `action` until `locator` matches.

    Playwright's own polling interval is too coarse for short latencies.
    """
    action()
    start_time = time.perf_counter()
    while not locator.count():
        if (elapsed := time.perf_counter() - start_time) > _LATENCY_TIMEOUT_SECONDS:
            raise TimeoutError(locator)
        time.sleep(min(0.5, max(0.02, elapsed / 10)))  # polling takes CPU time from the model
    return time.perf_counter() - start_time
