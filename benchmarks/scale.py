"""Time and peak memory of listing a study, at two sizes. The log has one entry for ten records."""

import argparse
import os
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser

from benchmarks.interfaces import open_page, run_dashboard
from benchmarks.synthetic_study import store_synthetic_log, store_synthetic_study
from benchmarks.timing import measure_seconds
from benchmarks.workspace import run_in_subprocess
from tests.support.browser import launch_chromium
from tests.support.server import SCRIPTS_DIRECTORY
from xai_core.application import get_application

RECORDS_PER_ENTRY = 10
RUN_COUNT = 5

_STUDY_NAME = "synthetic"
_COMMANDS = (
    "study list",
    "review list --limit 25",
    f"review list --study {_STUDY_NAME} --limit 25",
    "review export",
    f"study show {_STUDY_NAME} --csv",
)
# The path of each page, and the selector of an element that it draws last.
_PAGES = {
    "Performance page": (f"performance?study={_STUDY_NAME}", "tr[data-select]"),
    "Review page": (f"review?study={_STUDY_NAME}", "text=All the evidence"),
}

type Measurements = dict[str, tuple[float, float]]  # (seconds, peak MB) by operation


def store_study(home: Path, record_count: int) -> None:
    """Store a study of `record_count` records, and its log, under `home`."""
    os.environ["XAI_AUDIT_HOME"] = str(home)
    store_synthetic_study(get_application(), _STUDY_NAME, record_count)
    store_synthetic_log(get_application(), _STUDY_NAME, record_count // RECORDS_PER_ENTRY)


def _measure_command(home: Path, command: str) -> tuple[float, float]:
    """Sample the child's memory: its `ru_maxrss` would include this process's, from before exec."""
    start_time, peak_bytes = time.perf_counter(), 0
    with psutil.Popen(
        [SCRIPTS_DIRECTORY / "xai-audit", *command.split()],
        env=os.environ | {"XAI_AUDIT_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        while process.poll() is None:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.002)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start_time, peak_bytes / 1e6


def _measure_size(browser: Browser, record_count: int) -> Measurements:
    measurements: Measurements = {}
    with TemporaryDirectory() as directory:
        home = Path(directory, "home")
        run_in_subprocess(store_study, home, record_count)
        for command in _COMMANDS:
            seconds, peaks = zip(
                *(_measure_command(home, command) for _ in range(RUN_COUNT)), strict=True
            )
            measurements[command] = median(seconds), max(peaks)
        # With no model on disk, the dashboard loads none in the background.
        os.environ["HF_HUB_CACHE"] = directory
        with run_dashboard(Path(directory)) as server:
            page = open_page(browser, server)

            def load_page(path: str, selector: str) -> None:
                page.goto(f"{server.url}/{path}")
                page.locator(selector).first.wait_for()

            for name, target in _PAGES.items():
                times = [measure_seconds(partial(load_page, *target)) for _ in range(RUN_COUNT)]
                measurements[name] = (
                    median(times),
                    psutil.Process(server.pid).memory_info().rss / 1e6,
                )
            page.close()
    return measurements


def main() -> None:
    """Print each operation at the two sizes that the command-line arguments give, with ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record-counts", type=int, nargs=2, default=(1_000, 100_000))
    record_counts = parser.parse_args().record_counts
    with launch_chromium() as browser:
        small, large = (_measure_size(browser, count) for count in record_counts)
    print("{:,} records | {:,} records | ratio of time, of memory".format(*record_counts))
    for name, (seconds, megabytes) in small.items():
        large_seconds, large_megabytes = large[name]
        ratios = f"{large_seconds / seconds:.2f}, {large_megabytes / megabytes:.2f}"
        print(
            f"{name}: {seconds:.2f} s, {megabytes:.0f} MB | "
            f"{large_seconds:.2f} s, {large_megabytes:.0f} MB | {ratios}"
        )


if __name__ == "__main__":
    main()
