"""Score the bundled risk model on the evaluation rows, which it was not fitted on."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from benchmarks.splits import load_single_label_ids
from scripts.fit_risk_model import MODEL_PATH
from xai_core.application import create_codec
from xai_core.calibration.error_risk import RiskExample, compute_risk_figures
from xai_core.domain.concept_counts import count_concepts
from xai_core.domain.risk import RiskModel
from xai_core.metrics.calibration import compute_reliability_bins
from xai_core.services.profiles import load_profile
from xai_core.settings import load_settings
from xai_core.storage.bundled import BundledRepository
from xai_core.storage.corpus import Corpus

RESULTS_PATH = Path(__file__).with_suffix(".json")


def load_evaluation_examples() -> list[RiskExample]:
    """Return the cases of the bundled study `fast`, with concept counts from the corpus."""
    bundled = BundledRepository(create_codec(), Corpus(load_settings()))
    taxonomy, single_label_ids = load_profile().taxonomy, load_single_label_ids()
    return [
        RiskExample(
            case.prediction,
            count_concepts(bundled.attach_text(case).text, taxonomy),
            case.true_labels,
            case.text_hash,
            has_complete_labels=case.name in single_label_ids,
        )
        for case in bundled.get_study("fast").cases
    ]


def evaluate_model(model: RiskModel, rows: Sequence[RiskExample]) -> dict[str, object]:
    """Return the figures, the reliability bins and the flag's counts of `model` on `rows`."""
    if fitted_count := sum(model.is_fitted_on(row.text_hash) for row in rows):
        raise ValueError(f"rows must be held out; model {model.id} is fitted on {fitted_count}.")
    assessments = [model.assess_risk(row.prediction, row.counts) for row in rows]
    risks, errors = [entry.error_risk for entry in assessments], [row.is_error for row in rows]
    flagged_errors = [
        is_error
        for risk, is_error in zip(risks, errors, strict=True)
        if risk >= model.high_risk_threshold
    ]
    suggestions = [
        (row, entry.suggested_label)
        for row, entry in zip(rows, assessments, strict=True)
        if entry.suggested_label
    ]
    return {
        "figures": compute_risk_figures(rows, assessments),
        "flagged_count": len(flagged_errors),
        "flagged_error_count": sum(flagged_errors),
        "suggestion_count": len(suggestions),
        "right_suggestion_count": sum(label in row.true_labels for row, label in suggestions),
        "harmful_suggestion_count": sum(not row.is_error for row, _ in suggestions),
        "reliability_bins": compute_reliability_bins(risks, errors),
    }


def main() -> None:
    """Write the results for the single-label rows and for all rows to RESULTS_PATH."""
    model = msgspec.json.decode(MODEL_PATH.read_bytes(), type=RiskModel)
    rows = load_evaluation_examples()
    results = {
        "model": model.id,
        "single_label": evaluate_model(model, [row for row in rows if row.has_complete_labels]),
        "all": evaluate_model(model, rows),
    }
    content = msgspec.json.format(msgspec.json.encode(results).decode(), indent=1)
    RESULTS_PATH.write_text(f"{content}\n")
    print(content)


if __name__ == "__main__":
    main()
