"""Time the pages of stored results in Chromium: on a large study, and with concurrent users."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.interfaces import open_page, run_dashboard
from benchmarks.splits import select_by_length
from benchmarks.synthetic_study import store_synthetic_study
from tests.support.browser import launch_chromium, measure_latency, submit_abstract
from tests.support.server import Server
from xai_core.analysis.search import filter_cases
from xai_core.application import Application
from xai_core.domain.study import Study
from xai_core.settings import load_settings
from xai_core.storage.bundled import read_example_texts
from xai_core.ui.components.study_selector import BUNDLED_STUDY_TITLES

SEARCH_QUERY = "renal failure"
ROUND_COUNT = 4
MOVE_COUNT = 20

_SYNTHETIC_STUDY, _BUNDLED_STUDY = "synthetic", "fast"
_GENERAL_CELL_INDEX = 24  # in the confusion matrix; its true class is General
# Resolves to the seconds from a key press until the Review page shows another text.
_MEASURE_MOVE = """(key) => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error(`The key ${key} opened no other text in 10 s.`)), 10_000);
  const readText = () => [...document.querySelectorAll(".st-key-saliency *")]
    .find((element) => element.shadowRoot)?.shadowRoot.querySelector(".review-text")?.textContent;
  const [firstText, startTime] = [readText(), performance.now()];
  const poll = () => (readText() ?? firstText) === firstText
    ? requestAnimationFrame(poll) : resolve((performance.now() - startTime) / 1000);
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  poll();
})"""

type _Role = Literal["button", "link", "option", "tab"]


def _click_element(page: Page, role: _Role, name: str) -> None:
    page.get_by_role(role, name=name, exact=True).first.click()


def _measure_study_pages(page: Page, server: Server, study: Study) -> None:
    def select_study() -> None:
        page.get_by_role("combobox", name="Study").click()
        page.wait_for_timeout(300)
        _click_element(page, "option", BUNDLED_STUDY_TITLES.get(study.name, study.name))

    def click_cell() -> None:
        page.locator(".scatterlayer .point").nth(_GENERAL_CELL_INDEX).click(force=True)

    def submit_search() -> None:
        page.get_by_role("textbox", name="Search").fill(SEARCH_QUERY)
        page.keyboard.press("Enter")

    other_name = _BUNDLED_STUDY if study.name == _SYNTHETIC_STUDY else _SYNTHETIC_STUDY
    page.goto(f"{server.url}/performance?study={other_name}")
    page.locator("tr[data-select]").first.wait_for()
    click = partial(_click_element, page)
    match_count = len(filter_cases(study.cases, search=SEARCH_QUERY))
    all_cases = f"{len(study.cases):,} cases."
    steps: dict[str, tuple[Callable[[], None], str]] = {
        "open the study": (select_study, all_cases),
        "filter by a cell": (click_cell, "cases with General on record"),
        "clear the filter": (lambda: click("button", "Show all cases"), all_cases),
        "search": (submit_search, f"{match_count:,} cases."),
        "accuracy": (lambda: click("tab", "Accuracy"), "Macro-F1 is"),
        "Agreement page": (lambda: click("link", "Agreement"), "Its AUROC is"),
    }
    for name, (action, expected_text) in steps.items():
        page.wait_for_timeout(1200)
        seconds = measure_latency(action, page.get_by_text(expected_text))
        print(f"  {name}: {seconds:.2f} s", flush=True)


def _measure_review_page(page: Page, server: Server, study: Study) -> None:
    page.goto(f"{server.url}/review?study={study.name}")
    page.get_by_role("textbox", name="Your name").fill("benchmark")
    page.get_by_role("textbox", name="Your name").blur()
    page.wait_for_timeout(2000)
    for name, key in {"next case": "n", "record a decision": "a"}.items():
        latencies = []
        for _ in range(MOVE_COUNT):
            page.locator("body[data-review-state=ready]").wait_for(state="attached")
            page.wait_for_timeout(200)
            latencies.append(page.evaluate(_MEASURE_MOVE, key))
        print(f"  {name}: median {median(latencies):.2f} s, max {max(latencies):.2f} s")


def _measure_concurrent_users(browser: Browser, server: Server, user_count: int) -> None:
    """One user explains a long abstract, while each of the others opens a stored case in turn."""
    busy_page, *other_pages = (open_page(browser, server) for _ in range(user_count))
    for page in (busy_page, *other_pages):
        page.get_by_text("An audit aid").wait_for()  # the page's last element
    long_text = select_by_length(95, "unseen").text
    submit_abstract(busy_page, long_text)
    busy_page.get_by_text(re.compile(r"about .+ left")).wait_for()
    _default_example, *examples = read_example_texts().items()
    print(f"{user_count} users, one of them explaining {len(long_text.split())} words")
    for round_number in range(1, ROUND_COUNT + 1):
        latencies = []
        for user_index, page in enumerate(other_pages):
            title, text = examples[(user_index + round_number) % len(examples)]
            select_example = page.get_by_role("radio", name=title).click
            saliency_map = page.locator(".panels .text", has_text=text[:40])
            latencies.append(measure_latency(select_example, saliency_map))
        memory_gb = psutil.Process(server.pid).memory_info().rss / 1e9
        print(f"  median {median(latencies):.2f} s, max {max(latencies):.2f} s; {memory_gb:.2f} GB")
    is_shown = bool(busy_page.locator(".panels p", has_text=long_text[:40]).count())
    leak_count = sum(page.get_by_text(long_text[:40]).count() for page in other_pages)
    print(f"  the long abstract is on its owner's page: {is_shown}; on other pages: {leak_count}")


def main() -> None:
    """Print the latencies for the sizes that the command-line arguments give."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record-count", type=int, default=50_000, help="at least 5,000")
    parser.add_argument("--user-count", type=int, default=10)
    arguments = parser.parse_args()
    with TemporaryDirectory() as directory, launch_chromium() as browser:
        home = Path(directory, "home")
        application = Application(
            replace(load_settings(), cache_directory=home / "cache", data_directory=home / "data")
        )
        store_synthetic_study(application, _SYNTHETIC_STUDY, arguments.record_count)
        with run_dashboard(Path(directory)) as server:
            page = open_page(browser, server)
            page.set_viewport_size({"width": 1366, "height": 1000})
            for study in map(application.studies.get_study, (_SYNTHETIC_STUDY, _BUNDLED_STUDY)):
                print(f"The study '{study.name}', of {len(study.cases):,} cases")
                _measure_study_pages(page, server, study)
                _measure_review_page(page, server, study)
            page.close()
            _measure_concurrent_users(browser, server, arguments.user_count)


if __name__ == "__main__":
    main()
