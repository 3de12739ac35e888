"""Time each feature that runs the model, through every interface, on a small and a large input.

Every interface starts from an empty cache. The checkpoint is the smallest and the budget is low, so
that an interface's overhead is visible beside the model's time.
"""

import argparse
import csv
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from benchmarks.interfaces import measure_command, open_page, run_dashboard, warm_up_model
from benchmarks.splits import load_split, select_by_length
from benchmarks.timing import WARM_UP_TEXT, measure_seconds
from tests.support.browser import launch_chromium, measure_latency, submit_abstract
from xai_core import api
from xai_core.attribution.registry import METHODS
from xai_core.domain.explanation import DEFAULT_METHODS
from xai_core.models.checkpoints import XSMALL_MODEL
from xai_core.text.segmentation import segment_text

BUDGET = 32
PROFILE_OPTIONS = ("--model", XSMALL_MODEL, "--budget", str(BUDGET))

# For each check or optional method: its tab, its button, and a pattern that matches its result.
STEP_CONTROLS = {
    "faithfulness": ("Which method to believe", "Check: faithfulness", "The consensus ranking"),
    "stability": ("Noise or disagreement", "Check: a second seed", "Top words not settled"),
    "patterns": ("Failure patterns", "Check: failure patterns", "These are suggestions"),
    "flip": ("What if", "Check: words that change", "the search is greedy|The label survived"),
    "sanity": ("Sanity check", "Check: sanity", "Each cell is the rank correlation"),
    "integrated_gradients": ("More methods", "Add Integrated", "is among the methods above"),
}

type Timings = Iterator[tuple[str, float]]


@dataclass(frozen=True, kw_only=True)
class Workload:
    """One abstract with its checks and optional methods, and one study.

    Attributes:
        percentile: Selects the abstract by length.
        step_keys: The checks and optional methods to run on it, in order.
        record_count, explain_count: The numbers of records that the study classifies and explains.
    """

    percentile: int
    step_keys: Sequence[str]
    record_count: int
    explain_count: int


WORKLOADS = {
    "small": Workload(percentile=10, step_keys=[*STEP_CONTROLS], record_count=10, explain_count=1),
    "large": Workload(
        percentile=90,
        step_keys=[key for key in STEP_CONTROLS if key != "sanity"],  # it is four explanations
        record_count=100,
        explain_count=0,
    ),
}


def _measure_api(workload: Workload, text: str, study_path: Path) -> Timings:
    os.environ["XAI_AUDIT_HOME"] = str(study_path.parent / "home")
    profile = api.load_profile(model=XSMALL_MODEL, budget=BUDGET)
    api.explain(WARM_UP_TEXT, profile)
    explain_text = partial(api.explain, text, profile)
    yield "five methods", measure_seconds(explain_text)
    for key in workload.step_keys:
        methods, checks = _select_steps(key)
        yield key, measure_seconds(partial(explain_text, methods=methods, checks=checks))
    case = explain_text()
    yield "what if", measure_seconds(lambda: api.what_if(case, case.features.names[:1]))
    design = api.Design(profile, explain=workload.explain_count)
    with api.prepare_study("timed", api.read_file(study_path).abstracts, design) as study_run:
        yield "study estimate", study_run.estimate()
        yield "study", measure_seconds(study_run.run)


def _measure_commands(workload: Workload, text: str, study_path: Path) -> Timings:
    def measure(*arguments: str | Path) -> float:
        return measure_command(study_path.parent / "home", *arguments, *PROFILE_OPTIONS, stdin=text)

    yield "five methods", measure("explain", "-")
    for key in workload.step_keys:
        methods, checks = map(",".join, _select_steps(key))
        yield key, measure("explain", "-", "--methods", methods, "--checks", checks)
    yield "what if", measure("explain", "-", "--without", segment_text(text).names[0])
    study_options = ("--name", "timed", "--explain", str(workload.explain_count))
    yield "study", measure("study", "run", study_path, *study_options)


def _measure_dashboard(workload: Workload, text: str, study_path: Path) -> Timings:
    with launch_chromium() as browser, run_dashboard(study_path.parent, *PROFILE_OPTIONS) as server:
        page = open_page(browser, server)
        warm_up_model(page)
        agreement = page.get_by_text("agreement of")
        yield "five methods", measure_latency(lambda: submit_abstract(page, text), agreement)
        page.get_by_text("Look deeper").click()
        for key in workload.step_keys:
            tab, button, result_pattern = STEP_CONTROLS[key]
            page.get_by_role("tab", name=tab).click()
            result = page.get_by_text(re.compile(result_pattern))
            yield key, measure_latency(partial(_click_button, page, button), result)
        page.get_by_role("tab", name="What if").click()
        delete_word = page.locator(".deletable-text .word").first.click
        yield "what if", measure_latency(delete_word, page.get_by_text("With the change"))

        page.get_by_role("link", name="Performance").click()
        _click_button(page, "New study")
        page.get_by_role("dialog").locator("input[type=file]").first.set_input_files(study_path)
        page.get_by_text(re.compile(r"Read \d+ records")).wait_for()
        page.get_by_role("spinbutton", name="Abstracts to explain").fill(
            str(workload.explain_count)
        )
        page.keyboard.press("Tab")
        _click_button(page, "Estimate the time")
        result = page.get_by_text("The model is right on")
        yield "study", measure_latency(partial(_click_button, page, "Start"), result)


INTERFACES: dict[str, Callable[[Workload, str, Path], Timings]] = {
    "api": _measure_api,
    "command": _measure_commands,
    "dashboard": _measure_dashboard,
}


def _select_steps(key: str) -> tuple[Sequence[str], Sequence[str]]:
    """Return the methods and the checks of a request that adds `key` to the default methods."""
    return ((*DEFAULT_METHODS, key), ()) if key in METHODS else (DEFAULT_METHODS, (key,))


def _click_button(page: Page, name: str) -> None:
    page.get_by_role("button", name=name).last.click()


def _write_study_file(path: Path, record_count: int) -> None:
    abstracts = load_split("unseen")[:record_count]
    rows = ((abstract.text, abstract.true_labels[0]) for abstract in abstracts)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("abstract", "label"), *rows])


def main() -> None:
    """Print the times of the workloads and interfaces that the command-line arguments select."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments = parser.parse_args()
    for workload in map(WORKLOADS.__getitem__, arguments.workloads):
        text = select_by_length(workload.percentile, "unseen").text
        print(
            f"{len(segment_text(text))} distinct words; a study of {workload.record_count}, "
            f"{workload.explain_count} explained"
        )
        for interface in arguments.interfaces:
            print(f"  {interface}")
            with TemporaryDirectory() as directory:
                study_path = Path(directory, "abstracts.csv")
                _write_study_file(study_path, workload.record_count)
                for feature, seconds in INTERFACES[interface](workload, text, study_path):
                    print(f"    {feature}: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
