"""Certify acceptance policies on the evaluation rows, with the bundled risk model."""

import random
import statistics

import msgspec

from benchmarks.error_risk import load_evaluation_examples
from scripts.fit_risk_model import MODEL_PATH
from xai_core.calibration.acceptance import RiskSample, certify_threshold
from xai_core.domain.risk import RiskModel

MAX_ERRORS = (0.1, 0.2, 0.3)
SAMPLE_SIZE = 150
SAMPLE_COUNT = 1000


def select_accepted_errors(
    sample: RiskSample, population: RiskSample, max_error: float
) -> list[bool]:
    """Return whether each label is wrong, for those of `population` that `sample` certifies."""
    threshold = certify_threshold(sample, [risk for risk, _ in population], max_error).threshold
    if threshold is None:
        return []
    return [is_error for risk, is_error in population if risk <= threshold]


def format_row(name: str, population: RiskSample, max_error: float) -> str:
    """Return a Markdown row: `population` certified on all its labels, and on random samples."""
    errors = select_accepted_errors(population, population, max_error)
    generator = random.Random(0)
    draws = [
        select_accepted_errors(generator.sample(population, SAMPLE_SIZE), population, max_error)
        for _ in range(SAMPLE_COUNT)
    ]
    cells = (
        f"{name} ({len(population):,})",
        f"{max_error:.0%}",
        f"{len(errors) / len(population):.0%}",
        f"{statistics.mean(errors):.1%}" if errors else "",
        f"{statistics.median(map(len, draws)) / len(population):.0%}",
        f"{sum(sum(draw) > max_error * len(draw) for draw in draws)}",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    """Print a table for the single-label rows and for all rows, at each of MAX_ERRORS."""
    model = msgspec.json.decode(MODEL_PATH.read_bytes(), type=RiskModel)
    rows = load_evaluation_examples()
    print(
        f"| Rows | `max_error` | Accepted | Their error rate | Accepted from {SAMPLE_SIZE} labels "
        f"(median) | Failures in {SAMPLE_COUNT:,} samples |\n|---|--:|--:|--:|--:|--:|"
    )
    for name, selected_rows in (
        ("Single-label", [row for row in rows if row.has_complete_labels]),
        ("All", rows),
    ):
        population = [
            (model.assess_risk(row.prediction, row.counts).error_risk, row.is_error)
            for row in selected_rows
        ]
        for max_error in MAX_ERRORS:
            print(format_row(name, population, max_error))


if __name__ == "__main__":
    main()
