"""Time each command that needs no model beside its API call, on a small and a large study."""

import argparse
import csv
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.interfaces import measure_command
from benchmarks.synthetic_study import store_synthetic_study
from benchmarks.timing import measure_seconds
from xai_core import api
from xai_core.application import get_application

RECORDS_PER_DECISION = 50

_STUDY_NAME, _REVIEWER = "synthetic", "benchmark"


def _measure_operations(home: Path, record_count: int) -> Iterator[tuple[str, float, float]]:
    """Yield the name of each operation, the time of its command and the time of its API call."""
    os.environ["XAI_AUDIT_HOME"] = str(home)
    store_synthetic_study(get_application(), _STUDY_NAME, record_count)
    csv_path, report_path = home / "abstracts.csv", home / "report.html"
    with csv_path.open("w", newline="", encoding="utf-8") as file:
        abstracts = islice(cycle(api.read_corpus()), record_count)
        csv.writer(file).writerows([["abstract"], *([abstract.text] for abstract in abstracts)])
    cases = api.open_study(_STUDY_NAME).cases[: record_count // RECORDS_PER_DECISION]
    for case in cases:
        api.decide(case.id, _REVIEWER, "ambiguous")
    first_id, last_id = cases[0].id, cases[-1].id
    operations: dict[str, tuple[Sequence[str | Path], Callable[[], object]]] = {
        "read": (["read", csv_path, "--json"], lambda: api.read_file(csv_path)),
        "study show": (
            ["study", "show", _STUDY_NAME, "--json"],
            lambda: api.open_study(_STUDY_NAME),
        ),
        "review list": (
            ["review", "list", "--study", _STUDY_NAME],
            lambda: api.review_queue(_STUDY_NAME),
        ),
        "review decide": (
            ["review", "decide", first_id, "--reviewer", _REVIEWER, "--label", "none"],
            lambda: api.decide(first_id, _REVIEWER, "none"),
        ),
        "review export": (["review", "export"], api.review_log),
        "review verify": (["review", "verify"], api.verify_log),
        "report, a case": (
            ["report", first_id, "--out", report_path],
            lambda: api.case_report(api.open_case(first_id)),
        ),
        "report, a study": (
            ["report", _STUDY_NAME, "--out", report_path],
            lambda: api.study_report(api.open_study(_STUDY_NAME)),
        ),
        "review erase": (
            ["review", "erase", first_id, "--reviewer", _REVIEWER],
            lambda: api.erase(last_id, _REVIEWER),
        ),
    }
    for name, (arguments, call_api) in operations.items():
        api_seconds = measure_seconds(call_api)
        yield name, measure_command(home, *arguments), api_seconds


def main() -> None:
    """Print the times for the study sizes that the command-line arguments give."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record-counts", type=int, nargs="+", default=(5_000, 50_000))
    for record_count in parser.parse_args().record_counts:
        decision_count = record_count // RECORDS_PER_DECISION
        print(f"{record_count:,} abstracts and {decision_count:,} decisions: command line, API")
        with TemporaryDirectory() as home:
            for name, command_seconds, api_seconds in _measure_operations(Path(home), record_count):
                print(f"  {name}: {command_seconds:.2f} s, {api_seconds:.2f} s", flush=True)


if __name__ == "__main__":
    main()
