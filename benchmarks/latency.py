"""Measure the latency of the default profile, in the dashboard and on the command line."""

import argparse
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Page

from benchmarks.interfaces import measure_command, open_page, run_dashboard, warm_up_model
from benchmarks.splits import select_by_length
from tests.support.browser import launch_chromium, measure_latency, submit_abstract
from xai_core.storage.bundled import read_example_texts
from xai_core.text.segmentation import segment_text

REPEAT_COUNT = 5


def _get_cpu_seconds() -> dict[str, float]:
    """Return the CPU time of the server, the browser and its driver, by program name."""
    seconds: defaultdict[str, float] = defaultdict(float)
    for process in psutil.Process().children(recursive=True):
        seconds[process.name()] += sum(process.cpu_times()[:2])
    return seconds


def _measure_new_case(page: Page, text: str) -> None:
    warm_up_model(page)
    page.get_by_role("radio", name="Side by side").click()
    page.locator(".panels.multiple").wait_for()
    initial_cpu_seconds = _get_cpu_seconds()
    submit_abstract(page, text)
    start_time = time.perf_counter()
    saliency_maps = page.locator(".panels .text", has_text=text[:40])
    locators = {
        "label": page.get_by_text("Agreement not assessed"),
        "gradient maps": saliency_maps.nth(1),
        "all five, provisional": saliency_maps.nth(4),
        "all five, final": page.get_by_text("adjusted agreement of"),
    }
    for milestone, locator in locators.items():
        locator.wait_for()
        print(f"  {milestone}: {time.perf_counter() - start_time:.1f} s", flush=True)
    for name, seconds in _get_cpu_seconds().items():
        print(f"  CPU time of {name}: {seconds - initial_cpu_seconds[name]:.0f} s")


def _measure_stored_cases(page: Page) -> None:
    latencies = []
    for title, text in [*read_example_texts().items()] * 2:
        page.wait_for_timeout(1000)
        saliency_map = page.locator(".panels .text", has_text=text[:40])
        latencies.append(measure_latency(page.get_by_role("radio", name=title).click, saliency_map))
    print(f"  a stored case: {median(latencies):.2f} s")


def _measure_commands(home: Path, cached_text: str) -> None:
    measure = partial(measure_command, home)
    print(f"--help: {median(measure('--help') for _ in range(REPEAT_COUNT)):.2f} s")
    durations = [measure("explain", "-", stdin=cached_text) for _ in range(REPEAT_COUNT)]
    print(f"explain, cached: {median(durations):.2f} s")
    seconds = measure("classify", "-", stdin=select_by_length(51, "unseen").text)
    print(f"classify, with model loading: {seconds:.1f} s")


def main() -> None:
    """Print the latencies for the abstract that the command-line arguments select."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--percentile", type=int, default=50, help="of abstract length")
    abstract = select_by_length(parser.parse_args().percentile, "unseen")
    word_count = len(segment_text(abstract.text))
    print(f"{abstract.id}, {word_count} distinct words, from the click on Explain, model loaded")
    with TemporaryDirectory() as directory:
        with launch_chromium() as browser, run_dashboard(Path(directory)) as server:
            page = open_page(browser, server)
            _measure_new_case(page, abstract.text)
            _measure_stored_cases(page)
        _measure_commands(server.home, abstract.text)


if __name__ == "__main__":
    main()
